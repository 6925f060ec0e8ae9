import { describe, expect, test } from "vitest";
import {
  CLUSTER_ROLE,
  CONFIG_MAP,
  DEPLOYMENT,
  NAMESPACE,
  PV,
  PVC,
  referenceTo,
  SECRET,
  WIDGET,
} from "../../simulation/memory/index.ts";
import {
  byApp,
  clusterWith,
  OF_NO_NODE,
  OF_WEB,
  type Options,
  ORPHANED,
  ownedBy,
  run,
  without,
} from "./fixtures.ts";
import {
  ACCOUNT,
  CLAIMS_ALLOWED,
  DELETED,
  IN_USE,
  mounting,
  PROTECTED,
  serving,
  UNREADABLE,
} from "./use-fixtures.ts";

const DRY: Options = { mode: "dry-run" };
const usesByAnnotation = (by: string, more: object = {}) => [
  { by, kind: "Secret", names: { annotation: "uses" }, ...more },
];
const USES_TLS = { annotations: { uses: "tls" } };

describe("a user that may outlast the deletion holds it", () => {
  test.each([
    ["v1", "planned"],
    ["v0", IN_USE],
    ["example.com/v1", IN_USE],
  ])("where Kubernetes can't follow its reference: %s", async (apiVersion, expected) => {
    const cluster = clusterWith();
    const root = cluster.add(CONFIG_MAP, "root", ORPHANED);
    const owners = [{ ...referenceTo(root), apiVersion }];
    cluster.add(DEPLOYMENT, "web", { owners, ...mounting(root) });
    expect((await run(cluster, DRY)).fate(root)).toBe(expected);
  });

  test("where it is cluster-scoped, and its owner is not", async () => {
    const cluster = clusterWith();
    const root = cluster.add(SECRET, "tls", ORPHANED);
    cluster.add(CLUSTER_ROLE, "role", { ...ownedBy(root), ...USES_TLS });
    expect((await run(cluster, { ...DRY, uses: usesByAnnotation("ClusterRole") })).fate(root)).toBe(IN_USE);
  });

  test("where it only looks like the account's token", async () => {
    const cluster = clusterWith();
    const account = cluster.add(ACCOUNT, "robot", ORPHANED);
    const key = "kubernetes.io/service-account.name";
    cluster.add(SECRET, "token", { annotations: { [key]: "robot" } });
    const uses = [{ by: "Secret", kind: "ServiceAccount", names: { annotation: key } }];
    expect((await run(cluster, { ...DRY, ...serving(ACCOUNT), uses })).fate(account)).toBe(IN_USE);
  });

  test("where its owner has the finalizer orphan", async () => {
    const cluster = clusterWith();
    const root = cluster.add(CONFIG_MAP, "root", ORPHANED);
    const parent = cluster.add(SECRET, "parent", { ...ownedBy(root), finalizers: ["orphan"] });
    cluster.add(DEPLOYMENT, "web", { ...ownedBy(parent), ...mounting(root) });
    expect((await run(cluster, DRY)).fate(root)).toBe(IN_USE);
  });
});

test("an orphan that a live user holds keeps what it uses in turn, under a grace period too", async () => {
  const cluster = clusterWith(WIDGET);
  const secret = cluster.add(SECRET, "tls", ORPHANED);
  const middle = cluster.add(CONFIG_MAP, "middle", { ...ORPHANED, ...USES_TLS });
  cluster.add(DEPLOYMENT, "web", mounting(middle));
  const { fate, report } = await run(cluster, { uses: usesByAnnotation("ConfigMap"), graceMs: 3_600_000 });
  expect([fate(middle), fate(secret), report.changes]).toEqual([IN_USE, IN_USE, []]);
});

test.each([
  ["tls-0", IN_USE],
  ["tls-12", IN_USE],
  ["tls-1a", DELETED],
  ["tls-a", DELETED],
  ["tls", DELETED],
])("a numbered use of tls, and the Secret %s: %s", async (name, expected) => {
  const cluster = clusterWith(WIDGET);
  const secret = cluster.add(SECRET, name, ORPHANED);
  cluster.add(WIDGET, "set", USES_TLS);
  const uses = usesByAnnotation("Widget", { numbered: true });
  expect((await run(cluster, { uses })).fate(secret)).toBe(expected);
});

test.each([
  [{}, [IN_USE, IN_USE]],
  [{ namespace: "a" }, [IN_USE, DELETED]],
])("a cluster-scoped user means every namespace, unless it names one: %j", async (more, expected) => {
  const cluster = clusterWith();
  const both = ["a", "b"].map((namespace) => cluster.add(SECRET, "tls", { ...ORPHANED, namespace }));
  cluster.add(CLUSTER_ROLE, "role", USES_TLS);
  expect(both.map((await run(cluster, { uses: usesByAnnotation("ClusterRole", more) })).fate)).toEqual(
    expected,
  );
});

describe("a claim whose volume can't be seen is held", () => {
  test.each<[string, object, Options]>([
    ["it is unbound, and volumes can't be listed", {}, { unlisted: [PV] }],
    ["it names no volume, and volumes can't be listed", { volumeName: "" }, { unlisted: [PV] }],
    ["it can't be read whole", { volumeName: "disk" }, { unlisted: [PV], ungettable: [PVC] }],
    ["discovery has no volumes", { volumeName: "disk" }, { discovery: without(PV) }],
  ])("where %s", async (_, spec, options) => {
    const cluster = clusterWith();
    const claim = cluster.add(PVC, "data", { ...ORPHANED, spec });
    expect((await run(cluster, { ...CLAIMS_ALLOWED, ...options })).fate(claim)).toBe(UNREADABLE);
  });
});

describe("a live owner of a Namespace's member", () => {
  const rules = [byApp({}, { namespace: "default" })];

  test.each([
    ["doesn't hold mere contents", false, DELETED],
    ["holds what the Namespace also owns", true, PROTECTED],
  ])("%s", async (_, isOwned, expected) => {
    const cluster = clusterWith();
    const shop = cluster.add(NAMESPACE, "shop", OF_NO_NODE);
    cluster.add(DEPLOYMENT, "web");
    cluster.add(SECRET, "mirror", { namespace: "shop", ...OF_WEB, ...(isOwned && ownedBy(shop)) });
    expect((await run(cluster, { rules, allowedKinds: ["Namespace"] })).fate(shop)).toBe(expected);
  });
});
