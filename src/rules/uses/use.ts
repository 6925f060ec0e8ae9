import { isDnsLabel } from "../../model/names.ts";
import type { Expression } from "../cel/expression.ts";
import { CompileScope } from "../compile-scope.ts";
import type { Place } from "../config/place.ts";
import { listOf } from "../config/list-of.ts";
import type { UseSource } from "../config/schema.ts";
import { parseKindSpelling } from "../config/settings.ts";
import { parseFieldPath, type FieldPath } from "../field-path.ts";
import type { Value } from "../value.ts";

/** As `by`: every user that has one. Fields are then read on the PodSpec, which CEL sees as `item`. */
export const POD_SPEC = "PodSpec";

const LIKE_A_PATH = /^\.?(object|item|spec|status|metadata|data|template)\.|\[|[a-z][A-Z].*\.|\..*[a-z][A-Z]/;

/** One entry of `uses`, for one kind of user, checked and compiled. It knows nothing of any cluster. */
export type Use = NamingUse | PodSpecUse;

interface UserKind {
  readonly by: string;
  readonly place: Place;
  readonly where: Expression | undefined;
}

export interface NamingUse extends UserKind {
  readonly kind: string;
  readonly each: Value | undefined;
  readonly names: readonly Value[];
  readonly namespace: Value | undefined;
  readonly numbered: boolean;
}

/** It stands for every use `by: PodSpec`, read at that path. */
export interface PodSpecUse extends UserKind {
  readonly podSpec: FieldPath;
}

export function compileUse(source: UseSource, place: Place): Use[] {
  const kinds = place.at("by").check(() => listOf(source.by).map(parseKindSpelling));
  const { kind, names, namespace, each } = source;
  const isOfPodSpec = kinds.includes(POD_SPEC);
  if (isOfPodSpec && (kinds.length > 1 || each !== undefined || source.podSpec !== undefined))
    place.at("by").refuse(`${POD_SPEC} can't stand beside another kind, each or podSpec.`);
  const scope = new CompileScope(each !== undefined || isOfPodSpec ? ["object", "item"] : ["object"]);
  const where = scope.condition(place.at("where"), source.where);
  const podSpec = place.optional("podSpec", source.podSpec, parseFieldPath);
  if (podSpec !== undefined) {
    const stray = (["kind", "names", "namespace", "each", "numbered"] as const).find((key) => key in source);
    if (stray !== undefined) place.at(stray).refuse("it can't stand beside podSpec.");
    return kinds.map((by) => ({ by, place, where, podSpec }));
  }
  if (kind === undefined || names === undefined)
    return place.refuse("a use needs kind and names, or podSpec.");
  if (typeof namespace === "string" && !isDnsLabel(namespace))
    place.at("namespace").refuse(`${JSON.stringify(namespace)} is not a namespace's name.`);
  if (typeof each === "string")
    place.at("each").refuse(`it needs a list. For a path, write { field: ${JSON.stringify(each)} }.`);
  const use = {
    place,
    where,
    kind: place.at("kind").check(() => parseKindSpelling(kind)),
    each: new CompileScope(["object"]).optionalValue(place.at("each"), each),
    names: listOf(names).map((value, index) => {
      const at = place.at("names", ...(Array.isArray(names) ? [index] : []));
      // A path that lacks its `field:` would be a name that nothing has, and so keep nothing.
      if (typeof value === "string" && LIKE_A_PATH.test(value))
        at.refuse(`this is taken as the name itself. For a path, write { field: ${JSON.stringify(value)} }.`);
      return scope.value(at, value);
    }),
    namespace: scope.optionalValue(place.at("namespace"), namespace),
    numbered: source.numbered ?? false,
  };
  if (each !== undefined && !use.names.every(({ reads }) => reads.fields.has("item")))
    place.at("names").refuse("beside each it reads the element, as in { cel: item.name }.");
  return kinds.map((by) => ({ ...use, by }));
}
