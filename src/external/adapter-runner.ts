import { setMaxListeners } from "node:events";
import pLimit from "p-limit";
import { messageOf } from "../model/errors.ts";
import type { AdapterCommand } from "../model/external.ts";
import { hide, secretsIn } from "../model/secrets.ts";
import { printable } from "../model/text.ts";
import type { AdapterFailure, ExternalReader, ExternalWriter, ItemDeleteResult } from "../ports/external.ts";
import { Permit } from "../proof/permit.ts";
import type { ProcessRequest } from "./bounded-process.ts";
import { PrivateKubeconfig } from "./private-kubeconfig.ts";
import type * as Replies from "./replies.ts";

const MAX_REPLY_BYTES = { list: 64 * 2 ** 20, get: 2 ** 20, delete: 2 ** 20, keep: 2 ** 20 } as const;
const NOT_STARTED: ItemDeleteResult = { status: "retry", message: "the run stopped first" };
const LATE: ItemDeleteResult = {
  status: "retry",
  message: "not sent, since its proof went stale while it waited",
  isLate: true,
};

export interface AdapterRunnerOptions {
  /** The text of a kubeconfig with exactly kgc's cluster and identity. Called when an adapter first runs. */
  readonly kubeconfig: () => string;
  /** The command that runs this very kgc. */
  readonly self: readonly [string, ...string[]];
  /** The most reads at once, and also the most writes. */
  readonly concurrency: number;
  readonly env: NodeJS.ProcessEnv;
  /** Ends reads at once. A deletion under way finishes, and one not yet started answers `retry`. */
  readonly signal?: AbortSignal | undefined;
}

export interface AdapterRunner {
  readonly reader: ExternalReader;
  readonly writer: ExternalWriter;
  /** Stops as `signal` does, waits for deletions under way, and removes the kubeconfig. */
  close(): Promise<void>;
}

export function createAdapterRunner(options: AdapterRunnerOptions): AdapterRunner {
  const kubeconfig = new PrivateKubeconfig(options.kubeconfig);
  // Two queues, because a deletion's proof would go stale behind slow reads.
  const reads = pLimit(options.concurrency);
  const writes = pLimit(options.concurrency);
  const running = new Set<Promise<unknown>>();
  const stopping = new AbortController();
  const exiting = new AbortController();
  setMaxListeners(0, stopping.signal, exiting.signal);

  const stop = (): void => stopping.abort();
  /** Adapters have process groups of their own, so nothing else would end them with kgc. */
  const abandon = (): void => {
    stop();
    exiting.abort();
    kubeconfig.remove();
  };
  if (options.signal?.aborted) stop();
  options.signal?.addEventListener("abort", stop);
  process.on("exit", abandon);

  async function ask<Result>(
    adapter: AdapterCommand,
    verb: keyof typeof MAX_REPLY_BYTES,
    id: string | undefined,
    parse: (replies: typeof Replies, reply: Uint8Array) => Result,
  ): Promise<Result | AdapterFailure> {
    const failure = (problem: string, stderr = ""): AdapterFailure => ({
      status: "failed",
      message: `${nameOf(adapter)} ${verb} ${problem}${stderr && `; stderr: ${hide(stderr, secretsOf(adapter))}`}`,
    });
    if (stopping.signal.aborted) return failure("was interrupted");
    let env: NodeJS.ProcessEnv;
    try {
      env = kubeconfig.selectIn(options.env);
    } catch (error) {
      return failure(`could not be given a kubeconfig: ${printable(messageOf(error))}`);
    }
    const [program, ...args] = adapter.command;
    const request: ProcessRequest = {
      argv: program === "kgc" ? [...options.self, ...args, verb] : [program, ...args, verb],
      env,
      input: `${JSON.stringify({ version: 1, id })}\n`,
      timeoutMs: adapter.timeoutMs,
      maxOutputBytes: MAX_REPLY_BYTES[verb],
      signal: verb === "delete" || verb === "keep" ? exiting.signal : stopping.signal,
    };
    // execa and the replies' schemas take long to load, and most runs ask no adapter.
    const run = import("./bounded-process.ts").then(({ runBounded }) => runBounded(request));
    running.add(run);
    const result = await run;
    running.delete(run);
    if ("problem" in result) return failure(result.problem, result.stderr);
    const replies = await import("./replies.ts");
    try {
      return parse(replies, result.stdout);
    } catch (error) {
      const cause = error instanceof replies.BadReply ? `: ${error.message}` : "";
      return failure(`gave a reply outside the protocol${cause}`, result.stderr);
    }
  }

  return {
    reader: {
      list: (adapter) =>
        reads(() => ask(adapter, "list", undefined, (replies, reply) => replies.parseListReply(reply))),
      get: ({ adapter, id }) =>
        reads(() => ask(adapter, "get", id, (replies, reply) => replies.parseGetReply(reply, id))),
    },
    writer: {
      delete: (permit) =>
        writes(() => {
          const { adapter, name, timeLeftMs } = Permit.spend(permit);
          if (adapter === undefined)
            return { status: "failed", message: "it is no item of an adapter" } as const;
          if (stopping.signal.aborted) return NOT_STARTED;
          return timeLeftMs > 0
            ? ask(adapter, "delete", name, (replies, reply) => replies.parseDeleteReply(reply))
            : LATE;
        }),
      keep: ({ adapter, id }) =>
        writes(() => ask(adapter, "keep", id, (replies, reply) => replies.parseKeepReply(reply))),
    },
    async close() {
      stop();
      await Promise.all(running);
      kubeconfig.remove();
      options.signal?.removeEventListener("abort", stop);
      process.off("exit", abandon);
    },
  };
}

/** Without the user's arguments, which may hold credentials. */
function nameOf({ command }: AdapterCommand): string {
  // A slip in the config may join a URL to one of these words, or put it in one's place.
  const [program = ""] = command[0].split(/\s|:\/\//);
  const words = command.slice(0, 3).filter((word) => /^[a-z]+$/.test(word));
  return printable(command[0] === "kgc" ? words.join(" ") : `adapter ${program}`);
}

function secretsOf({ command }: AdapterCommand): string[] {
  return command.flatMap((word) => word.match(/[a-z][\w+.-]{0,30}:\/\/[^\s'"]+/gi) ?? []).flatMap(secretsIn);
}
