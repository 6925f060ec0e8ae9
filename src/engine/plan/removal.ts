import { resolveReference } from "../../link/references.ts";
import { splitApiVersion } from "../../model/kind.ts";
import type { OwnerReference } from "../../model/object.ts";
import { kindsOf, objectKey, type Identity, type Named, type ScannedObject } from "../../model/scanned.ts";
import { isContainerKind, isKind, SECRET } from "../../model/well-known.ts";
import type { Inventory } from "../scan/inventory.ts";

/**
 * `likely` is for counts, where a second owner that is terminating, or that kgc can't see, is as good as gone. `sure` is for users, where it
 * may well live. `prompt` is `sure`, with no finalizer on the way.
 */
export type Certainty = "likely" | "sure" | "prompt";

type Causes = readonly ScannedObject[];

/** What Kubernetes really removes after these deletions, by the newest sight of each object. */
export class Removal {
  readonly #inventory: Inventory;
  readonly #certainty: Certainty;
  readonly #isDeleted: (object: ScannedObject) => boolean;
  readonly #causes = new Map<string, Causes | undefined>();

  constructor(inventory: Inventory, certainty: Certainty, isDeleted: (object: ScannedObject) => boolean) {
    this.#inventory = inventory;
    this.#certainty = certainty;
    this.#isDeleted = isDeleted;
  }

  takes(object: Identity & Partial<Named>): boolean {
    return this.causesOf(object) !== undefined;
  }

  /** The deletions that together remove it. Undefined if it stays. */
  causesOf(identity: Identity & Partial<Named>): Causes | undefined {
    // A cluster that was cloned from another has its UIDs.
    if (identity.kind?.source !== undefined) return undefined;
    const key = objectKey(identity);
    const object = this.#inventory.graph.known(identity);
    if (object === undefined || this.#causes.has(key)) return this.#causes.get(key);
    // Objects that only own one another stay, so all start as staying, and the topmost are settled first.
    const open = this.#unsettledAbove(object).reverse();
    for (let isChanging = true; isChanging;) {
      isChanging = false;
      for (const each of open.filter((other) => this.#settled(other) === undefined)) {
        const causes = this.#follow(each);
        this.#causes.set(objectKey(each), causes);
        isChanging ||= causes !== undefined;
      }
    }
    return this.#causes.get(key);
  }

  #unsettledAbove(object: ScannedObject): ScannedObject[] {
    const { graph } = this.#inventory;
    const open = [object];
    this.#causes.set(objectKey(object), undefined);
    for (const each of open) {
      const owners = each.references.flatMap(({ uid }) => graph.bearers(uid));
      for (const parent of [...owners, ...graph.carriersOf(each)]) {
        if (this.#causes.has(objectKey(parent))) continue;
        this.#causes.set(objectKey(parent), undefined);
        open.push(parent);
      }
    }
    return open;
  }

  #settled(object: Identity): Causes | undefined {
    return this.#causes.get(objectKey(object));
  }

  #follow(object: ScannedObject): Causes | undefined {
    const { graph } = this.#inventory;
    // A Namespace and a CRD get a finalizer from the API server itself.
    const isHeld = object.finalizers.length > 0 || kindsOf(object).some(isContainerKind);
    if (isHeld && this.#certainty === "prompt") return undefined;
    if (this.#isDeleted(object)) return [object];
    // A Secret with an account's annotation may be no token.
    const isSure = this.#certainty === "likely" || !isKind(object.kind, SECRET);
    const carrier = (isSure ? graph.carriersOf(object) : graph.containersOf(object)).find(
      (each) => this.#settled(each) !== undefined,
    );
    if (carrier !== undefined) return this.#settled(carrier);
    const causes = new Set<ScannedObject>();
    for (const reference of object.references) {
      const owner = graph.get(reference.uid, reference.name);
      if (!this.#isFollowed(object, reference)) return undefined;
      // Kubernetes takes an owner in another namespace for gone.
      const isMissing = owner === undefined || (owner.namespace ?? object.namespace) !== object.namespace;
      const isOnItsWay = isMissing || (owner.terminating && !owner.finalizers.includes("orphan"));
      if (isOnItsWay && this.#certainty === "likely" && (owner && this.#settled(owner)) === undefined)
        continue;
      const ofOwner = owner && !owner.finalizers.includes("orphan") ? this.#settled(owner) : undefined;
      if (ofOwner === undefined) return undefined;
      for (const cause of ofOwner) causes.add(cause);
    }
    return causes.size === 0 ? undefined : [...causes];
  }

  /** The collector leaves an object that has one reference which it can't resolve. */
  #isFollowed(object: ScannedObject, reference: OwnerReference): boolean {
    const { catalog, source } = this.#inventory;
    const served = resolveReference(reference, catalog)?.served;
    const api = splitApiVersion(reference.apiVersion);
    if (served?.namespaced === true && object.namespace === undefined) return false;
    // A dump doesn't tell which versions are served.
    if (!source.isLive) return true;
    return served !== undefined && served.group === api?.group && served.versions.includes(api.version);
  }
}
