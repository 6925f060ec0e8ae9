import { joinApiVersion, kindKey } from "../../model/kind.ts";
import type { ScannedObject } from "../../model/scanned.ts";
import { qualifiedName } from "../../model/object.ts";
import type { BoundRule } from "../../rules/bind.ts";
import { isPlaced } from "../../rules/links.ts";
import { scannedItem, listItems } from "../scan/items.ts";
import type { Verifier } from "../verify/verifier.ts";
import { isSighted } from "../verify/links.ts";
import { DependentsByOwner } from "./dependents-by-owner.ts";

/** From a new listing that ignores the scope flags. A string says why there is none. */
export function currentDependents(bound: BoundRule, verifier: Verifier): Promise<DependentsByOwner | string> {
  return verifier.reads.once(DependentsByOwner, bound.rule.id, async () => {
    const objects = await listDependents(bound, verifier);
    if (typeof objects === "string") return objects;
    const dependents = new DependentsByOwner();
    for (const object of objects) {
      for (const input of object.ruleInputs) {
        for (const link of await verifier.linksOf(object, input)) {
          if (!isPlaced(link)) dependents.unplaced.push(object);
          else if (link.type === "unserved") dependents.addOfUnservedKind(object, link.id);
          else dependents.add(object, link.id, isSighted(link, object, verifier.inventory));
        }
      }
    }
    return dependents;
  });
}

async function listDependents(bound: BoundRule, { inventory }: Verifier): Promise<ScannedObject[] | string> {
  const { rule, kinds, problem, status } = bound;
  const { adapter } = rule;
  if (adapter !== undefined) {
    if (status.state !== "on") return `the rule ${rule.id} is off, so its adapter is not run`;
    const result = await listItems(inventory, adapter);
    return result.status === "failed"
      ? result.message
      : result.items.map((item) => scannedItem(inventory, adapter, item, bound));
  }
  if (problem !== undefined) return problem;
  const [outage] = rule.kinds === "*" ? inventory.catalog.unavailable : [];
  if (outage !== undefined)
    return `${joinApiVersion(outage.group, outage.version)} is unavailable: ${outage.why}`;
  for (const resolution of rule.kinds === "*"
    ? []
    : rule.kinds.map((kind) => inventory.catalog.resolveSurely(kind))) {
    if (resolution.status === "unavailable") return resolution.why;
  }
  const objects = new Map<string, ScannedObject>();
  const detail = rule.reads.needsFullObject ? "full" : "metadata";
  for (const kind of kinds) {
    const result = await inventory.reader.list(
      { kind, detail, labelSelector: rule.selector?.text },
      (page) => {
        for (const manifest of page) {
          const object = inventory.trimmer.make(kind, manifest, manifest.metadata.uid ?? "", [rule]);
          if (object.ruleInputs.length > 0) objects.set(`${kindKey(kind)} ${qualifiedName(object)}`, object);
        }
      },
    );
    if (result.status === "failed") return result.evidence;
  }
  return [...objects.values()];
}
