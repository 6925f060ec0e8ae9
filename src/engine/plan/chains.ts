import pMap from "p-map";
import { listedOwnerOf, resolveReference } from "../../link/references.ts";
import type { Attachment } from "../../model/attachments.ts";
import { describe, objectKey, type ScannedObject } from "../../model/scanned.ts";
import type { OwnerReference } from "../../model/object.ts";
import { isKind } from "../../model/well-known.ts";
import type { Round } from "../../read/round.ts";
import type { Inventory } from "../scan/inventory.ts";

export interface LooseEnd {
  readonly object: ScannedObject;
  readonly why: string;
}

/**
 * A protected object may descend from an orphan through an owner that the scan didn't list.
 * This follows its owners upward by GET, and adds what it finds to the graph.
 */
export class Chains {
  readonly #inventory: Inventory;
  readonly #followed = new WeakSet<ScannedObject>();
  readonly #looseEnds = new Map<string, LooseEnd>();

  constructor(inventory: Inventory) {
    this.#inventory = inventory;
  }

  /** The objects with an owner that could not be read, and that deleting `root` could reach. */
  looseEndsNear(root: ScannedObject): LooseEnd[] {
    return [...this.#looseEnds.values()].filter(
      ({ object }) =>
        object.uid !== root.uid && (root.namespace === undefined || object.namespace === root.namespace),
    );
  }

  async follow(start: readonly ScannedObject[], round: Round): Promise<void> {
    const { graph, job } = this.#inventory;
    const concurrency = job.readConcurrency ?? job.concurrency;
    // A GET of an object that is served as two kinds makes a new object each time, so a cycle needs this to end.
    const asked = new Set<string>();
    for (let queue = [...start]; queue.length > 0;) {
      const missing: [ScannedObject, OwnerReference][] = [];
      const unattached: [ScannedObject, Attachment][] = [];
      for (const object of queue) {
        if (this.#followed.has(object)) continue;
        this.#followed.add(object);
        const { attachedTo } = object;
        if (attachedTo !== undefined) {
          const parents = graph.carriersOf(object).filter(({ kind }) => isKind(kind, attachedTo.kind));
          queue.push(...parents);
          if (parents.length === 0 && !asked.has(objectKey(object))) unattached.push([object, attachedTo]);
          asked.add(objectKey(object));
        }
        for (const reference of object.references) {
          for (const bearer of graph.bearers(reference.uid)) queue.push(bearer);
          // Another bearer of the UID doesn't stand for the owner, which may be unlisted.
          if (listedOwnerOf(object, reference, graph) !== undefined) continue;
          const link = JSON.stringify([objectKey(object), reference]);
          if (!asked.has(link)) missing.push([object, reference]);
          asked.add(link);
        }
      }
      const steps = [
        ...missing.map((link) => () => this.#step(link[0], this.#fetch(...link, round))),
        ...unattached.map(
          ([object, parent]) =>
            () =>
              this.#step(object, this.#fetchParent(parent, round)),
        ),
      ];
      const found = await pMap(steps, (step) => step(), { concurrency });
      queue = found.filter((object) => object !== undefined);
    }
  }

  async #step(
    object: ScannedObject,
    fetched: Promise<ScannedObject | string | undefined>,
  ): Promise<ScannedObject | undefined> {
    const owner = await fetched;
    if (typeof owner !== "string") return owner;
    this.#looseEnds.set(objectKey(object), {
      object,
      why: `the owner of ${describe(object)} can't be read: ${owner}`,
    });
    return undefined;
  }

  /** The Service of Endpoints, or the account of a token, where the scan could not list those. */
  async #fetchParent(
    { kind: parent, namespace, name }: Attachment,
    round: Round,
  ): Promise<ScannedObject | string | undefined> {
    const inventory = this.#inventory;
    const kind = inventory.catalog.get(parent);
    if (kind === undefined || inventory.coverage.failureOf(kind, namespace) === undefined) return undefined;
    const result = await round.get({ kind, namespace, name, detail: inventory.detailOf(kind) });
    if (result.status === "failed") return result.why;
    return result.status === "found" ? inventory.record(kind, result.object) : undefined;
  }

  /** A string says why it can't be read. Undefined where the chain ends, for Kubernetes too. */
  async #fetch(
    object: ScannedObject,
    reference: OwnerReference,
    round: Round,
  ): Promise<ScannedObject | string | undefined> {
    const inventory = this.#inventory;
    const resolved = resolveReference(reference, inventory.catalog);
    const kind = resolved && (resolved.served ?? inventory.catalog.alike(resolved.home));
    if (kind === undefined) return resolved && inventory.catalog.outage(resolved.home.group)?.why;
    if (kind.namespaced && object.namespace === undefined) return undefined;
    const namespace = kind.namespaced ? object.namespace : undefined;
    const result = await round.get({
      kind,
      namespace,
      name: reference.name,
      detail: inventory.detailOf(kind),
    });
    if (result.status === "failed") return result.why;
    if (result.status === "absent" || result.object.metadata.uid !== reference.uid) return undefined;
    return inventory.record(kind, result.object) ?? inventory.graph.get(reference.uid, reference.name);
  }
}
