import type { Surroundings } from "../../decide/deletion.ts";
import { kindsOf, type ScannedObject } from "../../model/scanned.ts";
import { isContainerKind } from "../../model/well-known.ts";
import type { BackupStore } from "../../ports/backup.ts";
import { isPlanned, membersOf, type PlanEntry, type Result } from "../plan/planner.ts";
import { unapprovedKind } from "../approval.ts";
import { recountCascades } from "../plan/departures.ts";
import { Removal } from "../plan/removal.ts";
import { stagesOf, type Cycle } from "../plan/stages.ts";
import { waitForFinalizer } from "../plan/unfinalized.ts";
import type { Inventory } from "../scan/inventory.ts";
import { demandOf, type Plan } from "../plan/plan.ts";
import { noteUnread } from "./called-off.ts";
import { deleteOrphan, STOPPED, type Writers } from "./delete.ts";
import { recheck, type Checks } from "./recheck.ts";
import { unrehearsable } from "./rehearsal.ts";
import { saveBackup } from "./save.ts";
import { StageReads } from "./sharing.ts";
import { Waves, type Turn } from "./waves.ts";

export interface Execution {
  readonly writers: Writers;
  /** The writers only pretend, so what they accept stays `planned`. */
  readonly isServerDryRun: boolean;
  readonly backup: BackupStore | undefined;
  /** Called as each deletion ends, whatever its outcome. */
  readonly onResult: (entry: PlanEntry) => void;
}

/** Runs the planned deletions in their order, and records each outcome in its entry. */
export async function runDeletions({ planner, entries }: Plan, execution: Execution): Promise<void> {
  const { writers, isServerDryRun, backup, onResult } = execution;
  const { inventory } = planner;
  const { job } = inventory;
  const planned = entries.filter(isPlanned);
  const due = new Set(planned.map(({ object }) => object.uid));
  const pretended = new Set<string>();
  const made = new Set<string>();
  const isGoing = ({ uid }: ScannedObject): boolean => pretended.has(uid);
  const wasMade = ({ uid }: ScannedObject): boolean => made.has(uid);
  const overLimit = cascadeBudget(planned, job.policy.maxCascade);
  const refusalOf = ({ object, approved }: PlanEntry, surroundings: Surroundings): Result | undefined => {
    const { members, volumes } = planner.along(object, surroundings);
    const removal = new Removal(inventory, "likely", ({ uid }) => due.has(uid));
    const cascade = members.filter((member) => removal.takes(member));
    const news = approved && unapprovedKind({ object, cascade, volumes }, approved, inventory.graph);
    if (news !== undefined)
      return { outcome: "skipped", message: `${news} would now go with it, which was not approved` };
    return waitForFinalizer(members, inventory) ?? overLimit(members);
  };
  const prepare: Checks["prepare"] = async (entry, surroundings) =>
    isServerDryRun
      ? unrehearsable(entry.object, planner.verifier)
      : (refusalOf(entry, surroundings) ??
        (backup && (await saveBackup(entry.object, membersOf(surroundings), inventory, backup))));
  const knownGaps = inventory.gaps.length;
  let done = 0;
  const run = async (entry: PlanEntry, checks: Checks): Promise<void> => {
    const result = await deleteOrphan(entry, checks, writers);
    const isPretence = isServerDryRun && ["planned", "deleted", "terminating"].includes(result.outcome);
    if (isPretence) pretended.add(entry.object.uid);
    if (isPretence || isMade(entry, result)) made.add(entry.object.uid);
    if (!isPretence || result.outcome === "planned") entry.result = result;
    if (result !== STOPPED) onResult(entry);
    job.onProgress?.({ step: "deleting", done: ++done, total: planned.length });
  };
  /** Each of a cycle goes on the others' promise, so those are judged again too, and one that stays ends it. */
  const runCycle = async (cycle: Cycle): Promise<void> => {
    const promised = new Map(cycle.map((entry) => [entry.object.uid, entry]));
    const trial: Checks = {
      planner,
      prepare: (entry, surroundings) => Promise.resolve(refusalOf(entry, surroundings)),
      isGoing,
      isDeleted: ({ uid, resourceVersion }) =>
        made.has(uid) || promised.get(uid)?.object.resourceVersion === resourceVersion,
    };
    const prepareInCycle: Checks["prepare"] = async (entry, surroundings) => {
      const refusal = await prepare(entry, surroundings);
      const isDeleted = (each: ScannedObject): boolean =>
        each.uid === entry.object.uid || trial.isDeleted(each);
      for (const other of promised.values()) {
        const checked = await recheck(other, { ...trial, isDeleted });
        const wouldGo =
          checked !== "stale" && "permit" in checked && (await isUnchanged(other.object, inventory));
        if (!wouldGo) promised.clear();
      }
      return refusal;
    };
    for (const entry of cycle) {
      promised.delete(entry.object.uid);
      await run(entry, { ...trial, prepare: prepareInCycle });
      if (!made.has(entry.object.uid)) promised.clear();
    }
  };
  for (const stage of stagesOf(planned)) {
    const reads = new StageReads(inventory);
    // One deletion of a cycle changes what the next must see, so those share nothing.
    const runOne = (cycle: Cycle, turn: Turn): Promise<void> =>
      cycle.length === 1 && cycle[0] !== undefined
        ? run(cycle[0], { planner, prepare, isGoing, isDeleted: wasMade, together: { turn, reads } })
        : runCycle(cycle);
    await new Waves(stage, runOne, { concurrency: job.concurrency, clock: job.source.clock }).run();
  }
  // A guard's listing that failed is a gap already.
  if (inventory.gaps.length === knownGaps) noteUnread(planned, inventory);
  recountCascades(entries, inventory);
}

/** Otherwise its DELETE will conflict: it may be marked, or have a new owner. */
async function isUnchanged(object: ScannedObject, { source }: Inventory): Promise<boolean> {
  const { kind, namespace, name, uid, resourceVersion } = object;
  const result = await source.get({ kind, namespace, name, detail: "metadata" });
  const now = result.status === "found" ? result.object.metadata : undefined;
  return now?.uid === uid && now.resourceVersion === resourceVersion;
}

/** A message names the finalizers, which may keep all under it for good. A Namespace's or CRD's contents go at once. */
function isMade({ object }: PlanEntry, { outcome, message }: Result): boolean {
  if (outcome !== "terminating") return outcome === "deleted";
  return message === undefined || kindsOf(object).some(isContainerKind);
}

/** A cascade may have grown since the plan. That is allowed for as long as the whole run stays within its limit. */
function cascadeBudget(
  planned: readonly PlanEntry[],
  limit: number,
): (cascade: readonly ScannedObject[]) => Result | undefined {
  const counted = new Set(
    planned.flatMap(({ object, members }) => [object, ...members].map(({ uid }) => uid)),
  );
  let room = Math.max(0, limit - demandOf(planned).cascade);
  return (cascade) => {
    const added = cascade.filter(({ uid }) => !counted.has(uid));
    if (added.length > room)
      return { outcome: "skipped", message: "what goes with it has grown past --max-cascade" };
    room -= added.length;
    for (const { uid } of added) counted.add(uid);
    return undefined;
  };
}
