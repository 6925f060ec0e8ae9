import { Command, Option } from "commander";
import { connectionOptions, dryRunOption, withOptions, yesOption } from "../flags/groups.ts";
import { checked, list, output } from "../flags/option.ts";
import type { Invocation } from "../invocation.ts";
import type { RestoreFlags } from "../restore/flags.ts";

const EXAMPLES = `
What comes back is marked kgc/keep. A live object is never overwritten, so it is safe to run twice.

Examples:
  kgc restore backups/20260301T120000Z-1f2e3d4c --dry-run
  kgc restore backups/20260301T120000Z-1f2e3d4c secret/db -n shop`;

export function restoreCommand(invocation: Invocation): Command {
  const command = new Command("restore")
    .description("put back what a sweep saved with --backup-dir")
    .argument("<run>", "the folder that the sweep printed, or one of its files", checked)
    .argument("[kind/name...]", "only these, and what went along with them");
  const options = [
    dryRunOption("only show what would come back", ["client", "none"]),
    yesOption(),
    list("-n, --namespace <names>", "only what was in these namespaces"),
    new Option("--allow-other-cluster", "let --yes restore into another cluster than the backup's"),
    output(["table", "json"]),
  ];
  return withOptions(command, options, connectionOptions())
    .addHelpText("after", EXAMPLES)
    .action(async (path: string, targets: string[], flags: RestoreFlags) => {
      const { runRestore } = await import("../restore/run.ts");
      await runRestore(invocation, { path, targets, flags });
    });
}
