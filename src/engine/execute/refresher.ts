import { kindKey, type Kind } from "../../model/kind.ts";
import { homeNamespaces, kindsOf, type ScannedObject } from "../../model/scanned.ts";
import { CRD, isKind, isNamespaceKind } from "../../model/well-known.ts";
import { reachableProtectedKinds } from "../plan/surroundings.ts";
import type { Planner } from "../plan/planner.ts";
import { listingGap } from "../scan/scan.ts";
import { Verifier } from "../verify/verifier.ts";

/** Deletions this close together share one look at their surroundings. */
const FRESH_MS = 3000;

interface Look {
  readonly done: Promise<void>;
  endedAt: number | undefined;
}

/** A long sweep outlives its scan. Before a deletion this reads again what the guards depend on. */
export class Refresher {
  readonly #planner: Planner;
  readonly #looks = new Map<string, Look>();
  /** Objects that a look found new or changed, and whose owners are yet to be followed. */
  readonly #news: ScannedObject[] = [];
  #following: Promise<void> = Promise.resolve();

  constructor(planner: Planner) {
    this.#planner = planner;
  }

  async refresh(root: ScannedObject): Promise<void> {
    const { inventory, surroundings } = this.#planner;
    const cascade = root.external === undefined ? inventory.graph.descendants([root]) : [];
    const namespaces = new Set([root, ...cascade].flatMap(homeNamespaces));
    await Promise.all([
      ...[...namespaces].map((name) => this.#look(name, () => surroundings.namespaces.reread(name))),
      ...this.#placesAround(root, cascade).map(([kind, namespace]) =>
        this.#look(`${kindKey(kind)}/${namespace ?? ""}`, () => this.#relist(kind, namespace)),
      ),
    ]);
    // In turn, since it may have been another deletion's look that found what concerns this one.
    await (this.#following = this.#following.then(() =>
      surroundings.followChains(this.#news.splice(0), new Verifier(inventory)),
    ));
  }

  /** The protected kinds in reach, the kinds known to go along, and whatever a Namespace or a CRD contains. */
  #placesAround(root: ScannedObject, cascade: readonly ScannedObject[]): [Kind, string | undefined][] {
    if (root.external !== undefined) return [];
    const { inventory } = this.#planner;
    const reachable = reachableProtectedKinds(root).flatMap((kind) => inventory.catalog.get(kind) ?? []);
    const places = reachable.map((kind): [Kind, string | undefined] => [kind, root.namespace]);
    // A new descendant may be in any namespace, unless the root is known to take along only its contents.
    const isWide =
      root.namespace === undefined &&
      (!kindsOf(root).some(isNamespaceKind) ||
        cascade.some(({ references }) => references.some(({ uid }) => uid === root.uid)));
    for (const object of [root, ...cascade]) {
      if (object !== root) places.push([object.kind, object.namespace]);
      if (object !== root && isWide) places.push([object.kind, undefined]);
      const isNamespace = kindsOf(object).some(isNamespaceKind);
      if (!isNamespace && !isKind(object.kind, CRD)) continue;
      for (const kind of inventory.sweepableKinds()) {
        if (isNamespace && kind.namespaced) places.push([kind, object.name]);
        if (!isNamespace && object.name === `${kind.plural}.${kind.group}`) places.push([kind, undefined]);
      }
    }
    return places;
  }

  async #relist(kind: Kind, namespace: string | undefined): Promise<void> {
    const { inventory } = this.#planner;
    const wasListed = inventory.coverage.resultFor(kind, namespace)?.status === "complete";
    const result = await inventory.list(kind, namespace, (object) => this.#news.push(object));
    inventory.coverage.record(kind, namespace, result);
    if (result.status === "complete" || !wasListed || inventory.job.signal.aborted) return;
    inventory.addGap(listingGap(inventory, kind, result, namespace === undefined ? "" : ` in ${namespace}`));
  }

  #look(key: string, read: () => Promise<void>): Promise<void> {
    const { clock } = this.#planner.inventory.job.source;
    const last = this.#looks.get(key);
    if (last !== undefined && (last.endedAt === undefined || clock.now() - last.endedAt < FRESH_MS))
      return last.done;
    const look: Look = { done: read().then(() => void (look.endedAt = clock.now())), endedAt: undefined };
    this.#looks.set(key, look);
    return look.done;
  }
}
