import { valueAt, type Labels } from "../../model/object.ts";
import { selects, type Selector } from "../../model/selector.ts";
import { append } from "../../proof/name-index.ts";
import type { Candidate } from "../../proof/query.ts";

interface Entry<T> {
  readonly labels: Labels;
  bearer: T;
}

interface Place<T> {
  readonly entries: Map<string, Entry<T>>;
  /** By a label's key and then its value. Each key is indexed when a selector first asks for it. */
  readonly byLabel: Map<string, Map<string | undefined, Entry<T>[]>>;
}

/** One object for each distinct set of labels in a namespace. The Pods of one ReplicaSet take one entry. */
export class LabelSets<T extends Candidate> {
  readonly #places = new Map<string | undefined, Place<T>>();

  add(bearer: T, labels: Labels = {}): void {
    let place = this.#places.get(bearer.namespace);
    if (place === undefined)
      this.#places.set(bearer.namespace, (place = { entries: new Map(), byLabel: new Map() }));
    const key = JSON.stringify(labels);
    const entry = place.entries.get(key);
    if (entry === undefined) {
      place.entries.set(key, { labels, bearer });
      place.byLabel.clear();
    } else if (bearer.createdAt < entry.bearer.createdAt) {
      // The oldest is the likeliest to be a settled owner.
      entry.bearer = bearer;
    }
  }

  /** Without a namespace, it searches them all. */
  find(namespace: string | undefined, selector: Selector): T | undefined {
    const places =
      namespace === undefined ? this.#places.values() : [this.#places.get(namespace) ?? []].flat();
    for (const place of places) {
      const found = entriesNear(place, selector).find(({ labels }) => selects(selector, labels));
      if (found !== undefined) return found.bearer;
    }
    return undefined;
  }
}

/** The fewest entries that hold all of the selector's matches. */
function entriesNear<T>({ entries, byLabel }: Place<T>, { requirements }: Selector): Entry<T>[] {
  let fewest: Entry<T>[] | undefined;
  for (const { key, operator, values } of requirements) {
    if (operator !== "in" || values.length !== 1) continue;
    let byValue = byLabel.get(key);
    if (byValue === undefined) {
      byLabel.set(key, (byValue = new Map<string | undefined, Entry<T>[]>()));
      for (const entry of entries.values()) append(byValue, valueAt(entry.labels, key), entry);
    }
    const near = byValue.get(values[0]) ?? [];
    if (fewest === undefined || near.length < fewest.length) fewest = near;
  }
  return fewest ?? [...entries.values()];
}
