import type { Report, StuckReport } from "../model/report.ts";
import { counted } from "../model/text.ts";
import { groupBy } from "./grouping.ts";
import { elapsedText, fullName, terse } from "./wording.ts";

/** Objects that wait for the same thing. */
export interface StuckGroup {
  readonly cause: string;
  /** The longest stuck first. */
  readonly members: readonly StuckReport[];
}

export function listedStuck({ stuck }: Report): StuckReport[] {
  return stuck.filter(({ inBaseline }) => !inBaseline);
}

export function stuckTitle(report: Report): string {
  return `Stuck in deletion: ${counted(listedStuck(report).length, "object")}`;
}

export function stuckCause({ message }: StuckReport): string {
  return terse(message);
}

/** Namespaces first, since a stuck one takes no new objects. Then the causes that hold the most. */
export function stuckGroups(report: Report): StuckGroup[] {
  const isNamespace = ({ object }: StuckReport): number => Number(object.kind === "Namespace");
  const oldestFirst = listedStuck(report).toSorted((a, b) => Date.parse(a.since) - Date.parse(b.since));
  return [...groupBy(oldestFirst, stuckCause)]
    .sort(([, a], [, b]) => isNamespace(b[0]) - isNamespace(a[0]) || b.length - a.length)
    .map(([cause, members]) => ({ cause, members }));
}

/** Such as `Namespace/shop, for 3d`. */
export function stuckName({ object, since }: StuckReport, { startedAt }: Report): string {
  const elapsed = elapsedText(since, startedAt);
  return fullName(object) + (elapsed && `, for ${elapsed}`);
}
