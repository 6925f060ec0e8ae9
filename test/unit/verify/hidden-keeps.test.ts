import { describe, expect, test } from "vitest";
import type { RuleSource } from "../../../src/rules/config/schema.ts";
import {
  CLUSTER_ROLE,
  CONFIG_MAP,
  dangling,
  DEPLOYMENT,
  NODE,
  referenceTo,
  SECRET,
  WIDGET,
} from "../../simulation/memory/index.ts";
import {
  byApp,
  clusterWith,
  KEPT,
  OF_NO_NODE,
  OF_WEB,
  type Options,
  ORPHANED,
  ownedBy,
  run,
} from "./fixtures.ts";
import { asPresets, bySet } from "./preset-fixtures.ts";

const DELETED = "deleted: owner-absent";
const RULE_ERROR = "unknown: rule-error";

describe("an orphan whose grandchild hangs from an owner that can't be listed", () => {
  function setUp() {
    const cluster = clusterWith(WIDGET);
    const orphan = cluster.add(CONFIG_MAP, "orphan", ORPHANED);
    const options: Options = { unlisted: [WIDGET], scope: { kinds: ["configmaps"] } };
    return { cluster, orphan, middle: cluster.add(WIDGET, "middle", ownedBy(orphan)), options };
  }

  test("is held if a rule with a keepIf misses the grandchild only by a slip", async () => {
    const { cluster, orphan, middle, options } = setUp();
    cluster.add(SECRET, "db", { labels: { tenant: "web" }, ...ownedBy(middle) });
    const rules = [byApp({ keepIf: "true" }, { name: { label: "tenat" } })];
    const { fate, finding } = await run(cluster, { ...options, rules });
    expect(fate(orphan)).toBe("protected: cascade-unreadable");
    expect(finding(orphan)?.message).toContain('Did you mean "tenant"?');
    expect(finding(orphan)?.message).not.toContain("not asked");
  });

  test("is held by the keepIf of the user's rule, and not by that of a preset that came by an upgrade", async () => {
    const { cluster, orphan, middle, options: unlisted } = setUp();
    const options = { ...unlisted, ungettable: [WIDGET] };
    cluster.add(SECRET, "db", { labels: { set: "db" }, ...ownedBy(middle) });
    const rule = bySet({ keepIf: "true" });
    expect((await run(cluster, { ...options, rules: [rule] })).fate(orphan)).toBe(
      "protected: cascade-unreadable",
    );
    expect((await run(cluster, { ...options, presets: asPresets(rule) })).fate(orphan)).toBe(DELETED);
  });

  test("is held if the grandchild is kept, and spells that owner's kind as a plural", async () => {
    const { cluster, orphan, middle, options } = setUp();
    cluster.add(SECRET, "db", { ...KEPT, owners: [{ ...referenceTo(middle), kind: "widgets" }] });
    expect((await run(cluster, options)).fate(orphan)).toBe("protected: cascade-protected");
  });
});

test("a kept object in no namespace that names a namespaced owner holds no orphan", async () => {
  const cluster = clusterWith();
  const orphan = cluster.add(CLUSTER_ROLE, "orphan", OF_NO_NODE);
  cluster.add(NODE, "kept", { ...KEPT, owners: [dangling(DEPLOYMENT, "web")] });
  expect((await run(cluster)).fate(orphan)).toBe(DELETED);
});

test.each<[string, RuleSource]>([
  ["is misspelt, but has no keepIf", byApp({}, { name: { label: "tenat" } })],
  [
    "has a keepIf, but names no owner for it",
    byApp({ keepIf: "true" }, { name: { cel: "object.metadata.?labels.?project" } }),
  ],
])("a child doesn't hold its parent under a rule that %s", async (_, rule) => {
  const cluster = clusterWith();
  const parent = cluster.add(CONFIG_MAP, "parent", ORPHANED);
  cluster.add(SECRET, "db", { labels: { tenant: "web" }, ...ownedBy(parent) });
  expect((await run(cluster, { rules: [rule] })).fate(parent)).toBe(DELETED);
});

test("a misspelt keepIf holds the parent of a child that it may be meant to keep", async () => {
  const cluster = clusterWith();
  const parent = cluster.add(CONFIG_MAP, "parent", ORPHANED);
  cluster.add(SECRET, "db", { ...OF_WEB, ...ownedBy(parent), spec: { pinned: true } });
  const { fate, finding } = await run(cluster, { rules: [byApp({ keepIf: "has(object.spec.pinnde)" })] });
  expect(fate(parent)).toBe("protected: cascade-unreadable");
  expect(finding(parent)?.message).toContain('Did you mean "pinned"?');
});

test("a slip in releasedIf shows in the owner's GET, where its kind can't be listed", async () => {
  const cluster = clusterWith();
  cluster.add(DEPLOYMENT, "web", { spec: { revisions: ["db"] } });
  const secret = cluster.add(SECRET, "db", OF_WEB);
  const rules = [byApp({}, { releasedIf: "!has(owner.spec.revisons)" })];
  expect((await run(cluster, { rules, unlisted: [DEPLOYMENT] })).fate(secret)).toBe(RULE_ERROR);
});

describe("a failed listing that could have shown a slip", () => {
  async function fateUnder(rule: RuleSource) {
    const cluster = clusterWith();
    const secret = cluster.add(SECRET, "db", OF_WEB);
    const intercept: Options["intercept"] = ({ verb, kind, selector, namespace }) =>
      verb === "list" && kind === DEPLOYMENT && selector === undefined && namespace !== "default"
        ? "error"
        : undefined;
    cluster.add(CONFIG_MAP, "anything", { namespace: "shop" });
    return (await run(cluster, { rules: [rule], intercept })).fate(secret);
  }

  test("in a lookup's name leaves the object unknown", async () => {
    const lookups = { pin: { kind: "Deployment.apps", namespace: "shop", name: "pin" } };
    expect(await fateUnder(byApp({ lookups, keepIf: "lookups.pin != null" }, { kind: "Node" }))).toBe(
      RULE_ERROR,
    );
  });

  test("in an owner's labels leaves the object unknown", async () => {
    const owner = { name: undefined, namespace: "shop", labels: { app: { label: "app" } } };
    expect(await fateUnder(byApp({}, owner))).toBe("unknown: owner-unreadable");
  });
});

describe("a keepIf with no answer says why:", () => {
  async function messageUnder(rule: RuleSource, options: Options = {}) {
    const cluster = clusterWith();
    cluster.add(CONFIG_MAP, "web.example.com");
    const secret = cluster.add(SECRET, "db", OF_WEB);
    return (await run(cluster, { rules: [rule], ...options })).finding(secret)?.message;
  }
  const pinned = byApp({
    lookups: { pin: { kind: "ConfigMap", name: { label: "app" } } },
    keepIf: "lookups.pin != null",
  });

  test("its own error", async () => {
    expect(await messageUnder(byApp({ keepIf: "object.spec.missing" }))).toMatch(/keepIf: .*missing/);
  });

  test("the request of a lookup that was refused", async () => {
    const rule = byApp({ ...pinned, lookups: { pin: { kind: "ConfigMap", name: "pin" } } });
    expect(await messageUnder(rule, { ungettable: [CONFIG_MAP] })).toContain(
      "the lookup pin failed: GET ConfigMap default/pin: forbidden",
    );
  });

  test("the look-alike of what a lookup seeks", async () => {
    expect(await messageUnder(pinned)).toContain(
      "may be ConfigMap default/web.example.com changed or cut short",
    );
  });

  test("the look-alike of an owner that it reads, for a child", async () => {
    const cluster = clusterWith();
    const parent = cluster.add(CONFIG_MAP, "parent", ORPHANED);
    cluster.add(DEPLOYMENT, "web.example.com", { spec: { keeps: true }, ...ownedBy(parent) });
    cluster.add(SECRET, "db", { ...OF_WEB, ...ownedBy(parent) });
    const { finding } = await run(cluster, {
      rules: [byApp({ keepIf: "owner != null && owner.spec.keeps" })],
    });
    expect(finding(parent)?.message).toMatch(/can't see Deployment.*web: the name comes from a label/);
  });
});

test("a rule whose system is not installed adds no absent owner to a finding", async () => {
  const cluster = clusterWith();
  const secret = cluster.add(SECRET, "db", { ...OF_WEB, ...ORPHANED });
  const { fate, finding } = await run(cluster, { rules: [byApp({ requires: "Widget.example.com" })] });
  expect([fate(secret), finding(secret)?.owners.map(({ rule }) => rule)]).toEqual([DELETED, ["owner-refs"]]);
});

describe("a misspelt rule", () => {
  const misspelt = (keys: Partial<RuleSource> = {}) =>
    byApp({ id: "by-tenant", ...keys }, { name: { label: "tenat" } });

  async function sweepUnder(rules: RuleSource[]) {
    const cluster = clusterWith();
    const secret = cluster.add(SECRET, "db", { labels: { app: "web", tenant: "acme" }, ...ORPHANED });
    const { fate, finding } = await run(cluster, { rules });
    return [
      fate(secret),
      finding(secret)
        ?.owners.map(({ rule }) => rule)
        .sort(),
    ];
  }

  test("holds an object that another rule finds orphaned", async () => {
    expect(await sweepUnder([byApp(), misspelt()])).toEqual([
      RULE_ERROR,
      ["by-app", "by-tenant", "owner-refs"],
    ]);
  });

  test("has no say if it is advisory", async () => {
    expect(await sweepUnder([misspelt({ action: "advisory" })])).toEqual([DELETED, ["owner-refs"]]);
  });

  test("that still names an owner is heard once", async () => {
    const rule = byApp({ keepIf: "has(object.metadata.labels.tenat)" });
    expect(await sweepUnder([rule])).toEqual([RULE_ERROR, ["by-app", "owner-refs"]]);
  });
});

test("a kept object's chain ends at an owner that was replaced, so it holds nothing above the namesake", async () => {
  const cluster = clusterWith(WIDGET);
  const orphan = cluster.add(CONFIG_MAP, "orphan", ORPHANED);
  cluster.add(WIDGET, "middle", ownedBy(orphan));
  cluster.add(SECRET, "db", { ...KEPT, owners: [dangling(WIDGET, "middle")] });
  const { fate, finding } = await run(cluster, { unlisted: [WIDGET], scope: { kinds: ["configmaps"] } });
  expect([fate(orphan), finding(orphan)?.cascade?.count ?? 0]).toEqual([DELETED, 0]);
});
