import { setTimeout as delay } from "node:timers/promises";
import type { Clock } from "../ports/clock.ts";

/** The API server's time, from its Date headers and a monotonic timer. The local date plays no part. */
export class ServerClock implements Clock {
  private offset = NaN;

  constructor(readonly monotonic: () => number = () => performance.now()) {}

  now(): number {
    return Math.floor(this.monotonic() + this.offset);
  }

  /**
   * A Date header is rounded down to a second, and was written between `sentAt` and `receivedAt`. That
   * bounds the offset on both sides. The best lower bound is kept, until a reply shows it to be ahead.
   */
  observe(dateHeader: string | undefined, sentAt: number, receivedAt: number): void {
    const date = Date.parse(dateHeader ?? "");
    if (Number.isNaN(date)) return;
    const [least, most] = [date - receivedAt, date + 1000 - sentAt];
    if (!(this.offset >= least && this.offset < most)) this.offset = least;
  }

  sleep(milliseconds: number, signal?: AbortSignal): Promise<void> {
    return sleep(milliseconds, signal);
  }
}

export async function sleep(milliseconds: number, signal?: AbortSignal): Promise<void> {
  await delay(milliseconds, undefined, { signal }).catch(() => undefined);
}
