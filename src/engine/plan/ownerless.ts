import type { MissingOwners } from "../../decide/deletion.ts";
import { guardedGroups } from "../../decide/no-owner-guard.ts";
import type { OwnerGroup } from "../../decide/ownership.ts";
import { objectKey, type ScannedObject, type RuleInput } from "../../model/scanned.ts";
import { isNameless, ownerKey } from "../../model/owner.ts";
import type { Verifier } from "../verify/verifier.ts";
import { ownershipByScan } from "../verify/needs-verification.ts";

const NONE: MissingOwners = { absent: 0, unreadable: 0 };

/** For each of these rules that finds no owner present in the whole cluster, what it finds instead. */
export async function ownerlessRules(
  groups: readonly OwnerGroup[],
  verifier: Verifier,
): Promise<Map<string, MissingOwners>> {
  if (verifier.inventory.job.policy.allowNoOwners) return new Map();
  const counts = guardedGroups(groups).map(async ({ status: { id } }) => {
    const missing = await verifier.reads.once(ownerlessRules, id, () => countUnlessOnePresent(id, verifier));
    return [id, missing] as const;
  });
  return new Map(await Promise.all(counts));
}

/** It ignores the scope flags: a narrow sweep must neither trip this guard nor slip past it. */
async function countUnlessOnePresent(ruleId: string, verifier: Verifier): Promise<MissingOwners> {
  const { inventory } = verifier;
  const unsure: [ScannedObject, RuleInput][] = [];
  for (const object of inventory.graph.objects()) {
    for (const input of object.ruleInputs) {
      const byScan = input.ruleId === ruleId ? ownershipByScan(object, input, inventory) : "no-dependent";
      if (byScan === "owned") return NONE;
      if (byScan === "unsure") unsure.push([object, input]);
    }
  }
  const absent = new Set<string>();
  const unreadable = new Set<string>();
  const { concurrency } = inventory.job;
  for (let start = 0; start < unsure.length; start += concurrency) {
    const batch = unsure
      .slice(start, start + concurrency)
      .map(async ([object, input]) =>
        (await verifier.ownersOf(object, input)).map((owner) => ({ ...owner, object })),
      );
    for (const { id, verdict, liveUid, object } of (await Promise.all(batch)).flat()) {
      // An owner that has released a dependent, or is being finalized, still shows that the rule finds owners.
      if (liveUid !== undefined) return NONE;
      const key = isNameless(id) ? objectKey(object) : ownerKey(id);
      if (verdict.state === "absent") absent.add(key);
      if (verdict.state === "unknown" && verdict.doubt === "owner-unreadable") unreadable.add(key);
    }
  }
  return { absent: absent.size, unreadable: unreadable.size };
}
