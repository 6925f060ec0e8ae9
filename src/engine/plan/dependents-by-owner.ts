import type { ScannedObject } from "../../model/scanned.ts";
import { append, NameIndex, type Named } from "../../proof/name-index.ts";
import { ANY, exactly } from "../../proof/names.ts";
import { labelKeysOf, mayOverlap, type OwnerQuery } from "../../proof/query.ts";

export interface Placed {
  readonly object: ScannedObject;
  /** Undefined where it may be any owner's. */
  readonly query: OwnerQuery | undefined;
  /** The scan saw its owner alive. */
  readonly isOwned: boolean;
  /** Its link could not be worked out. */
  readonly isStray: boolean;
}

/** An orphan whose rule has an `after`. */
export interface Asker {
  readonly object: ScannedObject;
  readonly rule: string;
  /** Its owners under that rule. */
  readonly queries: readonly OwnerQuery[];
  /** One of them exists, and has let go of it or is being finalized. */
  readonly isLive: boolean;
  /** False for itself, and for what this very run removes first. */
  readonly remains: (object: ScannedObject) => boolean;
}

type Entry = Placed & Named & { readonly query: OwnerQuery };

/** A rule's dependents by their owners, which another rule may name in another way. */
export class DependentsByOwner {
  readonly #ofAnyOwner: Placed[] = [];
  /** One for owners by name, and one for each set of label keys. */
  readonly #indexes = new Map<string, NameIndex<Entry>>();

  constructor(placed: readonly Placed[]) {
    const ways = new Map<string, Entry[]>();
    for (const each of placed) {
      const { query } = each;
      if (query === undefined) this.#ofAnyOwner.push(each);
      else append(ways, labelKeysOf(query), { ...each, query, ...indexedAs(query) });
    }
    for (const [way, entries] of ways) this.#indexes.set(way, new NameIndex(entries));
  }

  /** The dependents whose owner may be one of the asker's. */
  of({ queries, isLive }: Asker): Placed[] {
    const siblings = queries.flatMap((asker) => {
      const sought = indexedAs(asker);
      return [...this.#indexes].flatMap(([way, index]) =>
        index
          .near(way === labelKeysOf(asker) ? sought : { ...sought, name: ANY })
          .filter(
            ({ query, isOwned }) =>
              mayOverlap(asker, query) && (isLive || !isOwned || namesOwner(asker, query)),
          ),
      );
    });
    return [...siblings, ...this.#ofAnyOwner];
  }
}

/** An owner that is alive is not one that is gone, unless both links name one in the same place and way. */
function namesOwner(a: OwnerQuery, b: OwnerQuery): boolean {
  const isNamedAlike = (a.name.is === "any") === (b.name.is === "any") && a.selector === b.selector;
  return isNamedAlike && (a.namespace.is === "any") === (b.namespace.is === "any");
}

/** A kind that is not served may be another one misspelt, and nothing tells its scope. */
function indexedAs({ kind, namespace, name, selector }: OwnerQuery): Named {
  return {
    namespace: kind.is === "served" ? namespace : ANY,
    name: selector === undefined ? name : exactly(selector),
  };
}
