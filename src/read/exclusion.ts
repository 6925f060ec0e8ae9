import type { Catalog } from "../model/catalog.ts";
import { UsageError } from "../model/errors.ts";
import { groupOfPattern, isWithinGroup } from "../model/group-pattern.ts";
import { kindKey, resourceName, type Kind } from "../model/kind.ts";
import { didYouMean } from "../model/nearest.ts";
import { EXCLUDED } from "../model/policy.ts";
import type { ClusterReader, ReadFailure } from "../ports/reader.ts";

const FLAG = "--exclude-kinds";

export function isExclusion({ why }: ReadFailure): boolean {
  return why.endsWith(EXCLUDED);
}

/** The operator keeps it from kgc. Unlike a failure, that won't pass, and it is theirs to accept. */
export function isWithheld(failure: ReadFailure): boolean {
  return failure.forbidden || isExclusion(failure);
}

/** The keys of the kinds that `--exclude-kinds` names. Throws a UsageError on a typo, which would exclude nothing. */
export function excludedKinds(spellings: readonly string[], catalog: Catalog, isDump: boolean): Set<string> {
  const kinds = spellings.flatMap((spelling) => {
    const group = groupOfPattern(spelling);
    return group === undefined ? kindNamed(spelling, catalog, isDump) : kindsWithin(group, catalog, isDump);
  });
  return new Set(kinds.map(kindKey));
}

function kindNamed(spelling: string, catalog: Catalog, isDump: boolean): Kind[] {
  // The swept cluster alone judges a spelling.
  if (catalog.source !== undefined) return catalog.candidates(spelling);
  const { status } = catalog.resolve(spelling);
  const mayExist =
    status === "unavailable" || (status === "unserved" && (isDump || catalog.mayBeOfSource(spelling)));
  return mayExist ? [] : [catalog.require(spelling, FLAG)];
}

function kindsWithin(parent: string, catalog: Catalog, isDump: boolean): Kind[] {
  const isCovered = ({ group }: { readonly group: string }): boolean => isWithinGroup(group, parent);
  const kinds = catalog.kinds.filter(isCovered);
  if (kinds.length > 0 || isDump || catalog.unavailable.some(isCovered)) return kinds;
  const patterns = catalog.kinds.flatMap(({ group }) =>
    group === "" ? [] : group.split(".").map((_, index, parts) => `*.${parts.slice(index).join(".")}`),
  );
  const hint = didYouMean(`*.${parent}`, new Set(patterns));
  throw new UsageError(`${FLAG}: the cluster serves no group "${parent}", and none under it.${hint}`);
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
