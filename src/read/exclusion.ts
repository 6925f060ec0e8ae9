import type { Catalog } from "../model/catalog.ts";
import { kindKey, resourceName, type Kind } from "../model/kind.ts";
import { EXCLUDED } from "../model/policy.ts";
import type { ClusterReader, ReadFailure } from "../ports/reader.ts";

export function isExclusion({ why }: ReadFailure): boolean {
  return why.endsWith(EXCLUDED);
}

/** The operator keeps it from kgc. Unlike a failure, that won't pass, and it is theirs to accept. */
export function isWithheld(failure: ReadFailure): boolean {
  return failure.forbidden || isExclusion(failure);
}

export function excludedKinds(spellings: readonly string[], catalog: Catalog, isDump: boolean): Set<string> {
  const mayExist = (spelling: string): boolean => {
    const { status } = catalog.resolve(spelling);
    return status === "unavailable" || (isDump && status === "unserved");
  };
  const served = spellings.filter((spelling) => !mayExist(spelling));
  return new Set(served.map((spelling) => kindKey(catalog.require(spelling, "--exclude-kinds"))));
}

/** Every read goes through this, so no step can request an excluded kind by oversight. */
export function withoutKinds(reader: ClusterReader, excluded: ReadonlySet<string>): ClusterReader {
  if (excluded.size === 0) return reader;
  const refusal = (kind: Kind): Promise<ReadFailure> | undefined => {
    if (!excluded.has(kindKey(kind))) return undefined;
    const why = `${resourceName(kind)} are ${EXCLUDED}`;
    return Promise.resolve({ status: "failed", forbidden: false, why, evidence: `not asked: ${why}` });
  };
  return {
    schema: async (kind) => reader.schema?.(kind),
    discover: () => reader.discover(),
    get: (query) => refusal(query.kind) ?? reader.get(query),
    list: (query, onPage) => refusal(query.kind) ?? reader.list(query, onPage),
  };
}
