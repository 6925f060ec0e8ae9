import type { Report } from "../../model/report.ts";
import { type Section, listedSections } from "../sections.ts";
import type { Style } from "../style.ts";
import { verdictOf } from "../verdict.ts";
import { reportTitle } from "../wording.ts";
import { printSection } from "./findings.ts";
import {
  printBackup,
  printChanges,
  printGaps,
  printLimits,
  printLosses,
  printRulesOff,
  printStuck,
  printWarnings,
} from "./notes.ts";
import { Screen } from "./screen.ts";

export function renderTable(report: Report, style: Style): string {
  const screen = new Screen(style);
  const sections = listedSections(report);
  if (style.followsPlan) printResults(screen, sections, report);
  else printAll(screen, sections, report);
  printWarnings(screen, report.warnings);
  printLimits(screen, report);
  printLosses(screen, report);
  printBackup(screen, report);

  // Last, because the end of a long report is what stays on the screen.
  const { headline, tone, counts, caveats } = verdictOf(report);
  screen.heading(headline, tone);
  screen.text(counts);
  for (const caveat of caveats) screen.text(caveat, { ink: "warning" });
  return screen.toString();
}

function printAll(screen: Screen, sections: readonly Section[], report: Report): void {
  screen.heading(reportTitle(report));
  if (report.scope.length > 0) screen.text(report.scope.join(" "), { bullet: "Scope: " });
  printRulesOff(screen, report);
  const unknown = sections.filter(({ status }) => status === "unknown");
  for (const section of sections) if (!unknown.includes(section)) printSection(screen, section, report);
  printStuck(screen, report);
  for (const section of unknown) printSection(screen, section, report);
  printChanges(screen, report.changes);
  printGaps(screen, report.gaps);
}

function printResults(screen: Screen, sections: readonly Section[], report: Report): void {
  if (report.stopped === "declined") return;
  for (const section of sections)
    if (section.goes || section.status === "skipped") printSection(screen, section, report);
  printChanges(screen, report.changes);
}
