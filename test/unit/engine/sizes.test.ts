import { expect, test } from "vitest";
import { volumeHandleOf } from "../../../src/engine/volume-handle.ts";
import { CONFIG_MAP, DEPLOYMENT, PV, PVC } from "../../simulation/memory/index.ts";
import {
  byApp,
  clusterWith,
  OF_NO_NODE,
  OF_WEB,
  type Options,
  ORPHANED,
  ownedBy,
  run,
} from "../verify/fixtures.ts";

const requesting = (storage: unknown) => ({ spec: { resources: { requests: { storage } } } });
const DRY: Options = { mode: "dry-run" };
const ON_CLAIMS = { dependents: { kinds: [PVC.kind] } };

test("a finding with no claim or volume has no size, and none is read for it", async () => {
  const cluster = clusterWith();
  const orphan = cluster.add(CONFIG_MAP, "orphan", ORPHANED);
  cluster.add(PVC, "healthy", requesting("1Gi"));

  const { report, requests, finding } = await run(cluster, DRY);

  expect(finding(orphan)).toMatchObject({ decision: "delete", storageBytes: undefined });
  expect(report.summary.storageBytes).toBe(0);
  expect(requests.filter((request) => request.includes("PersistentVolume"))).toHaveLength(2);
});

test("claims in 100 namespaces are measured by four listings", async () => {
  const cluster = clusterWith();
  for (let index = 0; index < 100; index++)
    cluster.add(PVC, "data", { namespace: `team-${index}`, ...ORPHANED, ...requesting("1k") });

  // No guard reads anything for an unknown finding.
  const { report, requests } = await run(cluster, { ...DRY, ungettable: [CONFIG_MAP] });

  expect(report.findings.map(({ storageBytes }) => storageBytes)).toEqual(Array(100).fill(1000));
  expect(requests.filter((request) => request.includes(PVC.kind))).toHaveLength(1 + 4);
});

test("an unknown finding and one that is owned elsewhere have a size, which the summary leaves out", async () => {
  const cluster = clusterWith();
  cluster.add(DEPLOYMENT, "web");
  const shared = cluster.add(PVC, "shared", { ...ORPHANED, ...OF_WEB, ...requesting("2k") });

  const unknown = await run(cluster, { ...DRY, ungettable: [CONFIG_MAP] });
  const elsewhere = await run(cluster, { ...DRY, rules: [byApp(ON_CLAIMS)] });

  expect(unknown.finding(shared)).toMatchObject({ decision: "unknown", storageBytes: 2000 });
  expect(elsewhere.finding(shared)).toMatchObject({ reason: "owned-elsewhere", storageBytes: 2000 });
  expect([unknown, elsewhere].map(({ report }) => report.summary.storageBytes)).toEqual([0, 0]);
});

test("a claim that a second owner keeps is not in the orphan's size", async () => {
  const cluster = clusterWith();
  const orphan = cluster.add(CONFIG_MAP, "orphan", ORPHANED);
  cluster.add(PVC, "own", { ...ownedBy(orphan), ...requesting("1k") });
  cluster.add(PVC, "shared", { ...ownedBy(orphan, cluster.add(CONFIG_MAP, "live")), ...requesting("2k") });

  expect((await run(cluster, DRY)).finding(orphan)?.storageBytes).toBe(1000);
});

test("a Released volume and a new claim of its old claim's name are two disks", async () => {
  const cluster = clusterWith();
  cluster.add(PVC, "data", { ...ORPHANED, ...requesting("1k") });
  const claimRef = { namespace: "default", name: "data", uid: "earlier" };
  cluster.add(PV, "old", { ...OF_NO_NODE, spec: { capacity: { storage: "2k" }, claimRef } });

  expect((await run(cluster, DRY)).report.summary.storageBytes).toBe(3000);
});

test("a size that is no quantity, or can't be read, holds nothing", async () => {
  const cluster = clusterWith();
  const odd = cluster.add(PVC, "odd", { ...ORPHANED, ...requesting("lots") });
  const options: Options = { ...DRY, allowedKinds: [PVC.kind] };
  const failure = { status: "failed", forbidden: false, why: "500", evidence: "500" } as const;

  const unparsed = await run(cluster, options);
  const unread = await run(cluster, {
    ...options,
    // The listing of claims as users of claims succeeds.
    reader: (real) => ({
      list: (query, onPage) =>
        query.kind === PVC && query.namespace !== undefined && query.ignoresManagedFields
          ? Promise.resolve(failure)
          : real.list(query, onPage),
    }),
  });

  for (const { finding, report } of [unparsed, unread]) {
    expect(finding(odd)).toMatchObject({ decision: "delete", storageBytes: undefined });
    expect(report.complete).toBe(true);
  }
  expect(unread.report.warnings).toEqual([
    "Some sizes may be missing, since persistentvolumeclaims can't be listed: 500.",
  ]);
});

test.each([
  [{ csi: { driver: "ebs.csi.aws.com", volumeHandle: "vol-1" } }, "vol-1"],
  [{ awsElasticBlockStore: { volumeID: "aws://eu-west-1a/vol-2" } }, "aws://eu-west-1a/vol-2"],
  [{ nfs: { server: "nas", path: "/exports/db" } }, "nas:/exports/db"],
  [{ rbd: { pool: "kube", image: "db" } }, "kube/db"],
  [{ iscsi: { iqn: "iqn.2001-04.com.example", lun: 0 } }, "iqn.2001-04.com.example:0"],
  [{ local: { path: "/mnt/ssd" } }, "/mnt/ssd"],
  [{ flexVolume: { options: { password: "secret" } } }, undefined],
  [{ csi: "broken" }, undefined],
])("the handle of %j is %s", (spec, handle) => {
  expect(volumeHandleOf(spec)).toBe(handle);
});
