import { KEEP } from "../model/marks.ts";
import { isRecord, valueAt, type ObjectMeta } from "../model/object.ts";
import type { PatchOperation } from "../ports/writer.ts";
import { RESTORED_FROM } from "./annotations.ts";
import { fieldAt, recordsAt, type Saved } from "./saved.ts";

type Entry = Record<string, unknown>;

/** The server names a manager after the start of its User-Agent. */
const KGC = "kgc";

/**
 * A POST ignores `managedFields`, and gives every field to kgc. The next server-side apply, such as Helm 4's,
 * would then conflict. This patch gives the fields back to their managers, and leaves kgc only a mark.
 */
export function handBack(saved: Saved, live: ObjectMeta): PatchOperation[] {
  const isRestored = live.uid !== saved.uid && valueAt(live.annotations, RESTORED_FROM) === saved.uid;
  const current = recordsAt(live, "managedFields");
  const former = isRestored ? formerManagers(saved) : [];
  // The server tracks no managers on an object that it made empty, such as the `default` account.
  const isUntracked = current.length === 0 && former.length > 0;
  const isDue = current.some((entry) => entry.manager === KGC && hasOthersFields(entry.fieldsV1));
  if (!isDue && !isUntracked) return [];

  const others = current.filter(({ manager }) => manager !== KGC);
  const hasWrittenSince = (entry: Entry): boolean =>
    others.some((other) => identity(other) === identity(entry));
  const entries = [...others, ...former.filter((entry) => !hasWrittenSince(entry))].map((entry) =>
    withNewOwners(entry, saved, live),
  );
  // With no entry at all, the first apply would conflict with `before-first-apply`.
  if (isRestored) entries.push(markEntry(saved));
  return [{ op: "add", path: "/metadata/managedFields", value: entries }];
}

export function wasAppliedServerSide(saved: Saved): boolean {
  return formerManagers(saved).some(({ operation }) => operation === "Apply");
}

function formerManagers({ object }: Saved): Entry[] {
  return recordsAt(object.metadata, "managedFields").filter(
    ({ manager, subresource }) => manager !== KGC && subresource !== "status",
  );
}

function identity({ manager, operation, subresource, apiVersion }: Entry): string {
  return JSON.stringify([manager, operation, subresource, operation === "Apply" ? "" : apiVersion]);
}

/** kgc's annotations and finalizers are its own, but for `kgc/keep`, which a chart may set too. */
function hasOthersFields(fields: unknown, depth = 0): boolean {
  return Object.entries(isRecord(fields) ? fields : {}).some(([key, members]) => {
    if (depth === 2) return key === `f:${KEEP}` || !/^(\.$|f:kgc\/|v:"kgc\/)/.test(key);
    const leadsToMarks =
      depth === 0 ? key === "f:metadata" : key === "f:annotations" || key === "f:finalizers";
    return !leadsToMarks || hasOthersFields(members, depth + 1);
  });
}

function markEntry({ object }: Saved): Entry {
  return {
    manager: KGC,
    operation: "Update",
    apiVersion: object.apiVersion,
    fieldsType: "FieldsV1",
    fieldsV1: { "f:metadata": { "f:annotations": { [`f:${RESTORED_FROM}`]: {} } } },
  };
}

/** An entry names each ownerReference by its UID. */
function withNewOwners(original: Entry, saved: Saved, live: ObjectMeta): Entry {
  const entry = structuredClone(original);
  const references = fieldAt(entry, "fieldsV1", "f:metadata", "f:ownerReferences");
  if (!isRecord(references)) return entry;
  const keyOf = (uid: string): string => `k:${JSON.stringify({ uid })}`;
  for (const old of saved.owners) {
    const now = live.ownerReferences?.find(
      ({ apiVersion, kind, name }) => apiVersion === old.apiVersion && kind === old.kind && name === old.name,
    );
    if (now === undefined || now.uid === old.uid || !(keyOf(old.uid) in references)) continue;
    references[keyOf(now.uid)] = references[keyOf(old.uid)];
    Reflect.deleteProperty(references, keyOf(old.uid));
  }
  return entry;
}
