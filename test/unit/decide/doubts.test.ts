import { describe, expect, test } from "vitest";
import { sweep } from "../../../src/engine/sweep.ts";
import type { Discovery, Kind } from "../../../src/model/kind.ts";
import type { RuleSource } from "../../../src/rules/config/schema.ts";
import {
  CONFIG_MAP,
  connect,
  type ConnectOptions,
  dangling,
  DEPLOYMENT,
  MemoryCluster,
  referenceTo,
  SECRET,
  type Thing,
  WIDGET,
} from "../../simulation/memory/index.ts";
import { run } from "../verify/fixtures.ts";

interface Options extends ConnectOptions {
  /** Added to what the cluster's discovery says. */
  readonly discovered?: Partial<Discovery>;
}

const GONE = [dangling(DEPLOYMENT, "gone")];
const V2_IS_DOWN = { unavailable: [{ group: WIDGET.group, version: "v2", why: "503 ServiceUnavailable" }] };

function clusterWithWidgets(): MemoryCluster {
  const cluster = new MemoryCluster({ collects: true });
  cluster.install(WIDGET);
  return cluster;
}

/** Sweeps, and says what became of one object. */
async function fateOf(thing: Thing, cluster: MemoryCluster, options: Options): Promise<string> {
  const { job, writers } = connect(cluster, options);
  const { kinds = [], unavailable = [] } = options.discovered ?? {};
  const discover = () => Promise.resolve({ kinds: [...cluster.kinds, ...kinds], unavailable });
  const source = { ...job.source, reader: { ...job.source.reader, discover } };
  const { findings } = await sweep({ ...job, source }, { writers });
  if (cluster.current(thing) === undefined) return "deleted";
  const finding = findings.find(({ object }) => object.uid === thing.uid);
  return finding?.outcome === "waiting" ? "waiting" : (finding?.reason ?? "no finding");
}

describe("a rule whose dependents' kind can't be told for sure", () => {
  const namesake: Kind = { ...WIDGET, group: "other.example.org" };
  const rule = (kinds: string): RuleSource => ({
    id: "widgets",
    dependents: { kinds },
    owner: { kind: "ConfigMap", name: { label: "app" } },
    keepIf: "object.spec.?retain.orValue(false)",
  });
  const cases: [string, string, Partial<Discovery>][] = [
    ["a name that has become ambiguous", "Widget", { kinds: [namesake] }],
    ["a version that is served no more", "widgets.v1beta1.example.com", {}],
    ["a version that is down", "widgets.v2.example.com", V2_IS_DOWN],
    ["a kind whose preferred version may be down", "Widget.example.com", V2_IS_DOWN],
    ["every kind, while a version is down", "*", V2_IS_DOWN],
  ];

  test.each(cases)("still stops another rule: %s", async (_, kinds, discovered) => {
    const cluster = clusterWithWidgets();
    cluster.add(CONFIG_MAP, "live");
    const widget = cluster.add(WIDGET, "w", { owners: GONE, labels: { app: "live" } });
    expect(await fateOf(widget, cluster, { rules: [rule(kinds)], discovered })).toBe("rule-error");
  });

  test.each(cases)("still holds a cascade that its keepIf may keep: %s", async (_, kinds, discovered) => {
    const cluster = clusterWithWidgets();
    const root = cluster.add(SECRET, "root", { owners: GONE });
    cluster.add(WIDGET, "w", { owners: [referenceTo(root)], labels: { app: "live" } });
    expect(await fateOf(root, cluster, { rules: [rule(kinds)], discovered })).toBe("cascade-unreadable");
  });

  test("holds nothing that lacks its label", async () => {
    const cluster = clusterWithWidgets();
    const widget = cluster.add(WIDGET, "w", { owners: GONE });
    expect(await fateOf(widget, cluster, { rules: [rule("widgets.v1beta1.example.com")] })).toBe("deleted");
  });
});

describe("while a version of an API is down, another version's fields", () => {
  const dependents = { kinds: "Secret", selector: "app" };
  const owner = { kind: "ConfigMap", name: { label: "app" } };
  const readers = (kind: string): [string, Partial<RuleSource>][] => [
    ["claim", { claimedBy: { kind, names: { field: "spec.target" } } }],
    ["release", { owner: { kind, name: "w", releasedIf: "!has(owner.spec.target)" } }],
    ["lookup", { owner, lookups: { w: { kind, name: "w" } }, keepIf: "has(lookups.w.spec.target)" }],
  ];
  const fate = (keys: Partial<RuleSource>): Promise<string> => {
    const cluster = clusterWithWidgets();
    cluster.add(WIDGET, "w", { spec: { secretName: "db" } });
    const secret = cluster.add(SECRET, "db", { labels: { app: "gone" } });
    const rules = [{ id: "mine", action: "delete", dependents, ...keys } as const];
    return fateOf(secret, cluster, { rules, discovered: V2_IS_DOWN });
  };

  test.each(readers("Widget.example.com"))("decide no %s", async (_, keys) => {
    expect(await fate(keys)).toBe("rule-error");
  });

  test.each(readers("widgets.v1.example.com"))("decide a %s that names that version", async (_, keys) => {
    expect(await fate(keys)).toBe("deleted");
  });
});

describe("a keepIf that reads the owner of an object in the cascade", () => {
  const keepIf = "owner != null && owner.spec.retain";
  const dependents = { kinds: "ConfigMap", selector: "widget" };
  const named = { owner: { kind: "Widget.example.com", name: { label: "widget" } } };
  const claimed = { claimedBy: { kind: "Widget.example.com", names: { field: "spec.target" } } };
  const fate = (keys: Partial<RuleSource>, retain: boolean, options: Options = {}): Promise<string> => {
    const cluster = clusterWithWidgets();
    const root = cluster.add(SECRET, "root", { owners: GONE });
    // An owner that stays would hold the deletion by itself.
    cluster.add(WIDGET, "w", { owners: [referenceTo(root)], spec: { retain, target: "child" } });
    cluster.add(CONFIG_MAP, "child", { owners: [referenceTo(root)], labels: { widget: "w" } });
    return fateOf(root, cluster, { ...options, rules: [{ id: "mine", dependents, keepIf, ...keys }] });
  };

  test("decides by an owner that can be read", async () => {
    expect([await fate(named, true), await fate(named, false)]).toEqual(["cascade-protected", "deleted"]);
  });

  test("holds it when that owner can't be read", async () => {
    const intercept: Options["intercept"] = ({ kind }) => (kind === WIDGET ? "forbidden" : undefined);
    expect(await fate(named, true, { intercept })).toBe("cascade-unreadable");
  });

  test("reads that owner again before the DELETE", async () => {
    const cluster = clusterWithWidgets();
    const root = cluster.add(SECRET, "root", { owners: GONE });
    const widget = cluster.add(WIDGET, "w", { owners: [referenceTo(root)], spec: { retain: false } });
    cluster.add(CONFIG_MAP, "child", { owners: [referenceTo(root)], labels: { widget: "w" } });
    const afterPlan = () => void cluster.update(widget, { spec: { retain: true } });
    const result = await run(cluster, { afterPlan, rules: [{ id: "mine", dependents, keepIf, ...named }] });
    expect(result.fate(root)).toBe("skipped");
  });

  test("holds it when that owner is a claimant, which it can't see", async () => {
    expect(await fate(claimed, true)).toBe("cascade-unreadable");
  });
});

test.each([
  ["advisory", "no finding"],
  ["report", "deleted"],
] as const)("under --owner-kinds, the owner that a rule set to %s names gives: %s", async (action, fate) => {
  const cluster = new MemoryCluster();
  const secret = cluster.add(SECRET, "db", { owners: GONE, labels: { app: "gone" } });
  const owner = { kind: "ConfigMap", name: { label: "app" } };
  const rules = [{ id: "mine", action, dependents: { kinds: "Secret" }, owner }];
  expect(await fateOf(secret, cluster, { rules, scope: { ownerKinds: ["ConfigMap"] } })).toBe(fate);
});

test.each([
  [false, "deleted"],
  [true, "no finding"],
])("releasedIf, of an owner that is terminating (%s), gives: %s", async (terminating, fate) => {
  const cluster = clusterWithWidgets();
  const widget = cluster.add(WIDGET, "w", { terminating, finalizers: ["example.com/teardown"] });
  const secret = cluster.add(SECRET, "db", { owners: [referenceTo(widget)] });
  const owner = { kind: "Widget.example.com", name: "w", releasedIf: "!has(owner.spec.target)" };
  const rules = [{ id: "mine", action: "delete", dependents: { kinds: "Secret" }, owner } as const];
  expect(await fateOf(secret, cluster, { rules })).toBe(fate);
});

test.each([
  [V2_IS_DOWN, "waiting"],
  [{}, "deleted"],
])("after a rule for every kind, with the discovery %j, gives: %s", async (discovered, fate) => {
  const cluster = new MemoryCluster();
  const secret = cluster.add(SECRET, "db", { labels: { last: "gone" } });
  const owner = (label: string) => ({ kind: "ConfigMap", name: { label } });
  const rules: RuleSource[] = [
    { id: "first", dependents: { kinds: "*" }, owner: owner("first") },
    { id: "last", action: "delete", dependents: { kinds: "Secret" }, owner: owner("last"), after: "first" },
  ];
  expect(await fateOf(secret, cluster, { rules, discovered })).toBe(fate);
});

test.each([
  ["App", "owner-unresolvable"],
  ["app", "deleted"],
])("an owner kind written %s, where only another kind has that short name, gives: %s", async (kind, fate) => {
  const cluster = new MemoryCluster();
  const secret = cluster.add(SECRET, "db", { labels: { app: "web" } });
  const owner = { kind, name: { label: "app" } };
  const rules = [{ id: "mine", action: "delete", dependents: { kinds: "Secret" }, owner } as const];
  const discovered = {
    kinds: [{ ...DEPLOYMENT, kind: "Application", plural: "applications", aliases: ["app"] }],
  };
  expect(await fateOf(secret, cluster, { rules, discovered })).toBe(fate);
});

test.each([
  [63, "rule-error"],
  [62, "rule-error"],
  [61, "rule-error"],
  [31, "rule-error"],
  [30, "deleted"],
])("a claim in a label that holds the first %i characters of a name gives: %s", async (length, fate) => {
  const cluster = clusterWithWidgets();
  const secret = cluster.add(SECRET, "a".repeat(70), { labels: { app: "web" } });
  cluster.add(WIDGET, "w", { labels: { target: secret.name.slice(0, length) } });
  const claimedBy = { kind: "Widget.example.com", names: { label: "target" } };
  const dependents = { kinds: "Secret", selector: "app" };
  const rules = [{ id: "mine", action: "delete", dependents, claimedBy } as const];
  expect(await fateOf(secret, cluster, { rules })).toBe(fate);
});

test.each([
  [true, "owner-elsewhere"],
  [false, "deleted"],
])("ifKindRemoved, with the owner's UID alive under another kind (%s), gives: %s", async (isAlive, fate) => {
  const cluster = clusterWithWidgets();
  const { uid } = cluster.add(WIDGET, "w");
  const secret = cluster.add(SECRET, "db", { labels: { uid: isAlive ? uid : "uid-gone" } });
  const owner = {
    kind: "Relic.museum.example.org",
    name: "w",
    uid: { label: "uid" },
    ifKindRemoved: "absent",
  } as const;
  const rules = [{ id: "mine", action: "delete", dependents: { kinds: "Secret" }, owner } as const];
  expect(await fateOf(secret, cluster, { rules })).toBe(fate);
});
