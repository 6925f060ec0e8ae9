import { type Decision, type Finding, OUTCOMES, type Report } from "../model/report.ts";
import { compareText, printable } from "../model/text.ts";
import { inGrace, LIMITS, limitsAfterGrace } from "./grace.ts";
import { groupBy } from "./grouping.ts";

export interface RunEnd {
  readonly exitCode: number;
  readonly finishedAtMs: number;
}

type Sample = readonly [labels: Readonly<Record<string, string>>, value: number];

const DECISIONS: readonly Decision[] = ["delete", "report", "protected", "unknown"];
/** 3 is a `--fail-on` condition: the sweep itself did what it planned. */
const SUCCESSES = [0, 3];
const MOST_RULES = 100;

/**
 * A POST to a Pushgateway replaces only the families that it holds. So the time of the last success
 * outlives a failure by being left out, and every other family always has a sample.
 */
export function renderMetrics(report: Report | undefined, { exitCode, finishedAtMs }: RunEnd): string {
  const finishedAt = finishedAtMs / 1000;
  const summary = report?.summary;
  const exceeded = new Set(report?.limitsExceeded.map(({ limit }) => limit));
  const exceededLater = new Set(report && limitsAfterGrace(report));
  return [
    gauge("last_run_timestamp_seconds", "When the last sweep ended.", finishedAt),
    SUCCESSES.includes(exitCode)
      ? gauge("last_success_timestamp_seconds", "When a sweep last ended with exit code 0 or 3.", finishedAt)
      : "",
    gauge("exit_code", "The last sweep's exit code. 4 is a refusal by a limit.", exitCode),
    gauge(
      "report_available",
      "0 if the last sweep failed before it had a report, and so its figures are all 0.",
      report !== undefined,
    ),
    gauge("dry_run", "1 if the last sweep was a dry run.", report?.dryRun),
    gauge("complete", "1 if the last sweep had no gap.", report?.complete),
    gauge("duration_seconds", "How long the last sweep took.", report?.durationSeconds),
    gauge("scanned_objects", "Objects that the last sweep scanned.", summary?.scanned),
    gauge(
      "cascade_objects",
      "Objects that go along with those due for deletion in the last sweep.",
      summary?.cascade,
    ),
    gauge("orphaned_storage_bytes", "The storage that the last sweep's orphans held.", summary?.storageBytes),
    gauge("stuck_objects", "Objects that the last sweep found stuck in deletion.", report?.stuck.length),
    gauge("gaps", "Things that the last sweep could not see.", report?.gaps.length),
    family(
      "findings",
      "The last sweep's findings, by decision.",
      DECISIONS.map((decision) => [{ decision }, summary?.[decision] ?? 0]),
    ),
    family(
      "rule_findings",
      "The last sweep's findings, by rule and decision.",
      byRule(report?.findings ?? []),
    ),
    family(
      "outcomes",
      "The last sweep's findings, by outcome.",
      OUTCOMES.map((outcome) => [{ outcome }, summary?.outcomes[outcome] ?? 0]),
    ),
    family(
      "limit_exceeded",
      "1 if the last sweep, dry run or not, was over this limit.",
      LIMITS.map((limit) => [{ limit }, Number(exceeded.has(limit))]),
    ),
    gauge(
      "orphans_in_grace",
      "Orphans that only their grace period holds.",
      report && inGrace(report).length,
    ),
    family(
      "limit_exceeded_after_grace",
      "1 if the orphans in their grace period, with those that are due, are over this limit.",
      LIMITS.map((limit) => [{ limit }, Number(exceededLater.has(limit))]),
    ),
  ].join("");
}

function byRule(findings: readonly Finding[]): Sample[] {
  const labelOf = ({ rule }: Finding): string => printable(rule);
  const found = [...new Set(findings.map(labelOf))].sort(compareText);
  // `owner-refs` is always there, so that the family is never empty.
  const named = new Set([...new Set(["owner-refs", ...found])].slice(0, MOST_RULES));
  const groups = groupBy(findings, (finding) => (named.has(labelOf(finding)) ? labelOf(finding) : "(other)"));
  return [...new Set([...named, ...groups.keys()])].flatMap((rule) =>
    DECISIONS.map((decision): Sample => {
      const count = groups.get(rule)?.filter((finding) => finding.decision === decision).length;
      return [{ rule, decision }, count ?? 0];
    }),
  );
}

function gauge(name: string, help: string, value: number | boolean | undefined): string {
  return family(name, help, [[{}, Number(value ?? 0)]]);
}

function family(name: string, help: string, samples: readonly Sample[]): string {
  const lines = samples.map(([labels, value]) => {
    const pairs = Object.entries(labels).map(([key, text]) => `${key}="${text.replace(/["\\]/g, "\\$&")}"`);
    return `kgc_${name}${pairs.length > 0 ? `{${pairs.join(",")}}` : ""} ${value}\n`;
  });
  return `# HELP kgc_${name} ${help}\n# TYPE kgc_${name} gauge\n${lines.join("")}`;
}
