import pMap from "p-map";
import type { Unseen } from "../../decide/deletion.ts";
import type { Graph } from "../../model/graph.ts";
import { resourceName } from "../../model/kind.ts";
import { isRecord, qualifiedName } from "../../model/object.ts";
import { objectKey, type ScannedObject } from "../../model/scanned.ts";
import { CLAIM, isKind, VOLUME } from "../../model/well-known.ts";
import type { ReadFailure } from "../../ports/reader.ts";
import { isExclusion } from "../../read/exclusion.ts";
import type { Inventory } from "../scan/inventory.ts";
import type { LooseEnd } from "./chains.ts";
import type { Removal } from "./removal.ts";
import { whyUnreadable } from "./unreadable-kinds.ts";
import type { ListUsers } from "./users.ts";

export interface Reads {
  readonly listUsers: ListUsers;
  /** For the GETs that stand in for a listing of volumes. */
  readonly share: (key: string, read: () => Promise<Unseen[]>) => Promise<Unseen[]>;
}

export interface Cascade {
  readonly members: readonly ScannedObject[];
  /** The claims whose volume can't be read. */
  readonly unseenVolumes: readonly Unseen[];
}

/**
 * All that descends from `root`. Only a whole volume shows its claim and its reclaim policy, so volumes
 * are read as soon as a claim is among them.
 */
export async function readCascade(
  root: ScannedObject,
  { listUsers, share }: Reads,
  inventory: Inventory,
): Promise<Cascade> {
  const { graph, catalog, source, job } = inventory;
  const followed = new Set<string>();
  const unseenVolumes: Unseen[] = [];
  for (;;) {
    const members = graph.descendants([root]);
    const claims = [root, ...members].filter(
      (object) => isKind(object.kind, CLAIM) && !followed.has(objectKey(object)),
    );
    if (claims.length === 0) return { members, unseenVolumes };
    for (const claim of claims) followed.add(objectKey(claim));
    const kind = catalog.get(VOLUME);
    const listing = kind && (await listUsers(kind, undefined));
    const failure = listing?.result;
    if (failure?.status === "complete" || !source.isLive) continue;
    const unseen = await pMap(
      claims,
      (claim) => share(`volume of ${objectKey(claim)}`, () => getVolumeOf(claim, failure, inventory)),
      { concurrency: job.concurrency },
    );
    unseenVolumes.push(...unseen.flat());
  }
}

/** A cluster-scoped object, such as a claim's volume, may own something in any namespace. */
export async function widenToCascade(root: ScannedObject, reads: Reads, inventory: Inventory): Promise<void> {
  const { members } = await readCascade(root, reads, inventory);
  if ([root, ...members].some(({ namespace }) => namespace === undefined)) await inventory.reach.widenAll();
}

/** By a volume's UID, that of its claim among these objects. Not for one that an owner could take from a claim that stays. */
export function reclaimedVolumes(
  objects: readonly ScannedObject[],
  removal: Removal,
  graph: Graph,
): Map<string, string> {
  const volumes = objects.filter(({ kind }) => isKind(kind, VOLUME));
  const uids = new Set(volumes.length === 0 ? [] : objects.map(({ uid }) => uid));
  return new Map(
    volumes.flatMap((volume) => {
      const isOwned = volume.references.some(({ uid }) => uids.has(uid));
      const claims = graph
        .carriersOf(volume)
        .filter((claim) => uids.has(claim.uid) && (!isOwned || removal.takes(claim)));
      return claims.map(({ uid }) => [volume.uid, uid] as const);
    }),
  );
}

/** A claim that can't be listed may descend from the orphan, and take a kept volume along. */
export async function volumesOfUnseenClaims(
  root: ScannedObject,
  { listUsers }: Reads,
  inventory: Inventory,
): Promise<{ kept: LooseEnd[]; unseen: Unseen[] }> {
  const { catalog, graph, source } = inventory;
  const why = whyUnreadable(CLAIM, root.namespace, inventory);
  const kind = catalog.get(VOLUME);
  if (why === undefined || kind === undefined) return { kept: [], unseen: [] };
  const { result } = await listUsers(kind, undefined);
  const kept = graph.ofResource(resourceName(kind)).flatMap((object) => {
    const claim = object.kept ? graph.reclaimedWith(object) : undefined;
    if (claim === undefined || (root.namespace ?? claim.namespace) !== claim.namespace) return [];
    return { object, why: `its claim ${qualifiedName(claim)} can't be listed: ${why}` };
  });
  if (result.status === "complete" || !source.isLive) return { kept, unseen: [] };
  return {
    kept,
    unseen: [
      { what: resourceName(kind), why: result.why, object: root, holds: true, remedy: remedyFor(result) },
    ],
  };
}

/** Without a listing, a bound claim still names its volume. An unbound one shows nothing: binding writes the volume first. */
async function getVolumeOf(
  claim: ScannedObject,
  listing: ReadFailure | undefined,
  inventory: Inventory,
): Promise<Unseen[]> {
  const { source, catalog } = inventory;
  const unseen = (why: string, remedy?: string): Unseen[] => [
    { what: "persistentvolumes", why, object: claim, holds: true, remedy },
  ];
  const kind = catalog.get(VOLUME);
  if (kind === undefined || listing === undefined) return unseen("discovery doesn't offer them");
  const whole = await source.get({
    kind: claim.kind,
    namespace: claim.namespace,
    name: claim.name,
    detail: "full",
  });
  if (whole.status === "failed") return unseen(whole.why, remedyFor(whole));
  const spec = whole.status === "found" ? whole.object.spec : undefined;
  const name = isRecord(spec) ? spec.volumeName : undefined;
  if (typeof name !== "string" || name === "") return unseen(listing.why, remedyFor(listing));
  const volume = await source.get({ kind, name, detail: "full" });
  if (volume.status === "failed") return unseen(volume.why, remedyFor(volume));
  if (volume.status === "found") inventory.record(kind, volume.object);
  return [];
}

function remedyFor(failure: ReadFailure): string {
  if (isExclusion(failure)) return "take persistentvolumes out of --exclude-kinds";
  return failure.forbidden
    ? `grant get and list on persistentvolumes; "kgc rbac" with the same flags prints the roles`
    : "sweep again";
}
