import { describe, expect, test } from "vitest";
import { sweep } from "../../../src/engine/sweep.ts";
import type { Kind } from "../../../src/model/kind.ts";
import {
  CLUSTER_ROLE,
  CONFIG_MAP,
  connect,
  CRD,
  DEPLOYMENT,
  ITEM,
  MemoryCluster,
  NAMESPACE,
  PV,
  PVC,
  SECOND,
  SECRET,
  type Thing,
  WIDGET,
} from "../../simulation/memory/index.ts";
import { toItem } from "../../simulation/memory/thing.ts";
import {
  byApp,
  clusterWith,
  exportsByApp,
  KEPT,
  OF_NO_NODE,
  OF_WEB,
  type Options,
  ORPHANED,
  ownedBy,
  run,
  withTwin,
} from "../verify/fixtures.ts";

const DELETED = "deleted: owner-absent";
const PINNED = byApp({ lookups: { pin: { kind: "ConfigMap", name: "pin" } }, keepIf: "lookups.pin != null" });

type Change = (cluster: MemoryCluster, orphan: Thing) => unknown;

describe("a planned deletion is not made", () => {
  const child = (cluster: MemoryCluster) => cluster.find(CONFIG_MAP, "default", "child")!;

  test.each<[string, Change]>([
    ["its owner returns", (cluster) => cluster.add(DEPLOYMENT, "web")],
    ["its keepIf's lookup appears", (cluster) => cluster.add(CONFIG_MAP, "pin")],
    ["it is marked kgc/keep", (cluster, orphan) => cluster.update(orphan, KEPT)],
    ["it is made again", (cluster) => cluster.add(SECRET, "db", OF_WEB)],
    [
      "its Namespace is marked",
      (cluster) => cluster.update(cluster.find(NAMESPACE, undefined, "default")!, KEPT),
    ],
    ["its child is marked", (cluster) => cluster.update(child(cluster), KEPT)],
    ["it gains a claim", (cluster, orphan) => cluster.add(PVC, "data", ownedBy(orphan))],
    [
      "it gains a claim through a kind that was not in its cascade",
      (cluster, orphan) => cluster.add(PVC, "data", ownedBy(cluster.add(DEPLOYMENT, "new", ownedBy(orphan)))),
    ],
  ])("if after the plan %s", async (_, change) => {
    const cluster = new MemoryCluster();
    const orphan = cluster.add(SECRET, "db", OF_WEB);
    cluster.add(CONFIG_MAP, "child", ownedBy(orphan));
    const { fate, log } = await run(cluster, { rules: [PINNED], afterPlan: () => change(cluster, orphan) });
    expect(fate(orphan)).toBe("skipped");
    expect(log.filter(({ effect }) => effect !== undefined)).toEqual([]);
  });

  test.each<["get" | "list", string, Kind]>([
    ["get", "its owner", DEPLOYMENT],
    ["get", "its lookup", CONFIG_MAP],
    ["get", "its Namespace", NAMESPACE],
    ["list", "claims", PVC],
  ])("if after the plan it can't %s %s", async (refused, _, unreadable) => {
    const cluster = new MemoryCluster();
    const orphan = cluster.add(SECRET, "db", OF_WEB);
    let isPlanned = false;
    const { fate, report } = await run(cluster, {
      rules: [PINNED],
      afterPlan: () => (isPlanned = true),
      intercept: ({ verb, kind }) =>
        isPlanned && verb === refused && kind === unreadable ? "error" : undefined,
    });
    expect(fate(orphan)).toBe("waiting");
    expect(report.gaps.map(({ what }) => what)).toEqual(
      refused === "list" ? ["persistentvolumeclaims in default"] : ["the reads before a deletion"],
    );
  });

  test("if its owner returns during the backup, although its cascade has asked about that owner", async () => {
    const cluster = new MemoryCluster();
    const orphan = cluster.add(SECRET, "db", OF_WEB);
    cluster.add(SECRET, "child", { ...OF_WEB, ...ownedBy(orphan) });
    const backup = { location: "backup", save: async () => void cluster.add(DEPLOYMENT, "web") };
    const { fate, finding } = await run(cluster, { rules: [PINNED], backup });
    expect(fate(orphan)).toBe("skipped");
    expect(finding(orphan)?.outcomeMessage).toContain("its owner is present");
  });
});

test("an object whose backup fails is not deleted", async () => {
  const cluster = new MemoryCluster();
  const orphan = cluster.add(SECRET, "db", ORPHANED);
  const backup = { location: "backup", save: () => Promise.reject(new Error("the disk is full")) };
  expect((await run(cluster, { backup })).fate(orphan)).toBe("failed");
});

test("the owner is the last thing read before a DELETE, after the lookups", async () => {
  const cluster = new MemoryCluster();
  cluster.add(SECRET, "db", OF_WEB);
  const { requests } = await run(cluster, { rules: [PINNED] });
  expect(requests.slice(-4)).toEqual([
    "get ConfigMap default/pin",
    "list Deployment default/",
    "get Deployment default/web",
    "delete Secret default/db",
  ]);
});

describe("a cluster-scoped orphan is skipped if after the plan", () => {
  test.each<[string, Kind, string, Change]>([
    [
      "it gains a volume",
      CLUSTER_ROLE,
      "role",
      (cluster, orphan) => cluster.add(PV, "disk", ownedBy(orphan)),
    ],
    [
      "its child's Namespace is marked",
      CLUSTER_ROLE,
      "role",
      (cluster) => cluster.update(cluster.find(NAMESPACE, undefined, "default")!, KEPT),
    ],
    [
      "it gains a kept child of a known kind in another namespace",
      CLUSTER_ROLE,
      "role",
      (cluster, orphan) => cluster.add(SECRET, "new", { ...KEPT, ...ownedBy(orphan), namespace: "shop" }),
    ],
    [
      "something kept is made in it, a Namespace",
      NAMESPACE,
      "shop",
      (cluster) => cluster.add(DEPLOYMENT, "web", { ...KEPT, namespace: "shop" }),
    ],
    [
      "something kept is made of it, a CRD",
      CRD,
      "widgets.example.com",
      (cluster) => cluster.add(WIDGET, "w", KEPT),
    ],
  ])("%s", async (_, kind, name, change) => {
    const sweepAfter = async (afterPlan: Change) => {
      const cluster = clusterWith(WIDGET);
      const orphan = cluster.add(kind, name, { ...OF_NO_NODE, spec: { isServed: true } });
      cluster.add(SECRET, "child", ownedBy(orphan, cluster.add(CONFIG_MAP, "co-owner")));
      const allowedKinds = ["Namespace", "CustomResourceDefinition.apiextensions.k8s.io"];
      return (await run(cluster, { allowedKinds, afterPlan: () => afterPlan(cluster, orphan) })).fate(orphan);
    };
    expect(await sweepAfter(change)).toBe("skipped");
    expect(await sweepAfter(() => undefined)).toBe(DELETED);
  });
});

test("a cluster-scoped orphan is skipped if it gains a kept grandchild in another namespace", async () => {
  const cluster = new MemoryCluster();
  const orphan = cluster.add(CLUSTER_ROLE, "role", OF_NO_NODE);
  const addChain = (namespace: string, leaf: object) => {
    const child = cluster.add(CONFIG_MAP, "child", { ...ownedBy(orphan), namespace });
    cluster.add(SECRET, "leaf", { ...leaf, ...ownedBy(child), namespace });
  };
  addChain("default", {});
  expect((await run(cluster, { afterPlan: () => addChain("shop", KEPT) })).fate(orphan)).toBe("skipped");
});

test.each<[Kind, string[]]>([
  [NAMESPACE, []],
  [NAMESPACE, ["co-owner"]],
  [CLUSTER_ROLE, []],
])(
  "an orphan with a child in a Namespace that goes along is skipped if it gains a kept one elsewhere (%#)",
  async (kind, coOwners) => {
    const cluster = new MemoryCluster();
    const orphan = cluster.add(kind, "shop", OF_NO_NODE);
    if (kind !== NAMESPACE) cluster.add(NAMESPACE, "shop", ownedBy(orphan));
    cluster.add(CONFIG_MAP, "content", { namespace: "shop" });
    const owners = ownedBy(orphan, ...coOwners.map((name) => cluster.add(CLUSTER_ROLE, name)));
    cluster.add(SECRET, "child", { ...owners, namespace: "shop" });
    const afterPlan = () => cluster.add(SECRET, "kept", { ...KEPT, ...ownedBy(orphan) });
    expect((await run(cluster, { allowedKinds: ["Namespace"], afterPlan })).fate(orphan)).toBe("skipped");
  },
);

test.each<[string, Kind, string[]]>([
  ["a childless orphan's own kind is not listed again", SECRET, []],
  ["a plain Namespace's contents are listed again only there", NAMESPACE, ["list Secret shop/"]],
])("%s", async (_, kind, again) => {
  const cluster = new MemoryCluster();
  const orphan = cluster.add(kind, "shop", OF_NO_NODE);
  cluster.add(SECRET, "content", { namespace: "shop" });
  const { fate, requests } = await run(cluster, { allowedKinds: ["Namespace"] });
  expect(fate(orphan)).toBe(DELETED);
  expect(requests.filter((each) => each.startsWith("list Secret")).slice(1)).toEqual(again);
});

test("a Namespace that is served as another kind too is skipped if something kept is made in it", async () => {
  const cluster = new MemoryCluster();
  const orphan = cluster.add(NAMESPACE, "shop", OF_NO_NODE);
  const afterPlan = () => cluster.add(DEPLOYMENT, "web", { ...KEPT, namespace: "shop" });
  const { fate } = await run(cluster, { ...withTwin(NAMESPACE), allowedKinds: ["Namespace"], afterPlan });
  expect(fate(orphan)).toBe("skipped");
});

describe("a look at the surroundings", () => {
  /** The Namespace is marked as the first of two DELETEs arrives. */
  async function fateOfSecond(delayMs: number, options: Options = {}) {
    const cluster = new MemoryCluster();
    const namespace = cluster.add(NAMESPACE, "default");
    const [, second] = ["a", "b"].map((name) => cluster.add(SECRET, name, ORPHANED));
    const intercept: Options["intercept"] = ({ verb }) => {
      if (verb !== "delete") return;
      cluster.update(namespace, KEPT);
      cluster.clock.advance(delayMs);
    };
    return (await run(cluster, { concurrency: 1, latency: () => 0, intercept, ...options })).fate(second!);
  }

  test("is shared for less than three seconds", async () => {
    expect(await fateOfSecond(3 * SECOND - 1)).toBe(DELETED);
    expect(await fateOfSecond(3 * SECOND)).toBe("skipped");
  });

  test("is awaited by each deletion that shares it", async () => {
    const cluster = new MemoryCluster();
    const orphans = ["a", "b"].map((name) => cluster.add(SECRET, name, ORPHANED));
    const afterPlan = () =>
      cluster.add(PVC, "data", ownedBy(cluster.add(DEPLOYMENT, "web", ownedBy(...orphans))));
    const { fate, requests } = await run(cluster, { afterPlan });
    expect(orphans.map(fate)).toEqual(["skipped", "skipped"]);
    // Once as a protected kind, and once as the users of the claim that this finds.
    expect(requests.filter((each) => each === "list PersistentVolumeClaim default/")).toHaveLength(2);
  });

  test("in one namespace never stands for another", async () => {
    const cluster = new MemoryCluster();
    const orphans = ["a", "b"].map((namespace) => cluster.add(SECRET, "db", { ...ORPHANED, namespace }));
    const afterPlan = () => cluster.add(PVC, "data", { namespace: "b", ...ownedBy(orphans[1]!) });
    expect(orphans.map((await run(cluster, { afterPlan })).fate)).toEqual([DELETED, "skipped"]);
  });
});

describe("a planned item", () => {
  test.each<[string, string, Change, Options?]>([
    ["is deleted if it is as it was listed", DELETED, () => undefined],
    ["is gone if its adapter has it no more", "gone", (cluster, item) => cluster.delete(item)],
    ["is skipped if it is made again", "skipped", (cluster, item) => cluster.update(item, { createdAt: 0 })],
    [
      "is skipped if a label changes",
      "skipped",
      (cluster, item) => cluster.update(item, { labels: { app: "api", a: "b" } }),
    ],
    ["is skipped if it loses a label", "skipped", (cluster, item) => cluster.update(item, OF_WEB)],
    [
      "is skipped if it gains a label",
      "skipped",
      (cluster, item) => cluster.update(item, { labels: { ...item.labels, ...KEPT.labels } }),
    ],
    ["is skipped if its owner returns", "skipped", (cluster) => cluster.add(DEPLOYMENT, "web")],
    ["fails if its adapter can't get it", "failed", () => undefined, { ungettable: [ITEM] }],
    ["is never deleted by a server dry run", "planned", () => undefined, { mode: "server-dry-run" }],
  ])("%s", async (_, expected, change, options) => {
    const cluster = new MemoryCluster();
    const item = cluster.add(ITEM, "export", { labels: { app: "web", a: "b" } });
    const afterPlan = () => change(cluster, item);
    const { fate, requests } = await run(cluster, { rules: [exportsByApp()], afterPlan, ...options });
    expect(fate(item)).toBe(expected);
    expect(requests.includes("delete External export")).toBe(expected === DELETED);
  });
});

test("an item is skipped if its adapter answers about another", async () => {
  const cluster = new MemoryCluster();
  const item = cluster.add(ITEM, "export", OF_WEB);
  const { job, writers } = connect(cluster, { rules: [exportsByApp()] });
  const get = async () => ({ status: "found", item: { ...toItem(item), id: "other" } }) as const;
  const source = { ...job.source, external: { ...job.source.external!, get } };
  expect((await sweep({ ...job, source }, { writers })).findings).toMatchObject([{ outcome: "skipped" }]);
  expect(cluster.current(item)).toBeDefined();
});
