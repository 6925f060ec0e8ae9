import type { Keeper } from "../../decide/deletion.ts";
import { isBinding } from "../../decide/ownership.ts";
import type { Graph } from "../../model/graph.ts";
import { describeOwner, silenceOf } from "../../model/owner.ts";
import { kindsOf, objectKey, type RuleInput, type ScannedObject } from "../../model/scanned.ts";
import { isContainerKind } from "../../model/well-known.ts";
import { REPLACED_OWNERS } from "../../rules/built-in.ts";
import { isEnforced } from "../../rules/rule-set.ts";
import type { FoundOwner } from "../verify/found-owner.ts";
import type { Verifier } from "../verify/verifier.ts";

export interface MemberOwners {
  /** The live objects that a rule names as its owners, or may mean. */
  readonly keepers: readonly Keeper[];
  /** Why there may be another. */
  readonly doubt: string | undefined;
}

/** The members that go only as a Namespace's or a CRD's contents. Their own owners have no say in that. */
export function mereContents(
  root: ScannedObject,
  members: readonly ScannedObject[],
  graph: Graph,
): Set<string> {
  const containers = new Set(
    [root, ...members].filter((each) => kindsOf(each).some(isContainerKind)).map(objectKey),
  );
  if (containers.size === 0) return containers;
  const owned = new Set(graph.descendants([root], "contents").map(objectKey));
  const contents = members.filter((member) =>
    graph.containersOf(member).some((container) => containers.has(objectKey(container))),
  );
  return new Set(contents.map(objectKey).filter((key) => !owned.has(key)));
}

export async function ownersOfMember(member: ScannedObject, verifier: Verifier): Promise<MemberOwners> {
  const keepers: Keeper[] = [];
  let doubt: string | undefined;
  for (const input of member.ruleInputs.filter((each) => isBinding(verifier.ruleOf(each)))) {
    const rule = input.ruleId;
    // The scan names one owner for a link, and that one may go while another stays.
    const owners = [
      ...(await scannedOwnersOf(member, input, verifier)),
      ...(await verifier.ownersOf(member, input, true)),
    ];
    // A restored owner has a new UID, and counts as gone only where that proof is enforced.
    const isUidProof = isEnforced(verifier.inventory.job.rules.get(REPLACED_OWNERS), rule);
    for (const { id, verdict, live, rivals = [], replacement = [], didFail } of owners) {
      const named =
        verdict.state !== "absent" ? [...live, replacement].flat() : isUidProof ? [] : [replacement].flat();
      const why =
        verdict.state === "present"
          ? undefined
          : verdict.state === "unknown"
            ? (verdict.why ?? verdict.evidence)
            : verdict.evidence;
      for (const { kind, namespace, name, uid = "" } of [...named, ...rivals])
        keepers.push({ by: { kind, namespace, name, uid }, of: member, rule, doubt: why });
      // A source is there to be asked, so no silence of it is a blind spot that the operator has accepted.
      const isUnsure = verdict.state === "unknown" && (didFail === true || verdict.doubt === "rule-error");
      const lack = isUnsure ? why : silenceOf({ id, verdict });
      if (lack !== undefined)
        doubt ??= `the rule ${rule} can't tell whether its owner ${describeOwner(id)} lives: ${lack}`;
    }
  }
  return { keepers, doubt };
}

/** An owner that may be listed but not read shows only in a scan, so a narrow one is widened to its kind. */
async function scannedOwnersOf(
  member: ScannedObject,
  input: RuleInput,
  verifier: Verifier,
): Promise<FoundOwner[]> {
  const { reach } = verifier.inventory;
  const owners = await verifier.ownersOf(member, input);
  if (!reach.isNarrow || owners.every(({ verdict }) => verdict.state !== "unknown")) return owners;
  const links = await verifier.linksOf(member, input);
  await reach.widen(
    links.flatMap((link) => (link.type === "named" || link.type === "sought" ? link.target.kind : [])),
  );
  return verifier.ownersOf(member, input);
}
