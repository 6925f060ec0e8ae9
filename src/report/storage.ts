import type { Finding, Report } from "../model/report.ts";

const UNITS = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];

/** Such as `200 GiB` or `1.5 TiB`: binary units, as claims are written. Empty for no size. */
export function sizeText(bytes: number | undefined): string {
  if (bytes === undefined) return "";
  const rounded = (power: number): number => Math.round((bytes / 1024 ** power) * 10) / 10;
  const power = UNITS.findIndex((_, index) => rounded(index) < 1024 || index === UNITS.length - 1);
  return `${rounded(power)} ${UNITS[power] ?? ""}`;
}

/** What the orphans among them hold. Two cascades can hold one disk, which only the summary counts once. */
export function storageOf(findings: readonly Finding[], { summary }: Report): number {
  const sum = findings
    .filter(({ decision, reason }) => decision !== "unknown" && reason !== "owned-elsewhere")
    .reduce((total, { storageBytes = 0 }) => total + storageBytes, 0);
  return Math.min(sum, summary.storageBytes);
}

/** Follows a count: `, 200 GiB`, or nothing. */
export function andStorage(findings: readonly Finding[], report: Report): string {
  const bytes = storageOf(findings, report);
  return bytes > 0 ? `, ${sizeText(bytes)}` : "";
}

export function storageSentence({ summary: { storageBytes, outcomes } }: Report): string | undefined {
  if (storageBytes === 0) return undefined;
  const size = sizeText(storageBytes);
  return outcomes.deleted + outcomes.terminating + outcomes.gone > 0
    ? `The orphans held ${size} of storage before this sweep.`
    : `The orphans hold ${size} of storage.`;
}
