import type { Surroundings } from "../../decide/deletion.ts";
import { splitSpelling } from "../../link/rules.ts";
import type { GroupKind } from "../../model/kind.ts";
import type { ScannedObject } from "../../model/scanned.ts";
import { CRD, isKind, isKubernetesGroup } from "../../model/well-known.ts";
import { reachableProtectedKinds } from "../../read/plan.ts";
import type { Inventory } from "../scan/inventory.ts";

/** The protected kinds in a deletion's reach, and the kinds of its CRDs, that can't be read. */
export function unreadableKinds(
  root: ScannedObject,
  cascade: readonly ScannedObject[],
  inventory: Inventory,
): Surroundings["unreadable"] {
  const unlisted = reachableProtectedKinds(root.namespace).flatMap((kind) => {
    const why = whyUnreadable(kind, root.namespace, inventory);
    return why === undefined ? [] : { kind, why };
  });
  return [...unlisted, ...unservedKinds([root, ...cascade], inventory)];
}

export function whyUnreadable(
  kind: GroupKind,
  namespace: string | undefined,
  { catalog, coverage, source }: Inventory,
): string | undefined {
  const served = catalog.get(kind);
  const listing = served && coverage.resultFor(served, namespace);
  if (listing !== undefined) return listing.status === "failed" ? listing.why : undefined;
  // Every cluster has Kubernetes' own kinds, so a discovery without one is filtered.
  const isHidden = source.isLive && isKubernetesGroup(kind.group);
  return catalog.outage(kind.group)?.why ?? (isHidden ? "discovery doesn't offer them" : undefined);
}

/** A CRD that serves no version still has its objects, and they go with it. */
function unservedKinds(
  objects: readonly ScannedObject[],
  { catalog, source }: Inventory,
): Surroundings["unreadable"] {
  return objects
    .filter(({ kind }) => source.isLive && isKind(kind, CRD))
    .filter(({ name }) => !catalog.kinds.some(({ plural, group }) => name === `${plural}.${group}`))
    .map(({ name }) => ({
      kind: splitSpelling(name),
      why: "discovery doesn't offer them",
      remedy: `serve a version of the CRD ${name}`,
    }));
}
