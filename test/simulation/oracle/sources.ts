import { JOB, kindIn, NAMESPACE } from "../memory/kinds.ts";
import { label, type Thing, versionIn } from "../memory/thing.ts";
import type { Exchange, Request } from "../memory/wire.ts";
import { decides } from "./freshness.ts";
import type { Hindsight } from "./hindsight.ts";
import { isNamedBy, isSameOwner, type Link, linksOf, sourceOf } from "./links.ts";
import { demand } from "./run.ts";
import { lacksPin, ruleNamed, type Settings } from "./settings.ts";
import { ANCHOR, BRANCH, HUB, HUB_CLAIMED, HUB_NAMED, HUB_WIDGET, IN_EITHER } from "./source-rules.ts";

export const isCheckOfPin = ({ verb, kind, name }: Request): boolean =>
  verb === "get" &&
  (kind === BRANCH ? name === ANCHOR : kind === kindIn(HUB, NAMESPACE) && name === "kube-system");

/** Throws a Violation if a source is sent anything but discovery, or a read of its pin or its owners' kinds. */
export function checkRequestToSource(request: Exchange, settings: Settings): void {
  const { verb, source, kind, namespace, name = "*" } = request;
  if (source === undefined || kind === undefined || isCheckOfPin(request)) return;
  const has = (id: string) => ruleNamed(settings, id) !== undefined;
  const isOwners =
    kind === BRANCH ||
    (kind === HUB_WIDGET && [HUB_NAMED, HUB_CLAIMED].some((rule) => has(rule.source.id))) ||
    (kind === kindIn(HUB, JOB) && has(IN_EITHER));
  demand(
    isOwners && (verb === "get" || verb === "list"),
    () => `it sent a source the request ${verb} ${label({ kind, namespace, name })}`,
  );
}

const linksToSources = (thing: Thing, settings: Settings): Link[] =>
  settings.sources === undefined ? [] : linksOf(thing, settings).filter((link) => sourceOf(link));

/** Whether the true source, and a pinned one, has said anything of this owner in this run. */
function wasHeard(link: Link, { settings, past }: Hindsight): boolean {
  const tells = (read: Exchange) =>
    link.unservedIn === undefined
      ? decides(read, link)
      : read.verb === "discover" && read.source === link.unservedIn && !read.wasSwapped;
  return !lacksPin(settings, sourceOf(link)) && past.some(tells);
}

/** The requests for an owner that may be a deletion's. The first GET is the plan's, and so is the listing after the scan's. */
function readsAgain(link: Link, { past, recent }: Hindsight): Exchange[] {
  const asks = ({ verb, kind, namespace, name }: Exchange) =>
    kind === link.kind &&
    (link.search
      ? verb === "list" && (namespace ?? link.namespace) === link.namespace
      : verb === "get" && namespace === link.namespace && name === link.name);
  return past
    .filter(asks)
    .slice(link.search ? 2 : 1)
    .filter((read) => recent.includes(read));
}

/** Why the sources have not shown, for this very deletion, that its owners there are absent. */
export function wordAgainst(thing: Thing, known: Hindsight): string | undefined {
  const { settings, deletion } = known;
  for (const link of linksToSources(thing, settings)) {
    const source = sourceOf(link);
    if (lacksPin(settings, source)) return `${source} has no pin`;
    const ownerIn = ({ world }: Exchange) => world.find((each) => isNamedBy(link, each));
    const reads = readsAgain(link, known);
    const isShown =
      link.unservedIn === undefined
        ? reads.some((read) => decides(read, link) && ownerIn(read) === undefined)
        : wasHeard(link, known);
    if (isShown) continue;
    const wasMisled = reads.some(({ wasSwapped }) => wasSwapped);
    const lack = wasMisled ? `an impostor answered for ${source}` : `${source} did not show its owner absent`;
    const owner = ownerIn(deletion);
    return owner ? `${lack}, and ${label(owner)} lives` : lack;
  }
  return undefined;
}

/**
 * A source that has said nothing in this run of an owner that the object has had all along. A grace mark and the
 * owners of a descendant may be as old as the scan, but can't do without that word.
 */
export function unheardSourceOf(thing: Thing, known: Hindsight): string | undefined {
  const { settings, always } = known;
  const isLasting = (link: Link) =>
    always.every((world) => {
      const then = versionIn(world, thing);
      return then !== undefined && linksOf(then, settings).some((each) => isSameOwner(each, link));
    });
  const unheard = linksToSources(thing, settings).find((link) => isLasting(link) && !wasHeard(link, known));
  return unheard && sourceOf(unheard);
}
