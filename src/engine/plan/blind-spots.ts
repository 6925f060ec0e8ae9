import { patternCovering } from "../../model/group-pattern.ts";
import { joinApiVersion, resourceName, type Kind } from "../../model/kind.ts";
import { homeNamespaces, type ScannedObject } from "../../model/scanned.ts";
import { counted } from "../../model/text.ts";
import type { ReadFailure } from "../../ports/reader.ts";
import { isWithheld } from "../../read/exclusion.ts";
import type { Inventory } from "../scan/inventory.ts";
import type { PlanEntry } from "./entry.ts";

const NAMED = 5;

export interface Unlisted {
  readonly kind: Kind;
  readonly namespace: string | undefined;
  readonly failure: ReadFailure;
}

/** The listings that did not complete, of the places that deleting `root` could reach. */
export function unlistedNear(
  root: ScannedObject,
  cascade: readonly ScannedObject[],
  { coverage }: Inventory,
): Unlisted[] {
  const kinds = coverage.kindsWithFailures();
  if (root.external !== undefined || kinds.length === 0) return [];
  const known = [root, ...cascade].flatMap(homeNamespaces);
  // A cluster-scoped object may own something in any namespace, and a failed listing is what would hide that.
  const isWide = [root, ...cascade].some(({ namespace }) => namespace === undefined);
  const placesOf = (kind: Kind): (string | undefined)[] =>
    isWide ? [undefined, ...new Set([...known, ...coverage.namespacesOf(kind)])] : [root.namespace];
  return kinds.flatMap((kind) =>
    placesOf(kind).flatMap((namespace) => {
      const failure =
        kind.namespaced || namespace === undefined ? coverage.failureOf(kind, namespace) : undefined;
      return failure === undefined ? [] : { kind, namespace, failure };
    }),
  );
}

/** Those that the operator did not choose to withhold. Each holds the deletion. */
export function failedNear(
  root: ScannedObject,
  cascade: readonly ScannedObject[],
  inventory: Inventory,
): Unlisted[] {
  if (!inventory.source.isLive) return [];
  return unlistedNear(root, cascade, inventory).filter(({ failure }) => !isWithheld(failure));
}

/** The kinds and APIs whose objects could go along with these roots unseen. */
export function blindSpotsOf(roots: readonly ScannedObject[], inventory: Inventory): string[] {
  const inCluster = roots.filter(({ external }) => external === undefined);
  if (inCluster.length === 0) return [];
  const nameOf = (kind: Kind): string =>
    patternCovering(kind.group, inventory.job.policy.excludedKinds) ?? resourceName(kind);
  const oneOfEachPlace = new Map(inCluster.map((root) => [root.namespace, root])).values();
  const kinds = [...oneOfEachPlace].flatMap((root) =>
    unlistedNear(root, [], inventory).map(({ kind }) => nameOf(kind)),
  );
  const down = inventory.catalog.unavailable.map(
    ({ group, version }) => `objects of ${joinApiVersion(group, version)}`,
  );
  return [...new Set(kinds.sort()), ...down];
}

export function warnOfBlindSpots(planned: readonly PlanEntry[], inventory: Inventory): void {
  const blindSpots = blindSpotsOf(
    planned.map(({ object }) => object),
    inventory,
  );
  if (blindSpots.length > 0) {
    inventory.warn(
      `Not seen: ${someOf(blindSpots)}. Any that go along with these deletions are not guarded, counted or backed up.`,
    );
  }
  const users = new Set(planned.flatMap(({ unseenUsers }) => unseenUsers.map(({ what }) => what)));
  if (users.size > 0)
    inventory.warn(
      `Not checked for use: ${someOf([...users].sort())}. One that kgc can't list may use what it deletes.`,
    );
}

function someOf(kinds: readonly string[]): string {
  const others = kinds.length > NAMED ? ` and ${counted(kinds.length - NAMED, "more kind")}` : "";
  return kinds.slice(0, NAMED).join(", ") + others;
}
