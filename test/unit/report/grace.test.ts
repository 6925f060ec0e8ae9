import { describe, expect, it } from "vitest";
import { renderReport } from "../../../src/report/formats.ts";
import { CLAIM, DUE, FORECAST, IN_GRACE, ITEM, many, PLAIN, report } from "./fixtures.ts";

describe.each(["table", "markdown", "html", "junit"])("%s", (format) => {
  it.each([
    [
      "Dry run: nothing is due yet. 120 orphans will go after the grace period. That is over the limit (--max-deletes), so a sweep would be refused then.",
      { findings: many(120, IN_GRACE), warnings: [FORECAST] },
    ],
    ["Nothing is due yet. 1 orphan will go after the grace period.", { dryRun: false, findings: [IN_GRACE] }],
    ["Nothing was changed. 1 other orphan will go after the grace period.", { findings: [...DUE, IN_GRACE] }],
    [
      "1 orphan will go after the grace period, destroying the data of 1 volume for good.",
      { findings: [{ ...IN_GRACE, cascade: CLAIM.cascade }] },
    ],
  ])("says: %s", async (headline, fields) => {
    const text = await renderReport(format, report(fields), PLAIN);
    expect(text).toContain(headline);
    expect(text).not.toContain("Nothing to delete");
    expect(text.includes("over the limit")).toBe("warnings" in fields);
  });

  it("does not say that an item outside the cluster will go, since it can't be marked", async () => {
    const text = await renderReport(format, report({ findings: [{ ...IN_GRACE, object: ITEM }] }), PLAIN);
    expect(text).toContain("Nothing to delete, but 1 finding to review.");
    expect(text).not.toContain("will go");
  });
});
