import type { Finding, Report } from "../../model/report.ts";
import { evidenceText } from "../evidence.ts";
import { shared } from "../grouping.ts";
import { type Leak, leaksOf } from "../leaks.ts";
import { lossNote } from "../losses.ts";
import { FEW, notesOf, type Section, sectionTitle } from "../sections.ts";
import { adviceFor, stateLabel } from "../status.ts";
import { sizeText } from "../storage.ts";
import { userLines } from "../users.ts";
import { breakdownText, cascadeText, shortName } from "../wording.ts";
import type { Block } from "./budget.ts";
import { code, prose, tableRow } from "./code.ts";

/** Leaves room for the opening, and for some of every other section. */
const MOST_DETAILED_BYTES = 40_000;
/** One large leak that stays must not crowd out the next. */
const MOST_ROWS_BESIDE_OTHERS = 25;
const MOST_USERS = 3;
const MOST_ADVICE = 5;

/** The names of what goes matter more than the evidence for it. */
export function sectionBlocks(sections: readonly Section[], report: Report): Block[] {
  const going = sections
    .filter(({ goes }) => goes)
    .flatMap((section) => sectionBlock(section, report, false).lines);
  const brief = Buffer.byteLength(going.join("\n")) > MOST_DETAILED_BYTES;
  return sections.map((section) => sectionBlock(section, report, brief && section.goes));
}

function sectionBlock(section: Section, report: Report, brief: boolean): Block {
  const leaks = leaksOf(section, report);
  const most = section.goes || leaks.length === 1 ? Infinity : MOST_ROWS_BESIDE_OTHERS;
  const omitted = brief ? ". `-o json` and `-o html` have the owners and the evidence." : "";
  return {
    title: sectionTitle(section, report),
    intro:
      section.findings.length > FEW || brief
        ? `${prose(breakdownText(section.findings))}${omitted}`
        : undefined,
    lines: leaks.flatMap((leak) => leakLines(leak, section, report, brief).slice(0, most)),
    total: section.findings.length,
  };
}

/** One for each finding. The first has the leak's heading, so that no heading is left without a row. */
function leakLines(leak: Leak, section: Section, { source }: Report, brief: boolean): string[] {
  const { findings } = leak;
  const isToReview = section.status === "review";
  const isMixed = isToReview && shared(findings, stateLabel) === undefined;
  const cell = (texts: readonly (string | undefined)[]): string =>
    texts.filter(Boolean).map(prose).join("<br>");
  const columns: [string, (finding: Finding) => string][] = [
    ["Namespace", ({ object }) => code(object.namespace ?? "")],
    ["Object", ({ object }) => code(shortName(object))],
    ["Size", ({ storageBytes }) => sizeText(storageBytes)],
    ["volumeHandle", ({ volumeHandle }) => prose(volumeHandle)],
    ["State", (finding) => (isMixed ? stateLabel(finding) : "")],
    ["Evidence", (finding) => (brief ? "" : prose(evidenceText(finding, source)))],
    ["Why", (finding) => cell(brief ? [finding.outcomeMessage] : notesOf(finding))],
    ["Used by", (finding) => cell(userLines(finding, brief ? 1 : MOST_USERS))],
    ["Takes along", ({ cascade }) => cell([cascadeText(cascade), lossNote(cascade)])],
  ];
  const used = columns.filter(([, of]) => findings.some((finding) => of(finding) !== ""));
  const head = [
    `\n#### ${prose(leak.what)}: ${leak.amount} (${leak.isAdvisory ? "advisory " : ""}rule ${prose(leak.rule)})`,
    ...adviceFor(findings, isToReview)
      .slice(0, MOST_ADVICE)
      .map(({ lead, remedy }) => lead + prose(remedy)),
    `${tableRow(used.map(([title]) => title))}\n${tableRow(used.map(() => "---"))}\n`,
  ].join("\n\n");
  return findings.map(
    (finding, index) => (index === 0 ? head : "") + tableRow(used.map(([, of]) => of(finding))),
  );
}
