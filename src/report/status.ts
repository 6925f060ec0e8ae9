import { REASONS } from "../model/reasons.ts";
import type { Decision, Finding, Outcome } from "../model/report.ts";
import { groupBy } from "./grouping.ts";
import { capitalized, figure } from "./wording.ts";

export type Tone = "danger" | "warning" | "notice" | "doubt" | "good" | "plain";

/** What became of a finding: its outcome if it has one, and else its decision. */
export type Status = Exclude<Outcome, "none"> | Exclude<Decision, "delete"> | "advisory";

export interface Heading {
  readonly title: string;
  /** Follows a count. */
  readonly label: string;
  /** The JSON report's word, where the title has another. */
  readonly code?: Decision | Outcome;
  readonly tone: Tone;
  /** Whether these objects are gone, or may be about to go. No name among them may be left out. */
  readonly goes: boolean;
}

/** The gravest first. */
export const STATUSES: Readonly<Record<Status, Heading>> = {
  planned: { title: "To delete", label: "planned", code: "planned", tone: "danger", goes: true },
  deleted: { title: "Deleted", label: "deleted", tone: "danger", goes: true },
  terminating: { title: "Deleted, but still terminating", label: "terminating", tone: "danger", goes: true },
  failed: { title: "Failed to delete", label: "failed", tone: "danger", goes: true },
  blocked: { title: "Blocked from deleting", label: "blocked", tone: "danger", goes: true },
  waiting: { title: "Waiting to delete", label: "waiting", tone: "warning", goes: true },
  gone: { title: "Already gone", label: "already gone", tone: "plain", goes: true },
  skipped: { title: "Skipped, not deleted", label: "skipped", tone: "warning", goes: false },
  report: { title: "Not enforced", label: "not enforced", code: "report", tone: "warning", goes: false },
  advisory: { title: "Advisory, never deleted", label: "advisory", tone: "plain", goes: false },
  protected: { title: "Held", label: "held", code: "protected", tone: "notice", goes: false },
  unknown: { title: "Unknown, so kept", label: "unknown", tone: "doubt", goes: false },
};

export function statusOf({ outcome, decision, advisory, reason }: Finding): Status {
  if (outcome !== "none") return outcome;
  if (decision === "delete") return "planned";
  return decision !== "unknown" && (advisory === true || reason === "advisory") ? "advisory" : decision;
}

/** Each status that some finding has, the gravest first. */
export function byStatus(findings: readonly Finding[]): [Status, Finding[]][] {
  const groups = groupBy(findings, statusOf);
  return (Object.keys(STATUSES) as Status[]).flatMap((status) => {
    const members = groups.get(status);
    return members === undefined ? [] : [[status, members]];
  });
}

/** An advisory finding is never deleted, so that its kind or namespace is protected is no news. */
function guardOf(finding: Finding): string | undefined {
  const { decision, reason, remedy } = finding;
  if (reason === "cascade-protected" && remedy?.startsWith("--max-cascade"))
    return "too much would go with it";
  const isMoot = statusOf(finding) === "advisory" && reason.startsWith("protected-");
  return decision === "protected" && !isMoot ? REASONS[reason] : undefined;
}

/** For a cell, such as `held: too young`. */
export function stateLabel(finding: Finding): string {
  return [STATUSES[statusOf(finding)].label, guardOf(finding)].filter(Boolean).join(": ");
}

/** Such as `Held (protected): too young`. It holds no text from the cluster. */
export function stateText(finding: Finding): string {
  const status = statusOf(finding);
  const { title, code } = STATUSES[status];
  const guard = guardOf(finding);
  const inJson = code ?? (finding.decision === "protected" && guard === undefined ? "protected" : undefined);
  const state = inJson === undefined ? title : `${title} (${inJson})`;
  if (guard === undefined) return state;
  return `${state}${status === "advisory" ? ", and held (protected)" : ""}: ${guard}`;
}

/** Introduces a finding's `remedy`. */
export function remedyLabel(finding: Finding): string {
  const labels: Partial<Record<Status, string>> = {
    report: "To enforce",
    protected: "To lift",
    advisory: "Next step",
  };
  return labels[statusOf(finding)] ?? "What to do";
}

/** What some findings have in common: why they stay, and what to do about it. */
export interface Advice {
  /** Ends where `remedy` starts, and holds no text from the cluster. */
  readonly lead: string;
  readonly remedy: string | undefined;
  readonly tone: Tone;
}

/** The commonest first. `withState` is for findings whose section doesn't say what became of them. */
export function adviceFor(findings: readonly Finding[], withState: boolean): Advice[] {
  const keyOf = (finding: Finding): string =>
    `${withState ? stateText(finding) : ""} ${finding.remedy ?? ""}`;
  const groups = [...groupBy(findings, keyOf).values()].sort((a, b) => b.length - a.length);
  return groups.flatMap((members) => {
    const [first] = members;
    const { remedy } = first;
    const share = groups.length > 1 ? `${figure(members.length)} of them` : undefined;
    const { tone } = STATUSES[statusOf(first)];
    const label = remedyLabel(first);
    if (!withState)
      return remedy ? { lead: share ? `${label} (${share}): ` : `${label}: `, remedy, tone } : [];
    const state = share ? `${share}: ${stateText(first)}` : stateText(first);
    return { lead: capitalized(remedy ? `${state}. ${label}: ` : `${state}.`), remedy, tone };
  });
}
