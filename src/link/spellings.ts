import { distance } from "fastest-levenshtein";
import type { Catalog } from "../model/catalog.ts";
import type { Kind } from "../model/kind.ts";
import { isRecord, valueAt, type KubeObject } from "../model/object.ts";
import { EXTERNAL_KIND } from "../model/scanned.ts";
import type { Selector } from "../model/selector.ts";
import { NAMESPACE } from "../model/well-known.ts";
import type { BoundRule } from "../rules/bind.ts";
import type { ClaimSpec, Locator, LookupSpec, OwnerSpec, Rule } from "../rules/rule.ts";
import { Shape } from "../rules/shape.ts";
import type { Value } from "../rules/value.ts";
import { splitSpelling } from "./rules.ts";
import { servedAs } from "./samples.ts";

const EVERY_ELEMENT = "*";
const SELECTOR_FIELDS = ["matchLabels", "matchExpressions", "key", "operator", "values"];
/** A listing leaves these two out. */
const NOT_LISTED = ["kind", "apiVersion"];

/** A word that a rule spells out, and where objects would show it. */
export interface Spelling {
  readonly word: string;
  /** For messages: `the label taem`. */
  readonly description: string;
  /** A name is also a label's value. One that is missing may simply be gone. */
  readonly type: "name" | "key";
  readonly kinds: readonly Kind[];
  /** Where the rule computes the kind, a word is in doubt only for the links that lead to this one. */
  readonly onlyFor?: Kind;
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
  const dependents = withKeys(rule.reads, keysOf(rule.selector), rule.hasAnnotation);
  for (const owner of rule.owners) traceItem(owner, dependents);
  const kinds = rule.adapter === undefined ? bound.kinds : [EXTERNAL_KIND];
  const claimants = rule.claims.flatMap((claim) => claimantsOf(claim, catalog));
  const traced = [
    ...keysIn(dependents, kinds, locators.flatMap(valuesOf)).map((each) => ({
      ...each,
      isOfDependents: true,
    })),
    ...locators.flatMap((locator) => spellingsIn(locator, catalog)),
    ...rule.claims.flatMap((claim) => [
      ...keysIn(claim.reads, claimantsOf(claim, catalog), valuesOfClaim(claim)),
      ...namespacesIn(literalsOf(claim.namespace, claim), catalog.get(NAMESPACE)),
    ]),
  ];
  const read = new Set([...kinds, ...claimants, ...locators.flatMap((each) => kindsOf(each, catalog))]);
  return [...traced, ...untracedKeys(rule, traced, [...read])];
}

/** The texts that a value may give straight from the rule: a literal, or one in its CEL or in that of `each`. */
export function literalsOf(
  value: Value | undefined,
  { each }: Partial<Pick<OwnerSpec, "each" | "namespace">> = {},
): readonly string[] {
  if (value?.literal !== undefined) return [value.literal];
  const items = value?.reads.reads("item") === true ? literalsOf(each) : [];
  return [...(value?.words?.results ?? []), ...items];
}

/** Another case, one edit or two swapped letters, and in a long word two edits. */
export function isSlipFor(word: string, other: string): boolean {
  let [a, b] = [word.toLowerCase(), other.toLowerCase()];
  if (a === b) return true;
  if (Math.abs(a.length - b.length) > 2) return false;
  // `example.com/a` and `example.com/b` are no closer than `a` and `b`.
  const nameOf = (key: string): string => key.slice(key.lastIndexOf("/") + 1);
  const name = nameOf(a);
  const isInPrefix = name !== a && b.endsWith(`/${name}`);
  if (isInPrefix) [a, b] = [a.slice(0, -name.length), b.slice(0, -name.length)];
  const length = Math.max(...[a, b].map((each) => (isInPrefix ? each : nameOf(each)).length));
  let at = 0;
  while (a[at] === b[at]) at++;
  if (a.slice(0, at) + a.charAt(at + 1) + a.charAt(at) + a.slice(at + 2) === b) return true;
  return length >= 3 && distance(a, b) <= (length >= 8 ? 2 : 1);
}

/** A kind that is read from the dependent may be any, and one that is gone may have moved. */
function kindsOf({ kind, sources }: Locator, swept: Catalog): readonly Kind[] {
  return sources.flatMap((source) => {
    const catalog = swept.of(source);
    if (kind.literal === undefined) return catalog.kinds;
    const served = servedAs(kind.literal, catalog);
    return served.length > 0 ? served : catalog.namesakes(splitSpelling(kind.literal));
  });
}

function claimantsOf({ kind, sources }: ClaimSpec, catalog: Catalog): Kind[] {
  return sources.flatMap((source) => servedAs(kind, catalog.of(source)));
}

function spellingsIn(locator: OwnerSpec | LookupSpec, catalog: Catalog): Spelling[] {
  const selector = "selector" in locator ? locator.selector : undefined;
  const labels = [
    ...[...(locator.labels ?? [])].map(([key, value]) => ({ key, values: literalsOf(value, locator) })),
    ...(selector?.requirements ?? []),
    ...(locator.labelSelector?.words?.builtKeys ?? [])
      .filter((key) => !SELECTOR_FIELDS.includes(key))
      .map((key) => ({ key, values: literalsOf(locator.labelSelector, locator) })),
  ];
  const kinds = kindsOf(locator, catalog);
  const ofKind = [
    ...keysIn(
      withKeys(
        locator.reads,
        labels.map(({ key }) => key),
      ),
      kinds,
      [],
    ),
    ...namesIn(literalsOf(locator.name, locator), "name", kinds, ({ metadata }) => metadata.name),
    ...labels.flatMap(({ key, values }) =>
      namesIn(values, "label value", kinds, ({ metadata }) => valueAt(metadata.labels, key)),
    ),
  ];
  return [
    ...(locator.kind.literal === undefined
      ? kinds.flatMap((kind) => ofKind.map((each) => ({ ...each, kinds: [kind], onlyFor: kind })))
      : ofKind),
    ...namespacesIn(
      literalsOf(locator.namespace, locator),
      locator.sources.includes(undefined) ? catalog.get(NAMESPACE) : undefined,
      kinds,
    ),
  ];
}

/** A source's Namespaces are not read, so there the owners show which ones it has. */
function namespacesIn(
  words: readonly string[],
  namespaces: Kind | undefined,
  owners: readonly Kind[] = [],
): Spelling[] {
  const kinds = [
    namespaces ?? [],
    owners.filter(({ source, namespaced }) => source !== undefined && namespaced),
  ].flat();
  return namesIn(words, "namespace", kinds, ({ metadata }) => metadata.namespace || metadata.name);
}

function namesIn(
  words: readonly string[],
  what: string,
  kinds: readonly Kind[],
  read: (object: KubeObject) => unknown,
): Spelling[] {
  const wordsIn = (object: KubeObject): string[] => [read(object)].filter((each) => typeof each === "string");
  return words.map((word) => ({
    word,
    description: `the ${what} ${word}`,
    type: "name",
    kinds,
    isOfDependents: false,
    wordsIn,
  }));
}

/** Where `each` is a plain field, a field of `item` is one of that list's elements. */
function traceItem(owner: OwnerSpec, dependent: Shape): void {
  const written = owner.each?.path?.steps;
  // `refs[*]` is the same list as `refs`.
  const steps = typeof written?.at(-1) === "symbol" ? written.slice(0, -1) : written;
  if (!steps?.every((step) => typeof step === "string")) return;
  const item = steps.reduce((shape, step) => shape.field(step), dependent).element();
  for (const value of [...valuesOf(owner), owner.releasedIf]) item.include(value?.reads.fields.get("item"));
}

/** A key of a value that CEL has built has no path. It is sought in all that the rule reads. */
function untracedKeys(rule: Rule, traced: readonly Spelling[], kinds: readonly Kind[]): Spelling[] {
  const { where, keepIf, owners, lookups, claims } = rule;
  const expressions = [
    ...[where, keepIf, ...claims.flatMap(valuesOfClaim)],
    ...owners.map(({ releasedIf }) => releasedIf),
    ...lookups.map((lookup) => lookup.where),
    ...[...owners, ...lookups].flatMap(valuesOf),
  ];
  const known = new Set([
    ...traced.flatMap(({ type, word }) => (type === "key" ? word : [])),
    ...lookups.map(({ key }) => key),
    ...expressions.flatMap((each) => [...(each?.reads.fields.get("resource")?.fields.keys() ?? [])]),
    ...NOT_LISTED,
  ]);
  const reads = new Shape().include(rule.reads);
  for (const spec of [...owners, ...lookups, ...claims]) reads.include(spec.reads);
  const words = new Set(expressions.flatMap((each) => each?.words?.keys ?? []));
  const wordsIn = (object: KubeObject): string[] => keysBelow(reads.project(object));
  return [...words]
    .filter((word) => !known.has(word))
    .map((word) => ({
      word,
      description: `the field ${word}`,
      type: "key",
      kinds,
      isOfDependents: true,
      wordsIn,
    }));
}

function keysBelow(root: unknown): string[] {
  const keys: string[] = [];
  const pending = [root];
  for (const value of pending) {
    if (typeof value !== "object" || value === null) continue;
    for (const [key, child] of Object.entries(value)) {
      if (isRecord(value)) keys.push(key);
      pending.push(child);
    }
  }
  return keys;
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
        wordsIn: (object) => keysAt(object, parent),
      };
      return [spelling, ...visit(shape, path)];
    }),
    ...(elements === undefined ? [] : visit(elements, [...parent, EVERY_ELEMENT])),
  ];
  return visit(root, []).filter(({ path = [] }) => !NOT_LISTED.includes(path.join(".")));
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
  const { kind, name, namespace, uid, each, labels, labelSelector } = locator;
  return [kind, name, namespace, uid, each, labelSelector, ...(labels?.values() ?? [])];
}

function valuesOfClaim({ names, namespace, dependentKind, each }: ClaimSpec): (Value | undefined)[] {
  return [names, namespace, dependentKind, each];
}
