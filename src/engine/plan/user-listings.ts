import { readsWholeUser, slipIn, usedNames, type UsedName } from "../../link/used-names.ts";
import type { BoundUse } from "../../link/uses.ts";
import { kindKey, type Kind } from "../../model/kind.ts";
import type { KubeObject } from "../../model/object.ts";
import { kindsOf, type Named, type ScannedObject } from "../../model/scanned.ts";
import type { ListResult } from "../../ports/reader.ts";
import { append } from "../../proof/name-index.ts";
import { RECENT_MS, type Dated } from "../../read/cache.ts";
import { isWithheld } from "../../read/exclusion.ts";
import { listingGap } from "../scan/gaps.ts";
import type { Inventory } from "../scan/inventory.ts";

const ANY_NAME = "/any";
const NUMBERED = "/numbered";

export interface Mention extends UsedName {
  readonly user: Named;
}

/** All that is kept of one kind's users in one place: the names that they use. */
export class UserListing {
  result: ListResult = { status: "complete", evidence: "the scan found none" };
  readonly #mentions = new Map<string, Mention[]>();

  add({ used, use }: BoundUse, mention: Mention): void {
    const { name } = mention;
    const key = name === undefined ? ANY_NAME : use.numbered ? name + NUMBERED : name;
    append(this.#mentions, `${kindKey(used)} ${key}`, mention);
  }

  of(object: ScannedObject): Mention[] {
    const stem = /^(.+)-\d+$/.exec(object.name)?.[1];
    const keys = [object.name, ANY_NAME, ...(stem === undefined ? [] : [stem + NUMBERED])];
    return kindsOf(object)
      .flatMap((kind) => keys.flatMap((key) => this.#mentions.get(`${kindKey(kind)} ${key}`) ?? []))
      .filter(({ namespace }) => namespace === undefined || namespace === object.namespace);
  }
}

const NO_USERS = new UserListing();

/** Lists users, once for a plan and once for all the deletions that are close together. */
export class UserListings {
  readonly #inventory: Inventory;
  readonly #onNews: (object: ScannedObject) => void;
  readonly #latest = new Map<string, UserListing>();
  #occupied: Set<string> | undefined;

  constructor(inventory: Inventory, onNews: (object: ScannedObject) => void) {
    this.#inventory = inventory;
    this.#onNews = onNews;
    inventory.reach.watch(() => (this.#occupied = undefined));
  }

  /** The newest listing that there is. */
  async known(kind: Kind, namespace: string | undefined): Promise<UserListing> {
    const key = placeKey(kind, namespace);
    const latest = this.#latest.get(key);
    if (latest !== undefined) return latest;
    if (this.#scanFoundNone(kind, namespace)) return NO_USERS;
    const { cache } = this.#inventory;
    return (await cache.share(`planned users ${key}`, Infinity, () => this.#list(kind, namespace))).value;
  }

  /** For a deletion, which never rests on the plan's listing. */
  recent(kind: Kind, namespace: string | undefined): Promise<Dated<UserListing>> {
    const key = placeKey(kind, namespace);
    return this.#inventory.cache.share(`users ${key}`, RECENT_MS, async () => {
      const listing = await this.#list(kind, namespace);
      this.#latest.set(key, listing);
      return listing;
    });
  }

  async #list(kind: Kind, namespace: string | undefined): Promise<UserListing> {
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
    const detail = uses.some(({ bound }) => readsWholeUser(bound)) ? "full" : inventory.detailOf(kind);
    const result = (listing.result = await inventory.source.list({ kind, namespace, detail }, onPage));
    if (result.status === "complete" || isWithheld(result) || !inventory.source.isLive) return listing;
    // While a conversion webhook is down, only the stored version answers.
    for (const version of detail === "full" ? kind.versions.slice(1) : []) {
      const query = { kind: { ...kind, versions: [version] as const }, namespace, detail };
      listing.result = await inventory.source.list(query, onPage);
      if (listing.result.status === "complete") return listing;
    }
    listing.result = result;
    if (!inventory.job.signal.aborted)
      inventory.addGap(
        listingGap(inventory, kind, result, namespace === undefined ? "" : ` in ${namespace}`),
      );
    return listing;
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
      this.#occupied = new Set(
        [...homes].flatMap(([each, all]) => [...all].map((home) => placeKey(each, home))),
      );
    }
    return !this.#occupied.has(placeKey(kind, namespace));
  }
}

function placeKey(kind: Kind, namespace = ""): string {
  return `${kindKey(kind)}/${namespace}`;
}
