import { createHash } from "node:crypto";
import { UsageError } from "../model/errors.ts";
import { kindKey, type GroupKind, type Kind } from "../model/kind.ts";
import { isRecord, qualifiedName, type KubeObject } from "../model/object.ts";
import { currentHome, isKind, NAMESPACE, PROTECTED_NAMESPACES, SECRET } from "../model/well-known.ts";
import type { ServedKinds } from "./manifests-kinds.ts";
import { refuse, type Manifest } from "./manifests.ts";
import { batchesIn, typeOf } from "./objects.ts";

/** Older than any `minAge`. */
const LONG_AGO = "2001-01-01T00:00:00Z";
const NAME_LABEL = "kubernetes.io/metadata.name";

/** The manifests as an API server would hold them, with the Namespaces that they need. It adds no defaults to a spec. */
export function applyManifests(
  manifests: readonly Manifest[],
  kinds: ServedKinds,
  defaultNamespace: string,
): Manifest[] {
  const byAddress = new Map<string, Manifest>();
  for (const written of manifests) {
    const manifest = inItsNamespace(written, kinds.get(written.type), defaultNamespace);
    const address = addressOf(manifest.type, manifest.object.metadata);
    const first = byAddress.get(address);
    if (first !== undefined)
      throw new UsageError(
        `${address} is in ${first.place}, and again in ${manifest.place}. The manifests are one cluster, so rename one, or test each file alone.`,
      );
    byAddress.set(address, manifest);
  }
  const inUse = [...byAddress.values()].flatMap(({ object }) => object.metadata.namespace ?? []);
  for (const name of ["default", ...PROTECTED_NAMESPACES, ...inUse]) {
    const address = addressOf(NAMESPACE, { name });
    if (!byAddress.has(address)) byAddress.set(address, impliedNamespace(name));
  }
  const owners = new Owners(byAddress, kinds);
  return [...byAddress].map(([address, manifest]) => stored(manifest, address, owners));
}

function addressOf(kind: GroupKind, metadata: Parameters<typeof qualifiedName>[0]): string {
  return `${kindKey(kind)} ${qualifiedName(metadata)}`;
}

function inItsNamespace(manifest: Manifest, kind: Kind | undefined, defaultNamespace: string): Manifest {
  const { namespace = defaultNamespace, ...rest } = manifest.object.metadata;
  const metadata = kind?.namespaced === true ? { ...rest, namespace } : rest;
  return { ...manifest, object: { ...manifest.object, metadata } };
}

function impliedNamespace(name: string): Manifest {
  const object = { apiVersion: "v1", kind: NAMESPACE.kind, metadata: { name } };
  return {
    type: { ...NAMESPACE, version: "v1" },
    object,
    place: `the namespace ${name}`,
    expected: undefined,
  };
}

function stored(manifest: Manifest, address: string, owners: Owners): Manifest {
  const { type, object, place } = manifest;
  const { name, labels, ownerReferences } = object.metadata;
  const metadata = {
    uid: uidFor(address),
    resourceVersion: "1",
    creationTimestamp: LONG_AGO,
    ...(type.group !== "" && { generation: 1 }),
    ...object.metadata,
    ...(isKind(type, NAMESPACE) && { labels: { ...labels, [NAME_LABEL]: name } }),
    ...(ownerReferences && { ownerReferences: owners.referencesOf(manifest) }),
  };
  if (typeof metadata.uid !== "string") refuse(place, "has a metadata.uid that is not a string");
  const whole = { ...(isKind(type, SECRET) ? encoded(object, place) : object), metadata };
  // Called for its checks of the metadata, which are a dump's.
  batchesIn([whole], place);
  return { ...manifest, object: whole as KubeObject };
}

function encoded({ stringData = {}, data = {}, ...secret }: KubeObject, place: string): KubeObject {
  const entriesOf = (map: unknown): [string, string][] =>
    isRecord(map) && Object.values(map).every((value) => typeof value === "string")
      ? Object.entries(map as Record<string, string>)
      : refuse(place, "has a data or stringData that is not a map of strings. Quote numbers and booleans");
  const added = entriesOf(stringData).map(
    ([key, text]) => [key, Buffer.from(text).toString("base64")] as const,
  );
  const entries = [...entriesOf(data), ...added];
  return { type: "Opaque", ...secret, ...(entries.length > 0 && { data: Object.fromEntries(entries) }) };
}

/** The same in every run, and for every reference to one absent owner. */
function uidFor(address: string): string {
  const hex = createHash("sha256").update(address).digest("hex");
  return hex.replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, "$1-$2-$3-$4-$5");
}

/** A reference finds its owner by name. UIDs are compared only where both the owner and the reference give one. */
class Owners {
  readonly #byAddress: ReadonlyMap<string, Manifest>;
  readonly #kinds: ServedKinds;
  /** By an owner's address, the UID that a reference has given in its stead. */
  readonly #guessed = new Map<string, unknown>();

  constructor(byAddress: ReadonlyMap<string, Manifest>, kinds: ServedKinds) {
    this.#byAddress = byAddress;
    this.#kinds = kinds;
  }

  referencesOf(dependent: Manifest): unknown[] {
    const written: unknown = dependent.object.metadata.ownerReferences;
    if (!Array.isArray(written)) refuse(dependent.place, "has ownerReferences that are not a list");
    return written.map((reference: unknown) => {
      const type = isRecord(reference) ? typeOf(reference) : undefined;
      if (type === undefined || !isRecord(reference) || typeof reference.name !== "string")
        return refuse(dependent.place, "has an ownerReference that lacks a valid apiVersion, kind or name");
      const address = this.#addressMeant(type, reference.name, dependent.object.metadata.namespace);
      return {
        ...reference,
        uid: this.#uidOf(address, reference.uid === "" ? undefined : reference.uid, dependent),
      };
    });
  }

  #uidOf(address: string, given: unknown, { place }: Manifest): unknown {
    const owner = this.#byAddress.get(address)?.object.metadata;
    if (owner === undefined || owner.uid !== undefined) return given ?? owner?.uid ?? uidFor(address);
    if (given !== undefined) {
      if ((this.#guessed.get(address) ?? given) !== given)
        refuse(
          place,
          `gives ${address} another uid than an earlier reference does. Give that owner a metadata.uid`,
        );
      this.#guessed.set(address, given);
    }
    return uidFor(address);
  }

  #addressMeant(type: GroupKind, name: string, namespace: string | undefined): string {
    const home = currentHome(type);
    const kind = this.#kinds.get(home) ?? this.#kinds.catalog.alike(home);
    if (kind?.namespaced !== true) return addressOf(kind ?? home, { name });
    if (namespace !== undefined) return addressOf(kind, { namespace, name });
    // A cluster-scoped object names a namespaced owner, which may then be in any namespace.
    const namesake = [...this.#byAddress].find(
      ([, each]) => isKind(each.type, kind) && each.object.metadata.name === name,
    );
    return namesake?.[0] ?? addressOf(kind, { name });
  }
}
