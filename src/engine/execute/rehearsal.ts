import { kindKey } from "../../model/kind.ts";
import type { ScannedObject } from "../../model/scanned.ts";
import { isRecord } from "../../model/object.ts";
import { API_SERVICE, isSurelyKubernetesGroup, PLAIN_GROUPS } from "../../model/well-known.ts";
import type { Result } from "../plan/planner.ts";
import type { Verifier } from "../verify/verifier.ts";

/** An aggregated API may ignore `dryRun` and really delete, so its DELETE is not rehearsed. */
export async function unrehearsable(
  { kind, external }: ScannedObject,
  { inventory, round }: Verifier,
): Promise<Result | undefined> {
  if (external !== undefined || PLAIN_GROUPS.has(kind.group)) return undefined;
  const registry = inventory.catalog.get(API_SERVICE);
  const name = `${kind.versions[0]}.${kind.group}`;
  const result = registry && (await round.get({ kind: registry, name, detail: "full" }));
  const notSent = (is: string): Result => ({
    outcome: "planned",
    message: `not sent: ${kindKey(kind)} ${is} served by an aggregated API, which could really delete it`,
  });
  if (result === undefined || result.status === "failed")
    return isSurelyKubernetesGroup(kind.group)
      ? undefined
      : notSent(`has an APIService that can't be read, and may be`);
  if (result.status === "absent") return undefined;
  const { spec } = result.object;
  return isRecord(spec) && spec.service == null ? undefined : notSent("is");
}
