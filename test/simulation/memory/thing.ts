import type { ExternalItem } from "../../../src/model/external.ts";
import type { Kind } from "../../../src/model/kind.ts";
import type { Address, KubeObject, Labels, OwnerReference } from "../../../src/model/object.ts";
import type { Detail } from "../../../src/ports/reader.ts";
import { apiVersion, kindIn } from "./kinds.ts";

/** The owner that a label or a reference was written for, however it spells that. */
export interface Meant {
  readonly kind: Kind;
  readonly name: string;
}

/** One version of an object or of an external item. It never changes. */
export interface Thing {
  readonly kind: Kind;
  readonly namespace: string | undefined;
  readonly name: string;
  readonly uid: string;
  readonly version: number;
  /** NaN for an item whose adapter doesn't tell. */
  readonly createdAt: number;
  readonly labels: Labels;
  readonly annotations: Labels;
  readonly owners: readonly OwnerReference[];
  readonly finalizers: readonly string[];
  readonly terminating: boolean;
  readonly spec: Readonly<Record<string, unknown>>;
  /** Its other top-level fields, such as `status`. */
  readonly body?: Readonly<Record<string, unknown>> | undefined;
  /** Its true owners, by a label's key or a reference's UID. No port serves this. */
  readonly meant: Readonly<Record<string, Meant>>;
}

export type Fields = Partial<Omit<Thing, "kind" | "name" | "version">>;

/** By name too, since a view has its original's UID. */
export const isSame = (a: Thing, b: Thing): boolean => a.uid === b.uid && a.name === b.name;

export const versionIn = (world: readonly Thing[], thing: Thing): Thing | undefined =>
  world.find((each) => isSame(each, thing));

export function referenceTo({ kind, name, uid }: Pick<Thing, "kind" | "name" | "uid">): OwnerReference {
  return { apiVersion: apiVersion(kind), kind: kind.kind, name, uid };
}

/** A reference to an owner that never existed. */
export const dangling = (kind: Kind, name: string): OwnerReference =>
  referenceTo({ kind, name, uid: `uid-of-${kind.kind}-${name}` });

export const label = ({ kind, namespace, name }: Address): string =>
  `${kind.kind} ${namespace === undefined ? "" : `${namespace}/`}${name}${kind.source ? ` in ${kind.source}` : ""}`;

const abroad = new WeakMap<Thing, Thing>();

/** A source's object, as it appears beside the swept cluster's. */
export function thingIn(source: string, thing: Thing): Thing {
  const known = abroad.get(thing) ?? { ...thing, kind: kindIn(source, thing.kind) };
  abroad.set(thing, known);
  return known;
}

const served = new WeakMap<Thing, KubeObject["metadata"]>();

/** As the API server sends it: empty fields are left out. */
export function toObject(thing: Thing, detail: Detail): KubeObject {
  const unlessEmpty = <T extends object>(value: T) => (Object.keys(value).length > 0 ? value : undefined);
  const metadata = served.get(thing) ?? {
    name: thing.name,
    namespace: thing.namespace,
    uid: thing.uid,
    resourceVersion: String(thing.version),
    creationTimestamp: new Date(thing.createdAt).toISOString(),
    deletionTimestamp: thing.terminating ? new Date(thing.createdAt).toISOString() : undefined,
    labels: unlessEmpty(thing.labels),
    annotations: unlessEmpty(thing.annotations),
    ownerReferences: unlessEmpty(thing.owners),
    finalizers: unlessEmpty(thing.finalizers),
  };
  served.set(thing, metadata);
  return detail === "full" ? { metadata, spec: thing.spec, ...thing.body } : { metadata };
}

export function toItem({ name: id, labels, createdAt }: Thing): ExternalItem {
  return Number.isNaN(createdAt)
    ? { id, labels }
    : { id, labels, createdAt: new Date(createdAt).toISOString() };
}
