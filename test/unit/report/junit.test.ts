import { expect, it } from "vitest";
import { renderReport } from "../../../src/report/formats.ts";
import { ADVISORY, finding, HELD, LIMIT, PLAIN, report, TYPICAL, UNENFORCED, UNKNOWN } from "./fixtures.ts";
import { xmlElements } from "./parsers.ts";

const junit = async (data) => xmlElements(await renderReport("junit", data, PLAIN));
const named = (elements, name) => elements.filter((element) => element.name === name);

it.each([
  ["a planned deletion", "failure", finding()],
  ["an orphan of an unenforced rule", "failure", UNENFORCED],
  ["an orphan that a guard holds", "failure", HELD],
  ["a deleted orphan", "system-out", finding({ outcome: "deleted" })],
  ["a blocked deletion", "error", finding({ outcome: "blocked" })],
  ["an unknown owner", "error", UNKNOWN],
  ["an advisory finding", "skipped", ADVISORY],
  ["a kept orphan", "skipped", { ...HELD, reason: "kept" }],
])("reports %s as <%s>, with the evidence in its text", async (_, result, each) => {
  const element = (await junit(report({ findings: [each] }))).at(-1);
  expect(element.name).toBe(result);
  expect(element.parent.attributes.name).toContain(each.object.name);
  expect(element.text).toContain(each.owners[0].evidence);
});

it("skips a finding of a rule that counts as advisory until it is asked for", async () => {
  const resultWith = async (countsAsAdvisory) =>
    (
      await junit(
        report({ findings: [UNENFORCED], rules: [{ id: UNENFORCED.rule, on: true, countsAsAdvisory }] }),
      )
    ).at(-1).name;
  expect([await resultWith(true), await resultWith(undefined)]).toEqual(["skipped", "failure"]);
});

it("has totals that match its test cases", async () => {
  const elements = await junit({ ...TYPICAL, limitsExceeded: [LIMIT] });
  const counts = ["testcase", "failure", "error", "skipped"].map((name) => named(elements, name).length);
  const { tests, failures, errors, skipped } = named(elements, "testsuite")[0].attributes;
  expect([tests, failures, errors, skipped].map(Number)).toEqual(counts);
  expect(counts).toEqual([13, 7, 4, 2]);
});

it("has one passing test for a clean cluster", async () => {
  expect((await junit(report())).map(({ name }) => name)).toEqual([
    "testsuites",
    "testsuite",
    "testcase",
    "system-out",
  ]);
});

it("names apart two objects whose kinds differ only in their group", async () => {
  const twin = finding({ object: { ...finding().object, apiVersion: "example.com/v1" } });
  const cases = named(await junit(report({ findings: [finding(), twin] })), "testcase");
  expect(new Set(cases.map(({ attributes }) => attributes.name)).size).toBe(3);
});

it("numbers names that differ only in punctuation", async () => {
  const findings = ["a.b", "a-b"].map((name) => finding({ object: { ...finding().object, name } }));
  const cases = named(await junit(report({ findings })), "testcase");
  expect(cases.at(-1).attributes.name).toBe("ReplicaSet/a-b in shop (2)");
});
