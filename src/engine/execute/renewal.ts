import { isDeepStrictEqual } from "node:util";
import { digestOfOwners } from "../../decide/grace-guard.ts";
import { Graph } from "../../model/graph.ts";
import type { Kind } from "../../model/kind.ts";
import type { KubeObject } from "../../model/object.ts";
import { kindsOf, type ScannedObject } from "../../model/scanned.ts";
import { isStorageKind } from "../../model/well-known.ts";
import type { PlanEntry, Result } from "../plan/entry.ts";
import type { Inventory } from "../scan/inventory.ts";

// An orphan that something keeps writing to, such as a Lease, never has the resourceVersion of the scan.

/** Another attempt reads the object again, and judges that. */
export const CHANGED: Result = { outcome: "skipped", message: "it changed since it was judged" };
export const RECREATED: Result = { outcome: "skipped", message: "it was recreated since it was judged" };

/** A sight that one deletion has to itself. It is not in the graph, so its version may move on. */
export interface Renewed extends ScannedObject {
  readonly isRenewed: true;
  resourceVersion: string;
}

export function isRenewed(object: ScannedObject): object is Renewed {
  return "isRenewed" in object;
}

/** The object as it is now, under each of its kinds, and as whole as their rules need. */
export async function readAgain(object: ScannedObject, inventory: Inventory): Promise<Renewed | Result> {
  const { namespace, name } = object;
  const sights = new Graph();
  const versions = new Set<string | undefined>();
  for (const kind of [...kindsOf(object), ...kindsMissingFrom(object, inventory)]) {
    const result = await inventory.source.get({ kind, namespace, name, detail: inventory.detailOf(kind) });
    if (result.status === "absent") return sights.size === 0 ? { outcome: "gone" } : CHANGED;
    if (result.status === "failed") {
      const message = `it changed, and can't be read again: ${result.why}`;
      return { outcome: "waiting", message, isUnread: true };
    }
    if (result.object.metadata.uid !== object.uid) return RECREATED;
    versions.add(result.object.metadata.resourceVersion);
    sights.put(sightOf(kind, result.object, object.uid, inventory));
  }
  const sight = sights.known(object);
  return sight === undefined || versions.size > 1 ? CHANGED : { ...sight, isRenewed: true };
}

/** A listing since the scan may have shown it under a second kind, with that kind's rules. */
export function kindsMissingFrom(sight: ScannedObject, { graph }: Inventory): Kind[] {
  const own = kindsOf(sight);
  return kindsOf(graph.known(sight) ?? sight).filter((kind) => !own.includes(kind));
}

export function sightOf(kind: Kind, manifest: KubeObject, uid: string, inventory: Inventory): ScannedObject {
  inventory.slips.note(kind, manifest);
  return inventory.trimmer.make(kind, manifest, uid, inventory.rulesOf(kind));
}

/**
 * Takes the later sight's resourceVersion, if it differs in nothing else that kgc remembers.
 * No rule or guard can then tell the two apart, so the slow work on the earlier one stands.
 * Not so for storage, where any write may be the trace of a new user.
 */
export function catchUp(object: Renewed, later: ScannedObject): boolean {
  const { resourceVersion } = later;
  if (isStorageKind(object.kind) && resourceVersion !== object.resourceVersion) return false;
  if (!isDeepStrictEqual({ ...object, resourceVersion }, { ...later, isRenewed: true })) return false;
  object.resourceVersion = resourceVersion;
  return true;
}

/** The plan's order, its limits and a yes were all for that rule and those owners. */
export function hasSameGrounds(now: PlanEntry, before: PlanEntry): boolean {
  const groundsOf = ({ status, suspect }: PlanEntry): string[] => [
    status.id,
    ...suspect.groups.map((group) => `${group.status.id} ${digestOfOwners([group])}`).sort(),
  ];
  return isDeepStrictEqual(groundsOf(now), groundsOf(before));
}
