/** `next-page` continues a listing, and `bulky` begins one whose objects may have a megabyte each. */
export type ReadLane = "next-page" | "bulky" | "read";

export interface Request {
  readonly method: "GET" | "DELETE" | "PATCH" | "POST";
  /** Encoded, with its query, and without the server's prefix. */
  readonly path: string;
  readonly accept: string;
  readonly body?: { readonly type: string; readonly bytes: Buffer };
  /** A bound on the reply, after decompression. */
  readonly maxBytes?: number;
  /** A request that can't leave within this time is not sent. */
  readonly timeLeftMs?: number;
  /** For a GET. `read` if left out. */
  readonly lane?: ReadLane;
}

export interface Reply {
  readonly code: number;
  readonly body: Buffer;
  readonly retryAfterMs?: number | undefined;
  /** The `Warning` headers. */
  readonly warning?: string | undefined;
  /** After a 401: another attempt would carry a new credential. */
  readonly renewed?: boolean;
  /** The credential that the request carried, which a gateway may quote in its refusal. */
  readonly secret?: string | undefined;
}

export interface NoReply {
  readonly code?: undefined;
  /**
   * `dropped` may pass and `refused` won't: a bad certificate, or no credentials to be had.
   * `stopped` is the run's own end, and `late` a DELETE that could not leave while its proof was fresh.
   */
  readonly cause: "dropped" | "refused" | "timeout" | "too-large" | "stopped" | "late";
  readonly why: string;
}

export type Outcome = Reply | NoReply;

export interface Sender {
  /** Makes one attempt, and never rejects. */
  send(request: Request): Promise<Outcome>;
  /** Aborts when nothing more will be sent. */
  readonly signal: AbortSignal;
}

export const STOPPED: NoReply = { cause: "stopped", why: "the run was stopped" };
export const LATE: NoReply = { cause: "late", why: "not sent, since its proof went stale while it waited" };

export function timeoutAfter(timeoutMs: number): NoReply {
  return { cause: "timeout", why: `timed out after ${timeoutMs / 1000}s` };
}

export const JSON_TYPE = "application/json";
export const METADATA_ONLY = `${JSON_TYPE};as=PartialObjectMetadata;g=meta.k8s.io;v=v1,${JSON_TYPE}`;
export const MIB = 1024 * 1024;
