import pMap from "p-map";
import type { PlannedPatch } from "../plan/patches.ts";
import type { Plan } from "../plan/plan.ts";
import type { Planner } from "../plan/planner.ts";
import { Verifier } from "../verify/verifier.ts";
import { STOPPED, type Writers } from "./delete.ts";
import { leftToReclaim } from "./leftovers.ts";
import { applyPatch, type Ending } from "./patch.ts";

export async function runPatches(
  { planner }: Plan,
  patches: readonly PlannedPatch[],
  writers: Writers,
): Promise<void> {
  const { inventory } = planner;
  const { signal, source, concurrency } = inventory.job;
  const verifier = new Verifier(inventory);
  const run = async (patch: PlannedPatch): Promise<void> => {
    const objection = signal.aborted ? undefined : await objectionTo(patch, planner, verifier);
    if (signal.aborted) Object.assign(patch, STOPPED);
    else if (objection !== undefined) Object.assign(patch, objection);
    else
      Object.assign(
        patch,
        await applyPatch(patch, {
          reader: inventory.source,
          writer: writers.cluster,
          now: source.clock.now(),
        }),
      );
  };
  await pMap(
    patches.filter(({ outcome }) => outcome === "planned"),
    run,
    { concurrency },
  );
}

/** The plan is old by now, so a write that rests on more than its own object reads that again. */
async function objectionTo(
  patch: PlannedPatch,
  planner: Planner,
  verifier: Verifier,
): Promise<Ending | undefined> {
  if (patch.action === "remove-finalizer") {
    const left = await leftToReclaim(patch, planner, verifier);
    return left === undefined ? undefined : { outcome: "waiting", message: left };
  }
  if (patch.action !== "mark") return undefined;
  const entry = await planner.decide(await new Verifier(planner.inventory).verify(patch.object));
  if (entry?.reason === "grace") return undefined;
  return {
    outcome: "skipped",
    message: `no longer due: ${entry?.message ?? "it is no orphan now"}`,
  };
}
