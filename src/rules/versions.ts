import type { Catalog } from "../model/catalog.ts";
import { kindKey, type Kind } from "../model/kind.ts";
import type { Shape } from "./shape.ts";

/** A field of another version could read as unset in the preferred one. */
export function versionProblem(
  { kind, version }: { kind: Kind; version?: string | undefined },
  reads: Shape | undefined,
  catalog: Catalog,
): string | undefined {
  if (version === kind.versions[0] || reads?.needsFullObject !== true) return undefined;
  const read = `the fields of ${kindKey(kind)} in ${kind.versions[0]}`;
  if (version !== undefined) return `kgc reads ${read}, not in ${version}`;
  // The version that is down may be the preferred one, which the rule was written for.
  const outage = catalog.outage(kind.group);
  return outage && `${read} may not be those of ${outage.version}, which is unavailable: ${outage.why}`;
}
