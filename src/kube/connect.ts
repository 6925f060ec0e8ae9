import { setMaxListeners } from "node:events";
import { printable } from "../model/text.ts";
import type { Clock } from "../ports/clock.ts";
import type { ClusterReader } from "../ports/reader.ts";
import type { ClusterWriter } from "../ports/writer.ts";
import { Credentials } from "./auth/credentials.ts";
import { credentialSource } from "./auth/sources.ts";
import { ServerClock } from "./clock.ts";
import { exportKubeconfig } from "./config/export.ts";
import { resolveTarget, type TargetOptions } from "./config/resolve.ts";
import { discover } from "./discovery.ts";
import { getObject } from "./get.ts";
import { Route } from "./http/route.ts";
import { Transport } from "./http/transport.ts";
import { Warnings } from "./http/warnings.ts";
import { listObjects } from "./list.ts";
import { OpenApi } from "./openapi.ts";
import { StorageVersions } from "./storage-versions.ts";
import { Versions } from "./versions.ts";
import { getWhole, versionToPatch } from "./whole.ts";
import { type WriteMode, Writer } from "./writer.ts";

const DEFAULT_TIMEOUT_MS = 30_000;
/** What "no time-out" means. The API server gives up long before, so only a dead connection gets here. */
const LONGEST_TIMEOUT_MS = 10 * 60_000;
const MAX_TIMER_MS = 2 ** 31 - 1;

export interface ConnectOptions extends TargetOptions {
  readonly requestTimeoutMs?: number | undefined;
  /** Left out, the reads in flight follow the server's distance and load. */
  readonly concurrency?: number | undefined;
  readonly qps?: number | undefined;
  readonly userAgent: string;
  /** Gets what the server warns of in its replies to writes: each text once, and printable. */
  readonly onWarning: (warning: string) => void;
  /** Ends the reads in flight and starts nothing more. A write that has left is still awaited. */
  readonly signal: AbortSignal;
}

export interface Connection {
  /** The server's URL, with no credentials in it. */
  readonly server: string;
  readonly context: string;
  /** The context's namespace, or the service account's. */
  readonly namespace: string | undefined;
  readonly reader: ClusterReader;
  readonly clock: Clock;
  /** With `until`, that signal stops it in place of the connection's. */
  writer(mode: WriteMode, until?: AbortSignal): ClusterWriter;
  /** A self-contained kubeconfig with exactly this cluster and identity. It holds credentials. */
  exportKubeconfig(): string;
  close(): void;
}

/** Throws a UsageError for a missing or wrong configuration. It sends nothing and starts no plugin yet. */
export async function connect(options: ConnectOptions): Promise<Connection> {
  const target = resolveTarget(options);
  const timeoutMs = Math.min(
    (options.requestTimeoutMs ?? DEFAULT_TIMEOUT_MS) || LONGEST_TIMEOUT_MS,
    MAX_TIMER_MS,
  );
  const closing = new AbortController();
  const signal = AbortSignal.any([options.signal, closing.signal]);
  setMaxListeners(0, signal, closing.signal);

  const route = await Route.to(target.cluster, closing.signal, options.env);
  const clock = new ServerClock();
  const credentials = new Credentials(credentialSource(target, { env: options.env, signal }));
  const { userAgent, concurrency, qps } = options;
  const warnings = new Warnings(options.onWarning);
  const transport = { target, route, credentials, clock, warnings, userAgent, timeoutMs, concurrency, qps };
  const sender = new Transport({ ...transport, signal });

  const versions = new Versions();
  const storage = new StorageVersions(sender);
  const openApi = new OpenApi(sender);
  const { server, proxyUrl } = target.cluster;
  const proxy = proxyUrl === undefined ? "" : `, through the proxy ${new URL(proxyUrl).host}`;
  const label = printable(`the cluster at ${server} (context "${target.context}"${proxy})`);
  return {
    server,
    context: target.context,
    namespace: target.namespace,
    reader: {
      discover: () => discover(sender, label),
      get: (query) =>
        query.anyVersion === true
          ? getWhole(sender, query, versions, storage)
          : getObject(sender, query, versions),
      list: (query, onPage) => listObjects(sender, query, onPage, versions),
      schema: (kind) => openApi.schemaOf(kind),
    },
    clock,
    writer: (mode, until) =>
      new Writer(until ? new Transport({ ...transport, signal: until }) : sender, mode, versions, (address) =>
        versionToPatch(sender, address, versions, storage),
      ),
    exportKubeconfig: () => exportKubeconfig(target),
    close: () => {
      closing.abort();
      route.close();
    },
  };
}
