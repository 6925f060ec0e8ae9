// npm run simulate -- [COUNT] [--from FIRST] [--jobs N], or --seed SEED to replay one with a trace.
// --deletions prints what each seed deletes, to compare two engines.
import { fork } from "node:child_process";
import { once } from "node:events";
import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { plotOf } from "./scenario/plots/index.ts";
import { deletionsOf, type Options, simulate } from "./simulate.ts";
import { traceOf } from "./trace.ts";

const MAX_FAILURES = 10;

function wholeNumber(what: string, text: string, least: number): number {
  if (/^\d{1,9}$/.test(text) && Number(text) >= least) return Number(text);
  throw new Error(`${what} must be a whole number of at least ${least}, not "${text}".`);
}

async function runSeeds(first: number, count: number): Promise<boolean> {
  let failures = 0;
  for (let seed = first; seed < first + count && failures < MAX_FAILURES; seed++) {
    await simulate(seed).catch((error: Error) => {
      failures++;
      console.error(error.message);
    });
  }
  return failures === 0;
}

async function runShares(first: number, count: number, jobs: number): Promise<boolean> {
  const edge = (job: number) => Math.floor((count * job) / jobs);
  const shares = Array.from({ length: jobs }, async (_, job) => {
    const args = [`${edge(job + 1) - edge(job)}`, `--from=${first + edge(job)}`, "--jobs=1"];
    const [exitCode] = await once(fork(fileURLToPath(import.meta.url), args), "exit");
    return exitCode === 0;
  });
  return (await Promise.all(shares)).every(Boolean);
}

async function printDeletions(first: number, count: number): Promise<void> {
  for (let seed = first; seed < first + count; seed++) {
    const lines = await deletionsOf(seed).catch(({ cause }: Error) => [`FAILED: ${String(cause)}`]);
    for (const line of lines) console.log(`${seed} ${plotOf(seed) ?? "-"} ${line}`);
  }
}

async function main(): Promise<void> {
  const options = {
    seed: { type: "string" },
    from: { type: "string" },
    jobs: { type: "string" },
    deletions: { type: "boolean" },
  } as const;
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  if (values.seed !== undefined) {
    const seed = wholeNumber("--seed", values.seed, 0);
    const tracing: Options = { onRun: (run) => console.log(traceOf(run)) };
    if (values.deletions) return console.log(`\nDeleted: ${(await deletionsOf(seed, tracing)).join(", ")}`);
    await simulate(seed, tracing);
    return console.log(`\nSeed ${values.seed} passed.`);
  }
  const count = wholeNumber("The count", positionals[0] ?? "100000", 1);
  const first = wholeNumber("--from", values.from ?? "1", 0);
  if (values.deletions) return printDeletions(first, count);
  const jobs = Math.min(count, wholeNumber("--jobs", values.jobs ?? `${availableParallelism()}`, 1));
  const passed = await (jobs === 1 ? runSeeds(first, count) : runShares(first, count, jobs));
  const seconds = (performance.now() / 1000).toFixed(1);
  console.log(`Seeds ${first} to ${first + count - 1} ${passed ? "passed" : "failed"}, in ${seconds} s.`);
  if (!passed) process.exitCode = 1;
}

await main().catch((error: Error) => {
  console.error(error.message);
  if (error.cause instanceof Error && error.cause.name !== "Violation") console.error(error.cause);
  process.exitCode = 1;
});
