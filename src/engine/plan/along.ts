import type { Keeper, Unseen } from "../../decide/deletion.ts";
import { kindsOf, objectKey, type ScannedObject } from "../../model/scanned.ts";
import { isNamespaceKind } from "../../model/well-known.ts";
import type { Inventory } from "../scan/inventory.ts";
import { Removal } from "./removal.ts";
import { usageOf } from "./users.ts";
import { readCascade, reclaimedVolumes, type Reads } from "./volumes.ts";

/** What could go along with an object, and who uses any of it. */
export interface Along {
  readonly members: readonly ScannedObject[];
  /** What surely goes. A member may also stay, for a second owner. */
  readonly removal: Removal;
  /** The UIDs of the volumes that go only if their claim does. */
  readonly reclaimed: ReadonlySet<string>;
  /** Those that don't surely go with it. */
  readonly users: readonly Keeper[];
  readonly unseenUsers: readonly Unseen[];
  readonly unseenVolumes: readonly Unseen[];
}

/** `matters` picks the objects whose users are sought. */
export async function readAlong(
  root: ScannedObject,
  reads: Reads,
  inventory: Inventory,
  matters: (object: ScannedObject) => boolean = () => true,
): Promise<Along> {
  const { members, unseenVolumes } = await readCascade(root, reads, inventory);
  const objects = [root, ...members];
  const sureRemoval = (): Removal =>
    new Removal(inventory, "sure", (each) => objectKey(each) === objectKey(root));
  const emptied = objects.filter((each) => kindsOf(each).some(isNamespaceKind) && sureRemoval().takes(each));
  const { users, unseen: unseenUsers } = await usageOf(
    objects.filter(matters),
    new Set(emptied.map(({ name }) => name)),
    reads.listUsers,
    inventory,
  );
  // After the users' listings, which may show that one has left its owner.
  const removal = sureRemoval();
  const claims = reclaimedVolumes(objects, removal, inventory.graph);
  return {
    members,
    removal,
    reclaimed: new Set(claims.keys()),
    users: users.filter(({ by, of }) => claims.get(of.uid) !== by.uid && !removal.takes(by)),
    unseenUsers,
    unseenVolumes,
  };
}
