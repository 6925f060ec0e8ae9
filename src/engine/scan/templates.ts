import pMap from "p-map";
import { contextOf, linksOf, type Link } from "../../link/rules.ts";
import type { Kind } from "../../model/kind.ts";
import type { ScannedObject } from "../../model/scanned.ts";
import { candidateOf } from "../../read/candidates.ts";
import type { OwnerSpec, Rule } from "../../rules/rule.ts";
import type { Inventory } from "./inventory.ts";

/** For more namespaces than this, one listing of the cluster keeps the number of requests the same. */
export const FEW_NAMESPACES = 1;

interface Dependent {
  readonly object: ScannedObject;
  readonly links: readonly Link[];
}

/**
 * Reads the labels that owners have at a rule's `labelsAt`, such as in a Pod template. That takes whole objects,
 * so each kind waits until a dependent is left that no other owner holds, as a paused workload's Service is.
 */
export async function listTemplates(inventory: Inventory): Promise<void> {
  const isOpen = ({ object, links }: Dependent): boolean =>
    links.every((link) => inventory.listedOwners.holderOf(link, object) === undefined);
  for (const { rule, status } of inventory.activeRules()) {
    const specs = rule.owners.filter(({ labelsAt }) => labelsAt !== undefined);
    if (!status.selected || specs.length === 0) continue;
    let open = dependentsOf(rule, inventory);
    for (const spec of specs) {
      open = open.filter(isOpen);
      for (const [kind, namespaces] of placesOf(spec, open)) await list(spec, kind, namespaces, inventory);
    }
  }
}

function dependentsOf(rule: Rule, { graph, scope, catalog }: Inventory): Dependent[] {
  const dependents: Dependent[] = [];
  for (const object of graph.objects()) {
    for (const input of object.ruleInputs) {
      if (input.ruleId !== rule.id || !scope.includes(object)) continue;
      const links = linksOf(rule, object.name, contextOf(object, input, catalog, undefined));
      if (links.length > 0) dependents.push({ object, links });
    }
  }
  return dependents;
}

/** The namespaces in which these dependents seek that owner. A computed kind is left to each one's own reads. */
function placesOf(spec: OwnerSpec, dependents: readonly Dependent[]): Map<Kind, Set<string | undefined>> {
  const places = new Map<Kind, Set<string | undefined>>();
  if (spec.kind.literal === undefined) return places;
  for (const link of dependents.flatMap(({ links }) => links)) {
    if (link.type !== "sought" || link.spec !== spec || link.id.source !== undefined) continue;
    const { kind, namespace } = link.target;
    places.set(kind, (places.get(kind) ?? new Set<string | undefined>()).add(namespace));
  }
  return places;
}

/** One listing, where the role allows that. It can only show an owner present, so a failure needs no note. */
async function list(
  spec: OwnerSpec,
  kind: Kind,
  namespaces: ReadonlySet<string | undefined>,
  { source, listedOwners, coverage, job }: Inventory,
): Promise<void> {
  const isWide = namespaces.size > FEW_NAMESPACES && coverage.failureOf(kind) === undefined;
  await pMap(
    isWide ? [undefined] : namespaces,
    (namespace) =>
      source.list({ kind, namespace, detail: "full" }, (page) => {
        for (const object of page) listedOwners.noteTemplate(spec, candidateOf(kind, object, spec.reads));
      }),
    { concurrency: job.concurrency },
  );
}
