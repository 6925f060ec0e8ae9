import type { ExceededLimit, Finding, Report } from "../model/report.ts";
import { counted } from "../model/text.ts";
import { dataOf, volumesOf } from "./losses.ts";
import { isExternal } from "./wording.ts";

export const LIMITS: readonly ExceededLimit["limit"][] = ["max-deletes", "max-cascade"];

/** Starts the engine's warning, which names each limit. `limitsExceeded` is only for what is due now. */
const FORECAST = "After their grace period";

/** The orphans that only time holds. An item outside the cluster can't be marked, so it never comes due. */
export function inGrace({ findings }: Report): Finding[] {
  return findings.filter(({ reason, object }) => reason === "grace" && !isExternal(object));
}

export function limitsAfterGrace({ warnings }: Report): ExceededLimit["limit"][] {
  const forecasts = warnings.filter((warning) => warning.startsWith(FORECAST));
  return LIMITS.filter((limit) => forecasts.some((warning) => warning.includes(`--${limit}`)));
}

/** For a headline, so it holds no text from the cluster. */
export function graceSentence(report: Report): string | undefined {
  const waiting = inGrace(report);
  if (waiting.length === 0) return undefined;
  const volumes = volumesOf(waiting);
  const loss = volumes.length === 0 ? "" : `, destroying ${dataOf(volumes)} for good`;
  const limits = limitsAfterGrace(report).map((limit) => `--${limit}`);
  const refusal =
    limits.length === 0
      ? ""
      : ` That is over the limit (${limits.join(", ")}), so a sweep would be refused then.`;
  const others = report.summary.delete > 0 ? "other " : "";
  return `${counted(waiting.length, `${others}orphan`)} will go after the grace period${loss}.${refusal}`;
}
