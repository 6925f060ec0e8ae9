import { ATTACHED_KINDS, type Attachment } from "./attachments.ts";
import { kindKey, resourceName, type GroupKind, type Kind } from "./kind.ts";
import { kindsOf, objectKey, type Identity, type ScannedObject } from "./scanned.ts";
import { CRD, isKind, isNamespaceKind, NAMESPACE } from "./well-known.ts";

/** A part of a cascade that no ownerReference shows. */
type Without = "contents" | "attached";

type KeysOf = (object: ScannedObject) => Iterable<string>;

/** Objects by a key of theirs, built on first use. It only grows: an edge that went stale errs towards keeping. */
class Index {
  readonly #buckets = new Map<string, ScannedObject[]>();
  readonly #keysOf: KeysOf;

  constructor(keysOf: KeysOf) {
    this.#keysOf = keysOf;
  }

  add(object: ScannedObject): void {
    for (const key of this.#keysOf(object)) {
      const bucket = this.#buckets.get(key);
      if (bucket === undefined) this.#buckets.set(key, [object]);
      else bucket.push(object);
    }
  }

  get(key: string): readonly ScannedObject[] {
    return this.#buckets.get(key) ?? [];
  }
}

const NO_KEYS: readonly string[] = [];

/** Every object seen. It shows what was there; it never shows that something is not. */
export class Graph {
  /** By UID, or by `objectKey` where an object of another name had that UID first. */
  readonly #objects = new Map<string, ScannedObject>();
  /** For each UID that is shared, the keys of those later objects. */
  readonly #sharers = new Map<string, string[]>();
  readonly #indexes = new Map<string | Kind, Index>();

  /** By a volume's UID. It is apart from the objects, since a later sight of metadata alone must not end it. */
  readonly #reclaimedWith = new Map<string, Attachment>();
  readonly #volumes = new Map<string, Set<string>>();

  get size(): number {
    return this.#objects.size;
  }

  /** False in nearly every cluster. None of its objects then has a `sharerOf`. */
  get hasSharedUids(): boolean {
    return this.#sharers.size > 0;
  }

  objects(): IterableIterator<ScannedObject> {
    return this.#objects.values();
  }

  /** An object with that UID: where several have it, the one of that name if there is one. */
  get(uid: string, name?: string): ScannedObject | undefined {
    const first = this.#objects.get(uid);
    if (name === undefined || first?.name === name) return first;
    return this.bearers(uid).find((object) => object.name === name) ?? first;
  }

  bearers(uid: string): ScannedObject[] {
    return [uid, ...(this.#sharers.get(uid) ?? NO_KEYS)].flatMap((key) => this.#objects.get(key) ?? []);
  }

  /** An object of another name that has this one's UID. */
  sharerOf(object: Identity): ScannedObject | undefined {
    const key = this.#keyOf(object) === object.uid ? this.#sharers.get(object.uid)?.[0] : object.uid;
    return key === undefined ? undefined : this.#objects.get(key);
  }

  /** The last sight of this very object. */
  known(object: Identity): ScannedObject | undefined {
    const first = this.#objects.get(object.uid);
    return first === undefined || isNamedAs(first, object) ? first : this.#objects.get(objectKey(object));
  }

  /** Adds an object, or replaces it with a later sight of it. */
  put(seen: ScannedObject): void {
    const key = this.#keyOf(seen);
    const known = this.#objects.get(key);
    const object = known === undefined ? seen : merge(known, seen);
    this.#objects.set(key, object);
    if (known === undefined && key !== object.uid) {
      const sharers = this.#sharers.get(object.uid) ?? [];
      this.#sharers.set(object.uid, sharers);
      sharers.push(key);
    }
    for (const index of this.#indexes.values()) index.add(object);
  }

  /** The objects of that name, in every namespace. */
  named(kind: Kind, name: string): ScannedObject[] {
    return this.#lookUp(kind, `/${name}`, nameKeys(kind));
  }

  find(kind: Kind, namespace: string | undefined, name: string): ScannedObject | undefined {
    const last = this.#index(kind, nameKeys(kind))
      .get(`${namespace ?? ""}/${name}`)
      .at(-1);
    return last && this.#latest(last);
  }

  ofResource(name: string): ScannedObject[] {
    return this.#lookUp("resource", name, (object) => kindsOf(object).map(resourceName));
  }

  /** For a volume that was read whole: the claim whose deletion destroys it, if any. */
  noteVolume(uid: string, claim: Attachment | undefined): void {
    if (claim === undefined) return void this.#reclaimedWith.delete(uid);
    this.#reclaimedWith.set(uid, claim);
    const key = addressKey(claim);
    this.#volumes.set(key, (this.#volumes.get(key) ?? new Set<string>()).add(uid));
  }

  reclaimedWith({ uid }: Identity): Attachment | undefined {
    return this.#reclaimedWith.get(uid);
  }

  /** Its Namespace and its CRD. */
  containersOf(object: ScannedObject): ScannedObject[] {
    const keys = [
      ...containerKeys(object).map((name) => addressKey({ kind: NAMESPACE, name })),
      ...kindsOf(object).map((kind) => addressKey({ kind: CRD, name: resourceName(kind) })),
    ];
    return keys
      .flatMap((key) => this.#lookUp("carrier", key, carrierKeys))
      .filter(({ uid }) => uid !== object.uid);
  }

  /** Each of these takes the object along, whatever its owners: its containers, and what it is attached to. */
  carriersOf(object: ScannedObject): ScannedObject[] {
    const attachment = object.attachedTo ?? this.reclaimedWith(object);
    const parents =
      attachment === undefined ? [] : this.#lookUp("carrier", addressKey(attachment), carrierKeys);
    return [...this.containersOf(object), ...parents.filter((parent) => this.#isAttached(object, parent))];
  }

  /** What Kubernetes deletes next once this object is deleted. */
  children(object: ScannedObject, without?: Without): ScannedObject[] {
    const owned = this.#lookUp("owner", object.uid, (child) => child.references.map(({ uid }) => uid));
    if (hasAttachments(object.kind) && without !== "attached") return owned.concat(this.#attachedTo(object));
    if (without === "contents") return owned;
    if (isKind(object.kind, CRD)) return owned.concat(this.ofResource(object.name));
    if (!kindsOf(object).some(isNamespaceKind)) return owned;
    return owned.concat(this.#lookUp("namespace", object.name, containerKeys));
  }

  /** All that descends from these objects, whatever other owners it has. The roots themselves are left out. */
  descendants(roots: readonly ScannedObject[], without?: Without): ScannedObject[] {
    const seen = new Set(roots.map((root) => this.#keyOf(root)));
    const queue = [...roots];
    for (const parent of queue) {
      for (const child of this.children(parent, without)) {
        const key = this.#keyOf(child);
        if (seen.has(key)) continue;
        seen.add(key);
        queue.push(child);
      }
    }
    return queue.slice(roots.length);
  }

  #attachedTo(parent: ScannedObject): ScannedObject[] {
    const key = addressKey(parent);
    const volumes = [...(this.#volumes.get(key) ?? [])].flatMap((uid) => this.bearers(uid));
    const others = this.#lookUp("attachment", key, ({ attachedTo }) =>
      attachedTo ? [addressKey(attachedTo)] : NO_KEYS,
    );
    return [...volumes, ...others].filter((object) => this.#isAttached(object, parent));
  }

  #isAttached(object: ScannedObject, parent: ScannedObject): boolean {
    const attachment = object.attachedTo ?? this.reclaimedWith(object);
    if (attachment === undefined) return false;
    return addressKey(attachment) === addressKey(parent) && (attachment.uid ?? parent.uid) === parent.uid;
  }

  #lookUp(name: string | Kind, key: string, keysOf: KeysOf): ScannedObject[] {
    return this.#index(name, keysOf)
      .get(key)
      .map((object) => this.#latest(object));
  }

  #latest(object: ScannedObject): ScannedObject {
    return this.known(object) ?? object;
  }

  #keyOf(object: Identity): string {
    const first = this.#objects.get(object.uid);
    return first === undefined || isNamedAs(first, object) ? object.uid : objectKey(object);
  }

  #index(name: string | Kind, keysOf: KeysOf): Index {
    let index = this.#indexes.get(name);
    if (index === undefined) {
      this.#indexes.set(name, (index = new Index(keysOf)));
      for (const object of this.#objects.values()) index.add(object);
    }
    return index;
  }
}

function isNamedAs(a: Identity, b: Identity): boolean {
  return a.name === b.name && a.namespace === b.namespace;
}

function nameKeys(kind: Kind): (object: ScannedObject) => readonly string[] {
  return (object) => {
    if (object.kind !== kind && !object.twins?.includes(kind)) return NO_KEYS;
    return object.namespace === undefined
      ? [`/${object.name}`]
      : [`/${object.name}`, `${object.namespace}/${object.name}`];
  };
}

function addressKey({
  kind,
  namespace = "",
  name,
}: {
  kind: GroupKind;
  namespace?: string | undefined;
  name: string;
}): string {
  return `${kindKey(kind)}/${namespace}/${name}`;
}

function hasAttachments(kind: GroupKind): boolean {
  return kind.group === "" && ATTACHED_KINDS.some(({ parent }) => isKind(parent, kind));
}

function carrierKeys(object: ScannedObject): readonly string[] {
  if (kindsOf(object).some(isNamespaceKind)) return [addressKey({ kind: NAMESPACE, name: object.name })];
  return hasAttachments(object.kind) || isKind(object.kind, CRD) ? [addressKey(object)] : NO_KEYS;
}

function containerKeys(object: ScannedObject): readonly string[] {
  if (object.external !== undefined) return NO_KEYS;
  if (isNamespaceKind(object.kind)) return [object.name];
  return object.namespace === undefined ? NO_KEYS : [object.namespace];
}

/** One object served as two kinds is one object, which every rule and guard of either kind applies to. */
function merge(known: ScannedObject, seen: ScannedObject): ScannedObject {
  if (known.kind === seen.kind && known.twins === undefined) return seen;
  const kinds = [...new Set([...kindsOf(known), seen.kind])];
  const primary = kindKey(seen.kind) <= kindKey(known.kind) ? seen : known;
  const other = primary === seen ? known : seen;
  return {
    ...primary,
    twins: kinds.filter((kind) => kind !== primary.kind),
    references: primary.references.concat(
      other.references.filter(({ uid }) => !primary.references.some((own) => own.uid === uid)),
    ),
    ruleInputs: [...known.ruleInputs.filter(({ kind }) => kind !== seen.kind), ...seen.ruleInputs],
    kept: known.kept || seen.kept,
  };
}
