import { isBinding, type Ownership } from "../../decide/ownership.ts";
import { describeOwner, type Owner } from "../../model/owner.ts";
import { describe } from "../../model/scanned.ts";
import type { PlanEntry, Result } from "../plan/planner.ts";
import type { Inventory } from "../scan/inventory.ts";

const isPresent = ({ verdict }: Owner): boolean => verdict.state === "present";

/**
 * The result of a planned deletion that its new reads don't bear out. It is "no longer due" only by what a read showed.
 * `lacksRead`: a read for its owners or its lookups got no answer.
 */
export function calledOff(ownership: Ownership, entry: PlanEntry | undefined, lacksRead: boolean): Result {
  const unread = whatIsUnread(ownership, entry, lacksRead);
  if (unread !== undefined)
    return { outcome: "waiting", message: `it could not be checked again: ${unread}`, isUnread: true };
  const owners = [...ownership.references, ...ownership.rules.flatMap((rule) => rule.owners)];
  const back = owners.find(isPresent)?.verdict.evidence;
  const isOwned = ownership.rules.some((rule) => isBinding(rule) && rule.owners.some(isPresent));
  const why =
    entry?.message ?? (back === undefined ? "it is no dependent now" : `its owner is present: ${back}`);
  return { outcome: "skipped", message: `no longer due: ${why}`, ...(isOwned && { isOwned }) };
}

/** A run whose deletions wait on failed reads must not look complete. */
export function noteUnread(entries: readonly PlanEntry[], inventory: Inventory): void {
  const first = entries.find(({ result }) => result.isUnread === true);
  if (first === undefined || inventory.job.signal.aborted) return;
  const why = `${describe(first.object)} waits, since ${first.result.message}`;
  inventory.addGap({ what: "the reads before a deletion", why });
}

function whatIsUnread(
  { references, rules }: Ownership,
  entry: PlanEntry | undefined,
  lacksRead: boolean,
): string | undefined {
  if (entry?.reason === "cascade-unreadable") return entry.message;
  const binding = rules.filter(isBinding);
  const ruled = binding.flatMap(({ owners }) => owners);
  // A present reference settles nothing: a rule may have found that owner to have released it.
  if (ruled.some(isPresent)) return undefined;
  for (const { id, verdict } of [...references, ...ruled]) {
    if (verdict.state !== "unknown") continue;
    const why = verdict.why ?? verdict.evidence;
    if (verdict.doubt === "owner-unreadable") return `${describeOwner(id)}: ${why}`;
    if (verdict.doubt === "rule-error" && lacksRead) return `the rule ${id.rule}: ${why}`;
  }
  for (const { status, keepIf } of lacksRead ? binding : [])
    if (keepIf?.state === "failed") return `the rule ${status.id}: ${keepIf.why}`;
  return undefined;
}
