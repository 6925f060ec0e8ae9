import type { StuckReport } from "../../model/report.ts";
import { idOf } from "../../model/scanned.ts";
import type { PlanEntry } from "../plan/entry.ts";
import type { PlannedPatch } from "../plan/patches.ts";
import type { Inventory } from "../scan/inventory.ts";

/** What a run has decided, and done so far. */
export interface Run {
  readonly inventory: Inventory;
  readonly startedAt: number;
  readonly entries: readonly PlanEntry[];
  readonly patches: readonly PlannedPatch[];
}

/** Each object in scope that has been terminating for longer than `--min-age`. */
export function findStuck({ inventory, startedAt }: Run): Promise<StuckReport[]> {
  const { graph, scope, job } = inventory;
  const stuck: StuckReport[] = [];
  for (const object of graph.objects()) {
    const { deletedAt = NaN, finalizers } = object;
    if (!(startedAt - deletedAt >= job.policy.minAgeMs) || !scope.includes(object)) continue;
    const since = new Date(deletedAt).toISOString().replace(".000Z", "Z");
    const message = `it waits for ${finalizers.join(", ") || "Kubernetes"}`;
    stuck.push({ object: idOf(object), since, finalizers, message });
  }
  return Promise.resolve(stuck);
}
