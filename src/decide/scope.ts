import type { Catalog } from "../model/catalog.ts";
import { UsageError } from "../model/errors.ts";
import { kindKey, type GroupKind, type Kind } from "../model/kind.ts";
import { matchesAnyGlob } from "../model/namespace-glob.ts";
import { EXTERNAL_KIND, homeNamespaces, kindsOf, type ScannedObject } from "../model/scanned.ts";
import type { Scope } from "../model/policy.ts";
import { shellWord } from "../model/text.ts";
import { currentHome } from "../model/well-known.ts";

/** The scope flags, for one cluster. They choose dependents, and nothing else. */
export class ScopeFilter {
  /** Those that `--kinds` names. */
  readonly kinds: readonly Kind[];
  readonly #scope: Scope;
  readonly #catalog: Catalog;

  constructor(scope: Scope, catalog: Catalog) {
    this.#scope = scope;
    this.#catalog = catalog;
    this.kinds = scope.kinds.map((spelling) =>
      spelling.toLowerCase() === EXTERNAL_KIND.plural ? EXTERNAL_KIND : catalog.require(spelling, "--kinds"),
    );
  }

  /** Empty for the whole cluster. */
  get namespaces(): readonly string[] {
    return this.#scope.namespaces;
  }

  includes(object: ScannedObject): boolean {
    return (
      object.selected &&
      this.includesNamespaceOf(object) &&
      (this.kinds.length === 0 || kindsOf(object).some((kind) => this.includesKind(kind)))
    );
  }

  includesKind(kind: Kind): boolean {
    return this.kinds.length === 0 || this.kinds.includes(kind);
  }

  includesNamespaceOf(object: ScannedObject): boolean {
    const { namespaces, excludedNamespaces } = this.#scope;
    if (namespaces.length + excludedNamespaces.length === 0) return true;
    const homes = homeNamespaces(object);
    if (homes.some((name) => matchesAnyGlob(excludedNamespaces, name))) return false;
    if (namespaces.length === 0) return true;
    return object.namespace !== undefined && homes.every((name) => namespaces.includes(name));
  }

  /** Whether it is in a namespace that `-n` names, or in none. Every scan sees those. */
  isNearby({ namespace }: ScannedObject): boolean {
    const { namespaces } = this.#scope;
    return namespace === undefined || namespaces.length === 0 || namespaces.includes(namespace);
  }

  includesOwners(owners: readonly { readonly kind: string; readonly group?: string | undefined }[]): boolean {
    const { ownerKinds } = this.#scope;
    if (ownerKinds.length === 0) return true;
    return owners.some(({ kind, group = "" }) =>
      ownerKinds.some((spelling) => this.#spells(spelling, { group, kind })),
    );
  }

  checkOwnerKinds(referredTo: () => Iterable<GroupKind>): void {
    const why = this.strayOwnerKind(referredTo);
    if (why !== undefined) throw new UsageError(`--owner-kinds: ${why}`);
  }

  /** Why `--owner-kinds` names no kind, if so. A removed kind is served no more, so being referred to will do. */
  strayOwnerKind(referredTo: () => Iterable<GroupKind>): string | undefined {
    for (const spelling of this.#scope.ownerKinds) {
      const resolution = this.#catalog.resolveAnywhere(spelling);
      if (resolution.status === "served") continue;
      if (resolution.status === "unserved" && this.#catalog.mayBeOfSource(spelling)) continue;
      if (resolution.status !== "ambiguous" && [...referredTo()].some((kind) => this.#spells(spelling, kind)))
        continue;
      return resolution.why;
    }
    return undefined;
  }

  #spells(spelling: string, owner: GroupKind): boolean {
    const resolution = this.#catalog.resolveAnywhere(spelling);
    if (resolution.status === "served") return kindKey(resolution.kind) === kindKey(currentHome(owner));
    return [owner.kind, kindKey(owner)].some((name) => name.toLowerCase() === spelling.toLowerCase());
  }
}

/** The scope as the flags that give it. */
export function scopeFlags({ namespaces, excludedNamespaces, selector, kinds, ownerKinds }: Scope): string[] {
  const flags = {
    "-n": namespaces,
    "--exclude-namespace": excludedNamespaces,
    "-l": selector === undefined ? [] : [selector.text],
    "--kinds": kinds,
    "--owner-kinds": ownerKinds,
  };
  return Object.entries(flags).flatMap(([flag, values]) =>
    values.length === 0 ? [] : `${flag} ${shellWord(values.join(","))}`,
  );
}
