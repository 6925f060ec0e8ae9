import type { Reason } from "../model/reasons.ts";
import type { Change, Finding, Report } from "../model/report.ts";
import { gapCause, groupGaps } from "./gaps.ts";
import { LOSS_TITLE, lossNote, lostVolumes, lostVolumeText, undoOf } from "./losses.ts";
import { type Markup, markup } from "./markup.ts";
import { notesOf, remedyLabel, type Section, sectionsOf } from "./sections.ts";
import { userLines } from "./users.ts";
import { verdictOf } from "./verdict.ts";
import {
  capitalized,
  cascadeText,
  CHANGE_NAMES,
  fullName,
  limitText,
  ownerSentence,
  reasonText,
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
    runCase(report, sections),
    ...sections.flatMap((section) =>
      section.findings.map((finding) => findingCase(finding, section, report)),
    ),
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
function runCase(report: Report, sections: readonly Section[]): TestCase {
  const { headline, counts, caveats } = verdictOf(report, sections);
  const scope = report.scope.length > 0 ? `Scope: ${report.scope.join(" ")}` : undefined;
  const losses = lostVolumes(report).map((volume) => `${LOSS_TITLE}: ${lostVolumeText(volume)}`);
  return {
    classname: "kgc",
    name: "The sweep saw and judged everything",
    result: caveats.length > 0 || report.stopped !== undefined ? "error" : "passed",
    message: headline,
    details: [
      reportTitle(report),
      scope,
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

function resultOf({ reason }: Finding, { status }: Section): Result {
  if (status === "deleted" || status === "gone") return "passed";
  if (status === "unknown" || status === "failed" || status === "blocked") return "error";
  return status === "advisory" || WANTED.includes(reason) ? "skipped" : "failure";
}

function findingCase(finding: Finding, section: Section, { source }: Report): TestCase {
  const cascade = cascadeText(finding.cascade);
  const loss = lossNote(finding.cascade);
  return {
    classname: finding.rule,
    name: fullName(finding.object),
    result: resultOf(finding, section),
    message: `${section.title}: ${reasonText(finding.reason, source)}`,
    details: [
      ...notesOf(finding),
      ...finding.owners.map((owner) => `${ownerSentence(owner, source)}: ${owner.evidence}`),
      ...userLines(finding, MOST_USERS).map((user) => `Used by ${user}`),
      cascade && `Takes along: ${cascade}`,
      loss && capitalized(loss),
      finding.remedy && `${remedyLabel(section.status)}: ${finding.remedy}`,
    ],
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
