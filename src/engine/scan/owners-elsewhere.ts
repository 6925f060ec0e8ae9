import pMap from "p-map";
import { contextOf, linksOf, type Link } from "../../link/rules.ts";
import { kindKey } from "../../model/kind.ts";
import type { ScannedObject } from "../../model/scanned.ts";
import type { ListQuery } from "../../ports/reader.ts";
import { append } from "../../proof/name-index.ts";
import { isSweepable } from "../../rules/bind.ts";
import { outlastsReferences } from "../verify/needs-verification.ts";
import type { Inventory } from "./inventory.ts";

/** For more owners than this in one place, one listing of the place serves them all. */
const MOST_OWNERS_LISTED_SINGLY = 8;

type Search = Pick<ListQuery, "kind" | "namespace" | "name" | "labelSelector">;

interface Dependent {
  readonly object: ScannedObject;
  readonly links: readonly Link[];
}

/**
 * Adds to a narrow scan the owners that these objects name in other namespaces, such as a Flux Kustomization.
 * A dependent's links are tried in turn until one holds it. That can only show an owner present.
 */
export async function listOwnersElsewhere(
  objects: readonly ScannedObject[],
  inventory: Inventory,
): Promise<void> {
  const { listedOwners, reach, job } = inventory;
  const isOpen = ({ object, links }: Dependent): boolean =>
    links.every((link) => listedOwners.holderOf(link, object) === undefined);
  const asked = new Set<string>();
  let open = dependentsAmong(objects, inventory).filter(isOpen);
  for (let turn = 0; open.some(({ links }) => turn < links.length); turn++) {
    const searches = open.flatMap(({ links }) => searchFor(links[turn], inventory));
    const list = async ({ kind, namespace, ...only }: Search): Promise<void> => {
      const key = JSON.stringify([kindKey(kind), namespace, only.name, only.labelSelector]);
      if (asked.has(key)) return;
      asked.add(key);
      await inventory.list(kind, namespace, undefined, only);
    };
    await pMap(merged(searches), list, { concurrency: job.concurrency });
    open = open.filter(isOpen);
  }
  // Only a scan finds an owner whose kind nothing tells.
  if (open.some(({ links }) => links.some((link) => link.type === "sought" && link.spec.anyKind)))
    await reach.widenAll();
}

function dependentsAmong(objects: readonly ScannedObject[], inventory: Inventory): Dependent[] {
  const { graph, rules, catalog } = inventory;
  const dependents: Dependent[] = [];
  for (const object of objects) {
    const isOwned = object.references.some(({ uid }) => graph.get(uid) !== undefined);
    for (const input of object.ruleInputs) {
      const bound = rules.get(input.ruleId);
      if (bound?.active !== true || (isOwned && !outlastsReferences(input, inventory))) continue;
      const links = linksOf(bound.rule, object.name, contextOf(object, input, catalog, undefined));
      dependents.push({ object, links });
    }
  }
  return dependents;
}

function searchFor(link: Link | undefined, { coverage }: Inventory): Search | [] {
  if (link?.type !== "named" && link?.type !== "sought") return [];
  const { kind, namespace, name } = link.target;
  const isTried = kind.source !== undefined || coverage.resultFor(kind, namespace) !== undefined;
  if (isTried || !isSweepable(kind) || link.spec.labelsAt !== undefined) return [];
  return { kind, namespace, name, labelSelector: link.id.selector };
}

function merged(searches: readonly Search[]): Search[] {
  const byPlace = new Map<string, Search[]>();
  const distinct = new Map(
    searches.map((each) => [JSON.stringify({ ...each, kind: kindKey(each.kind) }), each]),
  );
  for (const each of distinct.values())
    append(byPlace, `${kindKey(each.kind)}/${each.namespace ?? ""}`, each);
  return [...byPlace.values()].flatMap((all) =>
    all.length > MOST_OWNERS_LISTED_SINGLY
      ? all.slice(0, 1).map(({ kind, namespace }) => ({ kind, namespace }))
      : all,
  );
}
