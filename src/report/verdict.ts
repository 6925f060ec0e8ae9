import { formatDuration } from "../model/duration.ts";
import { LATER_BATCH } from "../model/policy.ts";
import type { Report } from "../model/report.ts";
import { counted } from "../model/text.ts";
import { baselineSentence, isListed } from "./baseline.ts";
import { isUnconfirmed } from "./deeds.ts";
import { graceSentence, inGrace, limitsAfterGrace } from "./grace.ts";
import { lossSentence } from "./losses.ts";
import { amountText, listedSections, type Section, sectionsOf } from "./sections.ts";
import { byStatus, STATUSES, type Tone } from "./status.ts";
import { storageSentence } from "./storage.ts";
import { listedStuck } from "./stuck.ts";
import { figure } from "./wording.ts";

const NO_ORPHANS = "No orphans found";

/** How a run went, in the same words in every format. */
export interface Verdict {
  readonly headline: string;
  readonly tone: Tone;
  readonly counts: string;
  /** Each reason why the report may not be the whole truth. */
  readonly caveats: readonly string[];
}

export function verdictOf(report: Report): Verdict {
  const caveats = caveatsOf(report);
  const [opening, tone] = headlineOf(report, caveats.length === 0);
  const headline = [
    opening,
    lossSentence(report),
    inUseSentence(report),
    batchSentence(report),
    graceSentence(report),
    storageSentence(report),
    opening.startsWith(NO_ORPHANS) || listedStuck(report).length === 0 ? undefined : `${stuckText(report)}.`,
    baselineSentence(report),
  ]
    .filter(Boolean)
    .join(" ");
  const took = formatDuration(Math.round(report.durationSeconds * 1000));
  const found = byStatus(report.findings)
    .map(([status, { length }]) => `${figure(length)} ${STATUSES[status].label}`)
    .join(", ");
  const counts = `Scanned ${counted(report.summary.scanned, "object")} in ${took}${found && `: ${found}`}.`;
  const unwritten = report.changes.filter(({ outcome }) => outcome === "failed" || outcome === "blocked");
  if (unwritten.length === 0) return { headline, tone, counts, caveats };
  const failure = failureText(unwritten.length, "other change", report);
  return { headline: headline + failure, tone: "danger", counts, caveats };
}

function stuckText(report: Report): string {
  return `${counted(listedStuck(report).length, "object is", "objects are")} stuck in deletion`;
}

function batchSentence({ findings, limitsExceeded }: Report): string | undefined {
  const { length } = findings.filter(({ outcomeMessage }) => outcomeMessage?.startsWith(LATER_BATCH));
  if (length === 0 || limitsExceeded.length > 0) return undefined;
  return `${counted(length, "orphan waits", "orphans wait")} for a later batch.`;
}

/** Only where the guard `in-use` is lifted. */
function inUseSentence({ findings }: Report): string | undefined {
  const { length } = findings.filter(
    ({ outcome, usedBy = [] }) =>
      usedBy.length > 0 && ["planned", "deleted", "terminating"].includes(outcome),
  );
  return length === 0
    ? undefined
    : `${counted(length, "deletion takes", "deletions take")} what is still in use.`;
}

function failureText(count: number, what: string, { dryRun }: Report): string {
  return count === 0 ? "" : ` ${counted(count, what)} ${dryRun ? "would fail" : "did not succeed"}.`;
}

function headlineOf(report: Report, certain: boolean): [string, Tone] {
  const sections = sectionsOf(report);
  const total = (...statuses: Section["status"][]): [count: number, cascade: number] =>
    sections
      .filter(({ status }) => statuses.includes(status))
      .reduce<[number, number]>(
        ([n, m], { findings, cascade }) => [n + findings.length, m + cascade],
        [0, 0],
      );
  const planned = total("planned");
  const [deleted, cascade] = total("deleted", "terminating");
  const [failed] = total("failed", "blocked");
  const done =
    deleted === 0
      ? report.findings.some(isUnconfirmed)
        ? "No deletion was confirmed."
        : "Nothing was deleted."
      : `Deleted ${amountText(deleted, Math.min(cascade, report.summary.cascade))}.`;
  const failures = failureText(failed, "deletion", report);

  if (report.stopped === "signal") return [`Stopped by a signal. ${done}${failures}`, "danger"];
  if (report.stopped === "declined") return [`Declined. ${done}`, "warning"];
  if (report.limitsExceeded.length > 0) {
    if (!report.dryRun) return [`Refused by a limit. ${done}`, "danger"];
    const due = amountText(report.summary.delete, report.summary.cascade);
    return [`Dry run: a limit would refuse to delete ${due}. Nothing was changed.`, "danger"];
  }
  if (planned[0] > 0) {
    const amount = amountText(...planned);
    if (!report.dryRun) return [`About to delete ${amount}.`, "danger"];
    return [`Dry run: would delete ${amount}.${failures} Nothing was changed.`, "danger"];
  }
  if (deleted + failed > 0) return [done + failures, failed > 0 ? "danger" : "plain"];
  if (total("waiting", "skipped", "gone")[0] > 0) return [done, "warning"];
  if (inGrace(report).length > 0) {
    const tone = limitsAfterGrace(report).length > 0 ? "danger" : "warning";
    return [report.dryRun ? "Dry run: nothing is due yet." : "Nothing is due yet.", tone];
  }
  if (!certain) return ["Nothing to delete among what could be judged.", "warning"];
  const toReview = listedSections(report).flatMap(({ status, findings }) =>
    status === "kept" ? [] : findings,
  );
  if (toReview.length > 0)
    return [`Nothing to delete, but ${counted(toReview.length, "finding")} to review.`, "warning"];
  const isStuck = listedStuck(report).length > 0;
  if (sections.length > 0) return ["Nothing to delete or review.", isStuck ? "warning" : "good"];
  const none = report.scope.length > 0 ? `${NO_ORPHANS} in this scope` : NO_ORPHANS;
  return isStuck ? [`${none}, but ${stuckText(report)}.`, "warning"] : [`${none}.`, "good"];
}

function caveatsOf(report: Report): string[] {
  const old = report.findings.filter(
    (finding) => finding.decision === "unknown" && !isListed(finding, report),
  );
  const unknown = report.summary.unknown - old.length;
  const doubt = `${counted(unknown, "object")} could not be judged, and may or may not be orphaned.`;
  return [...blindSpotsOf(report), ...(unknown > 0 ? [doubt] : [])];
}

/** The caveats that `explain` and `graph` share with a report. */
export function blindSpotsOf({
  complete,
  gaps,
  source,
}: Pick<Report, "complete" | "gaps" | "source">): string[] {
  const caveats: string[] = [];
  if (!complete || gaps.length > 0) {
    const unseen = gaps.length === 0 ? "something" : counted(gaps.length, "thing");
    caveats.push(`Incomplete: ${unseen} could not be seen, so there may be more than is shown.`);
  }
  if (source === "dump") {
    caveats.push('Judged from a dump, so "absent from the dump" is no proof.');
  }
  return caveats;
}
