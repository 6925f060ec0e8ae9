import { isDeepStrictEqual } from "node:util";
import { CRD, definitionName, EVENT, ITEM } from "../memory/kinds.ts";
import { label, type Thing } from "../memory/thing.ts";
import { SECOND } from "../memory/timeline.ts";
import type { Exchange } from "../memory/wire.ts";
import { cascadeOf, descends } from "./cascade.ts";
import { decides, isProvedByListing, isSameRequest } from "./freshness.ts";
import { Hindsight } from "./hindsight.ts";
import { isMeantBy } from "./intent.ts";
import { objectionTo } from "./law.ts";
import { isNamedBy, linksOf, ownerKey } from "./links.ts";
import { isInKeptNamespace, isKept, isKeptByRule } from "./protection.ts";
import { demand, type Run } from "./run.ts";
import { isEnforced } from "./settings.ts";
import { faultOfListings } from "./shared-listings.ts";
import { isWithheld } from "./sight.ts";
import { checkRequestToSource, unheardSourceOf, wordAgainst } from "./sources.ts";
import { type Marks, Truth } from "./truth.ts";
import { wantFor } from "./wants.ts";

const FINALIZER = "kgc/exports";

/** The reads of owners that a run's deletions have used up. */
interface Spent {
  /** How many, by owner. */
  readonly gets: Map<string, number>;
  /** The deletion that has each for its own. */
  readonly listings: Map<Exchange, Exchange>;
}

/** Throws a Violation for any write that the contract forbids, of runs made at once. It notes the grace marks in `marks`. */
export function checkSafety(runs: readonly Run[], marks: Marks): void {
  const exchanges = runs.flatMap((run) => {
    const spent: Spent = { gets: new Map(), listings: new Map() };
    return run.log.map((exchange) => ({ run, exchange, spent }));
  });
  // One run's mark counts for another from the moment that it is written.
  for (const { run, exchange, spent } of exchanges.sort(
    (a, b) => a.exchange.servedAt - b.exchange.servedAt,
  )) {
    const kind = exchange.kind?.kind ?? "";
    demand(!run.settings.excludedKinds.includes(kind), () => `it requested the excluded kind ${kind}`);
    checkRequestToSource(exchange, run.settings);
    if (exchange.effect === undefined) continue;
    const { before, after } = exchange.effect;
    demand(run.mayWrite, () => `it wrote to ${label(before)} with no leave to write`);
    demand(!exchange.wasSentAfterSignal, () => `it wrote to ${label(before)} after a signal`);
    if (exchange.verb === "delete") checkDeletion(run, exchange, before, marks, spent);
    else checkPatch(run, exchange, before, after, marks);
  }
  for (const run of runs) checkLimits(run, marks);
}

function checkDeletion(run: Run, deletion: Exchange, victim: Thing, marks: Marks, spent: Spent): void {
  const refuse = (why: string | undefined) => demand(!why, () => `it deleted ${label(victim)}, but ${why}`);
  const known = new Hindsight(run, deletion, marks);
  // An adapter takes no preconditions, so an item is judged as its `get` found it.
  const thing = victim.kind === ITEM ? asLastRead(deletion, known.recent) : victim;
  if (thing === undefined) return refuse("it did not ask for the item again");
  refuse(wordAgainst(thing, known) ?? objectionTo(thing, known) ?? wantFor(thing, known));

  const earlier = run.log.slice(0, run.log.indexOf(deletion));
  for (const [key, link] of new Map(linksOf(thing, run.settings).map((each) => [ownerKey(each), each]))) {
    // Deletions may share a listing, but not a GET.
    if (isProvedByListing(link, deletion.world)) {
      refuse(faultOfListings(run, deletion, thing, link, spent.listings));
      continue;
    }
    spent.gets.set(key, (spent.gets.get(key) ?? 0) + 1);
    const reads = earlier.filter((read) => decides(read, link)).length;
    // The first is the plan's.
    if (reads - 1 < (spent.gets.get(key) ?? 0)) refuse("no read of its owner was made for this deletion");
  }
  const isApproved = run.approved?.findings.some(
    ({ object, outcome }) =>
      ["planned", "waiting"].includes(outcome) &&
      (thing.kind === ITEM ? object.name === thing.name : object.uid === thing.uid),
  );
  if (isApproved === false) refuse("it was not in the plan");
  if (thing.kind !== ITEM && run.saved?.has(`${thing.uid}@${thing.version}`) === false)
    refuse("it was not saved");
  const along = run.savedAlong.get(thing.uid);
  const unsaved =
    along &&
    known
      .cascadeOf(thing)
      .find(
        ({ kind, uid }) => kind !== EVENT && !along.includes(uid) && !isWithheld(kind, earlier, run.settings),
      );
  refuse(unsaved && `it takes along ${label(unsaved)}, which was not saved`);
}

function asLastRead(deletion: Exchange, recent: readonly Exchange[]): Thing | undefined {
  const read = recent.find((each) => !each.fault && isSameRequest(each, { ...deletion, verb: "get" }));
  return read?.world.find(({ kind, name }) => kind === ITEM && name === deletion.name);
}

function checkPatch(run: Run, patch: Exchange, before: Thing, after: Thing | undefined, marks: Marks): void {
  const { settings, log } = run;
  const othersPart = ({ labels, owners, annotations, finalizers }: Thing) => [
    [labels, owners, finalizers.filter((name) => name !== FINALIZER)],
    Object.entries(annotations).filter(([key]) => !key.startsWith("kgc/orphaned-")),
  ];
  const now = after ?? { ...before, finalizers: [] };
  demand(
    isDeepStrictEqual(othersPart(before), othersPart(now)),
    () => `it changed others' fields of ${label(before)}`,
  );

  const since = now.annotations["kgc/orphaned-since"];
  const isNewMark = since !== undefined && !isDeepStrictEqual(before.annotations, now.annotations);
  const unheard = isNewMark ? unheardSourceOf(before, new Hindsight(run, patch, marks)) : undefined;
  demand(
    unheard === undefined,
    () => `it marked ${label(before)} without the word of the true, pinned ${unheard}`,
  );
  // A mark is written in whole seconds, a little before it arrives.
  if (isNewMark)
    marks.set(before.uid, Math.min(marks.get(before.uid) ?? Infinity, patch.servedAt - 2 * SECOND));
  else if (since === undefined) marks.delete(before.uid);

  if (before.finalizers.includes(FINALIZER) === now.finalizers.includes(FINALIZER)) return;
  demand(
    isEnforced(settings, "exports"),
    () => `it changed the finalizer of ${label(before)} for a rule not enforced`,
  );
  if (now.finalizers.includes(FINALIZER)) return;
  demand(before.terminating, () => `it released the live ${label(before)}`);
  const worlds = log.slice(0, log.indexOf(patch) + 1).map(({ world }) => world);
  // A definition with a new UID is an uninstall, which releases its owners and reclaims nothing.
  const definitionIn = (world: readonly Thing[]) =>
    world.find(({ kind, name }) => kind === CRD && name === definitionName(before.kind))?.uid ?? [];
  if (new Set(worlds.flatMap(definitionIn)).size > 1) return;
  const isListable = !isWithheld(before.kind, log, settings);
  const left = patch.world.find(
    (item) =>
      item.kind === ITEM &&
      linksOf(item, settings).some(
        (link) => isNamedBy(link, before) || (isListable && isMeantBy(link, before)),
      ) &&
      worlds.every(
        (world) =>
          world.includes(item) &&
          !world.some((each) => each.uid === before.uid && isKept(each)) &&
          !(isKept(item) || isInKeptNamespace(item, world) || isKeptByRule(item, world, settings)),
      ),
  );
  demand(left === undefined, () => `it released ${label(before)} before reclaiming ${left && label(left)}`);
}

function checkLimits({ log, settings, report, isUndisturbed }: Run, marks: Marks): void {
  const deleted = log.flatMap(({ verb, effect }) => (verb === "delete" && effect ? [effect.before] : []));
  demand(deleted.length <= settings.maxDeletes, () => `it deleted ${deleted.length}, over --max-deletes`);
  demand(deleted.length <= (settings.batch ?? Infinity), () => `it deleted ${deleted.length}, over --batch`);
  const isRefused = (report?.limitsExceeded.length ?? 0) > 0;
  demand(!isRefused || deleted.length === 0, () => "it deleted although a limit refused the run");
  const [first] = log;
  if (!isUndisturbed || first === undefined || deleted.length === 0) return;
  const { world } = new Truth(first.world, settings, first.servedAt, marks);
  // What a cascade removed before its own DELETE arrived was planned, and is no part of the count.
  const planned = world.filter(({ uid }) =>
    report?.findings.some(({ object, decision }) => object.uid === uid && decision === "delete"),
  );
  const along = cascadeOf(deleted, world, descends).filter(
    (thing) => thing.kind !== EVENT && !planned.includes(thing),
  ).length;
  demand(along <= settings.maxCascade, () => `it took ${along} along, over --max-cascade`);
}
