import { Command } from "commander";
import { printable, withoutUserInfo } from "../model/text.ts";
import { adapterCommand } from "./commands/adapter.ts";
import { completeCommand, completionCommand } from "./commands/completion.ts";
import { explainCommand } from "./commands/explain.ts";
import { graphCommand } from "./commands/graph.ts";
import { rbacCommand } from "./commands/rbac.ts";
import { releaseCommand } from "./commands/release.ts";
import { restoreCommand } from "./commands/restore.ts";
import { rulesCommand } from "./commands/rules.ts";
import { sweepCommand } from "./commands/sweep.ts";
import type { Invocation } from "./invocation.ts";

const EXAMPLES = `
Examples:
  kgc sweep --dry-run                   what would go, what stays, and why
  kgc explain secret/pr-41-db -n shop   the same for one object
  kgc sweep --backup-dir backups        show the plan, ask, save, delete

"kgc COMMAND --help" shows a command's flags.`;

export function programFor(invocation: Invocation): Command {
  const program = new Command("kgc")
    .description("Deletes what Kubernetes' own collector misses, once a direct read shows its owner is gone.")
    .version(invocation.version)
    .addHelpText("after", EXAMPLES)
    .addCommand(sweepCommand(invocation))
    .addCommand(restoreCommand(invocation))
    .addCommand(explainCommand(invocation))
    .addCommand(graphCommand(invocation))
    .addCommand(rulesCommand(invocation))
    .addCommand(rbacCommand(invocation))
    .addCommand(releaseCommand(invocation))
    .addCommand(adapterCommand())
    .addCommand(completionCommand());
  program.addCommand(completeCommand(program), { hidden: true });
  takeOverErrors(program);
  return program;
}

function takeOverErrors(command: Command): void {
  command.exitOverride().configureOutput({
    outputError: (text, write) => {
      const lines = withoutUserInfo(text)
        // commander quotes the word that it refuses, and the URL of --notify is a credential.
        .replace(/(?<=https?:\/\/)[^\s']+/gi, "…")
        .replace(/^error: /, "kgc: ")
        .split("\n");
      write(lines.map(printable).join("\n"));
    },
  });
  command.commands.forEach(takeOverErrors);
}
