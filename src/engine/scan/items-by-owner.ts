import type { ScannedObject } from "../../model/scanned.ts";
import { ownerKey } from "../../model/owner.ts";
import { cutsOf } from "../../rules/full-label.ts";
import { isPlaced, type Link } from "../../rules/links.ts";

interface Holding {
  readonly item: ScannedObject;
  /** The owner's UID, where the link records one. */
  readonly uid: string | undefined;
}

/** The items of one adapter's listing, by the owners that each rule gives them. */
export class ItemsByOwner {
  readonly items: ScannedObject[] = [];
  readonly #byOwner = new Map<string, Holding[]>();

  add(item: ScannedObject, links: readonly Link[]): void {
    this.items.push(item);
    for (const link of links) {
      const { id } = link;
      // An item whose link is not sure may belong to any owner whose name that, or one of its labels, spells.
      const keys = isPlaced(link)
        ? [ownerKey(id)]
        : [id.name, ...Object.values(item.external?.item.labels ?? {})];
      for (const key of keys) {
        const siblings = this.#byOwner.get(`${id.rule} ${key}`) ?? [];
        this.#byOwner.set(`${id.rule} ${key}`, siblings);
        siblings.push({ item, uid: id.uid });
      }
    }
  }

  /** What is, or may be, this very owner's. The items of an earlier one of its name are not. */
  of({ kind: { kind, group }, namespace, name, uid }: ScannedObject, rule: string): ScannedObject[] {
    return [name, ...cutsOf(name)]
      .flatMap((spelt) => [ownerKey({ kind, group, namespace, name: spelt, rule }), spelt])
      .flatMap((key) => this.#byOwner.get(`${rule} ${key}`) ?? [])
      .filter((holding) => (holding.uid ?? uid) === uid)
      .map(({ item }) => item);
  }
}
