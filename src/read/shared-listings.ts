import type { Clock } from "../ports/clock.ts";
import { keyOf, type ListRead, type Observation } from "../proof/observation.ts";
import { SHARED_LISTING_LIFETIME_MS } from "../proof/permit.ts";

/** The rest of a listing's second is for a named owner's GET, and for the DELETE to leave. */
const USABLE_MS = SHARED_LISTING_LIFETIME_MS - 100;

type Listing = Omit<Observation, "key">;

/** Answers a `new` listing with one that other deletions may use too. `list` makes it, if there is none. */
export type ShareListing = (read: ListRead, list: () => Promise<Listing>) => Promise<Listing>;

interface Entry {
  /** The order of starts. A clock gives two events of one instant the same time. */
  readonly serial: number;
  readonly done: Promise<Listing>;
  usableUntil: number;
}

/** The newest listing of each region, for the deletions that were ready before it started. */
export class SharedListings {
  readonly #clock: Clock;
  /** Oldest first. */
  readonly #entries = new Map<string, Entry>();
  readonly #shapes = new Map<ListRead["fields"], number>();
  #started = 0;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** Shares only the listings that start after this call. */
  fromNow(): ShareListing {
    const since = this.#started;
    return (read, list) => {
      if (!this.#shapes.has(read.fields)) this.#shapes.set(read.fields, this.#shapes.size);
      const key = `${this.#shapes.get(read.fields)} ${keyOf(read)}`;
      const last = this.#entries.get(key);
      const isUsable = last !== undefined && last.serial >= since && !this.#hasExpired(last);
      return isUsable ? last.done : this.#start(key, list);
    };
  }

  #start(key: string, list: () => Promise<Listing>): Promise<Listing> {
    for (const [old, entry] of this.#entries) {
      if (!this.#hasExpired(entry)) break;
      this.#entries.delete(old);
    }
    const done = list().then((listing) => {
      // A failure holds only the deletions that have waited for it.
      entry.usableUntil = listing.status === "complete" ? listing.endedAt + USABLE_MS : -Infinity;
      return { ...listing, isShared: true };
    });
    const entry: Entry = { serial: this.#started++, done, usableUntil: Infinity };
    this.#entries.delete(key);
    this.#entries.set(key, entry);
    return done;
  }

  #hasExpired({ usableUntil }: Entry): boolean {
    return this.#clock.monotonic() >= usableUntil;
  }
}
