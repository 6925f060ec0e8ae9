import type { Keeper, Unseen } from "../../decide/deletion.ts";
import type { BoundUse } from "../../link/uses.ts";
import { resourceName, type Kind } from "../../model/kind.ts";
import { kindsOf, objectKey, type ScannedObject } from "../../model/scanned.ts";
import { isStorageKind } from "../../model/well-known.ts";
import { isExclusion, isWithheld } from "../../read/exclusion.ts";
import type { Inventory } from "../scan/inventory.ts";
import type { Place } from "./listing-pool.ts";
import type { UserListing } from "./user-listings.ts";

export type ListUsers = (kind: Kind, namespace: string | undefined) => Promise<UserListing>;

/** One listing, and the objects whose users it may hold. */
interface Search extends Place {
  /** `isNearEnough`: the users near it will do, where the rest is withheld. */
  readonly objects: { readonly object: ScannedObject; isNearEnough: boolean }[];
}

export interface Usage {
  readonly users: readonly Keeper[];
  readonly unseen: readonly Unseen[];
}

const UNUSED: Usage = { users: [], unseen: [] };
const distinctUses = new WeakMap<readonly BoundUse[], readonly BoundUse[]>();

/** Who uses any of these objects. The users in an `emptied` Namespace go with it, and are not sought. */
export async function usageOf(
  objects: readonly ScannedObject[],
  emptied: ReadonlySet<string>,
  list: ListUsers,
  inventory: Inventory,
): Promise<Usage> {
  const searches = searchesFor(objects, emptied, inventory);
  const found: Usage[] = [];
  // Most listings are complete, and take no further read.
  const search = (each: Search, index: number): Promise<unknown> =>
    list(each.kind, each.namespace).then((listing) =>
      listing.result.status === "complete"
        ? void (found[index] = usageIn(listing, each))
        : searchAround(listing, each, list, inventory).then((usage) => (found[index] = usage)),
    );
  await Promise.all(searches.map(search));
  const down = objects.flatMap((object) =>
    inventory.uses
      .downFor(object.kind)
      .map(({ user, why }): Unseen => ({ what: user, why, object, holds: isStorageKind(object.kind) })),
  );
  if (found.every((each) => each === UNUSED)) return { users: [], unseen: down };
  // A listing that started again hands a user over twice.
  const users = new Map(
    found
      .flatMap((each) => each.users)
      .map((use) => [`${objectKey(use.by)} ${objectKey(use.of)} ${use.field ?? ""}`, use]),
  );
  return { users: [...users.values()], unseen: [...found.flatMap(({ unseen }) => unseen), ...down] };
}

/** The listings that may hold a user of these objects. */
export function searchesFor(
  objects: readonly ScannedObject[],
  emptied: ReadonlySet<string>,
  { uses, graph, coverage }: Inventory,
): Search[] {
  const searches: Search[] = [];
  const places = new Map<string | undefined, Map<Kind, Search>>();
  for (const object of objects) {
    const ways =
      object.twins === undefined
        ? oneForEachSearch(uses.of(object.kind))
        : kindsOf(object).flatMap((each) => uses.of(each));
    const reclaimedWith = graph.reclaimedWith(object);
    for (const { user: kind, isAcross, hasFreeText, template } of ways) {
      // A bound volume serves only its claim, which saves listing every Pod in the cluster.
      const claim = template && kind.namespaced ? reclaimedWith : undefined;
      // Free text may name another namespace, which is worth a listing but not a new right.
      const failure = hasFreeText ? coverage.failureOf(kind) : undefined;
      const isWide = isAcross || (hasFreeText && (failure === undefined || !isWithheld(failure)));
      const namespace = claim?.namespace ?? (isWide ? undefined : object.namespace);
      if (namespace !== undefined && emptied.has(namespace)) continue;
      let kinds = places.get(namespace);
      if (kinds === undefined) places.set(namespace, (kinds = new Map<Kind, Search>()));
      // A right that the scan never tried is not owed, and only the claim's own namespace matters to a volume.
      const isUntried = !isAcross && coverage.resultFor(kind) === undefined;
      const isNearEnough = isUntried || reclaimedWith !== undefined;
      let search = kinds.get(kind);
      const last = search?.objects.at(-1);
      if (search === undefined) {
        kinds.set(kind, (search = { kind, namespace, objects: [{ object, isNearEnough }] }));
        searches.push(search);
      } else if (last?.object === object) last.isNearEnough &&= isNearEnough;
      else search.objects.push({ object, isNearEnough });
    }
  }
  return searches;
}

/** A PodSpec names a Secret in many ways, and all of them take the same listing. */
function oneForEachSearch(uses: readonly BoundUse[]): readonly BoundUse[] {
  if (uses.length <= 1) return uses;
  let distinct = distinctUses.get(uses);
  if (distinct === undefined) {
    const keyOf = ({ user, isAcross, hasFreeText, template }: BoundUse): string =>
      [resourceName(user), isAcross, hasFreeText, template === undefined].join();
    distinctUses.set(uses, (distinct = [...new Map(uses.map((use) => [keyOf(use), use])).values()]));
  }
  return distinct;
}

function usageIn(listing: UserListing, { objects }: Search): Usage {
  const users: Keeper[] = [];
  for (const { object } of objects) addUsers(users, object, listing);
  return users.length === 0 ? UNUSED : { users, unseen: [] };
}

function addUsers(users: Keeper[], object: ScannedObject, listing: UserListing): void {
  for (const { user, field, doubt } of listing.of(object)) users.push({ by: user, of: object, field, doubt });
}

/** For a search whose listing failed. */
async function searchAround(
  listing: UserListing,
  search: Search,
  list: ListUsers,
  inventory: Inventory,
): Promise<Usage> {
  const { kind, namespace } = search;
  // Roles in single namespaces still show the users there: in the object's own, and in each that is swept.
  const isNarrowed = kind.namespaced && namespace === undefined;
  const swept = isNarrowed ? inventory.coverage.namespacesOf(kind) : [];
  const elsewhere = await Promise.all(swept.map((each) => list(kind, each)));
  const users: Keeper[] = [];
  const unseen: Unseen[] = [];
  for (const { object, isNearEnough } of search.objects) {
    const claim = inventory.graph.reclaimedWith(object);
    const home = object.namespace ?? claim?.namespace;
    const near = isNarrowed && home !== undefined ? await list(kind, home) : listing;
    const all = [...new Set([listing, near, ...elsewhere])];
    for (const each of all) addUsers(users, object, each);

    const isEnough = isNearEnough && listing.result.status === "failed" && isWithheld(listing.result);
    const failures = (isEnough ? [near] : all).flatMap(({ result }) =>
      result.status === "failed" ? [result] : [],
    );
    const failure = failures.find((each) => !isWithheld(each)) ?? failures[0];
    if (failure === undefined) continue;
    const what = resourceName(kind);
    const remedy = isExclusion(failure)
      ? `take ${what} out of --exclude-kinds`
      : failure.forbidden
        ? `grant list on ${what}${home === undefined || !kind.namespaced ? "" : ` in ${home}`}`
        : `sweep again${isStorageKind(object.kind) ? "" : `, or do without them by --exclude-kinds ${what}`}`;
    const holds = inventory.source.isLive && (!isWithheld(failure) || isStorageKind(object.kind));
    unseen.push({ what, why: failure.why, object, holds, remedy });
  }
  return { users, unseen };
}
