import { Command } from "commander";
import { connectionOptions, dryRunOption, withOptions, yesOption } from "../flags/groups.ts";
import { list, output } from "../flags/option.ts";
import type { Invocation } from "../invocation.ts";
import type { ReleaseFlags } from "../release/flags.ts";

const EXAMPLES = `
It needs no config. What a released owner leaves outside the cluster is not reclaimed.

Examples:
  kgc release tenant-exports --dry-run
  kgc release substrate.golden-actors --yes`;

export function releaseCommand(invocation: Invocation): Command {
  const command = new Command("release")
    .description("take a rule's finalizer off every object that holds it")
    .argument("<rule>", "the rule's id, or a preset's name");
  const options = [
    dryRunOption("only list those objects", ["client", "none"]),
    yesOption(),
    list("-n, --namespace <names>", "only in these namespaces"),
    list("--exclude-kinds <kinds>", "never request these kinds, or '*.GROUP'"),
    output(["table", "json"]),
  ];
  return withOptions(command, options, connectionOptions())
    .addHelpText("after", EXAMPLES)
    .action(async (name: string, flags: ReleaseFlags) => {
      const { runRelease } = await import("../release/run.ts");
      await runRelease(invocation, name, flags);
    });
}
