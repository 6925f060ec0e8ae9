import { expect, test } from "vitest";
import { Catalog } from "../../../src/model/catalog.ts";
import { CLUSTER } from "../../../src/rbac/grants.ts";
import { needsOf } from "../../../src/rbac/needs.ts";
import type { RuleSource } from "../../../src/rules/config/schema.ts";
import { GAUGE, TENANT, WIDGET } from "../../simulation/memory/index.ts";
import { byApp, clusterWith, jobOn } from "../verify/fixtures.ts";

/** What a sweep of `default` may do elsewhere for this rule's sake, such as `list Node *`. */
function rightsFor(rule: RuleSource): string[] {
  const cluster = clusterWith(WIDGET, TENANT, GAUGE);
  const catalog = new Catalog({ kinds: cluster.kinds, unavailable: [] });
  const [before, after] = [[], [rule]].map((each) => {
    const { rules, policy } = jobOn(cluster, { rules: each, scope: { namespaces: ["default"] } }).job;
    const grants = needsOf({ catalog, rules, policy, excluded: new Set(), dryRun: "client" }).byPlace();
    return grants
      .filter(([place]) => place !== "default")
      .flatMap(([place, kinds]) =>
        [...kinds].flatMap(([{ kind }, verbs]) =>
          verbs.map((verb) => `${verb} ${kind} ${place === CLUSTER ? "*" : place}`),
        ),
      );
  });
  return after.filter((right) => !before.includes(right)).sort();
}

const BY_ANNOTATION = { name: { annotation: "app" } };
const inOther = (owner: object) => byApp({}, { ...BY_ANNOTATION, namespace: "other", ...owner });

test.each<[string, object, string[]]>([
  ["an annotation", {}, ["get Deployment other"]],
  ["a label", { name: { label: "app" } }, ["get Deployment other", "list Deployment other"]],
  ["a name that is spelt out", { name: "web" }, ["get Deployment other", "list Deployment other"]],
  ["labels", { name: undefined, labels: { app: { label: "app" } } }, ["list Deployment other"]],
  [
    "a choice of kinds",
    { kind: { cel: `has(object.spec.a) ? 'Deployment.apps' : "Widget"` } },
    ["get Deployment other", "get Widget other"],
  ],
  ["the dependent's own kind", { kind: { cel: "resource.kind" } }, ["get Secret other"]],
  [
    "the dependent's own kind or another",
    { kind: { cel: "has(object.spec.a) ? 'Widget' : resource.plural" } },
    ["get Secret other", "get Widget other"],
  ],
])("an owner in another namespace that is given by %s takes only its own rights", (_, owner, rights) => {
  expect(rightsFor(inOther(owner))).toEqual(rights);
});

test("an owner whose kind comes from the dependent takes a right for every kind that kgc sweeps", () => {
  const rights = rightsFor(inOther({ kind: { annotation: "kind" } }));
  expect(rights).toEqual(
    expect.arrayContaining(["get Deployment other", "get Widget other", "get Tenant *"]),
  );
  expect(rights).not.toContain("get Gauge other");
});

test("an owner whose kind may be removed takes a listing of that kind's namesakes", () => {
  const rights = rightsFor(inOther({ kind: "Widget.former.example.org", ifKindRemoved: "absent" }));
  expect(rights).toEqual(expect.arrayContaining(["list Widget other", "list CustomResourceDefinition *"]));
});

test.each<[object, string[]]>([
  [{}, []],
  [{ namespace: { field: "spec.home" } }, ["list Widget *"]],
  [{ kind: "Tenant" }, ["list Tenant *"]],
])("a claim with %j takes %j", (more, rights) => {
  const rule = byApp({
    dependents: { kinds: ["Secret"], selector: "app" },
    owner: undefined,
    claimedBy: { kind: "Widget", names: { field: "spec.secret" }, ...more },
  });
  expect(rightsFor(rule)).toEqual(rights);
});
