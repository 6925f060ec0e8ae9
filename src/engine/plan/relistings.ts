import { kindKey } from "../../model/kind.ts";
import type { ScannedObject } from "../../model/scanned.ts";
import type { ListResult } from "../../ports/reader.ts";
import { RECENT_MS, type Dated } from "../../read/cache.ts";
import { listingGap } from "../scan/gaps.ts";
import type { Inventory } from "../scan/inventory.ts";
import { ListingPool, type Place } from "./listing-pool.ts";

/** Lists places into the graph after the scan. What fails is put on record in the coverage. */
export class Relistings {
  readonly #inventory: Inventory;
  readonly #onNews: (object: ScannedObject) => void;
  readonly #pool: ListingPool<{ result: ListResult }>;

  constructor(
    inventory: Inventory,
    onNews: (object: ScannedObject) => void,
    expected: () => Iterable<Place>,
  ) {
    this.#inventory = inventory;
    this.#onNews = onNews;
    this.#pool = new ListingPool(inventory, {
      topic: "relist",
      expected,
      detailOf: (kind) => inventory.detailOf(kind),
      list: async (kind) => ({ result: await inventory.list(kind, undefined, onNews) }),
    });
  }

  /** For a plan, which tries a failed listing once more. */
  once(place: Place): Promise<unknown> {
    return this.#share(place, Infinity);
  }

  /** For a deletion. */
  async recent(place: Place): Promise<Dated<unknown>> {
    const pooled = this.#pool.serves(place) ? await this.#pool.recent(place.kind) : undefined;
    return pooled ?? this.#share(place, RECENT_MS);
  }

  #share({ kind, namespace }: Place, maxAgeMs: number): Promise<Dated<void>> {
    const inventory = this.#inventory;
    return inventory.cache.share(`relist ${kindKey(kind)}/${namespace ?? ""}`, maxAgeMs, async () => {
      const wasListed = inventory.coverage.resultFor(kind, namespace)?.status === "complete";
      const result = await inventory.list(kind, namespace, this.#onNews);
      inventory.coverage.record(kind, namespace, result);
      if (result.status === "complete" || !wasListed || inventory.job.signal.aborted) return;
      const where = namespace === undefined ? "" : ` in ${namespace}`;
      inventory.addGap(listingGap(inventory, kind, result, where));
    });
  }
}
