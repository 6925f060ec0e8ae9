import { describe, expect, test } from "vitest";
import { CONFIG_MAP, DEPLOYMENT, NAMESPACE, SECRET, WIDGET } from "../../simulation/memory/index.ts";
import { byApp, clusterWith, OF_WEB, ORPHANED, ownedBy, run } from "../verify/fixtures.ts";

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

test.each(["spec.targets", "spec.targets[*]"])(
  "a field of an item of %s is checked although the rule reads a field of that name elsewhere",
  async (field) => {
    const cluster = clusterWith(WIDGET);
    const widget = cluster.add(WIDGET, "w", { spec: { targets: [{ name: "web", nameSpace: "platform" }] } });
    const owner = {
      each: { field },
      name: { cel: "item.name" },
      namespace: { cel: "item.?namespace.orValue(object.metadata.namespace)" },
    };
    const { fate } = await run(cluster, { rules: [byApp({ dependents: { kinds: WIDGETS } }, owner)] });
    expect(fate(widget)).toBe(MISSPELT);
  },
);

test("a field of an item that CEL lists is checked", async () => {
  const cluster = clusterWith(WIDGET);
  const widget = cluster.add(WIDGET, "w", { spec: { targets: [{ name: "web", home: "platform" }] } });
  const owner = {
    each: { cel: "object.spec.targets" },
    name: { cel: "item.name" },
    namespace: { cel: "item.?hoem.orValue('default')" },
  };
  const { fate } = await run(cluster, { rules: [byApp({ dependents: { kinds: WIDGETS } }, owner)] });
  expect(fate(widget)).toBe(MISSPELT);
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
  "object.metadata.labels.?env.orValue('platfrom').lowerAscii()",
  "object.metadata.labels.?env.or(optional.of('platfrom'))",
  "{'web': 'platfrom'}[object.metadata.labels.app]",
  "cel.bind(l, object.metadata.labels, 'env' in l ? l.env : 'platfrom')",
])("a name that CEL spells out is checked: %s", async (cel) => {
  const cluster = clusterWith();
  cluster.add(DEPLOYMENT, "platform");
  const secret = cluster.add(SECRET, "db", OF_WEB);
  expect((await run(cluster, { rules: [byApp({}, { name: { cel } })] })).fate(secret)).toBe(MISSPELT);
});

test.each<[string, object]>([
  ["a name", { name: { cel: "item" }, each: { cel: "['legacy'] + ['platfrom']" } }],
  ["a namespace", { namespace: { cel: "item" }, each: { cel: "['defualt']" } }],
])("%s in the list of each is checked", async (_, owner) => {
  const cluster = clusterWith();
  cluster.add(DEPLOYMENT, "platform");
  const secret = cluster.add(SECRET, "db", OF_WEB);
  expect((await run(cluster, { rules: [byApp({}, owner)] })).fate(secret)).toBe(MISSPELT);
});

test.each([
  "object.metadata.labels['app']",
  "object.metadata.labels.app.split('app')[0]",
  "'app' + object.metadata.labels.app",
  "object.metadata.name == 'app' ? 'other' : object.metadata.labels.app",
  "{'web': 'gone', 'app': 'other'}[object.metadata.labels.app]",
])("a key, a separator, a prefix or a condition is no owner's name: %s", async (cel) => {
  const cluster = clusterWith();
  cluster.add(DEPLOYMENT, "apps");
  const secret = cluster.add(SECRET, "db", OF_WEB);
  const { fate } = await run(cluster, { rules: [byApp({}, { name: { cel } })] });
  expect(fate(secret)).toBe("deleted: owner-absent");
});

describe.each([
  "['WORD', 'pinned'].exists(k, k in object.metadata.labels)",
  "'WORD' in (has(object.metadata.labels) ? object.metadata.labels : {})",
  "cel.bind(k, 'WORD', object.metadata.labels[?k].hasValue())",
  "object.metadata.labels.exists(k, k == 'WORD')",
  "object.metadata.labels.exists(k, k in ['WORD'])",
])("a key that is a literal in %s", (cel) => {
  test.each([
    ["protected", "protected: keep-if"],
    ["protetced", MISSPELT],
  ])("is checked: %s", async (word, expected) => {
    const cluster = clusterWith();
    const secret = cluster.add(SECRET, "db", { labels: { app: "web", protected: "true" } });
    const rules = [byApp({ keepIf: cel.replace("WORD", word) })];
    expect((await run(cluster, { rules })).fate(secret)).toBe(expected);
  });
});

test.each([
  ["binding", "env", "protected: owned-elsewhere"],
  ["bindnig", "env", MISSPELT],
  ["binding", "evn", MISSPELT],
])(
  "a rule that finds its owner by the lookup %s and its field %s is heard",
  async (name, field, expected) => {
    const cluster = clusterWith(WIDGET);
    cluster.add(WIDGET, "live");
    cluster.add(CONFIG_MAP, "binding", { spec: { env: "live" } });
    const secret = cluster.add(SECRET, "db", OF_WEB);
    const bound = byApp(
      { id: "bound", lookups: { b: { kind: "ConfigMap", name } } },
      { kind: WIDGETS, name: { cel: `lookups.b == null ? null : lookups.b.?spec.?${field}.orValue(null)` } },
    );
    expect((await run(cluster, { rules: [byApp(), bound] })).fate(secret)).toBe(expected);
  },
);

test.each([
  ["is checked", undefined, MISSPELT],
  ["is in doubt while the Namespaces' listing fails", "throttled", "unknown: owner-unreadable"],
] as const)("a claim's namespace %s", async (_, fault, expected) => {
  const cluster = clusterWith(WIDGET);
  cluster.add(WIDGET, "w", { spec: { secret: "db" } });
  const secret = cluster.add(SECRET, "db", OF_WEB);
  const rule = claimedBy({ field: "spec.secret" });
  const rules = [{ ...rule, claimedBy: { ...rule.claimedBy!, namespace: "defualt" } }];
  const { fate } = await run(cluster, {
    rules,
    intercept: ({ verb, kind }) => (verb === "list" && kind === NAMESPACE ? fault : undefined),
  });
  expect(fate(secret)).toBe(expected);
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

  test("a slip in what keepIf reads of the owner holds the dependent's parent", async () => {
    const cluster = clusterWith(WIDGET);
    const parent = cluster.add(CONFIG_MAP, "parent", ORPHANED);
    cluster.add(WIDGET, "web", { spec: { retain: true }, ...ownedBy(parent) });
    cluster.add(SECRET, "db", { ...of(WIDGETS), ...ownedBy(parent) });
    const rule = byApp({ keepIf: "owner != null && owner.?spec.?retian.orValue(false)" }, { kind });
    expect((await run(cluster, { rules: [rule] })).fate(parent)).toBe("protected: cascade-unreadable");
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

test("a path that the schema rules out holds an object although another has a near miss", async () => {
  const cluster = clusterWith(WIDGET);
  const widget = cluster.add(WIDGET, "w", { ...ORPHANED, spec: { target: "web" } });
  cluster.add(WIDGET, "other", { spec: { apps: [] } });
  const spec = { type: "object", properties: { target: { type: "string" }, apps: { type: "array" } } };
  const reader = () => ({
    schema: async () => ({ root: { type: "object", properties: { spec } }, components: {} }),
  });
  const rules = [byApp({ dependents: { kinds: WIDGETS } }, { name: { field: "spec.app" } })];
  expect((await run(cluster, { rules, reader })).fate(widget)).toBe(MISSPELT);
});

test("a field of an ownerReference is checked against the schema", async () => {
  const cluster = clusterWith(WIDGET);
  const secret = cluster.add(SECRET, "db", OF_WEB);
  cluster.add(WIDGET, "w", ownedBy(secret));
  const object = (properties: object) => ({ type: "object", properties });
  const ownerReferences = { type: "array", items: object({ name: { type: "string" } }) };
  const root = object({ metadata: { $ref: "#/components/schemas/Meta" } });
  const reader = () => ({
    schema: async () => ({ root, components: { Meta: object({ ownerReferences }) } }),
  });
  const rules = [claimedBy({ field: "metadata.ownerReferences[*].ownerName" })];
  expect((await run(cluster, { rules, reader })).fate(secret)).toBe(MISSPELT);
});
