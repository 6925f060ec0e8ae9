import type { World } from "../memory/cluster.ts";
import { isCompanion } from "../memory/companions.ts";
import { apiVersion, CRD, isReadOnly, NAMESPACE } from "../memory/kinds.ts";
import type { Thing } from "../memory/thing.ts";
import { isInside, mayAccompany } from "./cascade.ts";
import { isMisscoped, isNamedBy, referencesOf, servingOf } from "./links.ts";

/**
 * What goes with a deletion, as against what its guards cover: a child stays while it has an owner that stays.
 * `truly` is Kubernetes. A count lies between `at least` and `at most`. `surely` leaves out a child with a second
 * owner that the scan lacks, since kgc keeps what that uses: the owner may be newer than the scan.
 */
export type Certainty = "surely" | "at least" | "truly" | "at most";

function isCollected(child: Thing, going: readonly Thing[], world: World, certainty: Certainty): boolean {
  if (!child.owners.some(({ uid }) => going.some((each) => each.uid === uid))) return false;
  return referencesOf(child).every((link, index) => {
    const { kind } = link;
    const isFollowed =
      kind !== undefined && child.owners[index]?.apiVersion === apiVersion(kind) && !isMisscoped(link);
    if (!isFollowed) return certainty === "at most";
    const owner = world.find((each) => each.uid === link.uid && isNamedBy(link, each));
    if (certainty !== "at most" && owner?.finalizers.includes("orphan")) return false;
    // A terminating owner may finish at any moment.
    if (certainty === "at most" && owner?.terminating) return true;
    if (certainty === "truly" || certainty === "at most") return owner === undefined || going.includes(owner);
    if (link.isInLowerCase || servingOf(kind, world) !== "served") return false;
    return owner
      ? going.includes(owner)
      : certainty === "at least" && !world.some((each) => each.uid === link.uid || isNamedBy(link, each));
  });
}

export interface Fate {
  readonly certainty: Certainty;
  /** Objects that are gone already. They own nothing, but may link a root to what is left of its cascade. */
  readonly ghosts?: readonly Thing[];
  /** An object that lingers takes nothing along. */
  readonly lingers?: (thing: Thing) => boolean;
}

/** The roots, and all that goes with them. */
export function goneWith(roots: readonly Thing[], world: World, fate: Fate): Thing[] {
  const { certainty, ghosts = [], lingers = () => false } = fate;
  const accompanies = certainty === "at most" ? mayAccompany : isCompanion;
  const going = roots.filter((root) => !lingers(root));
  const goes = (child: Thing) =>
    going.some((parent) => accompanies(child, parent)) ||
    (going.some((parent) => isInside(child, parent)) &&
      (certainty === "at most" || !isReadOnly(child.kind))) ||
    isCollected(child, going, world, certainty);
  for (let known = 0; known < going.length;) {
    known = going.length;
    for (const child of [...world, ...ghosts])
      if (!going.includes(child) && !lingers(child) && goes(child)) going.push(child);
  }
  return going;
}

export const hasFinalizer = ({ finalizers }: Thing): boolean => finalizers.length > 0;

/** On a real server a Namespace and a CRD have a finalizer too. */
export const mayLinger = (thing: Thing): boolean =>
  hasFinalizer(thing) || thing.kind === NAMESPACE || thing.kind === CRD;
