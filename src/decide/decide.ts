import { describeOwner, ownerKey, type Owner, type Proof } from "../model/owner.ts";
import type { Decision } from "../model/report.ts";
import { OWNER_REFS } from "../rules/built-in.ts";
import { isEnforced, type RuleSet, type RuleStatus } from "../rules/rule-set.ts";
import { cascadeProtected, cascadeUnreadable } from "./cascade-guards.ts";
import type { Deletion, Facts, Guard, Hold } from "./deletion.ts";
import { grace } from "./grace-guard.ts";
import { cascadeTooLarge } from "./limits.ts";
import { noOwnerPresent } from "./no-owner-guard.ts";
import * as own from "./object-guards.ts";
import type { OwnerGroup, Suspect } from "./ownership.ts";
import { inUse } from "./use-guards.ts";

export interface RuleDecision extends Hold {
  readonly decision: Decision;
  readonly status: RuleStatus;
}

const OBJECT_GUARDS = {
  kept: own.kept,
  "keep-if": own.keptByRule,
  terminating: own.terminating,
  "orphan-finalizer": own.orphanFinalizer,
  "foreground-finalizer": own.foregroundFinalizer,
  "protected-kind": own.protectedKind,
  "protected-namespace": own.protectedNamespace,
  "too-young": own.tooYoung,
};

const DELETION_GUARDS = {
  ...OBJECT_GUARDS,
  "shared-uid": own.sharedUid,
  "no-owner-present": noOwnerPresent,
  "cascade-protected": (deletion: Deletion) => cascadeProtected(deletion) ?? cascadeTooLarge(deletion),
  "cascade-unreadable": cascadeUnreadable,
  "in-use": inUse,
};

/** In the order in which they are asked. */
export const GUARDS: Readonly<Record<string, Guard>> = { ...DELETION_GUARDS, grace };

/** For an object that has an owner which is present or unknown. No guard is needed to keep it. */
export function decideOnDoubt({ state, groups, finders }: Suspect): RuleDecision {
  const owners = groups.flatMap((group) => group.owners);
  const present = owners.find(({ verdict }) => verdict.state === "present");
  if (state === "owned-elsewhere" && present !== undefined) {
    const { status } = finders.find((group) => group.state === "absent") ?? finders[0];
    const message = `the rule ${present.id.rule} finds its owner ${describeOwner(present.id)} present`;
    return { decision: "protected", reason: "owned-elsewhere", message, status };
  }
  for (const { status, state, owners } of [...finders, ...groups]) {
    for (const { id, verdict } of state === "unknown" ? owners : []) {
      if (verdict.state !== "unknown") continue;
      const about = verdict.doubt === "rule-error" ? `the rule ${id.rule}` : describeOwner(id);
      const message = `${about}: ${verdict.why ?? verdict.evidence}`;
      return { decision: "unknown", reason: verdict.doubt, message, status };
    }
  }
  const { status, keepIf } = groups.find((group) => group.keepIf?.state === "failed") ?? finders[0];
  const why = keepIf?.state === "failed" ? keepIf.why : "it gave no answer";
  return { decision: "unknown", reason: "rule-error", message: `the rule ${status.id}: ${why}`, status };
}

/** For an object whose owners are all absent. A rule's guard keys are its own, so each rule gets its say. */
export function decideOnOrphan(suspect: Suspect, facts: Facts, rules: RuleSet): RuleDecision {
  if (suspect.state !== "orphaned") return decideOnDoubt(suspect);
  const { object, groups, finders, advisory } = suspect;
  const enforced = finders.filter((group) => isEnforced(group.status, userOf(group)));
  const decisions = (enforced.length > 0 ? enforced : finders).map((finder): RuleDecision => {
    const { status } = finder;
    const deletion: Deletion = { ...facts, object, status, groups };
    const hold = firstHold(advisory ? OBJECT_GUARDS : DELETION_GUARDS, deletion);
    // Lifting a guard would not make an advisory finding a deletion.
    const remedy = advisory ? status.rule?.source.nextStep : hold?.remedy;
    if (hold !== undefined) return { ...hold, remedy, decision: "protected", status };
    const message = absenceOf(finder);
    if (advisory) return { decision: "report", reason: "advisory", message, remedy, status };
    const unarmed = unenforcedRules(finder, groups, rules);
    const pins = pinsToAdd(groups);
    if (unarmed.length + pins.length > 0) {
      return {
        decision: "report",
        reason: "not-enforced",
        message,
        remedy: [...pins, flagsToArm(unarmed)].filter(Boolean).join(", and "),
        status: unarmed[0]?.status ?? status,
      };
    }
    const waiting = grace(deletion);
    if (waiting !== undefined) return { ...waiting, decision: "protected", status };
    return { decision: "delete", reason: weakestProof(finder.owners), message, status };
  });
  return decisions.reduce((best, next) => (progressOf(next) > progressOf(best) ? next : best));
}

/** How far an orphan is on its way to deletion. */
export const PROGRESS = { held: 0, report: 1, grace: 2, delete: 3 };

export function progressOf({ decision, reason }: RuleDecision): number {
  if (decision === "delete" || decision === "report") return PROGRESS[decision];
  return reason === "grace" ? PROGRESS.grace : PROGRESS.held;
}

function firstHold(guards: Readonly<Record<string, Guard>>, deletion: Deletion): Hold | undefined {
  for (const guard of Object.values(guards)) {
    const hold = guard(deletion);
    if (hold !== undefined) return hold;
  }
  return undefined;
}

/** No rule is enforced on the word of a source that has no pin. */
export function pinsToAdd(groups: readonly Pick<OwnerGroup, "owners">[]): string[] {
  const verdicts = groups.flatMap(({ owners }) => owners.map(({ verdict }) => verdict));
  return [...new Set(verdicts.flatMap((verdict) => (verdict.state === "absent" && verdict.pinToAdd) || []))];
}

/** A rule that is not enforced, and the rule that would delete on its proof. */
interface Unarmed {
  readonly status: RuleStatus;
  readonly user: string;
}

function userOf({ isReferences, status }: OwnerGroup): string {
  return isReferences ? OWNER_REFS : status.id;
}

/** The rule that would delete, and each rule whose weaker proof it leans on, unless enforced. */
function unenforcedRules(finder: OwnerGroup, groups: readonly OwnerGroup[], rules: RuleSet): Unarmed[] {
  const leanedOn = groups.flatMap((group) =>
    group.owners.flatMap(({ verdict }) => {
      const status = verdict.state === "absent" && verdict.needs !== undefined && rules.get(verdict.needs);
      return status ? { status, user: userOf(group) } : [];
    }),
  );
  return [{ status: finder.status, user: userOf(finder) }, ...leanedOn].filter(
    ({ status, user }) => !isEnforced(status, user),
  );
}

/** A proof that one of the user's rules leans on is offered for that rule alone. */
function flagsToArm(rules: readonly Unarmed[]): string {
  const isForOneRule = ({ status, user }: Unarmed): boolean =>
    status.rule === undefined && user !== OWNER_REFS;
  const flags = {
    "--enforce": rules
      .filter(({ status }) => status.action !== "delete")
      .map((each) => (isForOneRule(each) ? `${each.status.id}:${each.user}` : each.status.id)),
    "--only": rules
      .filter((each) => !each.status.selected && (each.status.action === "delete" || !isForOneRule(each)))
      .map(({ status }) => status.id),
  };
  return Object.entries(flags)
    .flatMap(([flag, ids]) => (ids.length === 0 ? [] : `${flag} ${[...new Set(ids)].join(",")}`))
    .join(" ");
}

function weakestProof(owners: readonly Owner[]): Proof {
  const proofs = owners.flatMap(({ verdict }) => (verdict.state === "absent" ? verdict.proof : []));
  return proofs.find((proof) => proof !== "owner-absent") ?? "owner-absent";
}

const ABSENCES: Readonly<Record<Proof, (owner: string) => string>> = {
  "owner-absent": (owner) => `its owner ${owner} is gone`,
  "owner-replaced": (owner) => `its owner ${owner} now has another UID`,
  "owner-kind-removed": (owner) => `the kind of its owner ${owner} is gone`,
  "owner-misscoped": (owner) => `its owner ${owner} is not found in any namespace`,
  "owner-released": (owner) => `its owner ${owner} has let go of it`,
  "owner-finalizing": (owner) => `its owner ${owner} is being deleted`,
  unclaimed: (owner) => `no ${owner} claims it`,
};

function absenceOf({ owners }: OwnerGroup): string {
  const distinct = [...new Map(owners.map((owner) => [ownerKey(owner.id), owner])).values()];
  const said = distinct.slice(0, 3).map((owner) => ABSENCES[weakestProof([owner])](describeOwner(owner.id)));
  return [...said, ...(distinct.length > 3 ? [`${distinct.length - 3} more are absent`] : [])].join("; ");
}
