import type { GroupKind } from "../model/kind.ts";
import { finalizerOf } from "../model/marks.ts";
import { isRecord, type Labels } from "../model/object.ts";
import { identityOf, type ScannedObject } from "../model/scanned.ts";
import { parseSelector, selects } from "../model/selector.ts";
import { ANY, exactly } from "../proof/names.ts";
import type { Candidate, OwnerQuery, Stance } from "../proof/query.ts";
import { notInDump } from "../rules/bind.ts";
import { REMOVED_KINDS, REPLACED_OWNERS } from "../rules/built-in.ts";
import type { Variables } from "../rules/cel/expression.ts";
import { readField, type FieldPath } from "../rules/field-path.ts";
import { attempt, RuleError } from "../rules/rule-error.ts";
import type { Locator, LookupSpec, OwnerSpec } from "../rules/rule.ts";
import { claimReader } from "./claims.ts";
import { nameFrom, namespaceFrom } from "./label-names.ts";
import { basisOf, lackingKind, removedKind, unknownKind, type Linker } from "./linker.ts";
import { selectorText, type Target } from "./locate.ts";
import type { Link, OwnerLink, UnservedLink } from "./rules.ts";

const TYPO_EDITS = 2;

/** The objects that a rule's link may mean. Only a link that the scan leaves in doubt is ever made into one. */
export function ruleQuery(link: Link, dependent: ScannedObject, linker: Linker): OwnerQuery {
  const { rule, uid, selector } = link.id;
  const own = { rule, isOn: true, mustBeEnforced: true };
  const bases = {
    "owner-replaced": basisOf(REPLACED_OWNERS, linker, true),
    "owner-kind-removed": basisOf(REMOVED_KINDS, linker, false),
    "owner-released": own,
    "owner-finalizing": own,
  };
  const isOfItem = dependent.external !== undefined;
  const open = {
    dependent: identityOf(dependent),
    isOfItem,
    uid,
    selector,
    bases,
    namespace: ANY,
    name: ANY,
  };
  switch (link.type) {
    case "named":
    case "sought": {
      const { spec, target, variables } = link;
      const stanceOf = (owner: Candidate): Stance => stanceTowards(dependent, link, owner);
      return {
        ...open,
        ...placeOf(target, spec, variables),
        kind: { is: "served", kind: target.kind },
        labels: target.labels,
        fields: spec.reads,
        stanceOf: link.type === "named" ? stanceOf : undefined,
        ...(spec.labelsAt && selectionAt(spec.labelsAt, selector)),
      };
    }
    case "claim":
      return {
        ...open,
        kind: { is: "served", kind: link.kind },
        namespace: exactly(link.id.namespace),
        fields: link.spec.reads,
        claimsOf: claimReader(link.spec, link.dependent.kind),
      };
    case "unserved": {
      const place = link.owner && placeOf(link.id, link.owner.spec, link.owner.variables);
      if (link.isServedElsewhere === true)
        return {
          ...open,
          ...place,
          uid: undefined,
          bases: {},
          kind: lackingKind(homeOf(link), link.id.name !== "", linker),
        };
      const why = whyUnresolvable(link, linker);
      const isDown = linker.catalog.of(link.id.source).whyDown !== undefined;
      return {
        ...open,
        ...place,
        ...(why === undefined
          ? removedKind(homeOf(link), linker)
          : unknownKind(isDown ? "owner-unreadable" : "owner-unresolvable", why)),
      };
    }
    case "broken": {
      const { why, illegal } = link;
      if (illegal === undefined) return { ...open, ...unknownKind("rule-error", why) };
      return {
        ...open,
        ...placeOf(illegal.target, illegal.spec, illegal.variables),
        kind: { is: "served", kind: illegal.target.kind },
        doubt: { reason: "rule-error", why, isUnaskable: true },
      };
    }
  }
}

/** The server selects by the labels in metadata alone, so any others are matched here. */
function selectionAt(path: FieldPath, text = ""): Pick<OwnerQuery, "selector" | "isSelected"> {
  const selector = parseSelector(text);
  return {
    selector: undefined,
    isSelected: ({ body }) => body === undefined || selects(selector, labelsAt(path, body)),
  };
}

export function labelsAt(path: FieldPath, object: unknown): Labels {
  const labels = attempt(() => readField(path, object));
  return isRecord(labels) && !(labels instanceof RuleError) ? (labels as Labels) : {};
}

/** For a rule whose `requires` is not met. Its owners' kind may have gone with that, and none of its weaker proofs counts. */
export function vetoQuery(link: Link, dependent: ScannedObject, linker: Linker): OwnerQuery {
  const query = ruleQuery(link, dependent, linker);
  const off = { rule: link.id.rule, isOn: false, mustBeEnforced: true };
  const bases = { "owner-replaced": off, "owner-released": off, "owner-finalizing": off };
  const isLacking = link.type === "unserved" && link.target.resolution.status === "unserved";
  if (!isLacking || link.isServedElsewhere === true || looksMistyped(link, linker))
    return { ...query, bases };
  return { ...query, doubt: undefined, ...removedKind(homeOf(link), linker), bases };
}

function homeOf({ id: { group = "", kind, source } }: UnservedLink): GroupKind {
  return { group, kind, source };
}

export function lookupQuery(
  spec: LookupSpec,
  target: Target,
  variables: Variables,
  dependent: ScannedObject,
): OwnerQuery {
  const terms = [spec.selector?.text, selectorText(target)].flatMap((term) => term ?? []);
  return {
    ...placeOf(target, spec, variables),
    dependent: identityOf(dependent),
    kind: { is: "served", kind: target.kind },
    selector: terms.length === 0 ? undefined : terms.join(","),
    fields: spec.reads,
    bases: {},
  };
}

/** Whether the owner, if it exists, still holds the dependent. */
export function stanceTowards(
  dependent: ScannedObject,
  { id, spec: { releasedIf, releaseRemark }, variables }: OwnerLink,
  owner: Pick<Candidate, "terminating" | "finalizers" | "body">,
): Stance {
  // A teardown may clear what `releasedIf` looks at, and still need the dependents.
  if (owner.terminating) {
    const finalizer = finalizerOf(id.rule);
    // In a source that finalizer is another kgc's, which waits for its own items.
    const awaits =
      dependent.external !== undefined && id.source === undefined && owner.finalizers.includes(finalizer);
    return awaits ? { is: "owner-finalizing", evidence: `, terminating and held by ${finalizer}` } : HOLDING;
  }
  const isReleased = releasedIf && attempt(() => releasedIf.evaluate({ ...variables, owner: owner.body }));
  if (isReleased instanceof RuleError) return { is: "unclear", why: isReleased.message };
  return isReleased === true ? { is: "owner-released", evidence: releaseRemark } : HOLDING;
}

const HOLDING: Stance = { is: "holding" };

/** Undefined where the rule takes the kind's removal for its owner's. */
export function whyUnresolvable(link: UnservedLink, linker: Linker): string | undefined {
  const { spelling, resolution } = link.target;
  if (link.isServedElsewhere === true) return undefined;
  if (linker.isPartial && link.id.source === undefined) return notInDump(spelling);
  const isRemoved = link.owner?.spec.acceptsRemovedKind === true && resolution.status === "unserved";
  return isRemoved && !looksMistyped(link, linker) ? undefined : resolution.why;
}

function placeOf(
  { namespace, name }: { readonly namespace?: string | undefined; readonly name: string | undefined },
  spec: Locator & Partial<Pick<OwnerSpec, "each">>,
  variables: Variables,
): Pick<OwnerQuery, "namespace" | "name"> {
  const eachFor = (value: Locator["name"]): Locator["name"] =>
    value?.reads.reads("item") ? spec.each : undefined;
  return {
    namespace: namespaceFrom(namespace, [spec.namespace, eachFor(spec.namespace)], variables),
    name: nameFrom(name || undefined, [spec.name, eachFor(spec.name)], variables),
  };
}

/** A typo is "removed" from every cluster, and would make orphans of all the rule's dependents. */
function looksMistyped({ id, target: { resolution } }: UnservedLink, linker: Linker): boolean {
  const catalog = linker.catalog.of(id.source);
  const group = id.group ?? "";
  if (resolution.status === "unserved" && (resolution.nearest?.edits ?? Infinity) <= TYPO_EDITS) return true;
  const name = id.kind.toLowerCase();
  return (
    /^v\d+((alpha|beta)\d+)?\./.test(group) ||
    catalog.kinds.some(
      (kind) =>
        kind.group !== "" &&
        [kind.kind.toLowerCase(), kind.plural].includes(name) &&
        (kind.group.includes(group) || group.includes(kind.group)),
    )
  );
}
