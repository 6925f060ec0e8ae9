import { Catalog } from "../model/catalog.ts";
import { kindKey, type GroupKind, type Kind } from "../model/kind.ts";
import { isRecord } from "../model/object.ts";
import { CRD, currentHome, isKind, isSurelyKubernetesGroup } from "../model/well-known.ts";
import { builtinKinds, usualNames, type KindNames } from "./builtin.ts";
import { definitionOf } from "./kinds.ts";
import type { Manifest } from "./manifests.ts";
import { typeOf, type VersionedKind } from "./objects.ts";

/** A kind that a rule or a reference names. The cluster that the manifests stand for would serve it. */
export interface NamedKind {
  readonly spelling: string;
  /** Counts only where nothing else shows its scope. */
  readonly namespaced: boolean;
  /** A preset's spelling is no typo. */
  readonly isSure: boolean;
}

const VERBS = ["get", "list", "delete"];
const TYPO_EDITS = 2;
const VERSION = /^v\d+((alpha|beta)\d+)?$/;

/** The discovery of a cluster that holds the manifests. */
export class ServedKinds {
  readonly #kinds = new Map<string, Kind>();
  readonly #held: ReadonlySet<string>;
  /** Custom kinds with no CRD, whose objects give no namespace. */
  readonly #unscoped = new Set<string>();

  constructor(manifests: readonly Manifest[]) {
    this.#held = new Set(manifests.map(({ type }) => kindKey(type)));
    for (const { group, kind, ...names } of builtinKinds()) this.#add({ group, kind, version: "v1" }, names);
    for (const { type, object } of manifests) {
      for (const [key, { served, ...names }] of isKind(type, CRD) ? definitionOf(object) : []) {
        const [kind = "", ...group] = key.split(".");
        for (const version of served.length > 0 ? served.toReversed() : ["v1"])
          this.#add({ group: group.join("."), kind, version }, names);
      }
    }
    const placed = new Set(
      manifests.flatMap(({ type, object }) => (object.metadata.namespace === undefined ? [] : kindKey(type))),
    );
    for (const { type } of manifests) {
      const key = kindKey(type);
      if (!this.#kinds.has(key) && !placed.has(key)) this.#unscoped.add(key);
      this.#add(type, usualNames(type.kind, placed.has(key)));
    }
    this.#serveReferred(manifests);
  }

  get all(): Kind[] {
    return [...this.#kinds.values()];
  }

  get catalog(): Catalog {
    return new Catalog({ kinds: this.all, unavailable: [] });
  }

  /** The keys of the kinds that are taken as cluster-scoped only for want of a namespace. */
  get unscoped(): string[] {
    return [...this.#unscoped];
  }

  get(kind: GroupKind): Kind | undefined {
    return this.#kinds.get(kindKey(kind));
  }

  /** Settles the scope of a kind whose objects leave it open. */
  takeAsNamespaced(kind: Kind): void {
    if (this.#unscoped.delete(kindKey(kind))) this.#kinds.set(kindKey(kind), { ...kind, namespaced: true });
  }

  /** Adds kinds with no objects, so that an owner of one is absent. A typo stays unserved, as in a cluster. */
  serve(named: readonly NamedKind[]): void {
    const before = this.catalog;
    // `Widget.example.com` comes first, since it also answers to `widgets` and to `Widget`.
    const rank = ({ spelling }: NamedKind): number =>
      Number(!spelling.includes(".")) * 2 + Number(!/^[A-Z]/.test(spelling));
    for (const { spelling, namespaced, isSure } of named.toSorted((a, b) => rank(a) - rank(b))) {
      const { catalog } = this;
      if (catalog.resolve(spelling).status !== "unserved") continue;
      const type = typeSpelled(spelling);
      const [known] = catalog.candidates(spelling).filter(({ group }) => group === type.group);
      if (known !== undefined) {
        // Rules read fields in the first version, which must stay that of the objects.
        if (this.#held.has(kindKey(known)))
          this.#kinds.set(kindKey(known), { ...known, versions: [...known.versions, type.version] });
        else this.#add({ ...known, version: type.version }, known);
      } else if (isSure || !mayBeTypo(spelling, type, before)) {
        const names = usualNames(type.kind, namespaced);
        this.#add(type, /^[A-Z]/.test(type.kind) ? names : { ...names, plural: type.kind });
      }
    }
  }

  #serveReferred(manifests: readonly Manifest[]): void {
    const references = manifests.flatMap(({ type, object }) =>
      [object.metadata.ownerReferences as unknown]
        .flat()
        .flatMap((reference) => (isRecord(reference) ? (typeOf(reference) ?? []) : []))
        .map((owner) => ({ owner, dependent: this.get(type) })),
    );
    for (const { owner, dependent } of references) {
      const served = this.get(currentHome(owner));
      if (dependent !== undefined && served?.namespaced === true) this.takeAsNamespaced(dependent);
    }
    const named = references
      .filter(({ owner }) => owner.group.includes("."))
      .map(({ owner: { kind, version, group }, dependent }) => ({
        spelling: `${kind}.${version}.${group}`,
        namespaced: dependent?.namespaced ?? true,
        isSure: false,
      }));
    // A cluster-scoped dependent shows that its owner is cluster-scoped too.
    this.serve(named.toSorted((a, b) => Number(a.namespaced) - Number(b.namespaced)));
  }

  #add({ group, kind, version }: VersionedKind, { plural, aliases, namespaced }: KindNames): void {
    const known = this.get({ group, kind }) ?? { group, kind, plural, aliases, namespaced, versions: [] };
    const others = known.versions.filter((each) => each !== version);
    this.#kinds.set(kindKey(known), { ...known, versions: [version, ...others], verbs: VERBS });
  }
}

function typeSpelled(spelling: string): VersionedKind {
  const [kind = "", ...rest] = spelling.split(".");
  const version = VERSION.test(rest[0] ?? "") ? rest.shift() : undefined;
  return { kind, version: version ?? "v1", group: rest.join(".").toLowerCase() };
}

/** It is a slip away from a served kind, is a custom kind's name with another group, or would be Kubernetes' own. */
function mayBeTypo(spelling: string, type: GroupKind, catalog: Catalog): boolean {
  const resolution = catalog.resolve(spelling.includes(".") ? kindKey(type) : spelling);
  return (
    (resolution.status === "unserved" && (resolution.nearest?.edits ?? Infinity) <= TYPO_EDITS) ||
    catalog.namesakes(type).some(({ group }) => !isSurelyKubernetesGroup(group)) ||
    (spelling.includes(".") && !type.group.includes("."))
  );
}
