import pMap from "p-map";
import type { Graph } from "../model/graph.ts";
import { resourceName, type Kind } from "../model/kind.ts";
import type { ScannedObject } from "../model/scanned.ts";
import type { ListResult } from "../ports/reader.ts";
import { isSweepable } from "../rules/bind.ts";
import type { Coverage } from "./coverage.ts";

/** Each namespace costs a request for every kind, so past this many one listing of the cluster is cheaper. */
export const MOST_NAMESPACES_SCANNED_SINGLY = 3;

type OnNews = (object: ScannedObject) => void;

export interface ReachOptions {
  /** Undefined for the whole cluster. */
  readonly namespaces: readonly string[] | undefined;
  readonly kinds: readonly Kind[];
  readonly graph: Graph;
  readonly coverage: Coverage;
  readonly concurrency: number;
  /** Lists a kind into the graph, in every namespace. */
  readonly list: (kind: Kind, onNews: OnNews) => Promise<ListResult>;
}

/**
 * Where the scan looks. A narrow one lists its namespaces and the cluster scope, and is widened, kind by kind,
 * by each question that the other namespaces have a say in.
 */
export class Reach {
  readonly #options: ReachOptions;
  readonly #widened = new Map<Kind, Promise<void>>();
  readonly #watchers: OnNews[] = [];
  #whole: Promise<void> | undefined;

  constructor(options: ReachOptions) {
    this.#options = options;
  }

  /** Whether it began narrow. */
  get isNarrow(): boolean {
    return this.#options.namespaces !== undefined;
  }

  /** Where the scan lists a kind at first. Undefined is the whole cluster. */
  placesOf({ namespaced }: Kind): readonly (string | undefined)[] {
    return (namespaced && this.#options.namespaces) || [undefined];
  }

  /** Lists these kinds in every namespace, unless the scan has tried that. */
  async widen(kinds: readonly Kind[]): Promise<void> {
    const { coverage, concurrency } = this.#options;
    if (!this.isNarrow) return;
    const narrow = kinds.filter(
      (kind) => kind.source === undefined && isSweepable(kind) && coverage.resultFor(kind) === undefined,
    );
    await pMap(narrow, (kind) => this.#widenOnce(kind), { concurrency });
  }

  widenAll(): Promise<void> {
    return (this.#whole ??= this.widen(this.#options.kinds));
  }

  /** For whoever keeps something that is derived from the graph. It may hear of an object twice. */
  watch(onNews: OnNews): void {
    this.#watchers.push(onNews);
  }

  #widenOnce(kind: Kind): Promise<void> {
    const widened = this.#widened.get(kind) ?? this.#listEverywhere(kind);
    this.#widened.set(kind, widened);
    return widened;
  }

  async #listEverywhere(kind: Kind): Promise<void> {
    const { graph, coverage, list } = this.#options;
    const tell: OnNews = (object) => this.#watchers.forEach((onNews) => onNews(object));
    const places = this.placesOf(kind);
    const result = await list(kind, tell);
    // What another read put in the graph, such as a listing of users, is no news to this listing.
    for (const object of graph.ofResource(resourceName(kind)))
      if (!places.includes(object.namespace)) tell(object);
    coverage.record(kind, undefined, result);
  }
}
