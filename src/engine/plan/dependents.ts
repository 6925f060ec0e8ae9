import { ruleQuery } from "../../link/queries.ts";
import { isPlaced } from "../../link/rules.ts";
import { strayQueries } from "../../link/strays.ts";
import { joinApiVersion, kindKey } from "../../model/kind.ts";
import { qualifiedName } from "../../model/object.ts";
import type { ScannedObject } from "../../model/scanned.ts";
import { dependentReads } from "../../read/plan.ts";
import type { BoundRule } from "../../rules/bind.ts";
import type { Rule } from "../../rules/rule.ts";
import { listItems } from "../scan/items.ts";
import type { Verifier } from "../verify/verifier.ts";
import { DependentsByOwner, type Placed } from "./dependents-by-owner.ts";

/** From a new listing that ignores the scope flags. A string says why there is none. */
export function currentDependents(bound: BoundRule, verifier: Verifier): Promise<DependentsByOwner | string> {
  const { slips } = verifier.inventory;
  return verifier.round.once(DependentsByOwner, bound.rule.id, async () => {
    const objects = await listDependents(bound, verifier);
    if (typeof objects === "string") return objects;
    const slip = await slips.in(bound.rule, []);
    if (slip !== undefined) return slip;
    return new DependentsByOwner(await placeDependents(objects, bound.rule, verifier));
  });
}

/** One entry for each owner that the rule may give each of these objects. */
export async function placeDependents(
  objects: readonly ScannedObject[],
  rule: Rule,
  verifier: Verifier,
): Promise<Placed[]> {
  const { linker, listedOwners } = verifier.inventory;
  const placed: Placed[] = [];
  for (const object of objects) {
    for (const input of object.ruleInputs.filter(({ ruleId }) => ruleId === rule.id)) {
      for (const link of await verifier.linksOf(object, input)) {
        const isOwned = listedOwners.holderOf(link, object) !== undefined;
        const isStray = !isPlaced(link);
        const query = ruleQuery(link, object, linker);
        // A store has folders that are nobody's, such as `_temporary`, and no sweep ever deletes those.
        const isLoose = link.type === "broken" && object.external !== undefined;
        const queries = isLoose ? strayQueries(link, query) : [isStray ? undefined : query];
        placed.push(...queries.map((each) => ({ object, query: each, isOwned, isStray })));
      }
    }
  }
  return placed;
}

async function listDependents(bound: BoundRule, { inventory }: Verifier): Promise<ScannedObject[] | string> {
  const { rule, problem, status } = bound;
  const { adapter } = rule;
  if (adapter !== undefined) {
    if (status.state !== "on") return `the rule ${rule.id} is off, so its adapter is not run`;
    const listing = await listItems(adapter, [rule], inventory);
    return typeof listing === "string" ? listing : listing.items;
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
  for (const { kind, selector, fields } of dependentReads(bound)) {
    const result = await inventory.source.list(
      { kind, detail: fields?.needsFullObject ? "full" : "metadata", labelSelector: selector },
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
