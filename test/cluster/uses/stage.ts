import type { KubeObject } from "../../../scripts/cluster/objects.ts";
import { type Cluster, danglingRef, named, uniqueName, waitFor } from "../../support/index.ts";
import { DRY_RUN, ownedBy, scene, SWEEP } from "../sweep/fixtures.ts";

/** Kubernetes' own collector can't resolve a retired version, so such an orphan stays for kgc. */
export const leaked = () => ownedBy(danglingRef("apps/v1beta1", "Deployment"));

export const podSpec = (more: object = {}) => ({ containers: [{ name: "app", image: "app" }], ...more });
export const mounting = (secretName: string) => ({ volumes: [{ name: "tls", secret: { secretName } }] });
export const claiming = (claimName: string) => ({
  volumes: [{ name: "data", persistentVolumeClaim: { claimName } }],
});

/** A namespace of its own, with workloads and storage that the real controllers act on. */
export async function stage(cluster: Cluster, metadata: object = {}) {
  const base = await scene(cluster, metadata);
  const { namespace, make } = base;
  const template = (app: string, spec: object) => ({ metadata: { labels: { app } }, spec: podSpec(spec) });
  const storage = { accessModes: ["ReadWriteOnce"], storageClassName: "" };
  const podsOf = (app: string) => cluster.list("v1", "Pod", { namespace, selector: `app=${app}` });
  return {
    ...base,
    template,
    podsOf,
    sweep: (flags = "", config?: object) => cluster.kgc(`${SWEEP} -n ${namespace} ${flags}`, { config }),
    dryRun: (flags = "", config?: object) => cluster.kgc(`${DRY_RUN} -n ${namespace} ${flags}`, { config }),
    pod: (name: string, spec: object, more?: object) =>
      make("v1", "Pod", name, more, { spec: podSpec(spec) }),
    service: (name: string, more?: object) =>
      make("v1", "Service", name, more, { spec: { clusterIP: "None", ports: [{ port: 80 }] } }),
    gone: (object: KubeObject) =>
      waitFor(`${object.metadata.name} to go`, async () => !(await cluster.exists(object))),

    /** With two real Pods, and no more changes to come. */
    async running(name: string, spec: object, more?: object) {
      const deployment = await make("apps/v1", "Deployment", name, more, {
        spec: { replicas: 2, selector: { matchLabels: { app: name } }, template: template(name, spec) },
      });
      await waitFor("its Pods", async () => (await cluster.get(deployment)).status?.updatedReplicas === 2);
      return deployment;
    },

    /** A claim that the real controller has bound to a volume. */
    async bound(name: string, policy: string, more: object = {}, volumeMetadata: object = {}) {
      const volumeName = uniqueName("disk");
      const volume = await cluster.create({
        ...named("v1", "PersistentVolume", volumeName),
        metadata: { name: volumeName, ...volumeMetadata },
        spec: {
          ...storage,
          capacity: { storage: "1Mi" },
          persistentVolumeReclaimPolicy: policy,
          csi: { driver: "disks.example.com", volumeHandle: volumeName },
        },
      });
      await waitFor("the volume", async () => (await cluster.get(volume)).status.phase === "Available");
      const claim = await make("v1", "PersistentVolumeClaim", name, more, {
        spec: { ...storage, volumeName, resources: { requests: { storage: "1Mi" } } },
      });
      await waitFor("the binding", async () => (await cluster.get(claim)).status.phase === "Bound");
      return { claim, volume, volumeName };
    },
  };
}
