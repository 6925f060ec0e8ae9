import type { Clock } from "../../../src/ports/clock.ts";

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

interface Sleeper {
  readonly until: number;
  readonly wake: () => void;
}

/** Virtual time. It wakes one sleeper at a time, once all other work is waiting, so every run repeats exactly. */
export class Timeline implements Clock {
  #now = Date.UTC(2030, 0, 1);
  readonly #sleepers: Sleeper[] = [];
  #isRunning = false;
  #onIdle: (() => void) | undefined;

  now(): number {
    return this.#now;
  }

  monotonic(): number {
    return this.#now;
  }

  advance(milliseconds: number): void {
    this.#now += milliseconds;
  }

  sleep(milliseconds: number, signal?: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      if (signal?.aborted) return resolve();
      const wake = () => {
        signal?.removeEventListener("abort", wake);
        resolve();
      };
      signal?.addEventListener("abort", wake);
      const until = this.#now + milliseconds;
      const place = this.#sleepers.findLastIndex((other) => other.until <= until) + 1;
      this.#sleepers.splice(place, 0, { until, wake });
      if (!this.#isRunning) setImmediate(this.#step);
      this.#isRunning = true;
    });
  }

  /** Resolves once nothing sleeps. Work that has not ended by then never will. */
  idle(): Promise<void> {
    return new Promise((resolve) => (this.#onIdle = resolve));
  }

  readonly #step = (): void => {
    const next = this.#sleepers.shift();
    this.#isRunning = next !== undefined;
    if (next === undefined) return this.#onIdle?.();
    this.#now = Math.max(this.#now, next.until);
    next.wake();
    setImmediate(this.#step);
  };
}
