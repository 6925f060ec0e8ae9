import type { Job } from "../../engine/job.ts";
import { dryRun } from "../../engine/sweep.ts";
import { formatDuration } from "../../model/duration.ts";
import { UsageError } from "../../model/errors.ts";
import type { ClusterId, Report } from "../../model/report.ts";
import type { ClusterWriter } from "../../ports/writer.ts";
import { withBaseline } from "../../report/baseline.ts";
import { renderReport } from "../../report/formats.ts";
import { withCluster, withJob } from "../access.ts";
import type { Invocation } from "../invocation.ts";
import { print, styleOf } from "../terminal/output.ts";
import { hasAsked } from "../terminal/prompt.ts";
import { conditionsHolding } from "./fail-on.ts";
import type { SweepFlags } from "./flags.ts";
import { publishMetrics } from "./metrics.ts";
import { writeReportFile } from "./report-files.ts";
import { checkRequest, type SweepRequest } from "./request.ts";

const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 10_000;

/** What is known of a run so far, which a failure must not lose. */
interface Run {
  cluster?: ClusterId;
  report?: Report;
}

export async function runSweep(invocation: Invocation, flags: SweepFlags): Promise<void> {
  const request = await checkRequest(flags, invocation.notifyVariable);
  const run: Run = {};
  let failure: unknown;
  await sweepAndReport(invocation, request, run).catch((error: unknown) =>
    invocation.fail((failure = error)),
  );
  const { report, cluster } = run;
  if (!(failure instanceof UsageError)) await publishMetrics(invocation, request.metrics, report);
  if (request.notifyUrl === undefined) return;
  const { exitCode, errors, log } = invocation;
  await (await import("./notify.ts")).notify(request.notifyUrl, { report, cluster, exitCode, errors }, log);
}

async function sweepAndReport(invocation: Invocation, request: SweepRequest, run: Run): Promise<void> {
  const { flags, setup } = request;
  const finish = (report: Report): Promise<void> => deliver(invocation, request, (run.report = report));
  switch (request.dryRun) {
    case "client":
      return finish(
        await withJob(invocation, flags, setup, (job) => dryRunUntilClear(invocation, request, job)),
      );
    case "server":
      return finish(
        await withCluster(invocation, flags, setup, ({ job, writer }) =>
          dryRunUntilClear(invocation, request, job, writer("server-dry-run")),
        ),
      );
    case "none":
      return withCluster(invocation, flags, setup, async (access) => {
        run.cluster = access.job.source.cluster;
        const { sweepForReal } = await import("./for-real.ts");
        const report = withBaseline(await sweepForReal(invocation, request, access), request.baseline);
        invocation.log.clearProgress();
        await finish(report);
        if (setup.settings.events)
          await (await import("./events.ts")).recordEvents(report, access, invocation.log);
      });
  }
}

async function dryRunUntilClear(
  { log }: Invocation,
  { savedPlan, baseline, setup, waitMs }: SweepRequest,
  job: Job,
  rehearser?: ClusterWriter,
): Promise<Report> {
  const deadline = performance.now() + waitMs;
  for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(pauseMs * 2, LONGEST_PAUSE_MS)) {
    const report = withBaseline(await dryRun(job, { savedPlan, rehearser }), baseline);
    const holding = conditionsHolding(report, setup);
    const leftMs = deadline - performance.now();
    if (holding.length === 0 || leftMs <= 0 || report.stopped !== undefined) return report;
    log.info(`--fail-on ${holding.join(",")} still holds. Waiting up to ${formatDuration(leftMs)} more.`);
    await job.source.clock.sleep(Math.min(pauseMs, leftMs), job.signal);
    if (job.signal.aborted) return { ...report, stopped: "signal" };
  }
}

/** Each place gets the report, whatever becomes of the others. */
async function deliver(invocation: Invocation, request: SweepRequest, report: Report): Promise<void> {
  const holding = conditionsHolding(report, request.setup);
  invocation.note({
    refusedByLimit: !report.dryRun && report.limitsExceeded.length > 0,
    failed: [...report.findings, ...report.changes].some(
      ({ outcome }) => outcome === "failed" || outcome === "blocked",
    ),
    conditionHolds: holding.length > 0,
  });
  const fail = (error: unknown): void => invocation.fail(error);
  for (const file of request.reportFiles) await writeReportFile(file, report).catch(fail);
  const followsPlan = hasAsked() && process.stdout.isTTY && process.stderr.isTTY;
  const style = { ...styleOf(process.stdout), followsPlan };
  await print(await renderReport(request.flags.output, report, style)).catch(fail);
  if (holding.length > 0) invocation.log.info(`--fail-on ${holding.join(",")} holds.`);
}
