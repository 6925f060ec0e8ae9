import type { Kind } from "../model/kind.ts";
import { isRecord, type KubeObject } from "../model/object.ts";
import type { Named } from "../model/scanned.ts";
import type { Detail, ReadFailure } from "../ports/reader.ts";
import type { Inventory } from "./scan/inventory.ts";

/** Past this many namespaces, one listing of the cluster serves the rest. */
const NAMESPACES_LISTED_SINGLY = 3;

export interface Listed<T> {
  readonly byUid: ReadonlyMap<string, T>;
  readonly failure: ReadFailure | undefined;
}

/** Undefined leaves the object out. */
type Pick<T> = (manifest: KubeObject, kind: Kind) => T | undefined;

/**
 * Fields that the scan doesn't keep, from shared listings that need no right beyond the scan's.
 * They only describe: nothing read here reaches the graph or a decision.
 */
export class Details<T> {
  readonly #inventory: Inventory;
  readonly #detail: Detail;
  readonly #pick: Pick<T>;
  readonly #listings = new Map<Kind, Map<string | undefined, Promise<Listed<T>>>>();

  constructor(inventory: Inventory, detail: Detail, pick: Pick<T>) {
    this.#inventory = inventory;
    this.#detail = detail;
    this.#pick = pick;
  }

  async of({ kind, namespace, uid }: Named): Promise<T | undefined> {
    return (await this.around(kind, namespace)).byUid.get(uid);
  }

  /** A listing that covers the namespace. It may cover the others too. */
  around(kind: Kind, namespace: string | undefined): Promise<Listed<T>> {
    const listings = this.#listings.get(kind) ?? new Map<string | undefined, Promise<Listed<T>>>();
    this.#listings.set(kind, listings);
    const mayWiden = this.#inventory.coverage.resultFor(kind)?.status === "complete";
    const isWide = mayWiden && !listings.has(namespace) && listings.size >= NAMESPACES_LISTED_SINGLY;
    const place = isWide ? undefined : namespace;
    const listing = listings.get(place) ?? this.#list(kind, place);
    listings.set(place, listing);
    return listing;
  }

  async #list(kind: Kind, namespace: string | undefined): Promise<Listed<T>> {
    const { source, coverage } = this.#inventory;
    const byUid = new Map<string, T>();
    const failure = coverage.failureOf(kind, namespace);
    if (failure !== undefined && source.isLive) return { byUid, failure };
    const query = { kind, namespace, detail: this.#detail, ignoresManagedFields: true };
    const result = await source.list(query, (page) => {
      for (const manifest of page) {
        const picked = this.#pick(manifest, kind);
        if (picked !== undefined) byUid.set(manifest.metadata.uid ?? "", picked);
      }
    });
    return { byUid, failure: result.status === "failed" ? result : undefined };
  }
}

/** A dump's objects may have any shape. */
export function fieldAt(value: unknown, ...path: readonly string[]): unknown {
  return path.reduce((parent, key) => (isRecord(parent) ? parent[key] : undefined), value);
}

export function textAt(value: unknown, ...path: readonly string[]): string | undefined {
  const text = fieldAt(value, ...path);
  return typeof text === "string" && text !== "" ? text : undefined;
}

export function listAt(value: unknown, ...path: readonly string[]): readonly unknown[] {
  const list = fieldAt(value, ...path);
  return Array.isArray(list) ? list : [];
}
