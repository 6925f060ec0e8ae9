import { kindKey } from "../../model/kind.ts";
import { objectKey, type RuleInput, type ScannedObject } from "../../model/scanned.ts";
import { append } from "../../proof/name-index.ts";
import { stemOf } from "../../rules/generations.ts";
import type { Rule } from "../../rules/rule.ts";
import type { Inventory } from "../scan/inventory.ts";
import { FEW_NAMESPACES } from "../scan/templates.ts";
import { UserListings } from "./user-listings.ts";
import { usageOf, type ListUsers } from "./users.ts";

interface Generation {
  readonly object: ScannedObject;
  readonly input: RuleInput;
}

/** Under a rule with `generations`, gives each object that nothing uses a sibling that is used, if there is one. */
export async function findSuccessors(inventory: Inventory): Promise<void> {
  for (const { rule, status } of inventory.activeRules()) {
    const series = status.selected ? seriesOf(rule, inventory) : [];
    if (series.length === 0) continue;
    const objects = series.flat().map(({ object }) => object);
    const { users, unseen } = await usageOf(objects, new Set(), listerFor(objects, inventory), inventory);
    const used = new Set(users.map(({ of }) => objectKey(of)));
    const unsure = new Map(unseen.map((each) => [objectKey(each.object), each]));
    for (const generations of series) {
      // After a rollback the newest is not the current one, so only use counts.
      const [successor] = generations
        .filter(({ object }) => used.has(objectKey(object)))
        .toSorted((a, b) => b.object.createdAt - a.object.createdAt);
      for (const { object, input } of successor === undefined ? [] : generations) {
        if (used.has(objectKey(object))) continue;
        const blind = unsure.get(objectKey(object));
        if (blind === undefined) input.successor = successor?.object.name;
        else
          inventory.warn(`The rule ${rule.id} can't tell what is unused without ${blind.what}: ${blind.why}`);
      }
    }
  }
}

/** The objects of one kind, namespace and stem, where there are several and one is in scope. */
function seriesOf({ id, generations }: Rule, { graph, scope }: Inventory): Generation[][] {
  if (generations === undefined) return [];
  const byStem = new Map<string, Generation[]>();
  for (const object of graph.objects()) {
    for (const input of object.ruleInputs) {
      if (input.ruleId !== id) continue;
      const key = [kindKey(input.kind), object.namespace, stemOf(object.name, generations)].join("/");
      append(byStem, key, { object, input });
    }
  }
  return [...byStem.values()].filter(
    (all) => all.length > 1 && all.some(({ object }) => scope.includes(object)),
  );
}

function listerFor(objects: readonly ScannedObject[], inventory: Inventory): ListUsers {
  // Nothing is planned yet, so what these listings add to the graph is as good as the scan's.
  const listings = new UserListings(inventory, () => undefined);
  const isWide = new Set(objects.map(({ namespace }) => namespace)).size > FEW_NAMESPACES;
  return (kind, namespace) =>
    listings.known(
      kind,
      isWide && inventory.coverage.resultFor(kind)?.status === "complete" ? undefined : namespace,
    );
}
