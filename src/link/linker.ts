import type { Catalog } from "../model/catalog.ts";
import { kindKey, type GroupKind } from "../model/kind.ts";
import { isDnsSubdomain } from "../model/names.ts";
import { isKubernetesGroup } from "../model/well-known.ts";
import type { Basis, LinkDoubt, OwnerKind, OwnerQuery } from "../proof/query.ts";
import type { RuleSet } from "../rules/rule-set.ts";

/** What a link's meaning depends on, besides its dependent. */
export interface Linker {
  readonly catalog: Catalog;
  readonly rules: RuleSet;
  /** The catalog is a dump's, so a kind that it lacks may well be served. */
  readonly isPartial: boolean;
}

export type KindMeant = Pick<OwnerQuery, "kind" | "doubt">;

export function basisOf(rule: string, { rules }: Linker, mustBeEnforced: boolean): Basis {
  return { rule, isOn: rules.get(rule)?.state === "on", mustBeEnforced };
}

export function unknownKind(reason: LinkDoubt["reason"], why: string): KindMeant {
  return { kind: { is: "unknown" }, doubt: { reason, why } };
}

/** For a kind that discovery lacks. It counts as removed only where nothing else explains that. */
export function removedKind(kind: GroupKind, linker: Linker): KindMeant {
  const catalog = linker.catalog.of(kind.source);
  const key = kindKey(kind);
  const namesakes = catalog.namesakes(kind);
  if (!isDnsSubdomain(kind.group) || isKubernetesGroup(kind.group)) {
    const why =
      namesakes.length === 0
        ? `the cluster serves no ${key}, but one of Kubernetes' own APIs may only be switched off`
        : `the group is missing or wrong, and it may mean ${namesakes.map(kindKey).join(" or ")}`;
    return unknownKind("owner-unresolvable", why);
  }
  const outage = catalog.rivalOutage(kind.group);
  if (outage === undefined) return { kind: { is: "removed", kind, namesakes } };
  return unknownKind(
    "owner-unreadable",
    `${key} is not served, and without a cluster-wide listing of ${outage.group} the owner may be alive there`,
  );
}

/** For a kind that only another of a rule's clusters serves. Nothing but a name could show that it has moved here. */
export function lackingKind(kind: GroupKind, hasName: boolean, { catalog }: Linker): OwnerKind {
  const namesakes = hasName ? catalog.of(kind.source).namesakes(kind) : [];
  return { is: "removed", kind, namesakes, isServedElsewhere: true };
}
