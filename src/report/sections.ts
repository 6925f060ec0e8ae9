import { REASONS } from "../model/reasons.ts";
import type { Decision, Finding, Outcome, Report } from "../model/report.ts";
import { counted } from "../model/text.ts";
import { groupBy } from "./grouping.ts";
import { causeText, figure, terse } from "./wording.ts";

export type Tone = "danger" | "warning" | "notice" | "doubt" | "good" | "plain";

/** What became of a finding: its outcome if it has one, and else its decision. */
export type Status = Exclude<Outcome, "none"> | Exclude<Decision, "delete"> | "advisory";

interface Heading {
  readonly title: string;
  /** Follows a count. */
  readonly label: string;
  readonly tone: Tone;
  /** Whether these objects are gone, or may be about to go. No name among them may be left out. */
  readonly goes: boolean;
}

const HEADINGS: Readonly<Record<Status, Heading>> = {
  planned: { title: "To delete", label: "to delete", tone: "danger", goes: true },
  deleted: { title: "Deleted", label: "deleted", tone: "danger", goes: true },
  terminating: { title: "Deleted, but still terminating", label: "terminating", tone: "danger", goes: true },
  failed: { title: "Failed to delete", label: "failed", tone: "danger", goes: true },
  blocked: { title: "Blocked from deleting", label: "blocked", tone: "danger", goes: true },
  waiting: { title: "Waiting to delete", label: "waiting", tone: "warning", goes: true },
  gone: { title: "Already gone", label: "already gone", tone: "plain", goes: true },
  skipped: { title: "Skipped, not deleted", label: "skipped", tone: "warning", goes: false },
  report: { title: "Would delete if enforced", label: "not enforced", tone: "warning", goes: false },
  advisory: { title: "Advisory, never deleted", label: "advisory", tone: "plain", goes: false },
  protected: { title: "Held by a guard", label: "held", tone: "notice", goes: false },
  unknown: { title: "Unknown, so kept", label: "unknown", tone: "doubt", goes: false },
};

/** More findings than this are too many to take in one by one. */
export const FEW = 12;

export interface Section extends Heading {
  readonly status: Status;
  readonly findings: readonly Finding[];
  /** How many objects go along with these. Zero where these stay. */
  readonly cascade: number;
}

export interface Group {
  readonly title: string;
  readonly findings: readonly Finding[];
}

function statusOf({ outcome, decision, advisory, reason }: Finding): Status {
  if (outcome !== "none") return outcome;
  if (decision === "delete") return "planned";
  return decision !== "unknown" && (advisory === true || reason === "advisory") ? "advisory" : decision;
}

/** The findings by what became of them, the gravest first. */
export function sectionsOf(report: Report): Section[] {
  const byStatus = groupBy(report.findings, statusOf);
  return (Object.keys(HEADINGS) as Status[]).flatMap((status) => {
    const findings = byStatus.get(status);
    if (findings === undefined) return [];
    const title = status === "planned" && report.dryRun ? "Would delete" : HEADINGS[status].title;
    return [{ ...HEADINGS[status], title, status, findings, cascade: cascadeOf(status, findings, report) }];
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

export function sectionTitle({ title, findings, cascade }: Section): string {
  return `${title}: ${amountText(findings.length, cascade)}`;
}

export function groupsOf({ findings, status }: Section, { source }: Report): Group[] {
  const titleOf = (finding: Finding): string =>
    `${causeText(finding, source)} (${finding.advisory && status !== "advisory" ? "advisory " : ""}rule ${finding.rule})`;
  return [...groupBy(findings, titleOf)].map(([title, members]) => ({ title, findings: members }));
}

/** Undefined where the message would only repeat the reason, the owners or a user. */
export function messageOf({ decision, reason, message, usedBy }: Finding): string | undefined {
  if (decision === "delete" || decision === "report") return undefined;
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

/** Introduces a finding's `remedy`. */
export function remedyLabel(status: Status): string {
  if (status === "report") return "To enforce";
  return status === "protected" ? "To lift" : "What to do";
}
