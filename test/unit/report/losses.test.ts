import { describe, expect, it } from "vitest";
import { renderReport } from "../../../src/report/formats.ts";
import { CLAIM, DUE, finding, HELD, ITEM, many, notSeen, PLAIN, report, withOutcome } from "./fixtures.ts";

const RESTORE = "kgc restore /backups/run";
const ofKind = (kind) => finding({ object: { ...CLAIM.object, kind } });

describe.each(["table", "markdown", "html", "junit"])("%s", (format) => {
  const render = async (more) => (await renderReport(format, report(more), PLAIN)).replaceAll("&#39;", "'");
  const swept = (findings, more = {}) =>
    render({
      dryRun: false,
      findings: withOutcome("deleted", undefined, findings),
      restoreCommand: RESTORE,
      ...more,
    });

  it("shows in a plan the data that can't come back, however much else goes", async () => {
    const text = await render({ findings: [...many(3000), CLAIM] });
    expect(text).toContain("A sweep would destroy the data of 1 volume, which no backup can bring back.");
    expect(text).toMatch(
      /Data that can't come back[^]{1,30}PersistentVolume\/pv-cart, with PersistentVolumeClaim\/cart-data/,
    );
  });

  it("counts once a volume that two cascades hold", async () => {
    const text = await render({ dryRun: false, findings: [CLAIM, finding({ cascade: CLAIM.cascade })] });
    expect(text).toContain("This destroys the data of 1 volume,");
  });

  it.each([
    ["held", { ...HELD, cascade: CLAIM.cascade }],
    ["skipped", { ...CLAIM, outcome: "skipped" }],
  ])("says what deleting a %s claim would cost, and reports no loss", async (_, claim) => {
    const text = await render({ dryRun: false, findings: [claim] });
    expect(text).toMatch(/deleting it destroys the data of 1 volume for good: pv-cart/i);
    expect(text).not.toMatch(/Data that can't come back|no backup can/);
  });

  it("takes a volume that two cascades hold for no second one", async () => {
    expect(await swept([CLAIM, finding({ cascade: CLAIM.cascade })])).not.toContain("without its claim");
  });

  it("promises the whole undo where all was saved", async () => {
    const text = await swept(DUE, { warnings: ["Something else."] });
    expect(text).toMatch(/To undo( this sweep|:)/);
    expect(text).not.toContain("Not saved");
  });

  it.each([
    ["a volume's data", [CLAIM], [], "the data of 1 volume (pv-cart), which can't come back"],
    ["a snapshot", [ofKind("VolumeSnapshot")], [], "volume snapshots, which a restore skips"],
    [
      "snapshots that went along",
      [finding({ cascade: { count: 2, kinds: { VolumeSnapshot: 2 } } })],
      [],
      "volume snapshots",
    ],
    ["a lone volume's data", [ofKind("PersistentVolume")], [], "went without its claim"],
    ["an item outside the cluster", [finding({ object: ITEM })], [], "1 item outside the cluster"],
    [
      "a kind that was not seen",
      DUE,
      [notSeen("secrets, a.example.com")],
      "could not see: secrets, a.example.com",
    ],
  ])("says beside the command that it lacks %s", async (_, findings, warnings, unsaved) => {
    const text = await swept(findings, { warnings });
    const at = text.indexOf(RESTORE);
    const beside = text.slice(Math.max(0, at - 150), at + 200);
    expect(beside).toContain("Not saved:");
    expect(beside).toContain(unsaved);
    expect(text).not.toMatch(/Backed up\.|To undo( this sweep|:)/);
  });
});
