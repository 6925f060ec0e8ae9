import { describe, expect, test } from "vitest";
import type { KubeObject } from "../../../scripts/cluster/objects.ts";
import { named, ownerRef, useCluster, waitFor } from "../../support/index.ts";
import { ADVISORY, createAll, csiNode, deleteAndWait, pod, podOf, workload } from "./fixtures/kubernetes.ts";
import { DRY_RUN, verdicts } from "./fixtures/shared.ts";

const cluster = useCluster({ controllerManager: true });

async function findings(flags: string) {
  const result = await cluster.kgc(`${DRY_RUN} ${flags}`);
  // An advisory rule's unknowns show here.
  expect(result.report).toMatchObject({ gaps: [], warnings: [] });
  return verdicts(result);
}

test("node-storage: finds the CSINode and the attachment of a deleted Node, and keeps a live Node's", async () => {
  for (const nodeName of ["live", "removed"]) {
    await createAll(cluster, [named("v1", "Node", nodeName), csiNode(nodeName)]);
    await cluster.create({
      ...named("storage.k8s.io/v1", "VolumeAttachment", `csi-${nodeName}`),
      spec: { attacher: "csi.example.com", nodeName, source: { persistentVolumeName: "disk" } },
    });
  }
  expect(await findings("--only kubernetes")).toEqual({});

  await deleteAndWait(cluster, named("v1", "Node", "removed"));
  expect(await findings("--only kubernetes")).toEqual({
    "CSINode/removed": ADVISORY,
    "VolumeAttachment/csi-removed": ADVISORY,
  });
});

describe("abandoned", () => {
  const orphan = (owner: KubeObject) => deleteAndWait(cluster, owner, { propagationPolicy: "Orphan" });

  test("finds the Pod that an orphaning delete of its Job left, by either label", async () => {
    const namespace = await cluster.namespace();
    const dropped = {
      both: [],
      legacy: ["batch.kubernetes.io/job-name", "batch.kubernetes.io/controller-uid"],
      prefixed: ["job-name", "controller-uid"],
    };
    const expected: Record<string, string> = {};
    await cluster.create(workload("Job", namespace, "running", { suspend: false }));
    for (const [name, keys] of Object.entries(dropped)) {
      const job = await cluster.create(workload("Job", namespace, name, { suspend: false }));
      const left = await podOf(cluster, namespace, name);
      await orphan(job);
      // Before 1.27 a Job sets only the legacy labels.
      if (name === "prefixed")
        await cluster.patch(left, { metadata: { labels: { "batch.kubernetes.io/job-name": name } } });
      await cluster.patch(left, { metadata: { labels: Object.fromEntries(keys.map((key) => [key, null])) } });
      expected[`Pod/${left.metadata.name}`] = ADVISORY;
    }

    expect(await findings(`-n ${namespace}`)).toEqual(expected);
  });

  test("finds a deleted Deployment's ReplicaSet with its Pod, until a new Deployment adopts it", async () => {
    const namespace = await cluster.namespace();
    const deployment = workload("Deployment", namespace, "my-web", { replicas: 1 });
    await cluster.create(deployment);
    const { name } = (await podOf(cluster, namespace, "my-web")).metadata.ownerReferences[0];
    await orphan(deployment);

    expect((await cluster.kgc(`${DRY_RUN} -n ${namespace}`)).report.findings).toMatchObject([
      {
        object: { kind: "ReplicaSet", name },
        rule: "kubernetes.abandoned",
        reason: "advisory",
        owners: [{ kind: "Deployment", name: "my-web", state: "absent" }],
        cascade: { kinds: { Pod: 1 } },
      },
    ]);

    await cluster.create(deployment);
    expect(await findings(`-n ${namespace}`)).toEqual({});
  });

  test("keeps a Pod and a ReplicaSet without references, as a restore leaves them, while their owners live", async () => {
    const namespace = await cluster.namespace();
    // Their labels fit no selector, so the controllers can't adopt them before the sweep.
    const set = workload("ReplicaSet", namespace, "web-abc");
    set.metadata.labels = { "pod-template-hash": "abc" };
    set.metadata.annotations = { "deployment.kubernetes.io/revision": "1" };
    const owners = await createAll(cluster, [
      workload("Deployment", namespace, "web"),
      workload("Job", namespace, "batch"),
    ]);
    await createAll(cluster, [
      set,
      pod(namespace, "batch-abc", { "job-name": "batch", "controller-uid": "old" }),
    ]);
    expect(await findings(`-n ${namespace}`)).toEqual({});

    for (const owner of owners) await deleteAndWait(cluster, owner);
    expect(await findings(`-n ${namespace}`)).toEqual({
      "ReplicaSet/web-abc": ADVISORY,
      "Pod/batch-abc": ADVISORY,
    });
  });

  test("passes over other systems' job labels, and what was made by hand", async () => {
    const namespace = await cluster.namespace();
    await createAll(cluster, [
      pod(namespace, "kubeflow", { "job-name": "train", "controller-name": "tf-operator" }),
      pod(namespace, "volcano", { "volcano.sh/job-name": "train" }),
      pod(namespace, "uid-alone", { "controller-uid": "1" }),
      pod(namespace, "unlabelled"),
      workload("ReplicaSet", namespace, "by-hand"),
    ]);

    expect(await findings(`-n ${namespace}`)).toEqual({});
  });

  test("passes over a hand-made ReplicaSet that a Deployment once adopted, whose name tells no owner", async () => {
    const namespace = await cluster.namespace();
    const set = workload("ReplicaSet", namespace, "web");
    set.metadata.labels = { app: "web" };
    await cluster.create(set);
    const deployment = await cluster.create(workload("Deployment", namespace, "web"));
    await waitFor("a revision", async () => "annotations" in (await cluster.get(set)).metadata);
    await orphan(deployment);

    expect(await findings(`-n ${namespace}`)).toEqual({});
  });
});

test("lost-namespace: shows all that a stripped finalizer left, whoever owns it, and its next step clears them", async () => {
  const namespace = await cluster.namespace();
  const itself = named("v1", "Namespace", namespace);
  const owner = await cluster.create(named("rbac.authorization.k8s.io/v1", "ClusterRole", namespace));
  await cluster.configMap(namespace, "plain");
  await cluster.configMap(namespace, "owned-from-outside", { ownerReferences: [ownerRef(owner)] });
  await cluster.create(workload("Deployment", namespace, "web", { replicas: 1 }));
  const { metadata } = await podOf(cluster, namespace, "web");
  const only = "--only kubernetes.lost-namespace";
  expect(await findings(only)).toEqual({});

  // The Namespace's controller waits five seconds before it empties one.
  await cluster.delete(itself);
  const finalize = `${await cluster.pathOf(itself)}/finalize`;
  await cluster.call("PUT", finalize, { ...(await cluster.get(itself)), spec: { finalizers: [] } });
  expect(await cluster.exists(itself)).toBe(false);

  expect(await findings(only)).toEqual({
    "ConfigMap/plain": ADVISORY,
    "ConfigMap/owned-from-outside": ADVISORY,
    "ConfigMap/kube-root-ca.crt": ADVISORY,
    "ServiceAccount/default": ADVISORY,
    "Deployment/web": ADVISORY,
    [`ReplicaSet/${metadata.ownerReferences[0].name}`]: ADVISORY,
    [`Pod/${metadata.name}`]: ADVISORY,
  });

  await cluster.create(itself);
  await deleteAndWait(cluster, itself);
  expect(await findings(only)).toEqual({});
});
