import { attachmentOf } from "../../model/attachments.ts";
import type { Kind } from "../../model/kind.ts";
import { isKept, ORPHANED_FROM, ORPHANED_SINCE, ORPHANED_UID } from "../../model/marks.ts";
import type { ScannedObject, RuleInput } from "../../model/scanned.ts";
import { valueAt, type KubeObject, type ObjectMeta, type OwnerReference } from "../../model/object.ts";
import { selects, type Selector } from "../../model/selector.ts";
import type { Rule } from "../../rules/rule.ts";
import { mayDepend, readsOnlyNamespace, ruleInputOf } from "../../rules/input.ts";
import { RuleSieve } from "../../rules/sieve.ts";

const NONE: readonly never[] = [];

/** Cuts objects down to what a sweep remembers. Siblings share one namespace string and one list of references. */
export class Trimmer {
  readonly #selector: Selector | undefined;
  readonly #namespaces = new Map<string, string>();
  readonly #soleReferences = new Map<string, readonly [OwnerReference]>();
  /** Null for a rule whose dependents share no input. */
  readonly #sharedInputs = new Map<Rule, Map<Kind, Map<string | undefined, readonly RuleInput[]>> | null>();
  readonly #sieves = new WeakMap<readonly Rule[], RuleSieve>();
  /** Siblings are listed together, and were mostly made in the same second. */
  #lastCreation = { text: "", time: NaN };

  constructor(selector: Selector | undefined) {
    this.#selector = selector;
  }

  make(kind: Kind, object: KubeObject, uid: string, rules: readonly Rule[]): ScannedObject {
    const { metadata } = object;
    const since = orphanedSince(metadata);
    let scanned: ScannedObject = {
      kind,
      namespace: kind.namespaced ? this.#namespace(metadata.namespace ?? "") : undefined,
      name: metadata.name,
      uid,
      resourceVersion: metadata.resourceVersion ?? "",
      createdAt: this.#createdAt(metadata.creationTimestamp ?? ""),
      references: this.#references(metadata.ownerReferences ?? NONE),
      ruleInputs: this.#ruleInputs(rules, kind, object),
      finalizers: metadata.finalizers ?? NONE,
      terminating: metadata.deletionTimestamp != null,
      kept: isKept(metadata),
      selected: this.#selector === undefined || selects(this.#selector, metadata.labels),
      orphanedSince: since,
    };
    if (metadata.deletionTimestamp != null)
      scanned = { ...scanned, deletedAt: Date.parse(metadata.deletionTimestamp) };
    const attachedTo = attachmentOf(kind, object);
    if (since === undefined) return attachedTo === undefined ? scanned : { ...scanned, attachedTo };
    return { ...scanned, attachedTo, orphanedFrom: valueAt(metadata.annotations, ORPHANED_FROM) };
  }

  #createdAt(text: string): number {
    if (text !== this.#lastCreation.text) this.#lastCreation = { text, time: Date.parse(text) };
    return this.#lastCreation.time;
  }

  #ruleInputs(rules: readonly Rule[], kind: Kind, object: KubeObject): readonly RuleInput[] {
    let ruleInputs: readonly RuleInput[] = NONE;
    for (const rule of this.#sifted(rules, object)) {
      if (!mayDepend(rule, object)) continue;
      const own = this.#sharedInput(rule, kind, object) ?? [ruleInputOf(rule, kind, object)];
      ruleInputs = ruleInputs === NONE ? own : ruleInputs.concat(own);
    }
    return ruleInputs;
  }

  #sifted(rules: readonly Rule[], { metadata }: KubeObject): readonly Rule[] {
    if (rules.length <= 1) return rules;
    let sieve = this.#sieves.get(rules);
    if (sieve === undefined) this.#sieves.set(rules, (sieve = new RuleSieve(rules)));
    return sieve.rulesFor(metadata);
  }

  /** A rule about every object's Namespace would otherwise cost memory for each of them. */
  #sharedInput(rule: Rule, kind: Kind, object: KubeObject): readonly RuleInput[] | undefined {
    let byKind = this.#sharedInputs.get(rule);
    if (byKind === undefined)
      this.#sharedInputs.set(rule, (byKind = readsOnlyNamespace(rule) ? new Map() : null));
    if (byKind === null) return undefined;
    let byNamespace = byKind.get(kind);
    if (byNamespace === undefined) byKind.set(kind, (byNamespace = new Map<string, readonly RuleInput[]>()));
    const { namespace } = object.metadata;
    let shared = byNamespace.get(namespace);
    if (shared === undefined)
      byNamespace.set(namespace, (shared = [{ ...ruleInputOf(rule, kind, object), isShared: true }]));
    return shared;
  }

  #namespace(name: string): string {
    const known = this.#namespaces.get(name);
    if (known === undefined) this.#namespaces.set(name, name);
    return known ?? name;
  }

  #references(references: readonly OwnerReference[]): readonly OwnerReference[] {
    const first = references[0];
    if (first === undefined) return NONE;
    if (references.length > 1) return references.map(essentials);
    const known = this.#soleReferences.get(first.uid);
    if (known !== undefined && isSame(known[0], first)) return known;
    const sole = [essentials(first)] as const;
    this.#soleReferences.set(first.uid, sole);
    return sole;
  }
}

function essentials({ apiVersion, kind, name, uid }: OwnerReference): OwnerReference {
  return { apiVersion, kind, name, uid };
}

function isSame(a: OwnerReference, b: OwnerReference): boolean {
  return a.name === b.name && a.kind === b.kind && a.apiVersion === b.apiVersion;
}

function orphanedSince({ annotations, uid }: ObjectMeta): number | undefined {
  if (annotations == null || uid === undefined || valueAt(annotations, ORPHANED_UID) !== uid)
    return undefined;
  const text = valueAt(annotations, ORPHANED_SINCE) ?? "";
  // Date.parse reads almost anything, such as "1", as a day long past.
  const since = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/.test(text)
    ? Date.parse(text)
    : NaN;
  return Number.isNaN(since) ? undefined : since;
}
