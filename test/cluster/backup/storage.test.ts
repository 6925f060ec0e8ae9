import { expect, test } from "vitest";
import { named, uniqueName, useCluster, waitFor } from "../../support/index.ts";
import {
  backUpAndDelete,
  gone,
  orphaned,
  ownerUids,
  podSpec,
  restored,
  sweepAway,
  uidOf,
} from "./fixtures.ts";

const cluster = useCluster({ controllerManager: true });

const [SIZE, accessModes] = [{ storage: "1Gi" }, ["ReadWriteOnce"]];
const claimSpec = (storageClassName) => ({ accessModes, resources: { requests: SIZE }, storageClassName });

async function newClass() {
  const name = uniqueName("disks");
  await cluster.create({
    ...named("storage.k8s.io/v1", "StorageClass", name),
    provisioner: "disks.example.com",
  });
  return name;
}

const bound = (claim) =>
  waitFor("the binding", async () => {
    const live = await cluster.get(claim);
    return live.status.phase === "Bound" && live;
  });

/** Does what a CSI provisioner does for a claim. */
async function provision(claim, persistentVolumeReclaimPolicy = "Delete") {
  const { metadata, spec } = await cluster.get(claim);
  const name = `pvc-${metadata.uid}`;
  const volume = await cluster.create({
    apiVersion: "v1",
    kind: "PersistentVolume",
    metadata: { name, annotations: { "pv.kubernetes.io/provisioned-by": "disks.example.com" } },
    spec: {
      accessModes,
      capacity: SIZE,
      storageClassName: spec.storageClassName,
      persistentVolumeReclaimPolicy,
      csi: { driver: "disks.example.com", volumeHandle: name },
      claimRef: { namespace: metadata.namespace, name: metadata.name, uid: metadata.uid },
    },
  });
  expect((await bound(claim)).spec.volumeName).toBe(name);
  return volume;
}

const released = (volume) =>
  waitFor("the release", async () => (await cluster.get(volume)).status.phase === "Released");

async function reclaim(volume) {
  await released(volume);
  await cluster.delete(volume);
  await gone(cluster, [volume]);
}

async function sweptClaim(policy, fields = {}) {
  const namespace = await cluster.namespace();
  const claim = await cluster.create({
    apiVersion: "v1",
    kind: "PersistentVolumeClaim",
    metadata: { namespace, name: "data", ...orphaned() },
    spec: { ...claimSpec(await newClass()), ...fields },
  });
  const volume = await provision(claim, policy);
  const run = await sweepAway(cluster, `-n ${namespace} --allow-kinds pvc`, [claim]);
  await released(volume);
  return { namespace, claim, volume, run };
}

const CLAIM = "PersistentVolumeClaim/data";

test("a StatefulSet's new Pod gets an ephemeral claim of its own", async () => {
  const namespace = await cluster.namespace();
  const labels = { app: "db" };
  const volumes = [
    { name: "scratch", ephemeral: { volumeClaimTemplate: { spec: claimSpec(await newClass()) } } },
  ];
  const set = await cluster.create({
    apiVersion: "apps/v1",
    kind: "StatefulSet",
    metadata: { namespace, name: "db", ...orphaned() },
    spec: {
      serviceName: "db",
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: podSpec({ volumes }) },
    },
  });
  const pod = named("v1", "Pod", "db-0", namespace);
  const claim = named("v1", "PersistentVolumeClaim", "db-0-scratch", namespace);
  await waitFor("the claim", () => cluster.exists(claim));
  const volume = await provision(claim);
  const run = await sweepAway(cluster, `-n ${namespace} --allow-kinds pvc`, [set, pod, claim]);
  await reclaim(volume);

  const outcomes = await restored(cluster, run);

  expect(outcomes["PersistentVolumeClaim/db-0-scratch"]).toBe(
    "skipped: it belongs to Pod/db-0, which is skipped",
  );
  expect(outcomes[`PersistentVolume/${volume.metadata.name}`]).toMatch(
    /^skipped: it belongs to PersistentVolumeClaim/,
  );
  await waitFor("the claim", () => cluster.exists(claim));
  expect(await ownerUids(cluster, claim)).toEqual([await uidOf(cluster, pod)]);
  expect(await cluster.exists(volume)).toBe(false);
  await provision(claim);
});

test.each([
  ["is gone", reclaim],
  ["waits for its provisioner", released],
])("a claim whose volume %s under the policy Delete gets a new one, and is told so", async (_, settle) => {
  const { claim, volume, run } = await sweptClaim("Delete");
  await settle(volume);

  const outcomes = await restored(cluster, `${run} pvc/data`);

  expect(outcomes[CLAIM]).toMatch(/^restored: .*the data does not come back.*a new, empty volume/);
  expect(outcomes[`PersistentVolume/${volume.metadata.name}`]).toMatch(/^skipped: its disk goes with it/);
  expect(await cluster.exists(volume)).toBe(settle === released);
  await provision(claim);
});

test("a role that can't read volumes doesn't point a claim at one that was deleted with it", async () => {
  const { namespace, claim, volume, run } = await sweptClaim("Delete");
  await reclaim(volume);
  const { kubeconfig } = await cluster.user([
    { namespace, resources: ["persistentvolumeclaims"], verbs: ["get", "create", "patch"] },
  ]);

  await restored(cluster, `${run} -n ${namespace} --kubeconfig ${kubeconfig}`);

  await provision(claim);
});

test("a claim that starts anew lets go of a source that is gone", async () => {
  const dataSource = { apiGroup: "snapshot.storage.k8s.io", kind: "VolumeSnapshot", name: "monday" };
  const { claim, volume, run } = await sweptClaim("Delete", { dataSource });
  await reclaim(volume);

  expect((await restored(cluster, run))[CLAIM]).toContain("its source VolumeSnapshot/monday is gone");

  expect(Object.keys((await cluster.get(claim)).spec).filter((key) => key.startsWith("dataSource"))).toEqual(
    [],
  );
});

test("a claim binds to its retained volume again, which a dry run doesn't touch", async () => {
  const { claim, volume, run } = await sweptClaim("Retain");
  const before = await cluster.get(volume);
  await restored(cluster, `${run} --dry-run`);
  expect(await cluster.get(volume)).toEqual(before);

  await restored(cluster, run);

  expect((await bound(claim)).spec.volumeName).toBe(volume.metadata.name);
});

test.each([[[]], [[{ resources: ["persistentvolumes"], verbs: ["get"] }]]])(
  "a role that can't patch the retained volume is told a command that binds it",
  async (rights) => {
    const { namespace, claim, volume, run } = await sweptClaim("Retain");
    const own = { namespace, resources: ["persistentvolumeclaims"], verbs: ["get", "create", "patch"] };
    const { kubeconfig } = await cluster.user([own, ...rights]);

    const { stdout } = await cluster.kgc(`restore ${run} --yes --kubeconfig ${kubeconfig}`);

    const [, words, patch] = /^ +kubectl (patch [^']*) '(.*)'$/m.exec(stdout);
    await cluster.kubectl([...words.split(" "), patch]);
    expect((await bound(claim)).spec.volumeName).toBe(volume.metadata.name);
  },
);

test("a retained volume that another claim has now is not taken from it", async () => {
  const { claim, volume, run } = await sweptClaim("Retain");
  await cluster.patch(volume, { spec: { claimRef: { name: "other", uid: null } } });

  expect((await restored(cluster, run, 1))[CLAIM]).toMatch(/^failed: .*belongs to the claim \S+\/other/);

  expect((await cluster.get(volume)).spec.claimRef.name).toBe("other");
  expect(await cluster.exists(claim)).toBe(false);
});

test("no snapshot is taken under an old one's name", async () => {
  const namespace = await cluster.namespace();
  const define = async (kind, scope) => {
    const plural = `${kind.toLowerCase()}s`;
    const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
    const group = "snapshot.storage.k8s.io";
    await cluster.create({
      apiVersion: "apiextensions.k8s.io/v1",
      kind: "CustomResourceDefinition",
      metadata: { name: `${plural}.${group}`, annotations: { "api-approved.kubernetes.io": "unapproved" } },
      spec: {
        group,
        scope,
        names: { kind, plural },
        versions: [{ name: "v1", served: true, storage: true, schema }],
      },
    });
    return (metadata, fields) =>
      waitFor(kind, () =>
        cluster.create({ apiVersion: `${group}/v1`, kind, metadata, ...fields }).catch(() => false),
      );
  };
  const snapshot = await (
    await define("VolumeSnapshot", "Namespaced")
  )(
    { namespace, name: "monday" },
    {
      spec: { source: { persistentVolumeClaimName: "data" } },
      status: { boundVolumeSnapshotContentName: "content" },
    },
  );
  const content = await (
    await define("VolumeSnapshotContent", "Cluster")
  )({ name: "content" }, { spec: { source: { volumeHandle: "disk" } } });

  expect(await restored(cluster, await backUpAndDelete(cluster, [snapshot, content]))).toEqual({
    "VolumeSnapshot/monday": expect.stringMatching(/^skipped: .*new snapshot.*VolumeSnapshotContent content/),
    "VolumeSnapshotContent/content": expect.stringMatching(/^skipped: .*new snapshot/),
  });

  expect(await Promise.all([snapshot, content].map(cluster.exists))).toEqual([false, false]);
});
