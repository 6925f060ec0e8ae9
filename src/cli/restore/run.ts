import { readBackup, type Backup } from "../../backup/read.ts";
import { restore, type Restoration } from "../../backup/restore.ts";
import { choose } from "../../backup/select.ts";
import { isSameCluster } from "../../engine/approval.ts";
import type { SweptCluster } from "../../engine/job.ts";
import { Catalog } from "../../model/catalog.ts";
import { UsageError } from "../../model/errors.ts";
import { joinApiVersion } from "../../model/kind.ts";
import type { ClusterId } from "../../model/report.ts";
import { counted } from "../../model/text.ts";
import { NAMESPACE } from "../../model/well-known.ts";
import { renderRestore, type RestoredObject, type RestoreReport } from "../../report/restore.ts";
import { sourceName } from "../../report/wording.ts";
import { withCluster, type ClusterAccess } from "../access.ts";
import type { Invocation } from "../invocation.ts";
import { bareSetup } from "../setup.ts";
import { print, styleOf } from "../terminal/output.ts";
import { confirm, requireTerminal } from "../terminal/prompt.ts";
import type { RestoreFlags } from "./flags.ts";

interface Request {
  readonly path: string;
  readonly targets: readonly string[];
  readonly flags: RestoreFlags;
}

export async function runRestore(invocation: Invocation, request: Request): Promise<void> {
  const { flags } = request;
  const setup = bareSetup(flags);
  const backup = await readBackup(request.path);
  if (flags.dryRun !== "client" && !flags.yes) requireTerminal();
  const report = await withCluster(invocation, flags, setup, (access) => putBack(request, backup, access));
  invocation.note({ failed: report.summary.failed > 0 });
  await print(renderRestore(flags.output, report, styleOf(process.stdout)));
}

async function putBack(
  { path, targets, flags }: Request,
  { headers, objects }: Backup,
  { job: { source, signal }, writer }: ClusterAccess,
): Promise<RestoreReport> {
  const { reader, clock } = source;
  const catalog = new Catalog(await reader.discover());
  const chosen = choose(objects, { targets, namespaces: flags.namespace ?? [] }, catalog);
  const cluster = await identify(source, catalog);
  const otherCluster = headers.find((header) => !isSameCluster(header.cluster, cluster))?.cluster;
  const missing = [...new Set(headers.flatMap((header) => header.missing))];
  const work = { backup: objects, chosen, catalog, reader, clock, signal };
  const reportOf = (results: readonly Restoration[], dryRun: boolean): RestoreReport => ({
    schemaVersion: 1,
    dryRun,
    backup: path,
    cluster,
    otherCluster,
    stopped: signal.aborted ? "signal" : undefined,
    summary: summaryOf(results),
    objects: results.map(entryOf),
    missing,
  });

  if (flags.dryRun === "client") return reportOf(await restore(work), true);
  if (!flags.yes) {
    const plan = reportOf(await restore(work), true);
    if (plan.summary.restored + plan.summary.linked === 0) return plan;
    process.stderr.write(renderRestore("question", plan, styleOf(process.stderr)));
    if (!(await confirm(questionFor(plan), signal))) {
      return { ...reportOf([], false), stopped: signal.aborted ? "signal" : "declined" };
    }
  } else if (otherCluster !== undefined && !flags.allowOtherCluster) {
    throw new UsageError(
      `${path} is from another cluster, ${nameOf(otherCluster)}, and this is ${nameOf(cluster)}. Choose that one with --context, or pass --allow-other-cluster.`,
    );
  }
  return reportOf(await restore({ ...work, writer: writer("real") }), false);
}

async function identify({ cluster, reader }: SweptCluster, catalog: Catalog): Promise<ClusterId> {
  const kind = catalog.get(NAMESPACE);
  const found = kind && (await reader.get({ kind, name: "kube-system", detail: "metadata" }));
  return { ...cluster, uid: found?.status === "found" ? found.object.metadata.uid : undefined };
}

function nameOf(cluster: ClusterId): string {
  return sourceName({ source: "cluster", cluster });
}

function questionFor({ summary, cluster, otherCluster }: RestoreReport): string {
  const where = `${nameOf(cluster)}${otherCluster === undefined ? "" : ", another cluster than the backup's"}`;
  return `Restore ${counted(summary.restored + summary.linked, "object")} in ${where}?`;
}

function summaryOf(results: readonly Restoration[]): RestoreReport["summary"] {
  const summary = { restored: 0, linked: 0, exists: 0, skipped: 0, failed: 0 };
  for (const { outcome } of results) summary[outcome]++;
  return summary;
}

function entryOf({ saved, outcome, notes }: Restoration): RestoredObject {
  const { group, version, kind, namespace, name, uid } = saved;
  return {
    object: { apiVersion: joinApiVersion(group, version), kind, namespace, name, uid },
    outcome,
    notes,
  };
}
