import type { Clock } from "../../ports/clock.ts";

/** A wave sets off this long after its first member got ready, even while others still get ready. */
const GATHER_MS = 2000;
/** No further deletion starts while one has waited this long, since its guards' reads and its backup grow old. */
const BACKLOG_MS = 3000;
/** How many may wait, for each that may be under way. */
const WAITING_PER_PLACE = 128;
/** This many deletions that go in time win back the place that one miss cost. */
const RECOVERY = 16;
/** After this many, a deletion makes listings of its own, which the second doesn't bind. */
export const MAX_MISSES = 2;

/** One deletion's part in the waves. */
export interface Turn {
  /** False once it has missed too often. */
  readonly mayJoin: () => boolean;
  /** Gives up its place until its wave sets off and its turn comes. False if no other deletion is in that wave. */
  readonly join: () => Promise<boolean>;
  /** Its listing's second ran out before its DELETE left. */
  readonly missed: () => void;
  /** Its guards' reads grew old while it waited. */
  readonly overslept: () => void;
}

interface Waiter {
  /** When it first got ready, by the monotonic clock. */
  readonly since: number;
  readonly resume: (hasCompany: boolean) => void;
  hasCompany: boolean;
}

/**
 * Runs tasks in their order, `concurrency` at a time. One that joins a wave makes room for the next, so that many
 * get ready before one listing. This is only a schedule: `SharedListings` and the permit say who may use a listing.
 */
export class Waves<Task> {
  readonly #tasks: readonly Task[];
  readonly #run: (task: Task, turn: Turn) => Promise<void>;
  readonly #concurrency: number;
  readonly #clock: Clock;
  #settle: { resolve: () => void; reject: (error: unknown) => void } | undefined;
  #started = 0;
  #ended = 0;
  /** The tasks under way that have not joined a wave, and those that have had their turn. */
  readonly #busy = { preparing: 0, sending: 0 };
  /** The bound on `sending`. It narrows where DELETEs queue up, as under `--qps`. */
  #width: number;
  #gathering: Waiter[] = [];
  #released: Waiter[] = [];
  #timer: AbortController | undefined;
  #isOverdue = false;

  constructor(
    tasks: readonly Task[],
    run: (task: Task, turn: Turn) => Promise<void>,
    { concurrency, clock }: { readonly concurrency: number; readonly clock: Clock },
  ) {
    this.#tasks = tasks;
    this.#run = run;
    this.#concurrency = this.#width = concurrency;
    this.#clock = clock;
  }

  /** Rejects with the first error, and then starts and resumes no other task. */
  run(): Promise<void> {
    return new Promise((resolve, reject) => {
      this.#settle = { resolve, reject };
      this.#advance();
    });
  }

  #advance(): void {
    if (this.#settle === undefined) return;
    if (this.#ended === this.#tasks.length) this.#settle.resolve();
    while (this.#started < this.#tasks.length && this.#hasRoom())
      void this.#start(this.#tasks[this.#started++] as Task);
    const isIdle = this.#busy.preparing + this.#busy.sending === 0;
    if (this.#released.length === 0 && this.#gathering.length > 0 && (isIdle || this.#isOverdue))
      this.#setOff();
    while (this.#busy.sending + 1 <= this.#width) {
      const waiter = this.#released.shift();
      if (waiter === undefined) break;
      this.#busy.sending++;
      waiter.resume(waiter.hasCompany);
    }
    if (this.#gathering.length > 0) this.#timer ??= this.#startTimer();
  }

  #hasRoom(): boolean {
    const first = this.#released[0] ?? this.#gathering[0];
    const places = this.#released.length > 0 ? this.#width : this.#concurrency;
    if (this.#busy.preparing + 1 > places) return false;
    if (first === undefined) return true;
    const waiting = this.#released.length + this.#gathering.length;
    const hasBacklog = this.#clock.monotonic() - first.since >= BACKLOG_MS;
    return !hasBacklog && waiting < WAITING_PER_PLACE * this.#concurrency;
  }

  #setOff(): void {
    this.#timer?.abort();
    this.#timer = undefined;
    this.#isOverdue = false;
    this.#released = this.#gathering;
    this.#gathering = [];
    for (const waiter of this.#released) waiter.hasCompany = this.#released.length > 1;
  }

  #startTimer(): AbortController {
    const timer = new AbortController();
    void this.#clock.sleep(GATHER_MS, timer.signal).then(() => {
      if (timer.signal.aborted) return;
      this.#isOverdue = true;
      this.#advance();
    });
    return timer;
  }

  async #start(task: Task): Promise<void> {
    const state = { phase: "preparing" as "preparing" | "sending", misses: 0, endedBefore: 0 };
    let since: number | undefined;
    const turn: Turn = {
      mayJoin: () => state.misses < MAX_MISSES,
      join: () =>
        new Promise((resume) => {
          this.#busy[state.phase]--;
          state.phase = "sending";
          state.endedBefore = this.#ended;
          this.#gathering.push({ since: (since ??= this.#clock.monotonic()), resume, hasCompany: false });
          this.#advance();
        }),
      missed: () => {
        state.misses++;
        this.#width = Math.max(1, this.#width - 1);
      },
      // Waiting behind deletions that get done is no fault of its own, and can't go on for ever.
      overslept: () => {
        if (this.#ended === state.endedBefore) state.misses = MAX_MISSES;
      },
    };
    this.#busy.preparing++;
    try {
      await this.#run(task, turn);
    } catch (error) {
      this.#timer?.abort();
      this.#settle?.reject(error);
      this.#settle = undefined;
    }
    if (state.phase === "sending" && state.misses === 0)
      this.#width = Math.min(this.#concurrency, this.#width + 1 / RECOVERY);
    this.#busy[state.phase]--;
    this.#ended++;
    this.#advance();
  }
}
