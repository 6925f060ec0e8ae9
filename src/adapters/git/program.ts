import { execa } from "execa";
import { RunError } from "../../model/errors.ts";
import { quote } from "../../model/secrets.ts";

/** Traces print credentials. The others would point git at another repository, or at part of this one. */
const UNSAFE_VARIABLE = /^(GIT_(TRACE.*|CURL_VERBOSE|DIR|COMMON_DIR|WORK_TREE|SMART_HTTP)|GCM_TRACE.*)$/;

const SETTINGS = {
  GIT_TERMINAL_PROMPT: "0",
  // Empty, it also overrides core.askPass and SSH_ASKPASS. Credential helpers still run.
  GIT_ASKPASS: "",
  // ssh then puts its questions to a program that fails, and not to the terminal. Its command line stays the user's.
  SSH_ASKPASS: "false",
  SSH_ASKPASS_REQUIRE: "force",
  GCM_INTERACTIVE: "never",
  // These override trace2 targets in the user's config.
  GIT_TRACE2: "0",
  GIT_TRACE2_EVENT: "0",
  GIT_TRACE2_PERF: "0",
  // Without it, git may leave out a branch whose file is damaged.
  GIT_REF_PARANOIA: "1",
  // Packets hold no credentials. They go to stderr, and show whether the server marked the end of its reply.
  GIT_TRACE_PACKET: "1",
  GIT_TRACE_BARE: "1",
  LC_ALL: "C",
};

export interface GitOutput {
  readonly stdout: string;
  /** Whether the other side spoke git's own protocol, in which git notices a reply that is cut short. */
  readonly sawEndMarker: boolean;
}

export async function runGit(
  args: readonly string[],
  env: NodeJS.ProcessEnv,
  secrets: readonly string[],
): Promise<GitOutput> {
  const inherited = Object.entries(env).filter(([name]) => !UNSAFE_VARIABLE.test(name));
  const { failed, code, isMaxBuffer, stdout, stderr } = await execa(
    "git",
    ["-c", "credential.interactive=false", ...args],
    {
      env: { ...Object.fromEntries(inherited), ...SETTINGS },
      extendEnv: false,
      stdin: "ignore",
      stripFinalNewline: false,
      reject: false,
      verbose: "none",
    },
  );
  if (code === "ENOENT") {
    throw new RunError(
      "git was not found. Install it in a folder on the PATH. In a container, add it to the image.",
    );
  }
  if (isMaxBuffer) throw new RunError("git printed too much: the repository has too many refs.");
  if (!failed) return { stdout, sawEndMarker: /^packet: +\S+< 0000$/m.test(stderr) };
  const said = stderr
    .split("\n")
    .filter((line) => !line.startsWith("packet: "))
    .join("\n");
  const cause = quote(said, secrets) || (code ?? "it gave no reason");
  throw new RunError(`git could not read the repository: ${cause}${adviceOn(said)}`);
}

function adviceOn(stderr: string): string {
  if (/returned error: 30\d/.test(stderr)) {
    return ". kgc follows no redirect, as that could take credentials to another host. Give the final URL, which often ends in .git.";
  }
  if (stderr.includes("terminal prompts disabled"))
    return ". kgc never prompts: set up a git credential helper.";
  return "";
}
