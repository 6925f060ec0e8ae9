import { once } from "node:events";
import { createSecureServer } from "node:http2";
import { Agent } from "node:https";
import type { AddressInfo, Socket } from "node:net";
import { type Certificate, loopbackCertificate } from "../../scripts/cluster/certificates.ts";
import { type Connection, writeKubeconfig } from "../../scripts/cluster/connection.ts";
import { type Exchange, drop, isClosed, type ProxiedRequest, readExchange } from "./exchange.ts";
import type { Fault } from "./faults.ts";
import { tempDir } from "./temp.ts";

/**
 * A string is a method, the end of a path, or both: `DELETE`, `/secrets`, `GET /configmaps/owner`.
 * A RegExp is tried on `METHOD /path?query`.
 */
export type Match = string | RegExp | ((request: ProxiedRequest) => boolean);

function matches(match: Match, request: ProxiedRequest): boolean {
  if (typeof match === "function") return match(request);
  if (match instanceof RegExp) return match.test(`${request.method} ${request.url}`);
  return match
    .split(" ")
    .every((part) => (part.startsWith("/") ? request.path.endsWith(part) : request.method === part));
}

let certificate: Promise<Certificate> | undefined;

/** A proxy on loopback for HTTP/1.1 and HTTP/2 that records requests and injects faults. It buffers replies, so no watches. */
export async function startProxy(upstream: Connection) {
  const { cert, key } = await (certificate ??= loopbackCertificate(tempDir()));
  const agent = new Agent({ keepAlive: true, ca: upstream.ca });
  const requests: ProxiedRequest[] = [];
  const faults: { match: Match; fault: Fault; skip: number; times: number; hits: number }[] = [];
  const failures: unknown[] = [];

  async function handle(exchange: Exchange): Promise<void> {
    const { request, response } = exchange;
    requests.push(request);
    // A server that is down looks the same through the proxy: a dropped connection.
    let upstreamFailure: unknown;
    const forward: Exchange["forward"] = (headers) =>
      exchange.forward(headers).catch((error: unknown) => Promise.reject((upstreamFailure = error)));
    try {
      for (const each of [...faults]) {
        if (!matches(each.match, request) || each.skip-- > 0 || each.hits >= each.times) continue;
        each.hits++;
        await each.fault({ ...exchange, forward });
        if (response.headersSent || isClosed(response)) return;
      }
      exchange.reply(await forward());
    } catch (error) {
      if (error !== upstreamFailure) failures.push(error);
      drop(response);
    }
  }

  const server = createSecureServer({ cert, key, allowHTTP1: true }, (incoming, response) => {
    readExchange(incoming, response, upstream.server, agent).then(handle, () => drop(response));
  }).listen(0, "127.0.0.1");
  const sockets = new Set<Socket>();
  server.on("connection", (socket: Socket) =>
    sockets.add(socket.once("close", () => sockets.delete(socket))),
  );
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  const connection = { server: `https://127.0.0.1:${port}`, ca: cert, token: upstream.token };

  return {
    ...connection,
    kubeconfig: writeKubeconfig(tempDir(), connection),
    /** Every request so far, in order of arrival. */
    requests,
    sent: (match: Match) => requests.filter((request) => matches(match, request)),
    writes: () => requests.filter(({ method }) => method !== "GET" && method !== "HEAD"),

    /** Applies a fault to matching requests: after the first `skip`, at most `times`. `hits` counts them. */
    on(match: Match, fault: Fault, { skip = 0, times = Infinity } = {}): { readonly hits: number } {
      const entry = { match, fault, skip, times, hits: 0 };
      faults.push(entry);
      return entry;
    },

    /** Forgets the faults and the requests. */
    clear(): void {
      faults.length = requests.length = 0;
    },

    /** Throws what a hook threw, which the client saw only as a dropped connection. */
    async stop(): Promise<void> {
      const closed = new Promise((resolve) => server.close(resolve));
      for (const socket of sockets) socket.destroy();
      agent.destroy();
      await closed;
      if (failures.length > 0) throw failures.splice(0)[0];
    },
  };
}
