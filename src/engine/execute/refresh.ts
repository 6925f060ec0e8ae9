import { kindKey } from "../../model/kind.ts";
import { GUARDS_LIFETIME_MS } from "../../proof/permit.ts";
import { guardReads } from "../../read/plan.ts";
import { kindsOf, type ScannedObject } from "../../model/scanned.ts";
import { CLAIM, isContainerKind, isKind } from "../../model/well-known.ts";
import { failedNear } from "../plan/blind-spots.ts";
import type { Planner } from "../plan/planner.ts";
import { RECENT_MS } from "../../read/cache.ts";
import { ReadTimes } from "../../read/read-times.ts";

/** Reads may be this old when their round ends. The rest of their lifetime is for the reads of the owners. */
const ROUND_MS = GUARDS_LIFETIME_MS / 2;
/** A round with no such pause is long for its many reads, and a second one would leave them as old. */
const LULL_MS = 1000;

export interface Refreshed {
  /** What the ten seconds count from, by the monotonic clock. */
  readonly endedAt: number;
  /** False for a member that the round did not read around. */
  readonly covers: (member: ScannedObject) => boolean;
}

/**
 * A long sweep outlives its scan, so each deletion reads again what its guards depend on. A round is as old as its
 * oldest read. Only one that is too long for that without a stall, as under a low `--qps`, counts from its end.
 */
export async function refreshAround(
  root: ScannedObject,
  planner: Planner,
  changedAt = -Infinity,
): Promise<Refreshed> {
  const { source, signal } = planner.inventory.job;
  const { clock } = source;
  let round = await readRound(root, planner);
  // A change may be the trace of a new user, as when the scheduler picks a claim's node. Older reads have to expire.
  while (round.times.firstStart <= changedAt && !signal.aborted) {
    await clock.sleep(RECENT_MS, signal);
    round = await readRound(root, planner);
  }
  // One slow listing leaves the quick ones old. A second round shares the slow one, and repeats those.
  const now = clock.monotonic();
  if (now - round.times.oldest > ROUND_MS && round.times.longestLull(now) > LULL_MS)
    round = await readRound(root, planner);
  const { oldest, newest } = round.times;
  const isLong = newest - oldest > ROUND_MS && round.times.longestLull(newest) <= ROUND_MS;
  // An item in no namespace has nothing to read.
  const endedAt = Math.min(clock.monotonic(), isLong ? newest : oldest);
  return { endedAt, covers: round.covers };
}

async function readRound(
  root: ScannedObject,
  planner: Planner,
): Promise<Pick<Refreshed, "covers"> & { readonly times: ReadTimes }> {
  const { inventory, surroundings } = planner;
  const cascadeNow = (): ScannedObject[] =>
    root.external === undefined ? inventory.graph.descendants([root]) : [];
  const cascade = cascadeNow();
  const reads = guardReads(root, cascade, inventory.catalog);
  const listings = [...reads.filter(({ verb }) => verb === "list"), ...failedNear(root, cascade, inventory)];
  const times = new ReadTimes();
  const reread = (name: string): Promise<void> =>
    inventory.cache
      .share(`namespace ${name}`, RECENT_MS, () => surroundings.namespaces.reread(name))
      .then(times.note);
  await Promise.all([
    ...reads.filter((read) => read.verb === "get").map(({ name }) => reread(name)),
    surroundings.relist(listings, times),
    root.external === undefined && surroundings.rereadUsers(root, times),
  ]);
  // A new descendant may bring a kind or a Namespace that this round has not read.
  const places = new Set(cascade.map(placeKey));
  const covers = (member: ScannedObject): boolean => places.has(placeKey(member));
  return cascadeNow().every(covers) ? { times, covers } : readRound(root, planner);
}

/** Each Namespace and CRD has contents of its own to read, and each claim a volume. */
function placeKey(object: ScannedObject): string {
  const { kind, namespace = "", uid } = object;
  const hasOwnReads = isKind(kind, CLAIM) || kindsOf(object).some(isContainerKind);
  return `${kindKey(kind)}/${namespace}/${hasOwnReads ? uid : ""}`;
}
