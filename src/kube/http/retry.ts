import { sleep } from "../clock.ts";
import { statusOf } from "../status.ts";
import type { Outcome, Request, Sender } from "./messages.ts";

const BACK_OFF_MS = [100, 200, 400, 800];
const LONGEST_BACK_OFF_MS = Math.max(...BACK_OFF_MS);
/** As in client-go, for a 429 or a 5xx with Retry-After. */
const MAX_RETRIES_WHEN_BUSY = 10;
/** `Retry-After: 0` must not make a tight loop. */
const SHORTEST_WAIT_MS = 50;
/** A server that asks for a longer wait is not asked again: coming back early would add to its load. */
const LONGEST_WAIT_MS = 60_000;
/** For all the waits on a fault that is not load. */
const MAX_TOTAL_WAIT_MS = 30_000;

/** A time-out isn't repeated: it has had its time, and a stalled server would multiply it. */
export function isTransient(outcome: Outcome): boolean {
  return outcome.code === undefined
    ? outcome.cause === "dropped"
    : outcome.code === 429 || outcome.code >= 500;
}

/** The server, or a gateway before it, asks for less load. A bare 500 or 503 may be one broken API. */
export function isBusy(outcome: Outcome): boolean {
  if (outcome.code === undefined || !isTransient(outcome)) return false;
  return (outcome.code === 429 || outcome.retryAfterMs !== undefined) && !failedToConvert(outcome);
}

/** A 500, or the 429 of a watch cache that can't fill. Only the message tells either from other faults. */
export function failedToConvert(outcome: Outcome): boolean {
  return isTransient(outcome) && statusOf(outcome)?.message.includes("conversion webhook for ") === true;
}

export function retryAfterOf(outcome: Outcome): number | undefined {
  if (outcome.code === undefined || outcome.retryAfterMs === undefined) return undefined;
  return Math.max(SHORTEST_WAIT_MS, Math.min(outcome.retryAfterMs, LONGEST_WAIT_MS));
}

/** Sends a request that is safe to repeat, and returns the last outcome. */
export async function sendWithRetries(
  sender: Sender,
  request: Request,
  shouldRetry = isTransient,
): Promise<Outcome> {
  const patience = new Patience();
  let hasRenewed = false;
  for (;;) {
    const outcome = await sender.send(request);
    if (outcome.code === 401 && outcome.renewed === true && !hasRenewed) {
      hasRenewed = true;
      continue;
    }
    const waitMs = shouldRetry(outcome) ? patience.waitAfter(outcome) : undefined;
    if (waitMs === undefined) return outcome;
    await sleep(waitMs, sender.signal);
    if (sender.signal.aborted) return outcome;
  }
}

/** The retries of one request. A busy server's answers don't use up those for a fault. */
class Patience {
  private busyRetries = 0;
  private faultRetries = 0;
  private faultWaitMs = 0;

  /** Undefined where it is time to give up. */
  waitAfter(outcome: Outcome): number | undefined {
    const askedMs = outcome.code === undefined ? undefined : outcome.retryAfterMs;
    return isBusy(outcome) ? this.afterBusy(askedMs) : this.afterFault(askedMs);
  }

  private afterBusy(askedMs: number | undefined): number | undefined {
    const backOffMs = BACK_OFF_MS[this.busyRetries++] ?? LONGEST_BACK_OFF_MS;
    if (this.busyRetries > MAX_RETRIES_WHEN_BUSY) return undefined;
    if (askedMs === undefined) return jittered(backOffMs);
    return askedMs > LONGEST_WAIT_MS ? undefined : Math.max(askedMs, SHORTEST_WAIT_MS);
  }

  private afterFault(askedMs = 0): number | undefined {
    const backOffMs = BACK_OFF_MS[this.faultRetries++];
    if (backOffMs === undefined) return undefined;
    const waitMs = Math.max(askedMs, jittered(backOffMs));
    this.faultWaitMs += waitMs;
    return this.faultWaitMs > MAX_TOTAL_WAIT_MS ? undefined : waitMs;
  }
}

function jittered(milliseconds: number): number {
  return milliseconds * (0.75 + Math.random() / 2);
}
