import type { Kind } from "../../../src/model/kind.ts";
import type { MemoryCluster, World } from "./cluster.ts";
import { kindIn, plainKindOf } from "./kinds.ts";
import type { Thing } from "./thing.ts";
import { SECOND } from "./timeline.ts";

export interface Request {
  readonly verb: "discover" | "list" | "get" | "delete" | "patch";
  /** Set where it goes to one of the config's sources. */
  readonly source?: string | undefined;
  /** `ITEM` for a call to an adapter. For a source it is `kindIn` that source. */
  readonly kind?: Kind | undefined;
  readonly namespace?: string | undefined;
  readonly name?: string | undefined;
  readonly selector?: string | undefined;
}

/**
 * `cut`: a write takes effect and its reply is lost, a listing ends halfway, and discovery lacks a group.
 * `stall` is a time-out. After `restart` a listing hands over its first page twice, and nothing else is harmed.
 * After `swap` a source's `impostor` answers.
 */
export type Fault = "error" | "forbidden" | "throttled" | "stall" | "cut" | "restart" | "swap";

/** A request, and what the server did with it. */
export interface Exchange extends Request {
  readonly sentAt: number;
  readonly servedAt: number;
  readonly wasSentAfterSignal: boolean;
  readonly fault: Exclude<Fault, "restart" | "swap"> | undefined;
  /** Whether it reached an impostor. */
  readonly wasSwapped: boolean;
  /** What existed as it arrived, in the true sources too. */
  readonly world: World;
  /** Set on a write that took effect. `after` is undefined once the object is gone. */
  effect?: { readonly before: Thing; readonly after: Thing | undefined };
}

export interface WireOptions {
  /** Called as each request arrives. It may change the cluster, and return a fault. */
  readonly intercept?: ((request: Request) => Fault | undefined | void) | undefined;
  readonly latency?: (() => number) | undefined;
  readonly signal?: AbortSignal | undefined;
}

/** `server` is the cluster that the request reached. */
type Serve<T> = (exchange: Exchange, server: MemoryCluster, restarts: boolean) => T;

const TIME_OUT = 30 * SECOND;
const MAX_REQUESTS = 1_000_000;

/** One client's requests: it delays them, lets them be disturbed, and logs them. */
export class Wire {
  readonly log: Exchange[] = [];

  constructor(
    readonly cluster: MemoryCluster,
    private readonly options: WireOptions,
  ) {}

  travel(): Promise<void> {
    return this.cluster.clock.sleep(this.options.latency?.() ?? 1);
  }

  /** `serve` runs at the very moment that the exchange records. */
  async send<T>(asked: Request, serve: Serve<T>): Promise<Awaited<T>> {
    const { source } = asked;
    const request =
      source === undefined ? asked : { ...asked, kind: asked.kind && kindIn(source, asked.kind) };
    const { cluster, log } = this;
    const { intercept, signal } = this.options;
    if (log.length > MAX_REQUESTS) throw new Error("the requests never end");
    const [sentAt, wasSentAfterSignal] = [cluster.clock.now(), signal?.aborted === true];
    await this.travel();
    const wasStopped = signal?.aborted === true;
    const injected = intercept?.(request) ?? undefined;
    if (injected === "stall") await cluster.clock.sleep(TIME_OUT);
    // A signal ends the reads in flight, and a kind that is gone answers a 404 that proves nothing.
    const isRead = request.verb !== "delete" && request.verb !== "patch";
    // The transport holds back a write after a signal too. A DELETE is let through, to try the engine's own check.
    const isStopped = isRead ? wasStopped : request.verb === "patch" && wasSentAfterSignal;
    const wasSwapped = injected === "swap";
    const server = this.#serverOf(source, wasSwapped);
    const stored = request.kind?.source === undefined ? request.kind : plainKindOf(request.kind);
    const isRefused = isStopped || (stored && !server.serves(stored));
    const fault = isRefused ? "error" : injected === "restart" || wasSwapped ? undefined : injected;
    const servedAt = cluster.clock.now();
    const { verb, kind, namespace, name, selector } = request;
    // A spread here is slow enough to show in a profile.
    const exchange: Exchange = {
      verb,
      source,
      kind,
      namespace,
      name,
      selector,
      sentAt,
      servedAt,
      wasSentAfterSignal,
      fault,
      wasSwapped,
      world: cluster.truth,
    };
    log.push(exchange);
    return await serve(exchange, server, injected === "restart");
  }

  #serverOf(source: string | undefined, isSwapped: boolean): MemoryCluster {
    const meant = source === undefined ? this.cluster : this.cluster.source(source);
    const server = isSwapped ? meant.impostor : meant;
    if (server === undefined) throw new Error(`${source ?? "the swept cluster"} has no impostor to swap in`);
    return server;
  }
}
