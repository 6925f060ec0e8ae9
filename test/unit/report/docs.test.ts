import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { REASONS } from "../../../src/model/reasons.ts";
import { OUTCOMES } from "../../../src/model/report.ts";
import { REPORT_FORMATS } from "../../../src/report/formats.ts";

/** The cells of the table rows under a heading that start with a code. */
function rowsUnder(name, heading) {
  const page = readFileSync(new URL(`../../../docs/${name}`, import.meta.url), "utf8");
  const section = page.split(/^#+ /m).find((text) => text.startsWith(`${heading}\n`));
  return section.match(/^\| `.*/gm).map((row) =>
    row
      .split("|")
      .slice(1, -1)
      .map((cell) => cell.trim().replaceAll("`", "")),
  );
}

it("documents exactly the reason codes, with their meanings", () => {
  // A meaning starts with the words of the reports, and may go on to explain them.
  const documented = rowsUnder("safety.md", "Reasons and guards").map(([code, , meaning]) => [
    code,
    meaning.slice(0, REASONS[code]?.length),
  ]);
  expect(documented).toEqual(Object.entries(REASONS));
});

it.each([
  ["Outcomes", OUTCOMES],
  ["Formats", REPORT_FORMATS],
])("documents exactly the %s", (heading, names) => {
  expect(rowsUnder("reports.md", heading).map(([name]) => name)).toEqual(names);
});
