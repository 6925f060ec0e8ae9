import type { World } from "../memory/cluster.ts";
import { ACCOUNT_NAME, claimRefOf, isCompanion } from "../memory/companions.ts";
import {
  CRD,
  definitionName,
  isReadOnly,
  NAMESPACE,
  PV,
  PVC,
  SECRET,
  SERVICE_ACCOUNT,
} from "../memory/kinds.ts";
import type { Thing } from "../memory/thing.ts";
import { isMisscoped, isNamedBy, referencesOf } from "./links.ts";

export type Descent = (child: Thing, parent: Thing) => boolean;

export function isInside(child: Thing, { kind, name }: Thing): boolean {
  if (child.kind.source !== undefined) return false;
  return kind === NAMESPACE ? child.namespace === name : kind === CRD && definitionName(child.kind) === name;
}

/** What Kubernetes would act on. */
export const descends: Descent = (child, parent) =>
  (isInside(child, parent) && !isReadOnly(child.kind)) ||
  isCompanion(child, parent) ||
  (child.owners.some(({ uid }) => uid === parent.uid) &&
    referencesOf(child).some(
      (link) => link.uid === parent.uid && !isMisscoped(link) && !link.lacksGroup && isNamedBy(link, parent),
    ));

/** Also a token or a volume that has only the name right, and a volume under any policy but `Retain`. */
export const mayAccompany: Descent = (child, parent) => {
  const { kind, namespace, name, spec } = parent;
  if (kind === SERVICE_ACCOUNT)
    return child.kind === SECRET && child.namespace === namespace && child.annotations[ACCOUNT_NAME] === name;
  if (kind !== PVC || child.kind !== PV) return isCompanion(child, parent);
  const claim = claimRefOf(child);
  const isBound = spec.volumeName === child.name || (claim.namespace === namespace && claim.name === name);
  return isBound && child.spec.persistentVolumeReclaimPolicy !== "Retain";
};

/** Also by a reference that has only the UID right, for which kgc may hold a deletion. */
export const mayDescend: Descent = (child, parent) =>
  isInside(child, parent) ||
  mayAccompany(child, parent) ||
  child.owners.some(({ uid }) => uid === parent.uid);

export function cascadeOf(roots: readonly Thing[], world: World, descent: Descent): Thing[] {
  const reached = new Map(roots.map((root) => [root.uid + root.name, root]));
  for (const parent of reached.values()) {
    for (const child of world)
      if (!reached.has(child.uid + child.name) && descent(child, parent))
        reached.set(child.uid + child.name, child);
  }
  return [...reached.values()].slice(roots.length);
}
