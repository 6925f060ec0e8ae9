import { listedOwnerOf } from "../../link/references.ts";
import { contextOf, linksOf } from "../../link/rules.ts";
import type { RuleInput, ScannedObject } from "../../model/scanned.ts";
import type { Candidate } from "../../proof/query.ts";
import { BUILT_IN_RULES } from "../../rules/built-in.ts";
import { standsAlone } from "../../rules/rule.ts";
import type { Inventory } from "../scan/inventory.ts";

/** The objects that the scan alone can't show to be healthy. The rest cost no request. */
export function objectsToVerify(inventory: Inventory): ScannedObject[] {
  const { job, graph, scope } = inventory;
  const judgesReferences = BUILT_IN_RULES.some(({ id }) => job.rules.get(id)?.selected);
  const ofShared = new Map<RuleInput, boolean>();
  const isOpen = (object: ScannedObject, input: RuleInput): boolean => {
    if (input.isShared !== true) return lacksListedOwner(object, input, inventory);
    let lacks = ofShared.get(input);
    if (lacks === undefined) ofShared.set(input, (lacks = lacksListedOwner(object, input, inventory)));
    return lacks;
  };
  const isDoubted = (object: ScannedObject): boolean => {
    if (object.orphanedSince !== undefined) return true;
    if (object.references.length === 0) return object.ruleInputs.some((input) => isOpen(object, input));
    if (!object.references.some((reference) => listedOwnerOf(object, reference, graph) !== undefined)) {
      return judgesReferences || object.ruleInputs.length > 0;
    }
    return object.ruleInputs.some((input) => outlastsReferences(input, inventory) && isOpen(object, input));
  };
  const doubted: ScannedObject[] = [];
  for (const object of graph.objects()) if (isDoubted(object) && scope.includes(object)) doubted.push(object);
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

function lacksListedOwner(object: ScannedObject, input: RuleInput, inventory: Inventory): boolean {
  const bound = inventory.rules.get(input.ruleId);
  if (bound?.active !== true || !bound.status.selected) return false;
  const owners = ownersByScan(object, input, inventory);
  return owners.length > 0 && owners.every((owner) => owner === undefined);
}

/** Whether the rule may find something although an ownerReference names a live owner. */
function outlastsReferences({ ruleId }: RuleInput, { rules }: Inventory): boolean {
  const rule = rules.get(ruleId)?.rule;
  return standsAlone(rule) || rule?.owners.some(({ releasedIf }) => releasedIf !== undefined) === true;
}
