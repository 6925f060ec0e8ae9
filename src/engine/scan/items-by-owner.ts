import type { ScannedObject } from "../../model/scanned.ts";
import { append, NameIndex, type Named } from "../../proof/name-index.ts";
import { ANY, fillsLabel, type Name } from "../../proof/names.ts";
import { matches, type OwnerQuery } from "../../proof/query.ts";
import { placeOf } from "../../read/candidates.ts";

export interface LinkedItem {
  readonly item: ScannedObject;
  readonly links: readonly { readonly rule: string; readonly query: OwnerQuery }[];
}

type Entry = OwnerQuery & Named & { readonly item: ScannedObject };

/** The items of one adapter's listing, by the owners that each rule gives them. */
export class ItemsByOwner {
  readonly items: readonly ScannedObject[];
  readonly #byRule = new Map<string, NameIndex<Entry>>();

  constructor(linked: readonly LinkedItem[]) {
    this.items = linked.map(({ item }) => item);
    const entries = new Map<string, Entry[]>();
    for (const { item, links } of linked) {
      for (const { rule, query } of links) {
        for (const name of namesMeant(query, item))
          append(entries, rule, {
            ...query,
            namespace: query.kind.is === "served" ? query.namespace : ANY,
            name,
            item,
          });
      }
    }
    for (const [rule, each] of entries) this.#byRule.set(rule, new NameIndex(each));
  }

  /** What is, or may be, this very owner's. The items of an earlier one of its name are not. */
  of(owner: ScannedObject, rule: string): ScannedObject[] {
    const near = this.#byRule.get(rule)?.near(placeOf(owner)) ?? [];
    return [...new Set(near.filter((query) => matches(query, owner) !== "no").map(({ item }) => item))];
  }
}

/** An item whose link gives no name may belong to any owner that its id or one of its labels spells. */
function namesMeant({ name }: OwnerQuery, item: ScannedObject): Name[] {
  if (name.is !== "any") return [name];
  const texts = [item.name, ...Object.values(item.external?.labels ?? {})];
  return texts.map((text) => ({ is: "mangled", text, labels: [], isFull: fillsLabel(text) }));
}
