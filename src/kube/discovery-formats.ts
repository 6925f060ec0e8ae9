import type { V1APIGroup, V1APIResource, V1APIResourceList } from "@kubernetes/client-node";
import type { Kind } from "../model/kind.ts";
import { isRecord } from "../model/object.ts";
import type { Unchecked } from "./json.ts";

type Json = Record<string, unknown>;

export type Resource = Omit<Kind, "group" | "versions">;

export interface GroupVersion {
  readonly group: string;
  readonly version: string;
  /** A server without aggregated discovery has to be asked for them. */
  readonly resources: readonly Resource[] | "stale" | "ask";
}

class Malformed extends Error {}

/** What /api or /apis offers, each group's preferred version first. Undefined if it is no such document. */
export function readRoot(document: Json | undefined): GroupVersion[] | undefined {
  return unlessMalformed(() => {
    switch (document?.kind) {
      case "APIGroupDiscoveryList":
        return records(required(document.items)).flatMap(aggregatedGroup);
      case "APIGroupList":
        return records(required(document.groups)).flatMap(legacyGroup);
      case "APIVersions":
        return texts(required(document.versions)).map((version) => ({
          group: "",
          version,
          resources: "ask",
        }));
      default:
        throw new Malformed();
    }
  });
}

/** The resources of one group version in the older format, without subresources. */
export function readResourceList(document: Unchecked<V1APIResourceList> | undefined): Resource[] | undefined {
  if (document?.kind !== "APIResourceList" && typeof document?.groupVersion !== "string") return undefined;
  return unlessMalformed(() =>
    records(required(document.resources))
      .filter((resource) => !text(resource.name).includes("/"))
      .map((resource: Unchecked<V1APIResource>) => ({
        kind: text(resource.kind),
        plural: text(resource.name),
        aliases: aliases(text(resource.kind), resource.singularName, resource.shortNames),
        namespaced: resource.namespaced === true,
        verbs: texts(resource.verbs),
      })),
  );
}

function aggregatedGroup(item: Json): GroupVersion[] {
  const group = isRecord(item.metadata) ? text(item.metadata.name ?? "") : "";
  return records(item.versions).map((served) => ({
    group,
    version: text(served.version),
    resources: served.freshness === "Stale" ? "stale" : records(served.resources).flatMap(aggregatedResource),
  }));
}

function aggregatedResource(resource: Json): Resource[] {
  // An entry with no kind is there only to hold subresources.
  const kind = isRecord(resource.responseKind) ? text(resource.responseKind.kind ?? "") : "";
  if (kind === "") return [];
  return [
    {
      kind,
      plural: text(resource.resource),
      aliases: aliases(kind, resource.singularResource, resource.shortNames),
      namespaced: resource.scope === "Namespaced",
      verbs: texts(resource.verbs),
    },
  ];
}

function legacyGroup(item: Unchecked<V1APIGroup>): GroupVersion[] {
  const versions = records(item.versions).map((served) => text(served.version));
  const preferred = isRecord(item.preferredVersion) ? item.preferredVersion.version : undefined;
  return versions
    .sort((a, b) => Number(b === preferred) - Number(a === preferred))
    .map((version) => ({ group: text(item.name), version, resources: "ask" }));
}

/** Older servers leave the singular of built-in kinds empty. */
function aliases(kind: string, singular: unknown, shortNames: unknown): string[] {
  return [text(singular ?? "") || kind.toLowerCase(), ...texts(shortNames)];
}

function unlessMalformed<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof Malformed) return undefined;
    throw error;
  }
}

function required(value: unknown): unknown {
  if (value === undefined) throw new Malformed();
  return value;
}

function records(value: unknown): Json[] {
  const list = value ?? [];
  if (Array.isArray(list) && list.every(isRecord)) return list;
  throw new Malformed();
}

function texts(value: unknown): string[] {
  const list = value ?? [];
  if (Array.isArray(list)) return list.map(text);
  throw new Malformed();
}

function text(value: unknown): string {
  if (typeof value === "string") return value;
  throw new Malformed();
}
