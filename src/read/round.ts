import { kindKey } from "../model/kind.ts";
import { qualifiedName } from "../model/object.ts";
import { isItemKind } from "../model/source.ts";
import type { GetQuery, GetResult, ListResult } from "../ports/reader.ts";
import { keyOf, type GetRead, type ListRead, type Observation, type Read } from "../proof/observation.ts";
import type { Candidate } from "../proof/query.ts";
import { RECENT_MS, type ReadCache } from "./cache.ts";
import { candidateOf, Candidates } from "./candidates.ts";
import { checkDefinition } from "./definition.ts";
import { listEveryKind } from "./every-kind.ts";
import { isWithheld } from "./exclusion.ts";
import { checkRegistry } from "./registry.ts";
import type { ShareListing } from "./shared-listings.ts";

export type Outcome = Pick<Observation, "status" | "evidence" | "why"> & { readonly found?: Candidates };

const SHARED = {};
const NO_CANDIDATES = (): Candidate[] => [];

/**
 * The reads for one purpose, each made at most once. A plan has one round. Every deletion has its own,
 * so that no earlier answer to a `new` read can reach it, but a listing that `share` allows.
 */
export class Round {
  readonly cache: ReadCache;
  readonly #isPlan: boolean;
  readonly #answers = new Map<object, Map<string, Promise<unknown>>>();
  readonly #share: ShareListing | undefined;
  readonly #ofSources = new Map<string, Round>();
  #lacksRead = false;
  #sharedListingEndedAt = Infinity;

  /** A plan deletes nothing, so the scan is recent enough for it. */
  constructor(cache: ReadCache, isPlan: boolean, share?: ShareListing) {
    this.cache = cache;
    this.#isPlan = isPlan;
    this.#share = share;
  }

  /** The earliest end of its shared listings. Infinity if it has none. */
  get sharedListingEndedAt(): number {
    return this.#sharedListingEndedAt;
  }

  /** A read failed or was withheld, and its asker can't do without it. */
  get lacksRead(): boolean {
    return this.#lacksRead;
  }

  /** One after another, so that the last is the newest. */
  async observeAll(reads: readonly Read[]): Promise<Observation[]> {
    const observations: Observation[] = [];
    for (const read of reads) observations.push(await this.observe(read));
    return observations;
  }

  /** The `new` listings come last, and are then younger than all but the GETs. */
  async observeAllButGets(reads: readonly Read[]): Promise<void> {
    const older = reads.filter(({ freshness }) => freshness !== "new");
    const listings = reads.filter(({ freshness, verb }) => freshness === "new" && verb === "list");
    for (const some of [older, listings]) await Promise.all(some.map((read) => this.observe(read)));
  }

  observe(read: Read): Promise<Observation> {
    const key = keyOf(read);
    const topic = ("fields" in read ? read.fields : undefined) ?? Round;
    return this.once(topic, key, async () => {
      const round = this.#roundFor(read);
      const observed = await round.#observe(read, key);
      const { status, evidence, why, isLive, startedAt, endedAt, isShared, candidatesFor } = observed;
      const { pinToAdd } = round.cache.options;
      if (isShared === true) this.#sharedListingEndedAt = Math.min(this.#sharedListingEndedAt, endedAt);
      if (status === "failed" ? read.tolerates !== "failure" : status === "withheld" && !read.tolerates)
        this.#lacksRead = true;
      return { key, status, evidence, why, isLive, pinToAdd, startedAt, endedAt, isShared, candidatesFor };
    });
  }

  get(query: GetQuery): Promise<GetResult> {
    const { kind, namespace = "", name, version = kind.versions[0], detail } = query;
    const address = `${kindKey(kind)}/${namespace}/${name}`;
    const full = this.#answers.get(SHARED)?.get(`full ${version} ${address}`) as
      Promise<GetResult> | undefined;
    return (
      full ?? this.once(SHARED, `${detail} ${version} ${address}`, () => this.cache.options.source.get(query))
    );
  }

  /** For an answer that is built from reads. `topic` keeps different askers' keys apart. */
  once<T>(topic: object, key: string, ask: () => Promise<T>): Promise<T> {
    let answers = this.#answers.get(topic);
    if (answers === undefined) this.#answers.set(topic, (answers = new Map<string, Promise<unknown>>()));
    let answer = answers.get(key) as Promise<T> | undefined;
    if (answer === undefined) answers.set(key, (answer = ask()));
    return answer;
  }

  /** By name, since an aggregated API may omit or repeat UIDs. */
  async list({ kind, namespace, name, selector, fields }: ListRead): Promise<Outcome & { all: Candidate[] }> {
    const { source, onObject } = this.cache.options;
    if (!kind.verbs.includes("list") && source.isLive)
      return { status: "withheld", evidence: `not asked: ${kindKey(kind)} can't be listed`, all: [] };
    const objects = new Map<string, Candidate>();
    const detail = fields?.needsFullObject === true ? "full" : "metadata";
    const result = await source.list({ kind, namespace, name, labelSelector: selector, detail }, (page) => {
      for (const object of page) {
        onObject(kind, object);
        objects.set(qualifiedName(object.metadata), candidateOf(kind, object, fields));
      }
    });
    const all = [...objects.values()];
    return { ...this.outcomeOf(result), all, found: new Candidates(all) };
  }

  /** The round that reads where the kind is served. */
  #roundFor(read: Read): Round {
    const source = "kind" in read ? read.kind.source : undefined;
    if (source === undefined) return this;
    const cache = this.cache.options.cacheOf?.(source);
    if (cache === undefined) throw new Error(`the source ${source} is not open`);
    const round = this.#ofSources.get(source) ?? new Round(cache, this.#isPlan, this.#share);
    this.#ofSources.set(source, round);
    return round;
  }

  async #observe(read: Read, key: string): Promise<Omit<Observation, "key">> {
    switch (read.verb) {
      case "get":
        return this.#timed(() => this.#get(read));
      case "check-registry":
        return this.#timed(() => checkRegistry(read, this));
      case "check-definition": {
        const check = (): Promise<Omit<Observation, "key">> =>
          this.#timed(() => checkDefinition(read.kind, this.cache.options));
        // The plan's answer is not shared, so that a deletion's is newer than all the plan saw of the owners.
        return this.#isPlan ? check() : (await this.cache.share(key, RECENT_MS, check)).value;
      }
      case "list-every-kind":
        return listEveryKind(read, this);
      case "list": {
        // It has the anchor, and spares a slow command two calls. A listing that is itself the proof gets both checks.
        const showsPin = isItemKind(read.kind) && read.freshness !== "new";
        const list = (): Promise<Omit<Observation, "key">> => this.#timed(() => this.list(read), showsPin);
        if (read.freshness === "new") return this.#share?.(read, list) ?? list();
        const maxAgeMs = read.freshness === "recent" && !this.#isPlan ? RECENT_MS : Infinity;
        const scanned = maxAgeMs === Infinity ? this.cache.fromScan(read) : undefined;
        return scanned ?? (await this.cache.share(key, maxAgeMs, list)).value;
      }
    }
  }

  async #get({ kind, namespace, name, version, fields }: GetRead): Promise<Outcome> {
    const detail = fields?.needsFullObject === true ? "full" : "metadata";
    const query = { kind, namespace, name, version, detail } as const;
    // A lookup of the same object is older than the owner's read may be.
    const result = await (this.#isPlan ? this.get(query) : this.cache.options.source.get(query));
    if (result.status === "failed") return this.outcomeOf(result);
    if (result.status === "found") this.cache.options.onObject(kind, result.object);
    // The address that answered is the object's, whatever the reply leaves out.
    const found =
      result.status === "found" ? [{ ...candidateOf(kind, result.object, fields), namespace, name }] : [];
    return {
      status: "complete",
      evidence: result.evidence,
      found: found.length === 0 ? undefined : new Candidates(found),
    };
  }

  async #timed(read: () => Promise<Outcome>, showsPin = false): Promise<Omit<Observation, "key">> {
    const { clock, source, pin } = this.cache.options;
    const observe = async (ask: typeof read): Promise<Omit<Observation, "key">> => {
      const startedAt = clock.monotonic();
      const { status, evidence, why, found } = await ask();
      const candidatesFor = found === undefined ? NO_CANDIDATES : found.near.bind(found);
      return {
        status,
        evidence,
        why,
        isLive: source.isLive,
        startedAt,
        endedAt: clock.monotonic(),
        candidatesFor,
      };
    };
    if (pin === undefined) return observe(read);
    const observed = await (showsPin ? pin.shownBy(() => observe(read)) : pin.around(() => observe(read)));
    if (typeof observed !== "string") return observed;
    return observe(() => Promise.resolve({ status: "failed", evidence: observed }));
  }

  outcomeOf(result: ListResult): Outcome {
    if (result.status === "complete") return result;
    const { evidence, why } = result;
    // What a dump lacks is not there to be tried again.
    return {
      status: isWithheld(result) || !this.cache.options.source.isLive ? "withheld" : "failed",
      evidence,
      why,
    };
  }
}
