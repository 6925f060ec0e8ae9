import type { Address, KubeObject } from "../model/object.ts";
import type { Detail } from "../ports/reader.ts";
import type { ClusterWriter, PatchOperation } from "../ports/writer.ts";
import type { Target } from "./target.ts";

export interface Change {
  readonly operations: readonly PatchOperation[];
}

export type Amended<T> =
  | { readonly status: "unchanged" | "patched"; readonly change: T }
  | { readonly status: "failed"; readonly why: string; readonly change?: T };

interface Request<T> {
  readonly address: Address;
  readonly detail?: Detail;
  /** The object as it was just seen, which saves the first read. */
  readonly seen?: KubeObject | undefined;
  readonly changeFor: (live: KubeObject) => T | Promise<T>;
}

/** A controller that has just met the object may write to it several times in a row. */
const ATTEMPTS = 8;

/** Patches a live object only as it was read, and starts again if someone else wrote first. */
export async function amend<T extends Change>(
  { target, writer }: { readonly target: Target; readonly writer: ClusterWriter | undefined },
  { address, detail, seen, changeFor }: Request<T>,
): Promise<Amended<T>> {
  const gone = "it was deleted again";
  for (let attempt = 1; ; attempt++) {
    let live = attempt === 1 ? seen : undefined;
    if (live === undefined) {
      const found = await target.get(address, detail);
      if (found.status !== "found")
        return { status: "failed", why: found.status === "failed" ? found.why : gone };
      live = found.object;
    }
    const change = await changeFor(live);
    if (change.operations.length === 0) return { status: "unchanged", change };
    const guard = {
      op: "test",
      path: "/metadata/resourceVersion",
      value: live.metadata.resourceVersion,
    } as const;
    const result = (await writer?.patch(address, [guard, ...change.operations])) ?? { status: "patched" };
    if (result.status === "patched") return { status: "patched", change };
    if (!("message" in result)) return { status: "failed", why: gone, change };
    if (result.status !== "conflict" || attempt === ATTEMPTS)
      return { status: "failed", why: result.message, change };
  }
}
