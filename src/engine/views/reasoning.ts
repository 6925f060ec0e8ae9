import { pinsToAdd } from "../../decide/decide.ts";
import { isBinding, type OwnerGroup, type RuleOwners } from "../../decide/ownership.ts";
import { KEEP } from "../../model/marks.ts";
import { describeOwner, type Owner } from "../../model/owner.ts";
import type { ExceededLimit } from "../../model/report.ts";
import type { GuardReport } from "../../model/views.ts";
import { OWNER_REFS } from "../../rules/built-in.ts";
import { isEnforced } from "../../rules/rule-set.ts";
import type { Job } from "../job.ts";
import type { PlanEntry } from "../plan/planner.ts";

/** What a plan knows of one object. */
export interface Situation {
  readonly job: Job;
  /** Undefined where a sweep has no finding for it. */
  readonly entry: PlanEntry | undefined;
  /** The groups that decide. */
  readonly groups: readonly OwnerGroup[];
  /** The other rules that name an owner for it. */
  readonly advisories: readonly RuleOwners[];
  readonly guards: readonly GuardReport[];
  readonly limitsExceeded: readonly ExceededLimit[];
  readonly isOutOfScope: boolean;
  readonly isStuck: boolean;
}

export function verdictOf(situation: Situation): string {
  const { job, entry, limitsExceeded } = situation;
  if (entry === undefined) return verdictWithoutFinding(situation);
  const { decision, reason, message, result } = entry;
  if (decision === "unknown") return `It stays, since it can't be judged. ${sentence(message)}`;
  if (reason === "terminating" && situation.isStuck)
    return "It is an orphan, and is stuck in deletion already.";
  if (decision === "protected") return `It stays: ${message}.`;
  if (reason === "advisory")
    return "It looks orphaned, and is only reported: the evidence is too weak to delete on.";
  const why = job.source.type === "dump" ? "the dump shows no owner of it" : message;
  if (decision === "report") return `It is an orphan, and is only reported: ${why}.`;
  if (result.outcome === "waiting") return `It is due, but waits: ${result.message ?? ""}.`;
  const limit = limitsExceeded[0]?.limit;
  return limit
    ? `It is due, but --${limit} would refuse the whole sweep.`
    : `A sweep would delete it: ${why}.`;
}

function verdictWithoutFinding(situation: Situation): string {
  if (situation.isOutOfScope) return "A sweep with these flags leaves it out.";
  const owners = ownersIn(decisive(situation));
  const lead = situation.isStuck ? "It is stuck in deletion, and a sweep doesn't delete it" : "It stays";
  if (owners.length === 0) return `${lead}: it has no owner, so it can't be an orphan.`;
  const owner = owners.find(({ verdict }) => verdict.state === "present");
  return owner
    ? `${lead}: its owner ${describeOwner(owner.id)} is present.`
    : `${lead}: --only leaves its rules out.`;
}

/** For an object that goes, each alone would keep it. For one that stays, all are needed. */
export function changesNeeded(situation: Situation): string[] {
  const { entry, guards, isOutOfScope } = situation;
  if (entry?.decision === "delete")
    return ["An owner would have to come back.", `It would have to be marked ${KEEP}.`];
  const groups = decisive(situation);
  if (groups.length === 0) return ["An ownerReference or a rule would have to name an owner for it."];
  const changes = [
    ...(isOutOfScope ? ["The scope flags would have to include it."] : []),
    ...ownersIn(groups).flatMap(({ id, verdict }) => {
      if (verdict.state === "absent") return [];
      if (verdict.state === "present") return `${describeOwner(id)} would have to be gone.`;
      if (verdict.doubt === "rule-error") return `The rule ${id.rule} would have to give an answer.`;
      return verdict.doubt === "owner-unreadable"
        ? `A direct read would have to show that ${describeOwner(id)} is gone.`
        : `Its link to ${describeOwner(id)} would have to be put right, and that owner be gone.`;
    }),
    ...groups
      .filter(({ keepIf }) => keepIf?.state === "failed")
      .map(({ status }) => `The rule ${status.id} would have to give an answer.`),
    ...guards
      .filter(({ holds }) => holds)
      .map(({ guard, remedy }) => `The guard ${guard} would have to pass${remedy ? `: ${remedy}` : ""}.`),
    ...pinsToAdd(groups).map((line) => `Its source would have to be pinned: ${line}.`),
    ...rulesNeeded(groups, situation),
  ];
  return [...new Set(changes)];
}

function rulesNeeded(groups: readonly RuleOwners[], { job, entry }: Situation): string[] {
  const advisory = groups.find((group) => !isBinding(group))?.status.id;
  if (advisory !== undefined) {
    return [
      `The advisory rule would have to be your own: copy "kgc rules show ${advisory}" into a config, with action: delete.`,
    ];
  }
  if (entry?.reason === "not-enforced" && pinsToAdd(groups).length === 0)
    return [`The sweep would need ${entry.remedy ?? ""}.`];
  const statuses = groups.map(({ status }) => status);
  const selected = statuses.filter((status) => status.selected);
  const [first] = selected.length > 0 ? selected : statuses;
  if (first === undefined) return [];
  // A weaker proof counts only under its own rule, whichever other is enforced.
  const proofs = groups.flatMap(({ status, owners }) =>
    owners.flatMap(({ verdict }) => {
      const proof = verdict.state === "absent" && verdict.needs !== undefined && job.rules.get(verdict.needs);
      const user = status.rule === undefined ? OWNER_REFS : status.id;
      if (!proof || proof.action === "delete" || isEnforced(proof, user)) return [];
      return proof.rule === undefined && user !== OWNER_REFS ? `${proof.id}:${user}` : proof.id;
    }),
  );
  const isArmed = selected.some((status) => isEnforced(status, OWNER_REFS)) || first.action === "delete";
  const unarmed = [...(isArmed ? [] : [first.id]), ...proofs];
  return [
    ...(selected.length > 0 ? [] : [`--only would have to include ${first.id}.`]),
    ...(unarmed.length > 0 ? [`The sweep would need --enforce ${[...new Set(unarmed)].join(",")}.`] : []),
  ];
}

/** Advisory rules speak only where no other does. */
function decisive({ groups, advisories }: Situation): readonly RuleOwners[] {
  return groups.length > 0 ? groups : advisories;
}

function ownersIn(groups: readonly RuleOwners[]): Owner[] {
  return groups.flatMap(({ owners }) => owners);
}

function sentence(text: string): string {
  return `${text.charAt(0).toUpperCase()}${text.slice(1).replace(/\.$/, "")}.`;
}
