import pMap from "p-map";
import { ruleQuery } from "../../link/queries.ts";
import { strayQueries } from "../../link/strays.ts";
import type { AdapterCommand } from "../../model/external.ts";
import type { Kind } from "../../model/kind.ts";
import { finalizerOf } from "../../model/marks.ts";
import type { Gap } from "../../model/report.ts";
import { EXTERNAL_KIND, type ScannedObject } from "../../model/scanned.ts";
import { NAMESPACE } from "../../model/well-known.ts";
import { ANY, means } from "../../proof/names.ts";
import { definitionReads } from "../../proof/prove.ts";
import type { OwnerQuery } from "../../proof/query.ts";
import { adapterSource, commandKey } from "../../read/source.ts";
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
    const listing = await listItems(adapter, rules, inventory);
    if (typeof listing === "string") return listing;
    const { items, offersKeep } = listing;
    const { concurrency } = inventory.job;
    const linked = await pMap(items, (item) => linkItem(item, verifier), { concurrency });
    const uninstalled = items.length === 0 ? [] : await uninstalledKinds(rules, verifier);
    return new ItemsByOwner(linked, { offersKeep, uninstalled });
  });
}

/** Only the kinds of owners that wait on one of these rules' finalizers are asked for. */
async function uninstalledKinds(rules: readonly Rule[], { inventory, round }: Verifier): Promise<Kind[]> {
  const finalizers = rules.map(({ id }) => finalizerOf(id));
  const waiting = new Set<Kind>();
  for (const object of inventory.graph.objects()) {
    if (object.terminating && object.finalizers.some((name) => finalizers.includes(name)))
      waiting.add(object.kind);
  }
  const reads = [...waiting].flatMap(definitionReads);
  const observations = await round.observeAll(reads);
  return reads.filter((_, index) => observations[index]?.status === "superseded").map(({ kind }) => kind);
}

/** A string says why there is no listing. */
export async function listItems(
  adapter: AdapterCommand,
  rules: readonly Rule[],
  inventory: Inventory,
): Promise<{ items: ScannedObject[]; offersKeep: boolean } | string> {
  const items: ScannedObject[] = [];
  const source = adapterSource(adapter, inventory.job.source.external);
  const result = await source.list({ kind: EXTERNAL_KIND, detail: "full" }, (page) => {
    for (const object of page) {
      const { uid = "", labels = {} } = object.metadata;
      inventory.slips.note(EXTERNAL_KIND, object, rules);
      const external = { adapter, labels, namespaces: [] };
      items.push({ ...inventory.trimmer.make(EXTERNAL_KIND, object, uid, rules), external });
    }
  });
  return result.status === "failed" ? result.why : { items, offersKeep: result.offersKeep === true };
}

/** An item is in its owner's namespace, for the scope flags and the guards. */
async function linkItem(listed: ScannedObject, verifier: Verifier): Promise<LinkedItem> {
  const { inventory } = verifier;
  const links = (await Promise.all(listed.ruleInputs.map((input) => verifier.linksOf(listed, input))))
    .flat()
    .map((link) => ({ link, query: ruleQuery(link, listed, inventory.linker) }));
  const homes: string[] = [];
  for (const { link, query } of links) {
    const { kind, group, name, namespace = "" } = link.id;
    homes.push(kind === "Namespace" && group === "" ? name : namespace);
    if (query.namespace.is === "mangled") homes.push(...(await lookalikeNamespaces(query, verifier)));
  }
  const namespaces = [...new Set(homes)].filter((home) => home !== "");
  const external = listed.external && { ...listed.external, namespaces };
  const owners = links.flatMap(({ link, query }) => {
    // Nothing tells the scope of a kind that is not served.
    const placed = query.kind.is === "served" ? query : { ...query, namespace: ANY };
    const queries = link.type === "broken" ? strayQueries(link, query) : [placed];
    return queries.map((each) => ({ rule: link.id.rule, query: each }));
  });
  return { item: { ...listed, namespace: namespaces[0], external }, links: owners };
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
