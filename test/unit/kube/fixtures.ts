import { once } from "node:events";
import { readFileSync } from "node:fs";
import type { RequestListener } from "node:http";
import { createServer } from "node:https";
import type { AddressInfo, Server, Socket } from "node:net";
import { onTestFinished } from "vitest";
import { type KubeconfigParts, writeKubeconfig } from "../../../scripts/cluster/connection.ts";
import { connect, type ConnectOptions } from "../../../src/kube/connect.ts";
import type { Kind } from "../../../src/model/kind.ts";
import type { ClusterReader, ListQuery } from "../../../src/ports/reader.ts";
import { loopbackCertificate, startProxy, tempDir, tempFile } from "../../support/index.ts";

export const SECRET = "s3cr3t-credential";
export const EXEC_V1 = "client.authentication.k8s.io/v1";

export const kindOf = (group: string, kind: string, rest: Partial<Kind> = {}): Kind => ({
  group,
  kind,
  plural: `${kind.toLowerCase()}s`,
  aliases: [],
  versions: ["v1"],
  namespaced: true,
  verbs: [],
  ...rest,
});

export const CONFIG_MAP = kindOf("", "ConfigMap");
export const OWNER = { kind: CONFIG_MAP, namespace: "shop", name: "owner", detail: "metadata" } as const;
export const ORPHAN = { ...OWNER, uid: "u1", resourceVersion: "7" } as never;

/** A connection that sees nothing of this machine's environment, and closes with the test. */
export async function open(options: Partial<ConnectOptions>) {
  const { signal } = new AbortController();
  const defaults = { env: {}, concurrency: 8, userAgent: "kgc-test", onWarning: () => undefined, signal };
  const connection = await connect({ ...defaults, ...options });
  onTestFinished(connection.close);
  return connection;
}

export async function listAll(reader: ClusterReader, query: Partial<ListQuery> = {}) {
  const pages: ReturnType<typeof JSON.parse>[] = [];
  const result = await reader.list({ kind: CONFIG_MAP, detail: "metadata", ...query }, (page) =>
    pages.push(page),
  );
  const objects = pages.flat();
  return { result, pages, objects, names: objects.map(({ metadata }) => metadata.name) };
}

/** Listens on loopback until the test ends, and returns the port. */
export async function listen(server: Server): Promise<number> {
  const sockets = new Set<Socket>();
  server.on("connection", (socket) => sockets.add(socket.on("error", () => undefined)));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return (server.address() as AddressInfo).port;
}

export async function serveTls(handler: RequestListener) {
  const { cert, key } = await loopbackCertificate(tempDir());
  const port = await listen(createServer({ cert, key }, handler));
  return { server: `https://127.0.0.1:${port}`, port, ca: cert, token: SECRET };
}

export const answerWithOwner: RequestListener = (_request, response) => {
  response.setHeader("content-type", "application/json");
  response.end(JSON.stringify({ metadata: { namespace: "shop", name: "owner" } }));
};

/** The fault proxy, in front of a server that answers everything with OWNER. */
export async function fakeServer() {
  const proxy = await startProxy(await serveTls(answerWithOwner));
  onTestFinished(proxy.stop);
  return {
    ...proxy,
    open: (options: Partial<ConnectOptions> = {}, parts: KubeconfigParts = {}) =>
      open({ kubeconfig: writeKubeconfig(tempDir(), proxy, parts), ...options }),
  };
}

/** A credential plugin. Its nth start prints the nth status, and later ones the last. */
export function plugin(statuses: object[], folder = tempDir()) {
  const replies = statuses.map((status) =>
    JSON.stringify({ kind: "ExecCredential", apiVersion: EXEC_V1, status }),
  );
  tempFile("bin/replies", `${replies.join("\n")}\n`, folder);
  const log = tempFile("bin/starts", "", folder);
  const script = `#!/bin/sh
cd "\${0%/*}"
printf '%s\\n' "$KUBERNETES_EXEC_INFO" >> starts
head -n $(wc -l < starts) replies | tail -n 1
`;
  const command = tempFile("bin/login", script, folder);
  const env = [{ name: "PATH", value: process.env.PATH }];
  return {
    exec: { apiVersion: EXEC_V1, interactiveMode: "Never", command, env },
    /** The KUBERNETES_EXEC_INFO of each start. */
    starts: () =>
      readFileSync(log, "utf8")
        .split("\n")
        .filter(Boolean)
        .map((line) => JSON.parse(line)),
  };
}
