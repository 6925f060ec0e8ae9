import type { Surroundings } from "../../decide/deletion.ts";
import { EXTERNAL_KIND, objectKey, type ScannedObject } from "../../model/scanned.ts";
import { GUARDS_LIFETIME_MS, Permit } from "../../proof/permit.ts";
import { departuresWith } from "../plan/departures.ts";
import { reasonToWait } from "../plan/ordering.ts";
import { membersOf, type PlanEntry, type Planner, type Result } from "../plan/planner.ts";
import { Verifier } from "../verify/verifier.ts";
import { calledOff } from "./called-off.ts";
import { refreshAround } from "./refresh.ts";

export interface Confirmation {
  readonly permit: Permit;
  readonly entry: PlanEntry;
}

export interface Checks {
  readonly planner: Planner;
  /** What a server dry run pretends to have removed. */
  readonly isGoing: (object: ScannedObject) => boolean;
  /** The deletions that this run has made, and those that go together with this one. */
  readonly isDeleted: (object: ScannedObject) => boolean;
  /** Slow work on the cascade as it is now, such as a backup. A result stops the deletion. */
  readonly prepare: (planned: PlanEntry, surroundings: Surroundings) => Promise<Result | undefined>;
}

/**
 * Judges a planned deletion again, on new reads. The owners are read last, so that as little time as
 * possible lies between their absence and the DELETE. `stale`: the reads aged too fast, and another try may do.
 */
export async function recheck(planned: PlanEntry, checks: Checks): Promise<Confirmation | Result | "stale"> {
  const { planner, isGoing, isDeleted, prepare } = checks;
  const { object } = planned;
  const { clock } = planner.inventory.job.source;
  const early = new Verifier(planner.inventory);

  let refreshed = await refreshAround(object, planner);
  let surroundings = await planner.surroundings.around(object, early);
  const wait = await reasonToWait(object, planned.suspect.groups, early, isGoing);
  if (wait !== undefined) return { outcome: "waiting", message: wait };
  const refusal = await prepare(planned, surroundings);
  if (refusal !== undefined) return refusal;

  if (clock.monotonic() - refreshed.endedAt > GUARDS_LIFETIME_MS / 2) {
    const prepared = surroundings;
    refreshed = await refreshAround(object, planner);
    surroundings = await planner.surroundings.around(object, new Verifier(planner.inventory));
    if (hasGrown(prepared, surroundings)) return "stale";
  }
  // Another deletion's listing may have added a member since this one's reads.
  if (!membersOf(surroundings).every(refreshed.covers)) return "stale";
  const change = await recheckItem(object, planner);
  if (change !== undefined) return change;

  // The cascade may share an owner or a lookup with it, and that answer is older than the slow work.
  const readyAt = clock.monotonic();
  const verifier = new Verifier(planner.inventory);
  // A listing since the scan may have shown it under a second kind, with that kind's rules.
  const listed = planner.inventory.graph.find(object.kind, object.namespace, object.name);
  const newest =
    listed?.uid === object.uid && listed.resourceVersion === object.resourceVersion ? listed : object;
  await verifier.lookAhead(newest);
  const ownership = await verifier.verify(newest);
  const departures = departuresWith((each) => each.uid === object.uid || isDeleted(each), planner.inventory);
  const entry = await planner.decide(ownership, surroundings, (keeper) => !departures(keeper, object));
  planned.keepers = entry?.keepers ?? [];
  if (entry?.decision !== "delete") return calledOff(ownership, entry, verifier.round.lacksRead);
  const verdicts = entry.suspect.groups.flatMap(({ owners }) => owners.map(({ verdict }) => verdict));
  const guardsReadAt = refreshed.endedAt;
  const permit = Permit.grant({ object, verdicts, guardsReadAt, readyAt, now: () => clock.monotonic() });
  return permit === undefined ? "stale" : { permit, entry };
}

function hasGrown(before: Surroundings, after: Surroundings): boolean {
  const known = new Set(membersOf(before).map(objectKey));
  return membersOf(after).some((object) => !known.has(objectKey(object)));
}

/** An adapter takes no preconditions, so its `get` stands in for them. */
async function recheckItem(item: ScannedObject, { inventory }: Planner): Promise<Result | undefined> {
  if (item.external === undefined) return undefined;
  const source = inventory.sourceOf(item.external.adapter);
  const result = await source.get({ kind: EXTERNAL_KIND, name: item.name, detail: "full" });
  if (result.status === "failed") return { outcome: "failed", message: result.why };
  if (result.status === "absent") return { outcome: "gone" };
  const { uid, resourceVersion } = result.object.metadata;
  return uid === item.uid && resourceVersion === item.resourceVersion
    ? undefined
    : { outcome: "skipped", message: "it changed since it was listed" };
}
