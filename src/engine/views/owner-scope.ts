import type { OwnerId } from "../../model/owner.ts";
import type { Inventory } from "../scan/inventory.ts";

/**
 * A link to a kind that discovery lacks takes its dependent's namespace, though the owner may be a Node.
 * This gives an owner's namespace, or none where anything shows it to be cluster-scoped.
 */
export function ownerNamespaces(
  owners: readonly OwnerId[],
  { catalog, job: { source } }: Inventory,
): (owner: OwnerId) => string | undefined {
  const homes = new Map<string, Set<string | undefined>>();
  for (const id of owners) {
    if (id.uid !== undefined)
      homes.set(id.uid, (homes.get(id.uid) ?? new Set<string | undefined>()).add(id.namespace));
  }
  return ({ group = "", kind, namespace, uid, source: home }) => {
    const isNamespaced =
      catalog.of(home).get({ group, kind })?.namespaced ?? source.reader.isNamespaced?.({ group, kind });
    if (isNamespaced !== undefined) return isNamespaced ? namespace : undefined;
    // Only a cluster-scoped object owns in two namespaces.
    return uid !== undefined && homes.get(uid)?.size !== 1 ? undefined : namespace;
  };
}
