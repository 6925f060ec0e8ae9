import type { Graph } from "../model/graph.ts";
import type { Kind } from "../model/kind.ts";
import type { KubeObject } from "../model/object.ts";
import { kindsOf } from "../model/scanned.ts";
import type { Clock } from "../ports/clock.ts";
import type { ListRead, Observation } from "../proof/observation.ts";
import type { Candidate } from "../proof/query.ts";
import { Candidates } from "./candidates.ts";
import type { Coverage } from "./coverage.ts";
import type { Pin } from "./pin.ts";
import type { Reach } from "./reach.ts";
import type { Source } from "./source.ts";

/** Deletions this close together share a `recent` read. */
export const RECENT_MS = 3000;

export interface Dated<T> {
  readonly value: T;
  /** Both by the monotonic clock. */
  readonly startedAt: number;
  readonly endedAt: number;
}

interface Answer {
  readonly done: Promise<Dated<unknown>>;
  endedAt: number | undefined;
}

export interface CacheOptions {
  readonly source: Source;
  readonly clock: Clock;
  readonly concurrency: number;
  readonly kinds: readonly Kind[];
  /** What the scan saw, and which of its listings were complete. */
  readonly graph: Graph;
  readonly coverage: Coverage;
  readonly reach: Reach;
  /** Called for each object of a read that is made outside the scan. */
  readonly onObject: (kind: Kind, object: KubeObject) => void;
  /** For the swept cluster: the cache of one of the config's sources. */
  readonly cacheOf?: (source: string) => ReadCache | undefined;
  /** For one of those: its pin, or else what to add to the config. */
  readonly pin?: Pin | undefined;
  readonly pinToAdd?: string | undefined;
}

/** The answers that a whole run shares, each with its age. */
export class ReadCache {
  readonly options: CacheOptions;
  readonly #answers = new Map<string, Answer>();
  readonly #scanned = new Map<Kind, Candidates>();

  constructor(options: CacheOptions) {
    this.options = options;
    options.reach.watch((object) => kindsOf(object).forEach((kind) => this.forgetScanned(kind)));
  }

  /** The answer that is on its way, or that ended less than `maxAgeMs` ago, or else a new one. */
  share<T>(key: string, maxAgeMs: number, read: () => Promise<T>): Promise<Dated<T>> {
    const { clock } = this.options;
    const last = this.#answers.get(key);
    if (last !== undefined && (last.endedAt === undefined || clock.monotonic() - last.endedAt < maxAgeMs))
      return last.done as Promise<Dated<T>>;
    const startedAt = clock.monotonic();
    const done = read().then((value) => ({
      value,
      startedAt,
      endedAt: (answer.endedAt = clock.monotonic()),
    }));
    const answer: Answer = { done, endedAt: undefined };
    this.#answers.set(key, answer);
    return done;
  }

  /** What the scan saw in that place. Undefined unless it saw all of it. */
  fromScan({ kind, namespace }: ListRead): Omit<Observation, "key"> | undefined {
    const { coverage, source } = this.options;
    const result = coverage.resultFor(kind, namespace);
    if (result?.status !== "complete" || coverage.lacksUids(kind)) return undefined;
    return {
      ...result,
      isLive: source.isLive,
      startedAt: -Infinity,
      endedAt: -Infinity,
      candidatesFor: (query) => this.#scannedOf(kind).near(query),
    };
  }

  /** For a kind that was listed again. */
  forgetScanned(kind: Kind): void {
    this.#scanned.delete(kind);
  }

  #scannedOf(kind: Kind): Candidates {
    let scanned = this.#scanned.get(kind);
    if (scanned !== undefined) return scanned;
    const all: Candidate[] = [];
    for (const object of this.options.graph.objects()) {
      if (object.kind === kind) all.push(object);
      else if (object.twins !== undefined && kindsOf(object).includes(kind)) all.push({ ...object, kind });
    }
    this.#scanned.set(kind, (scanned = new Candidates(all)));
    return scanned;
  }
}
