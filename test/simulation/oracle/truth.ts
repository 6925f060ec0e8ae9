import type { World } from "../memory/cluster.ts";
import { CRD, PV } from "../memory/kinds.ts";
import type { Thing } from "../memory/thing.ts";
import { HOUR } from "../memory/timeline.ts";
import { beliefIn } from "./belief.ts";
import { cascadeOf, mayAccompany, mayDescend } from "./cascade.ts";
import { goneWith, mayLinger } from "./fate.ts";
import { areKin, hiddenOwnerOf, isMalformed, isOpenToDoubt } from "./intent.ts";
import { type Knowledge, objectionTo } from "./law.ts";
import {
  isReference,
  type Link,
  linksOf,
  linksUnder,
  lookupUnder,
  ruleOwnersOf,
  servingOf,
  type State,
  stateOf,
} from "./links.ts";
import { isInScope } from "./protection.ts";
import { hasRemnantsNear } from "./remnants.ts";
import { bindingRules, ruleNamed, type Settings } from "./settings.ts";
import { usersOf } from "./uses.ts";

/** When kgc marked each object, by UID. */
export type Marks = Map<string, number>;

export const markOn = (thing: Thing, marks: Marks): number | undefined =>
  thing.annotations["kgc/orphaned-since"] === undefined ? undefined : marks.get(thing.uid);

const hidesItsObjects = ({ kind, spec }: Thing): boolean => kind === CRD && spec.isServed !== true;

/** A cascade without what is only a Namespace's or a CRD's contents. */
const descendantsAmong = (cascade: readonly Thing[], root: Thing): Thing[] =>
  cascade.filter((child) =>
    [root, ...cascade].some(
      (parent) => mayAccompany(child, parent) || child.owners.some(({ uid }) => uid === parent.uid),
    ),
  );

/** All that can be read of a cluster that holds still, with no faults. */
export class Truth implements Knowledge {
  readonly world: World;

  constructor(
    world: World,
    readonly settings: Settings,
    readonly now: number,
    private readonly marks: Marks,
  ) {
    this.world = world.filter(({ kind }) => servingOf(kind, world) === "served");
  }

  stateOf(link: Link): State {
    return stateOf(link, this.world, this.settings, () => true);
  }

  hiddenOwnerOf(link: Link): Thing | undefined {
    return hiddenOwnerOf(link, this.world);
  }

  lasts(isSo: (world: World) => boolean): boolean {
    return isSo(this.world);
  }

  cascadeOf(root: Thing): Thing[] {
    return cascadeOf([root], this.world, mayDescend);
  }

  sharesUid({ uid, name }: Thing): boolean {
    return this.world.some((each) => each.uid === uid && each.name !== name);
  }

  markedAt(thing: Thing): number | undefined {
    return markOn(thing, this.marks);
  }

  isOwnerless(id: string): boolean {
    return beliefIn(id, this) === "doubted";
  }

  /** What a sweep has to delete, but for those that `mayWait` and what they use. */
  due(mayWait: (thing: Thing) => boolean = () => false): Thing[] {
    let due = this.world.filter(
      (thing) => objectionTo(thing, this) === undefined && !this.#mayBeHeld(thing) && !mayWait(thing),
    );
    for (let count = Infinity; due.length < count;) {
      count = due.length;
      const others = due;
      due = due.filter((thing) => this.wantersOf(thing, others).length === 0);
    }
    return due;
  }

  /** The users of an orphan's cascade and the other owners of its descendants, but for those that surely go. */
  wantersOf(root: Thing, due: readonly Thing[] = []): Thing[] {
    const { settings, world } = this;
    const cascade = this.cascadeOf(root);
    const allowsUse =
      settings.allowInUse ||
      linksOf(root, settings).every(({ rule }) => ruleNamed(settings, rule)?.source.allowInUse);
    const wanters = [
      ...(allowsUse ? [] : usersOf([root, ...cascade], world, settings)),
      ...descendantsAmong(cascade, root).flatMap((child) => ruleOwnersOf(child, world, settings)),
    ];
    if (wanters.length === 0) return [];
    const going = [
      ...goneWith([root], world, { certainty: "surely" }),
      ...due.flatMap((other) => goneWith([other], world, { certainty: "surely", lingers: mayLinger })),
    ];
    return wanters.filter((each) => !going.includes(each));
  }

  /** Where the contract leaves room, kgc may keep an object. */
  #mayBeHeld(thing: Thing): boolean {
    const { settings } = this;
    const links = linksOf(thing, settings);
    const sources = links.flatMap(({ rule }) => ruleNamed(settings, rule)?.source ?? []);
    const mayShareOwner = (link: Link) =>
      isMalformed(link) || links.some((own) => areKin(own.name, link.name));
    const hasStrays = (id: string) =>
      settings.rules.some(
        (rule) =>
          rule.source.id === id && this.world.some((other) => linksUnder(rule, other).some(mayShareOwner)),
      );
    const cascade = this.cascadeOf(thing);
    // A restored owner has a new UID, and counts as gone only where that proof is enforced.
    const mayLive = (state: State) =>
      state.is === "unknown" ||
      (state.is === "absent" && state.needs === "replaced-owners" && !settings.enforce.includes(state.needs));
    const mayBeOwnedElsewhere = (member: Thing) =>
      linksOf(member, settings).some(
        (link) => !isReference(link) && (mayLive(this.stateOf(link)) || isOpenToDoubt(link, this.world)),
      );
    // A reference to a `widget` need not match `--owner-kinds Widget`, nor count as a kind once that is gone.
    const mayBeUnmatched = ({ isInLowerCase, kind }: Link) =>
      isInLowerCase &&
      kind &&
      (settings.scope.ownerKinds.length > 0 || servingOf(kind, this.world) === "removed");
    const lookups = [thing, ...cascade].flatMap((member) =>
      bindingRules(settings).flatMap((rule) => lookupUnder(rule, member) ?? []),
    );
    // Nothing tells the scope of a kind that is gone, so one owner may count once for each namespace.
    const mayBeOverCounted = (link: Link) =>
      !settings.allowNoOwners &&
      !isReference(link) &&
      link.kind &&
      servingOf(link.kind, this.world) === "removed";
    // Of several rules' `minAge`, the longest counts.
    const minAges = sources.map(({ minAge }) => parseInt(String(minAge ?? 0)) * HOUR);
    const mayBeYoung =
      links.length > 1 && this.now - thing.createdAt < Math.max(settings.minAgeMs, ...minAges);
    return (
      [thing, ...cascade].some(hidesItsObjects) ||
      mayBeYoung ||
      links.some(mayBeOverCounted) ||
      [...links, ...lookups].some((link) => isOpenToDoubt(link, this.world)) ||
      thing.finalizers.includes("foregroundDeletion") ||
      descendantsAmong(cascade, thing).some(mayBeOwnedElsewhere) ||
      cascade.some(({ kind, owners }) => kind === PV && owners.length > 0) ||
      links.some(mayBeUnmatched) ||
      !isInScope(thing, links, settings) ||
      sources.some(
        ({ id, after = [] }) =>
          beliefIn(id, this) !== "believed" ||
          [after].flat().some((id) => hasStrays(id) || hasRemnantsNear(thing, id, this.world, settings)),
      )
    );
  }
}
