import type { Change, Finding, Report } from "../../model/report.ts";
import { counted } from "../../model/text.ts";
import { gapCause, type GapGroup, groupGaps } from "../gaps.ts";
import { LOSS_TITLE, lossNote, lostVolumes, lostVolumeText, undoOf } from "../losses.ts";
import { FEW, notesOf, remedyLabel, type Section, sectionsOf, sectionTitle } from "../sections.ts";
import { userLines } from "../users.ts";
import { verdictOf } from "../verdict.ts";
import {
  breakdownText,
  cascadeText,
  CHANGE_NAMES,
  clipped,
  fullName,
  limitText,
  ownerSentence,
  reasonText,
  shortName,
  someOf,
  sourceName,
} from "../wording.ts";
import { type Block, fitBlocks } from "./budget.ts";
import { code, tableRow } from "./code.ts";

/** GitHub takes 65,536 characters in a comment. The rest is left for whatever a workflow adds. */
const MOST_BYTES = 60_000;
/** Leaves room for the opening, and for some of every other section. */
const MOST_DETAILED_BYTES = 40_000;
const LONGEST_PROSE = 600;
const MOST_OWNERS = 3;
const MOST_USERS = 3;

function prose(text: string | undefined): string {
  return code(clipped(text ?? "", LONGEST_PROSE));
}

export function renderMarkdown(report: Report): string {
  const sections = sectionsOf(report);
  const { headline, counts, caveats } = verdictOf(report, sections);
  const scope = report.scope.length > 0 ? `, within ${prose(report.scope.join(" "))}` : "";
  const opening = [
    `## kgc ${report.dryRun ? "dry run" : "sweep"} of ${prose(sourceName(report))}${scope}`,
    `**${headline}** ${counts}`,
    ...caveats.map((caveat) => `> **${caveat}**`),
    ...report.limitsExceeded.map(
      (limit) => `> **Over the limit:** ${limitText(limit)} ${prose(limit.remedy)}`,
    ),
  ];
  const blocks: Block[] = [
    undoBlock(report),
    { title: LOSS_TITLE, lines: lostVolumes(report).map((volume) => `- ${code(lostVolumeText(volume))}`) },
    ...sectionBlocks(sections, report),
    { title: "Other changes", lines: report.changes.map(changeLine) },
    {
      title: `Could not be seen: ${counted(report.gaps.length, "gap")}`,
      lines: groupGaps(report.gaps).map(gapLine),
    },
    { title: "Warnings", lines: report.warnings.map((warning) => `- ${prose(warning)}`) },
  ];
  const room = MOST_BYTES - Buffer.byteLength(opening.join("\n\n"));
  return `${[...opening, ...fitBlocks(blocks, room)].join("\n\n")}\n`;
}

function undoBlock(report: Report): Block {
  const { title, unsaved } = undoOf(report);
  return {
    title,
    // The introduction is never left out to make room.
    intro: unsaved.map((text) => `**Not saved:** ${prose(text)}`).join("\n\n"),
    lines: report.restoreCommand ? [`- ${code(report.restoreCommand)}`] : [],
  };
}

/** The names of what goes matter more than the evidence for it. */
function sectionBlocks(sections: readonly Section[], report: Report): Block[] {
  const going = sections
    .filter(({ goes }) => goes)
    .flatMap((section) => sectionBlock(section, report, false).lines);
  const brief = Buffer.byteLength(going.join("\n")) > MOST_DETAILED_BYTES;
  return sections.map((section) => sectionBlock(section, report, brief && section.goes));
}

function sectionBlock(section: Section, report: Report, brief: boolean): Block {
  const columns: [string, (finding: Finding) => string][] = [
    ["Namespace", ({ object }) => code(object.namespace ?? "")],
    ["Object", ({ object }) => code(shortName(object))],
    ["Why", (finding) => (brief ? prose(finding.outcomeMessage) : whyCell(finding, report))],
    ["Owner and evidence", (finding) => (brief ? "" : ownersCell(finding, report))],
    [
      "Used by",
      (finding) =>
        userLines(finding, brief ? 1 : MOST_USERS)
          .map(prose)
          .join("<br>"),
    ],
    ["Takes along", cascadeCell],
    [remedyLabel(section.status), ({ remedy }) => prose(remedy)],
  ];
  const used = columns.filter(([, cell]) => section.findings.some((finding) => cell(finding) !== ""));
  const omitted = brief ? ". `-o json` and `-o html` have the owners and the evidence." : "";
  return {
    title: sectionTitle(section),
    intro:
      section.findings.length > FEW || brief
        ? `${prose(breakdownText(section.findings))}${omitted}`
        : undefined,
    head: `${tableRow(used.map(([title]) => title))}\n${tableRow(used.map(() => "---"))}`,
    lines: section.findings.map((finding) => tableRow(used.map(([, cell]) => cell(finding)))),
  };
}

function whyCell(finding: Finding, { source }: Report): string {
  const { reason, advisory, rule } = finding;
  const heading = `${reasonText(reason, source)} (${advisory ? "advisory " : ""}${prose(rule)})`;
  return [heading, ...notesOf(finding).map(prose)].join("<br>");
}

function ownersCell({ owners }: Finding, { source }: Report): string {
  const shown = owners
    .slice(0, MOST_OWNERS)
    .flatMap((owner) => [ownerSentence(owner, source), owner.evidence]);
  const others = owners.length > MOST_OWNERS ? [`and ${counted(owners.length - MOST_OWNERS, "other")}`] : [];
  return [...shown.map(prose), ...others].join("<br>");
}

function cascadeCell({ cascade }: Finding): string {
  return [cascadeText(cascade), lossNote(cascade)].filter(Boolean).map(prose).join("<br>");
}

function changeLine({ action, object, outcome, message }: Change): string {
  return `- ${CHANGE_NAMES[action]}, ${outcome}: ${prose(fullName(object))} ${prose(message)}`.trimEnd();
}

function gapLine(group: GapGroup): string {
  const remedy = group.remedy ? `. What to do: ${prose(group.remedy)}` : "";
  return `- ${someOf(group.whats.map(prose), 10)}: ${prose(gapCause(group))}${remedy}`;
}
