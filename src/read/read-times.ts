import type { Dated } from "./cache.ts";

/** When the first and the last read of a round ended, by the monotonic clock. A shared read keeps its own time. */
export class ReadTimes {
  oldest = Infinity;
  newest = -Infinity;

  readonly note = <T>({ value, endedAt }: Dated<T>): T => {
    this.oldest = Math.min(this.oldest, endedAt);
    this.newest = Math.max(this.newest, endedAt);
    return value;
  };
}
