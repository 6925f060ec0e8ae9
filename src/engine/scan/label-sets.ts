import { valueAt, type Labels } from "../../model/object.ts";
import { selects, type Selector } from "../../model/selector.ts";
import { append } from "../../proof/name-index.ts";
import type { Candidate } from "../../proof/query.ts";

interface Entry<T> {
  readonly labels: Labels;
  readonly bearer: T;
}

interface Index<T> {
  readonly entries: Entry<T>[];
  /** By a label's key and then its value. Each key is indexed when a selector first asks for it. */
  readonly byLabel: Map<string, Map<string | undefined, Entry<T>[]>>;
}

interface Place<T> {
  /** By their labels as JSON. Most namespaces have no selector to match, and need nothing more. */
  readonly bearers: Map<string, T>;
  index?: Index<T> | undefined;
}

/** One object for each distinct set of labels in a namespace. The Pods of one ReplicaSet take one entry. */
export class LabelSets<T extends Candidate> {
  readonly #places = new Map<string | undefined, Place<T>>();

  add(bearer: T, labels: Labels | undefined): void {
    let place = this.#places.get(bearer.namespace);
    if (place === undefined) this.#places.set(bearer.namespace, (place = { bearers: new Map() }));
    const key = JSON.stringify(labels ?? {});
    const known = place.bearers.get(key);
    // The oldest is the likeliest to be a settled owner.
    if (known !== undefined && !(bearer.createdAt < known.createdAt)) return;
    place.bearers.set(key, bearer);
    place.index = undefined;
  }

  /** Without a namespace, it searches them all. */
  find(namespace: string | undefined, selector: Selector): T | undefined {
    const places =
      namespace === undefined ? this.#places.values() : [this.#places.get(namespace) ?? []].flat();
    for (const place of places) {
      place.index ??= indexOf(place.bearers);
      const found = entriesNear(place.index, selector).find(({ labels }) => selects(selector, labels));
      if (found !== undefined) return found.bearer;
    }
    return undefined;
  }
}

function indexOf<T>(bearers: ReadonlyMap<string, T>): Index<T> {
  const entries = [...bearers].map(([key, bearer]) => ({ labels: JSON.parse(key) as Labels, bearer }));
  return { entries, byLabel: new Map() };
}

/** The fewest entries that hold all of the selector's matches. */
function entriesNear<T>({ entries, byLabel }: Index<T>, { requirements }: Selector): Entry<T>[] {
  let fewest: Entry<T>[] | undefined;
  for (const { key, operator, values } of requirements) {
    if (operator !== "in" || values.length !== 1) continue;
    let byValue = byLabel.get(key);
    if (byValue === undefined) {
      byLabel.set(key, (byValue = new Map<string | undefined, Entry<T>[]>()));
      for (const entry of entries) append(byValue, valueAt(entry.labels, key), entry);
    }
    const near = byValue.get(values[0]) ?? [];
    if (fewest === undefined || near.length < fewest.length) fewest = near;
  }
  return fewest ?? entries;
}
