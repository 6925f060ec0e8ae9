import type { Keeper, Unseen } from "../../decide/deletion.ts";
import { kindKey, resourceName, type Kind } from "../../model/kind.ts";
import { kindsOf, objectKey, type ScannedObject } from "../../model/scanned.ts";
import { isStorageKind } from "../../model/well-known.ts";
import { isExclusion, isWithheld } from "../../read/exclusion.ts";
import type { Inventory } from "../scan/inventory.ts";
import type { UserListing } from "./user-listings.ts";

export type ListUsers = (kind: Kind, namespace: string | undefined) => Promise<UserListing>;

/** One listing, and the objects whose users it may hold. */
interface Search {
  readonly kind: Kind;
  readonly namespace: string | undefined;
  /** With whether the users near it are enough, where the rest is withheld. */
  readonly objects: Map<ScannedObject, boolean>;
}

export interface Usage {
  readonly users: readonly Keeper[];
  readonly unseen: readonly Unseen[];
}

/** Who uses any of these objects. The users in an `emptied` Namespace go with it, and are not sought. */
export async function usageOf(
  objects: readonly ScannedObject[],
  emptied: ReadonlySet<string>,
  list: ListUsers,
  inventory: Inventory,
): Promise<Usage> {
  const found = await Promise.all(
    searchesFor(objects, emptied, inventory).map((search) => runSearch(search, list, inventory)),
  );
  const down = objects.flatMap((object) =>
    inventory.uses
      .downFor(object.kind)
      .map(({ user, why }): Unseen => ({ what: user, why, object, holds: isStorageKind(object.kind) })),
  );
  // A listing that started again hands a user over twice.
  const users = new Map(
    found
      .flatMap((each) => each.users)
      .map((use) => [`${objectKey(use.by)} ${objectKey(use.of)} ${use.field ?? ""}`, use]),
  );
  return { users: [...users.values()], unseen: [...found.flatMap(({ unseen }) => unseen), ...down] };
}

function searchesFor(
  objects: readonly ScannedObject[],
  emptied: ReadonlySet<string>,
  { uses, graph, coverage }: Inventory,
): Search[] {
  const searches = new Map<string, Search>();
  for (const object of objects) {
    for (const { user: kind, isAcross, hasFreeText, template } of kindsOf(object).flatMap((each) =>
      uses.of(each),
    )) {
      // A bound volume serves only its claim, which saves listing every Pod in the cluster.
      const claim = template && kind.namespaced ? graph.reclaimedWith(object) : undefined;
      // Free text may name another namespace, which is worth a listing but not a new right.
      const failure = coverage.failureOf(kind);
      const isWide = isAcross || (hasFreeText && (failure === undefined || !isWithheld(failure)));
      const namespace = claim?.namespace ?? (isWide ? undefined : object.namespace);
      if (namespace !== undefined && emptied.has(namespace)) continue;
      const key = `${kindKey(kind)}/${namespace ?? ""}`;
      const search = searches.get(key) ?? { kind, namespace, objects: new Map<ScannedObject, boolean>() };
      searches.set(key, search);
      // A right that the scan never tried is not owed, and only the claim's own namespace matters to a volume.
      const isUntried = !isAcross && coverage.resultFor(kind) === undefined;
      const isNearEnough = isUntried || graph.reclaimedWith(object) !== undefined;
      search.objects.set(object, isNearEnough && (search.objects.get(object) ?? true));
    }
  }
  return [...searches.values()];
}

async function runSearch(search: Search, list: ListUsers, inventory: Inventory): Promise<Usage> {
  const { kind, namespace } = search;
  const listing = await list(kind, namespace);
  // Roles in single namespaces still show the users there: in the object's own, and in each that is swept.
  const isNarrowed = listing.result.status === "failed" && kind.namespaced && namespace === undefined;
  const swept = isNarrowed ? inventory.coverage.namespacesOf(kind) : [];
  const elsewhere = await Promise.all(swept.map((each) => list(kind, each)));
  const users: Keeper[] = [];
  const unseen: Unseen[] = [];
  for (const [object, isNearEnough] of search.objects) {
    const claim = inventory.graph.reclaimedWith(object);
    const home = object.namespace ?? claim?.namespace;
    const near = isNarrowed && home !== undefined ? await list(kind, home) : listing;
    const all = [...new Set([listing, near, ...elsewhere])];
    for (const { user, field, doubt } of all.flatMap((each) => each.of(object)))
      users.push({ by: user, of: object, field, doubt });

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
