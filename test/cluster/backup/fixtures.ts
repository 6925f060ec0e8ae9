import { expect } from "vitest";
import { openBackupStore } from "../../../src/backup/store.ts";
import { danglingRef, named, tempDir, waitFor } from "../../support/index.ts";

/** Saves the objects as they are now, the first with the others as its cascade, and returns the run folder. */
export async function backUp(cluster, objects, { missing = [], from = {} } = {}) {
  const { uid } = (await cluster.get(named("v1", "Namespace", "kube-system"))).metadata;
  const id = { server: cluster.server, context: "test", uid, ...from };
  const store = await openBackupStore({ directory: tempDir(), cluster: id });
  const [object, ...cascade] = await Promise.all(objects.map(cluster.get));
  await store.save({ object, cascade, missing });
  return store.location;
}

export async function backUpAndDelete(cluster, objects, options = {}) {
  const run = await backUp(cluster, objects, options);
  for (const object of objects) await cluster.delete(object);
  return run;
}

/** Kubernetes' collector can't follow a reference to a version that is no longer served, so it leaves these to kgc. */
export const orphaned = () => ({
  ownerReferences: [danglingRef("rbac.authorization.k8s.io/v1beta1", "ClusterRole")],
});

export const gone = (cluster, objects) =>
  waitFor("the objects to go", async () => !(await Promise.all(objects.map(cluster.exists))).includes(true));

/** Sweeps with a backup, waits until `expected` are gone, and returns the run folder. */
export async function sweepAway(cluster, args, expected, options = {}) {
  const result = await cluster.kgc(
    `sweep --yes --min-age 0 -o json --backup-dir ${tempDir()} ${args}`,
    options,
  );
  expect(result.report.backup, result.stdout + result.stderr).toBeDefined();
  await gone(cluster, expected);
  return result.report.backup;
}

/** Restores, and returns each object's outcome and notes on one line, by `Kind/name`. */
export async function restored(cluster, args, exitCode = 0) {
  const result = await cluster.kgc(`restore --yes -o json ${args}`);
  expect(result.exitCode, result.stdout + result.stderr).toBe(exitCode);
  return Object.fromEntries(
    JSON.parse(result.stdout).objects.map(({ object, outcome, notes }) => [
      `${object.kind}/${object.name}`,
      [outcome, ...notes].join(": "),
    ]),
  );
}

export const ownerUids = async (cluster, object) =>
  ((await cluster.get(object)).metadata.ownerReferences ?? []).map(({ uid }) => uid);

export const uidOf = async (cluster, object) => (await cluster.get(object)).metadata.uid;

export const podSpec = (fields = {}) => ({ containers: [{ name: "main", image: "none" }], ...fields });

export const jobOf = (metadata) => ({
  apiVersion: "batch/v1",
  kind: "Job",
  metadata,
  spec: { template: { spec: podSpec({ restartPolicy: "Never" }) } },
});

export const serviceOf = (metadata, spec = {}) => ({
  apiVersion: "v1",
  kind: "Service",
  metadata,
  spec: { ports: [{ port: 80 }], ...spec },
});
