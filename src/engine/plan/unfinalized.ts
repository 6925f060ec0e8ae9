import { finalizerOf } from "../../model/marks.ts";
import { describe } from "../../model/scanned.ts";
import { isEnforced } from "../../rules/rule-set.ts";
import type { Inventory } from "../scan/inventory.ts";
import { isPlanned, type PlanEntry } from "./entry.ts";
import { isPassing } from "./kept-items.ts";
import { ownerKindOf, wantsFinalizer } from "./patches.ts";

/** A `keepIf` that reads the owner is heard only under the finalizer, which goes on after a run's deletions. */
export function holdUntilFinalized(entries: readonly PlanEntry[], inventory: Inventory): void {
  for (const bound of inventory.activeRules().filter((each) => isEnforced(each.status) && isPassing(each))) {
    const kind = ownerKindOf(bound.rule, inventory);
    const finalizer = finalizerOf(bound.rule.id);
    for (const entry of entries.filter(isPlanned)) {
      const owner = [entry.object, ...entry.members].find(
        (each) =>
          each.kind === kind &&
          !each.finalizers.includes(finalizer) &&
          wantsFinalizer(each, bound, inventory),
      );
      if (owner === undefined) continue;
      const message = `${describe(owner)} must first get the finalizer ${finalizer}, since that rule's keepIf may keep its items`;
      entry.result = { outcome: "waiting", message };
    }
  }
}
