import { progressOf, PROGRESS } from "../../decide/decide.ts";
import type { Keeper } from "../../decide/deletion.ts";
import { objectKey, type ScannedObject } from "../../model/scanned.ts";
import type { Inventory } from "../scan/inventory.ts";
import { isPlanned, type PlanEntry } from "./entry.ts";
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
 * Holds each orphan whose keeper stays, then each that this one keeps in turn, and so on. What is left are orphans
 * that only one another keep. A keeper's deletion counts if it is as far along as the orphan's own, so that a
 * Deployment and its Secret start their grace period together. It only ever holds more, and may be called again.
 */
export function holdWhatIsKept(entries: readonly PlanEntry[], inventory: Inventory): void {
  const kept = entries.filter(({ keeping, result }) => keeping !== undefined && result.outcome !== "skipped");
  if (kept.length === 0) return;
  const byKey = new Map(entries.map((entry) => [objectKey(entry.object), entry]));
  const reaches = (progress: number) => (object: ScannedObject) => {
    const entry = byKey.get(objectKey(object));
    if (entry === undefined || entry.suspect.advisory || entry.result.outcome === "skipped") return false;
    return progress === PROGRESS.delete ? isPlanned(entry) : progressOf(entry) >= progress;
  };
  for (let isChanging = true; isChanging;) {
    isChanging = false;
    const departures = Object.values(PROGRESS).map((progress) =>
      departuresWith(reaches(Math.max(progress, PROGRESS.report)), inventory),
    );
    for (const entry of kept) {
      const { object, keeping } = entry;
      if (keeping === undefined) continue;
      const causes = keeping.keepers.map((keeper) => departures[keeping.bestProgress]?.(keeper, object));
      const isDueAnyway = keeping.decideWith(keeping.keepers).decision === "delete";
      entry.goesAfter = isDueAnyway ? [] : causes.flatMap((each) => each ?? []);
      const staying = keeping.keepers.filter((_, index) => causes[index] === undefined);
      if (staying.length === entry.keepers.length) continue;
      const decided = keeping.decideWith(staying);
      isChanging ||= progressOf(decided) !== progressOf(entry);
      if (decided.decision !== "delete") entry.result = { outcome: "none" };
      Object.assign(entry, { remedy: undefined }, decided, { keepers: staying });
    }
  }
}

/** Counts a child whose owners are several of these deletions, and no longer one whose other owner was spared. */
export function recountCascades(entries: readonly PlanEntry[], inventory: Inventory): void {
  const going = entries.filter(({ result }) =>
    ["planned", "deleted", "terminating"].includes(result.outcome),
  );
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
