import { createHash } from "node:crypto";
import { formatDuration } from "../model/duration.ts";
import { ownerKey } from "../model/owner.ts";
import { graceOf } from "../rules/rule.ts";
import type { Deletion, Guard } from "./deletion.ts";
import { isFinalizing } from "./object-guards.ts";

const LAST_TIME = 8.64e15;

/** The first sweep only marks an orphan, which gives its owner time to come back. */
export const grace: Guard = (deletion) => {
  const { object, now, policy, status, groups } = deletion;
  // A rule that would delete it too must not have its own grace undercut.
  const others = groups.map((group) => group.status).filter(({ action }) => action === "delete");
  const graceMs = Math.max(...[status, ...others].map(({ rule }) => graceOf(rule, policy)));
  if (graceMs === 0 || isFinalizing(deletion)) return undefined;
  if (object.external !== undefined) {
    const cause = policy.graceMs > 0 ? "--grace" : "grace";
    const message = `an item outside the cluster can't carry the mark that ${cause} needs`;
    return { reason: "grace", message, remedy: `sweep this rule without ${cause}, and set its minAge` };
  }
  const since = markedSince(deletion);
  if (since === undefined) {
    return {
      reason: "grace",
      message: `its grace period of ${formatDuration(graceMs)} starts when a sweep marks it`,
      remedy: `let a real sweep mark it, and sweep again after ${formatDuration(graceMs)}`,
    };
  }
  const end = since + graceMs;
  if (now >= end) return undefined;
  return {
    reason: "grace",
    message: `its grace period ends at ${new Date(Math.min(end, LAST_TIME)).toISOString()}`,
    remedy: "sweep again after its grace period",
  };
};

/** Undefined also for a mark that was made while the object had other owners. */
export function markedSince({ object, groups }: Pick<Deletion, "object" | "groups">): number | undefined {
  const { orphanedSince, orphanedFrom } = object;
  return orphanedFrom === undefined || orphanedFrom === digestOfOwners(groups) ? orphanedSince : undefined;
}

export function digestOfOwners(groups: Deletion["groups"]): string {
  const owners = groups.flatMap((group) => group.owners).map(({ id }) => `${ownerKey(id)}${id.uid ?? ""}`);
  return createHash("sha256")
    .update([...new Set(owners)].sort().join())
    .digest("hex")
    .slice(0, 16);
}
