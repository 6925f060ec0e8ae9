import pMap from "p-map";
import type { Batch } from "../plan/batch.ts";
import { recountCascades } from "../plan/departures.ts";
import { isPlanned, type PlanEntry } from "../plan/entry.ts";
import type { Plan } from "../plan/plan.ts";
import type { Inventory } from "../scan/inventory.ts";
import { runDeletions, type Execution } from "./execute.ts";

/**
 * Runs the planned deletions. In a batch, one that is not made gives its place to the next oldest:
 * kgc keeps no state, so a few that a webhook refuses would otherwise fill every run.
 */
export async function runBatch(plan: Plan, batch: Batch | undefined, execution: Execution): Promise<void> {
  if (batch === undefined) return runDeletions(plan, execution);
  const { inventory } = plan.planner;
  const { concurrency, signal } = inventory.job;
  let spent: readonly PlanEntry[] = [];
  for (let entries = plan.entries.filter(isPlanned); entries.length > 0;) {
    await runDeletions({ ...plan, entries }, execution);
    const isSpent = await pMap(entries, (entry) => mayHaveGone(entry, inventory), { concurrency });
    if (isSpent.every(Boolean) || signal.aborted) break;
    spent = spent.concat(entries.filter((_, index) => isSpent[index]));
    entries = await batch.fill(spent);
  }
  recountCascades(plan.entries, inventory);
}

/** A DELETE that failed may have taken effect all the same. */
async function mayHaveGone({ object, result }: PlanEntry, inventory: Inventory): Promise<boolean> {
  if (result.outcome !== "failed") return !["blocked", "skipped", "waiting"].includes(result.outcome);
  const { kind, namespace, name, external } = object;
  const now = await (external === undefined
    ? inventory.source.get({ kind, namespace, name, detail: "metadata" })
    : inventory.sourceOf(external.adapter).get({ kind, name, detail: "full" }));
  if (now.status !== "found") return true;
  return now.object.metadata.uid !== object.uid || now.object.metadata.deletionTimestamp != null;
}
