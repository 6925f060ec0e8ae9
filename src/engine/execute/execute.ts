import pMap from "p-map";
import type { ScannedObject } from "../../model/scanned.ts";
import type { BackupStore } from "../../ports/backup.ts";
import { isPlanned, type PlanEntry, type Result } from "../plan/planner.ts";
import { waveOf } from "../plan/ordering.ts";
import { cascadeSize, type Plan } from "../plan/plan.ts";
import { deleteOrphan, STOPPED, type Writers } from "./delete.ts";
import type { Checks } from "./recheck.ts";

import { unrehearsable } from "./rehearsal.ts";
import { saveBackup } from "./save.ts";

export interface Execution {
  readonly writers: Writers;
  /** The writers only pretend, so what they accept stays `planned`. */
  readonly isServerDryRun: boolean;
  readonly backup: BackupStore | undefined;
  /** Called as each deletion ends, whatever its outcome. */
  readonly onResult: (entry: PlanEntry) => void;
}

/** Runs the planned deletions in their waves, and records each outcome in its entry. */
export async function runDeletions({ planner, entries }: Plan, execution: Execution): Promise<void> {
  const { writers, isServerDryRun, backup, onResult } = execution;
  const { inventory } = planner;
  const { job } = inventory;
  const planned = entries.filter(isPlanned);
  const pretended = new Set<string>();
  const overLimit = cascadeBudget(planned, job.policy.maxCascade);
  const checks: Checks = {
    planner,

    isGoing: ({ uid }) => pretended.has(uid),
    prepare: async ({ object }, cascade) =>
      isServerDryRun
        ? unrehearsable(object, planner.verifier)
        : (overLimit(cascade) ?? (backup && (await saveBackup(object, cascade, inventory, backup)))),
  };
  let done = 0;
  const run = async (entry: PlanEntry): Promise<void> => {
    const result = await deleteOrphan(entry, checks, writers);
    const isPretence = isServerDryRun && ["planned", "deleted", "terminating"].includes(result.outcome);
    if (isPretence) pretended.add(entry.object.uid);
    if (!isPretence || result.outcome === "planned") entry.result = result;
    if (result !== STOPPED) onResult(entry);
    job.onProgress?.({ step: "deleting", done: ++done, total: planned.length });
  };
  const waves = new Map(planned.map((entry) => [entry, waveOf(entry.suspect.groups)]));
  for (const wave of [...new Set(waves.values())].sort((a, b) => a - b)) {
    await pMap(
      planned.filter((entry) => waves.get(entry) === wave),
      run,
      { concurrency: job.concurrency },
    );
  }
}

/** A cascade may have grown since the plan. That is allowed for as long as the whole run stays within its limit. */
function cascadeBudget(
  planned: readonly PlanEntry[],
  limit: number,
): (cascade: readonly ScannedObject[]) => Result | undefined {
  const counted = new Set(
    planned.flatMap(({ object, cascade }) => [object, ...cascade].map(({ uid }) => uid)),
  );
  let room = limit - cascadeSize(planned);
  return (cascade) => {
    const added = cascade.filter(({ uid }) => !counted.has(uid));
    if (added.length > room)
      return { outcome: "skipped", message: "what goes with it has grown past --max-cascade" };
    room -= added.length;
    for (const { uid } of added) counted.add(uid);
    return undefined;
  };
}
