import type { Catalog } from "../model/catalog.ts";
import { rulesOut, type SchemaResult } from "../model/field-schema.ts";
import { kindKey, type Kind } from "../model/kind.ts";
import { didYouMean } from "../model/nearest.ts";
import type { KubeObject } from "../model/object.ts";
import { isItemKind } from "../model/source.ts";
import { NAMESPACE } from "../model/well-known.ts";
import { append } from "../proof/name-index.ts";
import type { ListRead } from "../proof/observation.ts";
import type { OwnerQuery } from "../proof/query.ts";
import type { BoundRule } from "../rules/bind.ts";
import type { LookupSpec, Rule } from "../rules/rule.ts";
import { isSlipFor, literalsOf, spellingsOf, type Spelling } from "./spellings.ts";

const NONE: readonly Rule[] = [];

interface Watch extends Spelling {
  readonly rule: Rule;
  isSeen: boolean;
  nearMiss: string | undefined;
}

/** A misspelt word reads as unset, and a misspelt owner as gone. This looks for each in the objects that are read. */
export class Slips {
  readonly #byKind = new Map<Kind, Watch[]>();
  readonly #byRule = new Map<Rule, Watch[]>();
  /** By UID, the near misses that a dependent has. Their rules may be meant for it. */
  readonly #nearMisses = new Map<string | undefined, Watch[]>();
  readonly #ruledOut = new Map<Rule, Promise<string | undefined>>();
  readonly #schemaOf: (kind: Kind) => Promise<SchemaResult>;
  readonly #warn: (warning: string) => void;
  readonly #widen: (kinds: readonly Kind[]) => Promise<void>;

  /** Presets are tested against their systems, so only the user's rules are watched. */
  constructor(
    rules: readonly BoundRule[],
    catalog: Catalog,
    options: {
      readonly allowNoOwners: boolean;
      readonly schemaOf: (kind: Kind) => Promise<SchemaResult>;
      readonly warn: (warning: string) => void;
      /** Has these kinds listed in every namespace. */
      readonly widen: (kinds: readonly Kind[]) => Promise<void>;
    },
  ) {
    this.#schemaOf = options.schemaOf;
    this.#warn = options.warn;
    this.#widen = options.widen;
    for (const bound of rules.filter(({ rule }) => rule.origin === "config")) {
      const { rule } = bound;
      for (const spelling of spellingsOf(bound, catalog)) {
        if (spelling.type === "name" && (rule.allowNoOwners || options.allowNoOwners)) continue;
        const watch: Watch = { ...spelling, rule, isSeen: false, nearMiss: undefined };
        if (watch.onlyFor === undefined) append(this.#byRule, rule, watch);
        for (const kind of spelling.kinds) append(this.#byKind, kind, watch);
      }
    }
  }

  /** `rules` narrows it to those that share an item's adapter. This runs for every object read. */
  note(kind: Kind, object: KubeObject, rules?: readonly Rule[]): void {
    const watches = this.#byKind.get(kind);
    if (watches === undefined) return;
    for (const watch of watches) {
      if (watch.isSeen || rules?.includes(watch.rule) === false) continue;
      const words = watch.wordsIn(object);
      watch.isSeen = words.includes(watch.word);
      const nearMiss = watch.isSeen ? undefined : words.find((word) => mayBeMeant(word, watch));
      watch.nearMiss = watch.isSeen ? undefined : (watch.nearMiss ?? nearMiss);
      if (nearMiss !== undefined && watch.isOfDependents)
        append(this.#nearMisses, object.metadata.uid, watch);
    }
  }

  /** Why the rule is not believed, by all that has been read so far. `kinds`: those that it has led to. */
  async in(rule: Rule, kinds: readonly Kind[]): Promise<string | undefined> {
    const isUnseen = (watch: Watch): boolean => watch.rule === rule && !watch.isSeen;
    const unsure = kinds.filter((kind) => this.#byKind.get(kind)?.some(isUnseen));
    unsure.push(...this.#kindsLackingWords(rule));
    if (unsure.length > 0) await this.#widen(unsure);
    return this.nearMissIn(rule, kinds) ?? this.#ruledOutIn(rule);
  }

  /**
   * After a narrow scan: a word that it lacks, or a slip for it, may be in any namespace. A rule with no
   * dependents is looked into only for a near miss, which the search for another rule's words may turn up.
   */
  async seekEverywhere(hasDependents: (rule: Rule) => boolean = () => false): Promise<void> {
    const sought = new Set<Rule>();
    for (;;) {
      const rules = [...this.#byRule.keys()].filter(
        (rule) => !sought.has(rule) && (hasDependents(rule) || this.nearMissIn(rule) !== undefined),
      );
      if (rules.length === 0) return;
      for (const rule of rules) sought.add(rule);
      await this.#widen(rules.flatMap((rule) => this.#kindsLackingWords(rule)));
    }
  }

  #kindsLackingWords(rule: Rule): Kind[] {
    return (this.#byRule.get(rule) ?? []).flatMap(({ isSeen, kinds }) => (isSeen ? [] : kinds));
  }

  /** The kinds in which a name of the rule's has not been seen yet, so that a slip in it may still show. */
  kindsLackingNames(rule: Rule): Kind[] {
    const watches = this.#byRule.get(rule) ?? [];
    return watches.flatMap(({ type, isSeen, kinds }) => (type === "name" && !isSeen ? kinds : []));
  }

  nearMissIn(rule: Rule, kinds: readonly Kind[] = []): string | undefined {
    const watch = [this.#byRule.get(rule), ...kinds.map((kind) => this.#byKind.get(kind))]
      .flatMap((watches = []) => watches)
      .find((each) => each.nearMiss !== undefined && each.rule === rule);
    if (watch === undefined) return undefined;
    const lift = watch.type === "name" ? " If it is right, set allowNoOwners in the rule" : "";
    return `no ${describeKinds(watch)} has ${watch.description}. Did you mean ${JSON.stringify(watch.nearMiss)}?${lift}`;
  }

  /** Why a rule that names no owner for this object may only be misspelt. */
  async missedBy(rule: Rule, uid: string): Promise<string | undefined> {
    // A later read may have shown the near miss, and the word itself may be in any namespace.
    if (this.rulesMissing(uid).includes(rule)) await this.#widen(this.#kindsLackingWords(rule));
    return this.rulesMissing(uid).includes(rule) ? this.nearMissIn(rule) : this.#ruledOutIn(rule);
  }

  /** The rules that would apply to this object in another way, but for a slip. */
  rulesMissing(uid: string): readonly Rule[] {
    return this.#nearMisses.get(uid)?.flatMap(({ isSeen, rule }) => (isSeen ? [] : rule)) ?? NONE;
  }

  #ruledOutIn(rule: Rule): Promise<string | undefined> {
    const ruledOut = this.#ruledOut.get(rule) ?? this.#checkSchemas(rule);
    this.#ruledOut.set(rule, ruledOut);
    return ruledOut;
  }

  async #checkSchemas(rule: Rule): Promise<string | undefined> {
    let error: string | undefined;
    const reported = new Set<string>();
    for (const watch of this.#byRule.get(rule) ?? []) {
      const { isSeen, nearMiss, path, kinds } = watch;
      if (isSeen || path === undefined) continue;
      // The config's own check knows the rest of `metadata`.
      if (path[0] === "metadata" && !["ownerReferences", "managedFields"].includes(path[1] ?? "")) continue;
      if (kinds.some(isItemKind) || (watch.isOfDependents && rule.kinds === "*")) continue;
      const schemas = await Promise.all(kinds.map(this.#schemaOf));
      const failure = schemas.find((schema) => typeof schema === "string");
      if (failure !== undefined && watch.isRequired === true)
        error ??= `no ${describeKinds(watch)} has ${watch.description}, and the schema that would show a slip can't be read: ${failure}`;
      const [first, ...others] = schemas.map((schema) =>
        typeof schema === "object" ? rulesOut(schema, path) : undefined,
      );
      if (first === undefined || others.includes(undefined)) continue;
      const lack = `the schema of ${describeKinds(watch)} has no field ${path.slice(0, path.indexOf(first.field) + 1).join(".")}`;
      const hint = didYouMean(first.field, first.known);
      if (watch.isRequired === true) error ??= lack + (hint && `.${hint}`);
      else if (nearMiss === undefined && !reported.has(lack))
        this.#warn(`In the rule ${rule.id}, ${lack}, so it always reads as unset.${hint}`);
      reported.add(lack);
    }
    return error;
  }
}

/** A slip in a name or a label shows only among the other objects of the kind, so they must have been listed. */
export function readsToSpellCheck(
  rule: Rule,
  locator: Partial<Pick<LookupSpec, "name" | "namespace" | "labels" | "labelSelector" | "selector">>,
  { kind, namespace }: OwnerQuery,
  catalog: Catalog,
): ListRead[] {
  if (rule.origin !== "config") return [];
  const listing = { verb: "list", freshness: "scan", tolerates: "withheld" } as const;
  const spellsOwner =
    literalsOf(locator.name, locator).length > 0 ||
    (locator.labels ?? locator.labelSelector ?? locator.selector) !== undefined;
  // A label may also be the start of the name of a Namespace that is kept.
  const spellsNamespace = literalsOf(locator.namespace, locator).length > 0 || namespace.is === "mangled";
  // A source's Namespaces are not read, so there the owners show which ones it has.
  if (kind.is !== "unknown" && kind.kind.source !== undefined)
    return kind.is === "served" && (spellsOwner || spellsNamespace)
      ? [{ ...listing, kind: kind.kind, namespace: undefined }]
      : [];
  const namespaces = spellsNamespace ? catalog.get(NAMESPACE) : undefined;
  return [
    ...(spellsOwner && kind.is === "served"
      ? [{ ...listing, kind: kind.kind, namespace: namespace.is === "exact" ? namespace.text : undefined }]
      : []),
    ...(namespaces ? [{ ...listing, kind: namespaces, namespace: undefined }] : []),
  ];
}

/** `pr-42` is another of a series than `pr-41`, and no slip for it. */
function mayBeMeant(other: string, { word, type }: Watch): boolean {
  const isOfSeries = type === "name" && word.replace(/\d+/g, "0") === other.replace(/\d+/g, "0");
  return !isOfSeries && isSlipFor(word, other);
}

function describeKinds({ kinds }: Watch): string {
  if (kinds.some(isItemKind)) return "item";
  const keys = [...new Set(kinds.map(kindKey))];
  return keys.length > 3 ? "object" : keys.join(" or ");
}
