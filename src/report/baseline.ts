import type { ClusterId, Finding, Report } from "../model/report.ts";
import { counted, listed } from "../model/text.ts";

interface Entry {
  readonly object: { readonly uid: string };
  readonly rule?: string;
}

/** An earlier report, whose findings are no news. */
export interface Baseline {
  readonly cluster: Pick<ClusterId, "uid">;
  readonly findings: readonly Entry[];
  readonly stuck: readonly Entry[];
}

/** It is applied to the finished report, so it can't change what is deleted. */
export function withBaseline(report: Report, baseline: Baseline | undefined): Report {
  if (baseline === undefined) return report;
  const uids = [baseline.cluster.uid, report.cluster.uid];
  const isOfAnother = !uids.includes(undefined) && uids[0] !== uids[1];
  return {
    ...report,
    findings: marked(report.findings, baseline.findings),
    stuck: marked(report.stuck, baseline.stuck),
    warnings: [...report.warnings, ...(isOfAnother ? ["The baseline is a report of another cluster."] : [])],
  };
}

function marked<T extends Entry>(entries: readonly T[], old: readonly Entry[]): T[] {
  const keyOf = ({ object, rule }: Entry): string => JSON.stringify([object.uid, rule]);
  const known = new Set(old.filter(({ object }) => object.uid !== "").map(keyOf));
  return entries.map((entry) => (known.has(keyOf(entry)) ? { ...entry, inBaseline: true } : entry));
}

/** What a real sweep did to an object, and a deletion that the server would refuse, are news. */
export function isListed({ inBaseline, outcome }: Finding, { dryRun }: Report): boolean {
  if (inBaseline !== true) return true;
  return dryRun ? outcome === "failed" || outcome === "blocked" : outcome !== "none";
}

export function baselineSentence(report: Report): string | undefined {
  const findings = report.findings.filter((finding) => !isListed(finding, report)).length;
  const stuck = report.stuck.filter(({ inBaseline }) => inBaseline).length;
  const counts = [
    findings > 0 && counted(findings, "finding"),
    stuck > 0 && counted(stuck, "stuck object"),
  ].flatMap((text) => text || []);
  return counts.length === 0 ? undefined : `In the baseline, and not listed: ${listed(counts, "and")}.`;
}
