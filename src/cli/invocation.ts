import { messageOf, RunError, UsageError } from "../model/errors.ts";
import { exitCodeOf, type Ending, type StopSignal } from "./exit-code.ts";
import { Log } from "./terminal/log.ts";

/** One run of the program: its log, its signals, and how it ends. */
export class Invocation {
  readonly version: string;
  /** What KGC_NOTIFY_URL held. */
  readonly notifyVariable: string | undefined;
  readonly log = new Log(process.stderr);
  /** The messages of what has failed. */
  readonly errors: string[] = [];
  #ending: Ending = {};
  #stopping: AbortController | undefined;

  constructor(version: string, notifyVariable?: string) {
    this.notifyVariable = notifyVariable;
    this.version = version;
    // A reader that has gone away, such as `head`, must not end a sweep between two of its steps.
    for (const stream of [process.stdout, process.stderr]) stream.on("error", () => undefined);
  }

  get exitCode(): number {
    return exitCodeOf(this.#ending);
  }

  /** What has gone wrong once stays so. */
  note(ending: Ending): void {
    const holding = Object.entries(ending).filter(([, holds]) => holds !== false);
    this.#ending = { ...this.#ending, ...Object.fromEntries(holding) };
  }

  fail(error: unknown): void {
    this.note(error instanceof UsageError ? { misused: true } : { failed: true });
    const isExpected = error instanceof UsageError || error instanceof RunError;
    const message = isExpected ? error.message : `internal error: ${messageOf(error)}`;
    this.errors.push(message);
    this.log.error(message, isExpected ? [] : framesOf(error));
  }

  /** From now on a signal stops the run cleanly, and a second one at once. */
  stopSignal(): AbortSignal {
    if (this.#stopping === undefined) {
      const stopping = (this.#stopping = new AbortController());
      const stop = (signal: StopSignal): void => {
        if (stopping.signal.aborted) process.exit(this.exitCode);
        this.note({ signal });
        this.log.warn(`${signal}: stopping. What is under way is finished, and nothing new is started.`);
        stopping.abort();
      };
      process.on("SIGINT", () => stop("SIGINT")).on("SIGTERM", () => stop("SIGTERM"));
    }
    return this.#stopping.signal;
  }
}

function framesOf(error: unknown): string[] {
  const stack = error instanceof Error ? (error.stack ?? "") : "";
  return stack.split("\n").filter((line) => line.startsWith("    at "));
}
