import type { Catalog, Resolution } from "../model/catalog.ts";
import type { Kind } from "../model/kind.ts";
import { isDnsLabel, isDnsSubdomain, isKindSpelling, isLabelValue, isPathSegment } from "../model/names.ts";
import { isRecord, type Labels } from "../model/object.ts";
import { selectorOf, type Selector } from "../model/selector.ts";
import { isItemKind } from "../model/source.ts";
import type { Variables } from "../rules/cel/expression.ts";
import { attempt, RuleError } from "../rules/rule-error.ts";
import type { Locator } from "../rules/rule.ts";
import type { Shape } from "../rules/shape.ts";
import type { Value } from "../rules/value.ts";
import { versionProblem } from "../rules/versions.ts";

const MAX_ID_LENGTH = 1024;

/** The object, or the objects, that a locator means for one dependent. */
export interface Target {
  readonly status: "located";
  readonly kind: Kind;
  /** Undefined for a cluster-scoped kind, and for a search of every namespace. */
  readonly namespace: string | undefined;
  readonly name: string | undefined;
  readonly labels: Labels | undefined;
  /** In place of `labels`, where the dependent gave a whole selector. */
  readonly selector?: Selector | undefined;
}

export interface UnservedTarget {
  readonly status: "unserved";
  readonly spelling: string;
  readonly resolution: Exclude<Resolution, { status: "served" }>;
  readonly namespace: string | undefined;
  readonly name: string | undefined;
}

/** The dependent's side of a locator. */
export interface LinkContext {
  readonly kind: Kind;
  readonly variables: Variables;
  readonly namespace: string | undefined;
  readonly catalog: Catalog;
}

/** A label such as `Shop_EU` can't be asked for, but it may have been made from a live name. */
export class IllegalName extends RuleError {
  readonly target: Target;

  constructor(message: string, target: Target) {
    super(message);
    this.target = target;
  }
}

/** Undefined where the name, or a label that stands in for it, is unset. Throws a RuleError. */
export function locate(
  locator: Locator & { readonly reads: Shape | undefined },
  from: LinkContext,
): Target | UnservedTarget | undefined {
  const { variables, catalog } = from;
  const rawName = locator.name?.evaluate(variables);
  if (locator.name !== undefined && rawName == null) return undefined;
  const labels = locator.labels && labelsOf(locator.labels, variables);
  if (locator.labels !== undefined && labels === undefined) return undefined;
  const selector = locator.labelSelector && selectorFrom(locator.labelSelector, variables);
  if (selector === null) return undefined;

  const spelling = checked(locator.kind, locator.kind.evaluate(variables), "kind", isKindSpelling);
  const resolution = catalog.resolveSurely(spelling);
  const kind = resolution.status === "served" ? resolution.kind : undefined;
  const name =
    locator.name && attempt(() => locator.name && checked(locator.name, rawName, "name", nameTestOf(kind)));
  if (name instanceof RuleError) {
    if (
      kind === undefined ||
      locator.name?.entry?.map !== "labels" ||
      !rawName ||
      typeof rawName !== "string"
    )
      throw name;
    const namespace = kind.namespaced ? namespaceOf(locator, from) : undefined;
    throw new IllegalName(name.message, { status: "located", kind, namespace, name: rawName, labels });
  }
  if (resolution.status !== "served") {
    const namespace =
      locator.namespace === undefined && !locator.anyNamespace ? from.namespace : namespaceOf(locator, from);
    return { status: "unserved", spelling, resolution, namespace, name };
  }
  const problem = versionProblem(resolution, locator.reads, catalog);
  if (problem !== undefined) throw new RuleError(problem);
  const namespace = resolution.kind.namespaced ? namespaceOf(locator, from) : undefined;
  return { status: "located", kind: resolution.kind, namespace, name, labels, selector };
}

export function selectorText({ labels, selector }: Target): string | undefined {
  if (labels === undefined) return selector?.text;
  return Object.entries(labels)
    .map(([key, value]) => `${key}=${value}`)
    .join(",");
}

/** An empty selector means everything to a PodDisruptionBudget and nothing to a Service, so it proves nothing. */
function selectorFrom(value: Value, variables: Variables): Selector | null {
  const raw = value.evaluate(variables);
  const selector = raw == null ? null : selectorOf(raw);
  if (selector !== undefined) return selector;
  throw new RuleError(`${value.origin} is empty, or neither a map of labels nor a label selector`);
}

function namespaceOf({ namespace, anyNamespace }: Locator, from: LinkContext): string | undefined {
  if (anyNamespace) return undefined;
  if (namespace !== undefined) {
    return checked(namespace, namespace.evaluate(from.variables), "namespace", isDnsLabel);
  }
  if (from.namespace !== undefined) return from.namespace;
  throw new RuleError("the dependent is in no namespace, so the rule must say which one to look in");
}

function labelsOf(values: ReadonlyMap<string, Value>, variables: Variables): Labels | undefined {
  const entries: [string, string][] = [];
  for (const [key, value] of values) {
    const raw = value.evaluate(variables);
    if (raw == null) return undefined;
    entries.push([key, checked(value, raw, "label value", isLabelValue)]);
  }
  return Object.fromEntries(entries);
}

/** A dependent that gives some of an owner's labels has an owner, but doesn't say which. Throws a RuleError. */
export function refusePartialLabels({ labels }: Locator, variables: Variables): void {
  const values = [...(labels?.values() ?? [])];
  const { object, resource } = variables;
  const { name, namespace, uid } = isRecord(object) && isRecord(object.metadata) ? object.metadata : {};
  // A value that its name and place alone would give is no sign of an owner.
  const bare = { object: { metadata: { name, namespace, uid } }, resource };
  const isGiven = (value: Value): boolean => {
    const raw = value.evaluate(variables);
    // A label that is set is given, although it may equal its CEL default.
    return (
      raw != null &&
      (raw !== attempt(() => value.evaluate(bare)) || countSet(value, variables) > countSet(value, bare))
    );
  };
  if (!values.some(isGiven)) return;
  for (const value of values) checked(value, value.evaluate(variables), "label value", isLabelValue);
}

/** How many plain values an expression finds under the keys that it spells. */
function countSet({ reads, words }: Value, variables: Variables): number {
  const count = (value: unknown, key: string): number => {
    if (typeof value !== "object") return value !== undefined && words?.keys.includes(key) ? 1 : 0;
    const entries = Object.entries(value ?? {});
    return entries.reduce((sum, [name, child]) => sum + count(child, Array.isArray(value) ? key : name), 0);
  };
  return count(reads.project(variables), "");
}

/** Only a label's value is quoted: a field or an annotation may hold a secret. */
export function checked(
  value: Value,
  raw: unknown,
  what: string,
  isLegal: (text: string) => boolean,
): string {
  if (typeof raw === "string" && raw !== "" && isLegal(raw)) return raw;
  if (raw == null || raw === "") {
    throw new RuleError(`${value.origin}, which gives the ${what}, is ${raw === "" ? "empty" : "missing"}`);
  }
  const shown = value.entry?.map === "labels" ? ` (${JSON.stringify(raw).slice(0, 80)})` : "";
  throw new RuleError(`${value.origin}${shown} is no legal ${what}`);
}

/** The server answers NotFound for a name that could never exist, which would pass for proof. */
export function nameTestOf(kind: Kind | undefined): (name: string) => boolean {
  if (kind !== undefined && isItemKind(kind)) return isItemId;
  if (kind?.group === "" && ["Namespace", "Service"].includes(kind.kind)) return isDnsLabel;
  return kind?.group === "rbac.authorization.k8s.io" ? isRbacName : isDnsSubdomain;
}

/** An id may be any text, but a line break or a space at its end comes from the way it was written down. */
function isItemId(id: string): boolean {
  return id.length <= MAX_ID_LENGTH && id.trim() === id && !/\p{Cc}/u.test(id);
}

function isRbacName(name: string): boolean {
  return name.length <= 253 && isPathSegment(name) && name.trim() === name;
}
