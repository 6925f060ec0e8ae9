import pMap from "p-map";
import { messageOf } from "../../model/errors.ts";
import { apiVersionOf, joinApiVersion, type Kind } from "../../model/kind.ts";
import { describe, type ScannedObject } from "../../model/scanned.ts";
import type { KubeObject } from "../../model/object.ts";
import type { BackupStore } from "../../ports/backup.ts";
import type { GetResult } from "../../ports/reader.ts";
import { blindSpotsOf } from "../plan/blind-spots.ts";
import type { Result } from "../plan/planner.ts";
import type { Inventory } from "../scan/inventory.ts";
import { catchUp, CHANGED, isRenewed, sightOf } from "./renewal.ts";

/** Puts an object and its cascade on disk. A result says why its DELETE must not be sent. */
export async function saveBackup(
  root: ScannedObject,
  cascade: readonly ScannedObject[],
  inventory: Inventory,
  store: BackupStore,
): Promise<Result | undefined> {
  if (root.external !== undefined) return undefined;
  const objects: KubeObject[] = [];
  const read = async (object: ScannedObject): Promise<[ScannedObject, GetResult]> => {
    const { kind, namespace, name } = object;
    return [object, await inventory.source.get({ kind, namespace, name, detail: "full", anyVersion: true })];
  };
  const reads = await pMap(isRenewed(root) ? cascade : [root, ...cascade], read, {
    concurrency: inventory.job.concurrency,
  });
  // A root that keeps changing is read last, so that its version is still current at the DELETE.
  if (isRenewed(root)) reads.unshift(await read(root));
  for (const [object, result] of reads) {
    const { kind } = object;
    if (result.status === "failed") {
      return {
        outcome: "failed",
        message: `not sent, since ${describe(object)} can't be read for the backup: ${result.why}`,
      };
    }
    const whole =
      result.status === "found" && result.object.metadata.uid === object.uid ? result.object : undefined;
    if (object === root && result.status === "absent") return { outcome: "gone" };
    if (object === root && (whole === undefined || !isAsJudged(root, whole, inventory))) return CHANGED;
    if (whole === undefined) continue;
    objects.push({ ...whole, apiVersion: versionOf(whole, kind), kind: kind.kind });
  }
  const [object, ...along] = objects;
  const missing = blindSpotsOf([root], inventory).map(
    (what) => `any ${what} that went along, which kgc could not list`,
  );
  try {
    if (object !== undefined) await store.save({ object, cascade: along, missing });
    return undefined;
  } catch (error) {
    return { outcome: "failed", message: `not sent: ${messageOf(error)}` };
  }
}

/** An object comes in its stored version if only that answers, or has all its fields. */
function versionOf(whole: KubeObject, kind: Kind): string {
  const served = kind.versions.map((each) => joinApiVersion(kind.group, each));
  return served.find((each) => each === whole.apiVersion) ?? apiVersionOf(kind);
}

/** The version that is saved is the one that is deleted. */
function isAsJudged(root: ScannedObject, whole: KubeObject, inventory: Inventory): boolean {
  if (whole.metadata.resourceVersion === root.resourceVersion) return true;
  // In another API version, a field that a rule reads may have another name.
  if (!isRenewed(root) || versionOf(whole, root.kind) !== apiVersionOf(root.kind)) return false;
  return catchUp(root, sightOf(root.kind, whole, root.uid, inventory));
}
