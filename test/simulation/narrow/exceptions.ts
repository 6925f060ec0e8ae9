import type { OwnerReference } from "../../../src/model/object.ts";
import type { MemoryCluster } from "../memory/cluster.ts";
import { ITEM } from "../memory/kinds.ts";
import type { Thing } from "../memory/thing.ts";

/**
 * Takes out of the cluster the two things that a scan of these namespaces is known not to see, so that all
 * the rest can be compared exactly. Returns how many links that took.
 */
export function removeExceptions(cluster: MemoryCluster, namespaces: readonly string[]): number {
  const isAway = ({ namespace }: Thing) => namespace !== undefined && !namespaces.includes(namespace);
  const bearers = (uid: string) => cluster.world.filter((each) => each.uid === uid && each.kind !== ITEM);
  let removed = 0;
  for (const thing of cluster.world) {
    // Kubernetes seeks such an owner in the child's own namespace, so the child is in no cascade of the scan's.
    const isFromAway = ({ uid }: OwnerReference) =>
      isAway(thing) && bearers(uid).some((owner) => owner.namespace !== undefined && !isAway(owner));
    const isUnderAnotherKindAway = ({ uid, kind }: OwnerReference) =>
      !isAway(thing) &&
      bearers(uid).some((owner) => isAway(owner) && owner.kind.kind.toLowerCase() !== kind.toLowerCase());
    const owners = thing.owners.filter((each) => !isFromAway(each) && !isUnderAnotherKindAway(each));
    removed += thing.owners.length - owners.length;
    if (owners.length < thing.owners.length) cluster.update(thing, { owners });
  }
  return removed;
}
