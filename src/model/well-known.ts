import { kindKey, type GroupKind, type Kind } from "./kind.ts";

export const NAMESPACE: GroupKind = { group: "", kind: "Namespace" };
const PROJECT: GroupKind = { group: "project.openshift.io", kind: "Project" };
export const CRD: GroupKind = { group: "apiextensions.k8s.io", kind: "CustomResourceDefinition" };
export const API_SERVICE: GroupKind = { group: "apiregistration.k8s.io", kind: "APIService" };

export const CLAIM: GroupKind = { group: "", kind: "PersistentVolumeClaim" };
export const VOLUME: GroupKind = { group: "", kind: "PersistentVolume" };
export const SERVICE: GroupKind = { group: "", kind: "Service" };
export const ENDPOINTS: GroupKind = { group: "", kind: "Endpoints" };
export const SERVICE_ACCOUNT: GroupKind = { group: "", kind: "ServiceAccount" };
export const SECRET: GroupKind = { group: "", kind: "Secret" };

/** Whole, since `--events` writes it whatever discovery and `--exclude-kinds` say. */
export const EVENT: Kind = {
  group: "",
  kind: "Event",
  plural: "events",
  aliases: [],
  versions: ["v1"],
  namespaced: true,
  verbs: ["create"],
};

export interface ProtectedKind extends GroupKind {
  readonly namespaced: boolean;
  /** The plural first. */
  readonly spellings: readonly [string, ...string[]];
}

export const PROTECTED_KINDS: readonly ProtectedKind[] = [
  { ...NAMESPACE, namespaced: false, spellings: ["namespaces", "ns"] },
  { ...PROJECT, namespaced: false, spellings: ["projects"] },
  { group: "", kind: "Node", namespaced: false, spellings: ["nodes", "no"] },
  { ...CRD, namespaced: false, spellings: ["customresourcedefinitions", "crd", "crds"] },
  { ...VOLUME, namespaced: false, spellings: ["persistentvolumes", "pv"] },
  { ...CLAIM, namespaced: true, spellings: ["persistentvolumeclaims", "pvc"] },
];

export const PROTECTED_NAMESPACES: readonly string[] = ["kube-system", "kube-public", "kube-node-lease"];

export function isKind(a: GroupKind, b: GroupKind): boolean {
  return a.kind === b.kind && a.group === b.group;
}

export function isEvent({ group, kind }: GroupKind): boolean {
  return kind === "Event" && (group === "" || group === "events.k8s.io");
}

/** Deleting either of these deletes all that is in the namespace of its name. */
export function isNamespaceKind(kind: GroupKind): boolean {
  return isKind(kind, NAMESPACE) || isKind(kind, PROJECT);
}

/** Its contents go with it, whoever owns them. */
export function isContainerKind(kind: GroupKind): boolean {
  return isNamespaceKind(kind) || isKind(kind, CRD);
}

export function isStorageKind(kind: GroupKind): boolean {
  return isKind(kind, CLAIM) || isKind(kind, VOLUME);
}

export function findProtectedKind(spelling: string): ProtectedKind | undefined {
  const wanted = spelling.toLowerCase();
  return PROTECTED_KINDS.find(({ group, kind, spellings }) =>
    [kind.toLowerCase(), ...spellings].some((word) =>
      [word, kindKey({ group, kind: word })].includes(wanted),
    ),
  );
}

const MOVED_FROM_EXTENSIONS = new Map([
  ["DaemonSet", "apps"],
  ["Deployment", "apps"],
  ["ReplicaSet", "apps"],
  ["Ingress", "networking.k8s.io"],
  ["NetworkPolicy", "networking.k8s.io"],
  ["PodSecurityPolicy", "policy"],
]);

/** Where a kind lives today. */
export function currentHome({ group, kind }: GroupKind): GroupKind {
  return { group: group === "extensions" ? (MOVED_FROM_EXTENSIONS.get(kind) ?? group) : group, kind };
}

/** Groups under k8s.io that add-ons install, and so can really be removed. */
const ADD_ON_GROUPS = new Set([
  "app.k8s.io",
  "autoscaling.k8s.io",
  "certmanager.k8s.io",
  "cluster.k8s.io",
  "clusterregistry.k8s.io",
  "gateway.networking.k8s.io",
  "groupsnapshot.storage.k8s.io",
  "migration.k8s.io",
  "objectstorage.k8s.io",
  "policy.networking.k8s.io",
  "populator.storage.k8s.io",
  "servicecatalog.k8s.io",
  "snapshot.storage.k8s.io",
]);

/** A built-in group can be switched off while its objects stay in etcd, so its absence proves nothing. */
export function isKubernetesGroup(group: string): boolean {
  return !group.includes(".") || (/(^|\.)(k8s|kubernetes)\.io$/.test(group) && !ADD_ON_GROUPS.has(group));
}

/** The groups without a dot that are the API server's own. Any other is aggregated, since a CRD's group has one. */
export const PLAIN_GROUPS: ReadonlySet<string> = new Set([
  "",
  "apps",
  "autoscaling",
  "batch",
  "extensions",
  "policy",
]);

/** For where the safe guess about an unfamiliar group without a dot is that it is someone else's. */
export function isSurelyKubernetesGroup(group: string): boolean {
  return group.includes(".") ? isKubernetesGroup(group) : PLAIN_GROUPS.has(group);
}
