import type { Attachment } from "./attachments.ts";
import type { AdapterCommand } from "./external.ts";
import { apiVersionOf, kindKey, type Kind } from "./kind.ts";
import { qualifiedName, type Labels, type OwnerReference } from "./object.ts";
import type { ObjectId } from "./report.ts";
import { inSource, isItemKind, ITEM_KIND } from "./source.ts";
import { isNamespaceKind } from "./well-known.ts";

/** An object that a rule may apply to, cut down to the fields that the rule reads. */
export interface RuleInput {
  readonly ruleId: string;
  readonly kind: Kind;
  readonly body: unknown;
  /** It stands for all objects of its kind in its namespace. */
  readonly isShared?: true;
  /** Under `generations`, for an object that nothing uses: the name of one that is used in its place. */
  successor?: string;
}

/** All that is remembered of an object. A sweep may hold a million of them. */
export interface ScannedObject {
  readonly kind: Kind;
  readonly namespace: string | undefined;
  readonly name: string;
  readonly uid: string;
  readonly resourceVersion: string;
  /** Milliseconds since the epoch, or NaN. */
  readonly createdAt: number;
  readonly references: readonly OwnerReference[];
  readonly ruleInputs: readonly RuleInput[];
  readonly finalizers: readonly string[];
  readonly terminating: boolean;
  /** The time in its `deletionTimestamp`. For a Pod that is the end of its grace period. */
  readonly deletedAt?: number;
  readonly kept: boolean;
  /** Set when the object's label passes `--selector`, or there is none. */
  readonly selected: boolean;
  /** The time in its own grace mark. */
  readonly orphanedSince: number | undefined;
  /** The owners in that mark. Version 0.1 recorded none. */
  readonly orphanedFrom?: string | undefined;
  /** The Service of Endpoints, or the account of a token. */
  readonly attachedTo?: Attachment | undefined;
  /** Other kinds that serve the same object, as OpenShift serves a Namespace as a Project. */
  readonly twins?: readonly Kind[];
  readonly external?: {
    readonly adapter: AdapterCommand;
    readonly labels: Labels;
    /** Those of its owners. */
    readonly namespaces: readonly string[];
  };
}

/** Of the items that are dependents. */
export const EXTERNAL_KIND: Kind = { ...ITEM_KIND, verbs: [] };

export type Identity = Pick<ScannedObject, "uid" | "namespace" | "name">;

export type Named = Identity & Pick<ScannedObject, "kind">;

/** A UID alone is not enough: OpenShift gives each tag of an ImageStream the stream's. */
export function objectKey(object: Identity): string {
  return `${object.uid} ${qualifiedName(object)}`;
}

/** An item is in no namespace. It only borrows its owner's, for the scope flags and the guards. */
export function identityOf({ uid, namespace, name, external }: ScannedObject): Identity {
  return { uid, name, namespace: external === undefined ? namespace : undefined };
}

export function kindsOf(object: ScannedObject): readonly Kind[] {
  return object.twins === undefined ? [object.kind] : [object.kind, ...object.twins];
}

/** The namespaces whose protection covers the object: its own, the one that it is, or its owners'. */
export function homeNamespaces(object: ScannedObject): readonly string[] {
  if (object.external !== undefined) return object.external.namespaces;
  const home = isNamespaceKind(object.kind) ? object.name : object.namespace;
  return home === undefined ? [] : [home];
}

export function idOf({ kind, namespace, name, uid }: Named): ObjectId {
  return { apiVersion: apiVersionOf(kind), kind: kind.kind, namespace, name, uid };
}

/** `Secret shop/db`, for messages. */
export function describe(object: Pick<ScannedObject, "kind" | "namespace" | "name">): string {
  const { kind } = object;
  const name = isItemKind(kind) ? `item ${object.name}` : `${kindKey(kind)} ${qualifiedName(object)}`;
  return name + inSource(kind.source);
}
