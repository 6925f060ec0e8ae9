import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { renderMetrics } from "../../../src/report/metrics.ts";
import { tempFile } from "../../support/index.ts";
import { lacks } from "../../support/programs.ts";
import {
  finding,
  FORECAST,
  GAP,
  HOSTILE,
  IN_GRACE,
  LIMIT,
  report,
  TYPICAL,
  UNKNOWN,
  withOutcome,
} from "../report/fixtures.ts";
import { inRepository, yamlOf } from "./files.ts";
import { promtool } from "./prometheus.ts";

const ALERTS = "examples/prometheus/alerts.yaml";
const RUNS_AN_HOUR = 12;

const clean = [report(), 0];
const crashed = [undefined, 1];
const unknown = (count) => [report({ findings: Array(count).fill(UNKNOWN) }), 0];
const backlog = { findings: Array(120).fill(IN_GRACE), warnings: [FORECAST] };
const ended = (outcome) => [report({ dryRun: outcome === "planned", findings: withOutcome(outcome) }), 0];
const hours = (count, run) => Array(count * RUNS_AN_HOUR).fill(run);

/** What Prometheus scrapes after each run, where `null` is no run. A Pushgateway keeps what a file loses. */
function seriesOf(runs, sink) {
  let held = {};
  const scrapes = runs.map((run, index) => {
    if (!run) return held;
    const text = renderMetrics(run[0], { exitCode: run[1], finishedAtMs: index * 300_000 });
    const samples = [...text.matchAll(/^(kgc_.*) (\S+)$/gm)].map(([, name, value]) => [name, value]);
    return (held = { ...(sink === "pushgateway" && held), ...Object.fromEntries(samples) });
  });
  return [...new Set(scrapes.flatMap(Object.keys))].map((series) => ({
    series,
    values: scrapes.map((scrape) => scrape[series] ?? "stale").join(" "),
  }));
}

/** A promtool test that, after these runs, exactly these alerts fire. */
function promtoolTest(runs, sink, firing) {
  const check = {
    expr: 'count by (alertname) (ALERTS{alertstate="firing"})',
    eval_time: `${(runs.length - 1) * 5}m`,
    exp_samples: firing.map((name) => ({ labels: `{alertname="${name}"}`, value: 1 })),
  };
  return { interval: "5m", input_series: seriesOf(runs, sink), promql_expr_test: [check] };
}

describe.skipIf(lacks("promtool"))("promtool", () => {
  test.each([
    ["a typical report", TYPICAL, 0],
    ["no report", undefined, 1],
    ["hostile rule names", report({ findings: [HOSTILE].flat().map((rule) => finding({ rule })) }), 0],
  ])("accepts the metrics of %s", async (_, data, exitCode) => {
    const metrics = renderMetrics(data, { exitCode, finishedAtMs: Date.now() });
    expect(await promtool(["check", "metrics"], metrics)).toEqual({ exitCode: 0, output: "" });
  });

  test("accepts the alerts", async () => {
    const { exitCode, output } = await promtool(["check", "rules", inRepository(ALERTS)]);
    expect(output).toContain(`${yamlOf(ALERTS).groups[0].rules.length} rules found`);
    expect(exitCode).toBe(0);
  });

  test.each([
    ["all is well", hours(8, clean), []],
    ["one run fails", [...hours(2, clean), crashed], []],
    ["runs keep failing", [...hours(1, clean), ...hours(2, crashed)], ["KgcHasNotSucceeded"]],
    ["runs stop", [...hours(1, clean), ...hours(2, null)], ["KgcHasNotSucceeded"]],
    ["no run ever succeeded", hours(1, crashed), ["KgcHasNotSucceeded"]],
    ["nothing ever ran", hours(1, null), ["KgcHasNotSucceeded"]],
    ["a sweep deletes", [clean, ended("deleted")], ["KgcDeleted"]],
    ["finalizers hold what a sweep deleted", [clean, ended("terminating")], ["KgcDeleted"]],
    ["a dry run only plans deletions", [clean, ended("planned")], []],
    ["someone else deleted the orphans first", [clean, ended("gone")], []],
    ["a quiet sweep follows one that deleted", [ended("deleted"), clean], []],
    ["runs stop after one that deleted", [ended("deleted"), ...hours(2, null)], ["KgcHasNotSucceeded"]],
    ["a limit refuses", [clean, [report({ limitsExceeded: [LIMIT] }), 4]], ["KgcRefusedByLimit"]],
    ["a dry run only notes a limit", hours(1, [report({ limitsExceeded: [LIMIT] }), 0]), []],
    [
      "a dry run stays over a limit",
      hours(2, [report({ limitsExceeded: [LIMIT] }), 0]),
      ["KgcDryRunOverLimit"],
    ],
    ["a few orphans are in their grace period", hours(2, [report({ findings: [IN_GRACE] }), 0]), []],
    ["too many are in their grace period", hours(0.5, [report(backlog), 0]), ["KgcOverLimitAfterGrace"]],
    [
      "a limit refuses already, with more in their grace period",
      hours(0.5, [report({ ...backlog, dryRun: false, limitsExceeded: [LIMIT] }), 4]),
      ["KgcRefusedByLimit"],
    ],
    ["unknown owners grow", [...hours(7, unknown(2)), ...hours(1, unknown(3))], ["KgcUnknownOwnersGrowing"]],
    ["unknown owners spike once", [...hours(8, unknown(2)), unknown(9)], []],
    ["unknown owners are level after an outage", [...hours(3, crashed), ...hours(5, unknown(2))], []],
    ["a gap lasts", hours(7, [report({ gaps: [GAP] }), 0]), ["KgcIncomplete"]],
  ])("fires the right alerts when %s", async (_, runs, firing) => {
    const tests = ["pushgateway", "file"].map((sink) => promtoolTest(runs, sink, firing));
    const suite = { rule_files: [inRepository(ALERTS)], evaluation_interval: "5m", tests };
    const { exitCode, output } = await promtool(["test", "rules", tempFile("test.yaml", stringify(suite))]);
    expect(exitCode, output).toBe(0);
  });
});
