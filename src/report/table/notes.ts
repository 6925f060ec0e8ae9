import type { Change, Gap, Report } from "../../model/report.ts";
import { counted } from "../../model/text.ts";
import { gapCause, gapNames, groupGaps } from "../gaps.ts";
import { groupBy, shared } from "../grouping.ts";
import { LOSS_TITLE, lostVolumes, lostVolumeText, undoOf } from "../losses.ts";
import { RULES_OFF, rulesOffText } from "../rules-off.ts";
import { stuckGroups, stuckName, stuckTitle } from "../stuck.ts";
import { breakdownText, CHANGE_NAMES, figure, fullName, limitText } from "../wording.ts";
import type { Screen } from "./screen.ts";

const LISTED = 12;
const CAUSES = 20;
const STUCK_FOR_A_CAUSE = 3;

export function printStuck(screen: Screen, report: Report): void {
  const groups = stuckGroups(report);
  if (groups.length === 0) return;
  screen.heading(stuckTitle(report), "warning");
  for (const { cause, members } of groups.slice(0, LISTED)) {
    const shown = members.length > STUCK_FOR_A_CAUSE + 1 ? members.slice(0, STUCK_FOR_A_CAUSE) : members;
    const rest = members.slice(shown.length);
    for (const member of shown) screen.text(stuckName(member, report), { indent: 2 });
    if (rest.length > 0)
      screen.text(`and ${figure(rest.length)} more: ${breakdownText(rest)}`, { indent: 2, bullet: "… " });
    screen.text(cause, { indent: 4, bullet: members.length > 1 ? "Each: " : "· " });
  }
  printOthers(screen, groups.slice(LISTED).flatMap(({ members }) => members).length, 2);
}

export function printRulesOff(screen: Screen, report: Report): void {
  const text = rulesOffText(report);
  if (text !== undefined) screen.text(`${RULES_OFF}: ${text}`, { ink: "faint" });
}

export function printChanges(screen: Screen, changes: readonly Change[], heading = "Other changes"): void {
  if (changes.length === 0) return;
  screen.heading(`${heading}: ${figure(changes.length)}`, "notice");
  const titleOf = ({ action, rule, outcome }: Change): string =>
    `${CHANGE_NAMES[action]}${rule === undefined ? "" : ` (rule ${rule})`}: ${outcome}`;
  for (const [title, group] of groupBy(changes, titleOf)) {
    const failed = group[0].outcome === "failed" || group[0].outcome === "blocked";
    const common = shared(group, ({ message }) => message);
    screen.text(common ? `${title}, ${common}` : title, { indent: 2, ink: failed ? "danger" : "strong" });
    for (const { object, message } of group.slice(0, LISTED)) {
      screen.text(fullName(object), { indent: 4 });
      if (message && !common) screen.text(message, { indent: 6, bullet: "· ", ink: "faint" });
    }
    printOthers(screen, group.length - LISTED, 4);
  }
}

export function printGaps(screen: Screen, gaps: readonly Gap[]): void {
  if (gaps.length === 0) return;
  screen.heading(`Could not be seen: ${counted(gaps.length, "gap")}`, "warning");
  const groups = groupGaps(gaps);
  const common = groups.length > 1 ? shared(groups, ({ remedy }) => remedy) : undefined;
  for (const group of groups.slice(0, CAUSES)) {
    const pointer = group.whats.length > LISTED + 1 ? " (-o json lists them all)" : "";
    screen.text(gapNames(group, LISTED) + pointer, { indent: 2 });
    screen.text(gapCause(group), { indent: 4, bullet: "· ", ink: "faint" });
    if (group.remedy && !common)
      screen.text(group.remedy, { indent: 4, bullet: "What to do: ", ink: "warning" });
  }
  printOthers(screen, groups.slice(CAUSES).flatMap(({ whats }) => whats).length, 2);
  if (common) screen.text(common, { indent: 2, bullet: "What to do: ", ink: "warning" });
}

export function printWarnings(screen: Screen, warnings: readonly string[]): void {
  if (warnings.length === 0) return;
  screen.heading("Warnings", "warning");
  for (const warning of warnings) screen.text(warning, { indent: 2, bullet: "! " });
}

export function printLimits(screen: Screen, { limitsExceeded }: Report): void {
  if (limitsExceeded.length === 0) return;
  screen.heading("Over the limit", "danger");
  for (const limit of limitsExceeded) screen.text(limitText(limit), { indent: 2 });
  for (const remedy of new Set(limitsExceeded.map((limit) => limit.remedy)))
    screen.text(remedy, { indent: 2 });
}

/** Like the deletions, never cut short. */
export function printLosses(screen: Screen, report: Report): void {
  const volumes = lostVolumes(report);
  if (volumes.length === 0) return;
  screen.heading(`${LOSS_TITLE}: ${counted(volumes.length, "volume")}`, "danger");
  for (const volume of volumes) screen.text(lostVolumeText(volume), { indent: 2 });
}

export function printBackup(screen: Screen, report: Report): void {
  const { backup, restoreCommand } = report;
  if (backup === undefined && restoreCommand === undefined) return;
  const { title, unsaved } = undoOf(report);
  const saved = unsaved.length === 0 ? "Backed up" : "Not all is backed up";
  screen.heading(restoreCommand === undefined ? "Backup" : `${saved}. ${title}:`, "notice");
  screen.command(restoreCommand ?? backup ?? "");
  for (const text of unsaved) screen.text(`${text}.`, { indent: 2, bullet: "Not saved: ", ink: "danger" });
}

export function printOthers(screen: Screen, count: number, indent: number): void {
  if (count > 0) screen.text(`and ${figure(count)} more. -o json lists them all.`, { indent, bullet: "… " });
}
