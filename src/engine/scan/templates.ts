import pMap from "p-map";
import { contextOf, linksOf, type OwnerLink } from "../../link/rules.ts";
import type { Kind } from "../../model/kind.ts";
import { candidateOf } from "../../read/candidates.ts";
import type { OwnerSpec } from "../../rules/rule.ts";
import type { Inventory } from "./inventory.ts";

/** For more namespaces than this, one listing of the cluster is cheaper. */
export const FEW_NAMESPACES = 3;

interface Wanted {
  readonly kind: Kind;
  readonly namespaces: Set<string | undefined>;
}

/**
 * Reads the labels that owners have at a rule's `labelsAt`, such as in a Pod template. That takes whole objects,
 * so it waits until the scan shows a dependent that no other owner holds, as a paused workload's Service is.
 */
export async function listTemplates(inventory: Inventory): Promise<void> {
  const { source, listedOwners, coverage, job } = inventory;
  const listings = [...wantedOwners(inventory)].flatMap(([spec, { kind, namespaces }]) => {
    const isWide = namespaces.size > FEW_NAMESPACES && coverage.failureOf(kind) === undefined;
    return (isWide ? [undefined] : [...namespaces]).map((namespace) => ({ spec, kind, namespace }));
  });
  // This can only show an owner present. After a failure, each dependent's own reads say so.
  await pMap(
    listings,
    ({ spec, kind, namespace }) =>
      source.list({ kind, namespace, detail: "full" }, (page) => {
        for (const object of page) listedOwners.noteTemplate(spec, candidateOf(kind, object, spec.reads));
      }),
    { concurrency: job.concurrency },
  );
}

function wantedOwners(inventory: Inventory): Map<OwnerSpec, Wanted> {
  const { graph, scope, catalog, listedOwners } = inventory;
  const wanted = new Map<OwnerSpec, Wanted>();
  const isWanted = (link: { readonly type: string }): link is OwnerLink => link.type === "sought";
  for (const { rule, status } of inventory.activeRules()) {
    if (!status.selected || rule.owners.every(({ labelsAt }) => labelsAt === undefined)) continue;
    for (const object of graph.objects()) {
      for (const input of object.ruleInputs) {
        if (input.ruleId !== rule.id || !scope.includes(object)) continue;
        const links = linksOf(rule, object.name, contextOf(object, input, catalog, undefined));
        if (links.some((link) => listedOwners.holderOf(link, object) !== undefined)) continue;
        for (const { spec, target } of links.filter(isWanted)) {
          if (spec.labelsAt === undefined || spec.kind.literal === undefined) continue;
          const known = wanted.get(spec) ?? { kind: target.kind, namespaces: new Set() };
          wanted.set(spec, known);
          known.namespaces.add(target.namespace);
        }
      }
    }
  }
  return wanted;
}
