import type { Labels, ObjectMeta } from "../model/object.ts";
import type { Rule } from "./rule.ts";

/** Most objects carry no rule's label or annotation. One pass over their keys then saves a test for each rule. */
export class RuleSieve {
  readonly #all: readonly Rule[];
  /** Those that require neither. */
  readonly #unmarked: Rule[] = [];
  readonly #labels = new Set<string>();
  readonly #annotations = new Set<string>();

  constructor(rules: readonly Rule[]) {
    this.#all = rules;
    for (const rule of rules) {
      const label = requiredLabelOf(rule);
      if (rule.hasAnnotation !== undefined) this.#annotations.add(rule.hasAnnotation);
      else if (label !== undefined) this.#labels.add(label);
      else this.#unmarked.push(rule);
    }
  }

  /** In their order, at least the rules for which `mayDepend` holds. */
  rulesFor({ labels, annotations }: ObjectMeta): readonly Rule[] {
    const isMarked = hasAnyKey(labels, this.#labels) || hasAnyKey(annotations, this.#annotations);
    return isMarked ? this.#all : this.#unmarked;
  }
}

/** A label that all of its dependents have. A selector that only excludes has none. */
export function requiredLabelOf({ selector }: Rule): string | undefined {
  return selector?.requirements.find(({ operator }) => operator === "exists" || operator === "in")?.key;
}

function hasAnyKey(map: Labels | undefined, keys: ReadonlySet<string>): boolean {
  for (const key in map) if (keys.has(key)) return true;
  return false;
}
