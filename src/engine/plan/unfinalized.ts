import { isBinding } from "../../decide/ownership.ts";
import { finalizerOf } from "../../model/marks.ts";
import { describe, type ScannedObject } from "../../model/scanned.ts";
import { commandKey } from "../../read/source.ts";
import type { Inventory } from "../scan/inventory.ts";
import type { Result } from "./entry.ts";
import { isPassing } from "./kept-items.ts";
import { canTakeFinalizer, ownerKindOf } from "./patches.ts";

/**
 * Why these objects can't go yet. A `keepIf` that reads the owner is heard only under the finalizer,
 * which goes on after a run's deletions. A rule protects although it adds none in this run: a later one may reclaim.
 */
export function waitForFinalizer(
  objects: readonly ScannedObject[],
  inventory: Inventory,
): Result | undefined {
  const rules = inventory.keepingRules();
  // Rules that run one command share its items, and so their keeps.
  const commands = new Set(
    rules.filter(isPassing).flatMap(({ rule }) => (rule.adapter ? commandKey(rule.adapter) : [])),
  );
  for (const { status, rule, active, problem } of rules.filter(isBinding)) {
    if (!status.finalizes || rule.adapter === undefined || !commands.has(commandKey(rule.adapter))) continue;
    const kind = ownerKindOf(rule, inventory);
    const finalizer = finalizerOf(rule.id);
    const owner = objects.find(
      (each) =>
        each.kind === kind && !each.finalizers.includes(finalizer) && canTakeFinalizer(each, rule, inventory),
    );
    if (owner === undefined) continue;
    const cause = active ? problem : "a kind that it requires is not served";
    const remedy =
      cause === undefined
        ? "A sweep adds it if it enforces the rule, the adapter answers, and --only, --kinds and --owner-kinds don't leave the items out"
        : `--disable ${rule.id} ends the wait, but may cost those items. A sweep adds it once this has changed: ${cause}`;
    const message = `${describe(owner)} must first get the finalizer ${finalizer}, since a keepIf may keep its items. ${remedy}`;
    return { outcome: "waiting", message };
  }
  return undefined;
}
