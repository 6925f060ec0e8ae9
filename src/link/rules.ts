import type { Catalog } from "../model/catalog.ts";
import type { Kind } from "../model/kind.ts";
import { identityOf, type RuleInput, type ScannedObject } from "../model/scanned.ts";
import type { OwnerId } from "../model/owner.ts";
import { fillsLabel } from "../proof/names.ts";
import type { Variables } from "../rules/cel/expression.ts";
import { versionProblem } from "../rules/versions.ts";
import { labelsRead } from "./label-names.ts";
import {
  checked,
  IllegalName,
  locate,
  refusePartialLabels,
  selectorText,
  type LinkContext,
  type Target,
  type UnservedTarget,
} from "./locate.ts";
import { readField } from "../rules/field-path.ts";
import { attempt, RuleError } from "../rules/rule-error.ts";
import type { ClaimSpec, OwnerSpec, Rule } from "../rules/rule.ts";
import { resourceOf } from "../rules/input.ts";

/** A rule's word that a dependent has an owner, with the rule's values worked out for that dependent. */
export type Link = OwnerLink | ClaimLink | UnservedLink | BrokenLink;

export interface OwnerLink {
  /** `named` takes a GET, and `sought` a listing. */
  readonly type: "named" | "sought";
  readonly id: OwnerId;
  readonly spec: OwnerSpec;
  readonly target: Target;
  readonly variables: Variables;
  /** Whether it names the dependent itself. */
  readonly isSelf: boolean;
}

export interface ClaimLink {
  readonly type: "claim";
  readonly id: OwnerId;
  readonly spec: ClaimSpec;
  readonly kind: Kind;
  readonly dependent: Pick<ScannedObject, "kind" | "namespace" | "name">;
}

export interface UnservedLink {
  readonly type: "unserved";
  readonly id: OwnerId;
  readonly target: Pick<UnservedTarget, "spelling" | "resolution">;
  /** Undefined for a claim. */
  readonly owner: Pick<OwnerLink, "spec" | "variables"> | undefined;
  /** Whether other links may know the same owner under another kind than `id` gives. */
  readonly isKindUnsure: boolean;
  /** Under `presets`: another of the rule's clusters serves the kind, or may. */
  readonly isServedElsewhere?: boolean;
}

export interface BrokenLink {
  readonly type: "broken";
  readonly id: OwnerId;
  readonly why: string;
  /** Set where a label gives a name that no object can have. */
  readonly illegal?: Pick<OwnerLink, "spec" | "target" | "variables"> | undefined;
  /** What can still be read of the owner's place. */
  readonly owner?: Pick<OwnerLink, "spec" | "variables"> | undefined;
}

const MAX_OWNERS = 10_000;
const LIST_MAY_BE_CUT = "the list of owners comes from a label that is full, so it may have been cut short";

export function contextOf(
  object: ScannedObject,
  input: RuleInput,
  catalog: Catalog,
  lookups: unknown,
): LinkContext {
  return {
    kind: input.kind,
    variables: { object: input.body, resource: resourceOf(input.kind), lookups, item: input.successor },
    namespace: identityOf(object).namespace,
    catalog,
  };
}

/** Empty where the object is no dependent of the rule. */
export function linksOf(rule: Rule, name: string, from: LinkContext): Link[] {
  const applies = attempt(() => rule.where?.evaluate(from.variables) ?? true);
  if (applies instanceof RuleError) {
    const [spec, second] = rule.owners;
    const isSole = spec !== undefined && second === undefined && rule.claims.length === 0 && !spec.each;
    const owner = isSole ? { spec, variables: from.variables } : undefined;
    return [{ ...brokenLink(rule, applies.message), owner }];
  }
  if (applies === false) return [];
  const links = rule.owners.flatMap((spec) => ownerLinks(rule, spec, name, from));
  return [
    ...links,
    ...rule.claims.flatMap((spec) => inEachSource(spec, from, (at) => [claimLink(rule, spec, name, at)])),
  ];
}

/** One link for each place where the owner may live. A kind that only some of them serve has no owner in the others. */
function inEachSource(
  { sources }: OwnerSpec | ClaimSpec,
  from: LinkContext,
  linksAt: (from: LinkContext) => Link[],
): Link[] {
  if (sources.length === 1 && sources[0] === undefined) return linksAt(from);
  const links = sources.flatMap((source) => linksAt({ ...from, catalog: from.catalog.of(source) }));
  const isLacking = (link: Link): link is UnservedLink => link.type === "unserved" && !link.isKindUnsure;
  if (links.every(isLacking)) return links;
  return links.map((link) => (isLacking(link) ? { ...link, isServedElsewhere: true } : link));
}

/** Whether `id` is sure to be what any other link calls the same owner. */
export function isPlaced(link: Link): boolean {
  return link.type === "unserved" ? !link.isKindUnsure : link.type !== "broken";
}

export function brokenLink(rule: Rule, why: string, spec = rule.owners[0]): BrokenLink {
  const spelling = spec === undefined ? rule.claims[0]?.kind : spec.kind.literal;
  const source = (spec ?? rule.claims[0])?.sources[0];
  return {
    type: "broken",
    id: { ...splitSpelling(spelling ?? "owner"), name: "", source, rule: rule.id },
    why,
  };
}

function ownerLinks(rule: Rule, spec: OwnerSpec, ownName: string, from: LinkContext): Link[] {
  const linksFrom = (context: LinkContext): Link[] =>
    inEachSource(spec, context, (at) => ownerLink(rule, spec, ownName, at));
  if (spec.each === undefined) return linksFrom(from);
  const { each } = spec;
  const items = attempt(
    () =>
      (each.path ? readField(each.path, from.variables.object, true) : each.evaluate(from.variables)) ?? [],
  );
  if (!Array.isArray(items) || items.length > MAX_OWNERS) {
    const why = items instanceof RuleError ? items.message : `each must give a list of at most ${MAX_OWNERS}`;
    return [brokenLink(rule, why, spec)];
  }
  const all = items.flatMap((item: unknown) => {
    const links = linksFrom({ ...from, variables: { ...from.variables, item } });
    // The element is there, so it stands for an owner, perhaps by a selector.
    return links.length > 0 ? links : brokenLink(rule, "an element of each gives no name", spec);
  });
  const mayBeCut = all.length > 0 && labelsRead([each], from.variables).labels.some(fillsLabel);
  return mayBeCut ? [...all, brokenLink(rule, LIST_MAY_BE_CUT, spec)] : all;
}

function ownerLink(rule: Rule, spec: OwnerSpec, ownName: string, from: LinkContext): Link[] {
  const link = attempt((): Link[] => {
    const target = locate(spec, from);
    if (target === undefined) {
      refusePartialLabels(spec, from.variables);
      return [];
    }
    const { namespace, name = "" } = target;
    const { source } = from.catalog;
    const uid = spec.uid && checked(spec.uid, spec.uid.evaluate(from.variables), "UID", isUid);
    if (target.status === "unserved") {
      const id = { ...splitSpelling(target.spelling), namespace, name, uid, source, rule: rule.id };
      return [unservedLink(id, target, { spec, variables: from.variables }, from.catalog)];
    }
    const { group, kind } = target.kind;
    const selector = selectorText(target);
    const id = { kind, group, namespace, name, selector, uid, source, rule: rule.id };
    const isSought = selector !== undefined || (spec.anyNamespace && target.kind.namespaced);
    const isSelf = target.kind === from.kind && namespace === from.namespace && name === ownName;
    return [{ type: isSought ? "sought" : "named", id, spec, target, variables: from.variables, isSelf }];
  });
  if (!(link instanceof RuleError)) return link;
  const illegal =
    link instanceof IllegalName ? { spec, target: link.target, variables: from.variables } : undefined;
  return [{ ...brokenLink(rule, link.message, spec), illegal, owner: { spec, variables: from.variables } }];
}

function claimLink(rule: Rule, spec: ClaimSpec, name: string, from: LinkContext): Link {
  const { catalog, namespace } = from;
  const resolution = catalog.resolveSurely(spec.kind);
  const named = { ...splitSpelling(spec.kind), name: "", source: catalog.source, rule: rule.id };
  if (resolution.status !== "served")
    return unservedLink(named, { spelling: spec.kind, resolution }, undefined, catalog);
  const why = versionProblem(resolution, spec.reads, catalog);
  if (why !== undefined) return { type: "broken", id: named, why };
  const { kind } = resolution;
  const listedIn = kind.namespaced && spec.namespace === undefined ? namespace : undefined;
  const id = {
    kind: kind.kind,
    group: kind.group,
    namespace: listedIn,
    name: "",
    source: catalog.source,
    rule: rule.id,
  };
  return { type: "claim", id, spec, kind, dependent: { kind: from.kind, namespace, name } };
}

function unservedLink(
  id: OwnerId,
  target: UnservedLink["target"],
  owner: UnservedLink["owner"],
  catalog: Catalog,
): UnservedLink {
  const { spelling, resolution } = target;
  const isKindUnsure =
    resolution.status !== "unserved" || !spelling.includes(".") || catalog.candidates(spelling).length > 0;
  return { type: "unserved", id, target, owner, isKindUnsure };
}

export function splitSpelling(spelling: string): { kind: string; group: string } {
  const [kind = "", ...group] = spelling.split(".");
  return { kind, group: group.join(".").toLowerCase() };
}

function isUid(text: string): boolean {
  return /^[\w.:-]{1,128}$/.test(text);
}
