import { Command } from "commander";
import { EXPLANATION_FORMATS, renderExplanation, type ExplanationFormat } from "../../report/explanation.ts";
import { parseFocus } from "../flags/focus.ts";
import {
  BESIDE_A_CONFIG,
  fromOption,
  judgingOptions,
  withOptions,
  type JudgingFlags,
} from "../flags/groups.ts";
import { output } from "../flags/option.ts";
import type { Invocation } from "../invocation.ts";
import { print, styleOf } from "../terminal/output.ts";

interface ExplainFlags extends JudgingFlags {
  readonly output: ExplanationFormat;
}

const EXAMPLES = `
It judges as a sweep with the same flags would.

Examples:
  kgc explain secret/pr-41-db -n shop
  kgc explain deploy web -n shop --config kgc.yaml -o json
  kgc explain external/acme/2026 --config kgc.yaml`;

export function explainCommand(invocation: Invocation): Command {
  const command = new Command("explain")
    .description("say why one object stays or goes")
    .usage("KIND/NAME [options]")
    .argument("<kind/name>")
    .argument("[name]");
  return withOptions(command, [output(EXPLANATION_FORMATS), fromOption()], judgingOptions())
    .addHelpText("after", BESIDE_A_CONFIG)
    .addHelpText("after", EXAMPLES)
    .action(async (first: string, second: string | undefined, flags: ExplainFlags) => {
      const focus = parseFocus(first, second);
      const { loadSetup } = await import("../setup.ts");
      const { withJob } = await import("../access.ts");
      const { explain } = await import("../../engine/views/explain.ts");
      const explanation = await withJob(invocation, flags, await loadSetup(flags), (job) =>
        explain(job, focus),
      );
      await print(await renderExplanation(flags.output, explanation, styleOf(process.stdout)));
    });
}
