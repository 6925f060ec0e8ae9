import type { Outcome } from "./messages.ts";
import { NARROW, Width } from "./width.ts";

/** Timers fire a little late. Making up for that much keeps a high rate from sagging. */
const TIMER_SLACK_MS = 5;

/** In order of precedence. A listing that has begun holds a page in memory, so it goes before a new one. */
const LANES = ["delete", "write", "next-page", "bulky", "read"] as const;
export type Lane = (typeof LANES)[number];

/** Without `concurrency`, only small reads go wide. The writes share a narrow bound, and so do the large pages. */
const SORTS = {
  delete: "write",
  write: "write",
  "next-page": "large",
  bulky: "large",
  read: "small",
} as const;

type Waiter = (admitted: boolean) => void;

/**
 * Bounds the requests in flight and their rate. A DELETE takes its share of the rate on credit, and the
 * others wait that much longer. So it does with its place, unless the user has set `concurrency`.
 */
export class Gate {
  private readonly waiting: Record<Lane, Set<Waiter>> = {
    delete: new Set(),
    write: new Set(),
    "next-page": new Set(),
    bulky: new Set(),
    read: new Set(),
  };
  private readonly width = new Width();
  private readonly intervalMs: number;
  private readonly inFlight = { write: 0, large: 0, small: 0 };
  private nextAt = 0;
  private nextDeleteAt = 0;
  private timer: NodeJS.Timeout | undefined;
  private closed = false;

  constructor(
    private readonly concurrency: number | undefined,
    qps: number | undefined,
  ) {
    this.intervalMs = qps ? 1000 / qps : 0;
  }

  /** False if the gate closed first. After true, call `leave`. */
  enter(lane: Lane): Promise<boolean> {
    if (this.closed) return Promise.resolve(false);
    return new Promise((resolve) => {
      this.waiting[lane].add(resolve);
      this.admit();
    });
  }

  observe(outcome: Outcome, roundTripMs: number): void {
    this.width.observe(outcome, roundTripMs);
  }

  leave(lane: Lane): void {
    this.inFlight[SORTS[lane]]--;
    // Waiting a turn lets the DELETE or the page that follows a read have that read's place.
    if (LANES.some((each) => this.waiting[each].size > 0)) setImmediate(this.admit);
  }

  close(): void {
    this.closed = true;
    clearTimeout(this.timer);
    for (const waiting of Object.values(this.waiting)) {
      for (const waiter of waiting) waiter(false);
      waiting.clear();
    }
  }

  private readonly admit = (): void => {
    clearTimeout(this.timer);
    let waitMs = Infinity;
    for (const lane of LANES) waitMs = Math.min(waitMs, this.drain(lane));
    if (waitMs < Infinity) this.timer = setTimeout(this.admit, Math.ceil(waitMs));
  };

  /** Returns how long until the rate lets the lane's next request go, if that is all it waits for. */
  private drain(lane: Lane): number {
    for (const waiter of this.waiting[lane]) {
      if (!this.hasPlace(lane)) break;
      const now = performance.now();
      const dueAt = lane === "delete" ? this.nextDeleteAt : this.nextAt;
      if (now < dueAt) return dueAt - now;
      this.waiting[lane].delete(waiter);
      this.inFlight[SORTS[lane]]++;
      this.nextAt = this.after(this.nextAt, now);
      if (lane === "delete") this.nextDeleteAt = this.after(this.nextDeleteAt, now);
      waiter(true);
    }
    return Infinity;
  }

  private hasPlace(lane: Lane): boolean {
    const all = this.inFlight.write + this.inFlight.large + this.inFlight.small;
    if (this.concurrency !== undefined) return all < this.concurrency;
    if (lane !== "read" && this.inFlight[SORTS[lane]] >= NARROW) return false;
    return lane === "delete" || all < this.width.reads;
  }

  private after(dueAt: number, now: number): number {
    return Math.max(dueAt, now - TIMER_SLACK_MS) + this.intervalMs;
  }
}
