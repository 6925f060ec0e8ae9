// npm run simulate -- [COUNT] [--from FIRST] [--jobs N] [--plot NAME], or --seed SEED to replay one with a trace.
// --narrow only compares narrow questions with the whole sweep, and plays no sweeps that write.
// --deletions FILE lists what each seed deletes, to compare two engines.
import { fork } from "node:child_process";
import { once } from "node:events";
import { open } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { NO_PLOT, plotOf, PLOTS } from "./scenario/plots/index.ts";
import { compareNarrow, deletionsOf, type Options, simulate } from "./simulate.ts";
import { traceOf } from "./trace.ts";

/** For each plot and job. The rest are only counted. */
const FAILURES_SHOWN = 2;
const PLOT_NAMES = [...Object.keys(PLOTS), NO_PLOT];

/** By plot. */
type Tally = Record<string, { seeds: number; failed: number }>;

const plotNameOf = (seed: number): string => plotOf(seed) ?? NO_PLOT;

function wholeNumber(what: string, text: string, least: number): number {
  if (/^\d{1,9}$/.test(text) && Number(text) >= least) return Number(text);
  throw new Error(`${what} must be a whole number of at least ${least}, not "${text}".`);
}

function* seedsFrom(first: number, count: number, plot: string | undefined): Iterable<number> {
  for (let seed = first; seed < first + count; seed++)
    if (plot === undefined || plot === plotNameOf(seed)) yield seed;
}

/** What the command line asks for, beside the range of seeds. */
interface Choice {
  readonly plot?: string | undefined;
  readonly narrow?: boolean | undefined;
}

async function playSeed(seed: number, { narrow }: Choice, options?: Options): Promise<void> {
  await compareNarrow(seed);
  if (!narrow) await simulate(seed, options);
}

async function runSeeds(seeds: Iterable<number>, choice: Choice): Promise<Tally> {
  const tally: Tally = {};
  for (const seed of seeds) {
    const row = (tally[plotNameOf(seed)] ??= { seeds: 0, failed: 0 });
    row.seeds++;
    await playSeed(seed, choice).catch((error: Error) => {
      if (++row.failed <= FAILURES_SHOWN) console.error(error.message);
    });
  }
  return tally;
}

async function runShare(first: number, count: number, { plot, narrow }: Choice): Promise<Tally> {
  const args = [`${count}`, `--from=${first}`, "--jobs=1", ...(plot ? [`--plot=${plot}`] : [])];
  if (narrow) args.push("--narrow");
  const job = fork(fileURLToPath(import.meta.url), args);
  let tally: Tally | undefined;
  job.on("message", (message: Tally) => (tally = message));
  await once(job, "close");
  if (tally === undefined) throw new Error(`The job for seeds ${first} to ${first + count - 1} crashed.`);
  return tally;
}

async function runShares(first: number, count: number, choice: Choice, jobs: number) {
  const edge = (job: number) => Math.floor((count * job) / jobs);
  const shares = await Promise.all(
    Array.from({ length: jobs }, (_, job) => runShare(first + edge(job), edge(job + 1) - edge(job), choice)),
  );
  const tally: Tally = {};
  for (const [name, { seeds, failed }] of shares.flatMap((share) => Object.entries(share))) {
    const row = (tally[name] ??= { seeds: 0, failed: 0 });
    row.seeds += seeds;
    row.failed += failed;
  }
  return tally;
}

/** One line for each object, in a fixed order, so that `diff` shows what only one engine deletes. */
async function writeDeletions(path: string, seeds: Iterable<number>, options: Options = {}): Promise<void> {
  const file = await open(path, "w");
  try {
    for (const seed of seeds) {
      const lines = await deletionsOf(seed, options).catch(({ cause }: Error) => {
        process.exitCode = 1;
        return [`FAILED: ${String(cause)}`];
      });
      await file.write(lines.map((line) => `${seed} ${plotNameOf(seed)} ${line}\n`).join(""));
    }
  } finally {
    await file.close();
  }
  console.log(`Wrote ${path}.${process.exitCode ? " Some seeds did not finish: see its FAILED lines." : ""}`);
}

async function main(): Promise<void> {
  const text = { type: "string" } as const;
  const flag = { type: "boolean" } as const;
  const options = { seed: text, from: text, jobs: text, plot: text, deletions: text, narrow: flag };
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const { plot, deletions } = values;
  if (plot !== undefined && !PLOT_NAMES.includes(plot))
    throw new Error(`--plot must be one of ${PLOT_NAMES.join(", ")}, not "${plot}".`);
  if (values.seed !== undefined) {
    const seed = wholeNumber("--seed", values.seed, 0);
    const tracing: Options = { onRun: (run) => console.log(traceOf(run)) };
    if (deletions !== undefined) return writeDeletions(deletions, [seed], tracing);
    await playSeed(seed, values, tracing);
    return console.log(`\nSeed ${seed} passed.`);
  }
  const count = wholeNumber("The count", positionals[0] ?? "100000", 1);
  const first = wholeNumber("--from", values.from ?? "1", 0);
  const seeds = seedsFrom(first, count, plot);
  if (deletions !== undefined) return writeDeletions(deletions, seeds);
  const jobs = Math.min(count, wholeNumber("--jobs", values.jobs ?? `${availableParallelism()}`, 1));
  const tally = await (jobs === 1 ? runSeeds(seeds, values) : runShares(first, count, values, jobs));
  if (process.send !== undefined) return void process.send(tally);

  const rows = Object.values(tally);
  const played = rows.reduce((sum, row) => sum + row.seeds, 0);
  const failed = rows.reduce((sum, row) => sum + row.failed, 0);
  const seconds = (performance.now() / 1000).toFixed(1);
  if (failed > 0) console.table(tally);
  const outcome = failed > 0 ? `${failed} of ${played} failed` : `all ${played} passed`;
  console.log(`Seeds ${first} to ${first + count - 1}: ${outcome}, in ${seconds} s.`);
  if (failed > 0) process.exitCode = 1;
}

await main().catch((error: Error) => {
  console.error(error.message);
  if (error.cause instanceof Error && error.cause.name !== "Violation") console.error(error.cause);
  process.exitCode = 1;
});
