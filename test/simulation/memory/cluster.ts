import type { Kind } from "../../../src/model/kind.ts";
import { isCompanion } from "./companions.ts";
import { BUILT_IN_KINDS, CRD, CUSTOM_KINDS, definitionName, NAMESPACE, WORKLOAD_KINDS } from "./kinds.ts";
import type { Fields, Thing } from "./thing.ts";
import { DAY, Timeline } from "./timeline.ts";

/** All that exists at one moment. */
export type World = readonly Thing[];

const keyOf = (kind: Kind, namespace: string | undefined, name: string): string =>
  `${kind.kind}.${kind.group}/${namespace ?? ""}/${name}`;

/** The true state of a cluster and of its adapters' store. `connect` puts kgc's ports in front of it. */
export class MemoryCluster {
  readonly clock = new Timeline();
  readonly #things = new Map<string, Thing>();
  readonly #collects: boolean;
  #hasWorkloads = false;
  #revision = 0;
  #world: World | undefined;

  /** With `collects`, an object that goes takes along those whose last owner it was, and its companions. */
  constructor({ collects = false } = {}) {
    this.#collects = collects;
  }

  get world(): World {
    return (this.#world ??= [...this.#things.values()]);
  }

  find(kind: Kind, namespace: string | undefined, name: string): Thing | undefined {
    return this.#things.get(keyOf(kind, namespace, name));
  }

  /** The latest version of this very object. */
  current({ kind, namespace, name, uid }: Thing): Thing | undefined {
    const found = this.find(kind, namespace, name);
    return found?.uid === uid ? found : undefined;
  }

  /** A day old and in `default`, unless `fields` say otherwise. It replaces any object of that name. */
  add(kind: Kind, name: string, fields: Fields = {}): Thing {
    const namespace = kind.namespaced ? (fields.namespace ?? "default") : undefined;
    if (namespace !== undefined && !this.find(NAMESPACE, undefined, namespace))
      this.add(NAMESPACE, namespace);
    return this.#put({
      kind,
      name,
      uid: `uid-${this.#revision}`,
      version: 0,
      createdAt: this.clock.now() - DAY,
      labels: {},
      annotations: {},
      owners: [],
      finalizers: [],
      terminating: false,
      spec: {},
      meant: {},
      ...fields,
      namespace,
    });
  }

  /** Adds a custom kind's definition. One that serves no version is missing from discovery. */
  install(kind: Kind, { isServed = true } = {}): Thing {
    const names = { kind: kind.kind, plural: kind.plural };
    return this.add(CRD, definitionName(kind), { spec: { group: kind.group, names, isServed } });
  }

  serveWorkloads(): void {
    this.#hasWorkloads = true;
  }

  serves(kind: Kind): boolean {
    if (WORKLOAD_KINDS.includes(kind)) return this.#hasWorkloads;
    if (!CUSTOM_KINDS.includes(kind)) return true;
    return this.find(CRD, undefined, definitionName(kind))?.spec.isServed === true;
  }

  get kinds(): Kind[] {
    return [...BUILT_IN_KINDS, ...WORKLOAD_KINDS, ...CUSTOM_KINDS].filter((kind) => this.serves(kind));
  }

  update(thing: Thing, fields: Fields): void {
    const current = this.current(thing);
    if (current === undefined) return;
    const next = this.#put({ ...current, ...fields });
    if (next.terminating && next.finalizers.length === 0) this.#remove(next);
  }

  /** As a Background DELETE does. Finalizers leave it terminating. */
  delete(thing: Thing): void {
    const current = this.current(thing);
    if (current === undefined || current.terminating) return;
    this.update(current, {
      terminating: true,
      finalizers: current.finalizers.filter((name) => name !== "orphan"),
    });
  }

  #put(thing: Thing): Thing {
    const stored = { ...thing, version: ++this.#revision };
    this.#things.set(keyOf(thing.kind, thing.namespace, thing.name), stored);
    this.#world = undefined;
    return stored;
  }

  #remove(thing: Thing): void {
    const { kind, namespace, name, uid } = thing;
    this.#things.delete(keyOf(kind, namespace, name));
    this.#world = undefined;
    if (kind !== NAMESPACE && kind !== CRD && !this.#collects) return;
    for (const other of this.world) {
      const isInside =
        kind === NAMESPACE ? other.namespace === name : kind === CRD && definitionName(other.kind) === name;
      const wasLastOwner =
        this.#collects &&
        other.owners.some((owner) => owner.uid === uid) &&
        other.owners.every((owner) => !this.world.some((each) => each.uid === owner.uid));
      if (isInside && this.current(other)) this.#remove(other);
      else if (wasLastOwner || (this.#collects && isCompanion(other, thing))) this.#collect(other);
    }
  }

  /** The collector honours the finalizer `orphan`, so that object's children only lose their reference. */
  #collect(thing: Thing): void {
    const isOther = ({ uid }: { uid: string }) => uid !== thing.uid;
    for (const child of thing.finalizers.includes("orphan") ? this.world : [])
      if (!child.owners.every(isOther)) this.update(child, { owners: child.owners.filter(isOther) });
    this.delete(thing);
  }
}
