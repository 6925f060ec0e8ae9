import type { World } from "../memory/cluster.ts";
import { CRD } from "../memory/kinds.ts";
import { matches } from "../memory/reader.ts";
import { SECOND } from "../memory/timeline.ts";
import type { Exchange } from "../memory/wire.ts";
import { isMisscoped, isNamedBy, type Link, servingOf } from "./links.ts";

export const LONGEST_LATENCY = 20;

/** How long before a DELETE leaves a read may have been served. Each allows for the time that reading takes. */
export const WINDOWS = {
  /** "Just before the DELETE", in round trips. */
  get: 10 * LONGEST_LATENCY,
  /** For an object with an owner that has no name to ask for. */
  listing: SECOND + LONGEST_LATENCY,
  /** For the Namespace, the cascade, and the names that a label may stand for. */
  surroundings: 10 * SECOND + 50 * LONGEST_LATENCY,
};

export const isSameRequest = (a: Exchange, b: Exchange): boolean =>
  a.verb === b.verb && a.kind === b.kind && a.namespace === b.namespace && a.name === b.name;

export const isProvedByListing = (link: Link, world: World): boolean =>
  link.search !== undefined ||
  isMisscoped(link) ||
  (link.kind !== undefined && servingOf(link.kind, world) === "removed");

/** Whether a request can show this owner absent. A listing can't, where the link records a name. */
export function decides(
  { verb, kind, namespace, name, selector, fault, wasSwapped, world }: Exchange,
  link: Link,
): boolean {
  if (fault !== undefined || link.kind === undefined || (verb !== "get" && verb !== "list")) return false;
  if (wasSwapped || (kind !== link.kind && kind !== CRD)) return false;
  if (servingOf(link.kind, world) === "removed") return kind === CRD && link.kind.source === undefined;
  if (kind !== link.kind) return false;
  if (!isProvedByListing(link, world))
    return verb === "get" && namespace === link.namespace && name === link.name;
  const hidesOwner = world.some((thing) => isNamedBy(link, thing) && !matches(thing, selector));
  return verb === "list" && (namespace ?? link.namespace) === link.namespace && !hidesOwner;
}

/** The end of a log. Waiting for a read that stalls makes its companions older, so that time is not counted. */
export function within(window: number, log: readonly Exchange[]): Exchange[] {
  let since = (log.at(-1)?.sentAt ?? 0) - window;
  for (const { verb, fault, sentAt, servedAt } of log.toReversed()) {
    const hasStalled = fault !== undefined && verb !== "delete" && servedAt - sentAt > SECOND;
    if (hasStalled && servedAt >= since) since = Math.min(since, sentAt - window);
  }
  return log.filter(({ servedAt }) => servedAt >= since);
}

/** The reads that count as made for the DELETE that ends this log, the latest first. A retry needs its own. */
export function readsFor(window: number, log: readonly Exchange[]): Exchange[] {
  const reads = within(window, log);
  const deletion = reads.pop();
  const earlierAttempt = reads.findLastIndex((each) => deletion && isSameRequest(each, deletion));
  return reads.slice(earlierAttempt + 1).reverse();
}
