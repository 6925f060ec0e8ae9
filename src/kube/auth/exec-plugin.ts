import { execa } from "execa";
import { addAbortSignal } from "node:stream";
import { isatty } from "node:tty";
import { isRecord } from "../../model/object.ts";
import { clusterFields } from "../config/export.ts";
import { base64 } from "../config/fields.ts";
import { pairProblem } from "../config/identity.ts";
import type { Cluster, ExecPlugin, User } from "../config/target.ts";
import { parseJson } from "../json.ts";

const MAX_OUTPUT_BYTES = 1024 * 1024;

export interface PluginOptions {
  readonly env: NodeJS.ProcessEnv;
  readonly signal: AbortSignal;
}

interface Issued extends Pick<User, "token" | "certData" | "keyData"> {
  readonly lifetimeMs: number | undefined;
}

/** Runs a client-go credential plugin. No error quotes its output, its arguments or its environment. */
export async function runPlugin(
  plugin: ExecPlugin,
  cluster: Cluster,
  options: PluginOptions,
): Promise<Issued> {
  const interactive = plugin.interactiveMode !== "Never" && isatty(0);
  if (plugin.interactiveMode === "Always" && !interactive) {
    throw failure(plugin, "needs a terminal on stdin (interactiveMode: Always)");
  }
  const info = plugin.provideClusterInfo
    ? { ...clusterFields(cluster), config: cluster.execConfig }
    : undefined;
  const request = {
    kind: "ExecCredential",
    apiVersion: plugin.apiVersion,
    spec: { interactive, cluster: info },
  };
  const env = {
    ...options.env,
    ...Object.fromEntries(plugin.env.map(({ name, value }) => [name, value])),
    KUBERNETES_EXEC_INFO: JSON.stringify(request),
  };
  // Node's own refusal would quote the value.
  if ([...plugin.args, ...Object.entries(env).flat()].some((text) => text.includes("\0"))) {
    throw failure(plugin, "could not run: its args or env hold a NUL character");
  }
  return readCredential(plugin, await run(plugin, interactive, { env, signal: options.signal }));
}

/** As with kubectl there is no time-out: a login in a browser takes minutes, also under `interactiveMode: Never`. */
async function run(
  plugin: ExecPlugin,
  interactive: boolean,
  { env, signal }: PluginOptions,
): Promise<string> {
  signal.throwIfAborted();
  const child = execa(plugin.command, plugin.args, {
    env,
    extendEnv: false,
    stdin: interactive ? "inherit" : "ignore",
    // That is where a plugin says which page to open.
    stderr: "inherit",
    maxBuffer: MAX_OUTPUT_BYTES,
    cancelSignal: signal,
    killSignal: "SIGKILL",
    reject: false,
    verbose: "none",
  });
  // execa waits for the end of the output, which a plugin's own child may hold open.
  addAbortSignal(signal, child.stdout);
  // At its limit execa stops reading, and leaves the plugin running.
  child.stdout.once("close", () => child.stdout.readableEnded || child.kill());
  const { failed, stdout, code, isMaxBuffer, exitCode, signal: killedBy } = await child;
  if (!failed) return stdout;
  if (isMaxBuffer) throw failure(plugin, "printed more than 1 MiB");
  if (code === "ENOENT") {
    throw failure(
      plugin,
      `was not found. ${plugin.installHint?.replace(/\s+/g, " ").trim() ?? "Install it"}`,
    );
  }
  if (killedBy !== undefined) throw failure(plugin, `was ended by ${killedBy}`);
  throw failure(
    plugin,
    exitCode === undefined ? `could not run (${String(code)})` : `exited with code ${exitCode}`,
  );
}

function readCredential(plugin: ExecPlugin, output: string): Issued {
  const reply = parseJson(output);
  if (reply?.kind !== "ExecCredential" || reply.apiVersion !== plugin.apiVersion || !isRecord(reply.status)) {
    throw failure(plugin, `printed no ExecCredential of ${plugin.apiVersion}`);
  }
  const { status } = reply;
  const [token, cert, key, expiry] = [
    status.token,
    status.clientCertificateData,
    status.clientKeyData,
    status.expirationTimestamp,
  ].map((value) => (typeof value === "string" && value !== "" ? value : undefined));
  if ((cert === undefined) !== (key === undefined) || (token ?? cert) === undefined) {
    throw failure(plugin, "gave neither a token nor a certificate with its key");
  }
  const problem = cert && key && pairProblem(cert, key);
  if (problem !== undefined) throw failure(plugin, `gave a credential whose ${problem}`);
  // A new credential that looks expired means that this machine's clock is off. A 401 will tell.
  const lifetimeMs = Date.parse(expiry ?? "") - Date.now();
  return {
    token,
    certData: cert && base64(cert),
    keyData: key && base64(key),
    lifetimeMs: lifetimeMs > 0 ? lifetimeMs : undefined,
  };
}

function failure(plugin: ExecPlugin, problem: string): Error {
  return new Error(`the credential plugin "${plugin.command}" ${problem}`);
}
