import type { Dated } from "./cache.ts";

/** When the reads of a round ended, by the monotonic clock. A shared read keeps its own time. */
export class ReadTimes {
  firstStart = Infinity;
  oldest = Infinity;
  newest = -Infinity;
  readonly #endings: number[] = [];

  readonly note = <T>({ value, startedAt, endedAt }: Dated<T>): T => {
    this.firstStart = Math.min(this.firstStart, startedAt);
    this.oldest = Math.min(this.oldest, endedAt);
    this.newest = Math.max(this.newest, endedAt);
    this.#endings.push(endedAt);
    return value;
  };

  /** The longest time in which none ended, from the oldest until `now`. */
  longestLull(now: number): number {
    return this.#endings
      .toSorted((a, b) => a - b)
      .reduce((longest, endedAt, index, all) => Math.max(longest, (all[index + 1] ?? now) - endedAt), 0);
  }
}
