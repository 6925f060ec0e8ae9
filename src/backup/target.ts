import { Catalog } from "../model/catalog.ts";
import type { Address } from "../model/object.ts";
import type { Clock } from "../ports/clock.ts";
import type { ClusterReader, Detail, GetResult } from "../ports/reader.ts";
import type { Saved } from "./saved.ts";

const POLL_MS = 250;
const POLLS = 120;

/** The cluster that is restored into, whose kinds grow as CRDs come back. */
export class Target {
  catalog: Catalog;
  readonly #reader: ClusterReader;
  readonly #clock: Clock;

  constructor(reader: ClusterReader, clock: Clock, catalog: Catalog) {
    this.#reader = reader;
    this.#clock = clock;
    this.catalog = catalog;
  }

  get(address: Address, detail: Detail = "metadata"): Promise<GetResult> {
    return this.#reader.get({ ...address, detail });
  }

  /** A new CRD takes a moment to be served. Gives up silently after half a minute. */
  async awaitKind(saved: Saved, signal: AbortSignal | undefined): Promise<void> {
    for (let poll = 0; poll < POLLS && signal?.aborted !== true; poll++) {
      if (this.catalog.get(saved)?.versions.includes(saved.version) === true) return;
      await this.#clock.sleep(POLL_MS, signal);
      // A failure here must not lose the account of what was restored so far.
      const discovery = await this.#reader.discover().catch(() => undefined);
      if (discovery !== undefined) this.catalog = new Catalog(discovery);
    }
  }

  /** Where the object belongs, or why it can't be there. */
  addressOf(saved: Saved): Address | string {
    const kind = this.catalog.get(saved);
    const outage = this.catalog.outage(saved.group);
    if (kind === undefined) {
      return outage
        ? `its API is unavailable: ${outage.why}`
        : "its kind is not served. Install its CRD first";
    }
    if (!kind.versions.includes(saved.version)) {
      return `its version ${saved.version} is no longer served. Convert it to ${kind.versions[0]} in the backup`;
    }
    if (kind.namespaced !== (saved.namespace !== undefined)) return "its kind has another scope now";
    // A PATCH in the preferred version could erase fields that only the saved one has.
    const versions = [saved.version, ...kind.versions.filter((each) => each !== saved.version)] as const;
    return { kind: { ...kind, versions }, namespace: saved.namespace, name: saved.name };
  }
}
