import { exceededLimits } from "../decide/limits.ts";
import { UsageError } from "../model/errors.ts";
import type { Graph } from "../model/graph.ts";
import type { CascadeReport, Change, ClusterId, ExceededLimit } from "../model/report.ts";
import type { ScannedObject } from "../model/scanned.ts";
import { counted } from "../model/text.ts";
import { cascadeOf, changeOf, clusterOf } from "./findings.ts";
import { hasSameGrounds } from "./execute/renewal.ts";
import type { Approved } from "./plan/entry.ts";
import { hasWrites, skipPatch, type PlannedPatch } from "./plan/patches.ts";
import { isPlanned, type PlanEntry } from "./plan/planner.ts";
import { compareObjects, demandOf, settle, type Plan } from "./plan/plan.ts";

interface ApprovedChange extends Pick<Change, "rule"> {
  readonly action: string;
  readonly object: { readonly uid: string };
}

/** All that is taken from a saved plan. It can only ever take writes away. */
export interface SavedPlan {
  readonly file: string;
  readonly cluster: Pick<ClusterId, "server" | "uid">;
  /** By UID, what was to go along with each. */
  readonly deletions: ReadonlyMap<string, Approved>;
  readonly changes: readonly ApprovedChange[];
}

const NOT_IN_PLAN = "it is not in the plan";
const NOT_SHOWN = "it was not in the plan that was shown";

/** By the UID of kube-system where both sides could read it, since URLs are reused and clusters have several. */
export function isSameCluster(a: SavedPlan["cluster"], b: SavedPlan["cluster"]): boolean {
  return a.uid !== undefined && b.uid !== undefined ? a.uid === b.uid : a.server === b.server;
}

/** Skips, in place, whatever the saved plan doesn't hold. The limits then count what is left. */
export async function narrowToSavedPlan(plan: Plan, saved: SavedPlan): Promise<void> {
  const { planner, entries, patches } = plan;
  const here = clusterOf(planner.inventory);
  if (!isSameCluster(here, saved.cluster)) {
    const which =
      here.server === saved.cluster.server
        ? `: the one at ${here.server} has another kube-system UID`
        : ` (${saved.cluster.server}), not for ${here.server}`;
    throw new UsageError(`${saved.file} is a plan for another cluster${which}.`);
  }
  const due = entries.filter(({ decision }) => decision === "delete");
  for (const entry of due.filter(isPlanned)) {
    const along = (entry.approved = saved.deletions.get(entry.object.uid));
    if (along !== undefined && !exceeds(entry, along, planner.inventory.graph)) continue;
    const message = along === undefined ? NOT_IN_PLAN : "more would go with it than the plan says";
    entry.result = { outcome: "skipped", message };
  }
  await settle(entries, planner);
  skipUnapproved(patches, saved.changes, NOT_IN_PLAN);
  Object.assign(plan, { limitsExceeded: limitsOn(plan, entries) });
  const lapsed = saved.deletions.size - due.filter(({ object }) => saved.deletions.has(object.uid)).length;
  if (lapsed === 0) return;
  planner.inventory.warnings.push(
    `${counted(lapsed, "deletion")} in ${saved.file} ${lapsed === 1 ? "is" : "are"} not due now. A plan only narrows a sweep: give it the same flags and config as the dry run.`,
  );
}

/** The new plan, cut down to what the user saw and agreed to. What they saw and is no longer due is said too. */
export async function narrowToShown(current: Plan, shown: Plan): Promise<Plan> {
  const { graph } = current.planner.inventory;
  const agreed = new Map(shown.entries.filter(isPlanned).map((entry) => [entry.object.uid, entry]));
  const entries = current.entries.map((entry): PlanEntry => {
    const seen = agreed.get(entry.object.uid);
    agreed.delete(entry.object.uid);
    const message = differenceBetween(entry, seen, graph);
    return message === undefined
      ? { ...entry, approved: seen && cascadeOf(seen) }
      : { ...entry, result: { outcome: "skipped", message } };
  });
  const message = current.planner.inventory.job.signal.aborted
    ? "the run stopped first"
    : "no longer due on the new scan";
  for (const seen of agreed.values()) entries.push({ ...seen, result: { outcome: "skipped", message } });
  entries.sort((a, b) => compareObjects(a.object, b.object));
  await settle(entries, current.planner);
  keepLeftOut(entries, shown.entries);
  const changes = shown.patches.filter(({ outcome }) => outcome !== "skipped").map(changeOf);
  skipUnapproved(current.patches, changes, NOT_SHOWN);
  keepWaiting(current.patches, shown.patches);
  const sizes = new Map([...shown.sizes, ...current.sizes]);
  return { ...current, entries, sizes, limitsExceeded: limitsOn(current, entries) };
}

/** What was shown as waiting for a later batch is reported so again. */
function keepLeftOut(entries: PlanEntry[], shown: readonly PlanEntry[]): void {
  const leftOut = new Map(shown.filter(({ isLeftOut }) => isLeftOut).map((each) => [each.object.uid, each]));
  for (const [index, entry] of entries.entries())
    if (entry.result.message === NOT_SHOWN) entries[index] = leftOut.get(entry.object.uid) ?? entry;
}

/** A yes to a waiting owner's labels is none to its release. */
function keepWaiting(current: readonly PlannedPatch[], shown: readonly PlannedPatch[]): void {
  const keyOf = ({ object, rule }: PlannedPatch): string => JSON.stringify([object.uid, rule]);
  const labelled = new Set(shown.filter(({ keepsMeanwhile }) => keepsMeanwhile).map(keyOf));
  for (const patch of current.filter((each) => each.outcome === "planned" && labelled.has(keyOf(each))))
    Object.assign(patch, { outcome: "waiting", keepsMeanwhile: true });
}

function differenceBetween(now: PlanEntry, seen: PlanEntry | undefined, graph: Graph): string | undefined {
  if (seen === undefined) return isPlanned(now) ? NOT_SHOWN : undefined;
  if (now.decision !== "delete") return "no longer due on the new scan";
  if (now.object.resourceVersion !== seen.object.resourceVersion && !hasSameGrounds(now, seen))
    return "it changed since it was shown, and now has another owner or rule";
  return exceeds(now, cascadeOf(seen), graph) ? "more would go with it than was shown" : undefined;
}

type Along = Pick<PlanEntry, "object" | "cascade" | "volumes">;

function exceeds(along: Along, approved: Approved, graph: Graph): boolean {
  const { count, kinds } = comparable(along, approved, graph);
  const isOver = Object.entries(kinds).some(([kind, number]) => number > approvedOf(kind, approved));
  return count > approved.count || isOver || unapprovedKind(along, approved, graph) !== undefined;
}

/** Pods come and go during a run, so just before a DELETE only a new kind or another volume counts. */
export function unapprovedKind(along: Along, approved: Approved, graph: Graph): string | undefined {
  const { kinds, volumes = [] } = comparable(along, approved, graph);
  const volume = volumes.find((name) => !approved.volumes?.includes(name));
  if (volume !== undefined) return `the volume ${volume}`;
  const kind = Object.keys(kinds).find((each) => approvedOf(each, approved) === 0);
  return kind && `a ${kind}`;
}

function approvedOf(kind: string, { count, kinds }: Approved): number {
  return kinds === undefined ? count : Object.hasOwn(kinds, kind) ? (kinds[kind] ?? 0) : 0;
}

function comparable({ object, cascade, volumes }: Along, approved: Approved, graph: Graph): CascadeReport {
  return cascadeOf({ cascade: asCountedBy(approved, object, cascade, graph), volumes });
}

/** Those of the members that the plan's maker knew to go along. */
function asCountedBy(
  approved: Approved | undefined,
  root: ScannedObject,
  members: readonly ScannedObject[],
  graph: Graph,
): readonly ScannedObject[] {
  if (approved?.lacksAttached !== true) return members;
  const known = new Set(graph.descendants([root], "attached").map(({ uid }) => uid));
  return members.filter(({ uid }) => known.has(uid));
}

/** A stale grace mark still comes off, since it would cut a later period short. */
function skipUnapproved(
  patches: readonly PlannedPatch[],
  approved: readonly ApprovedChange[],
  message: string,
): void {
  const keyOf = ({ action, object, rule }: ApprovedChange): string =>
    JSON.stringify([action, object.uid, rule]);
  const keys = new Set(approved.map(keyOf));
  for (const patch of patches) {
    const needsApproval = hasWrites(patch) && patch.action !== "unmark";
    if (needsApproval && !keys.has(keyOf(changeOf(patch)))) skipPatch(patch, message);
  }
}

function limitsOn({ planner: { inventory } }: Plan, entries: readonly PlanEntry[]): ExceededLimit[] {
  const planned = entries.filter(isPlanned).map(({ object, members, approved }) => ({
    object,
    members: asCountedBy(approved, object, members, inventory.graph),
  }));
  return exceededLimits(demandOf(planned), inventory.job.policy);
}
