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
import type { ListUsers } from "./users.ts";

export interface Cascade {
  readonly members: readonly ScannedObject[];
  /** The claims whose volume can't be read. */
  readonly unseenVolumes: readonly Unseen[];
}

/**
 * All that descends from `root`. Only a whole volume shows its claim and its reclaim policy, so volumes
 * are read as soon as a claim is among them. `readOne` shares the reads that stand in for their listing.
 */
export async function readCascade(
  root: ScannedObject,
  list: ListUsers,
  readOne: (key: string, read: () => Promise<Unseen[]>) => Promise<Unseen[]>,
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
    const listing = kind && (await list(kind, undefined));
    if (listing?.result.status === "complete" || !source.isLive) continue;
    const unseen = await pMap(
      claims,
      (claim) => readOne(`volume of ${objectKey(claim)}`, () => getVolumeOf(claim, inventory)),
      { concurrency: job.concurrency },
    );
    unseenVolumes.push(...unseen.flat());
  }
}

/** The volumes that the claims among these objects take along: by a volume's UID, that of its claim. */
export function reclaimedVolumes(objects: readonly ScannedObject[], graph: Graph): Map<string, string> {
  const claims = new Set(objects.filter(({ kind }) => isKind(kind, CLAIM)).map(({ uid }) => uid));
  const volumes = objects.filter(({ kind }) => isKind(kind, VOLUME));
  return new Map(
    volumes.flatMap((volume) =>
      graph.carriersOf(volume).flatMap(({ uid }) => (claims.has(uid) ? [[volume.uid, uid] as const] : [])),
    ),
  );
}

/** The kept volumes that would go with a claim in the orphan's reach. `why` those claims can't be listed. */
export async function keptVolumesNear(
  root: ScannedObject,
  why: string,
  list: ListUsers,
  { catalog, graph }: Inventory,
): Promise<LooseEnd[]> {
  const kind = catalog.get(VOLUME);
  if (kind === undefined) return [];
  await list(kind, undefined);
  return graph.ofResource(resourceName(kind)).flatMap((object) => {
    const claim = object.kept ? graph.reclaimedWith(object) : undefined;
    if (claim === undefined || (root.namespace ?? claim.namespace) !== claim.namespace) return [];
    return { object, why: `its claim ${qualifiedName(claim)} can't be listed: ${why}` };
  });
}

/** Without a listing, an unbound claim still shows that it has no volume, and a bound one names its own. */
async function getVolumeOf(claim: ScannedObject, inventory: Inventory): Promise<Unseen[]> {
  const { source, catalog } = inventory;
  const unseen = (why: string, remedy?: string): Unseen[] => [
    { what: "persistentvolumes", why, object: claim, holds: true, remedy },
  ];
  const whole = await source.get({
    kind: claim.kind,
    namespace: claim.namespace,
    name: claim.name,
    detail: "full",
  });
  if (whole.status === "failed") return unseen(whole.why, remedyFor(whole));
  const spec = whole.status === "found" ? whole.object.spec : undefined;
  const name = isRecord(spec) ? spec.volumeName : undefined;
  if (typeof name !== "string" || name === "") return [];
  const kind = catalog.get(VOLUME);
  if (kind === undefined) return unseen("discovery doesn't offer them");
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
