import { isKept, KEEP } from "../../model/marks.ts";
import { describe, EXTERNAL_KIND, type ScannedObject } from "../../model/scanned.ts";
import type { ExternalWriter } from "../../ports/external.ts";
import { definitionReads } from "../../proof/prove.ts";
import type { OwnerKeeps } from "../plan/kept-items.ts";
import { waitOf } from "../plan/ordering.ts";
import { otherFinalizers, sortItems, waitForOthers, type OwnerItems } from "../plan/owner-items.ts";
import { doubtAboutItems, type PlannedPatch } from "../plan/patches.ts";
import { isPlanned, type PlanEntry, type Planner } from "../plan/planner.ts";
import type { Inventory } from "../scan/inventory.ts";
import type { ItemsByOwner } from "../scan/items-by-owner.ts";
import { listItemsByOwner } from "../scan/items.ts";
import type { Verifier } from "../verify/verifier.ts";

export interface Leftovers {
  readonly items: OwnerItems;
  /** Why the finalizer must stay on. */
  readonly wait: string | undefined;
}

const UNLISTED: OwnerItems = { holding: [], kept: [], later: [], offersKeep: false, keepsNewItems: false };

/** An owner's items, by a `list` that `verifier` makes after the deletions. */
export async function leftoversOf(
  { object: owner, rule = "" }: PlannedPatch,
  planner: Planner,
  verifier: Verifier,
): Promise<Leftovers> {
  const { inventory } = planner;
  const compiled = inventory.rules.get(rule)?.rule;
  const adapter = compiled?.adapter;
  const itemsByOwner =
    adapter === undefined ? "the rule has none" : await listItemsByOwner(adapter, verifier);
  if (typeof itemsByOwner === "string") {
    inventory.addGap({ what: `the items of ${rule}`, why: itemsByOwner, rule });
    return { items: UNLISTED, wait: `the adapter did not list its items: ${itemsByOwner}` };
  }
  const mayGetMore = itemsByOwner.offersKeep && otherFinalizers(owner).length > 0;
  const relevant = itemsByOwner.of(owner, rule).filter(({ kept }) => mayGetMore || !kept);
  const { doubt, ...keeps } = await keepsOf(owner, itemsByOwner, mayGetMore, planner, verifier);
  const judged = new Map<string, PlanEntry>();
  for (const item of relevant) {
    const entry = await planner.decide(await verifier.verify(item));
    if (entry === undefined) continue;
    const wait = isPlanned(entry)
      ? await waitOf(item, entry.suspect.groups, verifier, () => false)
      : undefined;
    judged.set(item.uid, { ...entry, result: wait ?? entry.result });
  }
  const items = sortItems({ object: owner, rule }, itemsByOwner, judged, keeps, inventory);
  const [left] = items.holding;
  if (left !== undefined) return { items, wait: `${describe(left)} is still there` };
  if (doubt !== undefined && (mayGetMore || relevant.length > items.kept.length))
    return { items, wait: doubt };
  return { items, wait: (compiled && doubtAboutItems(compiled, inventory)) ?? waitForOthers(owner, items) };
}

/** By new reads, since a mark may be newer than the scan. `doubt`: one of them failed. */
async function keepsOf(
  owner: ScannedObject,
  { uninstalled }: ItemsByOwner,
  mayGetMore: boolean,
  { surroundings: { namespaces } }: Planner,
  { round }: Verifier,
): Promise<OwnerKeeps & { doubt: string | undefined }> {
  const { kind, namespace, name } = owner;
  if (namespace !== undefined) await namespaces.reread(namespace);
  const [home] = namespace === undefined ? [] : await namespaces.of(owner);
  // The items' own verdicts show these two, but the owner may have no item yet.
  const now = mayGetMore ? await round.get({ kind, namespace, name, detail: "metadata" }) : undefined;
  const definitions = mayGetMore ? await round.observeAll(definitionReads(kind)) : [];
  const failure = home?.state === "unreadable" ? home.why : now?.status === "failed" ? now.why : undefined;
  return {
    isMarked: now?.status === "found" ? isKept(now.object.metadata) : owner.kept,
    isHomeKept: home?.state === "kept",
    isUninstalled: uninstalled.includes(kind) || definitions.some(({ status }) => status === "superseded"),
    doubt: failure && `${KEEP} on it or on its Namespace would not show: ${failure}`,
  };
}

/** Has the adapter label the kept items, whose reason to stay may go with their owner. A string says what failed. */
export async function keepForGood(
  { kept, offersKeep }: OwnerItems,
  writer: ExternalWriter | undefined,
  inventory: Inventory,
): Promise<string | undefined> {
  for (const { item } of offersKeep ? kept : []) {
    const failure = await keepOne(item, writer, inventory);
    if (failure !== undefined) return `${describe(item)} could not be kept: ${failure}`;
  }
  return undefined;
}

/** The label is read back, since it is all that will keep the item. */
async function keepOne(
  { name, external }: ScannedObject,
  writer: ExternalWriter | undefined,
  inventory: Inventory,
): Promise<string | undefined> {
  if (external === undefined || writer === undefined) return "this run can't write to an adapter";
  if (inventory.job.signal.aborted) return "the run stopped first";
  const result = await writer.keep({ adapter: external.adapter, id: name });
  if (result.status === "failed") return result.message;
  const now = await inventory.sourceOf(external.adapter).get({ kind: EXTERNAL_KIND, name, detail: "full" });
  if (now.status === "failed") return now.why;
  return now.status === "absent" || isKept(now.object.metadata)
    ? undefined
    : `the adapter answered "kept", but its get shows no label ${KEEP}`;
}
