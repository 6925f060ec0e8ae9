import type { Outcome } from "./messages.ts";
import { isBusy } from "./retry.ts";

/** Without `--concurrency`: the least and the most requests in flight. */
export const NARROW = 8;
export const WIDE = 64;

/** A wide set of small replies weighs as much as a narrow set of full pages. */
const SMALL_BYTES = 256 * 1024;
/** One read in flight for each millisecond of the round trip is at most 1,000 a second. */
const MS_PER_READ = 1;
const STEP = 2;

/** How many reads to have in flight where the user sets no bound. More help only where the wait is distance. */
export class Width {
  private width = NARROW;
  /** The quickest reply so far, since a server's queue and kgc's own work only add to a time. */
  private roundTripMs = Infinity;
  private wasOverloaded = false;

  get reads(): number {
    return Math.floor(this.width);
  }

  /** `isCrowded`: other reads were waiting for a place. */
  observe(outcome: Outcome, elapsedMs: number, isCrowded: boolean): void {
    if (isOverload(outcome)) {
      this.wasOverloaded = true;
      this.width = NARROW;
      return;
    }
    if (outcome.code !== undefined && outcome.code < 500)
      this.roundTripMs = Math.min(this.roundTripMs, elapsedMs);
    if (outcome.code === undefined || outcome.body.length > SMALL_BYTES) this.width /= 2;
    // After an overload, it takes a whole width of replies to gain one place.
    else if (isCrowded) this.width += this.wasOverloaded ? 1 / this.width : STEP;
    this.width = Math.max(NARROW, Math.min(this.width, WIDE, this.roundTripMs / MS_PER_READ));
  }
}

function isOverload(outcome: Outcome): boolean {
  return outcome.code === undefined ? outcome.cause !== "too-large" : isBusy(outcome);
}
