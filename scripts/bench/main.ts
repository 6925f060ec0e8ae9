import { Argument, Command } from "commander";
import { availableParallelism, cpus } from "node:os";
import { line, type Row } from "./figures.ts";
import { HOME, wholeNumber } from "./options.ts";
import { MissingCommit } from "./released.ts";
import { deleting, rateLimit } from "./rows/deleting.ts";
import { deadReleases } from "./rows/dump.ts";
import { far } from "./rows/far.ts";
import { previews } from "./rows/previews.ts";
import { byLabel, byReference, heavy } from "./rows/real-server.ts";
import { sharedListings } from "./rows/shared-listings.ts";
import { startUp } from "./rows/start-up.ts";
import { extremes, million, sizing } from "./rows/synthetic.ts";

const ROWS = {
  references: byReference,
  labels: byLabel,
  heavy,
  million,
  sizing,
  extremes,
  deleting,
  qps: rateLimit,
  far,
  previews,
  listings: sharedListings,
  dump: deadReleases,
  "start-up": startUp,
} satisfies Record<string, Row>;

const program = new Command("npm run bench --")
  .description("Prints each figure beside its target, and exits with 1 if one is missed.")
  .addArgument(new Argument("[rows...]", "default: all").choices(Object.keys(ROWS)))
  .option("--rounds <n>", "the runs behind a median; slow rows take at most 3", wholeNumber, 5)
  .option("--home <dir>", "where the fixtures and the released build are kept", HOME)
  .action(async (names: string[], options) => {
    console.log(`Node ${process.version}, ${availableParallelism()} cores of ${cpus()[0]?.model}`);
    for (const [name, row] of Object.entries<Row>(ROWS)) {
      if (names.length > 0 && !names.includes(name)) continue;
      console.log(`\n${name}`);
      for await (const figure of row(options)) {
        console.log(line(figure));
        if (figure.target?.isMet === false) process.exitCode = 1;
      }
    }
  });

await program.parseAsync().catch((error: unknown) => {
  if (error instanceof MissingCommit) program.error(error.message);
  throw error;
});
