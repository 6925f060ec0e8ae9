import type { Catalog } from "../model/catalog.ts";
import { kindKey } from "../model/kind.ts";
import { valueAt, type Address, type ObjectMeta } from "../model/object.ts";
import { NAMESPACE } from "../model/well-known.ts";
import type { Clock } from "../ports/clock.ts";
import type { ClusterReader } from "../ports/reader.ts";
import type { ClusterWriter } from "../ports/writer.ts";
import { adjust } from "./adjust.ts";
import type { Context } from "./adjustment.ts";
import { amend } from "./amend.ts";
import { RESTORED_FROM } from "./annotations.ts";
import { isBeingReclaimed } from "./claim.ts";
import { create } from "./create.ts";
import { handBack, wasAppliedServerSide } from "./managers.ts";
import { manifestOf } from "./manifest.ts";
import { creationOrder } from "./order.ts";
import { Outlook } from "./outlook.ts";
import { Owners } from "./owners.ts";
import { awaitsLink, relink } from "./relink.ts";
import { isRemadeByKubernetes, refill } from "./remade.ts";
import { CRD, definedKind, type Saved } from "./saved.ts";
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

const COPY_BY_HAND = "Copy what it needs from the backup";

class Restore {
  readonly #request: RestoreRequest;
  readonly #target: Target;
  readonly #owners: Owners;
  readonly #context: Context;
  readonly #newNamespaces = new Set<string | undefined>();
  /** The kinds whose CRDs this run has created. */
  readonly #newKinds = new Set<string>();

  constructor(request: RestoreRequest) {
    this.#request = request;
    this.#target = new Target(request.reader, request.clock, request.catalog);
    this.#owners = new Owners(this.#target, request.backup);
    const outlook = new Outlook(this.#target, request.chosen);
    this.#context = { target: this.#target, outlook, writer: request.writer };
  }

  async run(): Promise<Restoration[]> {
    const { chosen, signal } = this.#request;
    const steps = new Map<Saved, Step>();
    for (const saved of creationOrder(chosen)) {
      const step: Step = signal?.aborted
        ? { outcome: "skipped", notes: ["stopped"] }
        : await this.#step(saved);
      if (kindKey(saved) === CRD && step.outcome === "restored") this.#newKinds.add(definedKind(saved));
      if (kindKey(saved) === "Namespace" && step.outcome === "restored") this.#newNamespaces.add(saved.name);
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
    const step = {
      outcome: isNews && link.status !== "unchanged" ? link.status : outcome,
      notes: [...notes, ...link.notes],
    };
    return link.status === "linked" ? this.#handBack(saved, revisit, step) : step;
  }

  /** Follows each write, since the server gives kgc every field that it writes. */
  async #handBack(saved: Saved, address: Address, step: Step, live?: ObjectMeta): Promise<Step> {
    if (this.#request.writer === undefined) return step;
    const result = await amend(this.#context, {
      address,
      seen: live && { metadata: live },
      changeFor: ({ metadata }) => ({ operations: handBack(saved, metadata) }),
    });
    if (result.status !== "failed") return step;
    const note = `it exists, but a server-side apply may conflict with "kgc", since its managedFields could not be put back: ${result.why}`;
    const notes = [...new Set([...step.notes, note])];
    return { ...step, outcome: wasAppliedServerSide(saved) ? "failed" : step.outcome, notes };
  }

  async #step(saved: Saved): Promise<Step> {
    const { writer, signal } = this.#request;
    const skip = this.#context.outlook.skips.get(saved);
    if (this.#newKinds.has(kindKey(saved))) {
      if (writer === undefined)
        return skip === undefined ? this.#plan(saved) : { outcome: "skipped", notes: [skip] };
      this.#newKinds.delete(kindKey(saved));
      await this.#target.awaitKind(saved, signal);
    }
    const address = this.#target.addressOf(saved);
    if (typeof address === "string") return { outcome: "failed", notes: [address] };
    const isDoomedVolume = skip !== undefined && kindKey(saved) === "PersistentVolume";
    const live = await this.#target.get(address, isDoomedVolume ? "full" : "metadata");
    if (skip !== undefined) {
      const isAlive =
        live.status === "found" &&
        live.object.metadata.deletionTimestamp === undefined &&
        !isBeingReclaimed(live.object) &&
        this.#owners.recognize(saved, live.object.metadata);
      if (!isAlive) return { outcome: "skipped", notes: [skip] };
    }
    if (live.status === "failed") return { outcome: "failed", notes: [live.why] };
    if (live.status === "found") return this.#meet(saved, address, live.object.metadata);
    const doubt = isRemadeByKubernetes(saved) ? await this.#doubtAboutNamespace(saved) : undefined;
    if (doubt !== undefined) return { outcome: "failed", notes: [`${doubt}. ${COPY_BY_HAND}`] };
    return writer === undefined ? this.#plan(saved) : this.#create(saved, address, writer);
  }

  async #plan(saved: Saved): Promise<Step> {
    const notes = await adjust(structuredClone(saved.object), saved, this.#context);
    if ("refusal" in notes) return { outcome: "failed", notes: [notes.refusal] };
    this.#owners.plan(saved);
    return { outcome: "restored", notes };
  }

  async #create(saved: Saved, address: Address, writer: ClusterWriter): Promise<Step> {
    const links = await this.#owners.linksOf(saved);
    const manifest = manifestOf(saved, links);
    const adjusted = await adjust(manifest, saved, this.#context);
    if ("refusal" in adjusted) return { outcome: "failed", notes: [adjusted.refusal] };
    const result = await create(writer, address, manifest, saved);
    if (result.status === "failed") return { outcome: "failed", notes: [result.why] };
    if (result.status === "exists") {
      const live = await this.#target.get(address);
      if (live.status === "found") return this.#meet(saved, address, live.object.metadata);
      return { outcome: "failed", notes: ["its name was in use a moment ago"] };
    }
    this.#owners.created(saved, result.live);
    const revisit = awaitsLink(saved, manifest.metadata) ? address : undefined;
    const unlinked = revisit === undefined ? links.unlinked.map(({ note }) => note) : [];
    const notes = [...adjusted, ...result.notes, ...unlinked];
    return this.#handBack(saved, address, { outcome: "restored", notes, revisit }, result.live);
  }

  async #meet(saved: Saved, address: Address, live: ObjectMeta): Promise<Step> {
    if (live.deletionTimestamp !== undefined) {
      return { outcome: "failed", notes: ["it is still being deleted. Restore it once it is gone"] };
    }
    if (!this.#owners.recognize(saved, live)) {
      if (isRemadeByKubernetes(saved)) return this.#refill(saved, address);
      return { outcome: "exists", notes: ["another object has its name, and is left as it is"] };
    }
    if (live.uid === saved.uid)
      return { outcome: "exists", notes: ["it was never deleted"], revisit: address };
    const revisit = awaitsLink(saved, live) ? address : undefined;
    if (valueAt(live.annotations, RESTORED_FROM) !== saved.uid) {
      return { outcome: "exists", notes: ["its owner has made it again"], revisit };
    }
    return this.#handBack(
      saved,
      address,
      { outcome: "exists", notes: ["it was restored earlier"], revisit },
      live,
    );
  }

  async #refill(saved: Saved, address: Address): Promise<Step> {
    const isNamespaceNew = this.#newNamespaces.has(saved.namespace);
    const doubt = await this.#doubtAboutNamespace(saved);
    const result = await amend(this.#context, {
      address,
      detail: "full",
      changeFor: (live) => ({
        ...refill(saved, live, isNamespaceNew),
        ...(doubt !== undefined && { operations: [] }),
        live: live.metadata,
      }),
    });
    const remade = "Kubernetes has made it again";
    if (result.status === "failed") {
      const lacking = result.change?.added.join(", ") ?? "content";
      return {
        outcome: "failed",
        notes: [`${remade}, and its ${lacking} could not be put back: ${result.why}`],
      };
    }
    const { added, clashes, live } = result.change;
    if (doubt !== undefined) {
      return added.length + clashes.length === 0
        ? { outcome: "exists", notes: [remade] }
        : { outcome: "failed", notes: [`${doubt}, so it is left as it is. ${COPY_BY_HAND}`] };
    }
    if (clashes.length > 0) {
      const note = `${remade}, and someone has set its ${clashes.join(", ")} otherwise, so it is left as it is. ${COPY_BY_HAND}`;
      return { outcome: "failed", notes: [note] };
    }
    this.#owners.succeed(saved, live);
    if (result.status === "unchanged") return { outcome: "exists", notes: [remade] };
    const revisit = saved.owners.length > 0 ? address : undefined;
    const notes = [`${remade}, and it gets back its ${added.join(", ")}`];
    return this.#handBack(saved, address, { outcome: "restored", notes, revisit });
  }

  /** Every Pod in a Namespace gets its `default` account, so a namesake's must not inherit the old one's cloud role. */
  async #doubtAboutNamespace({ namespace: name = "" }: Saved): Promise<string | undefined> {
    const homes = this.#request.backup.filter((each) => kindKey(each) === "Namespace" && each.name === name);
    if (homes.length === 0 || this.#newNamespaces.has(name)) return undefined;
    const kind = this.#target.catalog.get(NAMESPACE);
    if (kind === undefined) return "its Namespace can't be read: discovery lacks Namespaces";
    const live = await this.#target.get({ kind, namespace: undefined, name });
    if (live.status === "failed") return `its Namespace can't be read: ${live.why}`;
    if (live.status === "absent") return "its Namespace is gone";
    return homes.some((home) => this.#owners.recognize(home, live.object.metadata))
      ? undefined
      : "another Namespace has the name of its own now";
  }
}
