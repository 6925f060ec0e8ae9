import type { Kind } from "../../model/kind.ts";
import type { ScannedObject } from "../../model/scanned.ts";
import { append, NameIndex } from "../../proof/name-index.ts";
import { matches, type OwnerQuery } from "../../proof/query.ts";
import { placeOf } from "../../read/candidates.ts";

export interface LinkedItem {
  readonly item: ScannedObject;
  readonly links: readonly { readonly rule: string; readonly query: OwnerQuery }[];
}

type Entry = OwnerQuery & { readonly item: ScannedObject };

/** The items of one adapter's listing, by the owners that each rule gives them. */
export class ItemsByOwner {
  readonly items: readonly ScannedObject[];
  /** Whether the adapter can give an item the label `kgc/keep`. */
  readonly offersKeep: boolean;
  /** The kinds of terminating owners whose CRD is being deleted. */
  readonly uninstalled: readonly Kind[];
  readonly #byRule = new Map<string, NameIndex<Entry>>();
  readonly #byUid = new Map<string, Entry[]>();

  constructor(linked: readonly LinkedItem[], facts: Pick<ItemsByOwner, "offersKeep" | "uninstalled">) {
    this.offersKeep = facts.offersKeep;
    this.uninstalled = facts.uninstalled;
    this.items = linked.map(({ item }) => item);
    const entries = new Map<string, Entry[]>();
    for (const { item, links } of linked) {
      for (const { rule, query } of links) {
        const entry = { ...query, item };
        append(entries, rule, entry);
        if (query.uid !== undefined) append(this.#byUid, `${rule} ${query.uid}`, entry);
      }
    }
    for (const [rule, each] of entries) this.#byRule.set(rule, new NameIndex(each));
  }

  /** What is or may be this very owner's. The items of an earlier one of its name are not. */
  of(owner: ScannedObject, rule: string): ScannedObject[] {
    const near = [
      ...(this.#byRule.get(rule)?.near(placeOf(owner)) ?? []),
      ...(this.#byUid.get(`${rule} ${owner.uid}`) ?? []),
    ];
    return [...new Set(near.filter((query) => matches(query, owner) !== "no").map(({ item }) => item))];
  }
}
