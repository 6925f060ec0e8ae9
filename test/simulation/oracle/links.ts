import type { Kind } from "../../../src/model/kind.ts";
import type { OwnerReference } from "../../../src/model/object.ts";
import type { World } from "../memory/cluster.ts";
import {
  BUILT_IN_KINDS,
  CRD,
  CUSTOM_KINDS,
  definitionName,
  kindIn,
  plainKindOf,
  WORKLOAD_KINDS,
} from "../memory/kinds.ts";
import type { Meant, Thing } from "../memory/thing.ts";
import type { Rule } from "./rules.ts";
import { bindingRules, lacksPin, type Settings } from "./settings.ts";

/** One way in which an object has an owner. */
export interface Link {
  /** `owner-refs` for an ownerReference. */
  readonly rule: string;
  /** Undefined where the link can't be followed. */
  readonly kind: Kind | undefined;
  readonly namespace?: string | undefined;
  readonly name?: string | undefined;
  readonly uid?: string;
  /** The true owner. Undefined where the UID or a search alone tells it. */
  readonly meant?: Meant | undefined;
  /** A reference that leaves out its kind's group. Kubernetes doesn't follow it, and kgc need not. */
  readonly lacksGroup?: boolean;
  /** A reference that spells its kind in lower case. Kubernetes follows it. */
  readonly isInLowerCase?: boolean;
  /** For a lookup: any other object is as good as none. */
  readonly counts?: (found: Thing) => boolean;
  /** In place of a name: any object that this finds. Links with one key have one owner. */
  readonly search?: { readonly key: string; readonly finds: (owner: Thing) => boolean };
  readonly releases?: ((owner: Thing) => boolean) | undefined;
  /** Whose `releases` it is, on an ownerReference. */
  readonly releasedUnder?: string | undefined;
  readonly finalizer?: string;
  readonly acceptsRemovedKind?: boolean;
  /** A source that may have this owner too, until its discovery shows that it serves no such kind. */
  readonly unservedIn?: string | undefined;
}

export interface State {
  readonly is: "present" | "absent" | "unknown";
  /** The rule whose weaker proof this is. */
  readonly needs?: string | undefined;
  /** Set also for one that counts as absent, since it has let go or is being finalized. */
  readonly owner?: Thing;
}

const KINDS = [...BUILT_IN_KINDS, ...WORKLOAD_KINDS, ...CUSTOM_KINDS];
const UNKNOWN: State = { is: "unknown" };

export const isReference = ({ rule }: Link): boolean => rule === "owner-refs";
/** The source without whose word the owner is not absent. */
export const sourceOf = (link: Link): string | undefined => link.kind?.source ?? link.unservedIn;
export const isSameOwner = (a: Link, b: Link): boolean => ownerKey(a) === ownerKey(b);
export const ownerKey = (link: Link): string => `${link.kind?.source}/${ownerKeyAnywhere(link)}`;
/** An owner that is sought in two clusters counts once. */
export const ownerKeyAnywhere = ({ kind, namespace, name, search }: Link): string =>
  `${kind?.kind}/${namespace}/${name}/${search?.key}`;

export const linksUnder = (rule: Rule, thing: Thing): Link[] =>
  rule.links(thing).map((link) => ({ ...link, rule: rule.source.id }));

export function lookupUnder(rule: Rule, thing: Thing): Link | undefined {
  const lookup = rule.lookup !== undefined && rule.links(thing).length > 0 ? rule.lookup(thing) : undefined;
  return lookup && { ...lookup, rule: rule.source.id };
}

export function linksOf(thing: Thing, settings: Settings): Link[] {
  const ruled = bindingRules(settings).flatMap((rule) => linksUnder(rule, thing));
  const references = referencesOf(thing).map((link) => {
    const release = ruled.find((other) => other.releases !== undefined && isSameOwner(link, other));
    return { ...link, releases: release?.releases, releasedUnder: release?.rule };
  });
  return [...references, ...ruled];
}

export function referencesOf({ owners, namespace, meant: intended }: Thing): Link[] {
  return owners.map((reference) => {
    const { name, uid } = reference;
    const [written, meant] = [kindOf(reference), intended[uid]];
    const kind = written ?? meant?.kind;
    const home = kind?.namespaced ? namespace : undefined;
    const lacksGroup = kind !== written;
    return {
      rule: "owner-refs",
      kind,
      namespace: home,
      name,
      uid,
      meant,
      lacksGroup,
      isInLowerCase: reference.kind === reference.kind.toLowerCase(),
      acceptsRemovedKind: true,
    };
  });
}

function kindOf({ apiVersion, kind }: Pick<OwnerReference, "apiVersion" | "kind">): Kind | undefined {
  const written = apiVersion.includes("/") ? apiVersion.split("/")[0] : "";
  const group = written === "extensions" && kind === "Deployment" ? "apps" : written;
  // Kubernetes' collector follows a kind in lower case too.
  return KINDS.find(
    (each) => each.group === group && (each.kind === kind || each.kind.toLowerCase() === kind),
  );
}

export function servingOf(kind: Kind, world: World): "served" | "dormant" | "removed" {
  if (!CUSTOM_KINDS.includes(kind.source === undefined ? kind : plainKindOf(kind))) return "served";
  const [registry, name] = [kindIn(kind.source, CRD), definitionName(kind)];
  const definition = world.find((each) => each.kind === registry && each.name === name);
  return definition === undefined ? "removed" : definition.spec.isServed ? "served" : "dormant";
}

export const isMisscoped = (link: Link): boolean =>
  isReference(link) && link.kind?.namespaced === true && link.namespace === undefined;

export function isNamedBy(link: Link, thing: Thing): boolean {
  if (thing.kind !== link.kind || (link.namespace ?? thing.namespace) !== thing.namespace) return false;
  if (link.search !== undefined) return link.search.finds(thing);
  if (thing.name !== link.name || link.counts?.(thing) === false) return false;
  return !isMisscoped(link) || thing.uid === link.uid;
}

export const hasLetGo = (link: Link, owner: Thing): boolean =>
  owner.terminating ? owner.finalizers.includes(link.finalizer ?? "") : link.releases?.(owner) === true;

/** The live owners that rules give an object, as against its ownerReferences. */
export function ruleOwnersOf(thing: Thing, world: World, settings: Settings): Thing[] {
  const links = bindingRules(settings).flatMap((rule) => linksUnder(rule, thing));
  return links.flatMap((link) =>
    world.filter(
      (each) => isNamedBy(link, each) && (link.uid ?? each.uid) === each.uid && !hasLetGo(link, each),
    ),
  );
}

/** The law's table, applied to the truth. `isSeen` tells whether kgc could know of an object that nothing names. */
export function stateOf(
  link: Link,
  world: World,
  settings: Settings,
  isSeen: (thing: Thing) => boolean,
): State {
  const absent = (proof: string, isWeaker: boolean): State =>
    settings.disable.includes(proof) ? UNKNOWN : { is: "absent", needs: isWeaker ? proof : undefined };
  if (link.kind === undefined) return UNKNOWN;
  const serving = servingOf(link.kind, world);
  const isUnreachable = (source = "") => settings.unreachable?.includes(source) === true;
  if (serving === "dormant" || isUnreachable(link.kind.source)) return UNKNOWN;

  const owner = world.find((thing) => isNamedBy(link, thing));
  if (owner !== undefined && (link.uid ?? owner.uid) === owner.uid) {
    return hasLetGo(link, owner)
      ? { is: "absent", needs: link.releasedUnder ?? link.rule, owner }
      : { is: "present", owner };
  }
  if (lacksPin(settings, sourceOf(link)) || isUnreachable(link.unservedIn)) return UNKNOWN;
  if (world.some((thing) => thing.uid === link.uid && isSeen(thing))) return UNKNOWN;
  if (serving === "removed")
    return link.acceptsRemovedKind ? absent("removed-kinds", isReference(link)) : UNKNOWN;
  if (owner !== undefined) return absent("replaced-owners", true);
  if (isMisscoped(link)) return absent("misscoped-owners", true);
  return absent(link.rule, false);
}
