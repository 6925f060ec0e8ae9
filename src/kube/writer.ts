import type { V1DeleteOptions, V1Preconditions } from "@kubernetes/client-node";
import { splitApiVersion } from "../model/kind.ts";
import type { Address, KubeObject } from "../model/object.ts";
import type {
  ClusterWriter,
  CreateResult,
  DeleteResult,
  PatchOperation,
  PatchResult,
} from "../ports/writer.ts";
import { Permit } from "../proof/permit.ts";
import { JSON_TYPE, METADATA_ONLY, type Request, type Sender } from "./http/messages.ts";
import { failedToConvert, isTransient, sendWithRetries } from "./http/retry.ts";
import { collectionPath, objectPath } from "./paths.ts";
import { isWorthRepeating, Versions } from "./versions.ts";
import { createResult, deleteResult, isDenied, patchResult, wasTurnedAway } from "./write-results.ts";

export type WriteMode = "real" | "server-dry-run";

/** The server ignores a misspelt field, so the library's types check the names. */
type DeleteOptions = Omit<V1DeleteOptions, "preconditions"> & { preconditions: Required<V1Preconditions> };

export class Writer implements ClusterWriter {
  private readonly isDryRun: boolean;

  constructor(
    private readonly sender: Sender,
    mode: WriteMode,
    private readonly versions = new Versions(),
    private readonly versionToPatch?: (address: Address) => Promise<string | undefined>,
  ) {
    this.isDryRun = mode !== "real";
  }

  async delete(permit: Permit): Promise<DeleteResult> {
    const orphan = Permit.spend(permit);
    const path = objectPath(orphan, this.versions.toDelete(orphan.kind));
    if (typeof path !== "string") return { status: "failed", message: path.illegal };
    const { uid, resourceVersion } = orphan;
    if (!uid || !resourceVersion) {
      return { status: "failed", message: "it has no UID or resourceVersion to make the deletion depend on" };
    }
    const options: DeleteOptions = {
      apiVersion: "v1",
      kind: "DeleteOptions",
      preconditions: { uid, resourceVersion },
      // Jobs and ReplicationControllers would otherwise orphan their Pods.
      propagationPolicy: "Background",
      // A DELETE with a body ignores ?dryRun=All, and really deletes.
      dryRun: this.isDryRun ? ["All"] : undefined,
    };
    const outcome = await this.sender.send({
      ...this.request("DELETE", path, options),
      timeLeftMs: orphan.timeLeftMs,
    });
    this.versions.observeDelete(orphan.kind, outcome);
    return deleteResult(outcome, orphan);
  }

  async patch(address: Address, operations: readonly PatchOperation[]): Promise<PatchResult> {
    const { kind } = address;
    // Any other field may mean something else in another version.
    const isMetadata = operations.every(({ path }) => path.startsWith("/metadata/"));
    const order = isMetadata
      ? this.versions.toKeepFields(kind, await this.versionToPatch?.(address))
      : [kind.versions[0]];
    let result: PatchResult = { status: "failed", message: "no version serves it" };
    for (const version of order) {
      const path = objectPath(address, version);
      if (typeof path !== "string") return { status: "failed", message: path.illegal };
      const mayPass = version === order.at(-1) ? isTransient : isWorthRepeating;
      const request = this.request("PATCH", path, operations);
      const outcome = await sendWithRetries(this.sender, request, (last) => mayPass(last) && !isDenied(last));
      this.versions.observe(kind, outcome);
      result = patchResult(outcome, address);
      if (result.status === "patched" && version !== order[0]) this.versions.answered(kind, version);
      if (!failedToConvert(outcome) || isDenied(outcome)) break;
    }
    return result;
  }

  async create(address: Address, object: KubeObject): Promise<CreateResult> {
    const api = typeof object.apiVersion === "string" ? splitApiVersion(object.apiVersion) : undefined;
    if (api?.group !== address.kind.group || object.metadata.name !== address.name) {
      return { status: "failed", message: "its apiVersion or name is not that of the object to create" };
    }
    const path = collectionPath(address.kind, api.version, address.namespace);
    if (typeof path !== "string") return { status: "failed", message: path.illegal };
    // After any other failure, a repeat could report its own work as `exists`.
    const outcome = await sendWithRetries(this.sender, this.request("POST", path, object), wasTurnedAway);
    return createResult(outcome, address);
  }

  private request(method: Request["method"], path: string, body: unknown): Request {
    return {
      method,
      path: this.isDryRun ? `${path}?dryRun=All` : path,
      accept: METADATA_ONLY,
      body: {
        type: method === "PATCH" ? "application/json-patch+json" : JSON_TYPE,
        bytes: Buffer.from(JSON.stringify(body)),
      },
    };
  }
}
