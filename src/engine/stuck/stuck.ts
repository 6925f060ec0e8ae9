import { splitApiVersion } from "../../model/kind.ts";
import type { StuckReport } from "../../model/report.ts";
import { describe, idOf, objectKey, type ScannedObject } from "../../model/scanned.ts";
import { compareText } from "../../model/text.ts";
import { asOwner } from "../plan/patches.ts";
import { Trails } from "./trail.ts";
import { timestampOf } from "./wait.ts";
import { Waits, type Run } from "./waits.ts";

/** Each object in scope that has been terminating for longer than `--min-age`. With none, it reads nothing. */
export function findStuck(run: Run): Promise<StuckReport[]> {
  const { graph, scope } = run.inventory;
  const findings = new Set(run.entries.map(({ object }) => object.uid));
  const hasOwnerInScope = ({ uid, references }: ScannedObject): boolean =>
    findings.has(uid) ||
    scope.includesOwners(
      references.map(({ apiVersion, kind }) => ({ ...splitApiVersion(apiVersion), kind })),
    );
  const objects: ScannedObject[] = [];
  for (const object of graph.objects()) {
    // `-n` takes in the Namespace that it names, which may be stuck with nothing in it.
    if (isOverdue(object, run) && scope.includes(asOwner(object)) && hasOwnerInScope(object))
      objects.push(object);
  }
  const ordered = objects
    .map((object) => ({ object, key: `${object.namespace ?? ""} ${describe(object)}` }))
    .sort((a, b) => compareText(a.key, b.key));
  return reportsOf(
    ordered.map(({ object }) => object),
    run,
  );
}

/** Whatever the scope. */
export async function stuckReportOf(object: ScannedObject, run: Run): Promise<StuckReport | undefined> {
  return isOverdue(object, run) ? (await reportsOf([object], run))[0] : undefined;
}

/** After a run's writes. An object that only waited for those is on its way, although Kubernetes may take a while. */
export async function stillStuck(stuck: readonly StuckReport[], run: Run): Promise<readonly StuckReport[]> {
  const { graph, job } = run.inventory;
  const hasChanged =
    deletedBy(run).size > 0 || run.patches.some(({ action }) => action === "remove-finalizer");
  if (!hasChanged || job.signal.aborted) return stuck;
  return reportsOf(
    stuck.flatMap(({ object }) => graph.get(object.uid, object.name) ?? []),
    run,
  );
}

/** A Pod's `deletionTimestamp` is the end of its grace period, so the time that it was given doesn't count. */
function isOverdue({ deletedAt }: ScannedObject, { startedAt, inventory }: Run): boolean {
  return deletedAt !== undefined && startedAt - deletedAt >= inventory.job.policy.minAgeMs;
}

async function reportsOf(objects: readonly ScannedObject[], run: Run): Promise<StuckReport[]> {
  if (objects.length === 0) return [];
  // A Namespace may wait for an API whose Service is in another.
  if (objects.some(({ namespace }) => namespace === undefined)) await run.inventory.reach.widenAll();
  const waits = new Waits(run);
  const trails = new Trails(waits, deletedBy(run));
  const reports: StuckReport[] = [];
  for (const object of objects) {
    const message = await trails.messageFor(object);
    if (message === undefined || object.deletedAt === undefined) continue;
    const finalizers = await waits.finalizersOf(object);
    reports.push({ object: idOf(object), since: timestampOf(object.deletedAt), finalizers, message });
  }
  return reports;
}

/** A member that is terminating, or has a finalizer, may well stay. */
function deletedBy({ entries }: Run): Set<string> {
  const goes = ({ terminating, finalizers }: ScannedObject): boolean =>
    !terminating && finalizers.length === 0;
  return new Set(
    entries
      .filter(({ result }) => result.outcome === "deleted" || result.outcome === "gone")
      .flatMap(({ object, cascade }) => [object, ...cascade.filter(goes)])
      .map(objectKey),
  );
}
