import type { NamespaceState } from "../../decide/deletion.ts";
import { isKept } from "../../model/marks.ts";
import { homeNamespaces, type ScannedObject } from "../../model/scanned.ts";
import { NAMESPACE } from "../../model/well-known.ts";
import type { Inventory } from "../scan/inventory.ts";

/** Whether each Namespace is marked `kgc/keep`: from the scan, or by GET where that didn't see it. */
export class Namespaces {
  readonly #inventory: Inventory;
  readonly #states = new Map<string, Promise<NamespaceState>>();

  constructor(inventory: Inventory) {
    this.#inventory = inventory;
  }

  of(object: ScannedObject): Promise<NamespaceState[]> {
    return Promise.all(homeNamespaces(object).map((name) => this.#stateOf(name)));
  }

  async reread(name: string): Promise<void> {
    const state = this.#read(name);
    this.#states.set(name, state);
    await state;
  }

  #stateOf(name: string): Promise<NamespaceState> {
    let state = this.#states.get(name);
    if (state === undefined) {
      const { catalog, graph } = this.#inventory;
      const kind = catalog.get(NAMESPACE);
      const listed = kind && graph.find(kind, undefined, name);
      state = listed ? Promise.resolve({ name, state: listed.kept ? "kept" : "open" }) : this.#read(name);
      this.#states.set(name, state);
    }
    return state;
  }

  async #read(name: string): Promise<NamespaceState> {
    const { catalog, source } = this.#inventory;
    const kind = catalog.get(NAMESPACE);
    if (kind === undefined) {
      // A dump deletes nothing, and its report warns of what it lacks.
      return source.isLive
        ? { name, state: "unreadable", why: "discovery lacks Namespaces" }
        : { name, state: "open" };
    }
    const result = await source.get({ kind, name, detail: "metadata" });
    if (result.status === "failed") return { name, state: "unreadable", why: result.why };
    return { name, state: result.status === "found" && isKept(result.object.metadata) ? "kept" : "open" };
  }
}
