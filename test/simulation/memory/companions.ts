import { ENDPOINTS, PV, PVC, SECRET, SERVICE, SERVICE_ACCOUNT } from "./kinds.ts";
import type { Thing } from "./thing.ts";

export const ACCOUNT_NAME = "kubernetes.io/service-account.name";
export const ACCOUNT_UID = "kubernetes.io/service-account.uid";
export const TOKEN_TYPE = "kubernetes.io/service-account-token";

export const claimRefOf = ({ spec }: Thing): Partial<Pick<Thing, "namespace" | "name" | "uid">> =>
  spec.claimRef ?? {};

/** Whether a controller other than the garbage collector removes `child` once `parent` is gone. */
export function isCompanion(child: Thing, parent: Thing): boolean {
  const { kind, namespace, name, uid } = parent;
  if (kind === SERVICE)
    return child.kind === ENDPOINTS && child.namespace === namespace && child.name === name;
  if (kind === PVC)
    return (
      child.kind === PV &&
      claimRefOf(child).uid === uid &&
      child.spec.persistentVolumeReclaimPolicy === "Delete"
    );
  return (
    kind === SERVICE_ACCOUNT &&
    child.kind === SECRET &&
    child.namespace === namespace &&
    child.body?.type === TOKEN_TYPE &&
    child.annotations[ACCOUNT_NAME] === name &&
    (child.annotations[ACCOUNT_UID] ?? uid) === uid
  );
}
