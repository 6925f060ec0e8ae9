import { isDnsLabel } from "../model/names.ts";
import { parseSelector } from "../model/selector.ts";
import type { Expression } from "./cel/expression.ts";
import type { ObjectType } from "./cel/traps.ts";
import { CompileScope, parseLabelKey } from "./compile-scope.ts";
import type { Place } from "./config/place.ts";
import type { LookupSource, OwnerSource, RuleSource, ValueSource } from "./config/schema.ts";
import { parseKindSpelling } from "./config/settings.ts";
import type { ClaimSpec, Locator, LookupSpec, OwnerSpec } from "./rule.ts";
import { Shape } from "./shape.ts";

function compileLocator(source: OwnerSource | LookupSource, place: Place, scope: CompileScope): Locator {
  const { kind, namespace, anyNamespace = false } = source;
  if (typeof kind === "string") place.at("kind").check(() => parseKindSpelling(kind));
  if (typeof namespace === "string" && !isDnsLabel(namespace)) {
    place.at("namespace").refuse(`${JSON.stringify(namespace)} is not a namespace's name.`);
  }
  if (anyNamespace && namespace !== undefined)
    place.at("anyNamespace").refuse("it can't stand beside namespace.");
  const labels = source.labels && Object.entries(source.labels);
  if (labels?.length === 0) place.at("labels").refuse("it needs at least one label.");
  if (labels !== undefined) refuseValueAsLabels(labels, place.at("labels"));
  return {
    kind: scope.value(place.at("kind"), kind),
    name: scope.optionalValue(place.at("name"), source.name),
    namespace: scope.optionalValue(place.at("namespace"), namespace),
    anyNamespace,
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

/** `labels: { field: spec.selector }` would seek the label `field=spec.selector`, and find nothing. */
function refuseValueAsLabels(labels: readonly [string, ValueSource][], place: Place): void {
  const [key = "", value] = labels[0] ?? [];
  if (labels.length > 1 || typeof value !== "string") return;
  if (!["field", "cel", "label", "annotation"].includes(key)) return;
  place.refuse(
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
  },
): OwnerSpec {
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
  const seen = ["object", "resource", "lookups"] as const;
  const item = source.each === undefined ? [] : (["item"] as const);
  const listing = new CompileScope(seen, rule.lookups, rule.objectType);
  const naming = new CompileScope([...seen, ...item], rule.lookups, rule.objectType);
  const releasing = new CompileScope([...seen, ...item, "owner"], rule.lookups, rule.objectType);
  const spec = {
    ...compileLocator(source, place, naming),
    uid: naming.optionalValue(place.at("uid"), source.uid),
    each: listing.optionalValue(place.at("each"), source.each),
    releasedIf: releasing.condition(place.at("releasedIf"), source.releasedIf),
    acceptsRemovedKind: source.ifKindRemoved === "absent",
  };
  rule.linking.include(listing.reads).include(naming.reads).include(releasing.reads);
  const readByKeepIf = rule.keepIf?.reads.fields.get("owner");
  if (spec.releasedIf === undefined && readByKeepIf === undefined) return { ...spec, reads: undefined };
  return { ...spec, reads: new Shape().include(releasing.reads.fields.get("owner")).include(readByKeepIf) };
}

export function compileClaim(source: NonNullable<RuleSource["claimedBy"]>, place: Place): ClaimSpec {
  const scope = new CompileScope(["owner", "object", "resource"]);
  const names = scope.value(place.at("names"), source.names);
  const namespace = scope.optionalValue(place.at("namespace"), source.namespace);
  for (const value of [names, namespace]) {
    if (value?.reads.fields.has("object") && value.reads.fields.has("owner")) {
      place.refuse("its values are read on the owner alone: `object` is not the dependent here.");
    }
  }
  const reads = new Shape()
    .include(scope.reads.fields.get("object"))
    .include(scope.reads.fields.get("owner"));
  return { kind: place.at("kind").check(() => parseKindSpelling(source.kind)), names, namespace, reads };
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
    locator.anyNamespace || [selector, locator.labels].some(Boolean) || locator.name === undefined;
  const everyLookup = rule.all.fields.get("lookups");
  const result = everyLookup?.fields.get(key);
  const reads = new Shape().include(isListing ? result?.elements : result);
  reads.whole ||= [everyLookup?.whole, everyLookup?.elements, result?.whole].some(Boolean);
  return { ...locator, key, selector, where, isListing, reads, early: rule.linking.reads("lookups", key) };
}
