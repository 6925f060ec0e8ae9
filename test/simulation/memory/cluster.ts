import type { Kind } from "../../../src/model/kind.ts";
import { isCompanion } from "./companions.ts";
import { BUILT_IN_KINDS, CRD, CUSTOM_KINDS, definitionName, NAMESPACE, WORKLOAD_KINDS } from "./kinds.ts";
import { type Fields, type Thing, thingIn } from "./thing.ts";
import { DAY, Timeline } from "./timeline.ts";

/** All that exists at one moment. */
export type World = readonly Thing[];

const keyOf = (kind: Kind, namespace: string | undefined, name: string): string =>
  `${kind.kind}.${kind.group}/${namespace ?? ""}/${name}`;

interface Options {
  /** An object that goes takes along those whose last owner it was, and its companions. */
  readonly collects?: boolean;
  readonly clock?: Timeline;
  readonly uidPrefix?: string;
}

/** The true state of a cluster and of its adapters' store. `connect` puts kgc's ports in front of it. */
export class MemoryCluster {
  readonly clock: Timeline;
  /** For a source: what answers in its place a request that meets the fault `swap`. */
  impostor: MemoryCluster | undefined;
  readonly #sources = new Map<string, MemoryCluster>();
  readonly #uidPrefix: string;
  readonly #things = new Map<string, Thing>();
  readonly #collects: boolean;
  #hasWorkloads = false;
  #revision = 0;
  #world: World | undefined;
  #truth: { parts: World[]; world: World } | undefined;

  constructor({ collects = false, clock = new Timeline(), uidPrefix = "uid" }: Options = {}) {
    this.clock = clock;
    this.#uidPrefix = uidPrefix;
    this.#collects = collects;
  }

  get world(): World {
    return (this.#world ??= [...this.#things.values()]);
  }

  /** `world` and what its sources hold, each under `kindIn` that source. No impostor is part of it. */
  get truth(): World {
    if (this.#sources.size === 0) return this.world;
    const parts = [this, ...this.#sources.values()].map(({ world }) => world);
    if (this.#truth?.parts.every((part, index) => part === parts[index]) !== true) {
      const abroad = [...this.#sources].flatMap(([name, { world }]) =>
        world.map((each) => thingIn(name, each)),
      );
      this.#truth = { parts, world: [...this.world, ...abroad] };
    }
    return this.#truth.world;
  }

  /** The cluster, or the store of `ITEM`s, that the config's source of this name means. It is empty at first. */
  source(name: string): MemoryCluster {
    const known = this.#sources.get(name);
    if (known !== undefined) return known;
    const source = new MemoryCluster({ clock: this.clock, uidPrefix: name });
    this.#sources.set(name, source);
    this.#truth = undefined;
    return source;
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
      uid: `${this.#uidPrefix}-${this.#revision}`,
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
