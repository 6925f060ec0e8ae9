import type { Surroundings } from "../../decide/deletion.ts";
import { EXTERNAL_KIND, objectKey, type ScannedObject } from "../../model/scanned.ts";
import { GUARDS_LIFETIME_MS, Permit, SHARED_LISTING_LIFETIME_MS } from "../../proof/permit.ts";
import type { ShareListing } from "../../read/shared-listings.ts";
import { departuresWith } from "../plan/departures.ts";
import { reasonToWait } from "../plan/ordering.ts";
import { membersOf, type PlanEntry, type Planner, type Result } from "../plan/planner.ts";
import { Verifier } from "../verify/verifier.ts";
import { calledOff } from "./called-off.ts";
import { refreshAround, type Refreshed } from "./refresh.ts";
import { CHANGED, kindsMissingFrom } from "./renewal.ts";
import { gainsByWave, type StageReads } from "./sharing.ts";
import type { Turn } from "./waves.ts";

export interface Confirmation {
  readonly permit: Permit;
  readonly entry: PlanEntry;
  /** The end of its shared listings' second, by the monotonic clock. Infinity if it shares none. */
  readonly sharedUntil: number;
}

export interface Checks {
  readonly planner: Planner;
  /** What a server dry run pretends to have removed. */
  readonly isGoing: (object: ScannedObject) => boolean;
  /** The deletions that this run has made, and those that go together with this one. */
  readonly isDeleted: (object: ScannedObject) => boolean;
  /** Slow work on the cascade as it is now, such as a backup. A result stops the deletion. */
  readonly prepare: (planned: PlanEntry, surroundings: Surroundings) => Promise<Result | undefined>;
  /** Left out, it shares no listing of its owners, its lookups or `after` with another deletion. */
  readonly together?: { readonly turn: Turn; readonly reads: StageReads } | undefined;
}

/** What the guards and `after` have read around one deletion. */
interface Guarded extends Pick<Refreshed, "covers"> {
  readonly surroundings: Surroundings;
  /** What their ten seconds count from, by the monotonic clock. */
  readonly readAt: number;
}

/** The end of a deletion's slow work. */
interface Ready {
  readonly at: number;
  /** Set in a wave. It offers the listings that have started since. */
  readonly share?: ShareListing | undefined;
}

/** After a wait in a wave, older reads leave too little time for a listing and its second. */
const OVERSLEPT_MS = GUARDS_LIFETIME_MS - 2 * SHARED_LISTING_LIFETIME_MS;

/**
 * Judges a planned deletion again, on new reads. The owners are read last, so that as little time as
 * possible lies between their absence and the DELETE. `stale`: the reads aged too fast, and another try may do.
 */
export async function recheck(planned: PlanEntry, checks: Checks): Promise<Confirmation | Result | "stale"> {
  const { planner, prepare, together } = checks;
  const { signal, source } = planner.inventory.job;
  const ageOf = ({ readAt }: Guarded): number => source.clock.monotonic() - readAt;

  let guarded = await readGuards(planned, checks);
  if ("outcome" in guarded) return guarded;
  const prepared = guarded.surroundings;
  const refusal = await prepare(planned, prepared);
  if (refusal !== undefined) return refusal;

  // Only a deletion that misses its wave comes round again.
  for (;;) {
    if (ageOf(guarded) > GUARDS_LIFETIME_MS / 2) {
      guarded = await readGuards(planned, checks);
      if ("outcome" in guarded) return guarded;
      if (hasGrown(prepared, guarded.surroundings)) return "stale";
    }
    // Another deletion's listing may have added a member since this one's reads.
    if (!membersOf(guarded.surroundings).every(guarded.covers)) return "stale";
    if (together?.turn.mayJoin() !== true || !gainsByWave(planned, planner.inventory))
      return confirm(planned, checks, guarded);

    const { turn, reads } = together;
    const ready = { at: source.clock.monotonic(), share: reads.listings.fromNow() };
    const hasCompany = await turn.join();
    if (signal.aborted) return "stale";
    if (ageOf(guarded) > OVERSLEPT_MS) {
      turn.overslept();
      continue;
    }
    const checked = await confirm(planned, checks, guarded, hasCompany ? ready : undefined);
    if (checked !== "stale") return checked;
    turn.missed();
  }
}

/** A result if it must wait under `after`. */
async function readGuards(planned: PlanEntry, checks: Checks): Promise<Guarded | Result> {
  const { planner, together } = checks;
  const { clock } = planner.inventory.job.source;
  let order = await askOrder(planned, checks);
  if ("outcome" in order) return order;
  const { endedAt, covers } = await refreshAround(planned.object, planner, planned.changedAt);
  const verifier = new Verifier(planner.inventory, false, together?.reads.forCascades);
  const surroundings = await planner.surroundings.around(planned.object, verifier);
  // Either may be the slow one.
  if (clock.monotonic() - order.readAt > GUARDS_LIFETIME_MS / 2) order = await askOrder(planned, checks);
  return "outcome" in order ? order : { surroundings, covers, readAt: Math.min(endedAt, order.readAt) };
}

/** A result if it must wait under `after`. Otherwise, what the age of its listings counts from. */
async function askOrder(
  { object, suspect: { groups } }: PlanEntry,
  { planner, isGoing, together }: Checks,
): Promise<Result | Pick<Guarded, "readAt">> {
  if (!groups.some(({ status }) => status.rule?.after.length)) return { readAt: Infinity };
  const { verifier = new Verifier(planner.inventory), ageMs = 0 } = together?.reads.forOrdering() ?? {};
  const wait = await reasonToWait(object, groups, verifier, isGoing);
  if (wait !== undefined) return { outcome: "waiting", message: wait };
  return { readAt: planner.inventory.job.source.clock.monotonic() - ageMs };
}

/** Reads the owners and the lookups, and decides. */
async function confirm(
  planned: PlanEntry,
  { planner, isDeleted }: Checks,
  { surroundings, readAt: guardsReadAt }: Guarded,
  ready?: Ready,
): Promise<Confirmation | Result | "stale"> {
  const { object } = planned;
  const { inventory } = planner;
  const now = (): number => inventory.job.source.clock.monotonic();
  const change = await recheckItem(object, planner);
  if (change !== undefined) return change;

  // The cascade may share an owner or a lookup with it, and that answer is older than the slow work.
  const readyAt = ready?.at ?? now();
  const verifier = new Verifier(inventory, false, ready?.share);
  const listed = inventory.graph.find(object.kind, object.namespace, object.name);
  const newest =
    listed?.uid === object.uid && listed.resourceVersion === object.resourceVersion ? listed : object;
  if (kindsMissingFrom(newest, inventory).length > 0) return CHANGED;
  await verifier.lookAhead(newest);
  const ownership = await verifier.verify(newest);
  const departures = departuresWith((each) => each.uid === object.uid || isDeleted(each), inventory);
  const entry = await planner.decide(ownership, surroundings, (keeper) => !departures(keeper, object));
  planned.keepers = entry?.keepers ?? [];
  const { lacksRead, sharedListingEndedAt } = verifier.round;
  if (entry?.decision !== "delete") return calledOff(ownership, entry, lacksRead);
  const verdicts = entry.suspect.groups.flatMap(({ owners }) => owners.map(({ verdict }) => verdict));
  const permit = Permit.grant({ object, verdicts, guardsReadAt, readyAt, sharedListingEndedAt, now });
  const sharedUntil = sharedListingEndedAt + SHARED_LISTING_LIFETIME_MS;
  return permit === undefined ? "stale" : { permit, entry, sharedUntil };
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
