import pMap from "p-map";
import { ruleQuery } from "../../link/queries.ts";
import type { AdapterCommand } from "../../model/external.ts";
import type { Gap } from "../../model/report.ts";
import { EXTERNAL_KIND, type ScannedObject } from "../../model/scanned.ts";
import { NAMESPACE } from "../../model/well-known.ts";
import { ANY, means } from "../../proof/names.ts";
import type { OwnerQuery } from "../../proof/query.ts";
import { commandKey } from "../../read/source.ts";
import type { BoundRule } from "../../rules/bind.ts";
import type { Rule } from "../../rules/rule.ts";
import type { Verifier } from "../verify/verifier.ts";
import type { Inventory } from "./inventory.ts";
import { ItemsByOwner, type LinkedItem } from "./items-by-owner.ts";

const ITEMS_OF = "the items of ";

/** Puts the items of every active external rule in the graph. The result lacks a rule whose adapter gave no listing. */
export async function scanItems(
  inventory: Inventory,
  verifier: Verifier,
): Promise<Map<string, ItemsByOwner>> {
  const listings = new Map<string, ItemsByOwner>();
  if (!inventory.scope.includesKind(EXTERNAL_KIND)) return listings;
  const byCommand = new Map<string, { adapter: AdapterCommand; rules: BoundRule[] }>();
  for (const bound of inventory.activeRules()) {
    const { adapter } = bound.rule;
    if (adapter === undefined) continue;
    const key = commandKey(adapter);
    const others = byCommand.get(key);
    const timeoutMs = Math.max(adapter.timeoutMs, others?.adapter.timeoutMs ?? 0);
    byCommand.set(key, { adapter: { ...adapter, timeoutMs }, rules: [...(others?.rules ?? []), bound] });
  }
  const wanted = [...byCommand.values()].filter(({ rules }) => rules.some(({ status }) => status.selected));
  await pMap(wanted, async ({ adapter, rules }) => {
    const itemsByOwner = await listItemsByOwner(adapter, verifier);
    if (typeof itemsByOwner === "string") {
      for (const { rule } of rules)
        inventory.addGap({ what: ITEMS_OF + rule.id, why: itemsByOwner, rule: rule.id });
      return;
    }
    for (const { rule } of rules) listings.set(rule.id, itemsByOwner);
    for (const item of itemsByOwner.items) inventory.graph.put(item);
  });
  return listings;
}

/** The first adapter that gave the scan no listing, if any. */
export function unlistedItems({ gaps }: Inventory): Gap | undefined {
  return gaps.find(({ what }) => what.startsWith(ITEMS_OF));
}

/** One listing for each verifier, whatever the scope flags. A string says why there is none. */
export function listItemsByOwner(
  adapter: AdapterCommand,
  verifier: Verifier,
): Promise<ItemsByOwner | string> {
  const { inventory, round } = verifier;
  return round.once(ItemsByOwner, commandKey(adapter), async () => {
    // Rules that run one command share its items, so that each can veto the other.
    const rules = inventory
      .keepingRules()
      .map(({ rule }) => rule)
      .filter((rule) => rule.adapter !== undefined && commandKey(rule.adapter) === commandKey(adapter));
    const items = await listItems(adapter, rules, inventory);
    if (typeof items === "string") return items;
    const { concurrency } = inventory.job;
    return new ItemsByOwner(await pMap(items, (item) => linkItem(item, verifier), { concurrency }));
  });
}

/** A string says why there is no listing. */
export async function listItems(
  adapter: AdapterCommand,
  rules: readonly Rule[],
  inventory: Inventory,
): Promise<ScannedObject[] | string> {
  const items: ScannedObject[] = [];
  const result = await inventory.sourceOf(adapter).list({ kind: EXTERNAL_KIND, detail: "full" }, (page) => {
    for (const object of page) {
      const { uid = "", labels = {} } = object.metadata;
      inventory.slips.note(EXTERNAL_KIND, object, rules);
      const external = { adapter, labels, namespaces: [] };
      items.push({ ...inventory.trimmer.make(EXTERNAL_KIND, object, uid, rules), external });
    }
  });
  return result.status === "failed" ? result.why : items;
}

/** An item is in its owner's namespace, for the scope flags and the guards. */
async function linkItem(listed: ScannedObject, verifier: Verifier): Promise<LinkedItem> {
  const { inventory } = verifier;
  const links = (await Promise.all(listed.ruleInputs.map((input) => verifier.linksOf(listed, input))))
    .flat()
    .map((link) => ({ ...link.id, query: ruleQuery(link, listed, inventory.linker) }));
  const homes: string[] = [];
  for (const { kind, group, name, namespace = "", query } of links) {
    homes.push(kind === "Namespace" && group === "" ? name : namespace);
    if (query.namespace.is === "mangled") homes.push(...(await lookalikeNamespaces(query, verifier)));
  }
  const namespaces = [...new Set(homes)].filter((home) => home !== "");
  const external = listed.external && { ...listed.external, namespaces };
  return { item: { ...listed, namespace: namespaces[0], external }, links };
}

/** A label may hold only the start of the name of a Namespace that is kept. */
async function lookalikeNamespaces(query: OwnerQuery, { inventory, round }: Verifier): Promise<string[]> {
  const kind = inventory.catalog.get(NAMESPACE);
  const scanned =
    kind && (await round.observe({ verb: "list", freshness: "scan", kind, namespace: undefined }));
  const near =
    scanned?.candidatesFor({ ...query, uid: undefined, namespace: ANY, name: query.namespace }) ?? [];
  return near.map(({ name }) => name).filter((name) => means(query.namespace, name) !== "no");
}
