// The messages of k8s.io/apimachinery/pkg/apis/meta/v1, read into the very values that their JSON has.
import type { V1ManagedFieldsEntry, V1OwnerReference } from "@kubernetes/client-node";
import type { ObjectMeta } from "../../model/object.ts";
import { parseJson, type Unchecked } from "../json.ts";
import { readTime } from "./time.ts";
import { Malformed, type Wire } from "./wire.ts";

type Draft<T> = { -readonly [Field in keyof T]: T[Field] };
type Reference = Draft<V1OwnerReference>;

interface Entry {
  readonly key: string;
  readonly value: string;
}

const MANAGED_TEXTS: Readonly<Partial<Record<number, keyof V1ManagedFieldsEntry>>> = {
  1: "manager",
  2: "operation",
  3: "apiVersion",
  6: "fieldsType",
  8: "subresource",
};

/** How much of `managedFields` is decoded. `managers`: each entry's `manager` alone. */
export type ManagedDetail = "none" | "managers" | "whole";

/** Protobuf sends the empty strings and the zeros that JSON leaves out. */
export function readObjectMeta(wire: Wire, managed: ManagedDetail): ObjectMeta {
  const meta: Draft<ObjectMeta> = { name: "" };
  let labels: Record<string, string> | undefined;
  let annotations: Record<string, string> | undefined;
  let references: Reference[] | undefined;
  let finalizers: string[] | undefined;
  let managedFields: unknown[] | undefined;
  let text: string | undefined;
  for (let field = wire.nextField(); field !== 0; field = wire.nextField()) {
    switch (field) {
      case 1:
        meta.name = wire.text();
        break;
      case 2:
        if ((text = wire.commonText())) meta.generateName = text;
        break;
      case 3:
        if ((text = wire.commonText())) meta.namespace = text;
        break;
      case 4:
        if ((text = wire.text())) meta.selfLink = text;
        break;
      case 5:
        if ((text = wire.text())) meta.uid = text;
        break;
      case 6:
        if ((text = wire.text())) meta.resourceVersion = text;
        break;
      case 7: {
        const generation = wire.integer();
        if (generation !== 0) meta.generation = generation;
        break;
      }
      case 8:
        if ((text = wire.message(readTime))) meta.creationTimestamp = text;
        break;
      case 9:
        if ((text = wire.message(readTime))) meta.deletionTimestamp = text;
        break;
      case 10:
        meta.deletionGracePeriodSeconds = wire.integer();
        break;
      case 11:
        put((meta.labels = labels ??= {}), wire.message(readEntry));
        break;
      case 12:
        put((meta.annotations = annotations ??= {}), wire.message(readEntry));
        break;
      case 13:
        meta.ownerReferences = references = appended(references, wire.message(readOwnerReference));
        break;
      case 14:
        meta.finalizers = finalizers = appended(finalizers, wire.commonText());
        break;
      case 17:
        if (managed === "none") wire.skip();
        else
          meta.managedFields = managedFields = appended(
            managedFields,
            wire.message(managed === "whole" ? readManagedFields : readManager),
          );
        break;
      default:
        wire.skip();
    }
  }
  if (meta.name === "") throw new Malformed();
  return meta;
}

function readOwnerReference(wire: Wire): Reference {
  const reference: Reference = { apiVersion: "", kind: "", name: "", uid: "" };
  for (let field = wire.nextField(); field !== 0; field = wire.nextField()) {
    if (field === 1) reference.kind = wire.commonText();
    else if (field === 3) reference.name = wire.commonText();
    else if (field === 4) reference.uid = wire.commonText();
    else if (field === 5) reference.apiVersion = wire.commonText();
    else if (field === 6) reference.controller = wire.integer() !== 0;
    else if (field === 7) reference.blockOwnerDeletion = wire.integer() !== 0;
    else wire.skip();
  }
  return reference;
}

function readManager(wire: Wire): unknown {
  let manager = "";
  for (let field = wire.nextField(); field !== 0; field = wire.nextField()) {
    if (field === 1) manager = wire.commonText();
    else wire.skip();
  }
  return manager === "" ? {} : { manager };
}

function readManagedFields(wire: Wire): unknown {
  const entry: Draft<Unchecked<V1ManagedFieldsEntry>> = {};
  for (let field = wire.nextField(); field !== 0; field = wire.nextField()) {
    const name = MANAGED_TEXTS[field];
    if (name !== undefined) {
      const text = wire.commonText();
      if (text !== "") entry[name] = text;
    } else if (field === 4) entry.time = wire.message(readTime) ?? null;
    else if (field === 7) entry.fieldsV1 = wire.message(readEmbeddedJson);
    else wire.skip();
  }
  return entry;
}

function readEmbeddedJson(wire: Wire): unknown {
  let value: unknown = null;
  for (let field = wire.nextField(); field !== 0; field = wire.nextField()) {
    if (field !== 1) wire.skip();
    else if ((value = parseJson(wire.text())) === undefined) throw new Malformed();
  }
  return value;
}

function readEntry(wire: Wire): Entry {
  const entry = { key: "", value: "" };
  for (let field = wire.nextField(); field !== 0; field = wire.nextField()) {
    if (field === 1) entry.key = wire.commonText();
    else if (field === 2) entry.value = wire.commonText();
    else wire.skip();
  }
  return entry;
}

function put(map: Record<string, string>, { key, value }: Entry): void {
  // Assigning that key would lose it.
  if (key === "__proto__") Object.defineProperty(map, key, { value, enumerable: true, configurable: true });
  else map[key] = value;
}

/** A list that starts empty takes room for 17 at its first push, and most hold one. */
function appended<T>(list: T[] | undefined, item: T): T[] {
  if (list === undefined) return [item];
  list.push(item);
  return list;
}
