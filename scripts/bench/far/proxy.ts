import { once } from "node:events";
import type { IncomingHttpHeaders } from "node:http";
import { createSecureServer, type Http2ServerRequest, type Http2ServerResponse } from "node:http2";
import { Agent, request } from "node:https";
import type { AddressInfo, Socket } from "node:net";
import { loopbackCertificate } from "../../cluster/certificates.ts";
import type { Connection } from "../../cluster/connection.ts";

/** Times are milliseconds since the epoch. */
export interface Passage {
  /** When the request reached the proxy. */
  readonly at: number;
  /** When the end of the reply left it. */
  readonly endedAt: number;
  readonly method: string;
  /** With the query. */
  readonly path: string;
  /** 0 where no reply began. */
  readonly status: number;
  /**
   * What the connection carried to the client since its last reply ended: headers, framing and body.
   * Replies that share an HTTP/2 connection blur into one another, and their sum is exact.
   */
  readonly bytes: number;
  /** Of this reply alone, gzipped if the server gzipped it. */
  readonly bodyBytes: number;
  readonly httpVersion: string;
}

export interface FarProxy extends Omit<Connection, "token"> {
  /** Whether every request so far is on record. */
  isIdle(): boolean;
  stop(): void;
}

/** kube-apiserver's default. */
const MAX_STREAMS = 100;
const OF_ONE_HOP = new Set(["connection", "keep-alive", "transfer-encoding", "host"]);

export const now = (): number => performance.timeOrigin + performance.now();

const passedOn = (headers: IncomingHttpHeaders): IncomingHttpHeaders =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => name[0] !== ":" && !OF_ONE_HOP.has(name)));

/** A TLS proxy on loopback for HTTP/1.1 and HTTP/2 that delays each request, and streams the bodies unread. */
export async function startFarProxy(
  upstream: Omit<Connection, "token"> & { readonly folder: string },
  delayMs: number,
  record: (passage: Passage) => void,
): Promise<FarProxy> {
  const { cert, key } = await loopbackCertificate(upstream.folder);
  const agent = new Agent({ keepAlive: true, ca: upstream.ca });
  const { hostname, port } = new URL(upstream.server);
  const sockets = new Set<Socket>();
  const meters = new Map<number | undefined, () => number>();
  let inFlight = 0;

  function pass(incoming: Http2ServerRequest, response: Http2ServerResponse): void {
    const { method, url: path, httpVersion } = incoming;
    const [at, meter] = [now(), meters.get(incoming.socket.remotePort)];
    let [status, bodyBytes] = [0, 0];
    inFlight++;
    const options = { hostname, port, method, path, headers: passedOn(incoming.headers), agent };
    const drop = (): void => void response.destroy();
    const timer = setTimeout(() => {
      const outgoing = request(options, (reply) => {
        status = reply.statusCode ?? 0;
        response.writeHead(status, passedOn(reply.headers));
        reply.on("data", (chunk: Buffer) => (bodyBytes += chunk.length));
        reply.on("error", drop).pipe(response);
      });
      response.once("close", () => outgoing.destroy());
      incoming.pipe(outgoing.on("error", drop));
    }, delayMs);
    response.once("close", () => {
      clearTimeout(timer);
      inFlight--;
      record({ at, endedAt: now(), method, path, status, bytes: meter?.() ?? 0, bodyBytes, httpVersion });
    });
  }

  const settings = { maxConcurrentStreams: MAX_STREAMS };
  const server = createSecureServer({ cert, key, allowHTTP1: true, settings }, pass);
  server.prependListener("secureConnection", (socket: Socket) => {
    const { remotePort } = socket;
    let counted = 0;
    meters.set(remotePort, () => {
      const before = counted;
      counted = Math.max(counted, socket.bytesWritten || 0);
      return counted - before;
    });
    sockets.add(socket.once("close", () => sockets.delete(socket)));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    server: `https://127.0.0.1:${(server.address() as AddressInfo).port}`,
    ca: cert,
    isIdle: () => inFlight === 0,
    stop() {
      server.close();
      for (const socket of sockets) socket.destroy();
      agent.destroy();
    },
  };
}
