import type { Kind } from "../../../src/model/kind.ts";

function kind(group: string, name: string, namespaced: boolean): Kind {
  const plural = `${name.toLowerCase()}s`;
  const verbs = ["get", "list", "patch", "delete"];
  return { group, kind: name, plural, aliases: [], versions: ["v1"], namespaced, verbs };
}

export const NAMESPACE = kind("", "Namespace", false);
export const NODE = kind("", "Node", false);
export const CONFIG_MAP = kind("", "ConfigMap", true);
export const SECRET = kind("", "Secret", true);
export const PVC = kind("", "PersistentVolumeClaim", true);
export const PV = kind("", "PersistentVolume", false);
export const EVENT = kind("", "Event", true);
export const DEPLOYMENT = kind("apps", "Deployment", true);
export const CLUSTER_ROLE = kind("rbac.authorization.k8s.io", "ClusterRole", false);
export const CRD = kind("apiextensions.k8s.io", "CustomResourceDefinition", false);
export const API_SERVICE = kind("apiregistration.k8s.io", "APIService", false);

export const BUILT_IN_KINDS = [
  ...[NAMESPACE, NODE, CONFIG_MAP, SECRET, PV, PVC, EVENT],
  ...[DEPLOYMENT, CLUSTER_ROLE, CRD, API_SERVICE],
];

/** These are served only once `serveWorkloads` is called. */
export const POD = kind("", "Pod", true);
export const REPLICA_SET = kind("apps", "ReplicaSet", true);
export const JOB = kind("batch", "Job", true);
export const SERVICE_ACCOUNT = kind("", "ServiceAccount", true);
export const SERVICE = kind("", "Service", true);
export const ENDPOINTS: Kind = { ...kind("", "Endpoints", true), plural: "endpoints" };
export const WORKLOAD_KINDS = [POD, REPLICA_SET, JOB, SERVICE_ACCOUNT, SERVICE, ENDPOINTS];

/** These are served only while their definition is installed. */
export const WIDGET = kind("example.com", "Widget", true);
export const TENANT = kind("example.com", "Tenant", false);
export const RELIC = kind("museum.example.org", "Relic", true);
export const BUNDLE = kind("apps.example.com", "Bundle", true);
export const MOVED_TENANT = kind("tenancy.example.net", "Tenant", false);
export const GAUGE: Kind = { ...kind("metrics.example.net", "Gauge", true), verbs: ["get", "list"] };
/** No scenario installs these. */
export const FORMER_BUNDLE = kind("packaging.example.org", "Bundle", true);
export const FORMER_GAUGE = kind("monitoring.example.org", "Gauge", true);
export const CUSTOM_KINDS = [WIDGET, TENANT, RELIC, BUNDLE, MOVED_TENANT, GAUGE, FORMER_BUNDLE, FORMER_GAUGE];

/** What an adapter keeps outside the cluster. All adapters share one store. */
export const ITEM = kind("outside", "External", false);

const KINDS = [...BUILT_IN_KINDS, ...WORKLOAD_KINDS, ...CUSTOM_KINDS, ITEM];
const kindsInSources = new Map<string, Kind>();

/** The kind that a `MemoryCluster` stores, for one of a source. */
export function plainKindOf(kind: Kind): Kind {
  return KINDS.find((each) => each.kind === kind.kind && each.group === kind.group) ?? kind;
}

/** A source's kind in the log and in `truth`. It is always the same object, and never the swept cluster's. */
export function kindIn(source: string | undefined, kind: Kind): Kind {
  if (source === undefined) return kind;
  const key = `${source}/${kind.kind}.${kind.group}`;
  const known = kindsInSources.get(key) ?? { ...plainKindOf(kind), source };
  kindsInSources.set(key, known);
  return known;
}

export const isReadOnly = ({ verbs }: Kind): boolean => !verbs.includes("delete");
export const definitionName = ({ plural, group }: Kind): string => `${plural}.${group}`;
export const apiVersion = ({ group, versions }: Kind): string => (group ? `${group}/` : "") + versions[0];
