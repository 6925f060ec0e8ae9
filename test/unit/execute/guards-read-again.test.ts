import { describe, expect, test } from "vitest";
import {
  CLUSTER_ROLE,
  CONFIG_MAP,
  CRD,
  DEPLOYMENT,
  NAMESPACE,
  SECOND,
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
  withTwin,
} from "../verify/fixtures.ts";

const DELETED = "deleted: owner-absent";

test("a Namespace that is marked after the plan keeps its orphan, just after another Namespace was read", async () => {
  const cluster = clusterWith();
  const orphans = ["a", "b"].map((namespace) => cluster.add(SECRET, "db", { ...ORPHANED, namespace }));
  const afterPlan = () => cluster.update(cluster.find(NAMESPACE, undefined, "b")!, KEPT);
  expect(orphans.map((await run(cluster, { afterPlan })).fate)).toEqual([DELETED, "skipped"]);
});

test("a read that two deletions share ages from when it was made", async () => {
  const cluster = clusterWith();
  const orphans = ["a", "b"].map((name) => cluster.add(SECRET, name, ORPHANED));
  let saves = 0;
  const save = async () => {
    cluster.clock.advance(++saves * 2 * SECOND);
    if (saves === 2) cluster.update(cluster.find(NAMESPACE, undefined, "default")!, KEPT);
  };
  const { fate } = await run(cluster, { concurrency: 1, backup: { location: "backups", save } });
  expect(orphans.map(fate)).toEqual([DELETED, "skipped"]);
});

describe("an orphaned Namespace", () => {
  const allowedKinds = ["Namespace", "Twin.twin.example.com"];

  test("stays if a kind can't be listed in it before the DELETE, which is a gap", async () => {
    const cluster = clusterWith();
    const orphan = cluster.add(NAMESPACE, "shop", OF_NO_NODE);
    const intercept: Options["intercept"] = ({ kind, namespace }) =>
      kind === SECRET && namespace === "shop" ? "error" : undefined;
    const { fate, report } = await run(cluster, { allowedKinds, intercept });
    expect([fate(orphan), report.gaps]).toMatchObject(["waiting", [{ what: "secrets in shop" }]]);
  });

  test.each<[string, Options]>([
    ["one kind", {}],
    ["two kinds", withTwin(NAMESPACE)],
  ])("that is served as %s has its contents listed again there, and nowhere else", async (_, options) => {
    const cluster = clusterWith();
    const orphan = cluster.add(NAMESPACE, "shop", OF_NO_NODE);
    const web = cluster.add(DEPLOYMENT, "web", { namespace: "shop" });
    cluster.add(SECRET, "db", { namespace: "shop", ...ownedBy(web) });
    const { fate, requests } = await run(cluster, { allowedKinds, ...options });
    expect(fate(orphan)).toBe(DELETED);
    expect(requests.filter((each) => /^list (Secret|ClusterRole)/.test(each))).toEqual([
      "list Secret",
      "list ClusterRole",
      "list Secret shop/",
    ]);
  });

  test("stays for a kept object that it has come to own in another namespace", async () => {
    const cluster = clusterWith();
    const orphan = cluster.add(NAMESPACE, "shop", OF_NO_NODE);
    cluster.add(SECRET, "old", { namespace: "a", ...ownedBy(orphan) });
    const afterPlan = () => cluster.add(SECRET, "new", { namespace: "b", ...ownedBy(orphan), ...KEPT });
    expect((await run(cluster, { allowedKinds, afterPlan })).fate(orphan)).toBe("skipped");
  });
});

test("an orphan in no namespace stays if what it owns can no longer be listed, which is a gap", async () => {
  const cluster = clusterWith();
  const orphan = cluster.add(CLUSTER_ROLE, "global", OF_NO_NODE);
  cluster.add(SECRET, "db", ownedBy(orphan));
  let isPlanned = false;
  const { fate, report } = await run(cluster, {
    afterPlan: () => (isPlanned = true),
    intercept: ({ kind, namespace }) => (isPlanned && kind === SECRET && !namespace ? "error" : undefined),
  });
  expect([fate(orphan), report.gaps]).toMatchObject(["waiting", [{ what: "secrets" }]]);
});

describe("a deletion lists again", () => {
  const PROTECTED = [
    "CustomResourceDefinition",
    "Namespace",
    "Node",
    "PersistentVolume",
    "PersistentVolumeClaim",
  ];

  async function listedAgain(cluster: ReturnType<typeof clusterWith>, options: Options = {}) {
    const discoveryAndScan = 1 + cluster.kinds.length;
    const { requests } = await run(cluster, options);
    const listings = requests.slice(discoveryAndScan).filter((each) => each.startsWith("list "));
    return listings.map((each) => each.slice("list ".length)).sort();
  }

  test("only the volume claims beside a namespaced orphan, the kinds that it owns there, and their users", async () => {
    const cluster = clusterWith();
    cluster.add(CONFIG_MAP, "child", ownedBy(cluster.add(SECRET, "db", ORPHANED)));
    expect(await listedAgain(cluster)).toEqual([
      "ConfigMap default/",
      "Deployment default/",
      "PersistentVolume",
      "PersistentVolumeClaim default/",
    ]);
  });

  test("the kind that an orphaned CRD defines, and no other that is unprotected", async () => {
    const cluster = clusterWith(WIDGET);
    cluster.update(cluster.find(CRD, undefined, "widgets.example.com")!, OF_NO_NODE);
    const listed = await listedAgain(cluster, { allowedKinds: [`${CRD.kind}.${CRD.group}`] });
    expect(listed.filter((kind) => !PROTECTED.includes(kind))).toEqual(["Widget"]);
  });

  test("neither its own kind nor one that it is only named like", async () => {
    const cluster = clusterWith(WIDGET);
    cluster.add(CLUSTER_ROLE, "widgets.example.com", OF_NO_NODE);
    const listed = await listedAgain(cluster);
    expect(listed.filter((kind) => !PROTECTED.includes(kind))).toEqual([]);
  });
});

test("every listing of a recheck comes before the first owner's direct read", async () => {
  const cluster = clusterWith();
  cluster.add(SECRET, "db", { ...OF_WEB, ...ORPHANED });
  const { log } = await run(cluster, { rules: [byApp()] });
  const [listing, ...rest] = log.slice(-4);
  expect(listing).toMatchObject({ verb: "list", kind: DEPLOYMENT });
  expect(rest.map(({ verb }) => verb)).toEqual(["get", "get", "delete"]);
  expect(rest.filter(({ sentAt }) => sentAt < listing!.servedAt)).toEqual([]);
});
