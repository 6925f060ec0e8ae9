import type { ScannedObject, RuleInput } from "../../model/scanned.ts";
import { BUILT_IN_RULES } from "../../rules/built-in.ts";
import { linksOf, contextOf } from "../../rules/links.ts";
import type { Inventory } from "../scan/inventory.ts";
import { isSighted } from "./links.ts";
import { listedOwnerOf } from "./references.ts";

/** The objects that the scan alone can't show to be healthy. The rest cost no request. */
export function objectsToVerify(inventory: Inventory): ScannedObject[] {
  const { job, graph, scope } = inventory;
  const judgesReferences = BUILT_IN_RULES.some(({ id }) => job.rules.get(id)?.selected);
  const isDoubted = (object: ScannedObject): boolean => {
    if (object.orphanedSince !== undefined) return true;
    if (object.references.length === 0)
      return object.ruleInputs.some((input) => isOpen(object, input, inventory));
    if (!object.references.some((reference) => listedOwnerOf(object, reference, inventory) !== undefined)) {
      return judgesReferences || object.ruleInputs.length > 0;
    }
    return object.ruleInputs.some(
      (input) => mayRelease(input, inventory) && isOpen(object, input, inventory),
    );
  };
  const doubted: ScannedObject[] = [];
  for (const object of graph.objects()) if (isDoubted(object) && scope.includes(object)) doubted.push(object);
  return doubted;
}

/** `unsure` also where telling would take a lookup. */
export function ownershipByScan(
  object: ScannedObject,
  input: RuleInput,
  inventory: Inventory,
): "owned" | "no-dependent" | "unsure" {
  const rule = inventory.rules.get(input.ruleId)?.rule;
  if (rule === undefined || rule.lookups.some(({ early }) => early)) return "unsure";
  const links = linksOf(rule, object.name, contextOf(object, input, inventory.catalog, undefined));
  if (links.length === 0) return "no-dependent";
  return links.some((link) => isSighted(link, object, inventory)) ? "owned" : "unsure";
}

function isOpen(object: ScannedObject, input: RuleInput, inventory: Inventory): boolean {
  return (
    inventory.rules.get(input.ruleId)?.status.selected === true &&
    ownershipByScan(object, input, inventory) === "unsure"
  );
}

function mayRelease({ ruleId }: RuleInput, { rules }: Inventory): boolean {
  return rules.get(ruleId)?.rule.owners.some(({ releasedIf }) => releasedIf !== undefined) === true;
}
