import type { GroupKind } from "./kind.ts";
import { isRecord, valueAt, type KubeObject } from "./object.ts";
import { CLAIM, ENDPOINTS, isKind, SECRET, SERVICE, SERVICE_ACCOUNT, VOLUME } from "./well-known.ts";

/** The object that Kubernetes removes this one with, although no ownerReference says so. */
export interface Attachment {
  readonly kind: GroupKind;
  readonly namespace: string;
  readonly name: string;
  /** Where it is unset, any object of that name will do. */
  readonly uid?: string | undefined;
}

/** The kind that goes with each of these. */
export const ATTACHED_KINDS: readonly { readonly parent: GroupKind; readonly attached: GroupKind }[] = [
  { parent: SERVICE, attached: ENDPOINTS },
  { parent: SERVICE_ACCOUNT, attached: SECRET },
  { parent: CLAIM, attached: VOLUME },
];

/** What metadata shows. A Secret's type is not in it, so any Secret with an account's annotation counts as its token. */
export function attachmentOf(kind: GroupKind, { metadata }: KubeObject): Attachment | undefined {
  const { namespace = "", name, annotations } = metadata;
  if (isKind(kind, ENDPOINTS)) return { kind: SERVICE, namespace, name };
  const account = isKind(kind, SECRET) && valueAt(annotations, "kubernetes.io/service-account.name");
  if (!account) return undefined;
  const uid = valueAt(annotations, "kubernetes.io/service-account.uid") || undefined;
  return { kind: SERVICE_ACCOUNT, namespace, name: account, uid };
}

/** The claim whose deletion destroys a volume's data, as `Recycle` does too. */
export function reclaimedWith(spec: Record<string, unknown>): Attachment | undefined {
  const { claimRef, persistentVolumeReclaimPolicy: policy = "Retain" } = spec;
  if (policy === "Retain" || !isRecord(claimRef)) return undefined;
  const { namespace, name, uid } = claimRef;
  if (typeof namespace !== "string" || typeof name !== "string") return undefined;
  return { kind: CLAIM, namespace, name, uid: (typeof uid === "string" && uid) || undefined };
}
