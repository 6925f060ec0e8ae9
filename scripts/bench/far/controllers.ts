// What Kubernetes' controllers and a kubelet would add. No kubelet runs here, and the Events of the real
// controllers would expire from a kept fixture.
import { createHash } from "node:crypto";
import type { AdminApi } from "../../cluster/api.ts";
import type { Json } from "../../cluster/connection.ts";
import { type KubeObject, named, ownerRef } from "../../cluster/objects.ts";
import { filler } from "../objects.ts";
import { writeAs } from "./write.ts";

export const CONTROLLERS = "kube-controller-manager";
const ROOT_CA = filler(1100);
const SINCE = "2025-01-01T00:00:00Z";

const hashOf = (text: string, length: number): string =>
  createHash("sha256").update(text).digest("hex").slice(0, length);
const controlledBy = (owner: KubeObject): Json => [
  ownerRef(owner, { controller: true, blockOwnerDeletion: true }),
];
export const conditions = (...types: string[]): Json =>
  types.map((type) => ({ type, status: "True", lastTransitionTime: SINCE }));

export const DEPLOYMENT_STATUS = {
  observedGeneration: 1,
  replicas: 2,
  updatedReplicas: 2,
  readyReplicas: 2,
  availableReplicas: 2,
  conditions: conditions("Available", "Progressing"),
};

export async function furnish(api: AdminApi, namespace: string): Promise<void> {
  await api.create(named("v1", "ServiceAccount", "default", namespace));
  const rootCa = named("v1", "ConfigMap", "kube-root-ca.crt", namespace);
  await writeAs(api, CONTROLLERS, { ...rootCa, data: { "ca.crt": ROOT_CA } });
}

/** An old ReplicaSet and the current one. Returns the Pods. */
export async function rollOut(api: AdminApi, deployment: KubeObject): Promise<KubeObject[]> {
  await writeAs(api, CONTROLLERS, replicaSetOf(deployment, 1, 0));
  const current = await writeAs(api, CONTROLLERS, replicaSetOf(deployment, 2, deployment.spec.replicas));
  const pods: KubeObject[] = [];
  for (let number = 0; number < current.spec.replicas; number++)
    pods.push(await writeAs(api, CONTROLLERS, podOf(current, number), "kubelet"));
  return pods;
}

function replicaSetOf(deployment: KubeObject, revision: number, replicas: number): KubeObject {
  const { metadata, spec } = deployment;
  const hash = { "pod-template-hash": hashOf(`${metadata.name} ${revision}`, 10) };
  const labels = { ...spec.template.metadata.labels, ...hash };
  return {
    apiVersion: "apps/v1",
    kind: "ReplicaSet",
    metadata: {
      name: `${metadata.name}-${hash["pod-template-hash"]}`,
      namespace: metadata.namespace,
      labels,
      // The controller copies a Deployment's annotations, and with them the tools' marks.
      annotations: {
        ...metadata.annotations,
        "kubectl.kubernetes.io/last-applied-configuration": undefined,
        "deployment.kubernetes.io/revision": String(revision),
        "deployment.kubernetes.io/desired-replicas": "2",
        "deployment.kubernetes.io/max-replicas": "3",
      },
      ownerReferences: controlledBy(deployment),
    },
    spec: {
      replicas,
      selector: { matchLabels: { ...spec.selector.matchLabels, ...hash } },
      template: { ...spec.template, metadata: { ...spec.template.metadata, labels } },
    },
    status: { observedGeneration: 1, replicas, readyReplicas: replicas, availableReplicas: replicas },
  };
}

function podOf(replicaSet: KubeObject, number: number): KubeObject {
  const { name, namespace } = replicaSet.metadata;
  const { metadata, spec } = replicaSet.spec.template;
  const hash = hashOf(`${name} ${number}`, 64);
  const [node, host] = Buffer.from(hash, "hex");
  return {
    apiVersion: "v1",
    kind: "Pod",
    metadata: {
      ...metadata,
      name: `${name}-${hash.slice(0, 5)}`,
      generateName: `${name}-`,
      namespace,
      ownerReferences: controlledBy(replicaSet),
    },
    spec,
    status: {
      phase: "Running",
      podIP: `10.244.${node}.${host}`,
      startTime: SINCE,
      conditions: conditions("Initialized", "Ready", "ContainersReady", "PodScheduled"),
      containerStatuses: spec.containers.map((container: Json) => ({
        name: container.name,
        image: container.image,
        imageID: `${container.image}@sha256:${hashOf(container.image, 64)}`,
        containerID: `containerd://${hash}`,
        ready: true,
        restartCount: 0,
        state: { running: { startedAt: SINCE } },
      })),
    },
  };
}

/** Both kinds of endpoints inherit the Service's labels. */
export async function publish(api: AdminApi, service: KubeObject, all: KubeObject[]): Promise<void> {
  const { name, namespace, labels } = service.metadata;
  const selector = Object.entries(service.spec.selector);
  const addresses = all
    .filter((pod) => selector.every(([key, value]) => pod.metadata.labels[key] === value))
    .map(({ metadata, status }) => ({
      ip: status.podIP,
      targetRef: { kind: "Pod", namespace, name: metadata.name, uid: metadata.uid },
    }));
  const ports = [{ name: "http", port: 8080 }];
  await writeAs(api, CONTROLLERS, {
    apiVersion: "v1",
    kind: "Endpoints",
    metadata: {
      name,
      namespace,
      labels: { ...labels, "endpoints.kubernetes.io/managed-by": "endpoint-controller" },
    },
    subsets: [{ addresses, ports }],
  });
  await writeAs(api, CONTROLLERS, {
    apiVersion: "discovery.k8s.io/v1",
    kind: "EndpointSlice",
    metadata: {
      name: `${name}-${hashOf(name, 5)}`,
      generateName: `${name}-`,
      namespace,
      labels: {
        ...labels,
        "kubernetes.io/service-name": name,
        "endpointslice.kubernetes.io/managed-by": "endpointslice-controller.k8s.io",
      },
      ownerReferences: controlledBy(service),
    },
    addressType: "IPv4",
    endpoints: addresses.map(({ ip, targetRef }) => ({ addresses: [ip], targetRef })),
    ports,
  });
}
