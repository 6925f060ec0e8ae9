import type { ScannedObject } from "../model/scanned.ts";
import type { Owner } from "../model/owner.ts";
import type { OwnerState } from "../model/report.ts";
import { OWNER_REFS } from "../rules/built-in.ts";
import { isLaterPreset } from "../rules/presets/first-release.ts";
import { standsAlone } from "../rules/rule.ts";
import type { RuleSet, RuleStatus } from "../rules/rule-set.ts";

/** `failed`: the expression, or a lookup of the rule's, gave no answer. */
export type KeepIf =
  | { readonly state: "holds"; readonly why?: string | undefined }
  | { readonly state: "failed"; readonly why: string };

/** What one rule says of one of its dependents. */
export interface RuleOwners {
  readonly status: RuleStatus;
  /** Empty for a rule that is off but for its `keepIf`. */
  readonly owners: readonly Owner[];
  readonly keepIf?: KeepIf | undefined;
}

export interface Ownership {
  readonly object: ScannedObject;
  readonly references: readonly Owner[];
  readonly rules: readonly RuleOwners[];
}

/** An object's owners by one group: its ownerReferences, or one rule. */
export interface OwnerGroup extends RuleOwners {
  /** Present if any owner is, and absent only if all are. */
  readonly state: OwnerState;
  readonly isReferences: boolean;
}

/** An object that is a finding, before any guard has spoken. */
export interface Suspect {
  readonly object: ScannedObject;
  readonly state: "orphaned" | "unknown" | "owned-elsewhere";
  readonly advisory: boolean;
  readonly groups: readonly OwnerGroup[];
  /** The groups that make it a finding. */
  readonly finders: readonly [OwnerGroup, ...OwnerGroup[]];
}

/** Undefined for a healthy object. Advisory rules are heard only once the others have found nothing. */
export function suspectOf(ownership: Ownership, rules: RuleSet): Suspect | undefined {
  const { object } = ownership;
  // An APIService that another rule finds orphaned would otherwise be held by its Service, and hold that in turn.
  const isMereTarget = ({ status: { rule }, state }: OwnerGroup): boolean =>
    state === "present" && standsAlone(rule) && isLaterPreset(rule);
  const binding = suspect(
    object,
    bindingGroups(ownership, rules).filter((group) => !isMereTarget(group)),
    false,
  );
  if (binding !== undefined || ownership.rules.every(isBinding)) return binding;
  const ofOwners = ownership.rules.filter(({ status }) => !standsAlone(status.rule));
  const orphan = suspect(object, groupsOf(ownership.references, ofOwners, rules), true);
  const alone = ownership.rules
    .filter(({ status }) => standsAlone(status.rule))
    .map((rule) => suspect(object, groupsOf([], [rule], rules), true));
  const suspects = [orphan, ...alone].filter((each) => each !== undefined);
  return suspects.find(({ state }) => state === "orphaned") ?? suspects[0];
}

export function bindingGroups({ references, rules }: Ownership, ruleSet: RuleSet): OwnerGroup[] {
  return groupsOf(references, rules.filter(isBinding), ruleSet);
}

/** Ends a grace period. An owner whose name is mangled is never present, only a rival, and a `keepIf` may stand for one. */
export function mayBeOwned(groups: readonly OwnerGroup[]): boolean {
  return groups.some(
    ({ state, owners, keepIf }) =>
      state === "present" || keepIf?.state === "holds" || owners.some(({ rivals = [] }) => rivals.length > 0),
  );
}

export function isBinding({ status }: { readonly status: RuleStatus }): boolean {
  return status.action !== "advisory";
}

/** A target that can't be read, such as every object's Namespace, says nothing of who owns the object. */
export function isRemark({ status, owners }: RuleOwners): boolean {
  return !isBinding({ status }) && standsAlone(status.rule) && stateOf(owners) === "unknown";
}

export function stateOf(owners: readonly Owner[]): OwnerState {
  if (owners.some(({ verdict }) => verdict.state === "present")) return "present";
  return owners.length > 0 && owners.every(({ verdict }) => verdict.state === "absent")
    ? "absent"
    : "unknown";
}

function suspect(
  object: ScannedObject,
  groups: readonly OwnerGroup[],
  advisory: boolean,
): Suspect | undefined {
  const isReferenced = groups.some(({ isReferences, state }) => isReferences && state === "present");
  const [first, ...others] = groups.filter(
    (group) =>
      (isReferenced
        ? group.state === "absent" && standsAlone(group.status.rule)
        : group.state !== "present") &&
      group.owners.length > 0 &&
      group.status.selected &&
      isBinding(group) !== advisory,
  );
  if (first === undefined) return undefined;
  const finders = [first, ...others] as const;
  const isOwned = groups.some(({ state }) => state === "present");
  const isDoubted = groups.some(({ state, keepIf }) => state === "unknown" || keepIf?.state === "failed");
  const isDisputed = isOwned && finders.some(({ state }) => state === "absent");
  const state = isDisputed ? "owned-elsewhere" : isDoubted ? "unknown" : "orphaned";
  return { object, state, advisory, groups, finders };
}

function groupsOf(
  references: readonly Owner[],
  rules: readonly RuleOwners[],
  ruleSet: RuleSet,
): OwnerGroup[] {
  const groups = rules.map((rule): OwnerGroup => ({
    ...rule,
    state: rule.owners.length === 0 ? "absent" : stateOf(rule.owners),
    isReferences: false,
  }));
  if (references.length === 0) return groups;
  const released = groups
    .filter(({ state }) => state !== "present")
    .flatMap(({ owners }) => owners)
    .filter(({ verdict }) => verdict.state === "absent" && verdict.proof === "owner-released");
  const owners = references.map((reference): Owner => {
    const release = released.find(
      ({ id, liveUid }) =>
        id.source === undefined &&
        liveUid !== undefined &&
        liveUid === reference.liveUid &&
        id.name === reference.id.name,
    );
    if (release === undefined || reference.verdict.state !== "present") return reference;
    return { ...reference, id: { ...reference.id, rule: release.id.rule }, verdict: release.verdict };
  });
  // The rule with the weakest proof answers for them all.
  const weakest = owners.find(({ id }) => id.rule !== OWNER_REFS)?.id.rule ?? OWNER_REFS;
  const status = ruleSet.get(weakest);
  if (status === undefined) throw new Error(`no rule has the id ${weakest}`);
  return [{ status, owners, state: stateOf(owners), isReferences: true }, ...groups];
}
