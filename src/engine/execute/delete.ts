import { UNCONFIRMED } from "../../model/policy.ts";
import type { ScannedObject } from "../../model/scanned.ts";
import { isStorageKind } from "../../model/well-known.ts";
import type { ExternalWriter } from "../../ports/external.ts";
import type { ClusterReader } from "../../ports/reader.ts";
import type { ClusterWriter } from "../../ports/writer.ts";
import type { Permit } from "../../proof/permit.ts";
import { RECENT_MS } from "../../read/cache.ts";
import type { PlanEntry, Result } from "../plan/planner.ts";
import { waitForFinalizer } from "../plan/unfinalized.ts";
import type { Inventory } from "../scan/inventory.ts";
import { recheck, type Checks } from "./recheck.ts";
import { catchUp, CHANGED, hasSameGrounds, isRenewed, readAgain, RECREATED } from "./renewal.ts";
import { MAX_MISSES } from "./waves.ts";

/** The further attempts, by their cause. client-go too follows a `Retry-After` ten times. */
const RETRIES = { throttling: 10, change: 7, fault: 3, throttledRead: 1, lateness: MAX_MISSES };
const FIRST_PAUSE_MS = 250;
const LONGEST_BACK_OFF_MS = 4000;

/** Deletions share a read for that long, so one that ran out of retries would call them all off. */
const AFTER_SHARED_READS = { cause: "throttledRead", afterMs: RECENT_MS + FIRST_PAUSE_MS } as const;

export const STOPPED: Result = { outcome: "skipped", message: "the run stopped first" };

export interface Writers {
  readonly cluster: ClusterWriter;
  /** A server dry run has none: an adapter can't pretend. */
  readonly external: ExternalWriter | undefined;
}

interface Attempt extends Result {
  /** The result stands only if no further attempt is made. */
  readonly again?: { readonly cause: keyof typeof RETRIES; readonly afterMs?: number | undefined };
  /** The DELETE got no answer, and the object could not be read afterwards. */
  readonly isInDoubt?: boolean;
  readonly hadNoEffect?: boolean;
  /** The request was neither confirmed nor refused. */
  readonly mayTakeEffect?: boolean;
}

const STALE: Attempt = {
  outcome: "skipped",
  message:
    "not sent, since what its guards had read was over ten seconds old. Raise --qps, or lower --concurrency",
  hadNoEffect: true,
  again: { cause: "fault" },
};
const RESTLESS: Result = {
  outcome: "skipped",
  message: `it changed since it was judged, in each of ${RETRIES.change + 1} attempts. Stop what writes to it`,
};
const ADOPTED: Result = {
  outcome: "skipped",
  message: "it changed since it was judged, and now has another owner or rule",
};
const GROWN: Result = { outcome: "skipped", message: "what goes with it has grown past --max-cascade" };

/** Every attempt has a new proof of its own. */
export async function deleteOrphan(planned: PlanEntry, checks: Checks, writers: Writers): Promise<Result> {
  const { signal, source } = checks.planner.inventory.job;
  const retries = { ...RETRIES };
  let last: Attempt | undefined;
  let doubt: Attempt | undefined;
  for (let pause = FIRST_PAUSE_MS; !signal.aborted;) {
    const attempt = await attemptOn(planned, checks, writers, last, doubt);
    if (attempt === STOPPED) break;
    last = isThrottledRead(attempt) ? { ...attempt, again: AFTER_SHARED_READS } : attempt;
    if (last.isInDoubt === true) doubt = last;
    const cause = last === CHANGED ? "change" : last.again?.cause;
    if (cause === undefined) break;
    if (retries[cause]-- === 0) {
      if (cause === "change") last = RESTLESS;
      break;
    }
    // An object that has just changed is as far from its next change as it gets.
    if (cause === "change" || cause === "lateness") continue;
    await source.clock.sleep(last.again?.afterMs ?? pause, signal);
    pause = Math.min(pause * 2, LONGEST_BACK_OFF_MS);
  }
  if (last === undefined || (signal.aborted && last.hadNoEffect === true && doubt === undefined))
    return STOPPED;
  if (last.outcome === "gone" && planned.mayGoYet === true && !last.message?.includes(UNCONFIRMED))
    return { outcome: "gone", message: `an earlier attempt to delete it ${UNCONFIRMED}` };
  // A later attempt that came to nothing says nothing about an earlier one that got no answer.
  const { outcome, message, isUnread, isOwned } = doubt === undefined || hasGone(last) ? last : doubt;
  return { outcome, message, ...(isUnread === true && { isUnread }), ...(isOwned === true && { isOwned }) };
}

async function attemptOn(
  planned: PlanEntry,
  checks: Checks,
  writers: Writers,
  last: Attempt | undefined,
  doubt: Attempt | undefined,
): Promise<Attempt> {
  const { inventory } = checks.planner;
  const refusal = last === CHANGED ? await renew(planned, inventory) : undefined;
  if (refusal !== undefined) return refusal;
  const checked = await recheck(planned, withLateRead(planned.object, checks));
  if (inventory.job.signal.aborted) return STOPPED;
  if (checked === "stale") return STALE;
  if ("outcome" in checked) return checked;
  const { entry, permit } = checked;
  if (isRenewed(planned.object) && !hasSameGrounds(entry, planned)) return ADOPTED;
  if (entry.members.length > (planned.maxMembers ?? Infinity)) return GROWN;
  planned.suspect = entry.suspect;
  planned.members = entry.members;
  planned.cascade = entry.cascade;
  planned.volumes = entry.volumes;
  const sent = await (planned.object.external !== undefined
    ? deleteItem(permit, writers)
    : deleteObject(planned.object, permit, writers.cluster, inventory.source, doubt));
  if (sent.mayTakeEffect === true) planned.mayGoYet = true;
  // A DELETE that waited out its shared listing's second, as behind `--qps`, met no fault.
  const wasUnsent = sent.hadNoEffect === true && sent.again?.afterMs === undefined;
  if (!wasUnsent || inventory.job.source.clock.monotonic() < checked.sharedUntil) return sent;
  checks.together?.turn.missed();
  return { ...sent, again: { cause: "lateness" } };
}

/** Puts a new sight in the entry, and asks what only a plan asks. The check before the DELETE asks the rest. */
async function renew(planned: PlanEntry, inventory: Inventory): Promise<Result | undefined> {
  if (planned.changedAt === undefined || isStorageKind(planned.object.kind))
    planned.changedAt = inventory.job.source.clock.monotonic();
  const sight = await readAgain(planned.object, inventory);
  if ("outcome" in sight) return sight;
  planned.object = sight;
  if (!inventory.scope.includes(sight))
    return { outcome: "skipped", message: "no longer due: it changed, and the selector now leaves it out" };
  return waitForFinalizer([sight], inventory);
}

/** An object that has changed once will change again, so it is read once more after its guards' reads. */
function withLateRead(object: ScannedObject, checks: Checks): Checks {
  if (!isRenewed(object)) return checks;
  const prepare: Checks["prepare"] = async (...question) => {
    const sight = await readAgain(object, checks.planner.inventory);
    if ("outcome" in sight) return sight;
    return catchUp(object, sight) ? checks.prepare(...question) : CHANGED;
  };
  // A wait for a wave would age that read.
  return { ...checks, prepare, together: undefined };
}

function isThrottledRead({ isUnread, message = "" }: Attempt): boolean {
  return isUnread === true && /: 429\b/.test(message);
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
      const isThrottled = result.hadNoEffect === true || result.afterMs !== undefined;
      const again = { cause: isThrottled ? "throttling" : "fault", afterMs: result.afterMs } as const;
      if (result.hadNoEffect) return { outcome: "failed", message: result.message, again, hadNoEffect: true };
      const unanswered = `its DELETE was not confirmed (${result.message}), and ${UNCONFIRMED}`;
      const fate = await whatBecameOf(orphan, reader, unanswered);
      if (typeof fate !== "string") return fate;
      const isInDoubt = fate === "unreadable";
      const message = isInDoubt ? unanswered : `it is still there after its DELETE: ${result.message}`;
      return { outcome: "failed", message, again, isInDoubt, mayTakeEffect: true };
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
      ? RECREATED
      : { outcome: "gone", message: `${unanswered}. Its name now belongs to another object` };
  }
  if (deletionTimestamp != null && unanswered !== undefined) return heldBy(finalizers);
  return resourceVersion === orphan.resourceVersion ? "unchanged" : CHANGED;
}

function heldBy(finalizers: readonly string[]): Result {
  return {
    outcome: "terminating",
    message: finalizers.length === 0 ? undefined : `held by ${finalizers.join(", ")}`,
  };
}

async function deleteItem(permit: Permit, { external }: Writers): Promise<Attempt> {
  if (external === undefined) return { outcome: "planned" };
  const { status, message, ...rest } = await external.delete(permit);
  if (status === "retry") {
    return {
      outcome: "waiting",
      message: message ?? "the adapter asks to try again",
      again: { cause: "fault" },
      hadNoEffect: "isLate" in rest,
      mayTakeEffect: !("isLate" in rest),
    };
  }
  return { outcome: status === "absent" ? "gone" : status, message, mayTakeEffect: status === "failed" };
}
