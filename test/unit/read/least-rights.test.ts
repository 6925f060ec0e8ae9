import { describe, expect, test } from "vitest";
import { Catalog } from "../../../src/model/catalog.ts";
import type { Kind } from "../../../src/model/kind.ts";
import { needsOf } from "../../../src/rbac/needs.ts";
import type { RuleSource } from "../../../src/rules/config/schema.ts";
import { buildRuleSet } from "../../../src/rules/rule-set.ts";
import type { Rule } from "../../../src/rules/rule.ts";
import { API_SERVICE, CRD, DEPLOYMENT, NAMESPACE, NODE, SECRET } from "../../simulation/memory/index.ts";
import { byApp, clusterWith, exportsByApp, jobOn, type Options } from "../verify/fixtures.ts";

const IN_SHOP = { scope: { namespaces: ["shop"] } };

/** Where `kgc rbac` grants any right to this kind. */
function placesOf(
  kind: Kind,
  options: Options,
  origin: Rule["origin"] = "config",
  kinds = clusterWith().kinds,
) {
  const { job } = jobOn(clusterWith(), options);
  const compiled = [...job.rules.values()].flatMap(({ rule }) => (rule ? { ...rule, origin } : []));
  const rules = buildRuleSet([], compiled, options);
  const catalog = new Catalog({ kinds, unavailable: [] });
  const grants = needsOf({ catalog, rules, policy: job.policy, excluded: new Set(), dryRun: "client" });
  return grants.byPlace().flatMap(([place, verbs]) => (verbs.has(kind) ? place : []));
}

describe("under -n, a rule's owners in another namespace", () => {
  const ofPlatform = (keys: Partial<RuleSource>) => byApp(keys, { namespace: "platform" });
  const reporting = ofPlatform({ action: "report" });
  const items = ofPlatform({ action: "report", dependents: exportsByApp().dependents });

  test.each<[string, boolean, Rule["origin"], RuleSource, Options?]>([
    ["are readable for the user's own rule", true, "config", reporting],
    ["are readable for a preset that is enforced", true, "preset", reporting, { enforce: ["by-app"] }],
    ["are readable for a preset whose adapter is enabled", true, "preset", items, { enable: ["by-app"] }],
    ["are not readable for a preset that only reports", false, "preset", reporting],
    ["are not readable for a rule that is disabled", false, "config", reporting, { disable: ["by-app"] }],
  ])("%s", (_, isGranted, origin, rule, options) => {
    const places = placesOf(DEPLOYMENT, { rules: [rule], ...IN_SHOP, ...options }, origin);
    expect(places.includes("platform")).toBe(isGranted);
  });
});

test("under -n, no kind without a namespace is asked for but the Namespace itself", () => {
  expect([NODE, CRD, API_SERVICE, NAMESPACE].map((kind) => placesOf(kind, IN_SHOP))).toEqual([
    [],
    [],
    [],
    ["shop"],
  ]);
});

test("under -n, the registries are readable once removed-kinds is enforced", () => {
  for (const kind of [CRD, API_SERVICE])
    expect(placesOf(kind, { ...IN_SHOP, enforce: ["removed-kinds"] })).toHaveLength(1);
});

test("no right is asked to a kind that kgc never lists", () => {
  const metrics = { ...DEPLOYMENT, group: "metrics.k8s.io", kind: "PodMetrics", verbs: ["get", "list"] };
  expect(placesOf(metrics, {}, "config", [...clusterWith().kinds, metrics])).toEqual([]);
});

test("a discovery that lacks the guards' kinds still gives the roles for the rest", () => {
  expect(placesOf(SECRET, IN_SHOP, "config", [SECRET])).toEqual(["shop"]);
  expect(placesOf(NODE, { ...IN_SHOP, enforce: ["removed-kinds"] }, "config", [NODE])).toEqual([]);
});
