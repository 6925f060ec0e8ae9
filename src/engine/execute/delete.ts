import type { ScannedObject } from "../../model/scanned.ts";
import type { ExternalWriter } from "../../ports/external.ts";
import type { ClusterReader } from "../../ports/reader.ts";
import type { ClusterWriter } from "../../ports/writer.ts";
import type { Permit } from "../../proof/permit.ts";
import type { PlanEntry, Result } from "../plan/planner.ts";
import { recheck, type Checks } from "./recheck.ts";

const MAX_ATTEMPTS = 4;
const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 30_000;

export const STOPPED: Result = { outcome: "skipped", message: "the run stopped first" };

export interface Writers {
  readonly cluster: ClusterWriter;
  /** A server dry run has none: an adapter can't pretend. */
  readonly external: ExternalWriter | undefined;
}

interface Attempt extends Result {
  /** The result stands only if no further attempt is made. */
  readonly again?: { readonly afterMs: number | undefined };
  /** The DELETE got no answer, and the object could not be read afterwards. */
  readonly isInDoubt?: boolean;
  readonly hadNoEffect?: boolean;
}

const STALE: Attempt = {
  outcome: "skipped",
  message:
    "not sent, since what its guards had read was over ten seconds old. Raise --qps, or lower --concurrency",
  hadNoEffect: true,
};

/** Every attempt has a new proof of its own. */
export async function deleteOrphan(planned: PlanEntry, checks: Checks, writers: Writers): Promise<Result> {
  const { source: reader, job } = checks.planner.inventory;
  const { signal, source } = job;
  const hasStopped = (): boolean => signal.aborted;
  let last: Attempt | undefined;
  let doubt: Attempt | undefined;
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    if (last !== undefined) {
      const pause = last.again?.afterMs ?? FIRST_PAUSE_MS * 2 ** (attempt - 1);
      await source.clock.sleep(Math.min(pause, LONGEST_PAUSE_MS), signal);
    }
    if (hasStopped()) break;
    const checked = await recheck(planned, checks);
    if (hasStopped()) break;
    if (checked === "stale") {
      last = STALE;
      continue;
    }
    if ("outcome" in checked) {
      last = checked;
      break;
    }
    planned.suspect = checked.entry.suspect;
    planned.members = checked.entry.members;
    planned.cascade = checked.entry.cascade;
    planned.volumes = checked.entry.volumes;
    last =
      planned.object.external !== undefined
        ? await deleteItem(checked.permit, writers)
        : await deleteObject(planned.object, checked.permit, writers.cluster, reader, doubt);
    if (last.isInDoubt === true) doubt = last;
    if (last.again === undefined) break;
  }
  if (last === undefined || (hasStopped() && last.hadNoEffect === true && doubt === undefined))
    return STOPPED;
  // A later attempt that came to nothing says nothing about an earlier one that got no answer.
  const { outcome, message } = doubt === undefined || hasGone(last) ? last : doubt;
  return { outcome, message };
}

function hasGone({ outcome }: Result): boolean {
  return outcome === "deleted" || outcome === "terminating" || outcome === "gone";
}

async function deleteObject(
  orphan: ScannedObject,
  permit: Permit,
  writer: ClusterWriter,
  reader: ClusterReader,
  doubt: Attempt | undefined,
): Promise<Attempt> {
  const result = await writer.delete(permit);
  switch (result.status) {
    case "deleted":
    case "gone":
      return { outcome: result.status };
    case "terminating":
      return heldBy(result.finalizers);
    case "blocked":
    case "failed":
      return { outcome: result.status, message: result.message };
    case "conflict": {
      const fate = await whatBecameOf(orphan, reader, doubt?.message);
      return typeof fate === "string" ? { outcome: "skipped", message: result.message } : fate;
    }
    case "retry": {
      const again = { afterMs: result.afterMs };
      if (result.hadNoEffect) return { outcome: "failed", message: result.message, again, hadNoEffect: true };
      const unanswered = `its DELETE was not confirmed (${result.message}), and may have taken effect`;
      const fate = await whatBecameOf(orphan, reader, unanswered);
      if (fate === "unreadable") return { outcome: "failed", message: unanswered, again, isInDoubt: true };
      if (fate !== "unchanged") return fate;
      return { outcome: "failed", message: `it is still there after its DELETE: ${result.message}`, again };
    }
  }
}

/** `unanswered` is set where a DELETE of this run may be what changed it. */
async function whatBecameOf(
  orphan: ScannedObject,
  reader: ClusterReader,
  unanswered: string | undefined,
): Promise<Result | "unchanged" | "unreadable"> {
  const { kind, namespace, name } = orphan;
  const result = await reader.get({ kind, namespace, name, detail: "metadata" });
  if (result.status === "failed") return "unreadable";
  if (result.status === "absent") return { outcome: "gone", message: unanswered };
  const { uid, resourceVersion, deletionTimestamp, finalizers = [] } = result.object.metadata;
  if (uid !== orphan.uid) {
    return unanswered === undefined
      ? { outcome: "skipped", message: "it was recreated since it was judged" }
      : { outcome: "gone", message: `${unanswered}. Its name now belongs to another object` };
  }
  if (deletionTimestamp != null && unanswered !== undefined) return heldBy(finalizers);
  return resourceVersion === orphan.resourceVersion
    ? "unchanged"
    : { outcome: "skipped", message: "it changed since it was judged" };
}

function heldBy(finalizers: readonly string[]): Result {
  return {
    outcome: "terminating",
    message: finalizers.length === 0 ? undefined : `held by ${finalizers.join(", ")}`,
  };
}

async function deleteItem(permit: Permit, { external }: Writers): Promise<Attempt> {
  if (external === undefined) return { outcome: "planned" };
  const { status, message } = await external.delete(permit);
  if (status === "retry") {
    return {
      outcome: "waiting",
      message: message ?? "the adapter asks to try again",
      again: { afterMs: undefined },
    };
  }
  return { outcome: status === "absent" ? "gone" : status, message };
}
