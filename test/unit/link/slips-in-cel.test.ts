import { describe, expect, test } from "vitest";
import { CONFIG_MAP, DEPLOYMENT, SECRET, WIDGET } from "../../simulation/memory/index.ts";
import { byApp, clusterWith, OF_WEB, run } from "../verify/fixtures.ts";

const WIDGETS = "Widget.example.com";
const MISSPELT = "unknown: rule-error";
const claimedBy = (names: object) =>
  byApp({
    dependents: { kinds: "Secret", selector: "app" },
    owner: undefined,
    claimedBy: { kind: WIDGETS, names },
  });

test.each([
  ["namespace", "no finding", "deleted: owner-absent"],
  ["namepsace", MISSPELT, MISSPELT],
])("a field of item is checked: %s", async (word, ofLive, ofDead) => {
  const cluster = clusterWith(WIDGET);
  cluster.add(DEPLOYMENT, "web", { namespace: "platform" });
  const widgets = ["web", "gone"].map((name) =>
    cluster.add(WIDGET, name, { spec: { targets: [{ name, namespace: "platform" }] } }),
  );
  const owner = {
    each: { field: "spec.targets" },
    name: { cel: "item.name" },
    namespace: { cel: `item[?'${word}'].orValue(object.metadata.namespace)` },
  };
  const { fate } = await run(cluster, { rules: [byApp({ dependents: { kinds: WIDGETS } }, owner)] });
  expect(widgets.map(fate)).toEqual([ofLive, ofDead]);
});

describe.each([
  ["a sum of lists", "(owner.spec.a + owner.spec.b).map(x, x.?WORD.orValue(''))"],
  ["a choice", "(has(owner.spec.a) ? owner.spec.a : []).filter(x, has(x.WORD)).map(x, x.WORD)"],
  ["a list that map made", "owner.spec.a.map(x, x).map(y, y.?WORD.orValue(''))"],
])("a field of %s", (_, cel) => {
  test.each([
    ["secretName", "no finding", "deleted: unclaimed"],
    ["secretNmae", MISSPELT, MISSPELT],
  ])("is checked: %s", async (word, ofClaimed, ofUnclaimed) => {
    const cluster = clusterWith(WIDGET);
    cluster.add(WIDGET, "w", { spec: { a: [{ secretName: "db" }], b: [] } });
    const secrets = ["db", "old"].map((name) => cluster.add(SECRET, name, OF_WEB));
    const { fate } = await run(cluster, { rules: [claimedBy({ cel: cel.replaceAll("WORD", word) })] });
    expect(secrets.map(fate)).toEqual([ofClaimed, ofUnclaimed]);
  });
});

test("a field that is spelt rightly once and wrongly once is a slip", async () => {
  const cluster = clusterWith(WIDGET);
  cluster.add(WIDGET, "w", { spec: { current: ["db"] } });
  const secret = cluster.add(SECRET, "db", OF_WEB);
  const cel = "has(owner.spec.current) ? owner.spec.?curent.orValue([]) : []";
  expect((await run(cluster, { rules: [claimedBy({ cel })] })).fate(secret)).toBe(MISSPELT);
});

test.each([
  "'platfrom'",
  "object.metadata.labels.?env.orValue('platfrom')",
  "has(object.metadata.labels.env) ? object.metadata.labels.env : 'platfrom'",
])("a name that CEL spells out is checked: %s", async (cel) => {
  const cluster = clusterWith();
  cluster.add(DEPLOYMENT, "platform");
  const secret = cluster.add(SECRET, "db", OF_WEB);
  expect((await run(cluster, { rules: [byApp({}, { name: { cel } })] })).fate(secret)).toBe(MISSPELT);
});

describe("where the rule computes the kind", () => {
  const kind = { annotation: "kind" };
  const of = (kind: string) => ({ ...OF_WEB, annotations: { kind } });

  test.each<[string, object]>([
    ["a label's key", { name: undefined, labels: { taem: { label: "app" } } }],
    ["a name", { name: "wbe" }],
    ["a field", { releasedIf: "!(object.metadata.name in owner.?spec.?revisons.orValue([]))" }],
  ])("a slip in %s holds the dependents of that kind, and of no other", async (_, owner) => {
    const cluster = clusterWith(WIDGET);
    cluster.add(WIDGET, "web", { labels: { team: "web" }, spec: { revisions: ["db"] } });
    const secrets = [cluster.add(SECRET, "db", of(WIDGETS)), cluster.add(SECRET, "old", of("ConfigMap"))];
    const { fate } = await run(cluster, { rules: [byApp({}, { kind, ...owner })] });
    expect(secrets.map(fate)).toEqual([MISSPELT, "deleted: owner-absent"]);
  });

  test("a slip in a lookup fails it", async () => {
    const cluster = clusterWith(WIDGET);
    cluster.add(WIDGET, "freeze");
    const secret = cluster.add(SECRET, "db", of(WIDGETS));
    const rule = byApp({ lookups: { pin: { kind, name: "frezee" } }, keepIf: "lookups.pin != null" });
    expect((await run(cluster, { rules: [rule] })).fate(secret)).toBe(MISSPELT);
  });
});

describe("a lookup's selector", () => {
  const frozen = (selector: string) => {
    const cluster = clusterWith();
    cluster.add(CONFIG_MAP, "freeze", { namespace: "platform", labels: { role: "freeze" } });
    const lookups = { pins: { kind: "ConfigMap", namespace: "platform", selector } };
    const rules = [byApp({ lookups, keepIf: "size(lookups.pins) > 0" })];
    return { cluster, rules, secret: cluster.add(SECRET, "db", OF_WEB) };
  };

  test("has its values checked", async () => {
    const { cluster, rules, secret } = frozen("role=freeez");
    expect((await run(cluster, { rules })).fate(secret)).toBe(MISSPELT);
  });

  test("is checked in its own namespace where the scan's listing failed", async () => {
    const { cluster, rules, secret } = frozen("roel");
    const { fate } = await run(cluster, {
      rules,
      intercept: ({ verb, kind, namespace }) =>
        verb === "list" && kind === CONFIG_MAP && !namespace ? "throttled" : undefined,
    });
    expect(fate(secret)).toBe(MISSPELT);
  });
});

test.each([
  ["a field path", { field: "spec.secretName" }, MISSPELT],
  ["no optional field", { cel: "owner.spec.?secretName.orValue('')" }, "deleted: unclaimed"],
])("a schema that fails to load leaves %s in doubt", async (_, names, expected) => {
  const cluster = clusterWith(WIDGET);
  cluster.add(WIDGET, "w", { spec: { target: "db" } });
  const secret = cluster.add(SECRET, "db", OF_WEB);
  const reader = () => ({ schema: async () => "GET /openapi/v3: 503" });
  expect((await run(cluster, { rules: [claimedBy(names)], reader })).fate(secret)).toBe(expected);
});
