import { guardReads } from "../../read/plan.ts";
import type { ScannedObject } from "../../model/scanned.ts";
import { failedNear } from "../plan/blind-spots.ts";
import type { Planner } from "../plan/planner.ts";
import { RECENT_MS } from "../../read/cache.ts";

/** A long sweep outlives its scan, so each deletion reads again what its guards depend on. Gives the round's end. */
export async function refreshAround(
  root: ScannedObject,
  { inventory, surroundings }: Planner,
): Promise<number> {
  const cascade = root.external === undefined ? inventory.graph.descendants([root]) : [];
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
  const last = endings.reduce((latest, { endedAt }) => Math.max(latest, endedAt), -Infinity);
  // An item in no namespace has nothing to read.
  return reads.length === 0 ? inventory.job.source.clock.monotonic() : last;
}
