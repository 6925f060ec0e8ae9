import { finalizerOf, KEEP } from "../../model/marks.ts";
import type { ScannedObject } from "../../model/scanned.ts";
import type { Inventory } from "../scan/inventory.ts";
import type { ItemsByOwner } from "../scan/items-by-owner.ts";
import {
  describeItems,
  describeKept,
  isPassing,
  keptItemOf,
  type KeptItem,
  type OwnerKeeps,
} from "./kept-items.ts";
import { needsOwnerGone } from "./ordering.ts";
import type { PlanEntry } from "./planner.ts";

const KUBERNETES_FINALIZER =
  /^(?:orphan|foregroundDeletion|kubernetes|customresourcecleanup\.apiextensions\.k8s\.io|(?:[^/]+\.)?kubernetes\.io\/.+)$/;

/** What a terminating owner's items mean for its release. */
export interface OwnerItems {
  /** They must go first. */
  readonly holding: readonly ScannedObject[];
  /** The adapter must mark them first, if it can. */
  readonly kept: readonly KeptItem[];
  /** Under `after` they wait for what goes only once the owner is gone, so the owner can't wait for them. */
  readonly later: readonly ScannedObject[];
  readonly offersKeep: boolean;
  /** A new item would be kept too, but only for as long as the owner is there. */
  readonly keepsNewItems: boolean;
}

/** It warns of each keep that the adapter can't make last. */
export function sortItems(
  { object: owner, rule }: { readonly object: ScannedObject; readonly rule: string },
  itemsByOwner: ItemsByOwner,
  judged: ReadonlyMap<string, PlanEntry>,
  keeps: OwnerKeeps,
  inventory: Inventory,
): OwnerItems {
  const { offersKeep } = itemsByOwner;
  const holding: ScannedObject[] = [];
  const kept: KeptItem[] = [];
  const later: ScannedObject[] = [];
  const items = itemsByOwner.of(owner, rule);
  for (const item of items.filter((each) => !each.kept)) {
    const entry = judged.get(item.uid);
    const keep = keptItemOf(item, entry, owner, keeps);
    if (keep !== undefined) kept.push(keep);
    else if (entry !== undefined && needsOwnerGone(entry.result)) later.push(item);
    else if (!hasOtherOwner(item, entry, owner, itemsByOwner)) holding.push(item);
    if (keep?.warning !== undefined && !offersKeep) inventory.warn(keep.warning);
  }
  // An item that has its label already still shows what the keepIf says of this owner.
  const groups = items.flatMap(({ uid }) => judged.get(uid)?.suspect.groups ?? []);
  const keepsNewItems =
    keeps.isMarked ||
    keeps.isHomeKept ||
    keeps.isUninstalled ||
    kept.some(({ warning }) => warning !== undefined) ||
    groups.some((group) => group.keepIf !== undefined && isPassing(group));
  return { holding, kept, later, offersKeep, keepsNewItems };
}

/** Those of controllers that may still write an item. A terminating object can't gain one, so the scan's are all. */
export function otherFinalizers({ finalizers }: ScannedObject): string[] {
  return finalizers.filter((name) => !name.startsWith(finalizerOf("")) && !KUBERNETES_FINALIZER.test(name));
}

/** An operator's last backup would come after the labels, and be an orphan once the owner is gone. */
export function waitForOthers(owner: ScannedObject, items: OwnerItems): string | undefined {
  const others = items.offersKeep && items.keepsNewItems ? otherFinalizers(owner) : [];
  if (others.length === 0) return undefined;
  return `it keeps its items, and more may be written until its other finalizers are off: ${others.join(", ")}`;
}

/** Why a `keepIf` gave no answer for the item, if one didn't. */
export function keepIfFailure(entry: PlanEntry | undefined): string | undefined {
  for (const { keepIf, status } of entry?.suspect.groups ?? [])
    if (keepIf?.state === "failed") return `the rule ${status.id}: ${keepIf.why}`;
  return undefined;
}

/** What stays behind a released owner. Undefined for nothing. */
export function describeRest({ kept, later, offersKeep }: OwnerItems, isDone: boolean): string | undefined {
  const keeps = !offersKeep ? "it leaves" : `${KEEP} ${isDone ? "is now" : "is first put"} on`;
  const parts = [
    ...(kept.length === 0 ? [] : [`${keeps} ${describeKept(kept)}`]),
    ...(later.length === 0
      ? []
      : [`it leaves ${describeItems(later)} to a later sweep, since what they go after outlasts it`]),
  ];
  return parts.length === 0 ? undefined : parts.join("; ");
}

/** Why the finalizer stays on, and what is labelled meanwhile. */
export function describeWait(wait: string, items: OwnerItems, isDone: boolean): string {
  const labelled = items.offersKeep ? describeRest({ ...items, later: [] }, isDone) : undefined;
  return labelled === undefined ? wait : `${wait}; ${labelled}`;
}

/** A link that may mean this very owner shows no other, although it has found a namesake. */
function hasOtherOwner(
  item: ScannedObject,
  entry: PlanEntry | undefined,
  owner: ScannedObject,
  itemsByOwner: ItemsByOwner,
): boolean {
  return (
    entry?.reason === "owned-elsewhere" &&
    keepIfFailure(entry) === undefined &&
    entry.suspect.groups.some(
      ({ state, status }) =>
        state === "present" && !itemsByOwner.of(owner, status.id).some(({ uid }) => uid === item.uid),
    )
  );
}
