import type { Catalog } from "../model/catalog.ts";
import { kindKey, type GroupKind, type Kind } from "../model/kind.ts";
import { EXTERNAL_KIND } from "../model/scanned.ts";
import type { Policy } from "../model/policy.ts";
import { API_SERVICE, CRD, isKind, NAMESPACE, PROTECTED_KINDS } from "../model/well-known.ts";
import { bindRules, isSweepable, type BoundRule } from "../rules/bind.ts";
import { MISSCOPED_OWNERS, REMOVED_KINDS } from "../rules/built-in.ts";
import { isEnforced, type RuleSet, type RuleStatus } from "../rules/rule-set.ts";
import { CLUSTER, Grants } from "./grants.ts";
import { readsOf } from "./rule-reads.ts";

export interface Sweep {
  readonly catalog: Catalog;
  readonly rules: RuleSet;
  readonly policy: Policy;
  /** Keys of the kinds that are never requested. */
  readonly excluded: ReadonlySet<string>;
  readonly dryRun: "client" | "server" | "none";
}

interface Setting extends Sweep {
  readonly bound: ReadonlyMap<string, BoundRule>;
  readonly isNarrowed: boolean;
  /** Where the dependents are. */
  readonly places: readonly string[];
  readonly sweepable: readonly Kind[];
  readonly grants: Grants;
}

/** The least rights that this sweep needs. */
export function needsOf(sweep: Sweep): Grants {
  const { catalog, rules, policy, excluded, dryRun } = sweep;
  const { namespaces } = policy.scope;
  const isNarrowed = namespaces.length > 0;
  const setting: Setting = {
    ...sweep,
    bound: bindRules(rules, catalog, false),
    isNarrowed,
    places: isNarrowed ? namespaces : [CLUSTER],
    sweepable: catalog.kinds.filter((kind) => isSweepable(kind) && (kind.namespaced || !isNarrowed)),
    grants: new Grants(excluded),
  };
  // Any kind may be an owner or in a cascade, so --kinds narrows no read.
  setting.grants.add(["get", "list"], setting.sweepable, setting.places);
  if (isNarrowed) grantBeyondNamespaces(setting);
  for (const bound of setting.bound.values()) if (bound.active) grantRuleReads(bound, setting);
  if (dryRun !== "client") {
    for (const status of rules.values()) if (isEnforced(status)) grantWrites(status, setting);
  }
  return setting.grants;
}

function grantBeyondNamespaces({ grants, catalog, rules, policy, places }: Setting): void {
  const served = (...kinds: GroupKind[]): Kind[] => kinds.flatMap((kind) => catalog.get(kind) ?? []);
  // In a Role this reaches only its own Namespace, which may be marked kgc/keep.
  grants.add(["get"], served(NAMESPACE), places);
  if (isEnforced(rules.get(REMOVED_KINDS))) grants.add(["get", "list"], served(CRD, API_SERVICE), [CLUSTER]);
  for (const resolution of policy.scope.ownerKinds.map((spelling) => catalog.resolve(spelling))) {
    if (resolution.status === "served" && !resolution.kind.namespaced)
      grants.add(["get"], [resolution.kind], [CLUSTER]);
  }
}

function grantRuleReads(bound: BoundRule, setting: Setting): void {
  const { grants, catalog, places, isNarrowed } = setting;
  const { rule, status } = bound;
  // Reading other namespaces' Secrets is too much to ask for a preset that nobody asked for.
  const isWanted = rule.origin === "config" || rule.adapter !== undefined || isEnforced(status);
  if (isNarrowed && !isWanted) return;
  for (const { verb, kind, place } of readsOf(bound, catalog))
    grants.add([verb], [kind], place === undefined ? places : [place]);
  for (const id of rule.after) grants.add(["list"], setting.bound.get(id)?.kinds ?? [], [CLUSTER]);
}

function grantWrites(status: RuleStatus, setting: Setting): void {
  const { grants, catalog, policy, places, sweepable, dryRun } = setting;
  const bound = setting.bound.get(status.id);
  if (bound?.active === false) return;
  const allowed = [...policy.allowedKinds, ...(status.rule?.allowedKinds ?? [])];
  const chosen = policy.scope.kinds.map((spelling) =>
    spelling.toLowerCase() === EXTERNAL_KIND.plural ? EXTERNAL_KIND : catalog.require(spelling, "--kinds"),
  );
  const reachable = sweepable.filter(
    (kind) =>
      (bound?.kinds.includes(kind) ?? (status.id !== MISSCOPED_OWNERS || !kind.namespaced)) &&
      bound?.unjudged.has(kind) !== true &&
      (chosen.length === 0 || chosen.includes(kind)) &&
      (allowed.includes(kindKey(kind)) || !PROTECTED_KINDS.some((each) => isKind(each, kind))),
  );
  grants.add(["delete"], reachable, places);
  if (dryRun !== "none") return;
  if (policy.graceMs > 0) grants.add(["patch"], reachable, places);
  if (bound === undefined || !status.finalizes) return;
  const owners = readsOf(bound, catalog).filter(({ isOwner }) => isOwner);
  const inReach = owners.map(({ kind }) => kind).filter((kind) => sweepable.includes(kind));
  grants.add(["patch"], inReach, places);
}
