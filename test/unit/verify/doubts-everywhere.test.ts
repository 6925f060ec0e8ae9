import { describe, expect, test } from "vitest";
import type { RuleSource } from "../../../src/rules/config/schema.ts";
import { CONFIG_MAP, DEPLOYMENT, ITEM, NAMESPACE, SECRET, WIDGET } from "../../simulation/memory/index.ts";
import {
  byApp,
  clusterWith,
  exportsByApp,
  OF_WEB,
  type Options,
  ORPHANED,
  ownedBy,
  run,
} from "./fixtures.ts";

const WIDGETS = "Widget.example.com";
const EXPORTS = { external: { command: ["exports"] } };
const LONG = "payments-reconciliation-worker-europe-west-production-blue-canary-one";
const DELETED = "deleted: owner-absent";

const failing =
  (isHit: (request: Parameters<NonNullable<Options["intercept"]>>[0]) => boolean): Options["intercept"] =>
  (request) =>
    isHit(request) ? "error" : undefined;

describe("an item is in no namespace, so a claim from any", () => {
  const claimed: RuleSource = {
    id: "claimed",
    action: "delete",
    dependents: { ...EXPORTS, selector: "app" },
    claimedBy: { kind: WIDGETS, names: { field: "spec.target" } },
  };

  test.each([
    ["skipped", "data", "data", true],
    ["unknown: rule-error", "data", "data, logs", false],
    ["unknown: rule-error", LONG, LONG.slice(0, 63), false],
    [DELETED, "data", "logs", false],
  ])("gives %s for the item %s and the claim %s", async (fate, id, target, isLate) => {
    const cluster = clusterWith(WIDGET);
    const item = cluster.add(ITEM, id, OF_WEB);
    const claim = () => cluster.add(WIDGET, "w", { namespace: "other", spec: { target } });
    if (!isLate) claim();
    const afterPlan = () => isLate && claim();
    expect((await run(cluster, { rules: [exportsByApp(), claimed], afterPlan })).fate(item)).toBe(fate);
  });
});

test("a claim whose namespace is a cut label may be for the whole one", async () => {
  const cluster = clusterWith(WIDGET);
  cluster.add(WIDGET, "w", { labels: { home: LONG.slice(0, 40) }, spec: { target: "db" } });
  const secret = cluster.add(SECRET, "db", { ...OF_WEB, namespace: LONG.slice(0, 53) });
  const claimedBy = { kind: WIDGETS, names: { field: "spec.target" }, namespace: { label: "home" } };
  const rule = byApp({ owner: undefined, dependents: { kinds: "Secret", selector: "app" }, claimedBy });
  expect((await run(cluster, { rules: [rule] })).fate(secret)).toBe("unknown: rule-error");
});

describe("after", () => {
  test("waits for a sibling that names a replaced owner by a label, where it uses an annotation", async () => {
    const cluster = clusterWith();
    cluster.add(DEPLOYMENT, "web");
    cluster.add(CONFIG_MAP, "first", OF_WEB);
    const last = cluster.add(SECRET, "last", { annotations: { app: "web", uid: "earlier" } });
    const rules = [
      byApp({ id: "first", dependents: { kinds: "ConfigMap" } }),
      byApp({ after: "first" }, { name: { annotation: "app" }, uid: { annotation: "uid" } }),
    ];
    expect((await run(cluster, { rules, enforce: ["replaced-owners"] })).fate(last)).toBe("waiting");
  });

  test.each([
    ["shopexamplecom", "waiting"],
    ["shop.example.com", "waiting"],
    ["blog-example-com", DELETED],
  ])("beside a sibling labelled %s, gives shop-example-com: %s", async (app, fate) => {
    const cluster = clusterWith();
    cluster.add(CONFIG_MAP, "first", { labels: { app }, finalizers: ["example.com/hold"] });
    const last = cluster.add(SECRET, "last", { labels: { app: "shop-example-com" } });
    const rules = [byApp({ id: "first", dependents: { kinds: "ConfigMap" } }), byApp({ after: "first" })];
    expect((await run(cluster, { rules })).fate(last)).toBe(fate);
  });
});

test.each<[string, boolean, object]>([
  ["a slip hides its items", true, { name: { label: "apq" } }],
  [
    "an item's link is broken",
    true,
    { name: { cel: "'tenant-' + object.labels.app" }, uid: { label: "uid" } },
  ],
  ["its items are gone", false, { name: { cel: "'tenant-' + object.labels.app" } }],
])("whether a finalizer stays where %s is %s", async (_, stays, owner) => {
  const cluster = clusterWith();
  const tenant = cluster.add(DEPLOYMENT, "tenant-web", { terminating: true, finalizers: ["kgc/by-app"] });
  cluster.add(ITEM, "export", OF_WEB);
  await run(cluster, {
    rules: [byApp({ finalizer: true, dependents: EXPORTS }, { namespace: "default", ...owner })],
  });
  expect(cluster.current(tenant) !== undefined).toBe(stays);
});

test("a moved kind is sought in every namespace under anyNamespace", async () => {
  const cluster = clusterWith(WIDGET);
  cluster.add(WIDGET, "web", { namespace: "other" });
  const secret = cluster.add(SECRET, "db", OF_WEB);
  const owner = { kind: "Widget.old.acme.org", anyNamespace: true, ifKindRemoved: "absent" };
  expect((await run(cluster, { rules: [byApp({}, owner)] })).fate(secret)).toBe(
    "unknown: owner-unresolvable",
  );
});

test.each([
  [{ selector: "tier=web" }, "unknown: rule-error"],
  [{ name: "lost" }, DELETED],
])("a path with [*] in each keeps the element %j: %s", async (second, fate) => {
  const cluster = clusterWith(WIDGET);
  const widget = cluster.add(WIDGET, "w", { spec: { targets: [{ name: "gone" }, second] } as never });
  const owner = { each: { field: "spec.targets[*].name" }, name: { cel: "item" } };
  expect(
    (await run(cluster, { rules: [byApp({ dependents: { kinds: WIDGETS } }, owner)] })).fate(widget),
  ).toBe(fate);
});

test.each([
  ["web", "protected: owned-elsewhere"],
  ["web.example.com", "unknown: owner-unresolvable"],
  ["api", DELETED],
])("a rule whose required kind is gone, beside the owner %s, gives %s", async (name, fate) => {
  const cluster = clusterWith();
  cluster.add(DEPLOYMENT, name);
  const secret = cluster.add(SECRET, "db", { ...OF_WEB, ...ORPHANED });
  expect((await run(cluster, { rules: [byApp({ requires: WIDGETS })] })).fate(secret)).toBe(fate);
});

describe("a listing that fails lifts no doubt", () => {
  test("about a rule's UID, which may be alive in another namespace", async () => {
    const cluster = clusterWith();
    const { uid } = cluster.add(DEPLOYMENT, "web", { namespace: "other" });
    const secret = cluster.add(SECRET, "db", { labels: { app: "web", uid } });
    const intercept = failing(
      ({ verb, kind, namespace }) => verb === "list" && kind === DEPLOYMENT && !namespace,
    );
    const rules = [byApp({}, { uid: { label: "uid" } })];
    expect((await run(cluster, { rules, intercept })).fate(secret)).toBe("unknown: owner-unreadable");
  });

  test("about a slip in a namespace", async () => {
    const cluster = clusterWith();
    cluster.add(DEPLOYMENT, "web", { namespace: "platform" });
    const secret = cluster.add(SECRET, "db", OF_WEB);
    const intercept = failing(({ verb, kind }) => verb === "list" && kind === NAMESPACE);
    const rules = [byApp({}, { namespace: "platfrom" })];
    expect((await run(cluster, { rules, intercept })).fate(secret)).toBe("unknown: owner-unreadable");
  });
});

test("a rule with a keepIf that misses a child only by a slip holds the parent", async () => {
  const cluster = clusterWith();
  const parent = cluster.add(CONFIG_MAP, "parent", ORPHANED);
  cluster.add(SECRET, "db", { labels: { tenant: "web" }, ...ownedBy(parent) });
  const rules = [byApp({ keepIf: "true" }, { name: { label: "tenat" } })];
  expect((await run(cluster, { rules })).fate(parent)).toBe("protected: cascade-unreadable");
});

test.each([
  [LONG, `${LONG.slice(0, 44)}-ab-cd9xy`],
  [LONG.slice(0, 40), `${LONG.slice(0, 32)}9f8e7d6c`],
])("a hash of any shape may follow a cut of %s", async (live, app) => {
  const cluster = clusterWith();
  cluster.add(DEPLOYMENT, live);
  const secret = cluster.add(SECRET, "db", { labels: { app } });
  expect((await run(cluster, { rules: [byApp()] })).fate(secret)).toBe("unknown: owner-unresolvable");
});

test("an owner that carries its own name in a label, mangled, is no orphan", async () => {
  const cluster = clusterWith();
  const secret = cluster.add(SECRET, "web.v1", OF_WEB);
  expect((await run(cluster, { rules: [byApp({}, { kind: "Secret" })] })).fate(secret)).toBe(
    "unknown: owner-unresolvable",
  );
});

test.each([
  [0, "protected: no-owner-present"],
  [3_600_000, DELETED],
])("a look-alike that is %i ms old, as one of three owners, gives the others: %s", async (age, fate) => {
  const cluster = clusterWith();
  cluster.add(DEPLOYMENT, "acme.example.com", { createdAt: cluster.clock.now() - age });
  const [, ...others] = ["acme", "beta", "gamma"].map((app) => cluster.add(ITEM, app, { labels: { app } }));
  expect(others.map((await run(cluster, { rules: [exportsByApp()] })).fate)).toEqual([fate, fate]);
});
