import { kindKey } from "../../model/kind.ts";
import { guardReads } from "../../read/plan.ts";
import type { ScannedObject } from "../../model/scanned.ts";
import { failedNear } from "../plan/blind-spots.ts";
import type { Planner } from "../plan/planner.ts";
import { RECENT_MS } from "../../read/cache.ts";

/** A long sweep outlives its scan, so each deletion reads again what its guards depend on. Gives the round's end. */
export async function refreshAround(root: ScannedObject, planner: Planner): Promise<number> {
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
  ]);
  // A new descendant may bring a kind or a Namespace that this round has not read.
  const places = new Set(cascade.map(placeKey));
  if (cascadeNow().some((object) => !places.has(placeKey(object)))) return refreshAround(root, planner);
  const last = endings.reduce((latest, { endedAt }) => Math.max(latest, endedAt), -Infinity);
  // An item in no namespace has nothing to read.
  return reads.length === 0 ? inventory.job.source.clock.monotonic() : last;
}

function placeKey({ kind, namespace = "" }: ScannedObject): string {
  return `${kindKey(kind)}/${namespace}`;
}
