import { UsageError } from "../model/errors.ts";
import { kindKey, type GroupKind } from "../model/kind.ts";
import { qualifiedName, type KubeObject } from "../model/object.ts";
import type { Batch, Item, VersionedKind } from "./objects.ts";
import { isRedacted } from "./redaction.ts";

export interface Shelf extends GroupKind {
  readonly versions: [string, ...string[]];
  /** By qualified name. */
  readonly objects: Map<string, KubeObject>;
  /** Unknown while it is empty. */
  namespaced?: boolean;
  /** Whether a collector keeps its lists under a namespace. */
  filedAsNamespaced?: boolean;
}

/** A dump's objects by kind and name, each once. */
export class Contents {
  readonly shelves = new Map<string, Shelf>();
  /** Those with an object in them. A Namespace object alone doesn't show that its contents were dumped. */
  readonly namespaces = new Set<string>();
  /** Names that occur with two UIDs. */
  readonly replaced = new Set<string>();
  /** The kinds with an object from a file in which none has `managedFields`. An empty ConfigMap never has. */
  readonly withoutManagedFields = new Set<string>();
  newestCreation = -Infinity;

  /** Takes the objects of one file. */
  add(batches: readonly Batch[]): void {
    const hasManagedFields = batches.some(({ items }) => items.some(({ object }) => isManaged(object)));
    for (const { type, items } of batches) {
      if (type !== undefined) this.kind(type);
      for (const item of items) {
        this.#put(item);
        if (!hasManagedFields) this.withoutManagedFields.add(kindKey(item.type));
      }
    }
  }

  kind({ group, kind, version }: VersionedKind): Shelf {
    const key = kindKey({ group, kind });
    const shelf: Shelf = this.shelves.get(key) ?? { group, kind, versions: [version], objects: new Map() };
    if (!shelf.versions.includes(version)) shelf.versions.push(version);
    this.shelves.set(key, shelf);
    return shelf;
  }

  #put({ type, object, place }: Item): void {
    const { namespace, uid } = object.metadata;
    const shelf = this.kind(type);
    if ((shelf.namespaced ??= namespace !== undefined) !== (namespace !== undefined)) {
      throw new UsageError(
        `${place} has ${namespace === undefined ? "no" : "a"} namespace, unlike the others of its kind. Make the dump again.`,
      );
    }
    if (namespace !== undefined) this.namespaces.add(namespace);
    this.newestCreation = Math.max(this.newestCreation, createdAt(object));
    // Redacted objects would share one name, or pass for one another's owners.
    if (isRedacted(object.metadata.name) || isRedacted(uid)) return;
    const name = qualifiedName(object.metadata);
    const other = shelf.objects.get(name);
    if (other !== undefined && other.metadata.uid !== uid) this.replaced.add(`${kindKey(type)} ${name}`);
    if (other === undefined || isNewer(object, other)) shelf.objects.set(name, object);
  }
}

function createdAt({ metadata }: KubeObject): number {
  return metadata.creationTimestamp == null ? -Infinity : Date.parse(metadata.creationTimestamp);
}

function isManaged({ metadata }: KubeObject): boolean {
  return metadata.managedFields !== undefined;
}

function isNewer(object: KubeObject, other: KubeObject): boolean {
  if (createdAt(object) !== createdAt(other)) return createdAt(object) > createdAt(other);
  if (object.metadata.resourceVersion === other.metadata.resourceVersion)
    return isManaged(object) && !isManaged(other);
  return Number(object.metadata.resourceVersion) > Number(other.metadata.resourceVersion);
}
