import type { Catalog } from "../model/catalog.ts";
import type { Kind } from "../model/kind.ts";
import { ANY, exactly, type Name } from "../proof/names.ts";
import type { OwnerQuery } from "../proof/query.ts";
import { isSweepable, type BoundRule } from "../rules/bind.ts";
import type { Locator, OwnerSpec } from "../rules/rule.ts";
import { mayReadLabels } from "./label-names.ts";
import { lackingKind, removedKind, type Linker } from "./linker.ts";
import { splitSpelling } from "./rules.ts";

/** Stands for a name or a namespace that only a real dependent can give. No object is called that. */
export const SOME = "<some>";

/** A query of each form that a rule can make in one source for a dependent in this namespace, and the locator behind it. */
export function sampleQueries(
  bound: BoundRule,
  home: string,
  linker: Linker,
  source?: string,
): { query: OwnerQuery; locator?: Locator }[] {
  const { owners, lookups, claims } = bound.rule;
  const catalog = linker.catalog.of(source);
  const isHere = ({ sources }: Pick<Locator, "sources">): boolean => sources.includes(source);
  const blank = { dependent: { uid: SOME, namespace: home, name: SOME }, bases: {} };
  const located = [...owners, ...lookups].filter(isHere).flatMap((locator: Locator & Partial<OwnerSpec>) => {
    const { name, each, labels, labelSelector, uid, kind } = locator;
    const query = {
      ...blank,
      name: mayReadLabels([name, name && each]) ? SOME_LABEL : exactly(name && SOME),
      namespace: locator.anyNamespace
        ? ANY
        : exactly(locator.namespace ? (locator.namespace.literal ?? SOME) : home),
      selector: (labels ?? labelSelector) && SOME,
      uid: uid && SOME,
    };
    const served = (possibleKinds(locator, bound, catalog) ?? catalog.kinds.filter(isSweepable)).map(
      (each): OwnerQuery => ({
        ...query,
        kind: { is: "served", kind: each },
        namespace: each.namespaced ? query.namespace : ANY,
      }),
    );
    const spelt = { ...splitSpelling(kind.literal ?? SOME_KIND), source };
    // The kind may be removed after the roles are printed.
    const removed = (locator.acceptsRemovedKind === true || !bound.active) && {
      ...query,
      ...removedKind(spelt, linker),
    };
    // Under `presets`, an owner whose kind this cluster lacks is sought among that kind's namesakes.
    const lacking = locator.sources.length > 1 &&
      served.length === 0 && {
        ...query,
        uid: undefined,
        kind: lackingKind(spelt, name !== undefined, linker),
      };
    return [...served, ...[removed, lacking].filter((each) => each !== false)].map((each) => ({
      query: each,
      locator,
    }));
  });
  const claimants = claims.filter(isHere).flatMap((claim) =>
    servedAs(claim.kind, catalog).map((kind) => {
      // A claimant that names a namespace for its claims may itself be in any.
      const namespace = kind.namespaced && claim.namespace === undefined ? exactly(home) : ANY;
      return { query: { ...blank, kind: { is: "served", kind }, namespace, name: ANY } as const };
    }),
  );
  return [...located, ...claimants];
}

const SOME_LABEL: Name = { is: "mangled", text: SOME, labels: [SOME], isFull: false };
export const SOME_KIND = "Some.removed.example";

/** The kinds that a locator can name. Undefined where the rule's text doesn't narrow them. */
export function possibleKinds({ kind }: Locator, bound: BoundRule, catalog: Catalog): Kind[] | undefined {
  if (kind.literal !== undefined) return servedAs(kind.literal, catalog);
  const cel = kind.source ?? "";
  const quoted = [...cel.matchAll(/(["'])([A-Za-z][\w.-]*)\1/g)].flatMap(([, , word = ""]) =>
    servedAs(word, catalog),
  );
  if (/\bresource\.(kind|plural)\b/.test(cel))
    return [...bound.kinds.flatMap((each) => catalog.get(each) ?? []), ...quoted];
  return quoted.length > 0 ? quoted : undefined;
}

export function servedAs(spelling: string, catalog: Catalog): Kind[] {
  const resolution = catalog.resolve(spelling);
  return resolution.status === "served" ? [resolution.kind] : [];
}
