import { Command } from "commander";
import { GRAPH_FORMATS, renderGraph, type GraphFormat } from "../../report/graph/formats.ts";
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

interface GraphFlags extends JudgingFlags {
  readonly output: GraphFormat;
}

const EXAMPLES = `
Examples:
  kgc graph -n shop
  kgc graph deploy/web -n shop
  kgc graph -n shop -o dot | dot -Tsvg > shop.svg`;

export function graphCommand(invocation: Invocation): Command {
  const command = new Command("graph")
    .description("draw who owns what, by ownerReferences and by rules")
    .usage("[KIND/NAME] [options]")
    .argument("[kind/name]")
    .argument("[name]");
  return withOptions(command, [output(GRAPH_FORMATS), fromOption()], judgingOptions())
    .addHelpText("after", BESIDE_A_CONFIG)
    .addHelpText("after", EXAMPLES)
    .action(async (first: string | undefined, second: string | undefined, flags: GraphFlags) => {
      const focus = first === undefined ? undefined : parseFocus(first, second);
      const { loadSetup } = await import("../setup.ts");
      const { withJob } = await import("../access.ts");
      const { ownershipGraph } = await import("../../engine/views/ownership.ts");
      const graph = await withJob(invocation, flags, await loadSetup(flags), (job) =>
        ownershipGraph(job, focus),
      );
      await print(await renderGraph(flags.output, graph, styleOf(process.stdout)));
    });
}
