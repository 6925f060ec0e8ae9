import type { OwnerGroup } from "../../decide/ownership.ts";
import { ruleQuery } from "../../link/queries.ts";
import { describe, type ScannedObject } from "../../model/scanned.ts";
import type { Verifier } from "../verify/verifier.ts";
import { currentDependents } from "./dependents.ts";
import { isPlanned, type PlanEntry, type Planner } from "./planner.ts";

/** Why an orphan must wait under `after`, if it must. `isGoing` names what this very run removes first. */
export async function reasonToWait(
  object: ScannedObject,
  groups: readonly OwnerGroup[],
  verifier: Verifier,
  isGoing: (object: ScannedObject) => boolean,
): Promise<string | undefined> {
  for (const { status, owners } of groups) {
    for (const ruleId of status.rule?.after ?? []) {
      const earlier = verifier.inventory.rules.get(ruleId);
      const dependents =
        earlier === undefined ? "there is no such rule" : await currentDependents(earlier, verifier);
      if (typeof dependents === "string")
        return `it goes after the dependents of ${ruleId}, which can't be listed: ${dependents}`;
      const remains = (other: ScannedObject): boolean => other.uid !== object.uid && !isGoing(other);
      const inputs = object.ruleInputs.filter((input) => input.ruleId === status.id);
      const links = (await Promise.all(inputs.map((input) => verifier.linksOf(object, input)))).flat();
      const isLive = owners.some(({ liveUid }) => liveUid !== undefined);
      const sibling = links
        .map((link) => dependents.find(ruleQuery(link, object, verifier.inventory.linker), isLive, remains))
        .find((other) => other !== undefined);
      if (sibling !== undefined)
        return `it goes after ${describe(sibling)} (rule ${ruleId}), which is still there`;
      const stray = dependents.unplaced.find(remains);
      if (stray !== undefined)
        return `it may have to go after ${describe(stray)}, whose owner the rule ${ruleId} can't tell`;
    }
  }
  return undefined;
}

/** Marks what waits under `after` for something that this run won't remove. */
export async function holdBackSuccessors(
  entries: readonly PlanEntry[],
  { verifier }: Planner,
): Promise<void> {
  const wave = ({ suspect }: PlanEntry): number => waveOf(suspect.groups);
  const going = new Set<string>();
  for (const entry of entries.filter(isPlanned).sort((a, b) => wave(a) - wave(b))) {
    const { object, suspect } = entry;
    const message = await reasonToWait(object, suspect.groups, verifier, ({ uid }) => going.has(uid));
    if (message !== undefined) entry.result = { outcome: "waiting", message };
    else if (object.finalizers.length === 0) going.add(object.uid);
  }
}

/** Deletions run in waves, the lowest first. */
export function waveOf(groups: readonly OwnerGroup[]): number {
  return Math.max(0, ...groups.map(({ status }) => status.wave));
}
