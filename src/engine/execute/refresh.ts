import { kindKey } from "../../model/kind.ts";
import { GUARDS_LIFETIME_MS } from "../../proof/permit.ts";
import { guardReads } from "../../read/plan.ts";
import { kindsOf, type ScannedObject } from "../../model/scanned.ts";
import { CLAIM, isContainerKind, isKind } from "../../model/well-known.ts";
import { failedNear } from "../plan/blind-spots.ts";
import type { Planner } from "../plan/planner.ts";
import { RECENT_MS } from "../../read/cache.ts";

export interface Refreshed {
  /** The end of the round, by the monotonic clock. */
  readonly endedAt: number;
  /** False for a member that the round did not read around. */
  readonly covers: (member: ScannedObject) => boolean;
}

/** A long sweep outlives its scan, so each deletion reads again what its guards depend on. */
export async function refreshAround(root: ScannedObject, planner: Planner): Promise<Refreshed> {
  const { clock } = planner.inventory.job.source;
  const startedAt = clock.monotonic();
  const refreshed = await readRound(root, planner);
  // One slow listing leaves the quick ones old. A second round shares the slow one, and repeats those.
  return clock.monotonic() - startedAt > GUARDS_LIFETIME_MS / 2 ? readRound(root, planner) : refreshed;
}

async function readRound(root: ScannedObject, planner: Planner): Promise<Refreshed> {
  const { inventory, surroundings } = planner;
  const cascadeNow = (): ScannedObject[] =>
    root.external === undefined ? inventory.graph.descendants([root]) : [];
  const cascade = cascadeNow();
  const reads = guardReads(root, cascade, inventory.catalog);
  const listings = [...reads.filter(({ verb }) => verb === "list"), ...failedNear(root, cascade, inventory)];
  const endings = await Promise.all([
    ...reads.flatMap((read) =>
      read.verb === "get"
        ? inventory.cache.share(`namespace ${read.name}`, RECENT_MS, () =>
            surroundings.namespaces.reread(read.name),
          )
        : [],
    ),
    surroundings.relist(listings, RECENT_MS),
    ...(root.external === undefined ? [surroundings.rereadUsers(root)] : []),
  ]);
  // A new descendant may bring a kind or a Namespace that this round has not read.
  const places = new Set(cascade.map(placeKey));
  const covers = (member: ScannedObject): boolean => places.has(placeKey(member));
  if (!cascadeNow().every(covers)) return readRound(root, planner);
  const last = endings.reduce((latest, { endedAt }) => Math.max(latest, endedAt), -Infinity);
  // An item in no namespace has nothing to read.
  return { endedAt: reads.length === 0 ? inventory.job.source.clock.monotonic() : last, covers };
}

/** Each Namespace and CRD has contents of its own to read, and each claim a volume. */
function placeKey(object: ScannedObject): string {
  const { kind, namespace = "", uid } = object;
  const hasOwnReads = isKind(kind, CLAIM) || kindsOf(object).some(isContainerKind);
  return `${kindKey(kind)}/${namespace}/${hasOwnReads ? uid : ""}`;
}
