import type { OwnerGroup } from "../../decide/ownership.ts";
import { ruleQuery } from "../../link/queries.ts";
import { describe, type ScannedObject } from "../../model/scanned.ts";
import type { Verifier } from "../verify/verifier.ts";
import type { Asker } from "./dependents-by-owner.ts";
import { currentDependents } from "./dependents.ts";
import { isPlanned, type PlanEntry, type Planner, type Result } from "./planner.ts";
import { remnantOf } from "./remnants.ts";
import { stagesOf } from "./stages.ts";

export interface Wait extends Result {
  readonly outcome: "waiting";
  readonly message: string;
  /** No sweep deletes what it waits for while the owner exists, even terminating. */
  readonly needsOwnerGone: boolean;
}

/** Why an orphan must wait under `after`, if it must. `isGoing` names what this very run removes first. */
export async function reasonToWait(...question: Parameters<typeof waitOf>): Promise<string | undefined> {
  return (await waitOf(...question))?.message;
}

export async function waitOf(
  object: ScannedObject,
  groups: readonly OwnerGroup[],
  verifier: Verifier,
  isGoing: (object: ScannedObject) => boolean,
): Promise<Wait | undefined> {
  for (const { status, owners } of groups) {
    const after = status.rule?.after ?? [];
    if (after.length === 0) continue;
    const inputs = object.ruleInputs.filter((input) => input.ruleId === status.id);
    const links = (await Promise.all(inputs.map((input) => verifier.linksOf(object, input)))).flat();
    const asker: Asker = {
      object,
      rule: status.id,
      queries: links.map((link) => ruleQuery(link, object, verifier.inventory.linker)),
      isLive: owners.some(({ liveUid }) => liveUid !== undefined),
      remains: (other) => other.uid !== object.uid && !isGoing(other),
    };
    for (const ruleId of after) {
      const wait = await waitFor(ruleId, asker, verifier);
      if (wait !== undefined) return wait;
    }
  }
  return undefined;
}

async function waitFor(ruleId: string, asker: Asker, verifier: Verifier): Promise<Wait | undefined> {
  const unlisted = (why: string): Wait =>
    waiting(`it goes after the dependents of ${ruleId}, which can't be listed: ${why}`);
  const earlier = verifier.inventory.rules.get(ruleId);
  if (earlier === undefined) return unlisted("there is no such rule");
  // Their owners and their cascades may be in any namespace.
  await verifier.inventory.reach.widenAll();
  const dependents = await currentDependents(earlier, verifier);
  if (typeof dependents === "string") return unlisted(dependents);
  const [sibling] = dependents.of(asker).filter(({ object }) => asker.remains(object));
  if (sibling !== undefined) {
    const { object, isOwned, isStray } = sibling;
    // Only an item is reclaimed from an owner that is still there, and only under its own rule's finalizer.
    const outlastsOwner = object.external === undefined ? !object.terminating : isOwned;
    const message = isStray
      ? `it may have to go after ${describe(object)}, whose owner the rule ${ruleId} can't tell`
      : `it goes after ${describe(object)} (rule ${ruleId}), which is still there`;
    return waiting(message, outlastsOwner);
  }
  const remnant = await remnantOf(earlier, asker, verifier);
  return remnant === undefined ? undefined : waiting(remnant);
}

function waiting(message: string, needsOwnerGone = false): Wait {
  return { outcome: "waiting", message, needsOwnerGone };
}

export function needsOwnerGone(result: Result | Wait): boolean {
  return "needsOwnerGone" in result && result.needsOwnerGone;
}

/** Marks what waits under `after` for something that this run won't remove, or that Kubernetes removes in its own time. */
export async function holdBackSuccessors(
  entries: readonly PlanEntry[],
  { verifier }: Planner,
): Promise<void> {
  const going = new Set<string>();
  for (const stage of stagesOf(entries.filter(isPlanned)).map((cycles) => cycles.flat())) {
    for (const entry of stage) {
      const wait = await waitOf(entry.object, entry.suspect.groups, verifier, ({ uid }) => going.has(uid));
      if (wait !== undefined) entry.result = wait;
    }
    for (const { object } of stage.filter(isPlanned))
      if (object.finalizers.length === 0) going.add(object.uid);
  }
}
