import type { ScannedObject } from "../../model/scanned.ts";
import { append, NameIndex, type Named } from "../../proof/name-index.ts";
import { ANY, exactly } from "../../proof/names.ts";
import { labelKeysOf, mayOverlap, type OwnerQuery } from "../../proof/query.ts";

export interface Placed {
  readonly object: ScannedObject;
  readonly query: OwnerQuery;
  /** The scan saw its owner alive. */
  readonly isOwned: boolean;
}

/** A rule's dependents by their owners, which another rule may name in another way. */
export class DependentsByOwner {
  /** Those whose link could not be worked out. */
  readonly unplaced: readonly ScannedObject[];
  /** One for owners by name, and one for each set of label keys. */
  readonly #indexes = new Map<string, NameIndex<Placed & Named>>();

  constructor(placed: readonly Placed[], unplaced: readonly ScannedObject[]) {
    this.unplaced = unplaced;
    const ways = new Map<string, (Placed & Named)[]>();
    for (const each of placed) append(ways, labelKeysOf(each.query), { ...each, ...indexedAs(each.query) });
    for (const [way, entries] of ways) this.#indexes.set(way, new NameIndex(entries));
  }

  /** A dependent that `remains`, and whose owner may be the one that the query means. */
  find(
    asker: OwnerQuery,
    isLive: boolean,
    remains: (object: ScannedObject) => boolean,
  ): ScannedObject | undefined {
    const sought = indexedAs(asker);
    for (const [way, index] of this.#indexes) {
      const sibling = index
        .near(way === labelKeysOf(asker) ? sought : { ...sought, name: ANY })
        .find(
          ({ object, query, isOwned }) =>
            mayOverlap(asker, query) && (isLive || !isOwned || namesOwner(asker, query)) && remains(object),
        );
      if (sibling !== undefined) return sibling.object;
    }
    return undefined;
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
