import { kindKey, resourceName, type Kind } from "../model/kind.ts";
import type { Contents } from "./contents.ts";
import type { Collector, Slot } from "./layouts.ts";
import type { Batch } from "./objects.ts";

/** A list, an array or a single object, and where it was found. */
export interface Listing {
  readonly batch: Batch;
  /** Empty for a lone file. */
  readonly path: string;
  readonly slot: Slot | undefined;
}

/** A part of the cluster that the dump was to hold, and may have lost. */
export interface Loss {
  /** Each a kind's key or its resource name. Undefined for every kind. */
  readonly kinds: readonly string[] | undefined;
  /** Undefined for all, and for a kind that has none. */
  readonly namespace: string | undefined;
  readonly why: string;
}

/** In place of a namespace, for a cluster-scoped kind. */
const CLUSTER = "";
const EVERY = "*";

/** Where the dump holds every object of a kind. Only there is an object that it lacks absent. */
export class Extent {
  /** Whether a collector made it, which lists some kinds in some namespaces. kubectl lists each in all. */
  readonly isCollected: boolean;
  readonly #contents: Contents;
  /** By a kind's key or its resource name, the namespaces in which it was listed. */
  readonly #listed = new Map<string, Set<string>>();
  /** What kubectl printed. Each of these kinds counts as listed in each of these namespaces. */
  readonly #printed = { kinds: new Set<string>(), namespaces: new Set<string>() };
  /** By kind and then by namespace, the first cause. */
  readonly #lost = new Map<string, Map<string, string>>();
  /** By a kind's key, the answers that take a walk over every namespace. */
  readonly #wholeIn = new Map<string, readonly string[]>();
  readonly #isEverywhere = new Map<string, boolean>();

  constructor(
    contents: Contents,
    collectors: ReadonlySet<Collector>,
    listings: readonly Listing[],
    losses: readonly Loss[],
  ) {
    this.#contents = contents;
    this.isCollected = collectors.size > 0 || listings.some(isFiledByNamespace);
    const hasLists = listings.some(({ batch }) => batch.form !== "single");
    for (const listing of listings) {
      const { batch, slot } = listing;
      if (slot !== undefined && collectors.has(slot.collector)) this.#noteSlot(batch, slot);
      else if (batch.form === "kubectl" && collectors.size > 0) this.#noteAdded(batch);
      else if (batch.form === "kubectl" || !this.isCollected) this.#notePrinted(batch, hasLists);
      // A known collector's other files come from plug-ins, which select by label or by name.
      else if (collectors.size === 0) this.#noteFiled(listing);
    }
    for (const { kinds = [EVERY], namespace = EVERY, why } of losses) {
      for (const kind of kinds) {
        const causes = this.#lost.get(kind) ?? new Map<string, string>();
        this.#lost.set(kind, causes.set(namespace, causes.get(namespace) ?? why));
      }
    }
  }

  /** Why the dump may lack an object of this kind there. Without a namespace, that is anywhere. */
  doubtAbout(kind: Kind, namespace: string | undefined): string | undefined {
    return this.#lossOf(kind, namespace) ?? this.#whyUnlisted(kind, namespace);
  }

  /** The namespaces in which the dump holds every object of this kind. */
  namespacesOf(kind: Kind): readonly string[] {
    if (!kind.namespaced) return [];
    const namespaces =
      this.#wholeIn.get(kindKey(kind)) ??
      [...this.#contents.namespaces].filter((namespace) => this.doubtAbout(kind, namespace) === undefined);
    this.#wholeIn.set(kindKey(kind), namespaces);
    return namespaces;
  }

  #lossOf(kind: Kind, namespace: string | undefined): string | undefined {
    const [why] = [kindKey(kind), resourceName(kind), EVERY].flatMap((key) => {
      const causes = this.#lost.get(key);
      if (namespace === undefined) return causes?.values().next().value ?? [];
      return causes?.get(namespace) ?? causes?.get(EVERY) ?? [];
    });
    return why;
  }

  #whyUnlisted(kind: Kind, namespace: string | undefined): string | undefined {
    if (!this.isCollected && kind.namespaced) {
      if (namespace === undefined || this.#printed.namespaces.has(namespace)) return undefined;
      return `the dump holds nothing from the namespace "${namespace}"`;
    }
    const lacking = `the dump holds no list of ${resourceName(kind)}`;
    if (!kind.namespaced) return this.#isListed(kind, CLUSTER) ? undefined : lacking;
    if (namespace !== undefined)
      return this.#isListed(kind, namespace) ? undefined : `${lacking} in the namespace "${namespace}"`;
    const isEverywhere =
      this.#isEverywhere.get(kindKey(kind)) ??
      this.#everyNamespace()?.every((each) => this.#isListed(kind, each)) ??
      false;
    this.#isEverywhere.set(kindKey(kind), isEverywhere);
    return isEverywhere ? undefined : `${lacking} in every namespace`;
  }

  #isListed(kind: Kind, namespace: string): boolean {
    const { kinds, namespaces } = this.#printed;
    if (kinds.has(kindKey(kind)) && (namespace === CLUSTER || namespaces.has(namespace))) return true;
    return [kindKey(kind), resourceName(kind)].some((key) => this.#listed.get(key)?.has(namespace));
  }

  /** Undefined unless the dump has a whole list of Namespaces. */
  #everyNamespace(): string[] | undefined {
    const isListed = this.#listed.get("Namespace")?.has(CLUSTER) ?? this.#printed.kinds.has("Namespace");
    if (!isListed || this.#lost.has("Namespace") || this.#lost.has("namespaces")) return undefined;
    const { shelves, namespaces } = this.#contents;
    return [...(shelves.get("Namespace")?.objects.keys() ?? []), ...namespaces];
  }

  #noteSlot({ form, type, items }: Batch, { isListing, resource, namespace }: Slot): void {
    if (!isListing || form === "single") return;
    // A support bundle of chosen namespaces fetches each by name, and writes them as an array.
    if (resource === "namespaces" && form === "array") return;
    if (items.some(({ object }) => object.metadata.namespace !== namespace)) return;
    const types = type === undefined ? items.map((item) => item.type) : [type];
    const keys = types.length === 0 && resource !== undefined ? [resource] : types.map(kindKey);
    for (const key of keys) this.#note(key, namespace ?? CLUSTER);
  }

  #notePrinted({ form, type, items }: Batch, hasLists: boolean): void {
    const { kinds, namespaces } = this.#printed;
    if (type !== undefined) kinds.add(kindKey(type));
    for (const { type: itemType, object } of items) {
      const { namespace } = object.metadata;
      if (namespace !== undefined) namespaces.add(namespace);
      // Beside Lists, a lone Namespace or Node was fetched by name.
      if (namespace !== undefined || form !== "single" || !hasLists) kinds.add(kindKey(itemType));
    }
  }

  /** A List beside a collector's own may be a plug-in's, of one namespace, so it speaks only for those that it holds. */
  #noteAdded({ items }: Batch): void {
    const kinds = new Set(
      items.flatMap(({ type, object }) => (object.metadata.namespace ? kindKey(type) : [])),
    );
    const namespaces = new Set(items.flatMap(({ object }) => object.metadata.namespace ?? []));
    for (const kind of kinds) for (const namespace of namespaces) this.#note(kind, namespace);
    for (const { type, object } of items) if (!object.metadata.namespace) this.#note(kindKey(type), CLUSTER);
  }

  /** For a collector that kgc doesn't know. An empty list is of the one namespace that its path names. */
  #noteFiled({ batch: { form, type, items }, path }: Listing): void {
    for (const { type: itemType, object } of items) {
      const { namespace } = object.metadata;
      if (namespace !== undefined || form === "typed") this.#note(kindKey(itemType), namespace ?? CLUSTER);
    }
    if (type === undefined || items.length > 0) return;
    const [named, other] = new Set(partsOf(path).filter((part) => this.#contents.namespaces.has(part)));
    if (other === undefined) this.#note(kindKey(type), named ?? CLUSTER);
  }

  #note(key: string, namespace: string): void {
    this.#listed.set(key, (this.#listed.get(key) ?? new Set<string>()).add(namespace));
  }
}

/** Collectors keep a folder or a file for each namespace. A single object's file may just be named like it. */
function isFiledByNamespace({ batch: { form, items }, path }: Listing): boolean {
  const namespace = items[0]?.object.metadata.namespace;
  if (form === "kubectl" || namespace === undefined) return false;
  const parts = form === "single" ? partsOf(path).slice(0, -1) : partsOf(path);
  return parts.includes(namespace) && items.every(({ object }) => object.metadata.namespace === namespace);
}

function partsOf(path: string): string[] {
  return path.replace(/\.[^/]*$/, "").split("/");
}
