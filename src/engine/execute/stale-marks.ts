import pMap from "p-map";
import { bindingGroups, mayBeOwned } from "../../decide/ownership.ts";
import type { PlannedPatch } from "../plan/patches.ts";
import type { Plan } from "../plan/plan.ts";
import { Verifier } from "../verify/verifier.ts";

/** The grace marks whose owner came back during the run. Left on, one would cut the next period short. */
export async function staleMarks({
  planner: { inventory },
  entries,
  patches,
}: Plan): Promise<PlannedPatch[]> {
  const { rules, concurrency, signal } = inventory.job;
  const verifier = new Verifier(inventory);
  const patched = new Set(
    patches.filter(({ action }) => action === "unmark").map(({ object }) => object.uid),
  );
  const spared = entries.filter(
    ({ object, result }) =>
      object.orphanedSince !== undefined && result.outcome === "skipped" && !patched.has(object.uid),
  );
  const found = await pMap(
    spared,
    async ({ object }): Promise<PlannedPatch[]> => {
      const groups = signal.aborted ? [] : bindingGroups(await verifier.verify(object), rules);
      return mayBeOwned(groups) ? [{ action: "unmark", object, outcome: "planned" }] : [];
    },
    { concurrency },
  );
  return found.flat();
}
