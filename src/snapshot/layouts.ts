import { resourceName, splitApiVersion } from "../model/kind.ts";
import { usualNames } from "./builtin.ts";
import type { VersionedKind } from "./objects.ts";

export type Collector = "must-gather" | "support bundle" | "cluster-info dump";

/** What a collector keeps at a path. */
export interface Slot {
  readonly collector: Collector;
  /** False for a path that anyone's folder may have. It counts only beside one that is telling. */
  readonly isTelling: boolean;
  /** Whether the collector writes a whole listing there, and not one object that it fetched by name. */
  readonly isListing: boolean;
  /** Such as `deployments.apps`. Undefined where it may be any. */
  readonly resource?: string | undefined;
  readonly namespace?: string | undefined;
  /** For a collector that leaves `kind` out. */
  readonly type?: VersionedKind | undefined;
}

/** `root` is the path of the folder that was named, which may lie within the collector's. */
export function slotOf(root: string, path: string): Slot | undefined {
  const stem = path.replace(/\.(ya?ml|json)(\.\w+)?$/i, "");
  const whole = `${root}/${stem}`;
  return mustGatherSlot(whole) ?? bundleSlot(whole, /\.json$/i.test(path)) ?? clusterInfoSlot(stem);
}

const GROUP = String.raw`core|apps|autoscaling|batch|extensions|policy|[a-z0-9-]+(?:\.[a-z0-9-]+)+`;
const GATHERED = new RegExp(
  `/(?:cluster-scoped-resources|namespaces/([^/]+))/(${GROUP})/([a-z0-9]+)(/[^/]+)?$`,
);

function mustGatherSlot(path: string): Slot | undefined {
  const collector = "must-gather";
  const [, namespace, group, plural, name] = GATHERED.exec(path) ?? [];
  if (group !== undefined && plural !== undefined) {
    const resource = resourceName({ group: group === "core" ? "" : group, plural });
    return { collector, isTelling: true, isListing: name === undefined, resource, namespace };
  }
  const [, home] = /\/namespaces\/([^/]+)\/pods\/([^/]+)\/\2$/.exec(path) ?? [];
  if (home !== undefined)
    return { collector, isTelling: true, isListing: false, resource: "pods", namespace: home };
  if (!/\/namespaces\/([^/]+)\/\1$/.test(path)) return undefined;
  return { collector, isTelling: false, isListing: false, resource: "namespaces" };
}

/** By apiVersion: the names under `cluster-resources`, each with its Kind. */
const BUNDLED = typesByName({
  v1: `configmaps:ConfigMap endpoints:Endpoints events:Event limitranges:LimitRange namespaces:Namespace
    nodes:Node pods:Pod pvcs:PersistentVolumeClaim pvs:PersistentVolume resource-quota:ResourceQuota
    serviceaccounts:ServiceAccount services:Service`,
  "admissionregistration.k8s.io/v1": `mutating-webhook-configurations:MutatingWebhookConfiguration
    validating-webhook-configurations:ValidatingWebhookConfiguration`,
  "apiextensions.k8s.io/v1": "custom-resource-definitions:CustomResourceDefinition",
  "apps/v1": "daemonsets:DaemonSet deployments:Deployment replicasets:ReplicaSet statefulsets:StatefulSet",
  "batch/v1": "cronjobs:CronJob jobs:Job",
  "certificates.k8s.io/v1": "certificatesigningrequests:CertificateSigningRequest",
  "coordination.k8s.io/v1": "leases:Lease",
  "discovery.k8s.io/v1": "endpointslices:EndpointSlice",
  "networking.k8s.io/v1": "ingress:Ingress ingress-classes:IngressClass network-policy:NetworkPolicy",
  "policy/v1": "pod-disruption-budgets:PodDisruptionBudget",
  "rbac.authorization.k8s.io/v1": `clusterrolebindings:ClusterRoleBinding clusterroles:ClusterRole
    rolebindings:RoleBinding roles:Role`,
  "scheduling.k8s.io/v1": "priorityclasses:PriorityClass",
  "storage.k8s.io/v1": "storage-classes:StorageClass volumeattachments:VolumeAttachment",
});

function bundleSlot(path: string, isJson: boolean): Slot | undefined {
  const slot = { collector: "support bundle", isTelling: true, isListing: true } as const;
  const [, custom, home] =
    /\/cluster-resources\/custom-resources\/([^/.]+\.[^/]+)(?:\/([^/]+))?$/.exec(path) ?? [];
  if (custom !== undefined) return { ...slot, resource: custom, namespace: home };
  const [, name = "", namespace] = /\/cluster-resources\/([^/]+)(?:\/([^/]+))?$/.exec(path) ?? [];
  // Only in JSON does a cut show without the `kind` that follows the items.
  const type = isJson ? BUNDLED.get(name) : undefined;
  return type && { ...slot, resource: resourceOf(type), namespace, type };
}

const CLUSTER_INFO = typesByName({
  v1: "events:Event pods:Pod replication-controllers:ReplicationController services:Service",
  "apps/v1": "daemonsets:DaemonSet deployments:Deployment replicasets:ReplicaSet",
});

function clusterInfoSlot(path: string): Slot | undefined {
  const slot = { collector: "cluster-info dump", isTelling: false, isListing: true } as const;
  const [name = "", namespace] = path.split("/").reverse();
  if (name === "nodes") return { ...slot, resource: "nodes" };
  const type = CLUSTER_INFO.get(name);
  if (type === undefined || namespace === undefined) return undefined;
  return { ...slot, isTelling: name === "replication-controllers", resource: resourceOf(type), namespace };
}

function typesByName(table: Readonly<Record<string, string>>): Map<string, VersionedKind> {
  const types = new Map<string, VersionedKind>();
  for (const [apiVersion, entries] of Object.entries(table)) {
    const api = splitApiVersion(apiVersion);
    for (const [name, kind] of entries.split(/\s+/).map((entry) => entry.split(":")))
      if (api !== undefined && name !== undefined && kind !== undefined) types.set(name, { ...api, kind });
  }
  return types;
}

function resourceOf({ group, kind }: VersionedKind): string {
  return resourceName({ group, plural: usualNames(kind, true).plural });
}
