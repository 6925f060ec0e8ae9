import { ownerKey, type Owner } from "../model/owner.ts";
import { inSource } from "../model/source.ts";
import { counted } from "../model/text.ts";
import type { Deletion, Guard } from "./deletion.ts";
import type { OwnerGroup } from "./ownership.ts";

const SUSPICIOUS = 3;

/** Many absent owners and not one settled is how a typo, the wrong cluster or half a restore looks. */
export const noOwnerPresent: Guard = (deletion) => {
  const { ownerless, policy } = deletion;
  if (policy.allowNoOwners) return undefined;
  for (const { status } of leanedOn(deletion)) {
    const {
      absent = 0,
      unreadable = 0,
      unsettled = 0,
      failedListing,
      source,
    } = ownerless.get(status.id) ?? {};
    // A failed read must not lift a guard.
    if (absent + unreadable < SUSPICIOUS) {
      if (failedListing === undefined) continue;
      return {
        reason: "no-owner-present",
        message: `the rule ${status.id} finds no settled owner, and its absent ones can't be counted: ${failedListing}`,
        remedy: "sweep again, or --allow-no-owners",
      };
    }
    const failed = unreadable === 0 ? "" : `, ${unreadable} unreadable`;
    const present =
      unsettled === 0
        ? "none present"
        : `only ${unsettled} present, under an hour old and younger than their dependents`;
    return {
      reason: "no-owner-present",
      message: `the rule ${status.id} finds ${counted(absent, "owner")} absent${failed} and ${present}${inSource(source)}, as after a typo, on the wrong cluster or in half a restore`,
      remedy: "--allow-no-owners",
    };
  }
  return undefined;
};

/** The rules that this guard applies to. */
export function guardedGroups(groups: readonly OwnerGroup[]): OwnerGroup[] {
  return groups.filter(
    ({ isReferences, owners, status }) =>
      !isReferences && owners.length > 0 && status.rule?.allowNoOwners !== true,
  );
}

/** Another rule that only repeats the object's ownerReferences adds nothing that could be wrong. */
function leanedOn({ groups, status: bidder }: Deletion): OwnerGroup[] {
  const references = groups.find(({ isReferences }) => isReferences)?.owners ?? [];
  const referenced = new Set(references.map(({ id }) => ownerKey(id)));
  // A release is no repetition: it is what makes the reference absent.
  const isRepeated = ({ id, liveUid }: Owner): boolean =>
    referenced.has(ownerKey(id)) && liveUid === undefined;
  return guardedGroups(groups).filter(({ status, owners }) => status === bidder || !owners.every(isRepeated));
}
