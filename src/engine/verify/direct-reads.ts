import { kindKey } from "../../model/kind.ts";
import { qualifiedName } from "../../model/object.ts";
import type { ClusterReader, GetQuery, GetResult, ListQuery, ReadFailure } from "../../ports/reader.ts";
import type { Shape } from "../../rules/shape.ts";
import { bodyOf } from "../../rules/input.ts";

export interface Listed {
  readonly namespace: string | undefined;
  readonly name: string;
  readonly uid: string | undefined;
  readonly body: unknown;
}

export type Listing =
  | { readonly status: "complete"; readonly evidence: string; readonly objects: ReadonlyMap<string, Listed> }
  | ReadFailure;

const SHARED = {};

/**
 * Uncached reads, each made at most once by one instance. A plan shares one instance.
 * Every deletion makes its own, so that no earlier answer can reach it.
 */
export class DirectReads {
  readonly reader: ClusterReader;
  readonly #answers = new Map<object, Map<string, Promise<unknown>>>();

  constructor(reader: ClusterReader) {
    this.reader = reader;
  }

  get(query: GetQuery): Promise<GetResult> {
    const { kind, namespace = "", name, version = kind.versions[0], detail } = query;
    const address = `${kindKey(kind)}/${namespace}/${name}`;
    const full = this.#answers.get(SHARED)?.get(`full ${version} ${address}`) as
      Promise<GetResult> | undefined;
    return full ?? this.once(SHARED, `${detail} ${version} ${address}`, () => this.reader.get(query));
  }

  /** Each object cut down to `reads`. By name, since an aggregated API may omit or repeat UIDs. */
  list(query: Omit<ListQuery, "detail">, reads?: Shape): Promise<Listing> {
    const { kind, namespace, name, labelSelector } = query;
    const key = JSON.stringify([kindKey(kind), namespace, name, labelSelector]);
    return this.once(reads ?? SHARED, key, async () => {
      const objects = new Map<string, Listed>();
      const detail = reads?.needsFullObject === true ? "full" : "metadata";
      const result = await this.reader.list({ ...query, detail }, (page) => {
        for (const object of page) {
          const { namespace, name, uid } = object.metadata;
          objects.set(qualifiedName(object.metadata), {
            namespace: namespace || undefined,
            name,
            uid: uid || undefined,
            body: reads && bodyOf(reads, kind, object),
          });
        }
      });
      return result.status === "complete" ? { ...result, objects } : result;
    });
  }

  /** For an answer that is built from reads. `topic` keeps different askers' keys apart. */
  once<T>(topic: object, key: string, ask: () => Promise<T>): Promise<T> {
    let answers = this.#answers.get(topic);
    if (answers === undefined) this.#answers.set(topic, (answers = new Map<string, Promise<unknown>>()));
    let answer = answers.get(key) as Promise<T> | undefined;
    if (answer === undefined) answers.set(key, (answer = ask()));
    return answer;
  }
}
