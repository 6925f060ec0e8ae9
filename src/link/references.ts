import type { Catalog } from "../model/catalog.ts";
import type { Graph } from "../model/graph.ts";
import { kindKey, splitApiVersion, type GroupKind, type Kind } from "../model/kind.ts";
import type { OwnerReference } from "../model/object.ts";
import { kindsOf, type Identity, type ScannedObject } from "../model/scanned.ts";
import { currentHome } from "../model/well-known.ts";
import { exactly } from "../proof/names.ts";
import type { OwnerQuery } from "../proof/query.ts";
import { notInDump } from "../rules/bind.ts";
import { MISSCOPED_OWNERS, OWNER_REFS, REMOVED_KINDS, REPLACED_OWNERS } from "../rules/built-in.ts";
import { basisOf, removedKind, unknownKind, type KindMeant, type Linker } from "./linker.ts";

/** What an ownerReference means in this cluster. The server validates neither its kind nor its apiVersion. */
export function resolveReference(
  { apiVersion, kind }: OwnerReference,
  catalog: Catalog,
): { home: GroupKind; served: Kind | undefined; ownVersion: string | undefined } | undefined {
  const api = splitApiVersion(apiVersion);
  if (api === undefined) return undefined;
  const asWritten = catalog.get({ group: api.group, kind });
  const home = asWritten ?? currentHome({ group: api.group, kind });
  const ownVersion = asWritten?.versions.includes(api.version) ? api.version : undefined;
  const alike = catalog.get(home) ?? catalog.alike(home);
  return { home, served: alike?.kind.toLowerCase() === kind.toLowerCase() ? alike : undefined, ownVersion };
}

/** The listed object that a reference rightly names. This runs for every reference, and only ever shows presence. */
export function listedOwnerOf(
  dependent: ScannedObject,
  reference: OwnerReference,
  graph: Graph,
): ScannedObject | undefined {
  const owner = graph.get(reference.uid, reference.name);
  if (owner?.name !== reference.name) return undefined;
  const isInReach =
    owner.namespace === undefined || (dependent.namespace ?? owner.namespace) === owner.namespace;
  const isOfKind =
    owner.kind.kind === reference.kind ||
    kindsOf(owner).some(({ kind }) => kind.toLowerCase() === reference.kind.toLowerCase());
  return isInReach && isOfKind ? owner : undefined;
}

export function referenceQuery(dependent: Identity, reference: OwnerReference, linker: Linker): OwnerQuery {
  const { kind, doubt } = kindMeantBy(reference, linker);
  const isClusterScoped = kind.is === "served" && !kind.kind.namespaced;
  return {
    kind,
    doubt,
    dependent,
    isReference: true,
    namespace: exactly(isClusterScoped ? undefined : dependent.namespace),
    name: exactly(reference.name),
    uid: reference.uid || undefined,
    bases: {
      "owner-absent": basisOf(OWNER_REFS, linker, false),
      "owner-replaced": basisOf(REPLACED_OWNERS, linker, true),
      "owner-kind-removed": basisOf(REMOVED_KINDS, linker, true),
      "owner-misscoped": basisOf(MISSCOPED_OWNERS, linker, true),
    },
  };
}

function kindMeantBy(reference: OwnerReference, linker: Linker): KindMeant {
  const { catalog, isPartial } = linker;
  const resolved = resolveReference(reference, catalog);
  const isKind = resolved?.served !== undefined || /^[A-Z][A-Za-z0-9]*$/.test(reference.kind);
  if (resolved === undefined || !isKind || !reference.uid) {
    const why = `"${reference.apiVersion}" "${reference.kind}" is no apiVersion and kind`;
    return unknownKind("owner-unresolvable", why);
  }
  const { home, served, ownVersion } = resolved;
  if (served !== undefined)
    return { kind: { is: "served", kind: served, version: ownVersion, isRetired: ownVersion === undefined } };
  const key = kindKey(home);
  if (isPartial) return unknownKind("owner-unreadable", notInDump(key));
  const outage = catalog.outage(home.group);
  if (outage !== undefined)
    return unknownKind("owner-unreadable", `the API of ${key} is unavailable: ${outage.why}`);
  const alike = catalog.alike(home);
  if (alike !== undefined)
    return unknownKind("owner-unresolvable", `the reference misspells the kind ${kindKey(alike)}`);
  return removedKind(home, linker);
}
