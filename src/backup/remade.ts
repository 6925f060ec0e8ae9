import { isDeepStrictEqual } from "node:util";
import { kindKey } from "../model/kind.ts";
import { GRACE_MARKS, KEEP } from "../model/marks.ts";
import { valueAt, type KubeObject, type Labels } from "../model/object.ts";
import type { PatchOperation } from "../ports/writer.ts";
import { RESTORED_FROM, UNLINKED } from "./annotations.ts";
import type { Saved } from "./saved.ts";

/** What Kubernetes makes at once in every namespace, with the fields beside its metadata that are the user's. */
const REMADE = new Map([
  ["ServiceAccount/default", ["imagePullSecrets", "secrets", "automountServiceAccountToken"]],
  ["ConfigMap/kube-root-ca.crt", []],
]);
const NOT_THE_USERS = [KEEP, RESTORED_FROM, UNLINKED, ...GRACE_MARKS, "kubernetes.io/description"];

export interface Refill {
  readonly operations: readonly PatchOperation[];
  /** The fields that the live object lacks. */
  readonly added: readonly string[];
  /** The fields that someone has set otherwise. If there are any, nothing is written. */
  readonly clashes: readonly string[];
}

export function isRemadeByKubernetes(saved: Saved): boolean {
  return REMADE.has(`${kindKey(saved)}/${saved.name}`);
}

/**
 * Adds to Kubernetes' new object what the saved one had, and replaces no value. Lists are joined only in a
 * namespace that this run has made, where their entries are a controller's: OpenShift adds a pull Secret.
 */
export function refill(saved: Saved, live: KubeObject, isNamespaceNew: boolean): Refill {
  const operations: PatchOperation[] = [];
  const added = new Set<string>();
  const clashes: string[] = [];
  for (const field of REMADE.get(`${kindKey(saved)}/${saved.name}`) ?? []) {
    const [old, now] = [saved.object[field], live[field]];
    if (old == null || isDeepStrictEqual(old, now)) continue;
    const value = now === undefined ? old : joined(now, old);
    if (isDeepStrictEqual(value, now)) continue;
    if (value === undefined || (now !== undefined && !isNamespaceNew)) clashes.push(field);
    operations.push({ op: "add", path: `/${field}`, value });
    added.add(field);
  }
  const merged = (field: "labels" | "annotations"): Labels => {
    const old = Object.entries(saved.object.metadata[field] ?? {}).filter(
      ([key]) => !NOT_THE_USERS.includes(key),
    );
    for (const [key, value] of old) {
      const now = valueAt(live.metadata[field], key);
      if (now === undefined) added.add(field);
      else if (now !== value && !isNamespaceNew) clashes.push(`${field}[${key}]`);
    }
    return { ...Object.fromEntries(old), ...live.metadata[field] };
  };
  const labels = merged("labels");
  const marks = {
    [KEEP]: "true",
    [RESTORED_FROM]: saved.uid,
    ...(saved.owners.length > 0 && { [UNLINKED]: saved.uid }),
  };
  const annotations = { ...merged("annotations"), ...marks };
  operations.push(
    { op: "add", path: "/metadata/labels", value: labels },
    { op: "add", path: "/metadata/annotations", value: annotations },
  );
  return { operations: added.size > 0 && clashes.length === 0 ? operations : [], added: [...added], clashes };
}

/** Undefined unless both are lists. */
function joined(now: unknown, old: unknown): unknown[] | undefined {
  if (!Array.isArray(now) || !Array.isArray(old)) return undefined;
  const isLacking = (entry: unknown): boolean => !now.some((other) => isDeepStrictEqual(entry, other));
  return ([] as unknown[]).concat(now, old.filter(isLacking));
}
