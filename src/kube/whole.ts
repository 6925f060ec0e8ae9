import { apiVersionOf, joinApiVersion } from "../model/kind.ts";
import { isRecord, type Address, type KubeObject } from "../model/object.ts";
import type { GetQuery, GetResult } from "../ports/reader.ts";
import { getObject } from "./get.ts";
import type { Sender } from "./http/messages.ts";
import { mayLoseFields, type StorageVersions } from "./storage-versions.ts";
import type { Versions } from "./versions.ts";

/**
 * Reads an object for a backup: in the preferred version, which will be served longest, unless that lacks
 * something. An object that was last written before its kind's storage version changed is still stored in the
 * older one, which only its `managedFields` hint at.
 */
export async function getWhole(
  sender: Sender,
  query: GetQuery,
  versions: Versions,
  storage: StorageVersions,
): Promise<GetResult> {
  const { kind } = query;
  let best = await getObject(sender, query, versions);
  if (best.status !== "found" || !mayLoseFields(kind)) return best;
  const { apiVersion, metadata } = best.object;
  // Another version answers only while conversion fails, and is then the stored one.
  if (apiVersion !== apiVersionOf(kind)) return best;
  const stored = await storage.of(kind);
  const writes = Array.isArray(metadata.managedFields) ? metadata.managedFields.filter(isRecord) : [];
  const written = kind.versions.filter((version) =>
    writes.some((entry) => entry.apiVersion === joinApiVersion(kind.group, version)),
  );
  for (const version of new Set([stored ?? [], written].flat())) {
    if (version === kind.versions[0]) continue;
    const other = await getObject(sender, { ...query, version, anyVersion: false });
    if (other.status !== "found") {
      // While conversion fails, the version that did answer is the one that this object is stored in.
      if (version === stored && !(other.status === "failed" && other.why.includes("conversion webhook")))
        return other;
      continue;
    }
    const [have, offered] = [contentOf(best.object), contentOf(other.object)];
    if (!contains(have, offered) && (version === stored || contains(offered, have))) {
      best = { ...other, object: { ...other.object, apiVersion: joinApiVersion(kind.group, version) } };
    }
  }
  return best;
}

/** A PATCH, even of one annotation, erases the fields that its version lacks. Undefined means the preferred one. */
export async function versionToPatch(
  sender: Sender,
  address: Address,
  versions: Versions,
  storage: StorageVersions,
): Promise<string | undefined> {
  const { kind } = address;
  const stored = await storage.of(kind);
  if (stored === undefined || stored === kind.versions[0]) return undefined;
  const whole = await getWhole(sender, { ...address, detail: "full", anyVersion: true }, versions, storage);
  return whole.status === "found" && whole.object.apiVersion === apiVersionOf(kind) ? undefined : stored;
}

function contentOf(object: KubeObject): unknown {
  return { ...object, apiVersion: null, metadata: null };
}

function contains(whole: unknown, part: unknown): boolean {
  if (Array.isArray(part))
    return Array.isArray(whole) && part.every((item, index) => contains(whole[index], item));
  if (!isRecord(part)) return whole === part;
  return isRecord(whole) && Object.entries(part).every(([key, value]) => contains(whole[key], value));
}
