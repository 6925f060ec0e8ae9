import { finalizerOf, isKept } from "../../model/marks.ts";
import type { ScannedObject } from "../../model/scanned.ts";
import { unknown, type Owner, type Verdict } from "../../model/owner.ts";
import { REPLACED_OWNERS } from "../../rules/built-in.ts";
import { isNamedByFullLabel, MAY_BE_CUT_SHORT, stemOf } from "../../rules/full-label.ts";
import type { OwnerLink } from "../../rules/links.ts";
import { attempt, RuleError } from "../../rules/rule-error.ts";
import { bodyOf } from "../../rules/input.ts";
import type { Inventory } from "../scan/inventory.ts";
import type { DirectReads } from "./direct-reads.ts";
import { aliveElsewhere, replaced, underRule, unreadable } from "./verdicts.ts";

/** With what the rule reads of the owner, where one was found. A search may find several. */
export type OwnerInHand = Owner & { readonly bodies?: readonly unknown[] };

/** The listed owner, if the listing leaves no doubt that it still owns the dependent. */
export function sightedRuleOwner(
  link: OwnerLink,
  dependent: ScannedObject,
  { listedOwners }: Inventory,
): { object: ScannedObject; body: unknown } | undefined {
  const listed = listedOwners.ownerOf(link);
  if (listed === undefined) return undefined;
  const { object, body } = listed;
  if (link.id.uid !== undefined && link.id.uid !== object.uid) return undefined;
  if (object.terminating) return awaits(link, dependent, object.finalizers) ? undefined : listed;
  return isReleased(link, body) === false ? listed : undefined;
}

export async function verifyNamed(
  link: OwnerLink,
  dependent: ScannedObject,
  inventory: Inventory,
  reads: DirectReads,
): Promise<OwnerInHand> {
  const { id, spec, target } = link;
  const detail = spec.reads?.needsFullObject === true ? "full" : "metadata";
  const result = await reads.get({ kind: target.kind, namespace: target.namespace, name: id.name, detail });
  if (result.status === "failed") return { id, verdict: unreadable(result) };
  const { evidence } = result;
  if (result.status === "absent") return { id, verdict: absence(link, evidence, inventory) };

  const { metadata } = result.object;
  if (id.uid !== undefined && id.uid !== metadata.uid) {
    const verdict =
      aliveElsewhere(id.uid, inventory) ?? underRule(replaced(result), REPLACED_OWNERS, inventory, true);
    return { id, verdict };
  }
  const body = spec.reads && bodyOf(spec.reads, target.kind, result.object);
  const inHand = (verdict: Verdict): OwnerInHand => ({ id, verdict, bodies: [body], liveUid: metadata.uid });
  const weak = { state: "absent", needs: id.rule } as const;
  if (metadata.deletionTimestamp != null) {
    // A teardown may clear what `releasedIf` looks at, and still need the dependents.
    if (!awaits(link, dependent, metadata.finalizers ?? [])) return inHand({ state: "present", evidence });
    const held = `${evidence}, terminating and held by ${finalizerOf(id.rule)}`;
    const verdict = { ...weak, proof: "owner-finalizing", evidence: held, kept: isKept(metadata) } as const;
    return inHand((await longerNamesake(link, reads)) ?? verdict);
  }
  const released = isReleased(link, body);
  if (released instanceof RuleError) return inHand(unknown("rule-error", evidence, released.message));
  if (!released) return inHand({ state: "present", evidence });
  const verdict = {
    ...weak,
    proof: "owner-released",
    evidence: `${evidence}, and releasedIf is true`,
  } as const;
  return inHand((await longerNamesake(link, reads)) ?? verdict);
}

/** A label that is full may mean another owner than the one of exactly that name. */
async function longerNamesake(link: OwnerLink, reads: DirectReads): Promise<Verdict | undefined> {
  if (!mayBeCutShort(link)) return undefined;
  const { id, target } = link;
  const listing = await reads.list({ kind: target.kind, namespace: target.namespace });
  if (listing.status === "failed") return unreadable(listing);
  const names = [...listing.objects.values()].map(({ name }) => name);
  if (!names.includes(id.name))
    return unknown(
      "owner-unreadable",
      listing.evidence,
      "the listing lacks it, so it may lack a longer name",
    );
  return names.some((name) => name.length > id.name.length && name.startsWith(stemOf(id.name)))
    ? unknown("owner-unresolvable", listing.evidence, MAY_BE_CUT_SHORT)
    : undefined;
}

function mayBeCutShort({ id, spec, variables, isListCut }: OwnerLink): boolean {
  return isListCut || isNamedByFullLabel(id.name, spec, variables);
}

export async function verifySought(
  link: OwnerLink,
  inventory: Inventory,
  reads: DirectReads,
): Promise<OwnerInHand> {
  const { id, spec, target } = link;
  const { kind, namespace, name } = target;
  const listing = await reads.list({ kind, namespace, name, labelSelector: id.selector }, spec.reads);
  if (listing.status === "failed") return { id, verdict: unreadable(listing) };
  const { evidence } = listing;
  const found = [...listing.objects.values()];
  const [owner] = found;
  if (owner === undefined) return { id, verdict: absence(link, evidence, inventory) };
  return {
    id,
    verdict: { state: "present", evidence },
    bodies: found.map(({ body }) => body),
    liveUid: owner.uid,
  };
}

function absence(link: OwnerLink, evidence: string, inventory: Inventory): Verdict {
  const { id } = link;
  if (mayBeCutShort(link)) return unknown("owner-unresolvable", evidence, MAY_BE_CUT_SHORT);
  return (
    (id.uid === undefined ? undefined : aliveElsewhere(id.uid, inventory)) ?? {
      state: "absent",
      proof: "owner-absent",
      evidence,
    }
  );
}

/** The one case in which a terminating owner's dependents go. */
function awaits({ id }: OwnerLink, dependent: ScannedObject, finalizers: readonly string[]): boolean {
  return dependent.external !== undefined && finalizers.includes(finalizerOf(id.rule));
}

function isReleased({ spec: { releasedIf }, variables }: OwnerLink, owner: unknown): boolean | RuleError {
  return releasedIf !== undefined && attempt(() => releasedIf.evaluate({ ...variables, owner }) === true);
}
