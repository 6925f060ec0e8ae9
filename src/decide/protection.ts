import { kindKey, type GroupKind } from "../model/kind.ts";
import { matchesAnyGlob } from "../model/namespace-glob.ts";
import { homeNamespaces, kindsOf, type ScannedObject } from "../model/scanned.ts";
import type { Policy } from "../model/policy.ts";
import { isKind, isNamespaceKind, PROTECTED_KINDS, PROTECTED_NAMESPACES } from "../model/well-known.ts";
import type { Deletion } from "./deletion.ts";

export function isProtectedKind(kind: GroupKind): boolean {
  return PROTECTED_KINDS.some((each) => isKind(each, kind));
}

export function isAllowed(kind: GroupKind, { policy, status }: Pick<Deletion, "policy" | "status">): boolean {
  const key = kindKey(kind);
  return policy.allowedKinds.includes(key) || status.rule?.allowedKinds.includes(key) === true;
}

/** The first of the object's kinds that is protected, and that nobody allowed. */
export function protectedKindOf(
  object: ScannedObject,
  deletion: Pick<Deletion, "policy" | "status">,
): GroupKind | undefined {
  return kindsOf(object).find((kind) => isProtectedKind(kind) && !isAllowed(kind, deletion));
}

/** A rule's `allowNamespaces` lifts neither `--exclude-namespace` nor the protection of the Namespace itself. */
export function protectedNamespaceOf(
  object: ScannedObject,
  { scope }: Policy,
  status?: Deletion["status"],
): string | undefined {
  const allowed = [
    ...scope.namespaces,
    ...(isNamespaceKind(object.kind) ? [] : (status?.rule?.allowedNamespaces ?? [])),
  ];
  return homeNamespaces(object).find(
    (name) =>
      matchesAnyGlob(scope.excludedNamespaces, name) ||
      (PROTECTED_NAMESPACES.includes(name) && !allowed.includes(name)),
  );
}
