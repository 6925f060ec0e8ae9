import type { Kind } from "../model/kind.ts";
import type { ListResult, ReadFailure } from "../ports/reader.ts";

const EVERYWHERE = "";

/** Which listings succeeded, and why the others did not. */
export class Coverage {
  readonly #results = new Map<Kind, Map<string, ListResult>>();

  readonly #withFailures = new Set<Kind>();
  readonly #withoutUids = new Set<Kind>();

  record(kind: Kind, namespace: string | undefined, result: ListResult): void {
    const results = this.#results.get(kind) ?? new Map<string, ListResult>();
    this.#results.set(kind, results.set(namespace ?? EVERYWHERE, result));
    if (result.status === "failed") this.#withFailures.add(kind);
  }

  /** The last listing of that namespace, or else the cluster-wide one. Undefined for a kind that was never asked for. */
  resultFor(kind: Kind, namespace?: string): ListResult | undefined {
    const results = this.#results.get(kind);
    return results?.get(namespace ?? EVERYWHERE) ?? results?.get(EVERYWHERE);
  }

  failureOf(kind: Kind, namespace?: string): ReadFailure | undefined {
    const result = this.resultFor(kind, namespace);
    return result?.status === "failed" ? result : undefined;
  }

  /** In any place, since a 403 for the whole cluster says nothing of a namespace that was then tried by itself. */
  failuresOf(kinds: readonly Kind[] = this.kindsWithFailures()): ReadFailure[] {
    const results = kinds.flatMap((kind) => [...(this.#results.get(kind)?.values() ?? [])]);
    return results.filter((result) => result.status === "failed");
  }

  /** The kinds with a listing that did not complete, anywhere. */
  kindsWithFailures(): Kind[] {
    return [...this.#withFailures];
  }

  /** The graph holds no object without a UID, so it has only a part of such a kind. */
  noteMissingUid(kind: Kind): void {
    this.#withoutUids.add(kind);
  }

  lacksUids(kind: Kind): boolean {
    return this.#withoutUids.has(kind);
  }

  /** The namespaces that were tried one by one. */
  namespacesOf(kind: Kind): string[] {
    return [...(this.#results.get(kind)?.keys() ?? [])].filter((name) => name !== EVERYWHERE);
  }

  get hasAnySuccess(): boolean {
    return [...this.#results.values()].some((results) =>
      [...results.values()].some(({ status }) => status === "complete"),
    );
  }
}
