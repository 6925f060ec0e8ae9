import { execa } from "execa";
import { RunError } from "../../model/errors.ts";
import { rcloneEnvironment } from "./environment.ts";

const STDERR_TAIL_CHARACTERS = 700;

export interface RcloneCall {
  readonly args: readonly string[];
  readonly location: string;
  readonly input?: string;
  /** Receives stdout line by line, since a bucket's listing may not fit in memory. */
  readonly onLine?: (line: string) => void;
}

export async function runRclone(call: RcloneCall, env: NodeJS.ProcessEnv): Promise<void> {
  const child = execa("rclone", [...call.args, "--retries=1", "--", call.location], {
    env: rcloneEnvironment(env),
    extendEnv: false,
    input: call.input ?? "",
    buffer: { stdout: false },
    reject: false,
    verbose: "none",
  });
  for await (const line of child) call.onLine?.(line);
  const { failed, code, stderr } = await child;
  if (code === "ENOENT") throw new RunError("rclone was not found. Install it in a folder on the PATH.");
  if (!failed) return;
  const cause = withoutOptions(stderr, call.location).slice(-STDERR_TAIL_CHARACTERS);
  throw new RunError(`rclone ${call.args[0] ?? ""} failed: ${cause || (code ?? "it gave no reason")}`);
}

/** rclone quotes a location that it can't open, and a connection string's options may be credentials. */
function withoutOptions(stderr: string, location: string): string {
  const options = /,.*=.*:/s.exec(location)?.[0];
  if (options === undefined) return stderr;
  return stderr.replaceAll(options, ",…:").replaceAll(JSON.stringify(options).slice(1, -1), ",…:");
}
