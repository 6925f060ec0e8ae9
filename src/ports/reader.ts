import type { SchemaResult } from "../model/field-schema.ts";
import type { Discovery, GroupKind, Kind } from "../model/kind.ts";
import type { Address, KubeObject } from "../model/object.ts";

/**
 * `metadata` must not fetch an object's data, and may come from any served version.
 * `full` is read in the kind's preferred version only, unless a GetQuery says otherwise.
 */
export type Detail = "metadata" | "full";

export interface ListQuery {
  readonly kind: Kind;
  readonly detail: Detail;
  /** Cluster-wide when left out. */
  readonly namespace?: string | undefined;
  readonly labelSelector?: string | undefined;
  /** Only objects of this name. */
  readonly name?: string | undefined;
  /** The caller won't read `managedFields`, most of metadata's bulk, so the reader may leave it out. */
  readonly ignoresManagedFields?: boolean;
  /** The same for all but each entry's `manager`. */
  readonly ignoresFieldSets?: boolean;
}

export interface GetQuery extends Address {
  readonly detail: Detail;
  /** A served version to ask, in place of the preferred one. */
  readonly version?: string | undefined;
  /** For backups: the object comes in a version that answers and has all its fields, which `apiVersion` names. */
  readonly anyVersion?: boolean;
}

/** A read that proves nothing. */
export interface ReadFailure {
  readonly status: "failed";
  readonly forbidden: boolean;
  /** The cause alone, such as `503 ServiceUnavailable`. For a 403 it names the user and the missing right. */
  readonly why: string;
  readonly evidence: string;
  /** For a dump's cluster-wide listing: the namespaces in which it did hand over every object. */
  readonly completeIn?: readonly string[] | undefined;
}

/** `evidence` is the request and its answer: `GET /api/v1/namespaces/shop/secrets/db: 404 NotFound`. */
export type GetResult =
  | { readonly status: "found"; readonly object: KubeObject; readonly evidence: string }
  | { readonly status: "absent"; readonly evidence: string }
  | ReadFailure;

export type ListResult = { readonly status: "complete"; readonly evidence: string } | ReadFailure;

/** Every call but `schema` is a new, uncached read. */
export interface ClusterReader {
  /** Throws a RunError if the cluster can't be read at all. */
  discover(): Promise<Discovery>;
  /** Never rejects. `absent` is proof: the server said that this very object does not exist. */
  get(query: GetQuery): Promise<GetResult>;
  /**
   * Hands over each page and keeps none. A listing that had to start again hands objects over twice,
   * and one that fails may have handed over some. It rejects only if `onPage` throws.
   */
  list(query: ListQuery, onPage: (objects: readonly KubeObject[]) => void): Promise<ListResult>;
  /**
   * The kind's schema in its preferred version, which is where rules read whole objects.
   * Never rejects, and may answer from a cache.
   */
  schema?(kind: Kind): Promise<SchemaResult>;
  /** The scope of a kind that discovery lacks, where a dump still knows it. */
  isNamespaced?(kind: GroupKind): boolean | undefined;
}
