import { createHash } from "node:crypto";
import { type Kind, kindKey } from "../model/kind.ts";
import { isRecord } from "../model/object.ts";
import { isSurelyKubernetesGroup } from "../model/well-known.ts";
import { JSON_TYPE, type Sender } from "./http/messages.ts";
import { sendWithRetries } from "./http/retry.ts";
import { parseJson } from "./json.ts";
import { groupVersionPath } from "./paths.ts";

/** Kubernetes' own kinds convert without loss. A custom resource is pruned to the version that is asked for. */
export function mayLoseFields(kind: Kind): boolean {
  return kind.versions.length > 1 && !isSurelyKubernetesGroup(kind.group);
}

/** The version in which a custom kind is stored. Discovery gives its hash to a role that can't read CRDs. */
export class StorageVersions {
  private readonly known = new Map<string, Promise<string | undefined>>();

  constructor(private readonly sender: Sender) {}

  /** Undefined if it doesn't matter, isn't served, or can't be told. */
  async of(kind: Kind): Promise<string | undefined> {
    if (!mayLoseFields(kind)) return undefined;
    const answer = this.known.get(kindKey(kind)) ?? this.ask(kind);
    this.known.set(kindKey(kind), answer);
    return answer;
  }

  private async ask(kind: Kind): Promise<string | undefined> {
    const path = groupVersionPath(kind.group, kind.versions[0]);
    if (typeof path !== "string") return undefined;
    const outcome = await sendWithRetries(this.sender, { method: "GET", path, accept: JSON_TYPE });
    if (outcome.code !== 200) {
      this.known.delete(kindKey(kind));
      return undefined;
    }
    const resources = parseJson(outcome.body)?.resources;
    const resource = (Array.isArray(resources) ? resources : [])
      .filter(isRecord)
      .find(({ name }) => name === kind.plural);
    return kind.versions.find((version) => hashOf(kind, version) === resource?.storageVersionHash);
  }
}

/** Kubernetes doesn't promise this formula. If it changes, no version matches, and a backup goes by `managedFields`. */
function hashOf({ group, kind }: Kind, version: string): string {
  return createHash("sha256")
    .update(`${group}/${version}/${kind}`)
    .digest()
    .subarray(0, 8)
    .toString("base64");
}
