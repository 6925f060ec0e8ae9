import { formatDuration } from "../model/duration.ts";
import { KEEP } from "../model/marks.ts";
import { describe } from "../model/scanned.ts";
import { describeOwner } from "../model/owner.ts";
import type { Deletion, Guard } from "./deletion.ts";
import { protectedKindOf, protectedNamespaceOf } from "./protection.ts";

export const kept: Guard = ({ object, groups, surroundings }) => {
  const namespace = surroundings.namespaces.find(({ state }) => state === "kept");
  const owner = groups
    .flatMap(({ owners }) => owners)
    .find(({ verdict }) => verdict.state === "absent" && verdict.kept === true);
  const bearer = object.kept
    ? "it"
    : namespace
      ? `its Namespace ${namespace.name}`
      : owner && `its owner ${describeOwner(owner.id)}`;
  if (bearer === undefined) return undefined;
  return { reason: "kept", message: `${bearer} is marked ${KEEP}`, remedy: `remove ${KEEP} from ${bearer}` };
};

export const keptByRule: Guard = ({ groups, status }) => {
  const group = groups.find(({ keepIf }) => keepIf?.state === "holds");
  if (group === undefined) return undefined;
  const { id } = group.status;
  const why = group.keepIf?.why;
  if (why === undefined) return { reason: "keep-if", message: `the keepIf of the rule ${id} is true` };
  return { reason: "keep-if", message: id === status.id ? why : `the rule ${id} keeps it: ${why}` };
};

export const terminating: Guard = ({ object }) =>
  object.terminating ? { reason: "terminating", message: "it is already being deleted" } : undefined;

/** A Background deletion would strip that finalizer, and so delete what its author meant to keep. */
export const orphanFinalizer: Guard = ({ object }) =>
  object.finalizers.includes("orphan")
    ? { reason: "orphan-finalizer", message: "it holds the orphan finalizer, which a deletion would strip" }
    : undefined;

/** A Background deletion would strip this one too, and the API server refuses that if it is the only one. */
export const foregroundFinalizer: Guard = ({ object }) =>
  object.finalizers.includes("foregroundDeletion")
    ? {
        reason: "foreground-finalizer",
        message: "it holds the foregroundDeletion finalizer, which a deletion would strip",
        remedy: "remove that finalizer, or delete it with kubectl",
      }
    : undefined;

export const protectedKind: Guard = (deletion) => {
  const kind = protectedKindOf(deletion.object, deletion)?.kind;
  if (kind === undefined) return undefined;
  return {
    reason: "protected-kind",
    message: `${kind} is a protected kind`,
    remedy: `--allow-kinds ${kind}`,
  };
};

export const protectedNamespace: Guard = ({ object, policy, status }) => {
  const name = protectedNamespaceOf(object, policy, status);
  if (name === undefined) return undefined;
  const remedy = object.namespace === undefined ? undefined : `-n ${name}`;
  return { reason: "protected-namespace", message: `${name} is a protected namespace`, remedy };
};

/** Objects with one UID may be parts of one thing, and preconditions, plans and backups all go by UID. */
export const sharedUid: Guard = ({ surroundings: { sharer } }) =>
  sharer && {
    reason: "shared-uid",
    message: `it has the same UID as ${describe(sharer)}`,
    remedy: "delete it with kubectl, if it can go without the other",
  };

/** Controllers often create a dependent a moment before its owner. */
export const tooYoung: Guard = (deletion) => {
  const { object, now, policy, status, groups } = deletion;
  if (isFinalizing(deletion)) return undefined;
  const age = now - object.createdAt;
  // Another rule's own minAge is a protection that this rule must not undercut.
  const ofRules = new Map(
    [status, ...groups.map((group) => group.status)].map(({ id, rule }) => [id, rule?.minAgeMs]),
  );
  if (object.external !== undefined && Number.isNaN(object.createdAt)) {
    // That an adapter's items have no time is for their rule's author to accept, not for a flag.
    const holding = [...ofRules].filter(([id, ms]) => (ms === undefined ? id === status.id : ms > 0));
    if (holding.length === 0) return undefined;
    const remedy = holding.map(([id]) => `minAge: 0s in the rule ${id}`).join(" and ");
    return { reason: "too-young", message: "its age is not known", remedy };
  }
  const holding = [
    { name: "--min-age", ms: status.rule?.minAgeMs === undefined ? policy.minAgeMs : policy.minAgeFloorMs },
    ...[...ofRules].map(([id, ms = 0]) => ({ name: `minAge in the rule ${id}`, ms })),
  ].filter(({ ms }) => ms > 0 && !(age >= ms));
  if (holding.length === 0) return undefined;
  if (Number.isNaN(age)) return { reason: "too-young", message: "its age is not known" };
  return {
    reason: "too-young",
    message: `it is younger than ${formatDuration(Math.max(...holding.map(({ ms }) => ms)))}`,
    remedy: `wait, or lower ${holding.map(({ name }) => name).join(" and ")}`,
  };
};

/** Its owners were deleted on purpose, and wait for it. */
export function isFinalizing({ groups }: Pick<Deletion, "groups">): boolean {
  const owners = groups.flatMap((group) => group.owners);
  return (
    owners.length > 0 &&
    owners.every(({ verdict }) => verdict.state === "absent" && verdict.proof === "owner-finalizing")
  );
}
