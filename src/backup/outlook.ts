import { kindKey, type GroupKind } from "../model/kind.ts";
import type { Saved } from "./saved.ts";
import { reasonsToSkip } from "./skip.ts";
import type { Target } from "./target.ts";

/** What the cluster will hold once this restore is over. */
export class Outlook {
  readonly skips: ReadonlyMap<Saved, string>;
  readonly #chosen: ReadonlyMap<string, Saved>;
  readonly #target: Target;

  constructor(target: Target, chosen: readonly Saved[]) {
    this.#target = target;
    this.skips = reasonsToSkip(chosen);
    this.#chosen = new Map(chosen.map((saved) => [keyOf(saved, saved.name, saved.namespace), saved]));
  }

  /** Undefined for an object that is no part of this restore. */
  planFor(kind: GroupKind, name: string, namespace?: string): "restore" | "skip" | undefined {
    const saved = this.#chosen.get(keyOf(kind, name, namespace));
    return saved && (this.skips.has(saved) ? "skip" : "restore");
  }

  /** Whether an object is known not to exist, now or after this restore. */
  async isGone(groupKind: GroupKind, name: string, namespace?: string): Promise<boolean> {
    if (this.planFor(groupKind, name, namespace) === "restore") return false;
    const { catalog } = this.#target;
    const kind = catalog.get(groupKind);
    if (kind === undefined) return catalog.outage(groupKind.group) === undefined;
    return (await this.#target.get({ kind, namespace, name })).status === "absent";
  }
}

function keyOf(kind: GroupKind, name: string, namespace = ""): string {
  return `${kindKey(kind)}/${namespace}/${name}`;
}
