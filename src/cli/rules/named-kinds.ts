import type { Catalog } from "../../model/catalog.ts";
import type { Kind } from "../../model/kind.ts";
import { EXTERNAL_KIND } from "../../model/scanned.ts";
import type { Locator, Rule } from "../../rules/rule.ts";
import { POD_SPEC } from "../../rules/uses/use.ts";
import type { NamedKind, ServedKinds } from "../../snapshot/manifests-kinds.ts";
import type { Setup } from "../setup.ts";

/** Has the kinds that the config and the rules under test spell out served, although no manifest has them. */
export function serveNamedKinds(kinds: ServedKinds, rules: readonly Rule[], { uses, policy }: Setup): void {
  for (const rule of rules) settleScopes(kinds, rule);
  const { catalog } = kinds;
  const others = [
    ...uses.flatMap((use) => [use.by, ...("kind" in use ? [use.kind] : [])]),
    ...policy.scope.kinds,
    ...policy.scope.ownerKinds,
  ].filter((spelling) => spelling !== POD_SPEC && spelling.toLowerCase() !== EXTERNAL_KIND.plural);
  kinds.serve([
    ...rules.flatMap((rule) => kindsNamedBy(rule, catalog)),
    ...others.map((spelling) => ({ spelling, namespaced: true, isSure: false })),
  ]);
}

function kindsNamedBy(rule: Rule, catalog: Catalog): NamedKind[] {
  const isSure = rule.origin === "preset";
  // A cluster-scoped dependent has no namespace to lend, so an owner that the rule gives none has none.
  const lendsNamespace = dependentKinds(rule, catalog).every(({ namespaced }) => namespaced);
  const located = locatorsOf(rule).flatMap((locator) => {
    const spelling = locator.kind.literal;
    return spelling === undefined
      ? []
      : { spelling, namespaced: isPlaced(locator) || lendsNamespace, isSure };
  });
  const claimants = rule.claims.filter(isInTheCluster).map(({ kind }) => kind);
  const others = [...claimants, ...(rule.kinds === "*" ? [] : rule.kinds), ...rule.requires];
  return [...located, ...others.map((spelling) => ({ spelling, namespaced: true, isSure }))];
}

/** A custom object with no namespace is in the default one where the rule shows that its kind is namespaced. */
function settleScopes(kinds: ServedKinds, rule: Rule): void {
  for (const locator of locatorsOf(rule)) {
    const { catalog } = kinds;
    const [kind] = servedAs(locator.kind.literal ?? [], catalog);
    if (kind === undefined) continue;
    if (isPlaced(locator)) kinds.takeAsNamespaced(kind);
    else if (kind.namespaced) for (const each of dependentKinds(rule, catalog)) kinds.takeAsNamespaced(each);
  }
}

function locatorsOf({ owners, lookups }: Rule): Locator[] {
  return [...owners, ...lookups].filter(isInTheCluster);
}

function isInTheCluster({ sources }: Pick<Locator, "sources">): boolean {
  return sources.includes(undefined);
}

function isPlaced({ namespace, anyNamespace }: Locator): boolean {
  return namespace !== undefined || anyNamespace;
}

function dependentKinds({ kinds }: Rule, catalog: Catalog): Kind[] {
  return servedAs(kinds === "*" ? [] : kinds, catalog);
}

function servedAs(spellings: string | readonly string[], catalog: Catalog): Kind[] {
  return [spellings].flat().flatMap((spelling) => {
    const resolution = catalog.resolve(spelling);
    return resolution.status === "served" ? resolution.kind : [];
  });
}
