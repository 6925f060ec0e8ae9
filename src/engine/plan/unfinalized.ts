import { finalizerOf } from "../../model/marks.ts";
import { describe, type ScannedObject } from "../../model/scanned.ts";
import type { Inventory } from "../scan/inventory.ts";
import type { Result } from "./entry.ts";
import { isPassing } from "./kept-items.ts";
import { ownerKindOf, wantsFinalizer } from "./patches.ts";

/**
 * Why these objects can't go yet. A `keepIf` that reads the owner is heard only under the finalizer,
 * which goes on after a run's deletions. A rule that `--only` leaves out still protects.
 */
export function waitForFinalizer(
  objects: readonly ScannedObject[],
  inventory: Inventory,
): Result | undefined {
  for (const bound of inventory.activeRules()) {
    const { status, rule } = bound;
    if (!status.finalizes || status.action !== "delete" || !isPassing(bound)) continue;
    const kind = ownerKindOf(rule, inventory);
    const finalizer = finalizerOf(rule.id);
    const owner = objects.find(
      (each) =>
        each.kind === kind && !each.finalizers.includes(finalizer) && wantsFinalizer(each, bound, inventory),
    );
    if (owner === undefined) continue;
    const message = `${describe(owner)} must first get the finalizer ${finalizer}, since a keepIf may keep its items. A sweep adds it if the adapter answers, and --only, --kinds and --owner-kinds don't leave the items out`;
    return { outcome: "waiting", message };
  }
  return undefined;
}
