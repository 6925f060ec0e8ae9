import { KEEP } from "../../model/marks.ts";
import type { ScannedObject } from "../../model/scanned.ts";
import type { Inventory } from "../scan/inventory.ts";
import type { ItemsByOwner } from "../scan/items-by-owner.ts";
import { describeItems, describeKept, keptItemOf, type KeptItem } from "./kept-items.ts";
import { needsOwnerGone } from "./ordering.ts";
import type { PlanEntry } from "./planner.ts";

/** What a terminating owner's items mean for its release. */
export interface OwnerItems {
  /** They must go first. */
  readonly holding: readonly ScannedObject[];
  /** The adapter must mark them first, if it can. */
  readonly kept: readonly KeptItem[];
  /** Under `after` they wait for what goes only once the owner is gone, so the owner can't wait for them. */
  readonly later: readonly ScannedObject[];
  readonly offersKeep: boolean;
}

/** It warns of each keep that the adapter can't make last. */
export function sortItems(
  { object: owner, rule }: { readonly object: ScannedObject; readonly rule: string },
  itemsByOwner: ItemsByOwner,
  judged: ReadonlyMap<string, PlanEntry>,
  inventory: Inventory,
): OwnerItems {
  const { offersKeep } = itemsByOwner;
  const holding: ScannedObject[] = [];
  const kept: KeptItem[] = [];
  const later: ScannedObject[] = [];
  for (const item of itemsByOwner.of(owner, rule).filter((each) => !each.kept)) {
    const entry = judged.get(item.uid);
    const keep = keptItemOf(item, entry, owner, itemsByOwner, inventory);
    if (keep !== undefined) kept.push(keep);
    else if (entry !== undefined && needsOwnerGone(entry.result)) later.push(item);
    else if (!hasOtherOwner(item, entry, owner, itemsByOwner)) holding.push(item);
    if (keep?.warning !== undefined && !offersKeep) inventory.warn(keep.warning);
  }
  return { holding, kept, later, offersKeep };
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

/** A link that may mean this very owner shows no other, although it has found a namesake. */
function hasOtherOwner(
  item: ScannedObject,
  entry: PlanEntry | undefined,
  owner: ScannedObject,
  itemsByOwner: ItemsByOwner,
): boolean {
  return (
    entry?.reason === "owned-elsewhere" &&
    entry.suspect.groups.some(
      ({ state, status }) =>
        state === "present" && !itemsByOwner.of(owner, status.id).some(({ uid }) => uid === item.uid),
    )
  );
}
