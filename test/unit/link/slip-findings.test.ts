import { describe, expect, test } from "vitest";
import type { RuleSource } from "../../../src/rules/config/schema.ts";
import {
  CONFIG_MAP,
  DEPLOYMENT,
  type Fields,
  ITEM,
  MemoryCluster,
  SECRET,
  WIDGET,
} from "../../simulation/memory/index.ts";
import { byApp, clusterWith, exportsByApp, OF_WEB, type Options, ORPHANED, run } from "../verify/fixtures.ts";

const DELETED = "deleted: owner-absent";
const MISSPELT = "unknown: rule-error";
const APQ = { name: { label: "apq" } };
const among = (...kinds: string[]) => byApp({ dependents: { kinds } }, APQ);
const LIFT = " If it is right, set allowNoOwners in the rule";

test.each<[string, RuleSource]>([
  ['no Secret has the label apq. Did you mean "app"?', among("Secret")],
  [
    'no Secret or ConfigMap or Widget.example.com has the label apq. Did you mean "app"?',
    among("Secret", "ConfigMap", "Widget"),
  ],
  ['no object has the label apq. Did you mean "app"?', among("Secret", "ConfigMap", "Widget", "Deployment")],
  ['no Secret has the annotation ownr. Did you mean "owner"?', byApp({}, { name: { annotation: "ownr" } })],
  [
    'no Secret has the field spec.labelset.tem. Did you mean "team"?',
    byApp({}, { name: { field: "spec.labelset.tem" } }),
  ],
  [`no Deployment.apps has the name wbe. Did you mean "web"?${LIFT}`, byApp({}, { name: "wbe" })],
  [
    `no Namespace has the namespace defualt. Did you mean "default"?${LIFT}`,
    byApp({}, { namespace: "defualt" }),
  ],
])("a finding says where a word was sought: %s", async (why, rule) => {
  const cluster = clusterWith(WIDGET);
  cluster.add(DEPLOYMENT, "web");
  const fields = { annotations: { owner: "web" }, spec: { labelset: { team: "web" } } };
  const secret = cluster.add(SECRET, "db", { ...ORPHANED, ...OF_WEB, ...fields });
  const { finding } = await run(cluster, { rules: [rule] });
  expect(finding(secret)?.message.slice(-why.length)).toBe(why);
});

test("a finding calls an adapter's objects items", async () => {
  const cluster = new MemoryCluster();
  const item = cluster.add(ITEM, "export", { labels: { app: "web", retain: "yes" } });
  const { finding } = await run(cluster, { rules: [exportsByApp({ keepIf: "has(object.labels.retian)" })] });
  expect(finding(item)?.message).toContain("no item has the label retian.");
});

test("a label value is checked among owners that lack the label too", async () => {
  const cluster = new MemoryCluster();
  cluster.add(DEPLOYMENT, "plain");
  cluster.add(DEPLOYMENT, "web", { labels: { stage: "prod" } });
  const secret = cluster.add(SECRET, "db");
  const rule = byApp({}, { name: undefined, labels: { stage: "prdo" } });
  expect((await run(cluster, { rules: [rule] })).fate(secret)).toBe(MISSPELT);
});

describe("where the scan's listing failed", () => {
  test.each<[string, string, object]>([
    ["unknown: owner-unreadable", "a namespace that is spelt out", { namespace: "default" }],
    [DELETED, "a namespace that the dependent gives", { namespace: { annotation: "home" } }],
  ])("of Namespaces, a dependent is %s with %s", async (expected, _, owner) => {
    const cluster = new MemoryCluster();
    const secret = cluster.add(SECRET, "db", { ...OF_WEB, annotations: { home: "default" } });
    const { fate } = await run(cluster, {
      rules: [byApp({}, owner)],
      intercept: ({ verb, kind }) => (verb === "list" && kind?.kind === "Namespace" ? "error" : undefined),
    });
    expect(fate(secret)).toBe(expected);
  });

  test("of owners, a label's key is still checked in the owner's namespace", async () => {
    const cluster = new MemoryCluster();
    cluster.add(DEPLOYMENT, "web", { labels: { team: "web" } });
    const secret = cluster.add(SECRET, "db", OF_WEB);
    const { fate } = await run(cluster, {
      rules: [byApp({}, { name: undefined, labels: { taem: { label: "app" } } })],
      intercept: ({ kind, namespace }) => (kind === DEPLOYMENT && !namespace ? "forbidden" : undefined),
    });
    expect(fate(secret)).toBe(MISSPELT);
  });
});

describe("a schema that lacks a field", () => {
  const root = { type: "object", properties: { spec: { type: "object", properties: { login: {} } } } };
  const reader: Options["reader"] = () => ({ schema: async () => ({ root, components: {} }) });

  test.each([
    ["object.spec.?protection.hasValue()", 1],
    ["object.spec.?protection.?level.?name.hasValue()", 1],
    ["has(object.kind) && has(object.apiVersion) && false", 0],
    ["object.metadata.?generateName.hasValue()", 0],
  ])("gives for %s this many warnings: %i", async (keepIf, count) => {
    const cluster = new MemoryCluster();
    const secret = cluster.add(SECRET, "db", OF_WEB);
    const { fate, report } = await run(cluster, { rules: [byApp({ keepIf })], reader });
    expect([fate(secret), report.warnings.filter((each) => each.includes("schema")).length]).toEqual([
      DELETED,
      count,
    ]);
  });
});

describe("a key that has no path", () => {
  const EACH = { each: { field: "spec.targets" }, name: { cel: "item.name" } };
  const unlessAny = (word: string, list: string) => `(${list} + []).exists(x, has(x.${word}))`;
  const PINS = { pins: [null, { retain: true }] };

  async function sweepBy(rule: RuleSource, spec: Fields["spec"]) {
    const cluster = new MemoryCluster();
    cluster.add(CONFIG_MAP, "freeze", { spec: { pins: [{ frozen: true }] } });
    cluster.add(DEPLOYMENT, "live", { spec: { pins: [{ secret: "db" }] } });
    const secret = cluster.add(SECRET, "db", { ...OF_WEB, spec });
    return (await run(cluster, { rules: [rule] })).fate(secret);
  }

  test.each<[string, RuleSource]>([
    ["keepIf", byApp({ keepIf: "(object.spec.pins + []).exists(x, x != null && has(x.retian))" })],
    ["releasedIf", byApp({}, { name: "live", releasedIf: `!${unlessAny("secert", "owner.spec.pins")}` })],
    [
      "a lookup",
      byApp({
        lookups: { freeze: { kind: "ConfigMap", name: "freeze" } },
        keepIf: unlessAny("forzen", "lookups.freeze.spec.pins"),
      }),
    ],
  ])("is checked in %s", async (_, rule) => {
    expect(await sweepBy(rule, PINS)).toBe(MISSPELT);
  });

  test("keeps from other rules an orphan that a misspelt where leaves out", async () => {
    const cluster = new MemoryCluster();
    const secret = cluster.add(SECRET, "db", { ...ORPHANED, ...OF_WEB, spec: { pins: [{ retain: true }] } });
    const rule = byApp({ dependents: { kinds: ["Secret"], where: unlessAny("retian", "object.spec.pins") } });
    expect((await run(cluster, { rules: [rule] })).fate(secret)).toBe(MISSPELT);
  });

  test.each<[string, Partial<RuleSource>, string]>([
    [
      "a lookup's key",
      { lookups: { pin: { kind: "Node", name: "x" } }, keepIf: "lookups.pin != null" },
      "pins",
    ],
    ["a field of resource", { keepIf: "resource.plural == ''" }, "plurals"],
    ["the kind, which a listing leaves out", { keepIf: "object.kind == ''" }, "kinds"],
  ])("is no slip where it is %s", async (_, keys, near) => {
    expect(await sweepBy(byApp(keys, EACH), { targets: [{ name: "gone", [near]: true }] })).toBe(DELETED);
  });
});
