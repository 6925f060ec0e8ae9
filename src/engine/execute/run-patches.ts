import pMap from "p-map";
import { digestOfOwners } from "../../decide/grace-guard.ts";
import { describe } from "../../model/scanned.ts";
import { describeRest, describeWait } from "../plan/owner-items.ts";
import { hasWrites, type PlannedPatch } from "../plan/patches.ts";
import type { Plan } from "../plan/plan.ts";
import type { Planner } from "../plan/planner.ts";
import { Verifier } from "../verify/verifier.ts";
import { STOPPED, type Writers } from "./delete.ts";
import { keepForGood, leftoversOf } from "./leftovers.ts";
import { applyPatch, type Ending, MAX_ATTEMPTS, OUTDATED } from "./patch.ts";
import { CHANGED, readAgain } from "./renewal.ts";

export async function runPatches(
  { planner }: Plan,
  patches: readonly PlannedPatch[],
  writers: Writers,
): Promise<void> {
  const { inventory } = planner;
  const verifier = new Verifier(inventory);
  const run = async (patch: PlannedPatch): Promise<void> => {
    let ending = await runPatch(patch, planner, verifier, writers);
    // Only a mark rests on the version that was judged, which an orphan that is renewed never keeps.
    for (let attempt = 1; ending.message === OUTDATED && attempt < MAX_ATTEMPTS; attempt++) {
      const object = await readAgain(patch.object, inventory);
      if (object === CHANGED) continue;
      if ("outcome" in object) ending = { outcome: "skipped", message: object.message ?? "it is gone" };
      else if (!inventory.scope.includes(object)) break;
      else ending = await runPatch({ ...patch, object }, planner, verifier, writers);
    }
    Object.assign(patch, { outcome: ending.outcome, message: ending.message });
  };
  await pMap(patches.filter(hasWrites), run, { concurrency: inventory.job.concurrency });
}

async function runPatch(
  patch: PlannedPatch,
  planner: Planner,
  verifier: Verifier,
  writers: Writers,
): Promise<Ending> {
  const { source: reader, job } = planner.inventory;
  const hasStopped = (): boolean => job.signal.aborted;
  const stopped = { outcome: "skipped", message: STOPPED.message } as const;
  if (hasStopped()) return stopped;
  const prepared = await prepare(patch, planner, verifier, writers);
  if (hasStopped()) return stopped;
  if (prepared.outcome !== "planned") return prepared;
  const ending = await applyPatch(patch, { reader, writer: writers.cluster, now: job.source.clock.now() });
  const message = [ending.message, prepared.message].filter(Boolean).join("; ");
  return { outcome: ending.outcome, message: message === "" ? undefined : message };
}

/** The plan is old by now, so a write that rests on more than its own object reads that again. `planned` lets it go on. */
async function prepare(
  patch: PlannedPatch,
  planner: Planner,
  verifier: Verifier,
  { external }: Writers,
): Promise<Ending> {
  if (patch.action === "remove-finalizer") {
    const { items: all, wait } = await leftoversOf(patch, planner, verifier);
    // The plan of a waiting owner judged, and named, only the items in scope.
    const { scope } = planner.inventory;
    const kept = all.kept.filter(({ item }) => patch.outcome !== "waiting" || scope.includes(item));
    const items = { ...all, kept };
    const failure = await keepForGood(items, external, planner.inventory);
    if (failure !== undefined) return { outcome: "failed", message: failure };
    // A release that the plan showed as waiting was never agreed to.
    const why = wait ?? (patch.outcome === "waiting" ? "the next sweep releases it" : undefined);
    if (why !== undefined) return { outcome: "waiting", message: describeWait(why, items, true) };
    if (items.offersKeep && (items.keepsNewItems || items.kept.length > 0)) {
      const late = await lateItemOf(patch, planner);
      if (late !== undefined) return { outcome: "waiting", message: late };
    }
    return { outcome: "planned", message: describeRest(items, true) };
  }
  if (patch.action !== "mark") return { outcome: "planned" };
  const entry = await planner.decide(await new Verifier(planner.inventory).verify(patch.object));
  if (entry?.reason === "grace") {
    return digestOfOwners(entry.suspect.groups) === patch.orphanedFrom
      ? { outcome: "planned" }
      : { outcome: "skipped", message: "it changed since it was judged, and now has another owner" };
  }
  return {
    outcome: "skipped",
    message: `no longer due: ${entry?.message ?? "it is no orphan now"}`,
  };
}

/** The keeps take time, and the first listing is shared by every owner. A string says why the finalizer must stay on. */
async function lateItemOf(patch: PlannedPatch, planner: Planner): Promise<string | undefined> {
  const { items, wait } = await leftoversOf(patch, planner, new Verifier(planner.inventory));
  if (wait !== undefined) return wait;
  const [late] = items.kept;
  return late && `${describe(late.item)} is yet to be kept, which the next sweep does`;
}
