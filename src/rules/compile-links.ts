import { isDnsLabel } from "../model/names.ts";
import { parseSelector } from "../model/selector.ts";
import type { Expression } from "./cel/expression.ts";
import type { ObjectType } from "./cel/traps.ts";
import { CompileScope, parseLabelKey } from "./compile-scope.ts";
import type { Place } from "./config/place.ts";
import type { ClaimSource, LookupSource, OwnerSource, ValueSource } from "./config/schema.ts";
import { parseKindSpelling } from "./config/settings.ts";
import { markRead, parseFieldPath } from "./field-path.ts";
import type { ClaimSpec, Locator, LookupSpec, OwnerSpec } from "./rule.ts";
import { Shape } from "./shape.ts";
import { kindOfOwner, sourceNamed, type Sources } from "./sources.ts";

function compileLocator(
  source: LookupSource & Pick<OwnerSource, "source">,
  place: Place,
  scope: CompileScope,
): Locator {
  const { kind, namespace, anyNamespace = false } = source;
  if (typeof kind === "string") place.at("kind").check(() => parseKindSpelling(kind));
  if (typeof namespace === "string" && !isDnsLabel(namespace)) {
    place.at("namespace").refuse(`${JSON.stringify(namespace)} is not a namespace's name.`);
  }
  if (anyNamespace && namespace !== undefined)
    place.at("anyNamespace").refuse("it can't stand beside namespace.");
  const entries = source.labels && Object.entries(source.labels);
  if (entries?.length === 0) place.at("labels").refuse("it needs at least one label.");
  const selector = entries && selectorIn(entries, place.at("labels"));
  const labels = selector === undefined ? entries : undefined;
  return {
    sources: [source.source],
    kind: scope.value(place.at("kind"), kind),
    name: scope.optionalValue(place.at("name"), source.name),
    namespace: scope.optionalValue(place.at("namespace"), namespace),
    anyNamespace,
    labelSelector: scope.optionalValue(place.at("labels"), selector),
    labels:
      labels &&
      new Map(
        labels.map(([key, value]) => {
          const at = place.at("labels", key);
          return [at.check(() => parseLabelKey(key)), scope.value(at, value)];
        }),
      ),
  };
}

/** `{ field: spec.selector }` is a whole selector. `{ label: app }` would seek `label=app`, and find nothing. */
function selectorIn(labels: readonly [string, ValueSource][], place: Place): ValueSource | undefined {
  const [key = "", value] = labels[0] ?? [];
  if (labels.length > 1 || typeof value !== "string") return undefined;
  if (!["field", "cel", "label", "annotation"].includes(key)) return undefined;
  // Version 0.1 read `{ field: physics }` as a label, and as a path it would name no owner.
  const isWord = /^[\w-]+$/.test(value) && !(key === "cel" && value === "item");
  if ((key === "field" || key === "cel") && !isWord) return { [key]: value };
  return place.refuse(
    `it maps each label's key to a value, so this would seek a label called "${key}". ` +
      `To read a label's value from the dependent, write { KEY: { ${key}: ${JSON.stringify(value)} } }. ` +
      `For a label that is really called "${key}", write { ${key}: { cel: "'VALUE'" } }.`,
  );
}

/** `linking` gathers what must be read to tell who a dependent's owners are. */
export function compileOwner(
  source: OwnerSource,
  place: Place,
  rule: {
    lookups: readonly string[];
    objectType: ObjectType;
    linking: Shape;
    keepIf: Expression | undefined;
    sources: Sources;
  },
): OwnerSpec {
  const home = sourceNamed(source, place, rule.sources);
  const kind = kindOfOwner(source, home, place);
  if ((source.name === undefined) === (source.labels === undefined))
    place.refuse("it needs either name or labels.");
  for (const key of ["uid", "releasedIf"] as const) {
    if (source[key] !== undefined && (source.name === undefined || source.anyNamespace === true)) {
      place.at(key).refuse("it needs an owner with one name in one namespace.");
    }
  }
  if (source.ifKindRemoved !== undefined && typeof source.kind === "string" && !source.kind.includes(".")) {
    place.at("ifKindRemoved").refuse("it needs the owner's kind written as Kind.group.");
  }
  for (const key of ["labelsAt", "anyKind"] as const)
    if (source[key] !== undefined && source.labels === undefined) place.at(key).refuse("it needs labels.");
  const seen = ["object", "resource", "lookups"] as const;
  const item = source.each === undefined ? [] : (["item"] as const);
  const listing = new CompileScope(seen, rule.lookups, rule.objectType);
  const naming = new CompileScope([...seen, ...item], rule.lookups, rule.objectType);
  const releasing = new CompileScope([...seen, ...item, "owner"], rule.lookups, rule.objectType);
  const spec = {
    ...compileLocator({ ...source, kind }, place, naming),
    labelsAt: place.optional("labelsAt", source.labelsAt, parseFieldPath),
    anyKind: source.anyKind ?? false,
    uid: naming.optionalValue(place.at("uid"), source.uid),
    each: listing.optionalValue(place.at("each"), source.each),
    releasedIf: releasing.condition(place.at("releasedIf"), source.releasedIf),
    releaseRemark: ", and releasedIf is true",
    acceptsRemovedKind: source.ifKindRemoved === "absent",
  };
  if (home?.type === "command" && spec.labelSelector !== undefined)
    place
      .at("labels")
      .refuse(`${home.name} is a command, whose owners are found by single labels, not by a selector.`);
  rule.linking.include(listing.reads).include(naming.reads).include(releasing.reads);
  const readByKeepIf = rule.keepIf?.reads.fields.get("owner");
  if ((spec.releasedIf ?? spec.labelsAt ?? readByKeepIf) === undefined) return { ...spec, reads: undefined };
  const reads = new Shape().include(releasing.reads.fields.get("owner")).include(readByKeepIf);
  if (spec.labelsAt !== undefined) markRead(spec.labelsAt, reads);
  return { ...spec, reads };
}

export function compileClaim(
  source: ClaimSource,
  place: Place,
  { sources, isAdvisory }: { sources: Sources; isAdvisory: boolean },
): ClaimSpec {
  if (sourceNamed(source, place, sources)?.type === "command")
    place.at("source").refuse("only a cluster's objects can claim. Find a command's items with owner.");
  const seen = ["owner", "object", "resource"] as const;
  const listing = new CompileScope(seen);
  const scope = new CompileScope(source.each === undefined ? seen : [...seen, "item"]);
  const each = listing.optionalValue(place.at("each"), source.each);
  const dependentKind = scope.optionalValue(place.at("dependentKind"), source.dependentKind);
  const names = scope.value(place.at("names"), source.names);
  const namespace = scope.optionalValue(place.at("namespace"), source.namespace);
  for (const value of [names, namespace, dependentKind, each]) {
    if (value?.reads.fields.has("object") && value.reads.fields.has("owner")) {
      place.refuse("its values are read on the owner alone: `object` is not the dependent here.");
    }
  }
  const { fields } = scope.reads.include(listing.reads);
  const reads = new Shape().include(fields.get("object")).include(fields.get("owner"));
  const kind = place.at("kind").check(() => parseKindSpelling(source.kind));
  return {
    sources: [source.source],
    kind,
    names,
    namespace,
    dependentKind,
    trustsKind: isAdvisory,
    each,
    reads,
  };
}

/** `scope` has no lookups in it: they are not chained. */
export function compileLookup(
  [key, source]: [string, LookupSource],
  place: Place,
  rule: { scope: CompileScope; linking: Shape; all: Shape },
): LookupSpec {
  if (!/^[a-z][\w-]*$/i.test(key)) place.refuse("a lookup's name is letters, digits, - and _.");
  const locator = compileLocator(source, place, rule.scope);
  const selector = place.optional("selector", source.selector, parseSelector);
  const where = rule.scope.condition(place.at("where"), source.where);
  const isListing =
    locator.anyNamespace ||
    [selector, locator.labels, locator.labelSelector].some(Boolean) ||
    locator.name === undefined;
  const everyLookup = rule.all.fields.get("lookups");
  const result = everyLookup?.fields.get(key);
  const reads = new Shape().include(isListing ? result?.elements : result);
  reads.whole ||= [everyLookup?.whole, everyLookup?.elements, result?.whole].some(Boolean);
  return { ...locator, key, selector, where, isListing, reads, early: rule.linking.reads("lookups", key) };
}
