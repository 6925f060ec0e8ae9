import { expect, it } from "vitest";
import { renderMetrics } from "../../../src/report/metrics.ts";
import {
  finding,
  FORECAST,
  IN_GRACE,
  ITEM,
  LIMIT,
  many,
  report,
  SET_CLAIMS,
  stuck,
  TYPICAL,
} from "./fixtures.ts";

function samples(data, exitCode = 0) {
  const lines = renderMetrics(data, { exitCode, finishedAtMs: 1_772_366_402_500 }).match(/^kgc_.*/gm);
  return Object.fromEntries(
    lines.map((line) => /^(.*) (\S+)$/.exec(line)).map(([, series, value]) => [series, Number(value)]),
  );
}
const families = (all) => [...new Set(Object.keys(all).map((series) => series.split("{")[0]))];

it("gives a report's figures under their promised names", () => {
  expect(samples({ ...TYPICAL, limitsExceeded: [LIMIT] })).toMatchObject({
    kgc_last_run_timestamp_seconds: 1_772_366_402.5,
    kgc_last_success_timestamp_seconds: 1_772_366_402.5,
    kgc_exit_code: 0,
    kgc_report_available: 1,
    kgc_dry_run: 1,
    kgc_complete: 0,
    kgc_duration_seconds: 2.4,
    kgc_scanned_objects: 5210,
    kgc_cascade_objects: 3,
    kgc_gaps: 61,
    'kgc_findings{decision="unknown"}': 1,
    'kgc_rule_findings{rule="preview-secrets",decision="delete"}': 2,
    'kgc_outcomes{outcome="planned"}': 4,
    'kgc_outcomes{outcome="deleted"}': 0,
    'kgc_limit_exceeded{limit="max-deletes"}': 1,
    'kgc_limit_exceeded{limit="max-cascade"}': 0,
  });
});

it("gives the orphans' storage, and counts what is stuck", () => {
  expect(samples(report({ findings: SET_CLAIMS, stuck: [stuck("Pod", "a", "b", "c")] }))).toMatchObject({
    kgc_orphaned_storage_bytes: 200 * 1024 ** 3,
    kgc_stuck_objects: 1,
  });
});

it("counts what only a grace period holds, apart from what is due", () => {
  const findings = [...many(120, IN_GRACE), { ...IN_GRACE, object: ITEM }];
  expect(samples(report({ findings, warnings: [FORECAST] }))).toMatchObject({
    kgc_orphans_in_grace: 120,
    'kgc_limit_exceeded_after_grace{limit="max-deletes"}': 1,
    'kgc_limit_exceeded_after_grace{limit="max-cascade"}': 0,
    'kgc_limit_exceeded{limit="max-deletes"}': 0,
    'kgc_findings{decision="delete"}': 0,
  });
});

it("has the time of the last success only after exit code 0 or 3", () => {
  const succeeded = (code) => "kgc_last_success_timestamp_seconds" in samples(TYPICAL, code);
  expect([0, 1, 2, 3, 4, 130, 143].filter(succeeded)).toEqual([0, 3]);
});

it("has a sample of every other family, even without a report", () => {
  expect(families(samples(undefined, 1))).toEqual(families(samples(TYPICAL, 1)));
  expect(samples(undefined, 1)).toMatchObject({ kgc_report_available: 0, kgc_complete: 0, kgc_exit_code: 1 });
});

it("bounds the rule label without losing a finding", () => {
  const findings = many(500).map((each, n) => ({ ...each, rule: `rule-${n}` }));
  const byRule = Object.entries(samples(report({ findings }))).filter(([series]) =>
    series.startsWith("kgc_rule_"),
  );
  expect(byRule).toHaveLength(101 * 4);
  expect(byRule.reduce((sum, [, value]) => sum + value, 0)).toBe(500);
});

it("keeps a rule's name inside its label", () => {
  const all = samples(report({ findings: [finding({ rule: 'a"} 1\nb\\' })] }));
  expect(all[String.raw`kgc_rule_findings{rule="a\"} 1\\x0ab\\",decision="delete"}`]).toBe(1);
});
