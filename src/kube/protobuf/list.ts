import type { KubeObject, ObjectMeta } from "../../model/object.ts";
import { readObjectMeta, type ManagedDetail } from "./object-meta.ts";
import { Malformed, Wire } from "./wire.ts";

export const PROTOBUF_TYPE = "application/vnd.kubernetes.protobuf";

const MAGIC = Buffer.from("k8s\0");
const LIST_TYPE = "meta.k8s.io/v1 PartialObjectMetadataList";

export interface MetadataList {
  readonly objects: readonly KubeObject[];
  readonly token: string | undefined;
}

type ItemReader = (wire: Wire) => KubeObject;

export function isProtobuf(body: Buffer): boolean {
  return body.subarray(0, MAGIC.length).equals(MAGIC);
}

/** Undefined for all but a whole PartialObjectMetadataList. */
export function decodeMetadataList(body: Buffer, managed: ManagedDetail): MetadataList | undefined {
  const readMeta = (wire: Wire): ObjectMeta => readObjectMeta(wire, managed);
  return decode(body, (wire) => {
    if (wire.nextField() !== 1) throw new Malformed();
    return { metadata: wire.message(readMeta) };
  });
}

/** Steps over the items, at a small part of the cost of reading them. */
export function decodeToken(body: Buffer): string | undefined {
  return decode(body, undefined)?.token;
}

function decode(body: Buffer, readItem: ItemReader | undefined): MetadataList | undefined {
  try {
    return readEnvelope(new Wire(body, MAGIC.length), readItem);
  } catch (error) {
    if (error instanceof Malformed) return undefined;
    throw error;
  }
}

/** The envelope states the list's length, so a list that is cut short can't pass for a shorter one. */
function readEnvelope(wire: Wire, readItem: ItemReader | undefined): MetadataList {
  let type: string | undefined;
  let list: MetadataList | undefined;
  for (let field = wire.nextField(); field !== 0; field = wire.nextField()) {
    if (field === 1 && type === undefined) type = wire.message(readType);
    else if (field === 2 && list === undefined) list = wire.message((inner) => readList(inner, readItem));
    // The other two would name another encoding. Anything else is the rest of a list with a wrong length.
    else if ((field !== 3 && field !== 4) || wire.text() !== "") throw new Malformed();
  }
  if (type !== LIST_TYPE || list === undefined) throw new Malformed();
  return list;
}

function readType(wire: Wire): string {
  const parts: string[] = [];
  for (let field = wire.nextField(); field !== 0; field = wire.nextField()) {
    if (field <= 2) parts[field - 1] = wire.text();
    else wire.skip();
  }
  return parts.join(" ");
}

/** Skipping a field that it doesn't know could be skipping an item. */
function readList(wire: Wire, readItem: ItemReader | undefined): MetadataList {
  const objects: KubeObject[] = [];
  let token: string | undefined;
  for (let field = wire.nextField(); field !== 0; field = wire.nextField()) {
    if (field === 1 && token === undefined) token = wire.message(readToken);
    else if (field !== 2) throw new Malformed();
    else if (readItem === undefined) wire.skip();
    else objects.push(wire.message(readItem));
  }
  if (token === undefined) throw new Malformed();
  return { objects, token: token || undefined };
}

function readToken(wire: Wire): string {
  let token = "";
  for (let field = wire.nextField(); field !== 0; field = wire.nextField()) {
    if (field === 3) token = wire.text();
    else wire.skip();
  }
  return token;
}
