import { usedNames, type UsedName } from "../../../src/link/used-names.ts";
import { splitSpelling } from "../../../src/link/rules.ts";
import { Uses } from "../../../src/link/uses.ts";
import { Catalog } from "../../../src/model/catalog.ts";
import { kindKey, type Kind } from "../../../src/model/kind.ts";
import type { KubeObject } from "../../../src/model/object.ts";

const NAMESPACED = {
  "": "Pod PodTemplate ReplicationController Secret ConfigMap Service ServiceAccount Endpoints PersistentVolumeClaim Event",
  apps: "Deployment ReplicaSet StatefulSet DaemonSet",
  batch: "Job CronJob",
  autoscaling: "HorizontalPodAutoscaler",
  "networking.k8s.io": "Ingress",
  "resource.k8s.io": "ResourceClaim ResourceClaimTemplate",
  "rbac.authorization.k8s.io": "Role RoleBinding",
  "snapshot.storage.k8s.io": "VolumeSnapshot",
  "gateway.networking.k8s.io": "Gateway HTTPRoute GRPCRoute TCPRoute TLSRoute UDPRoute",
  "cert-manager.io": "Certificate Issuer",
  "helm.toolkit.fluxcd.io": "HelmRelease",
  "kustomize.toolkit.fluxcd.io": "Kustomization",
  "monitoring.coreos.com": "Prometheus Alertmanager",
  "argoproj.io": "Rollout",
  "serving.knative.dev": "Service",
  "apps.openshift.io": "DeploymentConfig",
};
const CLUSTER_SCOPED = {
  "": "Node PersistentVolume",
  "storage.k8s.io": "StorageClass VolumeAttributesClass CSIDriver VolumeAttachment",
  "networking.k8s.io": "IngressClass",
  "scheduling.k8s.io": "PriorityClass",
  "node.k8s.io": "RuntimeClass",
  "certificates.k8s.io": "ClusterTrustBundle",
  "rbac.authorization.k8s.io": "ClusterRole ClusterRoleBinding",
  "admissionregistration.k8s.io": "MutatingWebhookConfiguration ValidatingWebhookConfiguration",
  "apiregistration.k8s.io": "APIService",
  "apiextensions.k8s.io": "CustomResourceDefinition",
  "cert-manager.io": "ClusterIssuer",
  "gateway.networking.k8s.io": "GatewayClass",
};

const kindsIn = (groups: Record<string, string>, namespaced: boolean): Kind[] =>
  Object.entries(groups).flatMap(([group, names]) =>
    names.split(" ").map((kind): Kind => {
      const plural = `${kind.toLowerCase()}s`;
      return { group, kind, plural, aliases: [], versions: ["v1"], namespaced, verbs: ["get", "list"] };
    }),
  );

export const CATALOG = new Catalog({
  kinds: [...kindsIn(NAMESPACED, true), ...kindsIn(CLUSTER_SCOPED, false)],
  unavailable: [],
});

export const USES = new Uses([], CATALOG);

export function kindOf(spelling: string): Kind {
  const kind = CATALOG.get(splitSpelling(spelling));
  if (kind === undefined) throw new Error(`the catalog lacks ${spelling}`);
  return kind;
}

export type Manifest = Record<string, unknown> & { readonly metadata?: object };

/** What a user called `web`, in `shop` if it is namespaced, uses: `Secret shop/tls by spec.tls[*].secretName`. */
export function namedBy(spelling: string, manifest: Manifest): string[] {
  const user = kindOf(spelling);
  const metadata = { name: "web", ...(user.namespaced && { namespace: "shop" }), ...manifest.metadata };
  const object = { ...manifest, metadata } as KubeObject;
  return USES.by(user)
    .flatMap((bound) => usedNames(bound, object, undefined).map((used) => spell(bound, used)))
    .sort();
}

function spell({ used, use }: Uses["all"][number], { name, namespace, field, doubt }: UsedName): string {
  const place = namespace === undefined ? (used.namespaced ? "*/" : "") : `${namespace}/`;
  const line = `${kindKey(used)} ${place}${name ?? "*"}${use.numbered ? "-N" : ""} by ${field}`;
  return doubt === undefined ? line : `${line}, in doubt: ${doubt}`;
}
