import { SECOND } from "../memory/timeline.ts";
import type { Fault, Request } from "../memory/wire.ts";
import { LONGEST_LATENCY } from "../oracle/freshness.ts";
import { isCheckOfPin } from "../oracle/sources.ts";
import type { Sources } from "./sources.ts";

/**
 * No client can see a swap that begins and ends between two checks of the pin. The check before a read may be a
 * second old, and the one after it may wait for another.
 */
export const SHORTEST_SWAP = SECOND + 5 * LONGEST_LATENCY;

/**
 * `down` and `swapped` last from the start. `goes-down` and `gets-swapped` begin in mid-run, and may end.
 * `flaky` fails half the reads of owners, while the pin holds.
 * `swapped-unseen` lasts from the beginning of each pause in the requests until just after the next one.
 */
export const TROUBLES = ["down", "goes-down", "flaky", "swapped", "gets-swapped", "swapped-unseen"] as const;
export type Trouble = (typeof TROUBLES)[number];

/** An outage or a swapped identity of one source. */
export class SourceTrouble {
  readonly #fault: Fault;
  /** How many reads of owners are still to come before it begins. */
  #readsLeft: number;
  /** Set where only a repeated read counts, as a deletion's is. */
  readonly #seen: Set<string> | undefined;
  readonly #lasts: number;
  #endsAt: number | undefined;
  #lastRequestAt: number | undefined;

  constructor(
    private readonly sources: Sources,
    private readonly source: string,
    private readonly form: Trouble,
  ) {
    const { random } = sources;
    const isLate = form === "goes-down" || form === "gets-swapped";
    this.#fault = form.includes("swapped")
      ? "swap"
      : random.pick(["error", "forbidden", "throttled", "stall"]);
    this.#seen = random.percent(70) ? new Set() : undefined;
    this.#readsLeft = isLate ? 1 + random.below(this.#seen ? 3 : 12) : 0;
    this.#lasts = isLate ? random.pick([SHORTEST_SWAP, 20 * SECOND, Infinity]) : Infinity;
  }

  /** Half the storms have none. */
  static inStorm(sources: Sources): SourceTrouble | undefined {
    const { random, names } = sources;
    return random.percent(50)
      ? new SourceTrouble(sources, random.pick(names), random.pick(TROUBLES))
      : undefined;
  }

  readonly intercept = (request: Request): Fault | undefined => {
    if (request.source !== this.source) return undefined;
    const now = this.sources.cluster.clock.now();
    const readsOwners = request.verb !== "discover" && !isCheckOfPin(request);
    const pause = now - (this.#lastRequestAt ?? now);
    this.#lastRequestAt = now;
    if (this.form === "swapped-unseen") return pause >= SHORTEST_SWAP ? "swap" : undefined;
    if (this.form === "flaky")
      return readsOwners && this.sources.random.percent(50) ? this.#fault : undefined;
    // It begins between a read and the check before it, where that check can't help.
    if (this.#readsLeft > 0 && (!readsOwners || !this.#counts(request) || --this.#readsLeft > 0))
      return undefined;
    this.#endsAt ??= now + this.#lasts;
    return now <= this.#endsAt ? this.#fault : undefined;
  };

  #counts({ verb, namespace, name }: Request): boolean {
    const key = `${verb} ${namespace}/${name}`;
    const counts = this.#seen?.has(key) ?? true;
    this.#seen?.add(key);
    return counts;
  }
}
