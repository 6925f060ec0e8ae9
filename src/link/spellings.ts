import { distance } from "fastest-levenshtein";
import type { Catalog } from "../model/catalog.ts";
import type { Kind } from "../model/kind.ts";
import { isRecord, valueAt, type KubeObject } from "../model/object.ts";
import { EXTERNAL_KIND } from "../model/scanned.ts";
import type { Selector } from "../model/selector.ts";
import { NAMESPACE } from "../model/well-known.ts";
import type { BoundRule } from "../rules/bind.ts";
import type { Locator, LookupSpec, OwnerSpec } from "../rules/rule.ts";
import { Shape } from "../rules/shape.ts";
import type { Value } from "../rules/value.ts";
import { possibleKinds, servedAs } from "./samples.ts";

const EVERY_ELEMENT = "*";

/** A word that a rule spells out, and where objects would show it. */
export interface Spelling {
  readonly word: string;
  /** For messages: `the label taem`. */
  readonly description: string;
  /** A name is also a label's value. One that is missing may simply be gone. */
  readonly type: "name" | "key";
  readonly kinds: readonly Kind[];
  readonly isOfDependents: boolean;
  /** For a field, from the object's root. */
  readonly path?: readonly string[];
  /** Set for a `field` path, which has no `has()` to say that it may be missing. */
  readonly isRequired?: boolean;
  /** The words that an object has in its place. */
  wordsIn(object: KubeObject): readonly string[];
}

export function spellingsOf(bound: BoundRule, catalog: Catalog): Spelling[] {
  const { rule } = bound;
  const locators: (OwnerSpec | LookupSpec)[] = [...rule.owners, ...rule.lookups];
  const dependents = withKeys(rule.reads, [...keysOf(rule.selector)], rule.hasAnnotation);
  const kinds = rule.adapter === undefined ? bound.kinds : [EXTERNAL_KIND];
  const { claim } = rule;
  return [
    ...keysIn(dependents, kinds, locators.flatMap(valuesOf)).map((each) => ({
      ...each,
      isOfDependents: true,
    })),
    ...locators.flatMap((locator) => {
      const located = possibleKinds(locator, bound, catalog) ?? [];
      const keys = [
        ...(locator.labels?.keys() ?? []),
        ...keysOf("selector" in locator ? locator.selector : undefined),
      ];
      return [...keysIn(withKeys(locator.reads, keys), located, []), ...namesIn(locator, located, catalog)];
    }),
    ...(claim ? keysIn(claim.reads, servedAs(claim.kind, catalog), [claim.names, claim.namespace]) : []),
  ];
}

/** Another case, one edit or two swapped letters, and in a long word two edits. */
export function isSlipFor(word: string, other: string): boolean {
  const [a, b] = [word.toLowerCase(), other.toLowerCase()];
  if (a === b) return true;
  // `example.com/a` and `example.com/b` are no closer than `a` and `b`.
  const { length } = a.slice(a.lastIndexOf("/") + 1);
  if (length < 3 || Math.abs(a.length - b.length) > 2) return false;
  const edits = distance(a, b);
  if (edits !== 2) return edits < 2;
  let at = 0;
  while (a[at] === b[at]) at++;
  return length >= 8 || a.slice(0, at) + a.charAt(at + 1) + a.charAt(at) + a.slice(at + 2) === b;
}

function namesIn({ name, namespace, labels }: Locator, kinds: readonly Kind[], catalog: Catalog): Spelling[] {
  const spelt = (
    value: Value | undefined,
    what: string,
    of: readonly Kind[],
    read: (object: KubeObject) => unknown,
  ): Spelling[] => {
    const word = value?.literal;
    if (word === undefined) return [];
    const wordsIn = (object: KubeObject): string[] =>
      [read(object)].filter((each) => typeof each === "string");
    return [
      { word, description: `the ${what} ${word}`, type: "name", kinds: of, isOfDependents: false, wordsIn },
    ];
  };
  return [
    ...spelt(name, "name", kinds, ({ metadata }) => metadata.name),
    ...spelt(namespace, "namespace", [catalog.get(NAMESPACE) ?? []].flat(), ({ metadata }) => metadata.name),
    ...[...(labels ?? [])].flatMap(([key, value]) =>
      spelt(value, "label value", kinds, ({ metadata }) => valueAt(metadata.labels, key)),
    ),
  ];
}

function keysIn(root: Shape, kinds: readonly Kind[], values: readonly (Value | undefined)[]): Spelling[] {
  const required = values.flatMap((value) =>
    value?.path === undefined
      ? []
      : [value.path.steps.map((step) => (typeof step === "string" ? step : EVERY_ELEMENT))],
  );
  const visit = ({ fields, elements }: Shape, parent: readonly string[]): Spelling[] => [
    ...[...fields].flatMap(([word, shape]): Spelling[] => {
      const path = [...parent, word];
      const map = /^(?:metadata\.)?(label|annotation)s$/.exec(parent.join("."))?.[1];
      const spelling: Spelling = {
        word,
        description: map === undefined ? `the field ${path.join(".")}` : `the ${map} ${word}`,
        type: "key",
        kinds,
        isOfDependents: false,
        path,
        isRequired: required.some((steps) => path.every((step, index) => steps[index] === step)),
        // A key that the rule spells too is meant as it is.
        wordsIn: (object) => keysAt(object, parent).filter((key) => key === word || !fields.has(key)),
      };
      return [spelling, ...visit(shape, path)];
    }),
    ...(elements === undefined ? [] : visit(elements, [...parent, EVERY_ELEMENT])),
  ];
  // A listing leaves these two out.
  return visit(root, []).filter(({ path = [] }) => !["kind", "apiVersion"].includes(path.join(".")));
}

function keysAt(value: unknown, [step, ...rest]: readonly string[]): string[] {
  if (typeof value !== "object" || value === null) return [];
  if (step === EVERY_ELEMENT) return Object.values(value).flatMap((each) => keysAt(each, rest));
  if (!isRecord(value)) return [];
  return step === undefined ? Object.keys(value) : keysAt(Object.hasOwn(value, step) && value[step], rest);
}

function withKeys(reads: Shape | undefined, labels: readonly string[], annotation?: string): Shape {
  const shape = new Shape().include(reads);
  for (const key of labels) shape.field("metadata").field("labels").field(key);
  if (annotation !== undefined) shape.field("metadata").field("annotations").field(annotation);
  return shape;
}

function keysOf(selector: Selector | undefined): string[] {
  return selector?.requirements.map(({ key }) => key) ?? [];
}

function valuesOf(locator: Locator & Partial<Pick<OwnerSpec, "uid" | "each">>): (Value | undefined)[] {
  const { kind, name, namespace, uid, each, labels } = locator;
  return [kind, name, namespace, uid, each, ...(labels?.values() ?? [])];
}
