import type { Batch } from "../plan/batch.ts";
import { recountCascades } from "../plan/departures.ts";
import { isGoing, isPlanned, type PlanEntry } from "../plan/entry.ts";
import type { Plan } from "../plan/plan.ts";
import { runDeletions, type Execution } from "./execute.ts";

/**
 * Runs the planned deletions. In a batch, one that is not made gives its place to the next oldest:
 * kgc keeps no state, so a few that a webhook refuses would otherwise fill every run.
 */
export async function runBatch(plan: Plan, batch: Batch | undefined, execution: Execution): Promise<void> {
  if (batch === undefined) return runDeletions(plan, execution);
  const { inventory } = plan.planner;
  let spent: readonly PlanEntry[] = [];
  for (let entries = plan.entries.filter(isPlanned); entries.length > 0;) {
    await runDeletions({ ...plan, entries }, execution);
    if (entries.every(mayHaveGone) || inventory.job.signal.aborted) break;
    spent = spent.concat(entries.filter(mayHaveGone));
    entries = await batch.fill(spent);
  }
  recountCascades(plan.entries, inventory);
}

function mayHaveGone(entry: PlanEntry): boolean {
  return isGoing(entry) || entry.result.outcome === "gone" || entry.mayGoYet === true;
}
