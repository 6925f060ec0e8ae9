import { Argument, Command } from "commander";
import { SCRIPTS, type Shell } from "../completion/scripts.ts";
import { print } from "../terminal/output.ts";

const EXAMPLES = `
It completes commands, flags, files and rule ids, also those of your config. It asks no cluster.

Examples:
  kgc completion fish | source          in ~/.config/fish/config.fish
  source <(kgc completion bash)         in ~/.bashrc
  source <(kgc completion zsh)          in ~/.zshrc, after compinit`;

export function completionCommand(): Command {
  return new Command("completion")
    .description("print the script that completes kgc in a shell")
    .addArgument(new Argument("<shell>", "your shell").choices(Object.keys(SCRIPTS)))
    .addHelpText("after", EXAMPLES)
    .action((shell: Shell) => print(SCRIPTS[shell]));
}

/** What the scripts run at each Tab. Installed scripts outlive an upgrade, so its form must stay. */
export function completeCommand(program: Command): Command {
  return new Command("__complete")
    .argument("<typed>", "the command line up to the cursor")
    .argument("<line>", "all of it")
    .action(async (typed: string, line: string) => {
      const { answerFor } = await import("../completion/answer.ts");
      await print(await answerFor(program, typed, line));
    });
}
