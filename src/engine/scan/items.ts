import { createHash } from "node:crypto";
import pMap from "p-map";
import type { AdapterCommand, ExternalItem } from "../../model/external.ts";
import { EXTERNAL_KIND, type ScannedObject } from "../../model/scanned.ts";
import type { Gap } from "../../model/report.ts";
import type { ItemsResult } from "../../ports/external.ts";
import type { BoundRule } from "../../rules/bind.ts";
import type { Link } from "../../rules/links.ts";
import type { Verifier } from "../verify/verifier.ts";
import { ItemsByOwner } from "./items-by-owner.ts";
import type { Inventory } from "./inventory.ts";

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
  const { inventory, reads } = verifier;
  return reads.once(ItemsByOwner, commandKey(adapter), async () => {
    const result = await listItems(inventory, adapter);
    if (result.status === "failed") return result.message;
    const placed = await pMap(result.items, (item) => placeItem(adapter, item, verifier), {
      concurrency: inventory.job.concurrency,
    });
    const itemsByOwner = new ItemsByOwner();
    for (const { object, links } of placed) itemsByOwner.add(object, links);
    return itemsByOwner;
  });
}

export async function listItems({ job }: Inventory, adapter: AdapterCommand): Promise<ItemsResult> {
  const message = "a dump says nothing of what is outside the cluster";
  return (await job.source.external?.list(adapter)) ?? { status: "failed", message };
}

/** Rules that run one command share its items, so that each can veto the other. */
export function scannedItem(
  inventory: Inventory,
  adapter: AdapterCommand,
  item: ExternalItem,
  extra?: BoundRule,
): ScannedObject {
  const { id, labels, createdAt } = item;
  const rules = (extra === undefined ? inventory.activeRules() : [extra])
    .map(({ rule }) => rule)
    .filter((rule) => rule.adapter !== undefined && commandKey(rule.adapter) === commandKey(adapter));
  const object = { id, labels, createdAt, metadata: { name: id, labels, creationTimestamp: createdAt } };
  return {
    ...inventory.trimmer.make(EXTERNAL_KIND, object, itemUid(adapter, item), rules),
    external: { adapter, item, namespaces: [] },
  };
}

/** An item has no UID, and a saved plan needs one that a recreated item doesn't share. */
export function itemUid(adapter: AdapterCommand, { id, createdAt = "" }: ExternalItem): string {
  const identity = JSON.stringify([commandKey(adapter), id, createdAt]);
  return createHash("sha256").update(identity).digest("hex").slice(0, 32);
}

/** An item is in its owner's namespace, for the scope flags and the guards. */
async function placeItem(
  adapter: AdapterCommand,
  item: ExternalItem,
  verifier: Verifier,
): Promise<{ object: ScannedObject; links: Link[] }> {
  const object = scannedItem(verifier.inventory, adapter, item);
  const links = (await Promise.all(object.ruleInputs.map((input) => verifier.linksOf(object, input)))).flat();
  const homes = links.map(({ id }) => (id.kind === "Namespace" && id.group === "" ? id.name : id.namespace));
  const namespaces = [...new Set(homes.flatMap((home) => home || []))];
  return { object: { ...object, namespace: namespaces[0], external: { adapter, item, namespaces } }, links };
}

function commandKey({ command }: AdapterCommand): string {
  return JSON.stringify(command);
}
