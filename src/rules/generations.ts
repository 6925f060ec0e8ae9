import { compileOwner } from "./compile-links.ts";
import type { Place } from "./config/place.ts";
import type { OwnerSpec, Rule } from "./rule.ts";
import { Shape } from "./shape.ts";

/** The name without its dash and hash. Undefined for one that has none. This runs for every object scanned. */
export function stemOf(
  name: string,
  { length, alphabet }: NonNullable<Rule["generations"]>,
): string | undefined {
  const dash = name.length - length - 1;
  if (dash < 1 || name[dash] !== "-") return undefined;
  for (let at = dash + 1; at < name.length; at++) if (!alphabet.includes(name.charAt(at))) return undefined;
  return name.slice(0, dash);
}

/** A link to the generation that is used in the dependent's place. The plan gives its name as `item`. */
export function successorSpec(place: Place): OwnerSpec {
  const source = { kind: { cel: "resource.kind + '.' + resource.group" }, name: "unset", releasedIf: "true" };
  return {
    ...compileOwner(source, place, {
      lookups: [],
      objectType: "kubernetes",
      linking: new Shape(),
      keepIf: undefined,
      sources: new Map(),
    }),
    name: { origin: "the generation in use", reads: new Shape(), evaluate: ({ item }) => item },
    reads: undefined,
    releaseRemark: ", which is used in its place",
  };
}
