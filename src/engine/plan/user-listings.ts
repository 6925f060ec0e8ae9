import { readsWholeUser, slipIn, usedNames, type UsedName } from "../../link/used-names.ts";
import type { BoundUse } from "../../link/uses.ts";
import { kindKey, type Kind } from "../../model/kind.ts";
import type { KubeObject } from "../../model/object.ts";
import { kindsOf, type Named, type ScannedObject } from "../../model/scanned.ts";
import { CRD, isKind } from "../../model/well-known.ts";
import type { Detail, ListResult, ReadFailure } from "../../ports/reader.ts";
import { append } from "../../proof/name-index.ts";
import { RECENT_MS, type Dated } from "../../read/cache.ts";
import { isWithheld } from "../../read/exclusion.ts";
import { listingGap } from "../scan/gaps.ts";
import type { Inventory } from "../scan/inventory.ts";
import { ListingPool, type Place } from "./listing-pool.ts";

const ANY_NAME = "/any";
const NUMBERED = "/numbered";
const NO_REVISION = "";

export interface Mention extends UsedName {
  readonly user: Named;
}

/** A place, or the part of it that has certain labels. */
interface Selection extends Place {
  readonly labelSelector?: string | undefined;
}

/** All that is kept of one kind's users in one place: the names that they use. */
export class UserListing {
  result: ListResult = { status: "complete", evidence: "the scan found none" };
  readonly #mentions: Map<string, Mention[]>;
  readonly #home: string | undefined;

  constructor(mentions = new Map<string, Mention[]>(), home?: string) {
    this.#mentions = mentions;
    this.#home = home;
  }

  /** Of a cluster-wide listing, what one namespace's own would have shown. */
  within(namespace: string | undefined): UserListing {
    const part = new UserListing(this.#mentions, namespace);
    part.result = this.result;
    return part;
  }

  add({ used, use }: BoundUse, mention: Mention): void {
    const { name } = mention;
    const key = name === undefined ? ANY_NAME : use.numbered ? name + NUMBERED : name;
    append(this.#mentions, `${kindKey(used)} ${key}`, mention);
  }

  of(object: ScannedObject): Mention[] {
    if (this.#mentions.size === 0) return [];
    const stem = /^(.+)-\d+$/.exec(object.name)?.[1];
    const keys = [object.name, ANY_NAME, ...(stem === undefined ? [] : [stem + NUMBERED])];
    return kindsOf(object)
      .flatMap((kind) => keys.flatMap((key) => this.#mentions.get(`${kindKey(kind)} ${key}`) ?? []))
      .filter(({ namespace }) => namespace === undefined || namespace === object.namespace)
      .filter(({ user }) => this.#home === undefined || user.namespace === this.#home);
  }
}

export const NO_USERS = new UserListing();

/** Lists users, once for a plan and once for all the deletions that are close together. */
export class UserListings {
  readonly #inventory: Inventory;
  readonly #onNews: (object: ScannedObject) => void;
  readonly #pool: ListingPool<UserListing>;
  readonly #latest = new Map<Kind, Map<string | undefined, Dated<UserListing>>>();
  /** The last complete listing of CRDs, and the revision of each. */
  #definitions: { readonly listing: UserListing; readonly revisions: ReadonlySet<string> } | undefined;
  #occupied: Map<Kind, Set<string | undefined>> | undefined;

  constructor(
    inventory: Inventory,
    onNews: (object: ScannedObject) => void,
    expected: () => Iterable<Place> = () => [],
  ) {
    this.#inventory = inventory;
    this.#onNews = onNews;
    this.#pool = new ListingPool(inventory, {
      topic: "users",
      expected,
      detailOf: (kind) => this.#detailOf(kind),
      list: (kind) => this.#list({ kind, namespace: undefined }, []),
    });
    inventory.reach.watch(() => (this.#occupied = undefined));
  }

  /** The newest listing that there is. */
  async known(kind: Kind, namespace: string | undefined, labelSelector?: string): Promise<UserListing> {
    const latest = this.#latest.get(kind)?.get(namespace);
    if (latest !== undefined) return latest.value;
    if (this.#scanFoundNone(kind, namespace)) return NO_USERS;
    return (await this.#share("planned users", Infinity, { kind, namespace, labelSelector })).value;
  }

  /** For a deletion, which never rests on the plan's listing. */
  async recent(kind: Kind, namespace: string | undefined): Promise<Dated<UserListing>> {
    const { clock } = this.#inventory.job.source;
    let places = this.#latest.get(kind);
    if (places === undefined) this.#latest.set(kind, (places = new Map<string, Dated<UserListing>>()));
    const last = places.get(namespace);
    if (last !== undefined && clock.monotonic() - last.endedAt < RECENT_MS) return last;
    const place = { kind, namespace };
    const pooled = this.#pool.serves(place) ? await this.#pool.recent(kind) : undefined;
    const listing = pooled
      ? { ...pooled, value: pooled.value.within(namespace) }
      : await this.#share("users", RECENT_MS, place);
    places.set(namespace, listing);
    return listing;
  }

  #share(topic: string, maxAgeMs: number, selection: Selection): Promise<Dated<UserListing>> {
    const inventory = this.#inventory;
    const { kind, namespace, labelSelector = "" } = selection;
    const key = `${topic} ${kindKey(kind)}/${namespace ?? ""} ${labelSelector}`;
    return inventory.cache.share(key, maxAgeMs, async () => {
      const listing = await (isKind(kind, CRD)
        ? this.#listDefinitions(kind)
        : this.#list(selection, kind.versions.slice(1)));
      const { result } = listing;
      const where = namespace === undefined ? "" : ` in ${namespace}`;
      if (this.#isFault(result) && !inventory.job.signal.aborted)
        inventory.addGap(listingGap(inventory, kind, result, where));
      return listing;
    });
  }

  /** Whole CRDs are megabytes of schemas. While their metadata shows no new revision, they use what they did. */
  async #listDefinitions(kind: Kind): Promise<UserListing> {
    const last = this.#definitions;
    if (last !== undefined) {
      const now = new Set<string>();
      const query = { kind, detail: "metadata", ignoresManagedFields: true } as const;
      const { status } = await this.#inventory.source.list(query, (page) => noteRevisions(now, page));
      const isSame = now.size === last.revisions.size && [...now].every((each) => last.revisions.has(each));
      if (status === "complete" && isSame && !now.has(NO_REVISION)) return last.listing;
    }
    const revisions = new Set<string>();
    const listing = await this.#list({ kind, namespace: undefined }, kind.versions.slice(1), revisions);
    if (listing.result.status === "complete") this.#definitions = { listing, revisions };
    return listing;
  }

  /** `otherVersions` are tried if the preferred one fails. */
  async #list(
    selection: Selection,
    otherVersions: readonly string[],
    revisions?: Set<string>,
  ): Promise<UserListing> {
    const { kind } = selection;
    const inventory = this.#inventory;
    const uses = await Promise.all(
      inventory.uses.by(kind).map(async (bound) => ({ bound, slip: await this.#slipIn(bound) })),
    );
    const listing = new UserListing();
    if (!kind.verbs.includes("list") && inventory.source.isLive) {
      const why = "the server doesn't list them";
      listing.result = { status: "failed", forbidden: true, why, evidence: `not asked: ${why}` };
      return listing;
    }
    const onPage = (page: readonly KubeObject[]): void => {
      if (revisions !== undefined) noteRevisions(revisions, page);
      for (const manifest of page) {
        const news = inventory.record(kind, manifest);
        if (news !== undefined) this.#onNews(news);
        const { name, uid = "", namespace: home } = manifest.metadata;
        const user = { kind, namespace: kind.namespaced ? home : undefined, name, uid };
        for (const { bound, slip } of uses) {
          for (const used of usedNames(bound, manifest, slip)) listing.add(bound, { ...used, user });
        }
      }
    };
    const detail = this.#detailOf(kind);
    const result = (listing.result = await inventory.source.list({ ...selection, detail }, onPage));
    if (!this.#isFault(result)) return listing;
    // While a conversion webhook is down, only the stored version answers.
    for (const version of detail === "full" ? otherVersions : []) {
      const query = { ...selection, kind: { ...kind, versions: [version] as const }, detail };
      listing.result = await inventory.source.list(query, onPage);
      if (listing.result.status === "complete") return listing;
    }
    listing.result = result;
    return listing;
  }

  #isFault(result: ListResult): result is ReadFailure {
    return result.status === "failed" && !isWithheld(result) && this.#inventory.source.isLive;
  }

  #detailOf(kind: Kind): Detail {
    const inventory = this.#inventory;
    return inventory.uses.by(kind).some(readsWholeUser) ? "full" : inventory.detailOf(kind);
  }

  async #slipIn(bound: BoundUse): Promise<string | undefined> {
    const schema = bound.isBuiltIn ? undefined : await this.#inventory.source.schema?.(bound.user);
    return typeof schema === "object" ? slipIn(bound, schema) : undefined;
  }

  #scanFoundNone(kind: Kind, namespace: string | undefined): boolean {
    const { coverage, graph } = this.#inventory;
    if (coverage.resultFor(kind, namespace)?.status !== "complete" || coverage.lacksUids(kind)) return false;
    if (this.#occupied === undefined) {
      const homes = new Map<Kind, Set<string | undefined>>();
      for (const object of graph.objects()) {
        for (const each of kindsOf(object))
          homes.set(
            each,
            (homes.get(each) ?? new Set([undefined as string | undefined])).add(object.namespace),
          );
      }
      this.#occupied = homes;
    }
    return this.#occupied.get(kind)?.has(namespace) !== true;
  }
}

function noteRevisions(revisions: Set<string>, page: readonly KubeObject[]): void {
  for (const { metadata } of page) {
    const { uid, resourceVersion } = metadata;
    revisions.add(uid && resourceVersion ? `${uid} ${resourceVersion}` : NO_REVISION);
  }
}
