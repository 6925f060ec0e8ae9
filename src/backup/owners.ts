import { splitApiVersion } from "../model/kind.ts";
import { isPathSegment } from "../model/names.ts";
import { valueAt, type ObjectMeta, type OwnerReference } from "../model/object.ts";
import { currentHome } from "../model/well-known.ts";
import { RESTORED_FROM } from "./annotations.ts";
import type { Saved } from "./saved.ts";
import type { Target } from "./target.ts";

export interface Unlinked {
  readonly note: string;
  /** Whether a later step or run may still make the link. */
  readonly mayReturn: boolean;
}

export interface Links {
  /** Only to owners just seen alive: with any other, Kubernetes could delete the object at once. */
  readonly references: readonly OwnerReference[];
  readonly unlinked: readonly Unlinked[];
}

/** Tells which live object stands for which UID of the backup. */
export class Owners {
  /** The live UID for each old one that this run has met. */
  readonly #successors = new Map<string, string>();
  /** What a dry run would have created by now. */
  readonly #planned = new Set<string>();
  readonly #created = new Set<string>();
  readonly #saved: ReadonlySet<string>;
  readonly #target: Target;

  constructor(target: Target, backup: readonly Saved[]) {
    this.#target = target;
    this.#saved = new Set(backup.map(({ uid }) => uid));
  }

  plan(saved: Saved): void {
    this.#planned.add(saved.uid);
  }

  created(saved: Saved, live: ObjectMeta): void {
    this.#created.add(saved.uid);
    this.succeed(saved, live);
  }

  /** From now on the live object stands for the saved one. */
  succeed(saved: Saved, { uid }: ObjectMeta): void {
    if (uid !== undefined) this.#successors.set(saved.uid, uid);
  }

  /** Whether this very run brings it back. */
  isNew(oldUid: string): boolean {
    return this.#created.has(oldUid) || this.#planned.has(oldUid);
  }

  isPlanned(oldUid: string): boolean {
    return this.#planned.has(oldUid);
  }

  /** Notes whether the live object is the saved one: never deleted, restored, or made again by its restored owner. */
  recognize(saved: Saved, live: ObjectMeta): boolean {
    const parents = saved.owners.map(({ uid }) => this.#successors.get(uid));
    const isRemade = live.ownerReferences?.some(({ uid }) => parents.includes(uid)) ?? false;
    if (live.uid === undefined || !(isRemade || this.#standsFor(live, saved.uid))) return false;
    this.#successors.set(saved.uid, live.uid);
    return true;
  }

  async linksOf(saved: Saved): Promise<Links> {
    const references: OwnerReference[] = [];
    const unlinked: Unlinked[] = [];
    for (const reference of saved.owners) {
      const link = await this.resolve(reference, saved);
      if ("uid" in link) references.push(link);
      else unlinked.push(link);
    }
    return { references, unlinked };
  }

  /** Reads the owner where a sweep would look for it. */
  async resolve(reference: OwnerReference, { namespace }: Saved): Promise<OwnerReference | Unlinked> {
    if (this.isPlanned(reference.uid)) return reference;
    const without = (why: string, mayReturn = this.#saved.has(reference.uid)): Unlinked => ({
      note: `without its owner ${reference.kind}/${reference.name}, ${why}`,
      mayReturn,
    });
    const group = splitApiVersion(reference.apiVersion)?.group;
    const home = group === undefined ? undefined : currentHome({ group, kind: reference.kind });
    const { catalog } = this.#target;
    const kind = home && (catalog.get(home) ?? catalog.alike(home));
    if (kind === undefined) return without("whose kind is not served");
    if (!isPathSegment(reference.name) || (kind.namespaced && namespace === undefined)) {
      return without("which it cannot have", false);
    }
    const owner = await this.#target.get({
      kind,
      namespace: kind.namespaced ? namespace : undefined,
      name: reference.name,
    });
    if (owner.status === "failed") return without(`which can't be read: ${owner.why}`, true);
    if (owner.status === "absent") return without("which is gone");
    const live = owner.object.metadata;
    if (live.deletionTimestamp !== undefined) return without("which is being deleted");
    if (live.uid === undefined || !this.#standsFor(live, reference.uid)) {
      return without("whose name another object has now");
    }
    return { ...reference, uid: live.uid };
  }

  #standsFor({ uid, annotations }: ObjectMeta, oldUid: string): boolean {
    return (
      uid === oldUid || uid === this.#successors.get(oldUid) || valueAt(annotations, RESTORED_FROM) === oldUid
    );
  }
}
