import { MIB, type Outcome } from "./messages.ts";
import { isBusy } from "./retry.ts";

/** Without `--concurrency`: the least and the most requests in flight. */
export const NARROW = 8;
export const WIDE = 64;

/** One read in flight for each millisecond of the round trip is at most 1,000 a second. */
const MS_PER_READ = 1;
/** What eight full pages weigh. */
const BYTES_IN_FLIGHT = 16 * MIB;
/** The newest reply's share in the mean size. */
const NEWEST_WEIGHT = 1 / 8;

/** How many reads to have in flight where the user sets no bound. More help only where the wait is distance. */
export class Width {
  /** The quickest reply so far, since a server's queue and kgc's own work only add to a time. */
  private roundTripMs: number | undefined;
  private meanBytes = 0;
  private tolerated = WIDE;

  get reads(): number {
    const byDistance = (this.roundTripMs ?? 0) / MS_PER_READ;
    const bySize = BYTES_IN_FLIGHT / this.meanBytes;
    return Math.max(NARROW, Math.floor(Math.min(byDistance, bySize, this.tolerated)));
  }

  observe(outcome: Outcome, roundTripMs: number): void {
    if (isOverload(outcome)) {
      this.tolerated = NARROW;
      return;
    }
    // A gateway may answer for a broken API, and be nearer than the server.
    if (outcome.code !== undefined && outcome.code < 500)
      this.roundTripMs = Math.min(this.roundTripMs ?? Infinity, roundTripMs);
    const bytes = outcome.code === undefined ? BYTES_IN_FLIGHT : outcome.body.length;
    this.meanBytes += (bytes - this.meanBytes) * NEWEST_WEIGHT;
    // It takes a whole width of replies to gain one place.
    this.tolerated = Math.min(WIDE, this.tolerated + 1 / this.tolerated);
  }
}

function isOverload(outcome: Outcome): boolean {
  return outcome.code === undefined ? outcome.cause !== "too-large" : isBusy(outcome);
}
