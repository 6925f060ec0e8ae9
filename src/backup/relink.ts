import { valueAt, type Address, type ObjectMeta, type OwnerReference } from "../model/object.ts";
import type { ClusterWriter, PatchOperation } from "../ports/writer.ts";
import { amend, type Change } from "./amend.ts";
import { UNLINKED } from "./annotations.ts";
import type { Owners } from "./owners.ts";
import { fieldAt, type Saved } from "./saved.ts";
import type { Target } from "./target.ts";

export interface Relinking {
  readonly status: "unchanged" | "linked" | "failed";
  readonly notes: readonly string[];
}

interface Context {
  readonly target: Target;
  readonly owners: Owners;
  readonly writer: ClusterWriter | undefined;
}

interface Links extends Change {
  readonly notes: readonly string[];
  /** The object is safe without this change. */
  readonly isOptional?: boolean;
}

/**
 * Gives a live object its owners' new UIDs, and touches nothing else. That is due for one restored ahead of
 * an owner, and for one that outlived its owner, which Kubernetes would otherwise still collect.
 */
export async function relink(saved: Saved, address: Address, context: Context): Promise<Relinking> {
  const result = await amend(context, {
    address,
    changeFor: ({ metadata }) =>
      metadata.uid === saved.uid
        ? survivorLinks(saved, metadata, context.owners)
        : awaitedLinks(saved, metadata, context.owners),
  });
  if (result.status !== "failed") {
    return { status: result.status === "patched" ? "linked" : "unchanged", notes: result.change.notes };
  }
  return {
    status: result.change?.isOptional === true ? "unchanged" : "failed",
    notes: [`it exists, but could not be linked to its owner: ${result.why}`],
  };
}

export function awaitsLink(saved: Saved, live: ObjectMeta): boolean {
  return valueAt(live.annotations, UNLINKED) === saved.uid;
}

function setReferences(value: readonly OwnerReference[]): PatchOperation {
  return { op: "add", path: "/metadata/ownerReferences", value };
}

async function survivorLinks(saved: Saved, live: ObjectMeta, owners: Owners): Promise<Links> {
  const current = live.ownerReferences ?? [];
  const renewed: OwnerReference[] = [];
  for (const reference of current) {
    const link = await owners.resolve(reference, saved);
    renewed.push("uid" in link ? link : reference);
  }
  const isStale = renewed.some(({ uid }, index) => uid !== current[index]?.uid || owners.isPlanned(uid));
  // Kubernetes takes a dead owner off an object that has a live one. An object with no owner left was set free.
  const dropped = current.length === 0 ? [] : saved.owners.filter(({ uid }) => owners.isNew(uid));
  const isController = (reference: OwnerReference): boolean => fieldAt(reference, "controller") === true;
  for (const reference of dropped) {
    const link = await owners.resolve(reference, saved);
    if (!("uid" in link) || renewed.some(({ uid }) => uid === link.uid)) continue;
    if (!isController(link) || !renewed.some(isController)) renewed.push(link);
  }
  const isChanged = isStale || renewed.length > current.length;
  return { operations: isChanged ? [setReferences(renewed)] : [], notes: [], isOptional: !isStale };
}

async function awaitedLinks(saved: Saved, live: ObjectMeta, owners: Owners): Promise<Links> {
  const operations: PatchOperation[] = [];
  if (!awaitsLink(saved, live)) return { operations, notes: [] };
  const current = live.ownerReferences ?? [];
  const { references, unlinked } = await owners.linksOf(saved);
  const added = references.filter(({ uid }) => !current.some((reference) => reference.uid === uid));
  if (added.length > 0) operations.push(setReferences([...current, ...added]));
  if (!unlinked.some(({ mayReturn }) => mayReturn)) {
    operations.push({ op: "remove", path: `/metadata/annotations/${UNLINKED.replace("/", "~1")}` });
  }
  return { operations, notes: unlinked.map(({ note }) => note) };
}
