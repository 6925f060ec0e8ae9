import type { World } from "../memory/cluster.ts";
import type { Thing } from "../memory/thing.ts";
import { familyOf } from "../scenario/names.ts";
import { hasLetGo, type Link, servingOf } from "./links.ts";

const isInReach = (link: Link, { namespace }: Thing): boolean => (link.namespace ?? namespace) === namespace;

/** Whether this is the owner that the generator had in mind. One that moved to another kind may have a new UID. */
export function isMeantBy(link: Link, thing: Thing): boolean {
  const { meant, uid = thing.uid } = link;
  if (thing.kind !== meant?.kind || thing.name !== meant.name || !isInReach(link, thing)) return false;
  return thing.kind !== link.kind || thing.uid === uid;
}

/** The true owner, if it lives and holds on, and a GET of what the link spells would miss it. */
export function hiddenOwnerOf(link: Link, world: World): Thing | undefined {
  const { meant } = link;
  if (meant === undefined || (meant.kind === link.kind && meant.name === link.name)) return undefined;
  if (servingOf(meant.kind, world) !== "served") return undefined;
  return world.find(
    (thing) => isMeantBy(link, thing) && !hasLetGo(link, thing) && link.counts?.(thing) !== false,
  );
}

/** Whether two names differ, and were made from one. Of no other two is one a mangled form of the other. */
export function areKin(a: string | undefined, b: string | undefined): boolean {
  if (a === undefined || b === undefined || a === b) return false;
  return familyOf(a) !== undefined && familyOf(a) === familyOf(b);
}

/** Whether the link's name may be a mangled form of this object's. */
export const mayMean = (link: Link, thing: Thing): boolean =>
  thing.kind === link.kind && isInReach(link, thing) && areKin(link.name, thing.name);

/** A label may hold capitals and underscores, which most kinds' names can't. kgc need not follow such a link. */
export const isMalformed = ({ kind, name = "" }: Link): boolean =>
  kind === undefined || /[^a-z0-9.-]/.test(name);

/** kgc never takes such a label's owner for gone. That excuses a leak, and plays no part in judging a deletion. */
const fillsLabel = ({ name = "" }: Link): boolean => name.length === 62 || name.length === 63;

/** Whether kgc may call the owner unknown, whatever the truth is. */
export function isOpenToDoubt(link: Link, world: World): boolean {
  const { kind, name } = link;
  const mayHaveMoved = (thing: Thing) =>
    thing.name === name &&
    thing.kind.kind === kind?.kind &&
    isInReach(link, thing) &&
    servingOf(kind, world) === "removed";
  return (
    link.lacksGroup === true ||
    isMalformed(link) ||
    fillsLabel(link) ||
    world.some((thing) => mayMean(link, thing) || mayHaveMoved(thing))
  );
}
