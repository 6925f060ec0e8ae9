import type { SavedPlan } from "../../engine/approval.ts";
import { parseDuration } from "../../model/duration.ts";
import { messageOf, UsageError } from "../../model/errors.ts";
import type { Baseline } from "../../report/baseline.ts";
import { parseNotifyUrl } from "../../rules/config/settings.ts";
import type { DryRun } from "../flags/groups.ts";
import { parsed } from "../flags/values.ts";
import { loadSetup, type Setup } from "../setup.ts";
import { requireTerminal } from "../terminal/prompt.ts";
import type { SweepFlags } from "./flags.ts";
import { parsePushgateway, type MetricsSinks } from "./metrics.ts";
import { checkReportFiles, type ReportFile } from "./report-files.ts";

export interface SweepRequest {
  readonly flags: SweepFlags;
  readonly setup: Setup;
  readonly dryRun: DryRun;
  readonly savedPlan: SavedPlan | undefined;
  readonly baseline: Baseline | undefined;
  readonly waitMs: number;
  readonly reportFiles: readonly ReportFile[];
  readonly metrics: MetricsSinks;
  /** Undefined for a dry run. */
  readonly notifyUrl: URL | undefined;
}

/** All that can be found wrong before the first request. */
export async function checkRequest(
  flags: SweepFlags,
  notifyVariable: string | undefined,
): Promise<SweepRequest> {
  const setup = await loadSetup(flags);
  const { failOn = [], backupDir, backupRetention } = setup.settings;
  const { dryRun = "none", from, plan, wait } = flags;
  const waitMs = parsed("wait", wait, parseDuration) ?? 0;
  const pushgateway = parsed("pushgateway", flags.pushgateway, parsePushgateway);
  const notifyUrl =
    parsed("notify", flags.notify, parseNotifyUrl) ??
    parseNotifyVariable(notifyVariable) ??
    setup.settings.notify;

  const conflicts: [holds: boolean, message: string][] = [
    [from !== undefined && dryRun !== "client", "a dump can only be judged: --from needs a plain --dry-run."],
    [from !== undefined && plan !== undefined, "--plan is for a cluster, and --from for a dump."],
    [from !== undefined && wait !== undefined, "--wait can't go with --from: a dump doesn't change."],
    [wait !== undefined && dryRun === "none", "--wait repeats a dry run, so it needs --dry-run."],
    [wait !== undefined && failOn.length === 0, "--wait needs --fail-on, to know what to wait for."],
    [backupRetention !== undefined && backupDir === undefined, "--backup-retention needs --backup-dir."],
  ];
  for (const [holds, message] of conflicts) if (holds) throw new UsageError(message);

  const savedPlan = plan === undefined ? undefined : await (await import("./plan-file.ts")).readPlan(plan);
  const baseline =
    flags.baseline === undefined
      ? undefined
      : await (await import("./baseline-file.ts")).readBaseline(flags.baseline);
  const reportFiles = await checkReportFiles(
    flags.report ?? [],
    [setup.configFile, plan, from, flags.baseline],
    flags.metricsFile,
  );
  if (dryRun === "none" && !flags.yes) requireTerminal();
  const metrics = { file: flags.metricsFile, pushgateway };
  return {
    flags,
    setup,
    dryRun,
    savedPlan,
    baseline,
    waitMs,
    reportFiles,
    metrics,
    notifyUrl: dryRun === "none" ? notifyUrl : undefined,
  };
}

/** Empty is unset, as CI systems leave a secret that they withhold. */
function parseNotifyVariable(text: string | undefined): URL | undefined {
  try {
    return text ? parseNotifyUrl(text) : undefined;
  } catch (error) {
    throw new UsageError(`KGC_NOTIFY_URL: ${messageOf(error)}`);
  }
}
