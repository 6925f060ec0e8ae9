import { describe, expect, it } from "vitest";
import { evidenceText } from "../../../src/report/evidence.ts";
import { renderExplanation } from "../../../src/report/explanation.ts";
import { renderReport } from "../../../src/report/formats.ts";
import { sizeText } from "../../../src/report/storage.ts";
import {
  ADVISORY,
  DUE,
  finding,
  GIB,
  many,
  object,
  owner,
  PLAIN,
  RELEASED_VOLUME,
  report,
  saturated,
  SET_CLAIMS,
  stuck,
  UNENFORCED,
  UNKNOWN,
  WEBHOOK,
  withOutcome,
} from "./fixtures.ts";

const table = (fields, width = undefined) => renderReport("table", report(fields), { width, color: false });
const rule = (id, on) => ({ id, on, why: on ? undefined : "disabled", owned: 0, orphaned: 0, unknown: 0 });

describe.each(["table", "markdown", "html", "junit"])("%s", (format) => {
  /** Without the marks that only set text apart. */
  const render = async (fields) =>
    (await renderReport(format, report(fields), PLAIN)).replace(/`|<\/?code>/g, "");

  it("heads one rule's findings as one leak, with its size, whatever holds each", async () => {
    const text = await render({ findings: SET_CLAIMS });
    expect(text).toContain("Claims of a deleted StatefulSet: 2, 200 GiB");
    expect(text).toContain("The orphans hold 200 GiB of storage.");
    expect(text).toMatch(/Held \(protected\): too young[^]*To lift: wait, or lower --min-age/);
    expect(text).toMatch(/Held \(protected\): a protected kind[^]*To lift: --allow-kinds/);
  });

  it("puts what goes first, then what breaks things, then the largest storage", async () => {
    const findings = [ADVISORY, UNENFORCED, RELEASED_VOLUME, ...SET_CLAIMS, WEBHOOK, DUE[0]];
    const text = await render({ findings });
    const places = ["web-5d4f8c7b9", "/policy", "data-shop-db-0", "/pv-old", "elastic-http", "/old-cert"].map(
      (name) => text.indexOf(name),
    );
    expect(places).not.toContain(-1);
    expect(places).toEqual(places.toSorted((a, b) => a - b));
  });

  it("gives a volume's capacity, its handle and its next step", async () => {
    const text = await render({ findings: [RELEASED_VOLUME] });
    for (const phrase of ["50 GiB", "vol-0abc", "Next step: Delete the disk."])
      expect(text).toContain(phrase);
    expect(text).not.toContain("To lift");
  });

  it("gives the evidence in words", async () => {
    expect(await render({ findings: [finding()] })).toContain("Deployment web was not found");
  });

  it.each([
    ["planned", DUE[0]],
    ["report", UNENFORCED],
    ["protected", SET_CLAIMS[0]],
  ])("shows JSON's word %s beside its own", async (word, each) => {
    expect(await render({ findings: [each] })).toContain(`(${word})`);
  });

  it("does not head an unknown with its rule's claim", async () => {
    const text = await render({ findings: [{ ...UNKNOWN, rule: "x", ruleDescription: "Leaked things." }] });
    expect(text).toContain("The owner could not be read: 1");
    expect(text).toContain("503 ServiceUnavailable");
    expect(text).not.toContain("Leaked things");
  });

  it("says that a rule's heading rests on a dump", async () => {
    expect(await render({ source: "dump", findings: SET_CLAIMS })).toContain(
      "Claims of a deleted StatefulSet, going by the dump: 2, 200 GiB",
    );
  });

  it("is no all-clear beside what is stuck, and names the cause", async () => {
    const text = await render({
      stuck: [stuck("Namespace", undefined, "old", "it waits for ConfigMap old/a")],
    });
    expect(text).toContain("No orphans found, but 1 object is stuck in deletion.");
    expect(text).toMatch(/Namespace\/old[^]*it waits for ConfigMap old\/a/);
    expect(await render({ findings: DUE, stuck: [stuck("Pod", "a", "b", "c")] })).toContain(
      "Nothing was changed. 1 object is stuck in deletion.",
    );
  });

  it("names what was not looked for, a whole preset by its name", async () => {
    const rules = [rule("flux.a", false), rule("flux.b", false), rule("helm.a", true), rule("helm.b", false)];
    const text = await render({ rules });
    expect(text).toContain("Not looked for: flux, helm.b (");
    expect(text).toContain("No orphans found.");
    expect(await render({ rules: [rule("helm.a", true)] })).not.toContain("Not looked for");
  });
});

it("keeps raw requests out of the table", async () => {
  const unknown = { ...UNKNOWN, message: `Trainer ml/nightly: ${UNKNOWN.owners[0].evidence}` };
  const text = await table({ findings: [...DUE, ...SET_CLAIMS, unknown] });
  expect(text).toContain("Trainer ml/nightly: 503 ServiceUnavailable");
  expect(text).not.toContain("GET ");
});

it("keeps the request that failed where it is not the owner's own", async () => {
  const message = "Trainer ml/nightly: its UID may be alive elsewhere: GET /apis/x/v1/widgets: 500";
  expect(await table({ findings: [{ ...UNKNOWN, message }] })).toContain(message);
});

it("says in each row what holds it, where the rows of a leak differ", async () => {
  expect(await table({ findings: SET_CLAIMS })).toMatch(
    /db-0 +100 GiB .*held: a protected kind\n.*db-1 +100 GiB .*held: too young\n/,
  );
});

it("samples the largest of a long list", async () => {
  const findings = many(40, SET_CLAIMS[0]).map((each, n) => ({ ...each, storageBytes: n * GIB }));
  expect((await table({ findings })).match(/job-\d+/g)).toEqual([39, 38, 37, 36, 35].map((n) => `job-${n}`));
});

it("counts a disk that two findings hold once in a heading", async () => {
  const twice = report({ findings: SET_CLAIMS });
  const text = await table({ ...twice, summary: { ...twice.summary, storageBytes: 100 * GIB } });
  expect(text).toContain("StatefulSet: 2, 100 GiB");
});

it("does not say that deleted orphans still hold storage", async () => {
  const findings = withOutcome("deleted", undefined, [finding({ storageBytes: GIB })]);
  expect(await table({ dryRun: false, findings })).toContain("held 1 GiB of storage before this sweep.");
});

it("gives 500 objects that wait for one cause a few lines, after their Namespace", async () => {
  const waiting = Array.from({ length: 500 }, (_, n) => stuck("Widget", "old", `w${n}`, "it waits for x/y"));
  const text = await table({
    stuck: [...waiting, stuck("Namespace", undefined, "old", "it waits for Widgets")],
  });
  expect(text).toMatch(/501 objects\n {2}Namespace\/old, for 2d\n[^]*and 497 more: 497 Widgets/);
  expect(text.split("x/y")).toHaveLength(2);
  expect(text.split("\n").length).toBeLessThan(20);
});

it("explains what is wrong, the size, the next step and what a deletion waits for", async () => {
  const explanation = {
    ...saturated("x").explanation,
    finding: RELEASED_VOLUME,
    stuck: stuck("PersistentVolume", undefined, "pv-old", "it waits for x/y"),
  };
  expect(await renderExplanation("table", explanation, PLAIN)).toContain(
    "Finding: Volumes whose claim is gone\n  Storage: 50 GiB\n  volumeHandle: vol-0abc\n  Next step: Delete the disk.\n\n" +
      "Stuck in deletion since 2026-02-27T11:00:00Z\n  it waits for x/y\n",
  );
});

it.each([
  ["Secrets whose Environment is gone", DUE.slice(2)],
  ["Objects whose owner is gone", DUE.slice(0, 2)],
  [
    "ReplicaSets that no App claims",
    [finding({ owners: [owner("App", "shop", "", { evidence: "x, none claims it" })] })],
  ],
])("heads a rule that has no description by its owners: %s", async (title, findings) => {
  expect(await table({ findings })).toContain(`${title}: ${findings.length} (rule`);
});

it.each([
  ["no StatefulSet shop-db or db was found; Helm release shop has no record", SET_CLAIMS[0].owners],
  [
    "no Service a (or 2 other names) was found",
    ["a", "b", "c"].map((name) => owner("Service", "shop", name)),
  ],
  [
    "no Pod (or 3 other kinds) matches app=web",
    ["Pod", "Deployment", "Job", "CronJob"].map((kind) => owner(kind, "shop", "", { selector: "app=web" })),
  ],
  [
    "Role a in ops was not found; Job b is present",
    [owner("Role", "ops", "a"), owner("Job", "shop", "b", { state: "present" })],
  ],
])("puts several owners in few words: %s", (words, owners) => {
  expect(evidenceText(finding({ object: object("Secret", "shop", "x"), owners }), "cluster")).toBe(words);
});

it("writes sizes in binary units", () => {
  expect([0, 1023, 1024, 1e9, GIB - 1, 200 * GIB, 1536 * GIB].map(sizeText).join()).toBe(
    "0 B,1023 B,1 KiB,953.7 MiB,1 GiB,200 GiB,1.5 TiB",
  );
});
