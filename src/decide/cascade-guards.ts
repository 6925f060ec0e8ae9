import { kindKey, resourceName, type GroupKind } from "../model/kind.ts";
import { KEEP } from "../model/marks.ts";
import { EXCLUDED } from "../model/policy.ts";
import { describe } from "../model/scanned.ts";
import { isContainerKind, isStorageKind, NAMESPACE } from "../model/well-known.ts";
import type { Deletion, Guard, Hold, Member, NamespaceState } from "./deletion.ts";
import { isAllowed, protectedKindOf, protectedNamespaceOf } from "./protection.ts";
import { allowsUse, usersUnreadable } from "./use-guards.ts";

const GRANT_READ = `grant the read; "kgc rbac" prints the roles that a sweep needs`;

interface Protection {
  /** Follows the object's name. */
  readonly clause: string;
  readonly remedy?: string;
}

/** Kubernetes deletes the cascade with its own rights, and knows nothing of kgc's guards. */
export const cascadeProtected: Guard = (deletion) => {
  for (const member of deletion.surroundings.cascade) {
    const protection = protectionOf(member, deletion);
    if (protection === undefined) continue;
    const message = `deleting it would take along ${describe(member.object)}, ${protection.clause}`;
    return { reason: "cascade-protected", message, remedy: protection.remedy };
  }
  // A keepIf that fails holds it too, and is the first thing to correct.
  const { cascade, keepers } = deletion.surroundings;
  const owner = keepers.find(({ rule }) => rule !== undefined);
  if (cascade.some(({ keepIf }) => keepIf?.state === "failed")) return undefined;
  if (owner === undefined) return undefined;
  const { by, of, rule = "", doubt } = owner;
  const clause =
    doubt === undefined ? `whose owner ${describe(by)} is present` : `whose owner may be ${describe(by)}`;
  return {
    reason: "cascade-protected",
    message: `deleting it would take along ${describe(of)}, ${clause} under the rule ${rule}`,
    remedy: `take that object out of its cascade, or --disable ${rule}`,
  };
};

export const cascadeUnreadable: Guard = (deletion) => {
  const { namespaces, unreadable, cascade, brokenChains, failedListings = [] } = deletion.surroundings;
  const own = unreadableAmong(namespaces);
  if (own !== undefined) return unchecked(own, remedyFor(NAMESPACE, own));
  // Leave to delete a Namespace or a CRD is no leave to delete what is kept inside it.
  const blind = unreadable.find(({ kind }) => isContainerKind(kind) || !isAllowed(kind, deletion));
  if (blind !== undefined) {
    return unchecked(
      `it could take a ${kindKey(blind.kind)} along, and those can't be listed: ${blind.why}`,
      blind.remedy ?? remedyFor(blind.kind, blind.why),
    );
  }
  const [volume] = deletion.surroundings.unseenVolumes;
  if (volume !== undefined) {
    const claim = isStorageKind(volume.object.kind)
      ? describe(volume.object)
      : "a claim that can't be listed";
    return unchecked(
      `it could destroy the volume of ${claim}, which can't be read: ${volume.why}`,
      volume.remedy,
    );
  }
  const [failed] = failedListings;
  if (failed !== undefined) {
    return unchecked(
      `it could take a ${kindKey(failed.kind)} along, and their listing failed: ${failed.why}`,
      `sweep again, or do without them by --exclude-kinds ${[...new Set(failedListings.map(({ kind }) => resourceName(kind)))].join(",")}`,
    );
  }
  for (const member of cascade) {
    const doubt = doubtAbout(member);
    if (doubt !== undefined) return unchecked(`it would take along ${describe(member.object)}, and ${doubt}`);
  }
  for (const { why, members, usedStorage, unseenStorage } of brokenChains) {
    const exposed =
      members.find((member) => (protectionOf(member, deletion) ?? doubtAbout(member)) !== undefined)
        ?.object ??
      unseenStorage ??
      (allowsUse(deletion) ? undefined : usedStorage);
    if (exposed === undefined) continue;
    return unchecked(
      `it might take along the protected ${describe(exposed)}, whose chain of owners can't be followed: ${why}`,
    );
  }
  return usersUnreadable(deletion);
};

function remedyFor({ kind }: GroupKind, why: string): string {
  return why.endsWith(EXCLUDED) ? `take ${kind} out of --exclude-kinds` : GRANT_READ;
}

function unchecked(message: string, remedy?: string): Hold {
  return { reason: "cascade-unreadable", message, remedy };
}

function protectionOf(
  { object, namespaces, keepIf, sharer, isReclaimed }: Member,
  deletion: Deletion,
): Protection | undefined {
  if (object.kept) return { clause: `which is marked ${KEEP}` };
  if (namespaces.some(({ state }) => state === "kept"))
    return { clause: `whose Namespace is marked ${KEEP}` };
  if (keepIf?.state === "holds") return { clause: `which the keepIf of the rule ${keepIf.rule} keeps` };
  if (sharer !== undefined) return { clause: `which has the same UID as ${describe(sharer)}` };
  const namespace = protectedNamespaceOf(object, deletion.policy, deletion.status);
  if (namespace !== undefined) return { clause: `in the protected namespace ${namespace}` };
  // Leave to delete a claim covers its volume.
  const kind = isReclaimed === true ? undefined : protectedKindOf(object, deletion)?.kind;
  return kind === undefined
    ? undefined
    : { clause: "which is of a protected kind", remedy: `--allow-kinds ${kind}` };
}

function doubtAbout({ namespaces, keepIf, ownerDoubt }: Member): string | undefined {
  if (keepIf?.state !== "failed") return unreadableAmong(namespaces) ?? ownerDoubt;
  return `the keepIf of the rule ${keepIf.rule} could not be judged for that: ${keepIf.why}`;
}

function unreadableAmong(namespaces: readonly NamespaceState[]): string | undefined {
  const namespace = namespaces.find((each) => each.state === "unreadable");
  return (
    namespace &&
    `the Namespace ${namespace.name}, which may be marked ${KEEP}, can't be read: ${namespace.why}`
  );
}
