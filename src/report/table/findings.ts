import type { Finding, Report } from "../../model/report.ts";
import { evidenceText } from "../evidence.ts";
import { shared } from "../grouping.ts";
import { type Leak, leaksOf, leakTitle } from "../leaks.ts";
import { FEW, finalizersOf, messageOf, type Section, sectionTitle } from "../sections.ts";
import { adviceFor, stateLabel } from "../status.ts";
import { breakdownText, figure } from "../wording.ts";
import { printRows, type Row } from "./rows.ts";
import type { Screen } from "./screen.ts";

/** A large group that stays shows this many. */
const SAMPLE = 5;

export function printSection(screen: Screen, section: Section, report: Report): void {
  screen.heading(sectionTitle(section, report), section.tone);
  for (const leak of leaksOf(section, report)) {
    screen.blank();
    printLeak(screen, leak, section, report);
  }
}

function printLeak(screen: Screen, leak: Leak, section: Section, report: Report): void {
  const { findings } = leak;
  const isToReview = section.status === "review";
  const shown = findings.length > FEW && !section.goes ? findings.slice(0, SAMPLE) : findings;
  // A long list has room for an owner's name, and not for a sentence.
  const isLong = shown.length > FEW;
  const evidenceOf = (finding: Finding): string => evidenceText(finding, report.source);
  const sharedBy = (of: (finding: Finding) => string | undefined): string | undefined =>
    (findings.length > 1 && shared(findings, of)) || undefined;
  const sharedEvidence = section.status === "unknown" ? undefined : sharedBy(evidenceOf);
  // What holds for the whole group is said once.
  const common = [sharedEvidence, sharedBy(messageOf), sharedBy(outcomeOf)].flatMap((note) => note ?? []);

  const rule = `${leak.isAdvisory && !isToReview ? "advisory " : ""}rule ${leak.rule}`;
  screen.text(`${leakTitle(leak)} (${rule})`, { indent: 2, ink: "strong" });
  const rows = shown.map((finding, index): Row => {
    const notes = [messageOf(finding), outcomeOf(finding), isLong && index === 0 && evidenceOf(finding)];
    return { finding, notes: notes.flatMap((note) => (note && !common.includes(note) ? note : [])) };
  });
  const owners = isLong || section.status === "unknown" ? "name" : "evidence";
  printRows(screen, rows, report, {
    owners: sharedEvidence === undefined ? owners : undefined,
    state: isToReview && shared(findings, stateLabel) === undefined,
  });

  if (shown !== findings) printRest(screen, findings.slice(shown.length));
  else if (isLong) screen.text(`${breakdownText(findings)}.`, { indent: 4, bullet: "In all: " });
  for (const note of common) screen.text(note, { indent: 4, bullet: "Each: " });
  if (isLong && sharedEvidence === undefined)
    screen.text("The evidence is shown for the first. -o json has it for all.", { indent: 4, ink: "faint" });

  const advice = adviceFor(findings, isToReview);
  for (const { lead, remedy = "", tone } of advice.slice(0, FEW))
    screen.text(lead + remedy, { indent: 4, ink: tone });
  if (advice.length > FEW)
    screen.text("-o json has the remedy for each of the others.", { indent: 4, ink: "faint" });
}

function outcomeOf(finding: Finding): string | undefined {
  const said = finding.outcomeMessage ?? messageOf(finding) ?? "";
  const unsaid = finalizersOf(finding).filter((finalizer) => !said.includes(finalizer));
  const finalizers = unsaid.length > 0 ? `finalizers: ${unsaid.join(", ")}` : undefined;
  return [finding.outcomeMessage, finalizers].filter(Boolean).join("; ") || undefined;
}

function printRest(screen: Screen, rest: readonly Finding[]): void {
  const text = `and ${figure(rest.length)} more: ${breakdownText(rest)}. -o json lists them all.`;
  screen.text(text, { indent: 4, bullet: "… " });
}
