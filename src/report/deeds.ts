import { UNCONFIRMED } from "../model/policy.ts";
import type { Finding, ObjectId, Report } from "../model/report.ts";
import { evidenceText } from "./evidence.ts";
import { cascadeText, fullName } from "./wording.ts";

/** What a real sweep did to objects, which Events and the notification tell. */
export interface Deeds {
  readonly deleted: readonly Finding[];
  /** Their grace period has begun. */
  readonly marked: readonly Finding[];
}

export function deedsOf({ findings, changes }: Report): Deeds {
  const keyOf = (object: ObjectId): string => `${object.uid} ${fullName(object)}`;
  const marks = changes.filter(({ action, outcome }) => action === "mark" && outcome === "done");
  const marked = new Set(marks.map(({ object }) => keyOf(object)));
  return {
    deleted: findings.filter(isDeleted),
    marked: findings.filter(({ object }) => marked.has(keyOf(object))),
  };
}

/** An object that is gone after a DELETE whose reply was lost counts too. */
function isDeleted(finding: Finding): boolean {
  const { outcome } = finding;
  return outcome === "deleted" || outcome === "terminating" || (outcome === "gone" && isUnconfirmed(finding));
}

export function isUnconfirmed({ outcomeMessage }: Finding): boolean {
  return outcomeMessage?.includes(UNCONFIRMED) === true;
}

/** Such as `Job/seed in shop, with 2 Pods: Preview pr-41 was not found (rule previews)`. */
export function deedText(finding: Finding): string {
  const along = cascadeText(finding.cascade);
  const what = fullName(finding.object) + (along && `, with ${along}`);
  return `${what}: ${evidenceText(finding, "cluster")} (rule ${finding.rule})`;
}
