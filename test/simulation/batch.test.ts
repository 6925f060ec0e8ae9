import { beforeAll, expect, test } from "vitest";
import { REASONS } from "../../src/model/reasons.ts";
import { OUTCOMES } from "../../src/model/report.ts";
import { RULES } from "./oracle/rules.ts";
import type { Run } from "./oracle/run.ts";
import { BUILT_IN } from "./oracle/settings.ts";
import { simulate } from "./simulate.ts";

const SEEDS = 650;

const reached = new Set<string>();
const failures: string[] = [];

function note({ report, log }: Run): void {
  for (const { verb, fault } of log) if (fault !== undefined) reached.add(`${verb} ${fault}`);
  if (report === undefined) return void reached.add("no report");
  for (const { rule, reason, outcome } of report.findings) {
    reached.add(reason).add(outcome);
    if (outcome === "deleted") reached.add(`deleted by ${rule}`).add(`deleted as ${reason}`);
  }
  for (const { action, outcome } of report.changes) reached.add(`${action} ${outcome}`);
  for (const { limit } of report.dryRun ? [] : report.limitsExceeded) reached.add(limit);
  if (report.stopped !== undefined) reached.add(report.stopped);
}

beforeAll(async () => {
  for (let seed = 1; seed <= SEEDS; seed++) {
    await simulate(seed, { onRun: note }).catch((error: Error) => failures.push(error.message));
  }
});

test("random sweeps break no law, report the truth, and in the end delete all that is due", () => {
  expect(failures.slice(0, 5)).toEqual([]);
});

test.each([
  [29_398, "an allowed Namespace that can't be listed holds a kept object"],
  [47_667, "an Event in the cascade is marked after the scan"],
  [52_829, "one sweep clears a mark just after another has deleted by it"],
  [64_275, "an object goes before the lost reply to its patch can be checked"],
])("the seed %i passes, in which %s", async (seed) => {
  await expect(simulate(seed)).resolves.toBeUndefined();
});

test.each(
  Object.entries({
    "a deletion by each rule": [...BUILT_IN, ...RULES.map(({ source }) => source.id)].map(
      (id) => `deleted by ${id}`,
    ),
    "a deletion on each proof": ["absent", "replaced", "kind-removed", "misscoped", "released", "finalizing"]
      .map((proof) => `deleted as owner-${proof}`)
      .concat("deleted as unclaimed"),
    "each guard, and every other reason": Object.keys(REASONS),
    "each outcome": OUTCOMES,
    "each other write": ["mark", "unmark", "add-finalizer", "remove-finalizer"].map(
      (action) => `${action} done`,
    ),
    "each early end": ["max-deletes", "max-cascade", "signal", "declined", "no report"],
    "each fault at each step": ["discover", "list", "get", "delete", "patch"].flatMap((verb) =>
      ["error", "forbidden", "throttled", "stall", "cut"].map((fault) => `${verb} ${fault}`),
    ),
  }),
)("the batch reaches %s", (_, wanted) => {
  expect(wanted.filter((each) => !reached.has(each))).toEqual([]);
});
