import type { Address, KubeObject } from "../model/object.ts";
import type { Permit } from "../proof/permit.ts";

/** RBAC or admission said no (`blocked`), or something broke (`failed`). */
export interface WriteFailure {
  readonly status: "blocked" | "failed";
  readonly message: string;
}

export type DeleteResult =
  | { readonly status: "deleted" | "gone" }
  | { readonly status: "terminating"; readonly finalizers: readonly string[] }
  /** A precondition failed, or the server reported another conflict. */
  | { readonly status: "conflict"; readonly message: string }
  /** The request may or may not have taken effect. Read the owners again before sending another. */
  | {
      readonly status: "retry";
      readonly message: string;
      readonly afterMs?: number | undefined;
      /** It never left, or was turned away unread. */
      readonly hadNoEffect?: true | undefined;
    }
  | WriteFailure;

export type PatchOperation =
  | { readonly op: "test" | "add" | "replace"; readonly path: string; readonly value: unknown }
  | { readonly op: "remove"; readonly path: string };

export type PatchResult =
  | { readonly status: "patched" | "gone" }
  /** A `test` operation failed: the object changed. */
  | { readonly status: "conflict"; readonly message: string }
  | WriteFailure;

export type CreateResult =
  | { readonly status: "created"; readonly object: KubeObject }
  | { readonly status: "exists" }
  /** The server's validation refused these fields, such as `spec.clusterIPs`. */
  | { readonly status: "invalid"; readonly message: string; readonly fields: readonly string[] }
  | WriteFailure;

/** None of these rejects. A writer made for a server dry run sends each request as one. */
export interface ClusterWriter {
  /** Sends one request and never repeats it, since the proof would be stale by then. */
  delete(permit: Permit): Promise<DeleteResult>;
  /** A JSON patch. Guard it with `test` operations: it may be sent twice. */
  patch(address: Address, operations: readonly PatchOperation[]): Promise<PatchResult>;
  /** Posts the object in the version that its `apiVersion` names. */
  create(address: Address, object: KubeObject): Promise<CreateResult>;
}
