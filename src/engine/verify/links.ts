import { kindKey } from "../../model/kind.ts";
import type { ScannedObject } from "../../model/scanned.ts";
import { unknown, type Verdict } from "../../model/owner.ts";
import { kindGap, notInDump } from "../../rules/bind.ts";
import { REMOVED_KINDS } from "../../rules/built-in.ts";
import { ClaimIndex, type Claimant } from "../../rules/claims.ts";
import type { ClaimLink, Link, UnservedLink } from "../../rules/links.ts";
import type { Inventory } from "../scan/inventory.ts";
import type { DirectReads } from "./direct-reads.ts";
import { sightedRuleOwner, verifyNamed, verifySought, type OwnerInHand } from "./owners.ts";
import { verifyRemovedKind } from "./removed-kind.ts";
import { aliveElsewhere, listedEvidence, underRule, unlistedNamesake, unreadable } from "./verdicts.ts";

const TYPO_EDITS = 2;

/** Whether the scan alone shows the link's owner present. */
export function isSighted(link: Link, dependent: ScannedObject, inventory: Inventory): boolean {
  if (link.type === "claim") return inventory.listedOwners.claimantOf(link) !== undefined;
  return (
    link.type !== "unserved" &&
    link.type !== "broken" &&
    sightedRuleOwner(link, dependent, inventory) !== undefined
  );
}

/** `mustRead`: what the scan saw of the owner is too old to go by. */
export async function verifyLink(
  link: Link,
  dependent: ScannedObject,
  inventory: Inventory,
  reads: DirectReads,
  mustRead = false,
): Promise<OwnerInHand> {
  const { id } = link;
  if (link.type === "broken")
    return { id, verdict: unknown("rule-error", `not asked: ${link.why}`, link.why) };
  if (link.type === "unserved") return { id, verdict: await verifyUnserved(link, inventory, reads) };
  if (link.type === "claim") return verifyClaim(link, inventory, reads);
  const listed = mustRead ? undefined : sightedRuleOwner(link, dependent, inventory);
  if (listed !== undefined) {
    const { object, body } = listed;
    return {
      id,
      verdict: { state: "present", evidence: listedEvidence(object, inventory) },
      bodies: [body],
      liveUid: object.uid,
    };
  }
  return link.type === "named"
    ? verifyNamed(link, dependent, inventory, reads)
    : verifySought(link, inventory, reads);
}

async function verifyClaim(link: ClaimLink, inventory: Inventory, reads: DirectReads): Promise<OwnerInHand> {
  const { id, spec, kind, dependent } = link;
  const claimed = ({ namespace, name, uid }: Claimant, evidence: string): OwnerInHand => ({
    id: { ...id, namespace, name },
    verdict: { state: "present", evidence },
    liveUid: uid,
  });
  const listed = inventory.listedOwners.claimantOf(link);
  if (listed !== undefined)
    return claimed(listed, listedEvidence({ kind, namespace: listed.namespace }, inventory));

  const listing = await reads.list({ kind, namespace: id.namespace }, spec.reads);
  if (listing.status === "failed") return { id, verdict: unreadable(listing) };
  const index = await reads.once(listing, kindKey(dependent.kind), () => {
    const built = new ClaimIndex(spec, kind, dependent.kind);
    for (const claimant of listing.objects.values()) built.add(claimant, claimant.body);
    return Promise.resolve(built);
  });
  const claimant = index.claimantOf(dependent);
  if (claimant !== undefined) return claimed(claimant, listing.evidence);
  const doubt = index.doubtAbout(dependent);
  if (doubt !== undefined) return { id, verdict: unknown("rule-error", listing.evidence, doubt) };
  return {
    id,
    verdict: { state: "absent", proof: "unclaimed", evidence: `${listing.evidence}, none claims it` },
  };
}

async function verifyUnserved(
  link: UnservedLink,
  inventory: Inventory,
  reads: DirectReads,
): Promise<Verdict> {
  const { id, target } = link;
  const isDump = inventory.job.source.type === "dump";
  if (
    link.acceptsRemovedKind &&
    !isDump &&
    target.resolution.status === "unserved" &&
    !looksMistyped(link, inventory)
  ) {
    const home = { group: id.group ?? "", kind: id.kind };
    const verdict = await verifyRemovedKind(home, reads);
    const elsewhere =
      id.uid === undefined
        ? undefined
        : (aliveElsewhere(id.uid, inventory) ?? unlistedNamesake(home, inventory));
    return elsewhere ?? underRule(verdict, REMOVED_KINDS, inventory, false);
  }
  const why = isDump ? notInDump(target.spelling) : target.resolution.why;
  if (inventory.job.rules.get(id.rule)?.selected) inventory.addGap(kindGap(id.rule, target.spelling, why));
  return unknown("owner-unresolvable", `not asked: ${why}`, why);
}

/** A typo is "removed" from every cluster, and would make orphans of all the rule's dependents. */
function looksMistyped({ id, target: { resolution } }: UnservedLink, { catalog }: Inventory): boolean {
  const group = id.group ?? "";
  if (resolution.status === "unserved" && (resolution.nearest?.edits ?? Infinity) <= TYPO_EDITS) return true;
  const name = id.kind.toLowerCase();
  return (
    /^v\d+((alpha|beta)\d+)?\./.test(group) ||
    catalog.kinds.some(
      (kind) =>
        kind.group !== "" &&
        [kind.kind.toLowerCase(), kind.plural].includes(name) &&
        (kind.group.includes(group) || group.includes(kind.group)),
    )
  );
}
