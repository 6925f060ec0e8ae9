import { kindKey } from "../../model/kind.ts";
import { kindsOf } from "../../model/scanned.ts";
import { isNamespaceKind } from "../../model/well-known.ts";
import { guardReads } from "../../read/plan.ts";
import type { Inventory } from "../scan/inventory.ts";
import { isPlanned, type PlanEntry } from "./entry.ts";
import type { Place } from "./listing-pool.ts";
import { searchesFor } from "./users.ts";

/** What a plan's deletions will list of their cascades and of the protected kinds. It decides only who shares a listing. */
export function* expectedListings(plan: readonly PlanEntry[], { catalog }: Inventory): Iterable<Place> {
  for (const { object, members } of distinctDeletions(plan))
    yield* guardReads(object, members, catalog).filter(({ verb }) => verb === "list");
}

/** The same for their users. */
export function* expectedUsers(plan: readonly PlanEntry[], inventory: Inventory): Iterable<Place> {
  for (const { object, members } of distinctDeletions(plan)) {
    const emptied = new Set(kindsOf(object).some(isNamespaceKind) ? [object.name] : []);
    yield* searchesFor([object, ...members], emptied, inventory);
  }
}

/** Orphans of one kind in one namespace read the same, unless they take something along. */
function distinctDeletions(plan: readonly PlanEntry[]): Iterable<PlanEntry> {
  const keyOf = ({ object: { kind, namespace, uid }, members }: PlanEntry): string =>
    namespace === undefined || members.length > 0 ? uid : `${kindKey(kind)}/${namespace}`;
  const planned = plan.filter((entry) => isPlanned(entry) && entry.object.external === undefined);
  return new Map(planned.map((entry) => [keyOf(entry), entry])).values();
}
