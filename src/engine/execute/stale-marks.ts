import pMap from "p-map";
import { bindingGroups, mayBeOwned } from "../../decide/ownership.ts";
import { isWanted } from "../plan/departures.ts";
import type { PlannedPatch } from "../plan/patches.ts";
import type { Plan } from "../plan/plan.ts";
import { Verifier } from "../verify/verifier.ts";

/** The grace marks whose owner came back, or that got a user, during the run. Left on, one would cut the next period short. */
export async function staleMarks({ planner, entries, patches }: Plan): Promise<PlannedPatch[]> {
  const { inventory } = planner;
  const { rules, concurrency, signal } = inventory.job;
  const verifier = new Verifier(inventory);
  const patched = new Set(
    patches.filter(({ action }) => action === "unmark").map(({ object }) => object.uid),
  );
  const spared = entries.filter(
    ({ object, result }) =>
      object.orphanedSince !== undefined &&
      (result.outcome === "skipped" || result.isUnread === true) &&
      !patched.has(object.uid),
  );
  const found = await pMap(
    spared,
    async ({ object, result }): Promise<PlannedPatch[]> => {
      if (signal.aborted) return [];
      const unmark: PlannedPatch = { action: "unmark", object, outcome: "planned" };
      if (result.isOwned === true) return [unmark];
      const ownership = await verifier.verify(object);
      if (mayBeOwned(bindingGroups(ownership, rules))) return [unmark];
      const entry = await planner.decide(ownership);
      return entry !== undefined && isWanted(entry) ? [unmark] : [];
    },
    { concurrency },
  );
  return found.flat();
}
