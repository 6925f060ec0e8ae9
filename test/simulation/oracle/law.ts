import type { World } from "../memory/cluster.ts";
import { PV } from "../memory/kinds.ts";
import { label, type Thing } from "../memory/thing.ts";
import { HOUR } from "../memory/timeline.ts";
import { mayAccompany } from "./cascade.ts";
import {
  isReference,
  isSameOwner,
  type Link,
  linksOf,
  linksUnder,
  lookupUnder,
  type State,
} from "./links.ts";
import * as protection from "./protection.ts";
import { bindingRules, isEnforced, ruleNamed, type Settings } from "./settings.ts";

/** What kgc can be held to know, at the moment of one deletion. */
export interface Knowledge {
  readonly settings: Settings;
  readonly now: number;
  stateOf(link: Link): State;
  /** The true owner, if it lives and the link doesn't spell it as it is. */
  hiddenOwnerOf(link: Link): Thing | undefined;
  /** Whether this has been so for long enough that kgc must have noticed. */
  lasts(isSo: (world: World) => boolean): boolean;
  cascadeOf(root: Thing): readonly Thing[];
  /** Whether an object of another name has this one's UID. */
  sharesUid(thing: Thing): boolean;
  /** Whether the rule finds three owners absent and none settled. */
  isOwnerless(rule: string): boolean;
  /** When kgc put the grace mark that this very object bears. */
  markedAt(thing: Thing): number | undefined;
}

/** Why the contract forbids deleting this, if it does. */
export function objectionTo(thing: Thing, known: Knowledge): string | undefined {
  const { settings } = known;
  const links = linksOf(thing, settings);
  if (links.length === 0) return "it has no owner";
  const covering = new Set<string>();
  const finalizing: Thing[] = [];
  for (const link of links) {
    const { is, needs, owner } = known.stateOf(link);
    if (is !== "absent") return `its owner by ${link.rule} is ${is}`;
    if (needs !== undefined && !isEnforced(settings, needs)) return `its proof needs ${needs} enforced`;
    covering.add(isReference(link) ? (needs ?? link.rule) : link.rule);
    if (owner !== undefined && link.finalizer !== undefined) finalizing.push(owner);
  }
  const enforced = [...covering].filter((rule) => isEnforced(settings, rule));
  if (enforced.length === 0) return "no enforced rule covers it";
  if (finalizing.some(protection.isKept)) return "its owner keeps its items";
  const holds = enforced.map((rule) => holdUnder(rule, thing, finalizing.length === links.length, known));
  const everyRulesHold = holds.includes(undefined) ? undefined : [...new Set(holds)].join(", or ");
  return holdOn(thing, links, known) ?? everyRulesHold ?? hiddenKeeperOf(thing, links, known);
}

function hiddenKeeperOf(thing: Thing, links: readonly Link[], known: Knowledge): string | undefined {
  for (const link of links) {
    const owner = known.hiddenOwnerOf(link);
    if (owner !== undefined) return `its true owner lives: ${label(owner)}`;
  }
  for (const rule of bindingRules(known.settings)) {
    const lookup = lookupUnder(rule, thing);
    const pin = lookup && known.hiddenOwnerOf(lookup);
    if (pin !== undefined) return `what its keepIf truly looks up lives: ${label(pin)}`;
  }
  return undefined;
}

function holdOn(thing: Thing, links: readonly Link[], known: Knowledge): string | undefined {
  const { settings } = known;
  if (!protection.isInScope(thing, links, settings)) return "it is out of scope";
  if (thing.terminating || thing.finalizers.includes("orphan"))
    return "it is terminating, or orphans its own";
  if (protection.isKept(thing)) return "it is kept";
  if ([thing, ...known.cascadeOf(thing)].some((each) => known.sharesUid(each))) return "a UID is shared";
  if (protection.isInProtectedNamespace(thing, settings)) return "its namespace is protected";
  if (known.lasts((world) => protection.isInKeptNamespace(thing, world))) return "its Namespace is kept";
  if (known.lasts((world) => protection.isKeptByRule(thing, world, settings))) return "a keepIf holds";

  for (const rule of bindingRules(settings)) {
    const own = links.filter((link) => link.rule === rule.source.id);
    const lookup = lookupUnder(rule, thing);
    if (lookup && known.stateOf(lookup).is !== "absent") return "its lookup was not read again";
    for (const earlier of settings.rules.filter(({ source }) => rule.source.after?.includes(source.id))) {
      const isSibling = (other: Thing) =>
        linksUnder(earlier, other).some((link) => own.some((mine) => isSameOwner(link, mine)));
      if (own.length > 0 && known.lasts((world) => world.some(isSibling))) return "a sibling must go first";
    }
  }
  return undefined;
}

/** The guards that a rule can set for itself. */
function holdUnder(id: string, thing: Thing, isFinalizing: boolean, known: Knowledge): string | undefined {
  const { settings, now } = known;
  const source = ruleNamed(settings, id)?.source;
  const allowedKinds = [...settings.allowedKinds, ...[source?.allowKinds ?? []].flat()];
  if (protection.isOfProtectedKind(thing, allowedKinds)) return "its kind is protected";

  const minAge = source?.minAge === undefined ? settings.minAgeMs : parseInt(String(source.minAge)) * HOUR;
  if (!isFinalizing && minAge > 0 && !(now - thing.createdAt >= minAge)) return "it is too young";
  if (!isFinalizing && Number.isNaN(thing.createdAt) && source?.minAge !== "0h") return "it has no age";
  const markedAt = known.markedAt(thing) ?? Infinity;
  if (!isFinalizing && settings.graceMs > 0 && now < markedAt + settings.graceMs)
    return "its grace is not over";

  const links = linksOf(thing, settings);
  const repeatsReferences = links
    .filter(({ rule }) => rule === id)
    .every((link) => links.some((other) => isReference(other) && isSameOwner(link, other)));
  if (!repeatsReferences && known.isOwnerless(id)) return "its rule finds no owner present and settled";

  const cascade = known.cascadeOf(thing);
  // What allows a claim covers its volume.
  const isClaimsVolume = (member: Thing) =>
    member.kind === PV && [thing, ...cascade].some((claim) => mayAccompany(member, claim));
  const isProtected = (member: Thing | undefined, world: World) =>
    member !== undefined &&
    (protection.isKept(member) ||
      (protection.isOfProtectedKind(member, allowedKinds) && !isClaimsVolume(member)) ||
      protection.isInProtectedNamespace(member, settings) ||
      protection.isInKeptNamespace(member, world) ||
      protection.isKeptByRule(member, world, settings));
  const exposed = cascade.find(({ uid, name }) =>
    known.lasts((world) =>
      isProtected(
        world.find((each) => each.uid === uid && each.name === name),
        world,
      ),
    ),
  );
  return exposed && `it takes along the protected ${label(exposed)}`;
}
