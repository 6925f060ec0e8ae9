import type { Change, Report } from "../../model/report.ts";
import { counted } from "../../model/text.ts";
import { gapCause, type GapGroup, groupGaps } from "../gaps.ts";
import { LOSS_TITLE, lostVolumes, lostVolumeText, undoOf } from "../losses.ts";
import { RULES_OFF, rulesOffText } from "../rules-off.ts";
import { listedSections } from "../sections.ts";
import { stuckGroups, stuckName, stuckTitle } from "../stuck.ts";
import { verdictOf } from "../verdict.ts";
import { CHANGE_NAMES, fullName, limitText, someOf, sourceName } from "../wording.ts";
import { type Block, fitBlocks } from "./budget.ts";
import { code, prose } from "./code.ts";
import { sectionBlocks } from "./findings.ts";

/** GitHub takes 65,536 characters in a comment. The rest is left for whatever a workflow adds. */
const MOST_BYTES = 60_000;
const STUCK_FOR_A_CAUSE = 3;

export function renderMarkdown(report: Report): string {
  const sections = listedSections(report);
  const { headline, counts, caveats } = verdictOf(report);
  const scope = report.scope.length > 0 ? `, within ${prose(report.scope.join(" "))}` : "";
  const off = rulesOffText(report);
  const opening = [
    `## kgc ${report.dryRun ? "dry run" : "sweep"} of ${prose(sourceName(report))}${scope}`,
    `**${headline}** ${counts}`,
    ...caveats.map((caveat) => `> **${caveat}**`),
    ...report.limitsExceeded.map(
      (limit) => `> **Over the limit:** ${limitText(limit)} ${prose(limit.remedy)}`,
    ),
    ...(off === undefined ? [] : [`${RULES_OFF}: ${prose(off)}`]),
  ];
  const blocks: Block[] = [
    undoBlock(report),
    { title: LOSS_TITLE, lines: lostVolumes(report).map((volume) => `- ${code(lostVolumeText(volume))}`) },
    ...sectionBlocks(sections, report),
    stuckBlock(report),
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

function stuckBlock(report: Report): Block {
  const lines = stuckGroups(report).map(({ cause, members }) => {
    const names = members.map((member) => prose(stuckName(member, report)));
    return `- ${someOf(names, STUCK_FOR_A_CAUSE)}: ${prose(cause)}`;
  });
  return { title: stuckTitle(report), lines };
}

function changeLine({ action, object, outcome, message }: Change): string {
  return `- ${CHANGE_NAMES[action]}, ${outcome}: ${prose(fullName(object))} ${prose(message)}`.trimEnd();
}

function gapLine(group: GapGroup): string {
  const remedy = group.remedy ? `. What to do: ${prose(group.remedy)}` : "";
  return `- ${someOf(group.whats.map(prose), 10)}: ${prose(gapCause(group))}${remedy}`;
}
