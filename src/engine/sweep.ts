import { RunError, UsageError } from "../model/errors.ts";
import type { ClusterId, Finding, Report } from "../model/report.ts";
import type { BackupStore } from "../ports/backup.ts";
import { narrowToSavedPlan, narrowToShown, type SavedPlan } from "./approval.ts";
import { runBatch } from "./execute/batches.ts";
import type { Writers } from "./execute/delete.ts";
import { runPatches } from "./execute/run-patches.ts";
import { staleMarks } from "./execute/stale-marks.ts";
import { clusterOf, findingOf, reportOf } from "./findings.ts";
import type { Job } from "./job.ts";
import { takeBatch } from "./plan/batch.ts";
import { hasWrites, skipPatch } from "./plan/patches.ts";
import { isPlanned } from "./plan/planner.ts";
import { makePlan, type Plan } from "./plan/plan.ts";
import { SecondPlan } from "./second-plan.ts";
import { Stopwatch } from "./stopwatch.ts";
import { stillStuck } from "./stuck/stuck.ts";

export interface DryRunOptions {
  readonly savedPlan?: SavedPlan | undefined;
  /** A writer that sends each DELETE as a server dry run. */
  readonly rehearser?: Writers["cluster"] | undefined;
}

export interface SweepOptions {
  readonly writers: Writers;
  readonly savedPlan?: SavedPlan | undefined;
  /** Shows the plan and asks. Left out, the answer is yes. */
  readonly confirm?: ((plan: Report) => Promise<boolean>) | undefined;
  readonly openBackup?: ((cluster: ClusterId) => Promise<BackupStore>) | undefined;
  /** Called as each deletion ends, whatever its outcome. */
  readonly onResult?: ((finding: Finding) => void) | undefined;
}

export async function dryRun(job: Job, { savedPlan, rehearser }: DryRunOptions = {}): Promise<Report> {
  const report = reporter(job, true, new Stopwatch(job.source.readMs));
  const plan = await approvedPlan(job, savedPlan);
  const batch = await takeBatch(plan);
  if (rehearser !== undefined) {
    const writers = { cluster: rehearser, external: undefined };
    await runBatch(plan, batch, {
      writers,
      isServerDryRun: true,
      backup: undefined,
      onResult: () => undefined,
    });
  }
  return report(plan);
}

export async function sweep(job: Job, options: SweepOptions): Promise<Report> {
  const { writers, savedPlan, confirm, openBackup, onResult } = options;
  const stopwatch = new Stopwatch();
  const reportWhole = reporter(job, false, stopwatch);
  let second: SecondPlan | undefined;
  const report: typeof reportWhole = (plan, ending) => reportWhole(second?.withTheRest(plan) ?? plan, ending);
  let plan = await approvedPlan(job, savedPlan);
  let batch = await takeBatch(plan);
  const backup = job.signal.aborted ? undefined : await openBackup?.(clusterOf(plan.planner.inventory));

  const hasWork = plan.entries.some(isPlanned) || plan.patches.some(hasWrites);
  if (confirm !== undefined && hasWork && plan.limitsExceeded.length === 0) {
    if (!(await stopwatch.pausedFor(confirm(report(plan))))) {
      skipTheRest(plan, job.signal.aborted ? "the run stopped first" : "declined");
      return report(plan, { stopped: "declined" });
    }
    // The question may have stood for hours.
    second = new SecondPlan(plan);
    plan = await narrowToShown(await planUnlessStopped(second.job), plan);
    second.dropWarnings(plan);
    // Only what was shown is still planned, so this batch takes in no other.
    batch = await takeBatch(plan);
  }
  if (plan.limitsExceeded.length > 0) {
    // A stale mark would cut a later grace period short, so those still come off.
    await runPatches(
      plan,
      plan.patches.filter(({ action }) => action === "unmark"),
      writers,
    );
    skipTheRest(plan, "a limit refused the run", (entry) => isPlanned(entry) || entry.isLeftOut === true);
    return report(plan);
  }
  if (
    backup !== undefined &&
    plan.entries.some((each) => isPlanned(each) && each.object.external !== undefined)
  ) {
    plan.planner.inventory.warnings.push(
      "Items outside the cluster are not in the backup, and can't be restored.",
    );
  }
  await runBatch(plan, batch, {
    writers,
    isServerDryRun: false,
    backup,
    onResult: (each) => onResult?.(findingOf(each, plan.sizes)),
  });
  plan = { ...plan, patches: [...plan.patches, ...(await staleMarks(plan))] };
  await runPatches(plan, plan.patches, writers);
  const stuck = await stillStuck(plan.stuck, { ...plan, inventory: plan.planner.inventory });
  return report({ ...plan, stuck }, { backup: backup?.location });
}

async function approvedPlan(job: Job, savedPlan: SavedPlan | undefined): Promise<Plan> {
  const plan = await planUnlessStopped(job);
  if (savedPlan !== undefined && !job.signal.aborted) await narrowToSavedPlan(plan, savedPlan);
  return plan;
}

/** A signal during discovery leaves no kinds to go by. The report is then that of a scan which saw nothing. */
async function planUnlessStopped(job: Job): Promise<Plan> {
  try {
    return await makePlan(job);
  } catch (error) {
    if (!job.signal.aborted || !(error instanceof RunError || error instanceof UsageError)) throw error;
    const { source, policy } = job;
    const reader = { ...source.reader, discover: () => Promise.resolve({ kinds: [], unavailable: [] }) };
    return makePlan({
      ...job,
      source: { ...source, reader },
      rules: new Map(),
      policy: { ...policy, excludedKinds: [], scope: { ...policy.scope, kinds: [] } },
    });
  }
}

function skipTheRest({ entries, patches }: Plan, message: string, isDue = isPlanned): void {
  const skipped = { outcome: "skipped", message } as const;
  for (const entry of entries.filter(isDue)) entry.result = skipped;
  for (const patch of patches.filter(hasWrites)) skipPatch(patch, message);
}

function reporter(
  { signal }: Job,
  isDryRun: boolean,
  stopwatch: Stopwatch,
): (plan: Plan, ending?: Pick<Report, "stopped" | "backup">) => Report {
  return (plan, ending = {}) =>
    reportOf(plan, {
      dryRun: isDryRun,
      durationSeconds: stopwatch.seconds,
      backup: ending.backup,
      stopped: signal.aborted ? "signal" : ending.stopped,
    });
}
