import pMap from "p-map";
import { digestOfOwners, markedSince } from "../../decide/grace-guard.ts";
import { exceededLimits } from "../../decide/limits.ts";
import { bindingGroups, isBinding, mayBeOwned, suspectOf, type Ownership } from "../../decide/ownership.ts";
import { kindKey } from "../../model/kind.ts";
import type { ScannedObject } from "../../model/scanned.ts";
import type { OwnerId } from "../../model/owner.ts";
import type { ExceededLimit } from "../../model/report.ts";
import type { RuleSet } from "../../rules/rule-set.ts";
import { compareText } from "../../model/text.ts";
import { NAMESPACE, PROTECTED_KINDS } from "../../model/well-known.ts";
import type { Job } from "../job.ts";
import { scanItems } from "../scan/items.ts";
import { scan } from "../scan/scan.ts";
import type { Inventory } from "../scan/inventory.ts";
import { objectsToVerify } from "../verify/needs-verification.ts";
import { warnOfBlindSpots } from "./blind-spots.ts";
import { planFinalizers, type PlannedPatch } from "./patches.ts";
import { isPlanned, Planner, type PlanEntry } from "./planner.ts";
import { holdBackSuccessors } from "./ordering.ts";

export interface Plan {
  readonly planner: Planner;
  readonly scanned: number;
  /** By the API server's clock. */
  readonly startedAt: number;
  /** In the report's order. */
  readonly entries: readonly PlanEntry[];
  readonly patches: readonly PlannedPatch[];
  readonly limitsExceeded: readonly ExceededLimit[];
}

/** Scans, verifies and decides. It has no means to write. */
export async function makePlan(job: Job): Promise<Plan> {
  const inventory = await scan(job);
  const startedAt = job.source.clock.now();
  const planner = new Planner(inventory);
  const answered = await scanItems(inventory, planner.verifier);
  const scanned = inventory.graph.size;
  const { entries, patches } = await decideAll(planner);
  await holdBackSuccessors(entries, planner);
  patches.push(...planFinalizers(planner, entries, answered));
  if (!inventory.source.isLive) warnOfBlindGuards(inventory);
  warnOfSlips(inventory);
  if (job.signal.aborted) {
    // A read that the signal cut off would pass for an unreadable owner.
    inventory.addGap({ what: "the rest of the cluster", why: "a signal stopped the scan" });
    return { planner, scanned, startedAt, entries: [], patches: [], limitsExceeded: [] };
  }
  const planned = entries.filter(isPlanned);
  warnOfBlindSpots(
    planned.map(({ object }) => object),
    inventory,
  );
  const limitsExceeded = exceededLimits(
    { deletes: planned.length, cascade: cascadeSize(planned) },
    job.policy,
  );
  return { planner, scanned, startedAt, entries, patches, limitsExceeded };
}

/** Two cascades can overlap, and one can hold an object that is deleted in its own right. */
export function cascadeSize(entries: readonly PlanEntry[]): number {
  const along = new Set(entries.flatMap(({ cascade }) => cascade.map(({ uid }) => uid)));
  for (const { object } of entries) along.delete(object.uid);
  return along.size;
}

export function compareObjects(a: ScannedObject, b: ScannedObject): number {
  return (
    compareText(a.namespace ?? "", b.namespace ?? "") ||
    compareText(kindKey(a.kind), kindKey(b.kind)) ||
    compareText(a.name, b.name) ||
    compareText(a.uid, b.uid)
  );
}

async function decideAll(planner: Planner): Promise<{ entries: PlanEntry[]; patches: PlannedPatch[] }> {
  const { inventory, verifier } = planner;
  const { job, scope } = inventory;
  const doubted = objectsToVerify(inventory).sort(compareObjects);
  let done = 0;
  const decideOne = async (object: ScannedObject): Promise<{ entry?: PlanEntry; patch?: PlannedPatch }> => {
    if (job.signal.aborted) return {};
    const ownership = await verifier.verify(object);
    job.onProgress?.({ step: "verifying", done: ++done, total: doubted.length });
    if (!scope.includesOwners(ownersForScope(ownership, job.rules))) return {};
    const entry = await planner.decide(ownership);
    const patch = { object, outcome: "planned" } as const;
    if (
      entry?.reason === "grace" &&
      object.external === undefined &&
      markedSince(entry.suspect) === undefined
    )
      return {
        entry,
        patch: { ...patch, action: "mark", orphanedFrom: digestOfOwners(entry.suspect.groups) },
      };
    const endsGrace = object.orphanedSince !== undefined && mayBeOwned(bindingGroups(ownership, job.rules));
    return { entry, patch: endsGrace ? { ...patch, action: "unmark" } : undefined };
  };
  const results = await pMap(doubted, decideOne, { concurrency: job.concurrency });
  return {
    entries: results.flatMap(({ entry }) => entry ?? []),
    patches: results.flatMap(({ patch }) => patch ?? []),
  };
}

/** An advisory rule's owner may bring an advisory finding into the scope, but never a deletion. */
function ownersForScope(ownership: Ownership, rules: RuleSet): OwnerId[] {
  const isBound = suspectOf(ownership, rules)?.advisory === false;
  const heard = isBound ? ownership.rules.filter(isBinding) : ownership.rules;
  return [...ownership.references, ...heard.flatMap(({ owners }) => owners)].map(({ id }) => id);
}

/** A slip may also make a rule find nothing, and then no finding tells of it. */
function warnOfSlips(inventory: Inventory): void {
  for (const { rule } of inventory.activeRules()) {
    const slip = inventory.slips.nearMissIn(rule);
    if (slip !== undefined) inventory.warn(`The rule ${rule.id} may be misspelt: ${slip}`);
  }
}

function warnOfBlindGuards({ catalog, warnings }: Inventory): void {
  const missing = PROTECTED_KINDS.filter((kind) => kind.namespaced || kind.kind === NAMESPACE.kind)
    .filter((kind) => catalog.get(kind) === undefined)
    .map(({ spellings }) => spellings[0]);
  if (missing.length === 0) return;
  warnings.push(
    `The dump holds no ${missing.join(" or ")}, so a live sweep's guards may hold more than is shown.`,
  );
}
