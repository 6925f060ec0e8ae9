import type { OwnerState } from "../../model/report.ts";
import type { OwnershipGraph } from "../../model/views.ts";
import { diagramOf } from "./diagram.ts";

const BRACKETS: Readonly<Record<OwnerState, readonly [string, string]>> = {
  present: ["[", "]"],
  absent: ["{{", "}}"],
  unknown: ["([", "])"],
};
const ARROWS: Readonly<Record<OwnerState, string>> = { present: "-->", absent: "-.-x", unknown: "-.-o" };
const CLASSES = [
  "classDef absent stroke:#cf222e,stroke-dasharray:6 4",
  "classDef unknown stroke:#8250df,stroke-dasharray:2 3",
  "classDef focus stroke-width:4px",
];

/**
 * Mermaid reads HTML, Markdown, icons, maths and directives within a label. Beyond punctuation, that
 * takes in what starts a list or a link, and the word `direction`, which swallows its whole line.
 */
const MEANINGFUL = /[^\p{L}\p{N} ,./()-]|^[ -]|(?<=^\d+)[.)]|(?<=www)\.|(?<=direction) /giu;
/**
 * Mermaid looks for formulas, icons, `\n` and its own placeholders after it has decoded entities,
 * so these get a visible escape.
 */
const FOUND_LATE = /(?<=\$)\$|:(?=fa-)|\\(?=n)|(?<=\ufb02)°|¶(?=ß)/g;

function label(lines: readonly string[]): string {
  const escaped = lines.map((line) =>
    line
      .replace(FOUND_LATE, (character) => `\\x${character.charCodeAt(0).toString(16)}`)
      .replace(MEANINGFUL, (character) => `#${character.codePointAt(0) ?? 0};`),
  );
  return `"${escaped.join("<br>")}"`;
}

export function renderMermaid(graph: OwnershipGraph): string {
  const { caption, boxes, arrows, uses } = diagramOf(graph);
  const statements = [
    `caption>${label(caption)}]`,
    ...boxes.flatMap(({ id, lines, state, focus }) => [
      id + BRACKETS[state][0] + label(lines) + BRACKETS[state][1],
      ...(state === "present" ? [] : [`class ${id} ${state}`]),
      ...(focus ? [`class ${id} focus`] : []),
    ]),
    ...arrows.map(
      ({ from, to, label: text, state }) => `${from} ${ARROWS[state]}${text && `|${label([text])}|`} ${to}`,
    ),
    ...uses.map(({ from, to, label: text }) => `${from} ==>|${label([text])}| ${to}`),
    ...CLASSES,
  ];
  return `flowchart LR\n${statements.map((statement) => `  ${statement}\n`).join("")}`;
}
