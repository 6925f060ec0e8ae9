import type { OwnerGroup } from "../../decide/ownership.ts";
import { resourceName } from "../../model/kind.ts";
import { KEEP } from "../../model/marks.ts";
import { describe, homeNamespaces, type ScannedObject } from "../../model/scanned.ts";
import { counted } from "../../model/text.ts";
import type { PlanEntry } from "./planner.ts";

const NAMED = 3;
const FOR_GOOD = `To keep them for good, label the items ${KEEP} or name them in a keepIf before the next sweep.`;

/** An item that stays behind its owner on purpose, and has no `kgc/keep` of its own yet. */
export interface KeptItem {
  readonly item: ScannedObject;
  readonly why: string;
  /** For an adapter without `keep`. Unset where the cause outlasts the owner. */
  readonly warning?: string | undefined;
}

/** What keeps all of a terminating owner's items, even those that are yet to be written. */
export interface OwnerKeeps {
  readonly isMarked: boolean;
  readonly isHomeKept: boolean;
  readonly isUninstalled: boolean;
}

/** Undefined unless something keeps this item of a terminating owner. */
export function keptItemOf(
  item: ScannedObject,
  entry: PlanEntry | undefined,
  owner: ScannedObject,
  { isHomeKept, isUninstalled }: OwnerKeeps,
): KeptItem | undefined {
  if (isUninstalled) {
    const why = `the CRD ${resourceName(owner.kind)} is being deleted`;
    const warning = `Since ${why}, its objects are released and their items stay, but only until that CRD is installed again, or a rule takes its removal for theirs. To keep them for good, label the items ${KEEP} or name them in a keepIf.`;
    return { item, why, warning };
  }
  if (entry === undefined || entry.suspect.state === "unknown") return undefined;
  const { groups } = entry.suspect;
  const isOwnerKept = groups
    .flatMap(({ owners }) => owners)
    .some(({ verdict, liveUid }) => liveUid === owner.uid && verdict.state === "absent" && verdict.kept);
  if (isOwnerKept) {
    const warning = `${KEEP} on ${describe(owner)} keeps its items only until that owner is gone. ${FOR_GOOD}`;
    return { item, why: `it is marked ${KEEP}`, warning };
  }
  // Of several Namespaces, the kept one may be only a look-alike of the item's.
  if (isHomeKept || (entry.reason === "kept" && homeNamespaces(item).length <= 1)) {
    const warning = `${KEEP} on its Namespace keeps the items of ${describe(owner)} only until that Namespace is gone. ${FOR_GOOD}`;
    return { item, why: `its Namespace is marked ${KEEP}`, warning };
  }
  const keeper = groups.find(({ keepIf }) => keepIf?.state === "holds");
  if (keeper === undefined) return undefined;
  const warning = `The keepIf of the rule ${keeper.status.id} reads more than the item, so it may keep the items of ${describe(owner)} only until that owner is gone. To keep them for good, label the items ${KEEP} before the next sweep.`;
  return {
    item,
    why: `the keepIf of the rule ${keeper.status.id} is true`,
    warning: isPassing(keeper) ? warning : undefined,
  };
}

/** Whether the rule's `keepIf` reads something that may go with the owner. */
export function isPassing({ status }: Pick<OwnerGroup, "status">): boolean {
  return ["owner", "lookups"].some((variable) => status.rule?.keepIf?.reads.reads(variable));
}

/** For the change's message, such as `2 items (a, b), since it is marked kgc/keep`. */
export function describeKept(kept: readonly KeptItem[]): string {
  const causes = [...new Set(kept.map(({ why }) => why))].join(", and ");
  return `${describeItems(kept.map(({ item }) => item))}, since ${causes}`;
}

export function describeItems(items: readonly ScannedObject[]): string {
  const names = items.slice(0, NAMED).map(({ name }) => name);
  return `${counted(items.length, "item")} (${[...names, ...(items.length > NAMED ? ["…"] : [])].join(", ")})`;
}
