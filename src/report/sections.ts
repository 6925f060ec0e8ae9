import { KEEP } from "../model/marks.ts";
import { REASONS } from "../model/reasons.ts";
import type { Finding, Report } from "../model/report.ts";
import { counted } from "../model/text.ts";
import { isListed } from "./baseline.ts";
import { causesOf } from "./evidence.ts";
import { byStatus, type Heading, type Status, STATUSES } from "./status.ts";
import { andStorage } from "./storage.ts";
import { figure, terse } from "./wording.ts";

/** More findings than this are too many to take in one by one. */
export const FEW = 12;

/** These share a section, so that one rule's findings read as one leak whatever keeps each of them. */
const TO_REVIEW: readonly Status[] = ["report", "advisory", "protected"];

export interface Section extends Omit<Heading, "label"> {
  readonly status: Status | "review" | "kept";
  readonly findings: readonly Finding[];
  /** How many objects go along with these. Zero where these stay. */
  readonly cascade: number;
}

/** The sections that a reader is shown. */
export function listedSections(report: Report): Section[] {
  return sectionsOf(
    report,
    report.findings.filter((finding) => isListed(finding, report)),
  );
}

/** What goes, what stays for review, what is marked kgc/keep, and what is unknown. */
export function sectionsOf(report: Report, all = report.findings): Section[] {
  const kept = all.filter(isKept);
  const sections = byOutlook(
    report,
    all.filter((finding) => !isKept(finding)),
  );
  if (kept.length === 0) return sections;
  const isUnknown = ({ status }: Section): boolean => status === "unknown";
  return [
    ...sections.filter((section) => !isUnknown(section)),
    {
      title: `Marked ${KEEP}`,
      code: "protected",
      tone: "plain",
      goes: false,
      status: "kept",
      findings: kept,
      cascade: 0,
    },
    ...sections.filter(isUnknown),
  ];
}

/** Whoever marked it has reviewed it. */
function isKept({ reason, outcome }: Finding): boolean {
  return reason === "kept" && outcome === "none";
}

function byOutlook(report: Report, all: readonly Finding[]): Section[] {
  const groups = byStatus(all);
  const toReview = groups.filter(([status]) => TO_REVIEW.includes(status));
  return groups.flatMap(([status, findings]): Section | [] => {
    if (!TO_REVIEW.includes(status)) {
      const title = status === "planned" && report.dryRun ? "Would delete" : STATUSES[status].title;
      return { ...STATUSES[status], title, status, findings, cascade: cascadeOf(status, findings, report) };
    }
    if (status !== toReview[0]?.[0]) return [];
    const members = toReview.flatMap(([, each]) => each);
    return {
      title: "To review",
      tone: "warning",
      goes: false,
      status: "review",
      findings: members,
      cascade: 0,
    };
  });
}

function cascadeOf(status: Status, findings: readonly Finding[], { summary }: Report): number {
  if (status !== "planned" && status !== "deleted" && status !== "terminating") return 0;
  // Two cascades can overlap, and only the summary counts such an object once.
  if (findings.length === summary.delete) return summary.cascade;
  return Math.min(
    summary.cascade,
    findings.reduce((sum, { cascade }) => sum + (cascade?.count ?? 0), 0),
  );
}

export function amountText(count: number, cascade: number): string {
  const along = cascade === 0 ? "" : `, and ${figure(cascade)} more with ${count === 1 ? "it" : "them"}`;
  return counted(count, "object") + along;
}

export function sectionTitle({ title, code, findings, cascade }: Section, report: Report): string {
  const amount = amountText(findings.length, cascade) + andStorage(findings, report);
  return `${title}: ${amount}${code === undefined ? "" : ` (${code})`}`;
}

/** Undefined where the message would only repeat the reason, the owners or a user. */
export function messageOf(finding: Finding): string | undefined {
  const { decision, reason, message, usedBy } = finding;
  if (decision === "delete" || decision === "report") return undefined;
  if (decision === "unknown") return causesOf(finding).join("; ");
  if (reason === "in-use" && usedBy?.some(({ field }) => message.includes(`, through ${field}`)))
    return undefined;
  const repeats = reason === "terminating" || message.endsWith(` is ${REASONS[reason]}`);
  // A Namespace or an owner can bear the mark too, and that is news.
  return repeats && (reason !== "kept" || message.startsWith("it ")) ? undefined : terse(message);
}

/** They matter to an object that is going, or that one of them holds. */
export function finalizersOf({ decision, reason, finalizers = [] }: Finding): readonly string[] {
  const matter = decision === "delete" || reason === "terminating" || reason.endsWith("-finalizer");
  return matter ? finalizers : [];
}

/** What a finding says beyond its reason, its owners, its users, its cascade and its remedy. */
export function notesOf(finding: Finding): string[] {
  const finalizers = finalizersOf(finding);
  const held = finalizers.length > 0 && `finalizers: ${finalizers.join(", ")}`;
  return [messageOf(finding), finding.outcomeMessage, held].flatMap((note) => note || []);
}
