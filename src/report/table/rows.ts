import type { Finding, Report } from "../../model/report.ts";
import { lossNote } from "../losses.ts";
import { userLines } from "../users.ts";
import { ageText, cascadeText, fullName, ownersText, shortName } from "../wording.ts";
import { alignColumns, mostlyFits } from "./columns.ts";
import type { Screen } from "./screen.ts";

export interface Row {
  readonly finding: Finding;
  /** Shown beneath the row. */
  readonly notes: readonly string[];
}

interface Column {
  readonly title: string;
  readonly cell: (finding: Finding, report: Report) => string;
}

const INDENT = 4;
const MOST_USERS = 3;
const NAMESPACE: Column = { title: "NAMESPACE", cell: ({ object }) => object.namespace ?? "" };
const OBJECT: Column = { title: "OBJECT", cell: ({ object }) => shortName(object) };
const AGE: Column = { title: "AGE", cell: ageText };
const OWNER: Column = { title: "OWNER", cell: ownersText };
const CASCADE: Column = { title: "TAKES ALONG", cell: ({ cascade }) => cascadeText(cascade) };

/** The first that fits is used. The owner and the cascade move beneath the row, and only the age is dropped. */
const LAYOUTS = [
  [NAMESPACE, OBJECT, AGE, OWNER, CASCADE],
  [NAMESPACE, OBJECT, AGE, OWNER],
  [NAMESPACE, OBJECT, OWNER],
  [NAMESPACE, OBJECT, AGE],
  [NAMESPACE, OBJECT],
];

export function printRows(screen: Screen, rows: readonly Row[], report: Report): void {
  const room = screen.width - INDENT;
  const used = (column: Column): boolean => rows.some(({ finding }) => column.cell(finding, report) !== "");
  const cellsOf = (columns: readonly Column[]): string[][] => [
    columns.map(({ title }) => title),
    ...rows.map(({ finding }) => columns.map(({ cell }) => cell(finding, report) || "-")),
  ];
  const columns = LAYOUTS.map((layout) => layout.filter(used)).find((layout) =>
    mostlyFits(cellsOf(layout), room),
  );
  const [head, ...lines] = columns === undefined ? [] : alignColumns(cellsOf(columns), room);

  if (head !== undefined) screen.raw(" ".repeat(INDENT) + screen.paint("faint", head));
  rows.forEach(({ finding, notes }, index) => {
    const line = lines[index];
    // A name that is too wide for its column gets the whole line, so that it can be read and copied.
    if (line === undefined) screen.text(fullName(finding.object), { indent: INDENT });
    else screen.raw(" ".repeat(INDENT) + line);
    const displaced = [CASCADE, OWNER]
      .filter((column) => line === undefined || !columns?.includes(column))
      .flatMap(({ title, cell }) => {
        const text = cell(finding, report);
        return text === "" ? [] : `${title.toLowerCase()}: ${text}`;
      });
    for (const note of [...displaced, ...notes])
      screen.text(note, { indent: INDENT + 2, bullet: "· ", ink: "faint" });
    for (const user of userLines(finding, MOST_USERS))
      screen.text(`used by ${user}`, { indent: INDENT + 2, bullet: "· " });
    const loss = lossNote(finding.cascade);
    if (loss !== undefined) screen.text(loss, { indent: INDENT + 2, bullet: "! ", ink: "danger" });
  });
}
