import type { KubeObject } from "../model/object.ts";
import { selects, type Selector } from "../model/selector.ts";
import { isRedacted } from "./redaction.ts";

type Groups = Map<string | undefined, ObjectIndex>;

interface Bearers {
  /** Positions of the objects with the key. */
  readonly all: number[];
  readonly byValue: Map<string, number[]>;
}

interface LabelIndex {
  readonly byKey: Map<string, Bearers>;
  readonly keysOfRedactedValues: Set<string>;
  hasRedactedKey: boolean;
}

/** Objects of one kind in the dump's order. Each index is built on first use, so a question costs about its answer. */
export class ObjectIndex {
  readonly #objects: KubeObject[];
  readonly #groups: { namespace?: Groups; name?: Groups } = {};
  #labels: LabelIndex | undefined;

  constructor(objects: KubeObject[]) {
    this.#objects = objects;
  }

  /** Those with this namespace or name. All of them for `undefined`. */
  where(field: "namespace" | "name", value: string | undefined): ObjectIndex {
    if (value === undefined) return this;
    return (this.#groups[field] ??= this.#groupBy(field)).get(value) ?? new ObjectIndex([]);
  }

  selectedBy(selector: Selector | undefined): readonly KubeObject[] {
    if (selector === undefined) return this.#objects;
    return this.#candidatesFor(selector).filter(({ metadata }) => selects(selector, metadata.labels));
  }

  /** Whether a redacted label may be one that the selector asks for. */
  hidesLabelOf({ text }: Selector): boolean {
    const { hasRedactedKey, keysOfRedactedValues } = (this.#labels ??= indexLabels(this.#objects));
    return hasRedactedKey || [...keysOfRedactedValues].some((key) => text.includes(key));
  }

  /** The objects that meet the rarest of the requirements that need a label. */
  #candidatesFor({ requirements }: Selector): readonly KubeObject[] {
    const { byKey } = (this.#labels ??= indexLabels(this.#objects));
    const [rarest] = requirements
      .filter(({ operator }) => operator !== "absent" && operator !== "notin")
      .map(({ key, operator, values }) => {
        const bearers = byKey.get(key);
        const lists =
          operator === "in"
            ? [...new Set(values)].map((value) => bearers?.byValue.get(value) ?? [])
            : [bearers?.all ?? []];
        return { lists, size: lists.reduce((sum, { length }) => sum + length, 0) };
      })
      .sort((a, b) => a.size - b.size);
    if (rarest === undefined) return this.#objects;
    const positions = rarest.lists.flat().sort((a, b) => a - b);
    return positions.flatMap((position) => this.#objects[position] ?? []);
  }

  #groupBy(field: "namespace" | "name"): Groups {
    const groups: Groups = new Map();
    for (const object of this.#objects) {
      const group = groups.get(object.metadata[field]);
      if (group === undefined) groups.set(object.metadata[field], new ObjectIndex([object]));
      else group.#objects.push(object);
    }
    return groups;
  }
}

function indexLabels(objects: readonly KubeObject[]): LabelIndex {
  const index: LabelIndex = { byKey: new Map(), keysOfRedactedValues: new Set(), hasRedactedKey: false };
  objects.forEach(({ metadata }, position) => {
    for (const [key, value] of Object.entries(metadata.labels ?? {})) {
      if (isRedacted(key)) index.hasRedactedKey = true;
      if (isRedacted(value)) index.keysOfRedactedValues.add(key);
      const bearers: Bearers = index.byKey.get(key) ?? { all: [], byValue: new Map() };
      const ofValue = bearers.byValue.get(value) ?? [];
      index.byKey.set(key, bearers);
      bearers.byValue.set(value, ofValue);
      bearers.all.push(position);
      ofValue.push(position);
    }
  });
  return index;
}
