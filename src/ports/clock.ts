export interface Clock {
  /** Milliseconds since the epoch by the API server's clock, and never ahead of it. NaN if it never told the time. */
  now(): number;
  /** Milliseconds from any start, for the age of a read. It never goes back, and is always known. */
  monotonic(): number;
  /** Resolves early, without an error, when `signal` aborts. */
  sleep(milliseconds: number, signal?: AbortSignal): Promise<void>;
}
