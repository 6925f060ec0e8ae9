import { execa } from "execa";
import assert from "node:assert/strict";
import { open, readFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Connection } from "../cluster/connection.ts";
import { withFolder } from "./folder.ts";

const pathOf = (relative: string): string => fileURLToPath(new URL(relative, import.meta.url));

export const KGC = pathOf("../../bin/kgc.js");

export interface SentRequest {
  /** Milliseconds into the run. */
  readonly at: number;
  readonly method: string;
  readonly url: string;
}

export interface Run {
  readonly seconds: number;
  readonly cpuSeconds: number;
  readonly peakMiB: number;
  readonly requests: readonly SentRequest[];
  readonly stdout: string;
  readonly stderr: string;
}

export interface RunOptions {
  readonly env?: Record<string, string>;
  readonly input?: string;
  /** Any other fails the benchmark. Default: 0. */
  readonly exitCodes?: readonly number[];
}

/** Runs Node from start to exit. It gets nothing of this environment, so neither the user's cluster nor config. */
export function measure(args: readonly string[], options: RunOptions): Promise<Run> {
  const { env, input = "", exitCodes = [0] } = options;
  return withFolder(async (folder) => {
    const [stdoutFile, usedFile] = [join(folder, "stdout"), join(folder, "used")];
    const [stdout, used] = await Promise.all([open(stdoutFile, "w"), open(usedFile, "w")]);
    const probed = ["-r", pathOf("programs/probe.cjs"), ...args];
    const { durationMs, exitCode, stderr, command } = await execa(process.execPath, probed, {
      env: { ...env, HOME: folder },
      extendEnv: false,
      input,
      stdio: ["pipe", stdout.fd as 1, "pipe", used.fd as 1],
      reject: false,
    });
    await Promise.all([stdout.close(), used.close()]);
    assert.ok(exitCodes.includes(exitCode ?? NaN), `exit code ${exitCode} of ${command}\n${stderr}`);
    const usage = JSON.parse(await readFile(usedFile, "utf8"));
    return { ...usage, seconds: durationMs / 1000, stdout: await readFile(stdoutFile, "utf8"), stderr };
  });
}

export interface KgcOptions extends RunOptions {
  /** Default: this build. */
  readonly program?: string;
}

export function runKgc(
  { kubeconfig }: { kubeconfig: string },
  args: string,
  env: Record<string, string> = {},
  { program = KGC, ...options }: Omit<KgcOptions, "env"> = {},
): Promise<Run> {
  return measure([program, ...args.split(" ")], { ...options, env: { ...env, KUBECONFIG: kubeconfig } });
}

export function runBare(
  program: string,
  { server, ca, token }: Connection,
  input?: string,
  settings = {},
): Promise<Run> {
  const env = { ...settings, BENCH_CONNECTION: JSON.stringify({ server, ca, token }) };
  return measure([pathOf(`programs/${program}.mjs`)], { env, input });
}

/** Runs the contenders in turn, round after round, so that a slow spell of the machine hits all alike. */
export async function inTurns<Name extends string, Result>(
  rounds: number,
  contenders: Record<Name, () => Promise<Result>>,
  { warmUp = true } = {},
): Promise<Record<Name, Result[]>> {
  const entries = Object.entries<() => Promise<Result>>(contenders);
  const results = Object.fromEntries(entries.map(([name]) => [name, [] as Result[]]));
  for (let round = warmUp ? -1 : 0; round < rounds; round++) {
    for (const [name, run] of entries) {
      const result = await run();
      if (round >= 0) results[name]?.push(result);
    }
  }
  return results as Record<Name, Result[]>;
}

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? NaN) + (sorted[Math.ceil(middle)] ?? NaN)) / 2;
}

export function medianOf(runs: readonly Run[], key: "seconds" | "cpuSeconds" | "peakMiB"): number {
  return median(runs.map((run) => run[key]));
}
