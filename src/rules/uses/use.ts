import { isDnsLabel } from "../../model/names.ts";
import type { Expression } from "../cel/expression.ts";
import { CompileScope } from "../compile-scope.ts";
import type { Place } from "../config/place.ts";
import { listOf, type UseSource } from "../config/schema.ts";
import { parseKindSpelling } from "../config/settings.ts";
import { parseFieldPath, type FieldPath } from "../field-path.ts";
import type { Value } from "../value.ts";

/** One entry of `uses`, for one kind of user, checked and compiled. It knows nothing of any cluster. */
export type Use = NamingUse | PodSpecUse;

interface UserKind {
  readonly by: string;
  readonly place: Place;
  readonly where: Expression | undefined;
}

export interface NamingUse extends UserKind {
  readonly kind: string;
  readonly each: FieldPath | undefined;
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
  const scope = new CompileScope(source.each === undefined ? ["object"] : ["object", "item"]);
  const where = scope.condition(place.at("where"), source.where);
  const podSpec = place.optional("podSpec", source.podSpec, parseFieldPath);
  if (podSpec !== undefined) {
    const stray = (["kind", "names", "namespace", "each", "numbered"] as const).find((key) => key in source);
    if (stray !== undefined) place.at(stray).refuse("it can't stand beside podSpec.");
    return kinds.map((by) => ({ by, place, where, podSpec }));
  }
  const { kind, names, namespace } = source;
  if (kind === undefined || names === undefined)
    return place.refuse("a use needs kind and names, or podSpec.");
  if (typeof namespace === "string" && !isDnsLabel(namespace))
    place.at("namespace").refuse(`${JSON.stringify(namespace)} is not a namespace's name.`);
  const use = {
    place,
    where,
    kind: place.at("kind").check(() => parseKindSpelling(kind)),
    each: place.optional("each", source.each, parseFieldPath),
    names: listOf(names).map((value, index) =>
      scope.value(place.at("names", ...(Array.isArray(names) ? [index] : [])), value),
    ),
    namespace: scope.optionalValue(place.at("namespace"), namespace),
    numbered: source.numbered ?? false,
  };
  return kinds.map((by) => ({ ...use, by }));
}
