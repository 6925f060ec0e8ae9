import { expect, test } from "vitest";
import {
  CONFIG_MAP,
  dangling,
  DEPLOYMENT,
  type Fields,
  POD,
  REPLICA_SET,
  SECRET,
  WIDGET,
} from "../../simulation/memory/index.ts";
import { byApp, clusterWith, KEPT, OF_WEB, type Options, ownedBy, run } from "../verify/fixtures.ts";

const DELETED = "deleted: owner-absent";
const HELD: Fields = { terminating: true, finalizers: ["example.com/hold"] };
const rules = [
  byApp({ id: "first", dependents: { kinds: "Widget" } }),
  byApp({ id: "later", after: "first" }),
];

test.each([
  ["waits for a grandchild", false, "waiting"],
  ["doesn't wait for a child that another owner keeps", true, DELETED],
])("an orphan %s of an earlier dependent", async (_, isShared, expected) => {
  const cluster = clusterWith(WIDGET);
  const first = cluster.add(WIDGET, "first", OF_WEB);
  if (isShared) cluster.add(CONFIG_MAP, "child", ownedBy(first, cluster.add(DEPLOYMENT, "api")));
  else {
    const child = cluster.add(CONFIG_MAP, "child", ownedBy(first));
    cluster.add(CONFIG_MAP, "grandchild", { ...ownedBy(child), ...HELD });
  }
  const later = cluster.add(SECRET, "later", OF_WEB);
  const { fate } = await run(cluster, { rules });
  expect([fate(first), fate(later)]).toEqual([DELETED, expected]);
});

const OF_A_WIDGET = { owners: [dangling(WIDGET, "first")] };
const failing =
  (fault: "error" | "forbidden"): Options["intercept"] =>
  ({ verb, kind, namespace }) =>
    verb === "list" && kind === CONFIG_MAP && namespace !== undefined ? fault : undefined;

test.each<[string, string, Fields, Options?]>([
  ["waiting", "is of the earlier rule's kind", { ...OF_A_WIDGET, ...HELD }],
  ["waiting", "is of that kind, and the collector hasn't come yet", { ...OF_A_WIDGET, ...KEPT }],
  ["waiting", "is of that kind, and the listing fails", OF_A_WIDGET, { intercept: failing("error") }],
  [
    DELETED,
    "is of that kind, and the listing is withheld",
    { ...OF_A_WIDGET, ...HELD },
    { intercept: failing("forbidden") },
  ],
  [DELETED, "is of that kind, and this run deletes what is left", OF_A_WIDGET],
  [DELETED, "is of another kind", { owners: [dangling(DEPLOYMENT, "first")], ...HELD }],
])("an orphan is %s beside what is left of an object that %s", async (expected, _, fields, options) => {
  const cluster = clusterWith(WIDGET);
  cluster.add(CONFIG_MAP, "left", fields);
  const later = cluster.add(SECRET, "later", OF_WEB);
  expect((await run(cluster, { rules, ...options })).fate(later)).toBe(expected);
});

test("two later dependents that an earlier one left behind don't wait for each other", async () => {
  const cluster = clusterWith(WIDGET);
  const secrets = ["a", "b"].map((name) => cluster.add(SECRET, name, { ...OF_WEB, ...OF_A_WIDGET }));
  expect(secrets.map((await run(cluster, { rules })).fate)).toEqual([DELETED, DELETED]);
});

test.each([
  ["waiting", "is gone again"],
  ["waiting", "is the earlier dependent's"],
  ["waiting", "can't be read"],
  [DELETED, "is another Deployment's"],
])("an orphan is %s beside a Pod whose ReplicaSet is newer than the scan and %s", async (expected, state) => {
  const cluster = clusterWith();
  cluster.serveWorkloads();
  const [first, other] = [cluster.add(DEPLOYMENT, "first", OF_WEB), cluster.add(DEPLOYMENT, "other")];
  const later = cluster.add(SECRET, "later", OF_WEB);
  let hasStarted = false;
  const intercept: Options["intercept"] = ({ verb, kind }) => {
    if (verb !== "delete" || hasStarted) return undefined;
    hasStarted = kind === DEPLOYMENT;
    const parent = state === "is the earlier dependent's" ? first : other;
    const owners =
      state === "is gone again"
        ? { owners: [dangling(REPLICA_SET, "new")] }
        : ownedBy(cluster.add(REPLICA_SET, "new", { ...ownedBy(parent), ...(parent === first && HELD) }));
    cluster.add(POD, "new", { ...owners, ...HELD });
    return undefined;
  };

  const { fate, finding } = await run(cluster, {
    rules: [byApp({ id: "first", dependents: { kinds: "Deployment.apps" } }), ...rules.slice(1)],
    // A listing would add the ReplicaSet to the graph.
    unlisted: [REPLICA_SET],
    ungettable: state === "can't be read" ? [REPLICA_SET] : [],
    intercept,
  });

  expect([fate(first), fate(later)]).toEqual([DELETED, expected]);
  if (expected === "waiting") expect(finding(later)?.outcomeMessage).toContain("Pod default/new");
});
