import { describe } from "../../model/scanned.ts";
import { delaysRelease, doubtAboutItems, type PlannedPatch } from "../plan/patches.ts";
import type { Planner } from "../plan/planner.ts";
import { listItemsByOwner } from "../scan/items.ts";
import type { Verifier } from "../verify/verifier.ts";

/** Why an owner's finalizer must stay on, by a `list` that `verifier` makes after the deletions. */
export async function leftToReclaim(
  { object: owner, rule = "" }: PlannedPatch,
  planner: Planner,
  verifier: Verifier,
): Promise<string | undefined> {
  const compiled = planner.inventory.rules.get(rule)?.rule;
  const adapter = compiled?.adapter;
  const itemsByOwner =
    adapter === undefined ? "the rule has none" : await listItemsByOwner(adapter, verifier);
  if (typeof itemsByOwner === "string") {
    planner.inventory.addGap({ what: `the items of ${rule}`, why: itemsByOwner, rule });
    return `the adapter did not list its items: ${itemsByOwner}`;
  }
  for (const item of itemsByOwner.of(owner, rule)) {
    if (delaysRelease(item, await planner.decide(await verifier.verify(item)), owner, itemsByOwner))
      return `${describe(item)} is still there`;
  }
  return compiled && doubtAboutItems(compiled, planner.inventory);
}
