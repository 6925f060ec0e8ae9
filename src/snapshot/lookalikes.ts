import { isRecord } from "../model/object.ts";
import { builtinNames } from "./builtin.ts";
import { typeOf, type VersionedKind } from "./objects.ts";

/** Whether a parsed value is, or was before a cut, an object or a list of them. A kubeconfig or a Chart.yaml is not. */
export function resemblesObjects(value: unknown): boolean {
  if (Array.isArray(value)) return value.some(resemblesObjects);
  if (!isRecord(value)) return false;
  const { apiVersion, kind, items, metadata } = value;
  if (isRecord(metadata) && ("uid" in metadata || (kind !== undefined && "name" in metadata))) return true;
  if ("items" in value) return apiVersion !== undefined || kind !== undefined || resemblesObjects(items);
  const type = typeOf(value);
  if (type === undefined) return apiVersion !== undefined && !("name" in value);
  const isDiscovery = type.kind === "APIResourceList" || type.kind === "APIGroupList";
  return (type.kind.endsWith("List") && !isDiscovery) || builtinNames(type.group, type.kind) !== undefined;
}

/** The same, for text that doesn't parse. */
export function mentionsObjects(text: string): boolean {
  return /\b(apiVersion|kind|items|uid)["']?\s*:/.test(text);
}

/** The kinds in a file of manifests. Undefined for any other file, which may have lost objects of any kind. */
export function kindsOfManifests(documents: readonly unknown[]): VersionedKind[] | undefined {
  const written = documents.filter((document) => document !== null);
  const types = written.flatMap((document) => {
    const isNamed = isRecord(document) && isRecord(document.metadata) && "name" in document.metadata;
    return (isNamed ? typeOf(document) : undefined) ?? [];
  });
  return types.length === written.length ? types : undefined;
}

/** What kubectl or an API server writes in place of a list. Much of it parses as YAML. */
export function isFailedListing(documents: readonly unknown[], text = ""): boolean {
  const isStatus = documents.some((document) => isRecord(document) && document.kind === "Status");
  return (
    isStatus ||
    /^(error:|Error from server|Unable to connect to the server|The connection to the server)/m.test(text)
  );
}
