import { valueAt, type Address, type ObjectMeta } from "../model/object.ts";
import type { ClusterWriter, PatchOperation } from "../ports/writer.ts";
import { UNLINKED } from "./annotations.ts";
import type { Owners } from "./owners.ts";
import type { Saved } from "./saved.ts";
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

/** A controller that has just met the object may write to it several times in a row. */
const ATTEMPTS = 8;

/**
 * Gives a live object its owners' new UIDs, and touches nothing else. That is due for one restored ahead of
 * an owner, and for one that outlived its owner, which Kubernetes would otherwise still collect.
 */
export async function relink(saved: Saved, address: Address, context: Context): Promise<Relinking> {
  const failed = (why: string): Relinking => ({
    status: "failed",
    notes: [`it exists, but could not be linked to its owner: ${why}`],
  });
  for (let attempt = 1; ; attempt++) {
    const found = await context.target.get(address);
    if (found.status !== "found")
      return failed(found.status === "failed" ? found.why : "it was deleted again");
    const { operations, notes } = await changesFor(saved, found.object.metadata, context.owners);
    if (operations.length === 0) return { status: "unchanged", notes };
    const { resourceVersion } = found.object.metadata;
    const guard = { op: "test", path: "/metadata/resourceVersion", value: resourceVersion } as const;
    const result = (await context.writer?.patch(address, [guard, ...operations])) ?? { status: "patched" };
    if (result.status === "patched") return { status: "linked", notes };
    if (!("message" in result)) return failed("it was deleted again");
    if (result.status !== "conflict" || attempt === ATTEMPTS) return failed(result.message);
  }
}

export function awaitsLink(saved: Saved, live: ObjectMeta): boolean {
  return valueAt(live.annotations, UNLINKED) === saved.uid;
}

async function changesFor(
  saved: Saved,
  live: ObjectMeta,
  owners: Owners,
): Promise<{ operations: PatchOperation[]; notes: string[] }> {
  const operations: PatchOperation[] = [];
  const setReferences = (value: unknown): number =>
    operations.push({ op: "add", path: "/metadata/ownerReferences", value });
  const current = live.ownerReferences ?? [];
  if (live.uid === saved.uid) {
    const renewed = [];
    for (const reference of current) {
      const link = await owners.resolve(reference, saved);
      renewed.push("uid" in link ? link : reference);
    }
    const isStale = renewed.some(({ uid }, index) => uid !== current[index]?.uid || owners.isPlanned(uid));
    if (isStale) setReferences(renewed);
    return { operations, notes: [] };
  }
  if (!awaitsLink(saved, live)) return { operations, notes: [] };
  const { references, unlinked } = await owners.linksOf(saved);
  const added = references.filter(({ uid }) => !current.some((reference) => reference.uid === uid));
  if (added.length > 0) setReferences([...current, ...added]);
  if (!unlinked.some(({ mayReturn }) => mayReturn)) {
    operations.push({ op: "remove", path: `/metadata/annotations/${UNLINKED.replace("/", "~1")}` });
  }
  return { operations, notes: unlinked.map(({ note }) => note) };
}
