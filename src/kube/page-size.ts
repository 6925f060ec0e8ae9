import { kindKey } from "../model/kind.ts";
import { CRD, isKind, isSurelyKubernetesGroup } from "../model/well-known.ts";
import type { ListQuery } from "../ports/reader.ts";
import { MIB } from "./http/messages.ts";

/** For each page etcd walks all the keys that are left, so fewer pages cost it less. */
const MAX_OBJECTS = 4000;
const TARGET_BYTES = 2 * MIB;

/** They carry files: one object may have a megabyte, and the next a hundred bytes. */
const BULKY_KINDS: ReadonlySet<string> = new Set(["Secret", "ConfigMap", "ControllerRevision.apps"]);

export function isBulky({ kind, detail }: ListQuery): boolean {
  return detail === "full" && BULKY_KINDS.has(kindKey(kind));
}

/**
 * Only the kind tells of the objects' size yet. Metadata is large only through annotations, and a Pod or a
 * workload has some kilobytes. A CRD or a custom resource often has far more, and many namespaces may be listed
 * at once.
 */
export function firstLimit(query: ListQuery): number {
  if (query.detail === "metadata") return 500;
  if (isBulky(query)) return 8;
  const isLight = isSurelyKubernetesGroup(query.kind.group) && !isKind(query.kind, CRD);
  return isLight && query.namespace === undefined ? 500 : 64;
}

/** How many objects to ask for, after `limit` of them took `bytes`. */
export function nextLimit(query: ListQuery, limit: number, bytes: number): number {
  const growth = isBulky(query) ? 4 : 16;
  return Math.max(1, Math.min(MAX_OBJECTS, limit * growth, Math.floor((limit * TARGET_BYTES) / bytes)));
}

/** How many to ask for instead, after a page passed its bound and was dropped. */
export function smallerLimit(limit: number): number {
  return Math.max(1, Math.floor(limit / 8));
}

/** A large reply to a request for one object means that the server can't page, as some aggregated APIs can't. */
export function maxPageBytes(limit: number): number {
  return limit === 1 ? 256 * MIB : 24 * MIB;
}
