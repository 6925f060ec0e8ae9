import pMap from "p-map";
import { resourceName } from "../model/kind.ts";
import { qualifiedName, type KubeObject } from "../model/object.ts";
import { parseBytes } from "../model/quantity.ts";
import type { Finding } from "../model/report.ts";
import type { ScannedObject } from "../model/scanned.ts";
import { isKind, isStorageKind, VOLUME } from "../model/well-known.ts";
import { append } from "../proof/name-index.ts";
import { Details, fieldAt, textAt } from "./details.ts";
import type { PlanEntry } from "./plan/entry.ts";
import type { Inventory } from "./scan/inventory.ts";
import { volumeHandleOf } from "./volume-handle.ts";

interface FindingStorage {
  /** Bytes by disk. A claim and its volume have one key. */
  readonly disks: ReadonlyMap<string, number>;
  readonly volumeHandle: string | undefined;
}

/** By a finding's UID, as it was before any deletion. */
export type Sizes = ReadonlyMap<string, FindingStorage>;

interface StorageFields {
  readonly bytes: number | undefined;
  /** A claim's `volumeName`, or the qualified name in a volume's `claimRef`. */
  readonly partner: string | undefined;
  readonly claimUid?: string | undefined;
  readonly volumeHandle?: string | undefined;
}

type Stored = StorageFields & { readonly object: ScannedObject };

/** It reads nothing unless a finding is, or takes along, a claim or a volume. */
export async function measureStorage(entries: readonly PlanEntry[], inventory: Inventory): Promise<Sizes> {
  const holders = entries
    .map(({ object, cascade }) => ({
      uid: object.uid,
      held: [object, ...cascade].filter(({ kind }) => isStorageKind(kind)),
    }))
    .filter(({ held }) => held.length > 0);
  const stored = await readStorage(
    holders.flatMap(({ held }) => held),
    inventory,
  );
  const volumesByClaim = new Map<string, Stored[]>();
  for (const each of stored.values())
    if (isKind(each.object.kind, VOLUME)) append(volumesByClaim, each.partner ?? "", each);
  const diskOf = ({ uid }: ScannedObject): [string, number][] => {
    const own = stored.get(uid);
    if (own === undefined) return [];
    const volumes = isKind(own.object.kind, VOLUME) ? [] : volumesByClaim.get(qualifiedName(own.object));
    const disk = volumes?.find((volume) => isBound(own, volume)) ?? own;
    const bytes = disk.bytes ?? own.bytes;
    return bytes === undefined ? [] : [[disk.object.uid, bytes]];
  };
  return new Map(
    holders.map(({ uid, held }) => [
      uid,
      { disks: new Map(held.flatMap(diskOf)), volumeHandle: stored.get(uid)?.volumeHandle },
    ]),
  );
}

export function storageOf(
  { object }: PlanEntry,
  sizes: Sizes,
): Pick<Finding, "storageBytes" | "volumeHandle"> {
  const storage = sizes.get(object.uid);
  return {
    storageBytes: storage?.disks.size ? sum(storage.disks) : undefined,
    volumeHandle: storage?.volumeHandle,
  };
}

/** An object whose owner is unknown, or present under another rule, is no orphan. */
export function orphanedBytes(entries: readonly PlanEntry[], sizes: Sizes): number {
  const orphans = entries.filter(
    ({ decision, reason }) => decision !== "unknown" && reason !== "owned-elsewhere",
  );
  return sum(new Map(orphans.flatMap(({ object }) => [...(sizes.get(object.uid)?.disks ?? [])])));
}

async function readStorage(
  objects: readonly ScannedObject[],
  inventory: Inventory,
): Promise<Map<string, Stored>> {
  const wanted = new Map(objects.map((object) => [object.uid, object]));
  const details = new Details(inventory, "full", (manifest, kind) => {
    if (!wanted.has(manifest.metadata.uid ?? "")) return undefined;
    return isKind(kind, VOLUME) ? volumeFields(manifest) : claimFields(manifest);
  });
  const stored = new Map<string, Stored>();
  const failures: string[] = [];
  const read = async (object: ScannedObject): Promise<void> => {
    const { byUid, failure } = await details.around(object.kind, object.namespace);
    const fields = byUid.get(object.uid);
    if (fields !== undefined) stored.set(object.uid, { ...fields, object });
    else if (failure !== undefined)
      failures.push(`${resourceName(object.kind)} can't be listed: ${failure.why}`);
  };
  const { job } = inventory;
  await pMap(wanted.values(), read, { concurrency: job.readConcurrency ?? job.concurrency });
  const [failure] = failures.sort();
  if (failure !== undefined && !job.signal.aborted)
    inventory.warn(`Some sizes may be missing, since ${failure}.`);
  return stored;
}

function claimFields({ spec, status }: KubeObject): StorageFields {
  return {
    bytes:
      parseBytes(fieldAt(status, "capacity", "storage")) ??
      parseBytes(fieldAt(spec, "resources", "requests", "storage")),
    partner: textAt(spec, "volumeName"),
  };
}

function volumeFields({ spec }: KubeObject): StorageFields {
  const name = textAt(spec, "claimRef", "name");
  return {
    bytes: parseBytes(fieldAt(spec, "capacity", "storage")),
    partner: name && qualifiedName({ namespace: textAt(spec, "claimRef", "namespace"), name }),
    claimUid: textAt(spec, "claimRef", "uid"),
    volumeHandle: volumeHandleOf(spec),
  };
}

/** A Released volume still names its old claim, and a new claim of that name has another disk. */
function isBound(claim: Stored, volume: Stored): boolean {
  const { uid } = claim.object;
  return (volume.claimUid ?? uid) === uid && (claim.partner ?? volume.object.name) === volume.object.name;
}

function sum(disks: ReadonlyMap<string, number>): number {
  return [...disks.values()].reduce((total, bytes) => total + bytes, 0);
}
