import { printable } from "../../model/text.ts";
import { clipped } from "../wording.ts";

const LONGEST_PROSE = 600;

/** Only a code span keeps text from GitHub's and GitLab's mentions, references, emoji and autolinks. */
export function code(text: string): string {
  const content = printable(text);
  if (content.trim() === "") return "";
  const longest = (content.match(/`+/g) ?? []).reduce((length, run) => Math.max(length, run.length), 0);
  const fence = "`".repeat(longest + 1);
  const padding = /^[` ]|[` ]$/.test(content) ? " " : "";
  return fence + padding + content + padding + fence;
}

export function prose(text: string | undefined): string {
  return code(clipped(text ?? "", LONGEST_PROSE));
}

export function tableRow(cells: readonly string[]): string {
  // A pipe ends a cell even within a code span. Parsers disagree about one that follows a backslash.
  const escaped = cells.map((cell) => cell.replaceAll("\\|", "\\x5c|").replaceAll("|", "\\|"));
  return `| ${escaped.join(" | ")} |`;
}
