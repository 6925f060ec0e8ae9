import type { Reason } from "../model/reasons.ts";
import type { Change, Finding, Report, StuckReport } from "../model/report.ts";
import { isListed } from "./baseline.ts";
import { evidenceText } from "./evidence.ts";
import { gapCause, groupGaps } from "./gaps.ts";
import { leaksOf, leakTitle, type Leak } from "./leaks.ts";
import { LOSS_TITLE, lossNote, lostVolumes, lostVolumeText, undoOf } from "./losses.ts";
import { type Markup, markup } from "./markup.ts";
import { RULES_OFF, rulesOffText } from "./rules-off.ts";
import { notesOf, sectionsOf } from "./sections.ts";
import { remedyLabel, stateText, statusOf } from "./status.ts";
import { sizeText } from "./storage.ts";
import { stuckCause } from "./stuck.ts";
import { userLines } from "./users.ts";
import { verdictOf } from "./verdict.ts";
import {
  capitalized,
  cascadeText,
  CHANGE_NAMES,
  fullName,
  limitText,
  ownerSentence,
  reportTitle,
  someOf,
} from "./wording.ts";

type Result = "passed" | "failure" | "error" | "skipped";

interface TestCase {
  readonly classname: string;
  readonly name: string;
  readonly result: Result;
  readonly message: string;
  readonly details?: readonly (string | undefined)[];
}

const MOST_USERS = 10;

/** Not leaks: someone has asked for them, or still owns them. */
const WANTED: readonly Reason[] = ["kept", "keep-if", "owned-elsewhere"];

export function renderJunit(report: Report): string {
  const sections = sectionsOf(report);
  const cases = [
    runCase(report),
    ...sections.flatMap((section) =>
      leaksOf(section, report).flatMap((leak) =>
        leak.findings.map((finding) => findingCase(finding, leak, report)),
      ),
    ),
    ...report.stuck.map(stuckCase),
    ...report.changes.map(changeCase),
    ...problemCases(report),
  ];
  const count = (result: Result): number => cases.filter((each) => each.result === result).length;
  const time = report.durationSeconds.toFixed(3);
  const totals = markup`name="kgc" tests="${cases.length}" failures="${count("failure")}" errors="${count("error")}" time="${time}"`;
  return markup`<?xml version="1.0" encoding="UTF-8"?>
<testsuites ${totals}>
  <testsuite ${totals} skipped="${count("skipped")}" timestamp="${report.startedAt.slice(0, 19)}">
${distinctlyNamed(cases).map(caseElement)}  </testsuite>
</testsuites>
`.source;
}

/** Always there, since CI systems take a report with no tests for a broken one. */
function runCase(report: Report): TestCase {
  const { headline, counts, caveats } = verdictOf(report);
  const scope = report.scope.length > 0 ? `Scope: ${report.scope.join(" ")}` : undefined;
  const off = rulesOffText(report);
  const losses = lostVolumes(report).map((volume) => `${LOSS_TITLE}: ${lostVolumeText(volume)}`);
  return {
    classname: "kgc",
    name: "The sweep saw and judged everything",
    result: caveats.length > 0 || report.stopped !== undefined ? "error" : "passed",
    message: headline,
    details: [
      reportTitle(report),
      scope,
      off && `${RULES_OFF}: ${off}`,
      counts,
      ...caveats,
      ...report.warnings,
      ...losses,
      ...undoLines(report),
    ],
  };
}

function undoLines(report: Report): string[] {
  if (!report.restoreCommand) return [];
  const { unsaved } = undoOf(report);
  return [
    `To undo${unsaved.length > 0 ? " in part" : ""}: ${report.restoreCommand}`,
    ...unsaved.map((text) => `Not saved: ${text}`),
  ];
}

function resultOf(finding: Finding, report: Report): Result {
  const status = statusOf(finding);
  if (!isListed(finding, report)) return "skipped";
  if (status === "deleted" || status === "gone") return "passed";
  if (status === "unknown" || status === "failed" || status === "blocked") return "error";
  const isAdvice =
    status === "advisory" ||
    report.rules.some(({ id, countsAsAdvisory }) => countsAsAdvisory && id === finding.rule);
  return isAdvice || WANTED.includes(finding.reason) ? "skipped" : "failure";
}

function findingCase(finding: Finding, leak: Leak, report: Report): TestCase {
  const { source } = report;
  const cascade = cascadeText(finding.cascade);
  const loss = lossNote(finding.cascade);
  return {
    classname: finding.rule,
    name: fullName(finding.object),
    result: resultOf(finding, report),
    message: `${leakTitle(leak)}. ${stateText(finding)}`,
    details: [
      finding.inBaseline && "In the baseline",
      evidenceText(finding, source),
      ...notesOf(finding),
      finding.storageBytes === undefined ? undefined : `Storage: ${sizeText(finding.storageBytes)}`,
      finding.volumeHandle && `volumeHandle: ${finding.volumeHandle}`,
      ...finding.owners.map((owner) => `${ownerSentence(owner, source)}: ${owner.evidence}`),
      ...userLines(finding, MOST_USERS).map((user) => `Used by ${user}`),
      cascade && `Takes along: ${cascade}`,
      loss && capitalized(loss),
      finding.remedy && `${remedyLabel(finding)}: ${finding.remedy}`,
    ],
  };
}

/** Skipped, like an advisory finding: no sweep can mend it. */
function stuckCase(stuck: StuckReport): TestCase {
  return {
    classname: "kgc.stuck",
    name: fullName(stuck.object),
    result: "skipped",
    message: `Stuck in deletion since ${stuck.since}: ${stuckCause(stuck)}`,
  };
}

function changeCase({ action, object, outcome, message }: Change): TestCase {
  const undone = outcome === "failed" || outcome === "blocked" ? "error" : "skipped";
  return {
    classname: "kgc.changes",
    name: `${CHANGE_NAMES[action]}: ${fullName(object)}`,
    result: outcome === "done" ? "passed" : undone,
    message: outcome,
    details: [message],
  };
}

function problemCases({ limitsExceeded, gaps }: Report): TestCase[] {
  return [
    ...limitsExceeded.map((limit): TestCase => ({
      classname: "kgc.limits",
      name: `--${limit.limit}`,
      result: "failure",
      message: limitText(limit),
      details: [limit.remedy],
    })),
    ...groupGaps(gaps).map((group): TestCase => ({
      classname: "kgc.gaps",
      name: `Could not be seen: ${someOf(group.whats, 3)}`,
      result: "error",
      message: gapCause(group),
      details: [group.whats.join(", "), group.remedy],
    })),
  ];
}

/** GitLab keeps only one of several tests with the same class and name, and some versions ignore punctuation. */
function distinctlyNamed(cases: readonly TestCase[]): TestCase[] {
  const seen = new Map<string, number>();
  return cases.map((each) => {
    const key = `${each.classname}-${each.name}`.replace(/[^0-9A-Za-z]/g, "-");
    const number = (seen.get(key) ?? 0) + 1;
    seen.set(key, number);
    return number === 1 ? each : { ...each, name: `${each.name} (${number})` };
  });
}

function caseElement({ classname, name, result, message, details = [] }: TestCase): Markup {
  // GitLab shows an element's text and not its `message`, so the text repeats it.
  const text = [message, ...details].map((line) => line && markup`${line}\n`);
  const body =
    result === "passed"
      ? markup`<system-out>${text}</system-out>`
      : markup`<${result} message="${message}">${text}</${result}>`;
  return markup`    <testcase classname="${classname}" name="${name}" time="0">\n      ${body}\n    </testcase>\n`;
}
