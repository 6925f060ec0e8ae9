import type { Reason } from "../../model/reasons.ts";
import type { Finding, Report, RuleReport } from "../../model/report.ts";
import type { FailCondition } from "../../rules/config/settings.ts";
import { isLaterPreset } from "../../rules/presets/first-release.ts";
import { isAskedFor, isMuted, type RuleSet, type RuleStatus } from "../../rules/rule-set.ts";
import type { Setup } from "../setup.ts";

const MEANT_TO_STAY: ReadonlySet<Reason> = new Set(["keep-if", "owned-elsewhere"]);

export function conditionsHolding(
  report: Report,
  { settings, rules }: Pick<Setup, "settings" | "rules">,
): FailCondition[] {
  const news = report.findings.filter(({ inBaseline }) => !inBaseline);
  const holding = new Set(news.flatMap((finding) => conditionsOf(finding, rules)));
  const oldUnknowns = report.findings.filter(
    ({ inBaseline, decision }) => inBaseline && decision === "unknown",
  );
  const hasNewUnknowns = ({ id, unknown }: RuleReport): boolean =>
    unknown > oldUnknowns.filter(({ rule }) => rule === id).length;
  // A check that could not look must not pass for one that found nothing.
  if (report.gaps.some(({ rule }) => isUsers(rules.get(rule ?? "")))) holding.add("orphans");
  if (report.rules.some((rule) => isPromoted(rules.get(rule.id)) && hasNewUnknowns(rule)))
    holding.add("unknown");
  if (!report.complete) holding.add("incomplete");
  if (report.stuck.some(({ inBaseline }) => !inBaseline)) holding.add("stuck");
  return (settings.failOn ?? []).filter((condition) => holding.has(condition));
}

function conditionsOf(finding: Finding, rules: RuleSet): FailCondition[] {
  const { decision, reason, outcome, advisory, owners } = finding;
  if (reason === "kept") return [];
  if (advisory) return decision === "unknown" ? ["advisory", "unknown"] : ["advisory"];
  const muted = owners.filter(({ rule }) => isMuted(rules.get(rule)));
  const others = owners.filter((owner) => !muted.includes(owner));
  const isOwned = others.some(({ state }) => state === "present");
  const isOthersDoubt = decision === "unknown" && !isMuted(rules.get(finding.rule));
  if (muted.length > 0 && (others.length === 0 || (isOwned && !isOthersDoubt))) return ["advisory"];
  if (decision !== "unknown")
    return MEANT_TO_STAY.has(reason) || outcome === "deleted" || outcome === "gone" ? [] : ["orphans"];
  // Without the muted rule's doubt it is another rule's orphan.
  const isMutedDoubt = !isOthersDoubt || muted.some(({ state }) => state === "unknown");
  if (isMutedDoubt && others.every(({ state }) => state === "absent")) return ["orphans"];
  const isOwn = [finding, ...owners].some(({ rule }) => isUsers(rules.get(rule)));
  return isOwn ? ["unknown", "orphans"] : ["unknown"];
}

function isUsers(status: RuleStatus | undefined): boolean {
  return status?.rule?.origin === "config";
}

/** Under `--enable` its unknowns count, although a warning stands in for their findings. */
function isPromoted(status: RuleStatus | undefined): boolean {
  return status?.action === "report" && isLaterPreset(status.rule) && isAskedFor(status);
}
