import { once } from "node:events";
import http, { type RequestListener } from "node:http";
import https from "node:https";
import type { AddressInfo } from "node:net";

export interface Loopback {
  readonly url: string;
  readonly server: http.Server;
  stop(): Promise<void>;
}

/** An HTTP server on a free loopback port. It doesn't keep the process alive, so stopping it is optional. */
export async function serveOnLoopback(
  listener: RequestListener,
  tls?: { cert: string; key: string },
): Promise<Loopback> {
  const server = tls ? https.createServer(tls, listener) : http.createServer(listener);
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return {
    url: `${tls ? "https" : "http"}://127.0.0.1:${(server.address() as AddressInfo).port}`,
    server,
    async stop() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}
