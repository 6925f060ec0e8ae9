import { RunError } from "../../model/errors.ts";
import { secretsIn } from "../../model/secrets.ts";
import { compareText } from "../../model/text.ts";
import { runGit } from "./program.ts";
import { localPathOf, noRedirects } from "./url.ts";

const HEADS = "refs/heads/";
const A_CLONE =
  "this folder is a clone, which has only the branches that were fetched or checked out. Give the URL that it was cloned from.";

/** The names of all of a repository's branches. */
export async function readBranches(url: string, env: NodeJS.ProcessEnv): Promise<string[]> {
  // `insteadOf`, or the name of a remote, may lead to a folder or bring in other credentials.
  const resolved = await runGit(["ls-remote", "--get-url", "--", url], env, secretsIn(url));
  const target = resolved.stdout.replace(/\n$/, "");
  const secrets = [url, target].flatMap(secretsIn);
  const folder = localPathOf(target);
  if (folder !== undefined && env.GIT_NAMESPACE) {
    throw new RunError("GIT_NAMESPACE would hide some of the repository's branches. Unset it.");
  }

  // A forge also has refs for every pull request there ever was, so only a folder is asked for all.
  const scope = folder === undefined ? ["--heads"] : [];
  const { stdout, sawEndMarker } = await runGit(
    [...noRedirects(target), "ls-remote", ...scope, "--", url],
    env,
    secrets,
  );
  if (!sawEndMarker) {
    throw new RunError(
      "the reply is not in git's smart protocol, so it may be stale or partial. Give the URL of a git server, not of a login page, static files or a bundle.",
    );
  }
  const refs = parseRefs(stdout);
  if (folder !== undefined) {
    if (refs.some((ref) => ref.startsWith("refs/remotes/"))) throw new RunError(A_CLONE);
    // A mirror has no refs/remotes, and is only as new as its last fetch. A server's `clone --bare` fetches nothing.
    const remotes = await runGit(["-C", folder, "config", "--local", "--list", "--name-only"], env, secrets);
    if (/^remote\..*\.fetch$/m.test(remotes.stdout)) throw new RunError(A_CLONE);
  }
  const names = refs.filter((ref) => ref.startsWith(HEADS)).map((ref) => ref.slice(HEADS.length));
  // Two names that are not UTF-8 may decode to the same text.
  return [...new Set(names)].sort(compareText);
}

function parseRefs(listing: string): string[] {
  const lines = listing.split("\n");
  if (lines.pop() !== "") throw new RunError("git's listing was cut short.");
  return lines.map((line) => {
    const ref = /^[0-9a-f]{40,64}\t(.+)$/s.exec(line)?.[1];
    if (ref === undefined) throw new RunError("git printed a line that describes no ref.");
    return ref;
  });
}
