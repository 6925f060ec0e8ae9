import type { OwnerGroup } from "../../decide/ownership.ts";
import { ruleQuery } from "../../link/queries.ts";
import { describe, type ScannedObject } from "../../model/scanned.ts";
import type { Verifier } from "../verify/verifier.ts";
import { currentDependents } from "./dependents.ts";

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

/** Deletions run in waves, the lowest first. */
export function waveOf(groups: readonly OwnerGroup[]): number {
  return Math.max(0, ...groups.map(({ status }) => status.wave));
}
