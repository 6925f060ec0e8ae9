import type { Finding, Report } from "../../model/report.ts";
import { evidenceText } from "../evidence.ts";
import { lossNote } from "../losses.ts";
import { stateLabel } from "../status.ts";
import { sizeText } from "../storage.ts";
import { userLines } from "../users.ts";
import { ageText, cascadeText, fullName, ownersText, shortName } from "../wording.ts";
import { alignColumns, mostlyFits } from "./columns.ts";
import type { Screen } from "./screen.ts";

export interface Row {
  readonly finding: Finding;
  /** Shown beneath the row. */
  readonly notes: readonly string[];
}

/** The columns that not every group needs. */
export interface Extras {
  readonly owners: "name" | "evidence" | undefined;
  readonly state: boolean;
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
const SIZE: Column = { title: "SIZE", cell: ({ storageBytes }) => sizeText(storageBytes) };
const STATE: Column = { title: "STATE", cell: stateLabel };
const EVIDENCE: Column = { title: "EVIDENCE", cell: (finding, { source }) => evidenceText(finding, source) };

/** The first that fits is used. What has no room moves beneath the row, and only the age is dropped. */
const LAYOUTS = [
  [NAMESPACE, OBJECT, SIZE, AGE, STATE, OWNER, CASCADE, EVIDENCE],
  [NAMESPACE, OBJECT, SIZE, AGE, STATE, OWNER, CASCADE],
  [NAMESPACE, OBJECT, SIZE, AGE, STATE, OWNER],
  [NAMESPACE, OBJECT, SIZE, STATE, OWNER],
  [NAMESPACE, OBJECT, SIZE, AGE],
  [NAMESPACE, OBJECT, SIZE],
  [NAMESPACE, OBJECT],
];

export function printRows(screen: Screen, rows: readonly Row[], report: Report, extras: Extras): void {
  const room = screen.width - INDENT;
  const unwanted = [
    extras.owners !== "name" && OWNER,
    extras.owners !== "evidence" && EVIDENCE,
    !extras.state && STATE,
  ];
  const used = (column: Column): boolean =>
    !unwanted.includes(column) && rows.some(({ finding }) => column.cell(finding, report) !== "");
  const movable = [SIZE, STATE, CASCADE, OWNER, EVIDENCE].filter(used);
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
    const displaced = movable
      .filter((column) => line === undefined || !columns?.includes(column))
      .flatMap((column) => {
        const text = column.cell(finding, report);
        return text === "" ? [] : column === EVIDENCE ? text : `${column.title.toLowerCase()}: ${text}`;
      });
    const handle = finding.volumeHandle === undefined ? [] : [`volumeHandle: ${finding.volumeHandle}`];
    for (const note of [...displaced, ...handle, ...notes])
      screen.text(note, { indent: INDENT + 2, bullet: "· ", ink: "faint" });
    for (const user of userLines(finding, MOST_USERS))
      screen.text(`used by ${user}`, { indent: INDENT + 2, bullet: "· " });
    const loss = lossNote(finding.cascade);
    if (loss !== undefined) screen.text(loss, { indent: INDENT + 2, bullet: "! ", ink: "danger" });
  });
}
