import { protectedNamespaceOf } from "../../decide/protection.ts";
import type { Kind } from "../../model/kind.ts";
import { finalizerOf } from "../../model/marks.ts";
import { describe, EXTERNAL_KIND, homeNamespaces, type ScannedObject } from "../../model/scanned.ts";
import type { Change } from "../../model/report.ts";
import { counted } from "../../model/text.ts";
import { NAMESPACE } from "../../model/well-known.ts";
import { isWithheld } from "../../read/exclusion.ts";
import type { BoundRule } from "../../rules/bind.ts";
import { canFinalize } from "../../rules/compile.ts";
import { isEnforced } from "../../rules/rule-set.ts";
import type { Rule } from "../../rules/rule.ts";
import type { ItemsByOwner } from "../scan/items-by-owner.ts";
import type { Inventory } from "../scan/inventory.ts";
import {
  describeRest,
  describeWait,
  keepIfFailure,
  sortItems,
  waitForOthers,
  type OwnerItems,
} from "./owner-items.ts";
import { isPlanned, type Planner, type PlanEntry } from "./planner.ts";

/** A write other than a deletion, and what has become of it so far. */
export interface PlannedPatch extends Pick<Change, "action" | "rule"> {
  readonly object: ScannedObject;
  /** For a mark: the digest of the absent owners. */
  readonly orphanedFrom?: string | undefined;
  outcome: Change["outcome"];
  message?: string | undefined;
  /** The release waits, and its kept items are labelled meanwhile: someone may clear the finalizers by hand. */
  keepsMeanwhile?: boolean;
  /** For a planned release: its items, of which a batch may leave some out. */
  readonly items?: OwnerItems;
}

export function hasWrites({ outcome, keepsMeanwhile }: PlannedPatch): boolean {
  return outcome === "planned" || (outcome === "waiting" && keepsMeanwhile === true);
}

/** A release that was waiting still is, and only its labels are called off. */
export function skipPatch(patch: PlannedPatch, message: string): void {
  patch.keepsMeanwhile = false;
  if (patch.outcome === "planned") Object.assign(patch, { outcome: "skipped", message });
  else patch.message = `${patch.message ?? ""}, but not in this run: ${message}`;
}

/** `listings` has the rules whose adapter listed its items in this run. */
export function planFinalizers(
  { inventory }: Planner,
  entries: readonly PlanEntry[],
  listings: ReadonlyMap<string, ItemsByOwner>,
): PlannedPatch[] {
  const tended = new Set<string>();
  const judged = new Map(
    entries.filter(({ object }) => object.external).map((each) => [each.object.uid, each]),
  );
  const patches = inventory.activeRules().flatMap((bound) => {
    const { status, rule } = bound;
    if (status.finalizes && status.selected && !isEnforced(status)) {
      inventory.warnings.push(`The rule ${rule.id} is not enforced, so no owner gets its finalizer.`);
    }
    const kind = isEnforced(status) ? ownerKindOf(rule, inventory) : undefined;
    if (kind === undefined) return [];
    tended.add(finalizerOf(rule.id));
    const itemsByOwner = listings.get(rule.id);
    return ownersInScope(kind, inventory).flatMap((owner): PlannedPatch | [] => {
      const isHeld = owner.finalizers.includes(finalizerOf(rule.id));
      const change = { object: owner, rule: rule.id };
      if (isHeld && owner.terminating) {
        const doubt = doubtAboutItems(rule, inventory);
        const removal = planRemoval(change, itemsByOwner, doubt, judged, inventory);
        return { ...change, action: "remove-finalizer", ...removal };
      }
      // A finalizer that no sweep could lift would block the owner's deletion for good.
      return !isHeld && itemsByOwner !== undefined && wantsFinalizer(owner, bound, inventory)
        ? { ...change, action: "add-finalizer", outcome: "planned" }
        : [];
    });
  });
  warnOfUntendedFinalizers(inventory, tended);
  return patches;
}

/** A misspelt rule finds no items, which would pass for none being left. */
export function doubtAboutItems(rule: Rule, { slips, coverage }: Inventory): string | undefined {
  const slip = slips.nearMissIn(rule);
  if (slip !== undefined) return `the rule may miss its items: ${slip}`;
  const failure = coverage.failuresOf(slips.kindsLackingNames(rule)).find((each) => !isWithheld(each));
  return failure && `a slip in the rule would not show: ${failure.evidence}`;
}

export function ownerKindOf(rule: Rule, { catalog }: Inventory): Kind | undefined {
  const spelling = canFinalize(rule) ? rule.owners[0]?.kind.literal : undefined;
  const resolution = spelling === undefined ? undefined : catalog.resolve(spelling);
  return resolution?.status === "served" ? resolution.kind : undefined;
}

/** For the scope flags an owner is where its items are, so `-n` takes in the Namespace that it names. */
export function asOwner(object: ScannedObject): ScannedObject {
  return { ...object, namespace: homeNamespaces(object)[0] };
}

function ownersInScope(kind: Kind, { scope, graph }: Inventory): ScannedObject[] {
  if (!scope.includesKind(EXTERNAL_KIND) || !scope.includesOwners([kind])) return [];
  return [...graph.objects()].filter(
    (object) => object.kind === kind && scope.includesNamespaceOf(asOwner(object)),
  );
}

function wantsFinalizer(
  owner: ScannedObject,
  { status, rule, problem }: BoundRule,
  inventory: Inventory,
): boolean {
  return status.finalizes && problem === undefined && canTakeFinalizer(owner, rule, inventory);
}

export function canTakeFinalizer(owner: ScannedObject, rule: Rule, { job }: Inventory): boolean {
  if (owner.terminating) return false;
  const { name, namespace } = rule.owners[0] ?? {};
  const canOwn =
    (name?.literal ?? owner.name) === owner.name &&
    (owner.namespace === undefined || (namespace?.literal ?? owner.namespace) === owner.namespace);
  return canOwn && protectedNamespaceOf(owner, job.policy) === undefined;
}

/** It is planned if this run's deletions should leave nothing of the owner's to reclaim. */
function planRemoval(
  change: { readonly object: ScannedObject; readonly rule: string },
  itemsByOwner: ItemsByOwner | undefined,
  doubt: string | undefined,
  judged: ReadonlyMap<string, PlanEntry>,
  inventory: Inventory,
): Pick<PlannedPatch, "outcome" | "message" | "keepsMeanwhile" | "items"> {
  const outcome = "waiting";
  if (itemsByOwner === undefined) return { outcome, message: "the adapter did not list its items" };
  const { object: owner } = change;
  const namespaces = inventory.catalog.get(NAMESPACE);
  const home = namespaces && inventory.graph.find(namespaces, undefined, owner.namespace ?? "");
  const keeps = {
    isMarked: owner.kept,
    isHomeKept: home?.kept === true,
    isUninstalled: itemsByOwner.uninstalled.includes(owner.kind),
  };
  const items = sortItems(change, itemsByOwner, judged, keeps, inventory);
  const wait = doubt ?? itemThatStays(items, judged, inventory) ?? waitForOthers(owner, items);
  if (wait === undefined) return { outcome: "planned", message: describeRest(items, false), items };
  const keepsMeanwhile = items.offersKeep && items.kept.length > 0;
  return { outcome, message: describeWait(wait, items, false), keepsMeanwhile };
}

function itemThatStays(
  { holding }: OwnerItems,
  judged: ReadonlyMap<string, PlanEntry>,
  inventory: Inventory,
): string | undefined {
  for (const item of holding) {
    const entry = judged.get(item.uid);
    if (entry !== undefined && isPlanned(entry)) continue;
    const unjudged = inventory.scope.includes(item) ? "it is no orphan" : "it is outside this sweep's scope";
    const why = keepIfFailure(entry) ?? entry?.result.message ?? entry?.message ?? unjudged;
    return `${describe(item)} stays: ${why}`;
  }
  return undefined;
}

function warnOfUntendedFinalizers(inventory: Inventory, tended: ReadonlySet<string>): void {
  const prefix = finalizerOf("");
  const waiting = new Map<string, number>();
  for (const object of inventory.graph.objects()) {
    if (!object.terminating || !inventory.scope.isNearby(object)) continue;
    for (const name of object.finalizers.filter((each) => each.startsWith(prefix) && !tended.has(each))) {
      waiting.set(name, (waiting.get(name) ?? 0) + 1);
    }
  }
  for (const [name, count] of waiting) {
    const rule = name.slice(prefix.length);
    inventory.warnings.push(
      `The finalizer ${name} holds ${counted(count, "terminating object")}, and this sweep doesn't enforce that rule. Enforce it, or run "kgc release ${rule}".`,
    );
  }
}
