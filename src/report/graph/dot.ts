import type { OwnerState } from "../../model/report.ts";
import type { OwnershipGraph } from "../../model/views.ts";
import { diagramOf } from "./diagram.ts";

const LINES: Readonly<Record<OwnerState, string>> = {
  present: 'style=solid, color="#57606a"',
  absent: 'style=dashed, color="#cf222e"',
  unknown: 'style=dotted, color="#8250df"',
};
const USE = 'style=bold, color="#0969da", fontcolor="#0969da", arrowhead=empty';
const SHAPES: Readonly<Record<OwnerState, string>> = {
  present: "box",
  absent: "octagon",
  unknown: "ellipse",
};

/** Graphviz expands backslash sequences and HTML entities in a label. */
function label(lines: readonly string[]): string {
  const escaped = lines.map((line) => line.replace(/["\\]/g, "\\$&").replaceAll("&", "&amp;"));
  return `label=${escaped.map((line, index) => `"${index === 0 ? "" : "\\n"}${line}"`).join(" + ")}`;
}

export function renderDot(graph: OwnershipGraph): string {
  const { caption, boxes, arrows, uses } = diagramOf(graph);
  const statements = [
    `graph [rankdir=LR, labelloc=t, fontname=Helvetica, ${label(caption)}]`,
    "node [fontname=Helvetica, fontsize=11]",
    "edge [fontname=Helvetica, fontsize=10]",
    ...boxes.map(
      ({ id, lines, state, focus }) =>
        `${id} [${label(lines)}, shape=${SHAPES[state]}, ${LINES[state]}${focus ? ", penwidth=3" : ""}]`,
    ),
    ...arrows.map(
      ({ from, to, label: text, state }) =>
        `${from} -> ${to} [${LINES[state]}${text && `, ${label([text])}`}]`,
    ),
    ...uses.map(({ from, to, label: text }) => `${from} -> ${to} [${USE}, ${label([text])}]`),
  ];
  return `digraph ownership {\n${statements.map((statement) => `  ${statement};\n`).join("")}}\n`;
}
