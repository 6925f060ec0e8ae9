import { execa } from "execa";
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { onTerminal } from "../../../test/support/terminal.ts";
import type { Json } from "../../cluster/connection.ts";
import { withFolder } from "../folder.ts";
import type { FarCluster } from "./cluster.ts";
import { now, type Passage } from "./proxy.ts";
import { recorded } from "./traffic.ts";

export interface Answered {
  readonly report: Json;
  /** The requests since the answer. */
  readonly passages: readonly Passage[];
  readonly seconds: number;
}

/** Runs a sweep on a pseudo-terminal, and says yes once its question has stood for `pauseMs`. */
export function answerYes(far: FarCluster, command: readonly string[], pauseMs: number): Promise<Answered> {
  return withFolder(async (folder) => {
    const file = join(folder, "report.json");
    const [script = "", ...args] = onTerminal([process.execPath, ...command, `--report=json=${file}`], {});
    const env = { PATH: process.env.PATH, HOME: folder, KUBECONFIG: far.kubeconfig };
    const sweep = execa(script, args, { env, extendEnv: false });
    const asked = new Promise<true>((resolve) => {
      let shown = "";
      sweep.stdout.on("data", (chunk) => (shown += chunk).includes("[y/N]") && resolve(true));
    });
    assert.ok(await Promise.race([asked, sweep.then(() => false)]), "the sweep asked no question");
    await sleep(pauseMs);
    const answeredAt = now();
    const { passages } = await recorded(far, () => {
      sweep.stdin.write("yes\n");
      return sweep;
    });
    const seconds = (now() - answeredAt) / 1000;
    return { report: JSON.parse(await readFile(file, "utf8")), passages, seconds };
  });
}
