import { setTimeout as sleep } from "node:timers/promises";
import { execa, type ResultPromise, type Subprocess } from "execa";
import { formatDuration } from "../model/duration.ts";
import { printable, withoutUserInfo } from "../model/text.ts";

const STDERR_TAIL_BYTES = 1000;
/** How long a finished process's stderr may lag. Something it left running may hold that pipe for good. */
const STDERR_DRAIN_MS = 500;
const INTERRUPTED = "was interrupted";

export interface ProcessRequest {
  readonly argv: readonly [string, ...string[]];
  readonly env: NodeJS.ProcessEnv;
  readonly input: string;
  readonly timeoutMs: number;
  readonly maxOutputBytes: number;
  readonly signal: AbortSignal;
}

export type ProcessResult =
  | { readonly stdout: Uint8Array; readonly stderr: string }
  | { readonly problem: string; readonly stderr: string };

/** Runs a program without a shell. It never rejects, and nothing in its process group outlives it. */
export async function runBounded(request: ProcessRequest): Promise<ProcessResult> {
  const [program, ...args] = request.argv;
  if (request.signal.aborted) return { problem: INTERRUPTED, stderr: "" };
  try {
    const child = execa(program, args, {
      env: request.env,
      extendEnv: false,
      input: request.input,
      // A group of its own lets us end its children, and keeps a Ctrl-C from cutting a deletion short.
      detached: process.platform !== "win32",
      // execa escapes all that it buffered for its error message, and 64 MiB of NULs then crash Node.
      buffer: false,
      reject: false,
      // NODE_DEBUG=execa would print the arguments, which may hold credentials.
      verbose: "none",
    });
    return await supervise(child, request);
  } catch (error) {
    // execa's message would quote the arguments.
    return { problem: startProblem((error as NodeJS.ErrnoException).code), stderr: "" };
  }
}

/** execa's `timeout` and `cancelSignal` end the program alone, and then wait for any child that holds a pipe. */
async function supervise(child: ResultPromise, request: ProcessRequest): Promise<ProcessResult> {
  const { signal, timeoutMs, maxOutputBytes } = request;
  const output: Buffer[] = [];
  let outputBytes = 0;
  let stderr = Buffer.alloc(0);
  const over = new AbortController();
  const problem = await new Promise<string | undefined>((settle) => {
    const settleAfter = (ms: number, problemThen: () => string | undefined): void => {
      // Node fires a longer timer at once.
      sleep(Math.min(ms, 2 ** 31 - 1), undefined, { signal: over.signal }).then(
        () => settle(problemThen()),
        () => undefined,
      );
    };
    const settleSoonIfDone = (): void => {
      if (exitProblem(child) ?? (child.exitCode === 0 && child.stdout?.readableEnded))
        settleAfter(STDERR_DRAIN_MS, () => exitProblem(child));
    };
    settleAfter(timeoutMs, () => exitProblem(child) ?? timeoutProblem(child, timeoutMs));
    const interrupt = (): void => {
      settle(INTERRUPTED);
      // At once, since kgc may be exiting.
      endGroup(child);
    };
    signal.addEventListener("abort", interrupt);
    over.signal.addEventListener("abort", () => signal.removeEventListener("abort", interrupt));
    void child.on("exit", settleSoonIfDone);
    child.stdout?.on("end", settleSoonIfDone).on("data", (chunk: Buffer) => {
      if ((outputBytes += chunk.length) <= maxOutputBytes) output.push(chunk);
      else settle(`printed more than ${maxOutputBytes / 2 ** 20} MiB`);
    });
    child.stderr?.on("data", (chunk: Buffer) => {
      stderr = Buffer.concat([stderr, chunk]).subarray(-STDERR_TAIL_BYTES - 1);
    });
    void child.then(({ failed, code }) =>
      settle(failed ? (exitProblem(child) ?? startProblem(code)) : undefined),
    );
  });
  over.abort();
  endGroup(child);
  return {
    ...(problem === undefined ? { stdout: Buffer.concat(output) } : { problem }),
    stderr: tailOf(stderr),
  };
}

function endGroup(child: Subprocess): void {
  try {
    if (child.pid !== undefined) process.kill(-child.pid, "SIGKILL");
  } catch {
    // The group is empty already, or the system has no groups.
    child.kill("SIGKILL");
  }
  // A descendant that left the group must not keep kgc from exiting.
  for (const pipe of [child.stdin, child.stdout, child.stderr]) pipe?.destroy();
}

function exitProblem({ pid, exitCode, signalCode }: Subprocess): string | undefined {
  if (signalCode) return `was ended by ${signalCode}`;
  // A program that never started has an errno for its exit code.
  return exitCode && pid !== undefined ? `exited with status ${exitCode}` : undefined;
}

function timeoutProblem({ exitCode }: Subprocess, timeoutMs: number): string {
  const cause = exitCode === 0 ? ": it exited, but a process that it started kept its stdout open" : "";
  return `timed out after ${formatDuration(timeoutMs)}${cause}`;
}

function startProblem(code = "its command or working directory is not valid"): string {
  const causes: Record<string, string> = {
    ENOENT: "the program, or the interpreter on its first line, was not found",
    EACCES: "the program is not executable",
  };
  return `could not be started: ${causes[code] ?? code}`;
}

function tailOf(stderr: Buffer): string {
  const isCut = stderr.length > STDERR_TAIL_BYTES;
  // The cut may leave the end of a token, which nothing would know for one.
  const tail = stderr.subarray(-STDERR_TAIL_BYTES).toString();
  const text = withoutUserInfo((isCut ? tail.replace(/^\S{0,200}\s/, "") : tail).trim());
  const lines = text.split(/[\r\n]+/).map((line) => line.trim());
  return (isCut ? "…" : "") + printable(lines.join(" | "));
}
