import type { Catalog } from "../model/catalog.ts";
import { kindKey } from "../model/kind.ts";
import { valueAt, type Address, type ObjectMeta } from "../model/object.ts";
import type { Clock } from "../ports/clock.ts";
import type { ClusterReader } from "../ports/reader.ts";
import type { ClusterWriter } from "../ports/writer.ts";
import { adjust, type IsGone } from "./adjust.ts";
import { RESTORED_FROM } from "./annotations.ts";
import { create } from "./create.ts";
import { manifestOf } from "./manifest.ts";
import { creationOrder } from "./order.ts";
import { Owners } from "./owners.ts";
import { awaitsLink, relink } from "./relink.ts";
import { CRD, definedKind, type Saved } from "./saved.ts";
import { reasonToSkip } from "./skip.ts";
import { Target } from "./target.ts";

export interface Restoration {
  readonly saved: Saved;
  /** In a dry run, `restored` and `linked` are what would happen. */
  readonly outcome: "restored" | "linked" | "exists" | "skipped" | "failed";
  readonly notes: readonly string[];
}

export interface RestoreRequest {
  readonly backup: readonly Saved[];
  readonly chosen: readonly Saved[];
  readonly catalog: Catalog;
  readonly reader: ClusterReader;
  /** A dry run has none. */
  readonly writer?: ClusterWriter | undefined;
  readonly clock: Clock;
  readonly signal?: AbortSignal | undefined;
}

/** Creates what is missing, one object at a time, and then makes the links that had to wait. */
export function restore(request: RestoreRequest): Promise<Restoration[]> {
  return new Restore(request).run();
}

interface Step extends Omit<Restoration, "saved"> {
  /** Set if the object's owners need a second look once all are there. */
  readonly revisit?: Address | undefined;
}

class Restore {
  readonly #request: RestoreRequest;
  readonly #target: Target;
  readonly #owners: Owners;
  readonly #chosen: ReadonlySet<string>;
  /** The kinds whose CRDs this run has created. */
  readonly #newKinds = new Set<string>();

  constructor(request: RestoreRequest) {
    this.#request = request;
    this.#target = new Target(request.reader, request.clock, request.catalog);
    this.#owners = new Owners(this.#target, request.backup);
    this.#chosen = new Set(request.chosen.map(({ uid }) => uid));
  }

  async run(): Promise<Restoration[]> {
    const { chosen, signal } = this.#request;
    const steps = new Map<Saved, Step>();
    for (const saved of creationOrder(chosen)) {
      const step: Step = signal?.aborted
        ? { outcome: "skipped", notes: ["stopped"] }
        : await this.#step(saved);
      if (kindKey(saved) === CRD && step.outcome === "restored") this.#newKinds.add(definedKind(saved));
      steps.set(saved, step);
    }
    const results: Restoration[] = [];
    for (const [saved, step] of steps) results.push({ saved, ...(await this.#finish(saved, step)) });
    return results;
  }

  async #finish(saved: Saved, { outcome, notes, revisit }: Step): Promise<Step> {
    const { signal, writer } = this.#request;
    if (writer === undefined && outcome === "restored") {
      // A dry run has no object to revisit, but knows by now which owners would be there.
      const { unlinked } = await this.#owners.linksOf(saved);
      return { outcome, notes: [...notes, ...unlinked.map(({ note }) => note)] };
    }
    if (revisit === undefined) return { outcome, notes };
    if (signal?.aborted) return { outcome, notes: [...notes, "stopped before its owners were linked"] };
    const link = await relink(saved, revisit, { target: this.#target, owners: this.#owners, writer });
    const isNews = link.status === "failed" || outcome === "exists";
    return {
      outcome: isNews && link.status !== "unchanged" ? link.status : outcome,
      notes: [...notes, ...link.notes],
    };
  }

  async #step(saved: Saved): Promise<Step> {
    const { writer, signal } = this.#request;
    const skip = reasonToSkip(saved, this.#chosen);
    if (this.#newKinds.has(kindKey(saved))) {
      if (writer === undefined)
        return skip === undefined ? this.#plan(saved) : { outcome: "skipped", notes: [skip] };
      this.#newKinds.delete(kindKey(saved));
      await this.#target.awaitKind(saved, signal);
    }
    const address = this.#target.addressOf(saved);
    if (typeof address === "string") return { outcome: "failed", notes: [address] };
    const live = await this.#target.get(address);
    const isAlive = live.status === "found" && live.object.metadata.deletionTimestamp === undefined;
    if (skip !== undefined && !isAlive) return { outcome: "skipped", notes: [skip] };
    if (live.status === "failed") return { outcome: "failed", notes: [live.why] };
    if (live.status === "found") return this.#meet(saved, address, live.object.metadata);
    return writer === undefined ? this.#plan(saved) : this.#create(saved, address, writer);
  }

  async #plan(saved: Saved): Promise<Step> {
    this.#owners.plan(saved);
    return { outcome: "restored", notes: await adjust(structuredClone(saved.object), saved, this.#isGone) };
  }

  async #create(saved: Saved, address: Address, writer: ClusterWriter): Promise<Step> {
    const links = await this.#owners.linksOf(saved);
    const manifest = manifestOf(saved, links);
    const notes = await adjust(manifest, saved, this.#isGone);
    const result = await create(writer, address, manifest, saved);
    if (result.status === "failed") return { outcome: "failed", notes: [result.why] };
    if (result.status === "exists") {
      const live = await this.#target.get(address);
      if (live.status === "found") return this.#meet(saved, address, live.object.metadata);
      return { outcome: "failed", notes: ["its name was in use a moment ago"] };
    }
    this.#owners.recognize(saved, result.live);
    notes.push(...result.notes);
    if (awaitsLink(saved, manifest.metadata)) return { outcome: "restored", notes, revisit: address };
    return { outcome: "restored", notes: [...notes, ...links.unlinked.map(({ note }) => note)] };
  }

  #meet(saved: Saved, address: Address, live: ObjectMeta): Step {
    if (live.deletionTimestamp !== undefined) {
      return { outcome: "failed", notes: ["it is still being deleted. Restore it once it is gone"] };
    }
    if (!this.#owners.recognize(saved, live)) {
      return { outcome: "exists", notes: ["another object has its name, and is left as it is"] };
    }
    const wasNeverDeleted = live.uid === saved.uid;
    const revisit = wasNeverDeleted || awaitsLink(saved, live) ? address : undefined;
    const wasRestored = valueAt(live.annotations, RESTORED_FROM) === saved.uid;
    const how = wasRestored ? "it was restored earlier" : "its owner has made it again";
    return { outcome: "exists", notes: [wasNeverDeleted ? "it was never deleted" : how], revisit };
  }

  readonly #isGone: IsGone = async (groupKind, name) => {
    const kind = this.#target.catalog.get(groupKind);
    const isPlanned = (saved: Saved): boolean =>
      saved.name === name && kindKey(saved) === kindKey(groupKind) && this.#chosen.has(saved.uid);
    if (kind === undefined || this.#request.backup.some(isPlanned)) return false;
    return (await this.#target.get({ kind, name })).status === "absent";
  };
}
