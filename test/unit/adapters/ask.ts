import { expect } from "vitest";
import { kgc, type RunOptions, type RunResult } from "../../support/kgc.ts";

/** Runs a shipped adapter through the built CLI: `get` if there is an id, and else `list`. */
export function ask(args: readonly string[], id?: string, options: RunOptions = {}): Promise<RunResult> {
  return kgc([...args, id === undefined ? "list" : "get"], {
    input: JSON.stringify({ version: 1, id }),
    ...options,
  });
}

export async function replyOf(run: Promise<RunResult>) {
  const { exitCode, stdout, stderr } = await run;
  expect({ exitCode, stderr }).toEqual({ exitCode: 0, stderr: "" });
  return JSON.parse(stdout);
}

export const idsOf = async (run: Promise<RunResult>): Promise<string[]> =>
  (await replyOf(run)).items.map(({ id }) => id);

/** The error of a run that must fail and give no reply. */
export async function errorOf(run: Promise<RunResult>): Promise<string> {
  const { exitCode, stdout, stderr } = await run;
  expect(stdout).toBe("");
  expect([1, 2]).toContain(exitCode);
  expect(stderr).not.toContain("internal error");
  return stderr;
}
