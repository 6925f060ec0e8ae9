import type { OutgoingHttpHeaders } from "node:http";
import { messageOf } from "../../model/errors.ts";
import type { Credential, Credentials } from "../auth/credentials.ts";
import type { ServerClock } from "../clock.ts";
import type { Target } from "../config/target.ts";
import { type Attempt, Exchange } from "./exchange.ts";
import { Gate, type Lane } from "./gate.ts";
import { commonHeaders } from "./headers.ts";
import { type NoReply, type Outcome, type Request, type Sender, STOPPED } from "./messages.ts";
import type { Route } from "./route.ts";
import { StreamRead } from "./stream-read.ts";
import type { Warnings } from "./warnings.ts";

export interface TransportOptions {
  readonly target: Target;
  readonly route: Route;
  readonly credentials: Credentials;
  readonly clock: ServerClock;
  readonly warnings: Warnings;
  readonly userAgent: string;
  readonly timeoutMs: number;
  readonly concurrency: number | undefined;
  readonly qps: number | undefined;
  readonly signal: AbortSignal;
}

/** Every request to the cluster passes through here. */
export class Transport implements Sender {
  readonly signal: AbortSignal;
  private readonly gate: Gate;
  private readonly host: string;
  private readonly prefix: string;
  private readonly headers: OutgoingHttpHeaders;
  private readonly open = new Set<Attempt>();

  constructor(private readonly options: TransportOptions) {
    this.signal = options.signal;
    this.gate = new Gate(options.concurrency, options.qps);
    const server = new URL(options.target.cluster.server);
    this.host = server.host;
    this.prefix = server.pathname.replace(/\/+$/, "");
    this.headers = commonHeaders(options.target, options.userAgent);
    const stop = (): void => {
      this.gate.close();
      for (const exchange of this.open) exchange.stop();
      options.route.stopReading();
    };
    if (this.signal.aborted) stop();
    else this.signal.addEventListener("abort", stop, { once: true });
  }

  async send(request: Request): Promise<Outcome> {
    const lane = laneOf(request);
    const sendBy = performance.now() + (request.timeLeftMs ?? Infinity);
    if (!(await this.gate.enter(lane))) return STOPPED;
    try {
      const credential = await this.options.credentials.get();
      if (this.signal.aborted) return STOPPED;
      const outcome = await this.exchange(request, credential, sendBy);
      if (outcome.code === 401) return { ...outcome, renewed: this.options.credentials.refused(credential) };
      if (outcome.code !== undefined && outcome.code < 500) this.options.credentials.accepted(credential);
      return outcome;
    } catch (error) {
      return this.signal.aborted ? STOPPED : { cause: "refused", why: messageOf(error) };
    } finally {
      this.gate.leave(lane);
    }
  }

  private async exchange(request: Request, credential: Credential, sendBy: number): Promise<Outcome> {
    const exchange = await this.start(request, credential, sendBy);
    if (!("outcome" in exchange)) {
      this.gate.observe(exchange, Infinity);
      return exchange;
    }
    const outcome = await exchange.outcome;
    this.open.delete(exchange);
    this.gate.observe(outcome, exchange.roundTripMs);
    if (outcome.code === undefined || (outcome.code < 400 && outcome.warning === undefined)) return outcome;
    const reply = { ...outcome, secret: credential.authorization?.replace(/^\w+ /, "") };
    this.options.warnings.observe(request, reply);
    return reply;
  }

  /** A write keeps to HTTP/1.1, where it is known whether a byte of it has left. */
  private async start(request: Request, credential: Credential, sendBy: number): Promise<Attempt | NoReply> {
    const { route, timeoutMs, clock } = this.options;
    const headers: OutgoingHttpHeaders = { ...this.headers, accept: request.accept };
    if (credential.authorization !== undefined) headers.authorization = credential.authorization;
    if (request.body !== undefined) {
      headers["content-type"] = request.body.type;
      // Without a length Node doesn't frame a DELETE's body, and the preconditions are lost.
      headers["content-length"] = request.body.bytes.length;
    }
    const { method } = request;
    const path = this.prefix + request.path;
    const { options, sessions } = route.poolOf(credential.tls);
    const session = method === "GET" && sessions !== undefined ? await sessions.get(timeoutMs) : "http/1.1";
    if (this.signal.aborted) return STOPPED;
    if (session !== "http/1.1" && "cause" in session) return session;
    const where = { ":authority": this.host, ":path": path };
    const exchange =
      session === "http/1.1"
        ? new Exchange(request, { ...options, method, path, headers }, { timeoutMs, sendBy }, clock)
        : new StreamRead(request, session, { ...where, ...headers }, timeoutMs, clock);
    this.open.add(exchange);
    return exchange;
  }
}

function laneOf({ method, lane = "read" }: Request): Lane {
  if (method === "GET") return lane;
  return method === "DELETE" ? "delete" : "write";
}
