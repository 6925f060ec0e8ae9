import { progressOf, PROGRESS, type RuleDecision } from "../../decide/decide.ts";
import type { Keeper } from "../../decide/deletion.ts";
import { objectKey, type ScannedObject } from "../../model/scanned.ts";
import type { Inventory } from "../scan/inventory.ts";
import { isGoing, isPlanned, type PlanEntry } from "./entry.ts";
import { Removal } from "./removal.ts";

/** The other deletions that take an orphan's keeper away first. Undefined if it stays. */
export type Departures = (keeper: Keeper, orphan: ScannedObject) => readonly ScannedObject[] | undefined;

export function departuresWith(
  isDeleted: (object: ScannedObject) => boolean,
  inventory: Inventory,
): Departures {
  const removal = new Removal(inventory, "prompt", isDeleted);
  return ({ by }, orphan) => {
    // The guards of a Namespace or CRD have passed all of its contents, and those go in any case.
    const container = inventory.graph.containersOf(orphan).find(isDeleted);
    return removal.causesOf(by) ?? (container && [container]);
  };
}

/**
 * Holds each orphan whose keeper stays. A keeper's deletion counts if it is as far along as the orphan's own, so
 * that a Deployment and its Secret start their grace period together. It only ever holds more, and may be called again.
 */
export function holdWhatIsKept(entries: readonly PlanEntry[], inventory: Inventory): void {
  const live = entries.filter(({ result }) => result.outcome !== "skipped");
  if (live.every(({ keeping }) => keeping === undefined)) return;
  for (const step of [PROGRESS.report, PROGRESS.grace, PROGRESS.delete]) {
    for (const [entry, { staying, causes, decided }] of judgeAt(step, live, inventory)) {
      const { keeping } = entry;
      if (step === PROGRESS.grace) entry.isWanted = isWanted(entry, decided);
      if (keeping === undefined || Math.max(keeping.bestProgress, PROGRESS.report) !== step) continue;
      entry.goesAfter = keeping.decideWith(keeping.keepers).decision === "delete" ? [] : causes;
      if (decided.decision !== "delete") entry.result = { outcome: "none" };
      Object.assign(entry, { remedy: undefined }, decided, { keepers: staying });
    }
  }
}

interface Judged {
  readonly staying: readonly Keeper[];
  /** The deletions that take its other keepers away. */
  readonly causes: readonly ScannedObject[];
  readonly decided: RuleDecision;
}

/** Drops each orphan that a keeper holds back from this step, then each that this one keeps, and so on. */
function judgeAt(step: number, entries: readonly PlanEntry[], inventory: Inventory): Map<PlanEntry, Judged> {
  const reaches = (entry: PlanEntry): boolean =>
    step === PROGRESS.delete ? isPlanned(entry) : !entry.suspect.advisory && bestProgressOf(entry) >= step;
  const going = new Set(entries.filter(reaches).map(({ object }) => objectKey(object)));
  const judged = new Map<PlanEntry, Judged>();
  for (let size = Infinity; going.size < size;) {
    size = going.size;
    const departures = departuresWith((object) => going.has(objectKey(object)), inventory);
    for (const entry of entries) {
      const { object, keeping } = entry;
      if (keeping === undefined) continue;
      const causes = keeping.keepers.map((keeper) => departures(keeper, object));
      const staying = keeping.keepers.filter((_, index) => causes[index] === undefined);
      const decided = keeping.decideWith(staying);
      judged.set(entry, { staying, causes: causes.flatMap((each) => each ?? []), decided });
      if (progressOf(decided) < step) going.delete(objectKey(object));
    }
  }
  return judged;
}

/** Only its keepers hold it back from a grace period. */
export function isWanted(entry: PlanEntry, decided: RuleDecision = entry): boolean {
  return progressOf(decided) < PROGRESS.grace && bestProgressOf(entry) >= PROGRESS.grace;
}

function bestProgressOf(entry: PlanEntry): number {
  return entry.keeping?.bestProgress ?? progressOf(entry);
}

/** Counts a child whose owners are several of these deletions, and no longer one whose other owner was spared. */
export function recountCascades(entries: readonly PlanEntry[], inventory: Inventory): void {
  const going = entries.filter(isGoing);
  const keys = new Set(going.map(({ object }) => objectKey(object)));
  const removal = new Removal(inventory, "likely", (object) => keys.has(objectKey(object)));
  for (const entry of going.filter(
    ({ cascade, members }) => members.length > cascade.length || members.some(isShared),
  ))
    entry.cascade = entry.members.filter((member) => removal.takes(member));
}

function isShared({ references }: ScannedObject): boolean {
  return references.length > 1;
}
