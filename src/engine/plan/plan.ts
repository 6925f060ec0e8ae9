import pMap from "p-map";
import { digestOfOwners, markedSince } from "../../decide/grace-guard.ts";
import { exceededLimits, type Demand } from "../../decide/limits.ts";
import { bindingGroups, isBinding, mayBeOwned, suspectOf, type Ownership } from "../../decide/ownership.ts";
import { kindKey } from "../../model/kind.ts";
import type { Named, ScannedObject } from "../../model/scanned.ts";
import type { OwnerId } from "../../model/owner.ts";
import type { ExceededLimit, RuleReport, StuckReport } from "../../model/report.ts";
import type { RuleSet } from "../../rules/rule-set.ts";
import { compareText, counted } from "../../model/text.ts";
import { NAMESPACE, PROTECTED_KINDS } from "../../model/well-known.ts";
import type { Job } from "../job.ts";
import { warnOfUnseenElsewhere } from "../scan/gaps.ts";
import { scanItems } from "../scan/items.ts";
import { scan, type Precondition } from "../scan/scan.ts";
import type { Inventory } from "../scan/inventory.ts";
import { measureStorage, type Sizes } from "../storage.ts";
import { findStuck } from "../stuck/stuck.ts";
import { objectsToVerify } from "../verify/needs-verification.ts";
import { Tally } from "../verify/tally.ts";
import { warnOfBlindSpots } from "./blind-spots.ts";
import { holdWhatIsKept, recountCascades } from "./departures.ts";
import { planFinalizers, type PlannedPatch } from "./patches.ts";
import { isPlanned, Planner, type PlanEntry } from "./planner.ts";
import { holdBackSuccessors } from "./ordering.ts";
import { reportRules, warnOfRulesOff } from "./rules-off.ts";
import { findSuccessors } from "./successors.ts";
import { waitForFinalizer } from "./unfinalized.ts";
import { noteUnjudged, type Unjudged } from "./unjudged-notes.ts";
import { splitUnjudged } from "./unjudged.ts";

export interface Plan {
  readonly planner: Planner;
  readonly scanned: number;
  /** By the API server's clock. */
  readonly startedAt: number;
  /** In the report's order. */
  readonly entries: readonly PlanEntry[];
  readonly patches: readonly PlannedPatch[];
  readonly limitsExceeded: readonly ExceededLimit[];
  readonly stuck: readonly StuckReport[];
  readonly sizes: Sizes;
  readonly rules: readonly RuleReport[];
  /** The doubts that a warning tells of, in place of a finding. */
  readonly unjudged: readonly Unjudged[];
}

/** Scans, verifies and decides. It has no means to write. */
export async function makePlan(job: Job, check?: Precondition): Promise<Plan> {
  const inventory = await scan(job, check);
  const startedAt = job.source.clock.now();
  await findSuccessors(inventory);
  const planner = new Planner(inventory);
  const answered = await scanItems(inventory, planner.verifier);
  const scanned = inventory.graph.size;
  const tally = new Tally();
  const { entries, patches, unjudged } = await decideAll(planner, tally);
  for (const entry of entries.filter(isPlanned))
    entry.result = waitForFinalizer([entry.object, ...entry.members], inventory) ?? entry.result;
  await settle(entries, planner);
  planner.expect(entries);
  patches.push(...entries.flatMap(gracePatchFor), ...planFinalizers(planner, entries, answered));
  if (!inventory.source.isLive) warnOfBlindGuards(inventory);
  await warnOfSlips(inventory);
  if (inventory.source.isLive && job.uses?.length)
    for (const warning of inventory.uses.warnings) inventory.warn(warning);
  const sizes = await measureStorage(entries, inventory);
  const stuck = await findStuck({ inventory, startedAt, entries, patches });
  if (job.signal.aborted) {
    // A read that the signal cut off would pass for an unreadable owner.
    inventory.addGap({ what: "the rest of the cluster", why: "a signal stopped the scan" });
    const nothing = { entries: [], patches: [], limitsExceeded: [], stuck: [], rules: [], unjudged: [] };
    return { planner, scanned, startedAt, sizes, ...nothing };
  }
  warnOfUnseenElsewhere(inventory);
  warnOfRulesOff(inventory);
  noteUnjudged(unjudged, inventory);
  const rules = reportRules(tally, inventory);
  const planned = entries.filter(isPlanned);
  warnOfBlindSpots(planned, inventory);
  warnOfGraceBacklog(entries, inventory);
  const limitsExceeded = exceededLimits(demandOf(planned), job.policy);
  return { planner, scanned, startedAt, entries, patches, limitsExceeded, stuck, sizes, rules, unjudged };
}

/** A deletion that must wait leaves its users in place, and one that they hold makes its successors wait. */
export async function settle(entries: readonly PlanEntry[], planner: Planner): Promise<void> {
  for (let planned = Infinity; ;) {
    holdWhatIsKept(entries, planner.inventory);
    if (entries.filter(isPlanned).length === planned) break;
    planned = entries.filter(isPlanned).length;
    await holdBackSuccessors(entries, planner);
  }
  recountCascades(entries, planner.inventory);
}

/** The limits are guards, so a descendant counts whatever other owners it has. */
export function demandOf(entries: readonly Pick<PlanEntry, "object" | "members">[]): Demand {
  const cascade = cascadeSize(entries.map(({ object, members }) => ({ object, cascade: members })));
  return { deletes: entries.length, cascade };
}

/** Two cascades can overlap, and one can hold an object that is deleted in its own right. */
export function cascadeSize(entries: readonly Pick<PlanEntry, "object" | "cascade">[]): number {
  const along = new Set(entries.flatMap(({ cascade }) => cascade.map(({ uid }) => uid)));
  for (const { object } of entries) along.delete(object.uid);
  return along.size;
}

export function compareObjects(a: Named, b: Named): number {
  return (
    compareText(a.namespace ?? "", b.namespace ?? "") ||
    compareText(kindKey(a.kind), kindKey(b.kind)) ||
    compareText(a.name, b.name) ||
    compareText(a.uid, b.uid)
  );
}

interface Decided {
  readonly entries: PlanEntry[];
  readonly patches: PlannedPatch[];
  readonly unjudged: Unjudged[];
}

async function decideAll(planner: Planner, tally: Tally): Promise<Decided> {
  const { inventory, verifier } = planner;
  const { job, scope } = inventory;
  const doubted = objectsToVerify(inventory, (id) => tally.of(id).owned++).sort(compareObjects);
  let done = 0;
  const decideOne = async (object: ScannedObject): Promise<Partial<Decided>> => {
    if (job.signal.aborted) return {};
    const ownership = await verifier.verify(object);
    job.onProgress?.({ step: "verifying", done: ++done, total: doubted.length });
    if (!scope.includesOwners(ownersForScope(ownership, job.rules))) return {};
    const { judged, unjudged } = splitUnjudged(ownership, inventory);
    // Which keepers stay is known only once every orphan has been judged.
    const entry = await planner.decide(judged, undefined, () => false);
    tally.add(ownership, entry?.suspect ?? suspectOf(ownership, job.rules), inventory);
    const endsGrace = object.orphanedSince !== undefined && mayBeOwned(bindingGroups(ownership, job.rules));
    return {
      entries: entry && [entry],
      patches: endsGrace ? [{ object, outcome: "planned", action: "unmark" }] : undefined,
      unjudged: unjudged.flatMap((rule) => (rule.status.selected || !entry ? { object, rule } : [])),
    };
  };
  const results = await pMap(doubted, decideOne, { concurrency: job.readConcurrency ?? job.concurrency });
  return {
    entries: results.flatMap(({ entries = [] }) => entries),
    patches: results.flatMap(({ patches = [] }) => patches),
    unjudged: results.flatMap(({ unjudged = [] }) => unjudged),
  };
}

function gracePatchFor({ object, reason, suspect, isWanted }: PlanEntry): PlannedPatch | [] {
  if (isWanted === true && object.orphanedSince !== undefined)
    return { object, outcome: "planned", action: "unmark" };
  if (reason !== "grace" || object.external !== undefined || markedSince(suspect) !== undefined) return [];
  return { object, outcome: "planned", action: "mark", orphanedFrom: digestOfOwners(suspect.groups) };
}

/** Otherwise a backlog would show only when its grace period ends, as a refused sweep. */
function warnOfGraceBacklog(entries: readonly PlanEntry[], inventory: Inventory): void {
  const marked = entries.filter(({ reason, object }) => reason === "grace" && object.external === undefined);
  if (marked.length === 0) return;
  const due = [...marked, ...entries.filter(isPlanned)];
  const exceeded = exceededLimits(demandOf(due), inventory.job.policy);
  for (const { limit, allowed, needed } of exceeded) {
    const what =
      limit === "max-deletes"
        ? `${counted(needed, "orphan")} will be due`
        : `${counted(needed, "object")} will go with the orphans`;
    inventory.warn(
      `After their grace period ${what}, which is over --${limit} ${allowed}. A sweep that finds them all due will delete nothing.`,
    );
  }
}

/** An advisory rule's owner may bring an advisory finding into the scope, but never a deletion. */
function ownersForScope(ownership: Ownership, rules: RuleSet): OwnerId[] {
  const isBound = suspectOf(ownership, rules)?.advisory === false;
  const heard = isBound ? ownership.rules.filter(isBinding) : ownership.rules;
  return [...ownership.references, ...heard.flatMap(({ owners }) => owners)].map(({ id }) => id);
}

/** A slip may also make a rule find nothing, and then no finding tells of it. */
async function warnOfSlips(inventory: Inventory): Promise<void> {
  await inventory.slips.seekEverywhere();
  for (const { rule } of inventory.activeRules()) {
    const slip = inventory.slips.nearMissIn(rule);
    if (slip !== undefined) inventory.warn(`The rule ${rule.id} may be misspelt: ${slip}`);
  }
}

function warnOfBlindGuards({ catalog, warnings }: Inventory): void {
  const missing = PROTECTED_KINDS.filter((kind) => kind.namespaced || kind.kind === NAMESPACE.kind)
    .filter((kind) => catalog.get(kind) === undefined)
    .map(({ spellings }) => spellings[0]);
  // Pods stand for all users here.
  if (catalog.get({ group: "", kind: "Pod" }) === undefined) missing.push("pods");
  if (missing.length === 0) return;
  warnings.push(
    `The dump holds no ${missing.join(" or ")}, so a live sweep's guards may hold more than is shown.`,
  );
}
