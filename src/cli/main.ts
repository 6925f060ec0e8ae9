import { CommanderError } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { normalize } from "./flags/argv.ts";
import { Invocation } from "./invocation.ts";
import { programFor } from "./program.ts";

const invocation = new Invocation(manifest.version, process.env.KGC_NOTIFY_URL);
// It is a credential, which no adapter or plugin needs.
delete process.env.KGC_NOTIFY_URL;
// Node's own report prints an error's fields, such as the arguments of a program that could not start.
process.on("uncaughtException", (error) => {
  invocation.fail(error);
  process.exit(invocation.exitCode);
});
try {
  await programFor(invocation).parseAsync(normalize(process.argv.slice(2)), { from: "user" });
} catch (error) {
  if (error instanceof CommanderError) invocation.note({ misused: error.exitCode !== 0 });
  else invocation.fail(error);
}
process.exitCode = invocation.exitCode;
