import type { Kind } from "../../model/kind.ts";
import { kindsOf, type ScannedObject } from "../../model/scanned.ts";
import { API_SERVICE, CRD, isKind } from "../../model/well-known.ts";
import type { Inventory } from "../scan/inventory.ts";
import { NO_USERS, type UserListings } from "./user-listings.ts";
import type { ListUsers } from "./users.ts";

/** The API server registers an APIService for each of its own group versions, and none of those has a Service. */
const NOT_LOCAL = "!kube-aggregator.kubernetes.io/automanaged";

/**
 * The listings of an advisory finding's users. They leave out what is large and rarely holds one: the CRDs, the
 * local APIServices, and the other namespaces that only a config's free text could reach from.
 */
export function usersForAdvice(root: ScannedObject, listings: UserListings, inventory: Inventory): ListUsers {
  const { graph, uses } = inventory;
  const isUsedAcross = (user: Kind): boolean => {
    const kinds = new Set([root, ...graph.descendants([root])].flatMap(kindsOf));
    return uses.by(user).some(({ isAcross, used }) => isAcross && kinds.has(used));
  };
  return (kind, namespace) => {
    if (isKind(kind, CRD)) return Promise.resolve(NO_USERS);
    if (isKind(kind, API_SERVICE)) return listings.known(kind, undefined, NOT_LOCAL);
    const isNear = namespace === undefined && kind.namespaced && !isUsedAcross(kind);
    return listings.known(kind, isNear ? root.namespace : namespace);
  };
}
