import type { Thing } from "../memory/thing.ts";
import type { Exchange } from "../memory/wire.ts";
import { decides, WINDOWS } from "./freshness.ts";
import type { Link } from "./links.ts";
import type { Run } from "./run.ts";

/**
 * What is wrong with the listings that showed an owner absent. One must have started after the deletion's backup.
 * If the DELETE left over a second after it, no other such deletion may rest on it: `taken` holds those that do.
 */
export function faultOfListings(
  { log, savedAt }: Run,
  deletion: Exchange,
  victim: Thing,
  link: Link,
  taken: Map<Exchange, Exchange>,
): string | undefined {
  const readyAt = savedAt.get(victim.uid)?.findLast((time) => time <= deletion.sentAt) ?? -Infinity;
  const listings = log
    .slice(0, log.indexOf(deletion))
    .filter((read) => decides(read, link) && read.sentAt >= readyAt && read.servedAt <= deletion.sentAt);
  if (listings.length === 0) return "no listing of its owners started after its backup";
  if (listings.some(({ servedAt }) => deletion.sentAt - servedAt <= WINDOWS.listing)) return undefined;
  const own = listings.findLast((listing) => (taken.get(listing) ?? deletion) === deletion);
  if (own === undefined) return "it shared a listing of its owners that was over a second old";
  taken.set(own, deletion);
  return undefined;
}
