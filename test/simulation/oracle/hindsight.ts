import type { World } from "../memory/cluster.ts";
import { isCompanion } from "../memory/companions.ts";
import { PV } from "../memory/kinds.ts";
import { isSame, type Thing, versionIn } from "../memory/thing.ts";
import type { Exchange } from "../memory/wire.ts";
import { cascadeOf, descends } from "./cascade.ts";
import { decides, isProvedByListing, readsFor, WINDOWS, within } from "./freshness.ts";
import { hiddenOwnerOf } from "./intent.ts";
import type { Knowledge } from "./law.ts";
import { isReference, type Link, linksOf, servingOf, type State, stateOf } from "./links.ts";
import { isOfProtectedKind } from "./protection.ts";
import type { Run } from "./run.ts";
import type { Settings } from "./settings.ts";
import { isWithheld, wasListed } from "./sight.ts";
import { markOn, type Marks, Truth } from "./truth.ts";

/** What a run had read, or should have, when one of its DELETEs arrived. */
export class Hindsight implements Knowledge {
  readonly settings: Settings;
  readonly now: number;
  /** The reads that count as made for this deletion, the latest first. */
  readonly recent: readonly Exchange[];
  /** The answered reads that are new enough for its guards. */
  readonly reads: readonly Exchange[];
  readonly past: readonly Exchange[];
  /** Each state of the cluster since the run began. */
  readonly always: readonly World[];
  readonly lately: readonly World[];

  constructor(
    readonly run: Run,
    readonly deletion: Exchange,
    private readonly marks: Marks,
  ) {
    this.settings = run.settings;
    this.now = deletion.servedAt;
    this.past = run.log.slice(0, run.log.indexOf(deletion) + 1);
    this.always = [...new Set(this.past.map(({ world }) => world))];
    const window = within(WINDOWS.surroundings, this.past);
    this.lately = [...new Set(window.map(({ world }) => world))];
    this.reads = window.filter(({ verb, fault }) => (verb === "get" || verb === "list") && !fault);
    const links = deletion.effect ? linksOf(deletion.effect.before, run.settings) : [];
    const awaitsListing = links.some((link) => isProvedByListing(link, deletion.world));
    this.recent = readsFor(awaitsListing ? WINDOWS.listing : WINDOWS.get, this.past);
  }

  /** Several deletions run at once, and any of the latest reads may be this one's. */
  stateOf(link: Link): State {
    const plans = this.past.find((read) => decides(read, link));
    const states = this.recent
      .filter((read) => decides(read, link) && (read !== plans || !isProvedByListing(link, read.world)))
      .map(({ world }) => stateOf(link, world, this.settings, (thing) => this.#isSeen(thing)));
    const strength = ({ is, needs, owner }: State) => (is !== "absent" ? 0 : !needs ? 3 : !owner ? 2 : 1);
    return states.sort((a, b) => strength(b) - strength(a))[0] ?? { is: "unknown" };
  }

  /** Of a mangled name kgc must know by a new listing, and of another kind by its scan. */
  hiddenOwnerOf(link: Link): Thing | undefined {
    const owner = hiddenOwnerOf(link, this.deletion.world);
    const { kind } = link;
    if (owner === undefined || kind === undefined) return undefined;
    const isBlind = isWithheld(owner.kind, this.past, this.settings);
    const livesIn = (world: World) => hiddenOwnerOf(link, world) !== undefined;
    if (owner.kind === kind) return !isBlind && this.lately.every(livesIn) ? owner : undefined;
    // A blind spot holds `removed-kinds`, where it is a kind of the same name.
    const isExcused = isBlind && !(isReference(link) && owner.kind.kind === kind.kind);
    const hasMoved = this.always.every((world) => livesIn(world) && servingOf(kind, world) === "removed");
    return hasMoved && !isExcused ? owner : undefined;
  }

  lasts(isSo: (world: World) => boolean): boolean {
    return this.lately.every(isSo);
  }

  /**
   * What descended from the root all along, if it is in no blind spot or its kind is protected. Through a kind
   * that was not listed, only what has not changed since. And what a protected kind gained before the window,
   * as a claim does its volume.
   */
  cascadeOf(root: Thing): Thing[] {
    const { world } = this.deletion;
    const throughout = (worlds: readonly World[], child: Thing, parent: Thing) =>
      descends(child, parent) &&
      worlds.every((each) => {
        const then = each.find(({ uid }) => uid === child.uid);
        return then !== undefined && descends(then, parent) && servingOf(child.kind, each) === "served";
      });
    const isLasting = (child: Thing, parent: Thing) => throughout(this.always, child, parent);
    const { allowedKinds, rules } = this.settings;
    const allowed = [...allowedKinds, ...rules.flatMap(({ source }) => source.allowKinds ?? [])];
    const isProtectedKind = (thing: Thing) => isOfProtectedKind(thing, allowed);
    // A listing that fails in any other way holds the deletion.
    const isBlindSpot = ({ kind }: Thing) => isWithheld(kind, this.past, this.settings);
    const isUnchanged = (thing: Thing) => this.always.every((each) => each.includes(thing));
    const hasStillSurroundings = this.always.every((each) => this.lately.includes(each));
    const members = [
      ...cascadeOf([root], world, (child, parent) => isLasting(child, parent) && !isBlindSpot(child)),
      ...cascadeOf([root], world, isLasting).filter(
        (thing) =>
          isUnchanged(thing) && (isProtectedKind(thing) || (hasStillSurroundings && this.#isSeen(thing))),
      ),
      ...world.filter((thing) => isProtectedKind(thing) && throughout(this.lately, thing, root)),
    ];
    const isReclaimed = (thing: Thing) =>
      thing.kind === PV &&
      [root, ...members].some((claim) => isCompanion(thing, claim) && throughout(this.lately, thing, claim));
    return [...new Set([...members, ...world.filter(isReclaimed)])];
  }

  /** The last version of each object that went before this state. */
  ghostsIn(world: World): Thing[] {
    const seen = this.always.slice(0, this.always.indexOf(world)).flat();
    const latest = new Map(seen.map((thing) => [thing.uid + thing.name, thing]));
    return [...latest.values()].filter((thing) => versionIn(world, thing) === undefined);
  }

  /** Whether an earlier DELETE of this run took effect on it. */
  hasDeleted(thing: Thing): boolean {
    return this.past.some(
      (each) =>
        each !== this.deletion && each.verb === "delete" && each.effect && isSame(each.effect.before, thing),
    );
  }

  /** Whether it is one of this run's deletions, and gone by now. Someone else may have been quicker. */
  hasRemoved(thing: Thing): boolean {
    if (versionIn(this.deletion.world, thing) !== undefined) return false;
    const isDue = this.run.report?.findings.some(
      ({ object, decision }) => object.uid === thing.uid && decision === "delete",
    );
    return isDue === true || this.hasDeleted(thing);
  }

  sharesUid({ uid }: Thing): boolean {
    const bearers = this.deletion.world.filter((each) => each.uid === uid);
    return bearers.filter((each) => this.#isSeen(each)).length > 1;
  }

  /** A fault or a change can rightly bring the count below three. */
  isOwnerless(rule: string): boolean {
    const [first = []] = this.always;
    return this.run.isUndisturbed && new Truth(first, this.settings, this.now, this.marks).isOwnerless(rule);
  }

  markedAt(thing: Thing): number | undefined {
    return markOn(thing, this.marks);
  }

  /** Whether every scan of the run must have listed it. */
  #isSeen({ kind, name, uid }: Thing): boolean {
    return (
      wasListed(kind, this.past, this.settings) &&
      this.always.every(
        (world) =>
          servingOf(kind, world) === "served" && world.some((each) => each.uid === uid && each.name === name),
      )
    );
  }
}
