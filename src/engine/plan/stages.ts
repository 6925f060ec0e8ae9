import type { OwnerGroup } from "../../decide/ownership.ts";
import { objectKey } from "../../model/scanned.ts";
import { append } from "../../proof/name-index.ts";
import type { PlanEntry } from "./entry.ts";

/** One deletion, or several that use one another. */
export type Cycle = readonly PlanEntry[];

/** The order of deletions: by the rules' `after`, and a user before what it uses. One stage's may run at once. */
export function stagesOf(planned: readonly PlanEntry[]): Cycle[][] {
  const byKey = new Map(planned.map((entry) => [objectKey(entry.object), entry]));
  const earlier = new Map<PlanEntry, Set<PlanEntry>>();
  for (const entry of planned.filter(({ goesAfter = [] }) => goesAfter.length > 0)) {
    const reached = new Set([entry]);
    for (const { goesAfter = [] } of reached) {
      for (const other of goesAfter) reached.add(byKey.get(objectKey(other)) ?? entry);
    }
    earlier.set(entry, reached);
  }
  // A deletion has more before it than any of those has, unless the two are in one cycle.
  const stages = new Map<number, Cycle[]>();
  const placed = new Set<PlanEntry>();
  for (const entry of planned) {
    if (placed.has(entry)) continue;
    const before = [...(earlier.get(entry) ?? [entry])];
    const cycle = before.filter((other) => other === entry || earlier.get(other)?.has(entry));
    for (const member of cycle) placed.add(member);
    const wave = before.reduce((last, { suspect }) => Math.max(last, waveOf(suspect.groups)), 0);
    append(stages, wave * (planned.length + 1) + before.length, cycle);
  }
  return [...stages].sort(([a], [b]) => a - b).map(([, cycles]) => cycles);
}

function waveOf(groups: readonly OwnerGroup[]): number {
  return Math.max(0, ...groups.map(({ status }) => status.wave));
}
