import { cutsAtDots, labelParts, lettersOf, type Name } from "./names.ts";

/** The letters and digits at the start of a long name that a cut keeps, and the fewer that a full label's may. */
const STEM_LENGTHS = [20, 12];
const TAIL_LENGTH = 12;
/** The key of entries that any name may mean. */
const EVERY_NAME = "*";

export interface Named {
  readonly namespace: Name;
  readonly name: Name;
}

/** Narrows a search by name to the few entries worth comparing. It leaves out none that `mayBeSame` accepts. */
export class NameIndex<T extends Named> {
  readonly #entries: readonly T[];
  readonly #byNamespace = new Map<string | undefined, T[]>();
  readonly #keyed = new Map<readonly T[], Map<string, T[]>>();

  constructor(entries: readonly T[]) {
    this.#entries = entries;
    for (const entry of entries) {
      append(this.#byNamespace, entry.namespace.is === "exact" ? entry.namespace.text : undefined, entry);
    }
  }

  near({ namespace, name }: Named): T[] {
    const places =
      namespace.is === "exact"
        ? [this.#byNamespace.get(namespace.text), this.#byNamespace.get(undefined)]
        : [this.#entries];
    const keys = keysOf(name, "label", "owner");
    return places.flatMap((place = []) => {
      if (keys === undefined || place.length === 0) return place;
      const keyed = this.#keyedOf(place);
      return [...new Set([...keys, EVERY_NAME].flatMap((key) => keyed.get(key) ?? []))];
    });
  }

  #keyedOf(place: readonly T[]): Map<string, T[]> {
    let keyed = this.#keyed.get(place);
    if (keyed !== undefined) return keyed;
    this.#keyed.set(place, (keyed = new Map<string, T[]>()));
    for (const entry of place) {
      for (const key of keysOf(entry.name, "owner", "label") ?? [EVERY_NAME]) append(keyed, key, entry);
    }
    return keyed;
  }
}

/** A search swaps the two prefixes, so that labels meet owners' names and never other labels' stems. */
function keysOf(name: Name, asOwner: string, asLabel: string): Set<string> | undefined {
  const labelKeys = name.is === "mangled" ? keysAsLabel(name) : [];
  if (name.is === "any" || labelKeys === undefined) return undefined;
  const ownerKeys = [...cutsAtDots(name.text).map(lettersOf), ...stemsOf(name.text), tailOf(name.text)];
  return new Set([
    `exact ${name.text}`,
    ...ownerKeys.map((key) => `${asOwner} ${key}`),
    ...labelKeys.map((key) => `${asLabel} ${key}`),
  ]);
}

function keysAsLabel(name: Extract<Name, { is: "mangled" }>): string[] | undefined {
  const keys: string[] = [];
  const parts = labelParts(name);
  for (const { before, piece, after, shortestCut, isFull } of parts ?? []) {
    keys.push(lettersOf(before + piece));
    if (piece.length < shortestCut) continue;
    const [stem] = stemsOf(before + piece.slice(0, shortestCut));
    if (stem === undefined) return undefined;
    keys.push(stem, ...(isFull ? [tailOf(before + piece + after)] : []));
  }
  return parts && keys;
}

function stemsOf(text: string): string[] {
  const letters = lettersOf(text);
  return STEM_LENGTHS.filter((length) => length <= letters.length).map(
    (length) => `${letters.slice(0, length)}…`,
  );
}

function tailOf(text: string): string {
  return `…${lettersOf(text).slice(-TAIL_LENGTH)}`;
}

export function append<K, T>(buckets: Map<K, T[]>, key: K, value: T): void {
  const bucket = buckets.get(key);
  if (bucket === undefined) buckets.set(key, [value]);
  else bucket.push(value);
}
