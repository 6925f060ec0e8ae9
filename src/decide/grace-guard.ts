import { formatDuration } from "../model/duration.ts";
import type { Guard } from "./deletion.ts";
import { isFinalizing } from "./object-guards.ts";

const LAST_TIME = 8.64e15;

/** The first sweep only marks an orphan, which gives its owner time to come back. */
export const grace: Guard = (deletion) => {
  const { object, now, policy } = deletion;
  if (policy.graceMs === 0 || isFinalizing(deletion)) return undefined;
  if (object.external !== undefined) {
    const message = "an item outside the cluster can't carry the mark that --grace needs";
    return { reason: "grace", message, remedy: "sweep this rule without --grace, and set its minAge" };
  }
  if (object.orphanedSince === undefined) {
    return {
      reason: "grace",
      message: `its grace period of ${formatDuration(policy.graceMs)} starts when a sweep marks it`,
    };
  }
  const end = object.orphanedSince + policy.graceMs;
  if (now >= end) return undefined;
  return {
    reason: "grace",
    message: `its grace period ends at ${new Date(Math.min(end, LAST_TIME)).toISOString()}`,
  };
};
