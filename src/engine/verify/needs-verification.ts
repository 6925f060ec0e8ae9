import { listedOwnerOf } from "../../link/references.ts";
import { contextOf, linksOf } from "../../link/rules.ts";
import type { GroupKind } from "../../model/kind.ts";
import type { OwnerReference } from "../../model/object.ts";
import type { RuleInput, ScannedObject } from "../../model/scanned.ts";
import type { Candidate } from "../../proof/query.ts";
import { BUILT_IN_RULES, OWNER_REFS } from "../../rules/built-in.ts";
import { standsAlone } from "../../rules/rule.ts";
import type { Inventory } from "../scan/inventory.ts";

/** `open`: it takes a read to tell. */
type Sight = "no-dependent" | "owned" | "open";

/** The objects that the scan alone can't show to be healthy. The rest are counted, and cost no request. */
export function objectsToVerify(inventory: Inventory, countOwned: (ruleId: string) => void): ScannedObject[] {
  const { job, graph, scope } = inventory;
  const judgesReferences = BUILT_IN_RULES.some(({ id }) => job.rules.get(id)?.selected);
  const ofShared = new Map<RuleInput, Sight>();
  const sightOf = (object: ScannedObject, input: RuleInput): Sight => {
    if (input.isShared !== true) return sightByScan(object, input, inventory);
    let sight = ofShared.get(input);
    if (sight === undefined) ofShared.set(input, (sight = sightByScan(object, input, inventory)));
    return sight;
  };
  /** Siblings are listed together, and share one list of references. */
  let lastOwned: ScannedObject | undefined;
  const hasListedOwner = (object: ScannedObject): boolean => {
    if (object.references === lastOwned?.references && object.namespace === lastOwned.namespace) return true;
    const isOwned = object.references.some((each) => listedOwnerOf(object, each, graph) !== undefined);
    if (isOwned) lastOwned = object;
    return isOwned;
  };
  /** `owning` gathers the rules under which the object is owned. */
  const isDoubted = (object: ScannedObject, owning: string[]): boolean => {
    if (object.orphanedSince !== undefined) return true;
    const isReferenced = object.references.length > 0;
    if (isReferenced) {
      if (!hasListedOwner(object))
        return judgesReferences || object.ruleInputs.some(({ ruleId }) => job.rules.get(ruleId)?.selected);
      if (
        job.policy.scope.ownerKinds.length === 0 ||
        scope.includesOwners(object.references.map(referredKind))
      )
        owning.push(OWNER_REFS);
    }
    for (const input of object.ruleInputs) {
      const sight =
        isReferenced && !outlastsReferences(input, inventory) ? undefined : sightOf(object, input);
      if (sight === "open") return true;
      if (sight === "owned") owning.push(input.ruleId);
    }
    return false;
  };
  const doubted: ScannedObject[] = [];
  for (const object of graph.objects()) {
    if (!scope.includes(object)) continue;
    const owning: string[] = [];
    if (isDoubted(object, owning)) doubted.push(object);
    else for (const id of owning) countOwned(id);
  }
  return doubted;
}

/** For each link, the owner that the scan shows to hold the object. Undefined also where telling would take a lookup. */
export function ownersByScan(
  object: ScannedObject,
  input: RuleInput,
  { rules, catalog, listedOwners }: Inventory,
  orFinalizing = false,
): (Candidate | undefined)[] {
  const rule = rules.get(input.ruleId)?.rule;
  if (rule === undefined || rule.lookups.some(({ early }) => early)) return [undefined];
  const links = linksOf(rule, object.name, contextOf(object, input, catalog, undefined));
  return listedOwners
    .worthAsking(rule, links)
    .map((link) => listedOwners.holderOf(link, object, orFinalizing));
}

function sightByScan(object: ScannedObject, input: RuleInput, inventory: Inventory): Sight {
  const bound = inventory.rules.get(input.ruleId);
  if (bound?.active !== true || !bound.status.selected) return "no-dependent";
  const owners = ownersByScan(object, input, inventory);
  const owner = owners.find((each) => each !== undefined);
  if (owner === undefined) return owners.length > 0 ? "open" : "no-dependent";
  return inventory.scope.includesOwners([owner.kind]) ? "owned" : "no-dependent";
}

export function referredKind({ apiVersion, kind }: OwnerReference): GroupKind {
  return { group: apiVersion.slice(0, Math.max(0, apiVersion.indexOf("/"))), kind };
}

/**
 * Whether the rule may find something although an ownerReference names a live owner. Any other rule doesn't count
 * such an object as its dependent: a Pod merely inherits its template's marks, and `owner-refs` counts it.
 */
export function outlastsReferences({ ruleId }: Pick<RuleInput, "ruleId">, { rules }: Inventory): boolean {
  const rule = rules.get(ruleId)?.rule;
  return standsAlone(rule) || rule?.owners.some(({ releasedIf }) => releasedIf !== undefined) === true;
}
