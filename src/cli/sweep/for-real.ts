import { pruneBackups } from "../../backup/retention.ts";
import { openBackupStore } from "../../backup/store.ts";
import { sweep } from "../../engine/sweep.ts";
import { IN_CLUSTER } from "../../kube/config/in-cluster.ts";
import { messageOf } from "../../model/errors.ts";
import type { ClusterId, Report } from "../../model/report.ts";
import { counted, shellWord } from "../../model/text.ts";
import { renderReport } from "../../report/formats.ts";
import { dataOf, lostVolumes } from "../../report/losses.ts";
import type { ClusterAccess } from "../access.ts";
import type { ConnectionFlags } from "../flags/groups.ts";
import type { Invocation } from "../invocation.ts";
import { styleOf } from "../terminal/output.ts";
import { confirm } from "../terminal/prompt.ts";
import type { SweepRequest } from "./request.ts";

export async function sweepForReal(
  { log }: Invocation,
  { flags, setup, savedPlan }: SweepRequest,
  { job, writer, externalWriter }: ClusterAccess,
): Promise<Report> {
  const { backupDir: directory, backupRetention } = setup.settings;
  // Only to fail before the scan. The store that is used needs the cluster's UID.
  if (directory !== undefined) await openBackupStore({ directory, cluster: job.source.cluster });
  const ask = async (plan: Report): Promise<boolean> => {
    log.clearProgress();
    process.stderr.write(await renderReport("table", plan, styleOf(process.stderr)));
    return confirm(questionFor(plan), job.signal);
  };
  const report = await sweep(job, {
    writers: { cluster: writer("real"), external: externalWriter },
    savedPlan,
    confirm: flags.yes ? undefined : ask,
    openBackup: directory === undefined ? undefined : (cluster) => openBackupStore({ directory, cluster }),
    onResult: (finding) => log.deletion(finding),
  });
  if (directory !== undefined && backupRetention !== undefined && report.stopped === undefined) {
    await pruneBackups(directory, backupRetention, report.backup).then(
      (removed) => removed.forEach((folder) => log.info(`removed the old backup ${folder}`)),
      (error: unknown) => log.warn(messageOf(error)),
    );
  }
  if (report.backup === undefined) return report;
  return { ...report, restoreCommand: restoreCommand(report.backup, report.cluster, flags) };
}

function questionFor(plan: Report): string {
  const { summary, changes, cluster } = plan;
  const deletions = summary.outcomes.planned;
  const others = changes.filter(({ outcome }) => outcome === "planned").length;
  const lesser = others > 0 ? `Make ${counted(others, "change")}` : "Label the kept items of waiting owners";
  const what = deletions > 0 ? `Delete ${counted(deletions, "object")}` : lesser;
  const volumes = lostVolumes(plan);
  const loss = volumes.length === 0 ? "" : `, and destroy ${dataOf(volumes)} for good`;
  return `${what} in ${cluster.context} (${cluster.server})${loss}?`;
}

/** It names the context, since the current one may be another by the time it is needed. */
function restoreCommand(backup: string, { context }: ClusterId, flags: ConnectionFlags): string {
  const connection = [
    ["--kubeconfig", flags.kubeconfig],
    ["--context", context === IN_CLUSTER ? flags.context : context],
    ["--as", flags.as],
    ["--as-uid", flags.asUid],
    ...(flags.asGroup ?? []).map((group) => ["--as-group", group]),
  ].flatMap(([flag = "", value]) => (value === undefined ? [] : [flag, value]));
  return ["kgc", "restore", backup, ...connection].map(shellWord).join(" ");
}
