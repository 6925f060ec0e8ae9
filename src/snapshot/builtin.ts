import type { GroupKind } from "../model/kind.ts";

/** What discovery would say about a kind, beyond what its objects show. */
export interface KindNames {
  readonly plural: string;
  readonly aliases: readonly string[];
  readonly namespaced: boolean;
}

/** By group: each Kind with its short names. */
const NAMESPACED: Readonly<Record<string, string>> = {
  "": `ConfigMap:cm Endpoints:ep Event:ev LimitRange:limits PersistentVolumeClaim:pvc Pod:po PodTemplate
    ReplicationController:rc ResourceQuota:quota Secret Service:svc ServiceAccount:sa`,
  apps: "ControllerRevision DaemonSet:ds Deployment:deploy ReplicaSet:rs StatefulSet:sts",
  autoscaling: "HorizontalPodAutoscaler:hpa",
  batch: "CronJob:cj Job",
  "coordination.k8s.io": "Lease LeaseCandidate",
  "discovery.k8s.io": "EndpointSlice",
  "events.k8s.io": "Event:ev",
  "networking.k8s.io": "Ingress:ing NetworkPolicy:netpol",
  policy: "PodDisruptionBudget:pdb",
  "rbac.authorization.k8s.io": "Role RoleBinding",
  "resource.k8s.io": "ResourceClaim ResourceClaimTemplate",
  "storage.k8s.io": "CSIStorageCapacity",
};

const CLUSTER_SCOPED: Readonly<Record<string, string>> = {
  "": "Namespace:ns Node:no PersistentVolume:pv",
  "admissionregistration.k8s.io": `MutatingAdmissionPolicy MutatingAdmissionPolicyBinding
    MutatingWebhookConfiguration ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding ValidatingWebhookConfiguration`,
  "apiextensions.k8s.io": "CustomResourceDefinition:crd:crds",
  "apiregistration.k8s.io": "APIService",
  "certificates.k8s.io": "CertificateSigningRequest:csr ClusterTrustBundle",
  "flowcontrol.apiserver.k8s.io": "FlowSchema PriorityLevelConfiguration",
  "networking.k8s.io": "IngressClass IPAddress:ip ServiceCIDR",
  "node.k8s.io": "RuntimeClass",
  policy: "PodSecurityPolicy:psp",
  "rbac.authorization.k8s.io": "ClusterRole ClusterRoleBinding",
  "resource.k8s.io": "DeviceClass ResourceSlice",
  "scheduling.k8s.io": "PriorityClass:pc",
  "storage.k8s.io": "CSIDriver CSINode StorageClass:sc VolumeAttachment VolumeAttributesClass:vac",
};

const BUILT_IN = new Map(
  [NAMESPACED, CLUSTER_SCOPED].flatMap((table) =>
    Object.entries(table).flatMap(([group, entries]) =>
      entries.split(/\s+/).map((entry) => {
        const [kind = "", ...shortNames] = entry.split(":");
        return [`${group}/${kind}`, usualNames(kind, table === NAMESPACED, shortNames)] as const;
      }),
    ),
  ),
);

export function builtinNames(group: string, kind: string): KindNames | undefined {
  return BUILT_IN.get(`${group}/${kind}`);
}

export function builtinKinds(): (GroupKind & KindNames)[] {
  return [...BUILT_IN].map(([key, names]) => {
    const [group = "", kind = ""] = key.split("/");
    return { group, kind, ...names };
  });
}

/** The names that Kubernetes' own kinds, and nearly all others, derive from their Kind. */
export function usualNames(kind: string, namespaced: boolean, shortNames: readonly string[] = []): KindNames {
  const singular = kind.toLowerCase();
  return { plural: pluralOf(singular), aliases: [singular, ...shortNames], namespaced };
}

function pluralOf(singular: string): string {
  if (singular.endsWith("endpoints")) return singular;
  if (/(s|x|z|ch|sh)$/.test(singular)) return `${singular}es`;
  return /[^aeiou]y$/.test(singular) ? `${singular.slice(0, -1)}ies` : `${singular}s`;
}
