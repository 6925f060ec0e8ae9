import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { Agent, request } from "node:https";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { stringify } from "yaml";

/** Where an API server is, its CA as PEM, and a bearer token. */
export interface Connection {
  readonly server: string;
  readonly ca: string;
  readonly token: string;
}

// eslint-disable-next-line @typescript-eslint/no-explicit-any -- a test reads whichever fields it planted
export type Json = any;

export interface Reply {
  readonly status: number;
  /** Parsed where it is JSON, else text. */
  readonly body: Json;
  /** The `Retry-After` header, in seconds. */
  readonly retryAfter?: string;
}

/** Fields that replace or add to those of the kubeconfig's one cluster, user and context. */
export interface KubeconfigParts {
  readonly cluster?: object;
  /** Replaces the token. */
  readonly user?: object;
  readonly context?: object;
  readonly name?: string;
}

const agent = new Agent({ keepAlive: true, timeout: 30_000 });

/** One request, whatever its status. */
export function send(
  { server, ca, token }: Connection,
  method: string,
  path: string,
  body?: unknown,
  extraHeaders: Record<string, string> = {},
): Promise<Reply> {
  const payload = body === undefined ? "" : JSON.stringify(body);
  const headers = {
    ...(token && { authorization: `Bearer ${token}` }),
    "content-type": "application/json",
    // Without it Node sends no body with a DELETE.
    "content-length": Buffer.byteLength(payload),
    ...extraHeaders,
  };
  return new Promise((resolve, reject) => {
    const options = { method, path, headers, ca, agent, signal: AbortSignal.timeout(120_000) };
    request(server, options, (response) => {
      const isJson = response.headers["content-type"]?.includes("json");
      const head = { status: response.statusCode ?? 0, retryAfter: response.headers["retry-after"] };
      text(response)
        .then((raw) => ({ ...head, body: isJson && raw ? JSON.parse(raw) : raw }))
        .then(resolve, reject);
    })
      .on("error", reject)
      .end(payload);
  });
}

export async function isReady(connection: Connection): Promise<boolean> {
  const reply = await send(connection, "GET", "/readyz").catch(() => undefined);
  return reply?.status === 200;
}

/** Writes a new kubeconfig into `folder` and returns its path. */
export function writeKubeconfig(folder: string, to: Connection, parts: KubeconfigParts = {}): string {
  const { name = "kgc-test" } = parts;
  const cluster = { server: to.server, "certificate-authority-data": btoa(to.ca), ...parts.cluster };
  const config = {
    apiVersion: "v1",
    kind: "Config",
    "current-context": name,
    clusters: [{ name, cluster }],
    users: [{ name, user: parts.user ?? { token: to.token } }],
    contexts: [{ name, context: { cluster: name, user: name, ...parts.context } }],
  };
  const path = join(folder, `kubeconfig-${randomUUID().slice(0, 8)}.yaml`);
  writeFileSync(path, stringify(config), { mode: 0o600 });
  return path;
}
