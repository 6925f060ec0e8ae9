import { valueAt, type ObjectMeta } from "./object.ts";

export const KEEP = "kgc/keep";
export const ORPHANED_SINCE = "kgc/orphaned-since";
/** Holds the UID that `kgc/orphaned-since` was written for, so that a copied mark counts for nothing. */
export const ORPHANED_UID = "kgc/orphaned-uid";

/** Holds a digest of the owners that were absent, so that the mark doesn't count for their successors. */
export const ORPHANED_FROM = "kgc/orphaned-from";
export const GRACE_MARKS = [ORPHANED_SINCE, ORPHANED_UID, ORPHANED_FROM];

export function isKept({ labels, annotations }: Pick<ObjectMeta, "labels" | "annotations">): boolean {
  return (
    (valueAt(labels, KEEP) ?? "false") !== "false" || (valueAt(annotations, KEEP) ?? "false") !== "false"
  );
}

export function finalizerOf(ruleId: string): string {
  return `kgc/${ruleId}`;
}
