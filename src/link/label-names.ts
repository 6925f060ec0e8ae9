import { isRecord } from "../model/object.ts";
import { exactly, fillsLabel, SHORTEST_CUT, type Name } from "../proof/names.ts";
import type { Variables } from "../rules/cel/expression.ts";
import type { Shape } from "../rules/shape.ts";
import type { Value } from "../rules/value.ts";

/** The fields that hold label values, in metadata, templates, selectors and affinities. */
const LABEL_FIELD = /(labels|selectors?|selectorTerms|match(Label)?Expressions)$/i;

type Values = readonly (Value | undefined)[];

/** A name that these values gave. It is mangled if a label went into it. */
export function nameFrom(text: string | undefined, values: Values, variables: Variables): Name {
  if (text === undefined) return exactly(text);
  const { labels, keys } = labelsRead(values, variables);
  if (labels.length + keys.length === 0) return exactly(text);
  labels.push(...keys.filter((key) => text.includes(key)));
  // The name itself may be a label's key, which is as short.
  return {
    is: "mangled",
    text,
    labels,
    isFull: labels.some(fillsLabel) || (keys.length > 0 && fillsLabel(text)),
  };
}

/** A label can hold any namespace's name as it is, so only a long one may have been cut. */
export function namespaceFrom(text: string | undefined, values: Values, variables: Variables): Name {
  const name = nameFrom(text, values, variables);
  const mayBeCut = name.is === "mangled" && name.labels.some(({ length }) => length >= SHORTEST_CUT);
  return mayBeCut ? name : exactly(text);
}

/** Whether a label may go into one of these values, as far as the rule's own text shows. */
export function mayReadLabels(values: Values): boolean {
  const reads = ({ fields, elements }: Shape): boolean =>
    [...fields].some(([key, field]) => LABEL_FIELD.test(key) || reads(field)) ||
    (elements !== undefined && reads(elements));
  return values.some((value) => value !== undefined && reads(value.reads));
}

/** `keys` are without their prefixes, and only those of a map that is read whole. */
export function labelsRead(values: Values, variables: Variables): { labels: string[]; keys: string[] } {
  const labels = new Set<string>();
  const keys: string[] = [];
  // Without a shape, all of the value is read.
  const pending = values.flatMap((value): [unknown, Shape | undefined, isLabel: boolean][] =>
    value === undefined ? [] : [[variables, value.reads, false]],
  );
  for (const [value, known, isLabel] of pending) {
    const shape = known?.whole ? undefined : known;
    if (isLabel && typeof value === "string") labels.add(value);
    if (Array.isArray(value)) for (const element of value) pending.push([element, shape?.elements, isLabel]);
    const fields = shape?.elements === undefined ? shape?.fields : undefined;
    if (!isRecord(value)) continue;
    for (const key of Object.keys(value)) {
      if (isLabel && fields === undefined) keys.push(key.slice(key.indexOf("/") + 1));
      if (fields?.has(key) ?? true)
        pending.push([value[key], fields?.get(key), isLabel || LABEL_FIELD.test(key)]);
    }
  }
  return { labels: [...labels].filter((label) => label !== ""), keys };
}
