import type { Catalog, Resolution } from "../model/catalog.ts";
import { kindKey, type Kind } from "../model/kind.ts";
import { isDnsLabel, isDnsSubdomain, isKindSpelling, isLabelValue, isPathSegment } from "../model/names.ts";
import { isRecord, type Labels } from "../model/object.ts";
import type { Variables } from "./cel/expression.ts";
import { attempt, RuleError } from "./rule-error.ts";
import type { Locator } from "./rule.ts";
import type { Shape } from "./shape.ts";
import type { Value } from "./value.ts";

/** The object, or the objects, that a locator means for one dependent. */
export interface Target {
  readonly status: "located";
  readonly kind: Kind;
  /** Undefined for a cluster-scoped kind, and for a search of every namespace. */
  readonly namespace: string | undefined;
  readonly name: string | undefined;
  readonly labels: Labels | undefined;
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

  const spelling = checked(locator.kind, locator.kind.evaluate(variables), "kind", isKindSpelling);
  const resolution = catalog.resolveSurely(spelling);
  const kind = resolution.status === "served" ? resolution.kind : undefined;
  const name = locator.name && checked(locator.name, rawName, "name", nameTestOf(kind));
  if (resolution.status !== "served") {
    const namespace = locator.namespace === undefined ? from.namespace : namespaceOf(locator, from);
    return { status: "unserved", spelling, resolution, namespace, name };
  }
  const problem = versionProblem(resolution, locator.reads, catalog);
  if (problem !== undefined) throw new RuleError(problem);
  const namespace = resolution.kind.namespaced ? namespaceOf(locator, from) : undefined;
  return { status: "located", kind: resolution.kind, namespace, name, labels };
}

/** A field of another version could read as unset in the preferred one. */
export function versionProblem(
  { kind, version }: { kind: Kind; version?: string | undefined },
  reads: Shape | undefined,
  catalog: Catalog,
): string | undefined {
  if (version === kind.versions[0] || reads?.needsFullObject !== true) return undefined;
  const read = `the fields of ${kindKey(kind)} in ${kind.versions[0]}`;
  if (version !== undefined) return `kgc reads ${read}, not in ${version}`;
  // The version that is down may be the preferred one, which the rule was written for.
  const outage = catalog.outage(kind.group);
  return outage && `${read} may not be those of ${outage.version}, which is unavailable: ${outage.why}`;
}

export function selectorText(labels: Labels): string {
  return Object.entries(labels)
    .map(([key, value]) => `${key}=${value}`)
    .join(",");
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
    return raw != null && raw !== attempt(() => value.evaluate(bare));
  };
  if (!values.some(isGiven)) return;
  for (const value of values) checked(value, value.evaluate(variables), "label value", isLabelValue);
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
  if (kind?.group === "" && ["Namespace", "Service"].includes(kind.kind)) return isDnsLabel;
  return kind?.group === "rbac.authorization.k8s.io" ? isRbacName : isDnsSubdomain;
}

function isRbacName(name: string): boolean {
  return name.length <= 253 && isPathSegment(name) && name.trim() === name;
}
