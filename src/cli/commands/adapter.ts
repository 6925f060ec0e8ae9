import { text } from "node:stream/consumers";
import { Argument, Command, Option } from "commander";
import type { Adapter, Verb } from "../../adapters/protocol.ts";

const REQUIRED_VERBS: readonly Verb[] = ["list", "get", "delete"];

export function adapterCommand(): Command {
  const command = new Command("adapter").description("run an adapter that ships with kgc, as a rule does");

  command
    .command("substrate")
    .description("Substrate's golden actors, through kubectl-ate")
    .addArgument(verbArgument(REQUIRED_VERBS))
    .addOption(
      new Option(
        "--snapshot-remote <remote>",
        "also delete an actor's snapshots, through the rclone remote that holds their bucket, such as gcs:",
      ).env("KGC_SUBSTRATE_SNAPSHOT_REMOTE"),
    )
    .action(async (verb: Verb, { snapshotRemote }: { snapshotRemote?: string }) => {
      const { substrateAdapter } = await import("../../adapters/substrate/adapter.ts");
      await serve(substrateAdapter({ snapshotRemote, env: process.env }), verb);
    });

  command
    .command("rclone")
    .description("prefixes in a bucket or folder, through rclone")
    .argument("<remote:path>", "the place that holds one cluster's items and nothing else")
    .addArgument(verbArgument([...REQUIRED_VERBS, "keep"]))
    .requiredOption("--layout <layout>", "how an item's prefix is spelled, such as '{namespace}/{name}'")
    .action(async (location: string, verb: Verb, { layout }: { layout: string }) => {
      const { rcloneAdapter } = await import("../../adapters/rclone/adapter.ts");
      await serve(rcloneAdapter({ location, layout, env: process.env }), verb);
    });

  return command;
}

function verbArgument(verbs: readonly Verb[]): Argument {
  return new Argument("<verb>", "what to do with the JSON request on stdin").choices(verbs);
}

async function serve(adapter: Adapter, verb: Verb): Promise<void> {
  const { answer } = await import("../../adapters/protocol.ts");
  const given = process.stdin.isTTY ? "" : await text(process.stdin);
  // Someone who tries `list` by hand should not have to write a request.
  const request = given.trim() || '{"version":1}';
  process.stdout.write(`${JSON.stringify(await answer(adapter, verb, request))}\n`);
}
