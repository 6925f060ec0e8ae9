import { spawn, type ChildProcess } from "node:child_process";
import { formatDuration } from "../model/duration.ts";
import { messageOf } from "../model/errors.ts";
import { printable, withoutUserInfo } from "../model/text.ts";

const STDERR_TAIL_BYTES = 1000;
/** How long a finished process's stderr may lag. Something it left running may hold that pipe for good. */
const STDERR_DRAIN_MS = 500;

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
export function runBounded(request: ProcessRequest): Promise<ProcessResult> {
  const [program, ...args] = request.argv;
  return new Promise<ProcessResult>((resolve) => {
    // A group of its own lets us end its children, and keeps a Ctrl-C from cutting a deletion short.
    const child = spawn(program, args, { env: request.env, detached: process.platform !== "win32" });
    const output: Buffer[] = [];
    let outputBytes = 0;
    let stderr = Buffer.alloc(0);
    let isSettled = false;
    let drain: NodeJS.Timeout | undefined;

    const settle = (problem?: string): void => {
      if (isSettled) return;
      isSettled = true;
      clearTimeout(deadline);
      clearTimeout(drain);
      request.signal.removeEventListener("abort", interrupt);
      endGroup(child);
      const tail = tailOf(stderr);
      resolve(problem ? { problem, stderr: tail } : { stdout: Buffer.concat(output), stderr: tail });
    };
    const interrupt = (): void => settle("was interrupted");
    const settleSoonIfOver = (): void => {
      const problem = exitProblem(child);
      if (isSettled || !(problem ?? (child.exitCode === 0 && child.stdout.readableEnded))) return;
      drain ??= setTimeout(() => settle(problem), STDERR_DRAIN_MS);
    };
    const deadline = setTimeout(
      () => settle(exitProblem(child) ?? timeoutProblem(child, request.timeoutMs)),
      // Node fires a longer timer at once.
      Math.min(request.timeoutMs, 2 ** 31 - 1),
    );

    request.signal.addEventListener("abort", interrupt);
    child.on("error", (error) => settle(startProblem(error)));
    child.on("exit", settleSoonIfOver);
    child.on("close", () => settle(exitProblem(child)));
    child.stdout.on("end", settleSoonIfOver);
    child.stdout.on("data", (chunk: Buffer) => {
      outputBytes += chunk.length;
      if (outputBytes <= request.maxOutputBytes) output.push(chunk);
      else settle(`printed more than ${request.maxOutputBytes / 2 ** 20} MiB`);
    });
    child.stderr.on("data", (chunk: Buffer) => {
      stderr = Buffer.concat([stderr, chunk]).subarray(-STDERR_TAIL_BYTES - 1);
    });
    // A program need not read its input. Its exit status and reply say how it went.
    child.stdin.on("error", () => undefined).end(request.input);
  }).catch((error: unknown) => ({ problem: startProblem(error), stderr: "" }));
}

function endGroup(child: ChildProcess): void {
  try {
    if (child.pid !== undefined) process.kill(-child.pid, "SIGKILL");
  } catch {
    // The group is empty already, or the system has no groups.
    child.kill("SIGKILL");
  }
  // A descendant that left the group must not keep kgc from exiting.
  for (const pipe of child.stdio) pipe?.destroy();
}

function exitProblem({ exitCode, signalCode }: ChildProcess): string | undefined {
  if (signalCode) return `was ended by ${signalCode}`;
  return exitCode ? `exited with status ${exitCode}` : undefined;
}

function timeoutProblem({ exitCode }: ChildProcess, timeoutMs: number): string {
  const cause = exitCode === 0 ? ": it exited, but a process that it started kept its stdout open" : "";
  return `timed out after ${formatDuration(timeoutMs)}${cause}`;
}

function startProblem(error: unknown): string {
  const code = error instanceof Error && "code" in error ? String(error.code) : messageOf(error);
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
