import type { Clock } from "../ports/clock.ts";

/** A check that ended this recently stands for the one before a read. */
const REUSED_MS = 1000;

interface Check {
  readonly done: Promise<void>;
  endedAt: number | undefined;
}

/**
 * Shows that a source is the one that the config means. The wrong cluster and an emptied store give perfect
 * absences, so a read counts only between two checks that pass.
 */
export class Pin {
  readonly #ask: () => Promise<string | undefined>;
  readonly #clock: Clock;
  #last: Check | undefined;
  #queued: Promise<void> | undefined;
  #failure: string | undefined;

  /** `ask` makes a new read, and says why the pin doesn't hold. */
  constructor(ask: () => Promise<string | undefined>, clock: Clock) {
    this.#ask = ask;
    this.#clock = clock;
  }

  /** A pin that has failed stays so: a source that was wrong a moment ago may be half restored now. */
  get failure(): string | undefined {
    return this.#failure;
  }

  /** A string says why the read was not made, or doesn't count. */
  async around<T extends object>(read: () => Promise<T>): Promise<T | string> {
    const before = await this.#hold(() => this.#recentCheck());
    if (before !== undefined) return before;
    const result = await read();
    return (await this.#hold(() => this.#laterCheck())) ?? result;
  }

  /** For a read that shows the pin itself if it succeeds, as a command's listing does. It stands for a check. */
  async shownBy<T extends { readonly status: string }>(read: () => Promise<T>): Promise<T | string> {
    if (this.#failure !== undefined) return this.#failure;
    const result = await read();
    const isChecking = this.#last !== undefined && this.#last.endedAt === undefined;
    if (result.status === "complete" && !isChecking)
      this.#last = { done: Promise.resolve(), endedAt: this.#clock.monotonic() };
    return result;
  }

  async #hold(check: () => Promise<void>): Promise<string | undefined> {
    if (this.#failure === undefined) await check();
    return this.#failure;
  }

  #recentCheck(): Promise<void> {
    const now = this.#clock.monotonic();
    const last = this.#last;
    return last !== undefined && now - (last.endedAt ?? now) < REUSED_MS ? last.done : this.#check();
  }

  /** A check on its way may be older than the read, so all who wait share the one after it. */
  #laterCheck(): Promise<void> {
    const last = this.#last;
    if (last === undefined || last.endedAt !== undefined) return this.#check();
    return (this.#queued ??= last.done.then(() => {
      this.#queued = undefined;
      return this.#failure === undefined ? this.#check() : undefined;
    }));
  }

  #check(): Promise<void> {
    const done = this.#ask().then((failure) => {
      this.#failure ??= failure;
      check.endedAt = this.#clock.monotonic();
    });
    const check: Check = { done, endedAt: undefined };
    this.#last = check;
    return done;
  }
}
