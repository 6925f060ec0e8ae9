import assert from "node:assert/strict";
import { KGC, type Run, runKgc } from "./measure.ts";

/** A fixture that was just loaded would be too young. */
export const NO_HOLDS = "--min-age 0 --max-deletes unlimited --max-cascade unlimited";

interface Expected {
  readonly objects: number;
  readonly orphans: number;
}

/** A run that missed objects or orphans is no measurement. */
export async function dryRun(
  cluster: { kubeconfig: string },
  { objects, orphans }: Expected,
  env: Record<string, string> = {},
  program = KGC,
): Promise<Run> {
  const run = await runKgc(cluster, `sweep --dry-run ${NO_HOLDS} -o json`, env, { program });
  const { summary, gaps } = JSON.parse(run.stdout);
  assert.deepEqual(gaps, []);
  assert.ok(summary.scanned >= objects, `scanned ${summary.scanned} of ${objects} objects`);
  assert.equal(summary.delete, orphans);
  return { ...run, stdout: "" };
}
