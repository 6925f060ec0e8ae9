import { text } from "node:stream/consumers";
import { Argument, Command, InvalidArgumentError, Option } from "commander";
import type { Forge } from "../../adapters/forge/forge.ts";
import type { ReadOnlyAdapter, Verb } from "../../adapters/protocol.ts";
import { printable } from "../../model/text.ts";

const REQUIRED_VERBS: readonly Verb[] = ["list", "get", "delete"];

export function adapterCommand(): Command {
  const command = new Command("adapter").description(
    "run an adapter that ships with kgc, as a rule or a source does",
  );
  // Before the subcommands are made, since each copies it.
  command.configureOutput({ writeErr: (message) => process.stderr.write(withoutUrls(message)) });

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

  command
    .command("git")
    .description("a repository's branches, as owners, through git")
    .argument("<url>", "the repository, as git clone takes it")
    .addArgument(readVerbArgument())
    .action(async (url: string, verb: Verb) => {
      const { gitAdapter } = await import("../../adapters/git/adapter.ts");
      await serve(gitAdapter({ url, env: process.env }), verb);
    });

  command
    .command("github")
    .description("open pull requests on GitHub or Gitea, as owners, with the token in GITHUB_TOKEN")
    .argument("<owner/repo>", "the repository")
    .addArgument(readVerbArgument())
    .option(
      "--api <url>",
      "the API, such as https://HOST/api/v3, or /api/v1 for Gitea",
      "https://api.github.com",
    )
    .action(async (repository: string, verb: Verb, { api }: { api: string }) => {
      const { github } = await import("../../adapters/forge/github.ts");
      await serveForge(github(repository), api, verb);
    });

  command
    .command("gitlab")
    .description("open merge requests on GitLab, as owners, with the token in GITLAB_TOKEN")
    .argument("<project>", "the project's path or numeric id")
    .addArgument(readVerbArgument())
    .option("--api <url>", "the API, such as https://HOST/api/v4", "https://gitlab.com/api/v4")
    .action(async (project: string, verb: Verb, { api }: { api: string }) => {
      const { gitlab } = await import("../../adapters/forge/gitlab.ts");
      await serveForge(gitlab(project), api, verb);
    });

  return command;
}

/** Commander quotes a misplaced word in its errors, and a URL may hold a password. */
function withoutUrls(message: string): string {
  return process.argv
    .filter((word) => /[@?#=:]/.test(word))
    .map((word) => word.split("\n").map(printable).join("\n"))
    .reduce((rest, word) => rest.replaceAll(`'${word}'`, "'…'"), message);
}

function readVerbArgument(): Argument {
  return verbArgument(["list", "get"]).argParser((verb) => {
    if (verb === "list" || verb === "get") return verb;
    throw new InvalidArgumentError("This adapter only reads: its last argument is list or get.");
  });
}

function verbArgument(verbs: readonly Verb[]): Argument {
  return new Argument("<verb>", "what to do with the JSON request on stdin").choices(verbs);
}

async function serveForge(forge: Forge, api: string, verb: Verb): Promise<void> {
  const { forgeAdapter } = await import("../../adapters/forge/adapter.ts");
  const { proxyFromEnvironment } = await import("../../kube/config/proxy.ts");
  const { env } = process;
  await serve(forgeAdapter(forge, { api, env, proxyFor: (url) => proxyFromEnvironment(url, env) }), verb);
}

async function serve(adapter: ReadOnlyAdapter, verb: Verb): Promise<void> {
  const { answer } = await import("../../adapters/protocol.ts");
  const given = process.stdin.isTTY ? "" : await text(process.stdin);
  // Someone who tries `list` by hand should not have to write a request.
  const request = given.trim() || '{"version":1}';
  process.stdout.write(`${JSON.stringify(await answer(adapter, verb, request))}\n`);
}
