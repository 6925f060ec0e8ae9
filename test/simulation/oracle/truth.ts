import type { World } from "../memory/cluster.ts";
import { CRD } from "../memory/kinds.ts";
import type { Thing } from "../memory/thing.ts";
import { beliefIn } from "./belief.ts";
import { cascadeOf, mayDescend } from "./cascade.ts";
import { areKin, hiddenOwnerOf, isMalformed, isOpenToDoubt } from "./intent.ts";
import { type Knowledge, objectionTo } from "./law.ts";
import {
  isReference,
  type Link,
  linksOf,
  linksUnder,
  lookupUnder,
  servingOf,
  type State,
  stateOf,
} from "./links.ts";
import { isInScope } from "./protection.ts";
import { hasRemnantsNear } from "./remnants.ts";
import { bindingRules, ruleNamed, type Settings } from "./settings.ts";

/** When kgc marked each object, by UID. */
export type Marks = Map<string, number>;

export const markOn = (thing: Thing, marks: Marks): number | undefined =>
  thing.annotations["kgc/orphaned-since"] === undefined ? undefined : marks.get(thing.uid);

const hidesItsObjects = ({ kind, spec }: Thing): boolean => kind === CRD && spec.isServed !== true;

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

  /** What a sweep has to delete. */
  due(): Thing[] {
    return this.world.filter((thing) => objectionTo(thing, this) === undefined && !this.#mayBeHeld(thing));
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
    // A descendant holds the deletion if a rule finds its owner present, unless that owner goes too.
    const isOwnedElsewhere = (member: Thing) =>
      linksOf(member, settings).some((link) => {
        const { is, owner } = this.stateOf(link);
        return !isReference(link) && is === "present" && owner !== thing;
      });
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
    return (
      [thing, ...cascade].some(hidesItsObjects) ||
      links.some(mayBeOverCounted) ||
      [...links, ...lookups].some((link) => isOpenToDoubt(link, this.world)) ||
      thing.finalizers.includes("foregroundDeletion") ||
      cascade.some(isOwnedElsewhere) ||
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
