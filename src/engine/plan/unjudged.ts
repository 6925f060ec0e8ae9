import { isBinding, stateOf, suspectOf, type Ownership, type RuleOwners } from "../../decide/ownership.ts";
import { kindKey } from "../../model/kind.ts";
import type { Owner } from "../../model/owner.ts";
import { isLaterPreset } from "../../rules/presets/first-release.ts";
import { standsAlone } from "../../rules/rule.ts";
import type { Inventory } from "../scan/inventory.ts";

export interface Split {
  /** What the object's finding is made from. */
  readonly judged: Ownership;
  /** The rules whose doubt is told in a note instead. */
  readonly unjudged: readonly RuleOwners[];
}

/** Takes out the doubts that hold no deletion, and are not worth a finding for each object. */
export function splitUnjudged(ownership: Ownership, inventory: Inventory): Split {
  const { rules } = inventory.job;
  const whole = { judged: ownership, unjudged: [] };
  const unjudged = ownership.rules.filter((rule) => isWorthOnlyANote(rule, inventory));
  if (unjudged.length === 0 || suspectOf(ownership, rules) === undefined) return whole;
  const rest = { ...ownership, rules: ownership.rules.filter((rule) => !unjudged.includes(rule)) };
  // A binding rule's doubt holds what another rule would delete.
  if (suspectOf(rest, rules)?.advisory === false) return whole;
  // An owner that wasn't read may be alive, so the other advisory rules about owners have no orphan either.
  const isAboutOwners = (rule: RuleOwners): boolean => !isBinding(rule) && !standsAlone(rule.status.rule);
  const mayBeOwned = unjudged.some((rule) => isAboutOwners(rule) && !isLaterPreset(rule.status.rule));
  const heard = rest.rules.filter(
    (rule) => !(mayBeOwned && isAboutOwners(rule) && stateOf(rule.owners) === "absent"),
  );
  return { judged: { ...ownership, rules: heard }, unjudged };
}

/** Whether the doubt is about a read or a kind, and so the same for all its neighbours. */
export function isUnread({ id, verdict, rivals = [] }: Owner, { catalog }: Inventory): boolean {
  if (verdict.state !== "unknown" || verdict.doubt === "rule-error" || rivals.length > 0) return false;
  const spelling = kindKey({ group: id.group ?? "", kind: id.kind });
  return verdict.doubt === "owner-unreadable" || catalog.of(id.source).resolve(spelling).status !== "served";
}

/** A look-alike name or a rule's error concerns one object, and stays its finding unless the rule came by an upgrade. */
function isWorthOnlyANote(rule: RuleOwners, inventory: Inventory): boolean {
  const { status, owners, keepIf } = rule;
  const isUnknown = owners.length > 0 && stateOf(owners) === "unknown";
  if (isLaterPreset(status.rule)) {
    // A claim whose StatefulSet is gone is worth showing, although its Helm release can't be read.
    const isLead = isBinding(rule) && owners[0]?.verdict.state === "absent";
    const isDoubted = isUnknown || (keepIf?.state === "failed" && !isOwned(rule));
    return status.action !== "delete" && isDoubted && !isLead;
  }
  return (
    isUnknown &&
    !isBinding(rule) &&
    owners.every((owner) => owner.verdict.state === "absent" || isUnread(owner, inventory))
  );
}

function isOwned({ owners }: RuleOwners): boolean {
  return stateOf(owners) === "present";
}
