import type { FieldSchema, SchemaResult } from "../model/field-schema.ts";
import type { Kind } from "../model/kind.ts";
import { isRecord } from "../model/object.ts";
import { JSON_TYPE, MIB, type Sender } from "./http/messages.ts";
import { isTransient, sendWithRetries } from "./http/retry.ts";
import { parseJson } from "./json.ts";
import { groupVersionPath } from "./paths.ts";
import { readFailure } from "./status.ts";

type Components = FieldSchema["components"];

/** The core group's document has 2 MiB, and a group of large CRDs several times that. */
const MAX_BYTES = 64 * MIB;

/** Reads each group version's document once, even if that fails. `system:discovery` lets every user read it. */
export class OpenApi {
  private readonly documents = new Map<string, Promise<Components | string | undefined>>();

  constructor(private readonly sender: Sender) {}

  async schemaOf({ group, kind, versions: [version] }: Kind): Promise<SchemaResult> {
    const path = groupVersionPath(group, version);
    if (typeof path !== "string") return undefined;
    if (!this.documents.has(path)) this.documents.set(path, this.read(`/openapi/v3${path}`));
    const components = await this.documents.get(path);
    if (typeof components !== "object") return components;
    const isThisKind = (type: unknown): boolean =>
      isRecord(type) && (type.group ?? "") === group && type.version === version && type.kind === kind;
    const [root, rival] = Object.values(components)
      .filter(isRecord)
      .filter((schema) => [schema["x-kubernetes-group-version-kind"]].flat().some(isThisKind));
    return root === undefined || rival !== undefined ? undefined : { root, components };
  }

  private async read(path: string): Promise<Components | string | undefined> {
    const request = { method: "GET", path, accept: JSON_TYPE, maxBytes: MAX_BYTES } as const;
    const outcome = await sendWithRetries(this.sender, request);
    if (outcome.code === undefined || isTransient(outcome)) return readFailure(path, outcome).evidence;
    if (outcome.code !== 200) return undefined;
    const document = parseJson(outcome.body);
    if (document === undefined)
      return readFailure(path, outcome, "200 OK, but the reply is not JSON").evidence;
    const { components } = document;
    return isRecord(components) && isRecord(components.schemas) ? components.schemas : undefined;
  }
}
