import type { Catalog } from "../../model/catalog.ts";
import type { RuleSet } from "../../rules/rule-set.ts";

const FLAGS = { namespace: "-n", kinds: "--kinds", ownerKinds: "--owner-kinds", only: "--only" } as const;
export type ScopeKey = keyof typeof FLAGS;

/** Whether a list names all that one value stands for. */
export type Covers = (list: readonly string[], value: string) => boolean;

export interface Choice {
  readonly values: readonly string[] | undefined;
  readonly warnings: readonly string[];
}

/** A scope flag narrows the config's list if it names only values from it. Else it adds to that list. */
export function choose(
  key: ScopeKey,
  configured: readonly string[] | undefined,
  given: readonly string[] | undefined,
  covers: Covers,
): Choice {
  if (configured === undefined || given === undefined) return { values: given ?? configured, warnings: [] };
  const added = given.filter((value) => !covers(configured, value));
  const inherited = configured.filter((value) => !covers(given, value));
  if (added.length === 0 || inherited.length === 0) return { values: given, warnings: [] };
  const warning =
    `${FLAGS[key]} names ${added.join(", ")}, which the config's ${key} doesn't, so it adds to that list. ` +
    `Also in scope, from the config: ${inherited.join(", ")}.`;
  return { values: [...new Set([...configured, ...added])], warnings: [warning] };
}

export const coversName: Covers = (list, name) => list.includes(name);

/** A preset's name stands for its rules. */
export function coversRules(rules: RuleSet): Covers {
  return (list, name) =>
    [...rules.values()]
      .filter(({ id, preset }) => id === name || preset === name)
      .every(({ id, preset }) => list.includes(id) || (preset !== undefined && list.includes(preset)));
}

/** Spellings that may mean one kind count as one, since narrowing is the safe way to be wrong. */
export function coversKind(catalog: Catalog): Covers {
  const mayBeSame = (a: string, b: string): boolean => {
    const [first, second] = [catalog.resolve(a), catalog.resolve(b)];
    if (first.status === "served" && second.status === "served") return first.kind === second.kind;
    // A removed kind has only its Kind to go by, with or without the group.
    const [one, other] = [`${a}.`.toLowerCase(), `${b}.`.toLowerCase()];
    return (
      one.startsWith(other) ||
      other.startsWith(one) ||
      catalog.candidates(a).some((kind) => catalog.candidates(b).includes(kind))
    );
  };
  return (list, spelling) => list.some((each) => mayBeSame(each, spelling));
}
