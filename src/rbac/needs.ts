import { possibleKinds, SOME } from "../link/samples.ts";
import { Uses } from "../link/uses.ts";
import type { Catalog } from "../model/catalog.ts";
import { kindKey, type Kind } from "../model/kind.ts";
import type { Policy } from "../model/policy.ts";
import { EXTERNAL_KIND } from "../model/scanned.ts";
import { CLAIM, EVENT, isKind, NAMESPACE, PROTECTED_KINDS } from "../model/well-known.ts";
import type { Read } from "../proof/observation.ts";
import { listingsOfEveryKind, readsAcross, sweepReads } from "../read/plan.ts";
import { REGISTRIES } from "../read/registry.ts";
import { bindRules, isSweepable, type BoundRule } from "../rules/bind.ts";
import { MISSCOPED_OWNERS, OWNER_REFS } from "../rules/built-in.ts";
import { isEnforced, type RuleSet, type RuleStatus } from "../rules/rule-set.ts";
import { graceOf } from "../rules/rule.ts";
import type { Use } from "../rules/uses/use.ts";
import { CLUSTER, Grants } from "./grants.ts";

export interface Sweep {
  readonly catalog: Catalog;
  readonly rules: RuleSet;
  readonly uses?: readonly Use[];
  readonly policy: Policy;
  /** Keys of the kinds that are never requested. */
  readonly excluded: ReadonlySet<string>;
  readonly events?: boolean | undefined;
  readonly dryRun: "client" | "server" | "none";
}

interface Setting extends Sweep {
  readonly bound: ReadonlyMap<string, BoundRule>;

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
    places: isNarrowed ? namespaces : [CLUSTER],
    sweepable: catalog.kinds.filter((kind) => isSweepable(kind) && (kind.namespaced || !isNarrowed)),
    grants: new Grants(excluded),
  };
  const reads = sweepReads({ catalog, rules, isPartial: false }, setting.bound, policy.scope);
  const deletesClaims = [
    policy,
    ...[...rules.values()].flatMap((each) => (isEnforced(each) && each.rule) || []),
  ].some(({ allowedKinds }) => allowedKinds.includes(kindKey(CLAIM)));
  reads.push(...readsAcross(new Uses(sweep.uses ?? [], catalog).all, deletesClaims, catalog));
  for (const read of reads) {
    if (read.verb === "list-every-kind") continue;
    // That listing shows a misspelt namespace. So does the Role for it, which can't be applied.
    if (isNarrowed && read.freshness === "scan" && isKind(read.kind, NAMESPACE)) continue;
    grantRead(read, setting);
  }
  // It tolerates what is withheld, so a sweep of some namespaces asks for no more than those.
  for (const place of setting.places) {
    for (const read of listingsOfEveryKind(catalog.kinds, isNarrowed ? place : undefined))
      grantRead(read, setting);
  }
  if (dryRun !== "client") {
    for (const status of rules.values()) if (isEnforced(status, OWNER_REFS)) grantWrites(status, setting);
  }
  if (dryRun === "none" && sweep.events)
    setting.grants.addDespiteExclusion(["create"], [EVENT], setting.places);
  return setting.grants;
}

function grantRead(read: Exclude<Read, { verb: "list-every-kind" }>, { grants, catalog }: Setting): void {
  // Discovery answers it where CRDs can't be read.
  if (read.verb === "check-definition") return;
  if (read.verb === "check-registry") {
    if (read.isServedElsewhere === true) return;
    grants.add(
      ["get", "list"],
      REGISTRIES.flatMap((kind) => catalog.get(kind) ?? []),
      [CLUSTER],
    );
    return;
  }
  // A Role can grant the GET of its own Namespace.
  const namespace = read.verb === "get" && isKind(read.kind, NAMESPACE) ? read.name : read.namespace;
  grants.add([read.verb], [read.kind], [namespace === undefined || namespace === SOME ? CLUSTER : namespace]);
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
  if (graceOf(status.rule, policy) > 0) grants.add(["patch"], reachable, places);
  if (bound === undefined || !status.finalizes) return;
  const owners = bound.rule.owners.flatMap((owner) => possibleKinds(owner, bound, catalog) ?? []);
  const inReach = owners.filter((kind) => sweepable.includes(kind));
  grants.add(["patch"], inReach, places);
}
