import type { Kind } from "../../../src/model/kind.ts";
import type { MemoryCluster, World } from "./cluster.ts";
import type { Thing } from "./thing.ts";
import { SECOND } from "./timeline.ts";

export interface Request {
  readonly verb: "discover" | "list" | "get" | "delete" | "patch";
  /** `ITEM` for a call to an adapter. */
  readonly kind?: Kind | undefined;
  readonly namespace?: string | undefined;
  readonly name?: string | undefined;
  readonly selector?: string | undefined;
}

/**
 * `cut`: a write takes effect and its reply is lost, a listing ends halfway, and discovery lacks a group.
 * `stall` is a time-out. After `restart` a listing hands over its first page twice, and nothing else is harmed.
 */
export type Fault = "error" | "forbidden" | "throttled" | "stall" | "cut" | "restart";

/** A request, and what the server did with it. */
export interface Exchange extends Request {
  readonly sentAt: number;
  readonly servedAt: number;
  readonly wasSentAfterSignal: boolean;
  readonly fault: Exclude<Fault, "restart"> | undefined;
  /** What existed as it arrived. */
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
  async send<T>(request: Request, serve: (exchange: Exchange, restarts: boolean) => T): Promise<Awaited<T>> {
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
    const isRefused = isStopped || (request.kind && !cluster.serves(request.kind));
    const fault = isRefused ? "error" : injected === "restart" ? undefined : injected;
    const servedAt = cluster.clock.now();
    const { verb, kind, namespace, name, selector } = request;
    // A spread here is slow enough to show in a profile.
    const exchange: Exchange = {
      verb,
      kind,
      namespace,
      name,
      selector,
      sentAt,
      servedAt,
      wasSentAfterSignal,
      fault,
      world: cluster.world,
    };
    log.push(exchange);
    return await serve(exchange, injected === "restart");
  }
}
