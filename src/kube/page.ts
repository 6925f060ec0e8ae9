import { joinApiVersion, type Kind } from "../model/kind.ts";
import { isRecord, type KubeObject } from "../model/object.ts";
import type { Detail, ListQuery } from "../ports/reader.ts";
import { JSON_TYPE } from "./http/messages.ts";
import { parseJson } from "./json.ts";
import { decodeMetadataList, decodeToken, isProtobuf, PROTOBUF_TYPE } from "./protobuf/list.ts";
import { isObject } from "./status.ts";

export interface Page {
  readonly objects: readonly KubeObject[];
  /** Asks for the next page. The last one has none. */
  readonly token: string | undefined;
}

const AS_METADATA = "as=PartialObjectMetadataList;g=meta.k8s.io;v=v1";

/** Protobuf is offered only for metadata, so a failure's Status still comes as JSON. */
export const PAGE_TYPES: Readonly<Record<Detail, string>> = {
  metadata: `${PROTOBUF_TYPE};${AS_METADATA},${JSON_TYPE};${AS_METADATA},${JSON_TYPE}`,
  full: JSON_TYPE,
};

const LEADING_TOKEN = /^\{(?:"\w+":"[^"\\]*",)*"metadata":\{(?:"\w+":"[^"\\]*",)*"continue":"([^"\\]+)"/;

/** The token, if it comes before the items. With it the server can build the next page while this one is parsed. */
export function peekToken(body: Buffer): string | undefined {
  if (isProtobuf(body)) return decodeToken(body);
  return LEADING_TOKEN.exec(body.toString("utf8", 0, 2048))?.[1];
}

/** Undefined for all but a list of objects. Mistaking anything else for an empty list would hide owners. */
export function decodePage(body: Buffer, query: ListQuery, version: string): Page | undefined {
  const { kind, detail, ignoresManagedFields = false, ignoresFieldSets = false } = query;
  const managed = ignoresManagedFields ? "none" : ignoresFieldSets ? "managers" : "whole";
  if (isProtobuf(body)) {
    return detail === "metadata" ? decodeMetadataList(body, managed) : undefined;
  }
  const list = parseJson(body);
  if (list === undefined || !isRecord(list.metadata) || !isListOf(list, kind, version)) return undefined;
  const objects: unknown = list.items === null ? [] : list.items;
  const token = list.metadata.continue ?? "";
  if (!Array.isArray(objects) || !objects.every(isObject) || typeof token !== "string") return undefined;
  return { objects, token: token || undefined };
}

function isListOf(list: Record<string, unknown>, kind: Kind, version: string): boolean {
  if (list.kind === "PartialObjectMetadataList" || list.kind === `${kind.kind}List`) return true;
  // A CRD may call its list anything.
  return kind.group.includes(".") && list.apiVersion === joinApiVersion(kind.group, version);
}
