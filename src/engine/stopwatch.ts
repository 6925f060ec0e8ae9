/** How long a run has worked. The time that a question stands is the user's, and is left out. */
export class Stopwatch {
  #startedAt: number;

  /** `earlierMs` is work done before the run, such as reading a dump. */
  constructor(earlierMs = 0) {
    this.#startedAt = performance.now() - earlierMs;
  }

  get seconds(): number {
    return Math.round(performance.now() - this.#startedAt) / 1000;
  }

  async pausedFor<T>(waiting: Promise<T>): Promise<T> {
    const pausedAt = performance.now();
    const result = await waiting;
    this.#startedAt += performance.now() - pausedAt;
    return result;
  }
}
