import { removedKind, type Linker } from "../link/linker.ts";
import { referenceQuery } from "../link/references.ts";
import { splitSpelling } from "../link/rules.ts";
import { sampleQueries, servedAs, SOME, SOME_KIND } from "../link/samples.ts";
import { readsToSpellCheck } from "../link/slips.ts";
import type { BoundUse } from "../link/uses.ts";
import { ATTACHED_KINDS } from "../model/attachments.ts";
import type { Catalog } from "../model/catalog.ts";
import { apiVersionOf, type GroupKind, type Kind } from "../model/kind.ts";
import type { Scope } from "../model/policy.ts";
import { homeNamespaces, kindsOf, type ScannedObject } from "../model/scanned.ts";
import { CRD, isKind, isNamespaceKind, NAMESPACE, PROTECTED_KINDS, VOLUME } from "../model/well-known.ts";
import type { GetRead, ListRead, Read } from "../proof/observation.ts";
import { readsToProve } from "../proof/prove.ts";
import { isListable, isSweepable, type BoundRule } from "../rules/bind.ts";
import { OWNER_REFS, REMOVED_KINDS } from "../rules/built-in.ts";
import { isAskedFor, isEnforced } from "../rules/rule-set.ts";

/** What the scan lists. Any kind may be an owner or in a cascade, so `--kinds` narrows none of it. */
export function scanReads({ kinds }: Catalog, namespace?: string): ListRead[] {
  return listingsOfEveryKind(kinds.filter(isSweepable), namespace);
}

/** What `list-every-kind` stands for. */
export function listingsOfEveryKind(kinds: readonly Kind[], namespace?: string): ListRead[] {
  return kinds
    .filter((kind) => isListable(kind) && (kind.namespaced || namespace === undefined))
    .map((kind) => ({ verb: "list", freshness: "scan", kind, namespace }));
}

/**
 * What the guards read again before a DELETE: the Namespaces, the protected kinds in reach,
 * the kinds known to go along, and whatever a Namespace or a CRD contains.
 */
export function guardReads(
  root: ScannedObject,
  cascade: readonly ScannedObject[],
  catalog: Catalog,
): (GetRead | ListRead)[] {
  const namespaces = [...new Set([root, ...cascade].flatMap(homeNamespaces))];
  const own = namespaces.flatMap((name) => namespaceReads(name, catalog));
  if (root.external !== undefined) return own;
  const listings = protectedKindReads(root.namespace, catalog);
  // A new descendant may be in any namespace, unless the root is known to take along only its contents.
  const isWide =
    root.namespace === undefined &&
    (!kindsOf(root).some(isNamespaceKind) ||
      cascade.some(({ references }) => references.some(({ uid }) => uid === root.uid)));
  for (const object of [root, ...cascade]) {
    if (object !== root) listings.push(recent(object.kind, object.namespace));
    if (object !== root && isWide) listings.push(recent(object.kind, undefined));
    const attached = ATTACHED_KINDS.find(({ parent }) => isKind(parent, object.kind))?.attached;
    const served = attached && catalog.get(attached);
    // Volumes are read whole, with the users.
    if (served?.namespaced === true) listings.push(recent(served, object.namespace));
    if (kindsOf(object).some(isNamespaceKind))
      listings.push(...scanReads(catalog, object.name).map(({ kind }) => recent(kind, object.name)));
    if (!isKind(object.kind, CRD)) continue;
    const defined = scanReads(catalog).filter(({ kind }) => object.name === `${kind.plural}.${kind.group}`);
    listings.push(...defined.map(({ kind }) => recent(kind, undefined)));
  }
  return [...own, ...listings];
}

/** A namespaced object can own nothing outside its namespace. */
export function reachableProtectedKinds(namespace: string | undefined): GroupKind[] {
  return PROTECTED_KINDS.filter(({ namespaced }) => namespaced || namespace === undefined);
}

/** What `after` lists of an earlier rule, whatever the scope flags. */
export function dependentReads({ kinds, rule }: BoundRule): ListRead[] {
  const selector = rule.selector?.text;
  return kinds.map((kind) => ({
    verb: "list",
    freshness: "new",
    kind,
    namespace: undefined,
    selector,
    fields: rule.reads,
  }));
}

/** Every read that a sweep may make, from the same functions that the sweep asks. `SOME` is any namespace. */
export function sweepReads(linker: Linker, rules: ReadonlyMap<string, BoundRule>, scope: Scope): Read[] {
  const { catalog } = linker;
  const isNarrowed = scope.namespaces.length > 0;
  // Reading other namespaces' Secrets is too much to ask for a preset that nobody asked for.
  const isWorthRightsOutside = ({ rule, status, kinds }: BoundRule): boolean =>
    rule.origin === "config" ||
    rule.adapter !== undefined ||
    ((isEnforced(status) || isAskedFor(status)) && kinds.some(({ namespaced }) => namespaced));
  const wanted = [...rules.values()].filter(
    (bound) => bound.keeps && (!isNarrowed || isWorthRightsOutside(bound)),
  );
  return (isNarrowed ? scope.namespaces : [SOME]).flatMap((home) => {
    const scan = scanReads(catalog, isNarrowed ? home : undefined);
    const dependent = { uid: SOME, namespace: home, name: SOME };
    const ownerKinds = [
      ...scan.map(({ kind }) => kind),
      ...scope.ownerKinds.flatMap((kind) => servedAs(kind, catalog)),
    ];
    const references = ownerKinds.map((kind) =>
      referenceQuery(
        dependent,
        { apiVersion: apiVersionOf(kind), kind: kind.kind, name: SOME, uid: SOME },
        linker,
      ),
    );
    const [sample] = references;
    if (sample !== undefined && isEnforced(linker.rules.get(REMOVED_KINDS), OWNER_REFS))
      references.push({ ...sample, ...removedKind(splitSpelling(SOME_KIND), linker) });
    const ofRules = wanted.flatMap((bound) => [
      ...sampleQueries(bound, home, linker).flatMap(({ query, locator }) => [
        ...readsToProve(query),
        ...(locator === undefined ? [] : readsToSpellCheck(bound.rule, locator, query, catalog)),
      ]),
      ...bound.rule.after.flatMap((id) => [rules.get(id) ?? []].flat().flatMap(dependentReads)),
    ]);
    const guards = [...namespaceReads(home, catalog), ...protectedKindReads(home, catalog)];
    return [...scan, ...guards, ...references.flatMap(readsToProve), ...ofRules];
  });
}

/**
 * What a sweep of some namespaces reads outside them: the config's own users, and the volumes of claims that it may
 * delete. A built-in user out there is not worth a right in the whole cluster.
 */
export function readsAcross(uses: readonly BoundUse[], deletesClaims: boolean, catalog: Catalog): Read[] {
  const users = uses.filter(({ isAcross, isBuiltIn, used }) => isAcross && !isBuiltIn && used.namespaced);
  const reads: Read[] = users.map(({ user }) => recent(user, undefined));
  const kind = deletesClaims ? catalog.get(VOLUME) : undefined;
  if (kind === undefined) return reads;
  // The GET is for the backup.
  return [
    ...reads,
    recent(kind, undefined),
    { verb: "get", freshness: "new", kind, namespace: undefined, name: SOME },
  ];
}

function namespaceReads(name: string, catalog: Catalog): GetRead[] {
  const kind = catalog.get(NAMESPACE);
  return kind === undefined ? [] : [{ verb: "get", freshness: "recent", kind, namespace: undefined, name }];
}

function protectedKindReads(namespace: string | undefined, catalog: Catalog): ListRead[] {
  const served = reachableProtectedKinds(namespace).flatMap((kind) => catalog.get(kind) ?? []);
  return served.map((kind) => recent(kind, namespace));
}

function recent(kind: Kind, namespace: string | undefined): ListRead {
  return { verb: "list", freshness: "recent", kind, namespace };
}
