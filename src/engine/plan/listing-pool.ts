import { kindKey, type Kind } from "../../model/kind.ts";
import { kindsOf } from "../../model/scanned.ts";
import type { Detail, ListResult } from "../../ports/reader.ts";
import { RECENT_MS, type Dated } from "../../read/cache.ts";
import type { Inventory } from "../scan/inventory.ts";

/** A cluster-wide listing may hold this many objects for each namespace's listing that it saves. */
const OBJECTS_PER_REQUEST: Readonly<Record<Detail, number>> = { metadata: 25, full: 2 };
/** About as many namespaces as deletions get through while they share one listing. */
const MOST_REQUESTS_SAVED = 20;

export interface Place {
  readonly kind: Kind;
  /** Undefined for the whole cluster. */
  readonly namespace: string | undefined;
}

export interface PoolOptions<T> {
  /** Keeps its listings apart from another pool's. */
  readonly topic: string;
  /** What the planned deletions will list. It is asked once, at the first of them. */
  readonly expected: () => Iterable<Place>;
  readonly detailOf: (kind: Kind) => Detail;
  /** Lists a kind in every namespace. A failure is no gap, since each namespace is then listed by itself. */
  readonly list: (kind: Kind) => Promise<T>;
}

/**
 * One cluster-wide listing for all deletions that need a kind in their own namespaces. It is for the kinds that
 * the scan could list cluster-wide, and found empty or small.
 */
export class ListingPool<T extends { readonly result: ListResult }> {
  readonly #inventory: Inventory;
  readonly #options: PoolOptions<T>;
  #kinds: Set<Kind> | undefined;

  constructor(inventory: Inventory, options: PoolOptions<T>) {
    this.#inventory = inventory;
    this.#options = options;
  }

  /** Whether to ask `recent` first. A failure on record takes the namespace's own listing to clear. */
  serves({ kind, namespace }: Place): boolean {
    if (namespace === undefined || !(this.#kinds ??= this.#choose()).has(kind)) return false;
    return this.#inventory.coverage.failureOf(kind, namespace) === undefined;
  }

  /** Undefined if the listing failed, which takes the kind out of the pool. */
  async recent(kind: Kind): Promise<Dated<T> | undefined> {
    const { topic, list } = this.#options;
    const key = `pooled ${topic} ${kindKey(kind)}`;
    const listing = await this.#inventory.cache.share(key, RECENT_MS, () => list(kind));
    if (listing.value.result.status === "complete") return listing;
    this.#kinds?.delete(kind);
    return undefined;
  }

  #choose(): Set<Kind> {
    const { coverage, graph } = this.#inventory;
    const { expected, detailOf } = this.#options;
    const namespaces = new Map<Kind, Set<string>>();
    for (const { kind, namespace } of expected()) {
      if (namespace !== undefined) namespaces.set(kind, (namespaces.get(kind) ?? new Set()).add(namespace));
    }
    const room = new Map<Kind, number>();
    for (const [kind, { size }] of namespaces) {
      if (size > 1 && coverage.resultFor(kind)?.status === "complete" && !coverage.lacksUids(kind))
        room.set(kind, Math.min(size, MOST_REQUESTS_SAVED) * OBJECTS_PER_REQUEST[detailOf(kind)]);
    }
    for (const object of room.size === 0 ? [] : graph.objects()) {
      for (const kind of kindsOf(object)) {
        const left = room.get(kind);
        if (left === 0) room.delete(kind);
        else if (left !== undefined) room.set(kind, left - 1);
      }
    }
    return new Set(room.keys());
  }
}
