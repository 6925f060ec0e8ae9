import type { OwnerReference } from "../../../src/model/object.ts";
import type { Report } from "../../../src/model/report.ts";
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

type Answer = Pick<Report, "warnings"> | string;

/** A narrow scan needn't warn of a slip that only other namespaces show, in a rule that judges nothing in its own. */
export function lessSlipsElsewhere(whole: Answer, narrow: Answer, sweep: Report | string): Answer {
  if (typeof whole === "string" || typeof narrow === "string" || typeof sweep === "string") return whole;
  const idle = sweep.rules.filter(({ owned, orphaned, unknown }) => owned + orphaned + unknown === 0);
  const untold = idle
    .map(({ id }) => `The rule ${id} may be misspelt`)
    .filter((start) => !narrow.warnings.some((warning) => warning.startsWith(start)));
  const isOwed = (warning: string) => !untold.some((start) => warning.startsWith(start));
  return { ...whole, warnings: whole.warnings.filter(isOwed) };
}
