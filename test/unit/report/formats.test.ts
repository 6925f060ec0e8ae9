import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { printable } from "../../../src/model/text.ts";
import { EXPLANATION_FORMATS, renderExplanation } from "../../../src/report/explanation.ts";
import { renderReport, REPORT_FORMATS } from "../../../src/report/formats.ts";
import { GRAPH_FORMATS, renderGraph } from "../../../src/report/graph/formats.ts";
import { renderMetrics } from "../../../src/report/metrics.ts";
import {
  finding,
  GAP,
  HOSTILE,
  many,
  object,
  PLAIN,
  report,
  saturated,
  TYPICAL,
  UNKNOWN,
} from "./fixtures.ts";
import { markdownTokens, UNPRINTABLE, xmlElements } from "./parsers.ts";

describe.each(["table", "markdown", "html", "junit"])("%s", (format) => {
  it("is an all-clear when everything was seen and nothing found", async () => {
    expect(await renderReport(format, report(), PLAIN)).toContain("No orphans found.");
  });

  it.each([
    ["a gap", { gaps: [GAP] }, "Incomplete: 1 thing"],
    ["an incomplete scan", { complete: false }, "Incomplete"],
    ["an unknown owner", { findings: [UNKNOWN] }, "1 object could not be judged"],
    ["a dump", { source: "dump" }, "absent from the dump"],
    ["a signal", { stopped: "signal" }, "Stopped by a signal"],
  ])("is no all-clear with %s", async (_, fields, caveat) => {
    const text = await renderReport(format, report(fields), PLAIN);
    expect(text).toContain(caveat);
    expect(text).not.toMatch(/No orphans|errors="0"/);
  });

  it("does not call an owner gone on the word of a dump", async () => {
    const text = await renderReport(format, report({ source: "dump", findings: [finding()] }), PLAIN);
    expect(text).toContain("ReplicaSets whose Deployment is absent from the dump");
    expect(text).toContain("Deployment web was not found in the dump");
    expect(text).not.toContain("is gone");
  });

  it("says in its headline that a mark or a finalizer could not be written", async () => {
    const changes = [{ ...TYPICAL.changes[0], outcome: "blocked" }];
    const text = await renderReport(format, report({ dryRun: false, changes }), PLAIN);
    expect(text).toContain("No orphans found. 1 other change did not succeed.");
  });

  it("marks advisory findings", async () => {
    expect(await renderReport(format, TYPICAL, PLAIN)).toContain("Advisory, never deleted");
  });
});

describe.each(HOSTILE.map((text) => [printable(text), text]))("hostile text %s", (_, text) => {
  const hostile = saturated(text);
  const harmless = saturated("harmless");

  it("puts no control or invisible character in any output", async () => {
    for (const style of [PLAIN, { width: 60, color: false }]) {
      const outputs = await Promise.all([
        ...REPORT_FORMATS.map((format) => renderReport(format, hostile.report, style)),
        ...EXPLANATION_FORMATS.map((format) => renderExplanation(format, hostile.explanation, style)),
        ...GRAPH_FORMATS.map((format) => renderGraph(format, hostile.graph, style)),
        renderMetrics(hostile.report, { exitCode: 0, finishedAtMs: 0 }),
      ]);
      for (const output of outputs) expect(output).not.toMatch(UNPRINTABLE);
    }
  });

  it("starts no line of its own in a log", async () => {
    const lines = async (data) => (await renderReport("table", data, PLAIN)).split("\n").length;
    expect(await lines(hostile.report)).toBe(await lines(harmless.report));
  });

  it("survives JSON and YAML unchanged", async () => {
    expect(JSON.parse(await renderReport("json", hostile.report, PLAIN))).toEqual(hostile.report);
    expect(parse(await renderReport("yaml", hostile.report, PLAIN))).toEqual(hostile.report);
  });

  it("stays inside code spans in Markdown", async () => {
    const tokens = async (data) => markdownTokens(await renderReport("markdown", data, PLAIN));
    const outside = (list) =>
      list.map(({ type, content }) => (type === "code_inline" ? type : `${type} ${content}`));
    const found = await tokens(hostile.report);
    expect(outside(found)).toEqual(outside(await tokens(harmless.report)));
    expect(found.map(({ content }) => content)).toContain(printable(text));
  });

  it("adds no element or attribute to JUnit", async () => {
    const elements = async (data) => xmlElements(await renderReport("junit", data, PLAIN));
    const shape = (list) => list.map(({ name, attributes }) => [name, Object.keys(attributes)]);
    const found = await elements(hostile.report);
    expect(shape(found)).toEqual(shape(await elements(harmless.report)));
    const shown = printable(text).replace("\ufffe\uffff", "\\u{fffe}\\u{ffff}");
    expect(found.map(({ attributes }) => attributes.classname)).toContain(shown);
  });
});

it("writes YAML that versions 1.1 and 1.2 read alike, whatever the strings", async () => {
  const lookalikes = [
    "no",
    "y",
    "On",
    "null",
    "~",
    "1e3",
    "0o7",
    "012",
    "1_000",
    "1:30",
    "2026-03-01",
    "<<",
    "=",
    "",
    "a: b",
    "a #b",
    "a ",
  ];
  const random = fc.sample(fc.oneof(fc.string({ unit: "binary" }), fc.string()), { numRuns: 500, seed: 1 });
  const data = report({ warnings: [...lookalikes, ...random] });
  const text = await renderReport("yaml", data, PLAIN);
  for (const version of ["1.1", "1.2"]) expect(parse(text, { version })).toEqual(data);
});

it("writes YAML without aliases or unset fields", async () => {
  const text = await renderReport("yaml", report({ findings: [UNKNOWN, UNKNOWN], backup: undefined }), PLAIN);
  expect(text).not.toMatch(/[&*]a\d|backup/);
});

it.each(REPORT_FORMATS)("%s gives the whole name of what it deleted, however long", async (format) => {
  const name = "long-".repeat(400);
  const findings = [...many(20), finding({ object: object("External", "shop", name) })];
  const deleted = findings.map((each) => ({ ...each, outcome: "deleted" }));
  const text = await renderReport(format, report({ dryRun: false, findings: deleted }), PLAIN);
  expect(text).toMatch(new RegExp(`(External/|name"?: "?)${name}`));
});
