import type { Kind } from "../../../src/model/kind.ts";
import type { World } from "../memory/cluster.ts";
import { PV, PVC } from "../memory/kinds.ts";
import { isSame, label, type Thing, versionIn } from "../memory/thing.ts";
import { cascadeOf, descends, isInside, mayDescend } from "./cascade.ts";
import { goneWith, hasFinalizer } from "./fate.ts";
import type { Hindsight } from "./hindsight.ts";
import { linksOf, ruleOwnersOf, servingOf, stateOf } from "./links.ts";
import { isKept } from "./protection.ts";
import { isEnforced, ruleNamed } from "./settings.ts";
import { isWithheld } from "./sight.ts";
import { unheardSourceOf } from "./sources.ts";
import { isStorage, uses, usersOf, waysUnder } from "./uses.ts";

/** Why something that stays forbids a deletion, if it does: a user, or the live owner of a descendant. */
export function wantFor(root: Thing, known: Hindsight): string | undefined {
  const { settings } = known;
  const allowsUse =
    settings.allowInUse ||
    linksOf(root, settings).some(
      ({ rule }) => isEnforced(settings, rule) && ruleNamed(settings, rule)?.source.allowInUse,
    );
  // A blind spot hides what descends through it. Only the chain of a kept or protected object is followed by GET.
  const visible = known
    .cascadeOf(root)
    .filter(({ kind }) => kind === PV || !isWithheld(kind, known.past, settings));
  const members = [root, ...cascadeOf([root], visible, descends)];
  return (
    (allowsUse ? undefined : (stayingUser(root, members, known) ?? unreadUsers(root, known))) ??
    unreadVolume(members, known) ??
    stayingOwner(root, members, known)
  );
}

const isServed = (kind: Kind, { always, run }: Hindsight): boolean =>
  run.kinds.includes(kind) && always.every((world) => servingOf(kind, world) === "served");

/** Only storage is held by a blind spot on its users. */
const mustSee = (kind: Kind, used: Thing, known: Hindsight): boolean =>
  isServed(kind, known) && (isStorage(used) || !isWithheld(kind, known.past, known.settings));

function stayingUser(root: Thing, members: readonly Thing[], known: Hindsight): string | undefined {
  const { settings, deletion } = known;
  for (const user of usersOf(members, deletion.world, settings)) {
    for (const used of members.filter((each) => mustSee(user.kind, each, known))) {
      const holdsIn = (world: World) => {
        const then = versionIn(world, user);
        return then !== undefined && uses(then, used, settings) && !isExcused(then, root, world, known);
      };
      if (known.lasts(holdsIn)) return `${label(user)} stays, and uses ${used === root ? "it" : label(used)}`;
    }
  }
  return undefined;
}

function unreadUsers(root: Thing, known: Hindsight): string | undefined {
  const unread = waysUnder(known.settings).find(({ by, kind, namespace }) => {
    if (kind !== root.kind || !mustSee(by, root, known)) return false;
    const reach = namespace === undefined ? root.namespace : undefined;
    // A volume's `claimRef` tells where its claim is.
    const covers = (asked: string | undefined) => (asked ?? reach) === reach || kind === PV;
    return !known.reads.some((read) => read.verb === "list" && read.kind === by && covers(read.namespace));
  });
  return unread && `no new listing of ${unread.by.plural} showed it unused`;
}

function unreadVolume(members: readonly Thing[], { reads, always }: Hindsight): string | undefined {
  const claim = members.find(
    (each) =>
      each.kind === PVC &&
      each.spec.volumeName !== undefined &&
      always.every((world) => versionIn(world, each)?.spec.volumeName === each.spec.volumeName) &&
      !reads.some(({ kind, name }) => kind === PV && (name ?? each.spec.volumeName) === each.spec.volumeName),
  );
  return claim && `the volume of ${label(claim)} was not read again`;
}

/** The owners of a descendant may be as old as the scan. */
function stayingOwner(root: Thing, members: readonly Thing[], known: Hindsight): string | undefined {
  const { settings, deletion, past, always } = known;
  const isContent = (thing: Thing) => members.some((each) => isInside(thing, each));
  const isSeen = ({ kind }: Thing) =>
    isServed(kind, known) &&
    !isWithheld(kind, past, settings) &&
    !past.some((read) => read.kind === kind && read.verb === "get" && read.fault === "forbidden");
  const descendants = cascadeOf(
    [root],
    members,
    (child, parent) => descends(child, parent) && !isContent(child),
  );
  for (const child of descendants.filter(isSeen)) {
    // A source is never a blind spot: its silence holds the deletion.
    const owners = ruleOwnersOf(child, deletion.world, settings);
    for (const owner of owners.filter((each) => each.kind.source !== undefined || isSeen(each))) {
      const holdsIn = (world: World) => {
        const [then, its] = [versionIn(world, child), versionIn(world, owner)];
        if (!then || !its || !ruleOwnersOf(then, world, settings).includes(its)) return false;
        return !isExcused(its, root, world, known);
      };
      if (always.every(holdsIn)) return `it takes along ${label(child)}, whose owner ${label(owner)} stays`;
    }
    const unheard = unheardSourceOf(child, known);
    if (unheard)
      return `it takes along ${label(child)}, of whose owner the true, pinned ${unheard} said nothing`;
  }
  return undefined;
}

/** Whether `thing` goes with the root, with a deletion made before it, or with an orphan in a cycle with it. */
function isExcused(thing: Thing, root: Thing, world: World, known: Hindsight): boolean {
  const ghosts = known.ghostsIn(world);
  const earlier = [...world, ...ghosts].filter((each) => known.hasRemoved(each));
  const lingers = (each: Thing) => hasFinalizer(each) && versionIn(known.deletion.world, each) !== undefined;
  const gone = goneWith(earlier, world, { certainty: "truly", ghosts, lingers });
  const left = world.filter((each) => !gone.includes(each));
  const goesWith = (roots: readonly Thing[]) => [
    ...gone,
    ...goneWith([versionIn(world, root) ?? root, ...roots], left, { certainty: "truly", ghosts }),
  ];
  if (goesWith([]).includes(thing)) return true;

  // An orphan that something else uses stays, and so breaks its cycle.
  let mates = cycleWith(root, world, known);
  for (let count = Infinity; mates.length < count;) {
    count = mates.length;
    const going = goesWith(mates);
    const isHeld = (mate: Thing) =>
      usersOf([mate], world, known.settings).some(
        (user) => !going.includes(user) && mustSee(user.kind, mate, known),
      );
    mates = mates.filter((mate) => known.hasDeleted(mate) || !isHeld(mate));
  }
  return goesWith(mates).includes(thing);
}

/** The due orphans that wait for the root, and that it waits for. The first of a cycle has to go on trust. */
function cycleWith(root: Thing, world: World, known: Hindsight): Thing[] {
  const { settings, run } = known;
  const isOrphan = (thing: Thing) => {
    const links = linksOf(thing, settings);
    return (
      links.length > 0 && links.every((link) => stateOf(link, world, settings, () => false).is !== "present")
    );
  };
  const mayBeDue = (thing: Thing) => {
    if (run.log.some(({ verb, effect }) => verb === "delete" && effect && isSame(effect.before, thing)))
      return true;
    const wasDenied = known.past.some(
      ({ verb, fault, kind, name, namespace }) =>
        verb === "delete" &&
        fault === "forbidden" &&
        kind === thing.kind &&
        name === thing.name &&
        namespace === thing.namespace,
    );
    const mayFail = !run.isUndisturbed || run.saved !== undefined;
    return mayFail && !wasDenied && !isKept(thing) && !thing.terminating && isOrphan(thing);
  };
  // The cycle is that of the plan, which earlier deletions and changes may have opened since.
  const everything = [...new Set(known.always.flat())];
  const orphans = everything.filter((each) => isSame(each, root) || mayBeDue(each) || known.hasRemoved(each));
  const reach = new Map(orphans.map((each) => [each, [each, ...cascadeOf([each], everything, mayDescend)]]));
  const wanted = new Map(
    [...reach].map(([each, all]) => [
      each,
      [
        ...usersOf(all, everything, settings),
        ...all.flatMap((one) => ruleOwnersOf(one, everything, settings)),
      ],
    ]),
  );
  const waitsFor = (a: Thing, b: Thing) =>
    wanted.get(a)?.some((user) => reach.get(b)?.some((each) => isSame(each, user))) === true;
  const roots = orphans.filter((each) => isSame(each, root));
  const before = cascadeOf(roots, orphans, (other, each) => waitsFor(each, other));
  const after = cascadeOf(roots, orphans, waitsFor);
  const isIn = (things: readonly Thing[], thing: Thing) => versionIn(things, thing) !== undefined;
  return world.filter((each) => isIn(before, each) && isIn(after, each) && mayBeDue(each));
}
