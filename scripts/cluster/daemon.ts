import { spawn } from "node:child_process";
import { closeSync, openSync, readFileSync } from "node:fs";
import type { Socket } from "node:net";
import { basename, join } from "node:path";
import { waitFor } from "./wait.ts";

/**
 * Runs a command should this process end, even by SIGKILL, before it calls the returned function.
 * A shell outside the process group waits on a pipe, which the kernel closes when this process dies.
 */
export function ifAbandoned(...command: string[]): () => void {
  const watchdog = spawn("/bin/sh", ["-c", 'read -r _ || "$@"', "watchdog", ...command], {
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  watchdog.unref();
  (watchdog.stdin as Socket).unref().on("error", () => undefined);
  return () => void watchdog.stdin.end("\n");
}

export interface Daemon {
  /** Polls `check`, and fails with the end of the log as soon as the program exits. */
  ready(check: () => Promise<boolean>): Promise<void>;
  log(): string;
  stop(): Promise<void>;
}

/** Starts a server that can't outlive this process. Its output goes to NAME.log in `folder`. */
export function startDaemon(
  program: string,
  args: string[],
  folder: string,
  env: NodeJS.ProcessEnv = {},
  user?: { uid: number; gid: number },
): Daemon {
  const name = basename(program);
  const logFile = join(folder, `${name}.log`);
  const log = openSync(logFile, "w");
  // A bare environment: etcd takes settings from ETCD_*, and Go programs obey HTTPS_PROXY.
  const child = spawn(program, args, {
    stdio: ["ignore", log, log],
    env: { PATH: process.env.PATH, ...env },
    ...user,
  });
  closeSync(log);
  const dismiss = child.pid ? ifAbandoned("kill", "-9", String(child.pid)) : undefined;

  let ending: string | undefined;
  const ended = new Promise<string>((resolve) => {
    child.once("error", (error) => resolve(`could not start: ${error.message}`));
    child.once("exit", (code, signal) => resolve(`exited with ${code ?? signal}`));
  }).then((how) => {
    ending = how;
    dismiss?.();
  });

  const readLog = (): string => readFileSync(logFile, "utf8");

  return {
    log: readLog,
    async ready(check) {
      try {
        await waitFor(name, () => {
          if (ending) throw new Error(`${name} ${ending}`);
          return check();
        });
      } catch (error) {
        const tail = readLog().trimEnd().split("\n").slice(-15).join("\n");
        throw new Error(`${(error as Error).message}. Its log ends:\n${tail}`, { cause: error });
      }
    },
    async stop() {
      // A graceful stop can take the API server a minute, and etcd's log survives a kill.
      child.kill("SIGKILL");
      await ended;
    },
  };
}
