import http from "node:http";
import https from "node:https";
import { isDeepStrictEqual } from "node:util";
import type { Credential } from "../auth/credentials.ts";
import { type Cluster, hostOf, usesTls } from "../config/target.ts";
import { Sessions } from "./sessions.ts";
import { tlsOptions } from "./tls.ts";

export type RouteOptions = https.RequestOptions & { readonly agent: http.Agent };

/** The connections of one certificate. */
export interface Pool {
  readonly options: RouteOptions;
  /** For reads, where HTTP/2 is worth asking for. */
  readonly sessions: Sessions | undefined;
}

/** The way to the server: its address, TLS, the proxy, and the connections. */
export class Route {
  private readonly pools: Pool[] = [];
  private current: { given: Credential["tls"]; pool: Pool } | undefined;

  private constructor(
    private readonly cluster: Cluster,
    private readonly env: NodeJS.ProcessEnv,
    private readonly newAgent: () => http.Agent,
    private readonly offersHttp2 = false,
  ) {}

  /** `closed` ends the connections that a proxy has not answered yet, which belong to no pool. */
  static async to(cluster: Cluster, closed: AbortSignal, env: NodeJS.ProcessEnv): Promise<Route> {
    const { proxyUrl } = cluster;
    const pooling = { keepAlive: true };
    if (proxyUrl === undefined) {
      const isTls = usesTls(cluster);
      // As in client-go, any value but the empty one turns HTTP/2 off.
      return new Route(
        cluster,
        env,
        () => new (isTls ? https : http).Agent(pooling),
        isTls && !env.DISABLE_HTTP2,
      );
    }
    if (proxyUrl.startsWith("socks")) {
      const { SocksProxyAgent } = await import("./proxy-agents.ts");
      // As with kubectl, the proxy resolves the server's name.
      const url = proxyUrl.replace(/^socks5:/, "socks5h:");
      return new Route(cluster, env, () => new SocksProxyAgent(url, pooling));
    }
    const { HttpsProxyAgent } = await import("./proxy-agents.ts");
    return new Route(cluster, env, () => new HttpsProxyAgent(proxyUrl, { ...pooling, signal: closed }));
  }

  /** A connection keeps the identity of its handshake, so a new certificate gets a new pool. */
  poolOf(given: Credential["tls"]): Pool {
    if (this.current === undefined || !isDeepStrictEqual(this.current.given, given)) {
      const server = new URL(this.cluster.server);
      const tls = usesTls(this.cluster) ? tlsOptions(hostOf(server), given, this.env) : {};
      const address = { protocol: server.protocol, host: hostOf(server), port: server.port || undefined };
      const sessions = this.offersHttp2
        ? new Sessions({ host: address.host, port: Number(address.port ?? 443), ...tls })
        : undefined;
      const pool = { options: { ...address, ...tls, agent: this.newAgent() }, sessions };
      this.current = { given, pool };
      this.pools.push(pool);
    }
    return this.current.pool;
  }

  /** Ends the connections that carry only reads. */
  stopReading(): void {
    for (const { sessions } of this.pools) sessions?.destroy();
  }

  close(): void {
    this.stopReading();
    for (const { options } of this.pools) options.agent.destroy();
  }
}
