import http, { type ClientRequest } from "node:http";
import https from "node:https";
import { TLSSocket } from "node:tls";
import type { ServerClock } from "../clock.ts";
import { errorCode } from "../config/fields.ts";
import { type Head, readReply } from "./body.ts";
import { LATE, type NoReply, type Outcome, type Request, STOPPED, timeoutAfter } from "./messages.ts";
import { networkFailure } from "./network-errors.ts";

export interface Attempt {
  readonly outcome: Promise<Outcome>;
  readonly roundTripMs: number;
  stop(): void;
}

export interface ExchangeLimits {
  /** From connecting to the last byte of the reply. */
  readonly timeoutMs: number;
  /** The monotonic time after which the request must not leave any more. */
  readonly sendBy: number;
}

/** One request and its reply over HTTP/1.1. Redirects are replies like any other, and are never followed. */
export class Exchange implements Attempt {
  readonly outcome: Promise<Outcome>;
  /** From the end of the handshake to the head of the reply. */
  roundTripMs = Infinity;
  private resolve: (outcome: Outcome) => void = () => undefined;
  private readonly wire: ClientRequest;
  private readonly timer: NodeJS.Timeout;
  private isWriteSent = false;
  private isOver = false;

  constructor(request: Request, options: https.RequestOptions, limits: ExchangeLimits, clock: ServerClock) {
    const isTls = options.protocol === "https:";
    const startedAt = performance.now();
    this.outcome = new Promise((resolve) => (this.resolve = resolve));
    this.wire = (isTls ? https : http).request(options);
    this.timer = setTimeout(() => this.finish(timeoutAfter(limits.timeoutMs)), limits.timeoutMs);
    this.wire.on("error", (error) => this.finish(networkFailure(errorCode(error), error.message)));
    let connectedAt = startedAt;
    this.onceConnected(() => (connectedAt = performance.now()));
    this.wire.on("response", (response) => {
      this.roundTripMs = performance.now() - connectedAt;
      // The proxy agent passes off a refused CONNECT as the server's reply.
      if (isTls && !(response.socket instanceof TLSSocket)) {
        this.finish(proxyRefusal(response.statusCode ?? 0));
        return;
      }
      if (isFromApiServer(response)) clock.observe(response.headers.date, startedAt, performance.now());
      readReply(response, response, request.maxBytes, (outcome) => this.finish(outcome));
    });
    if (request.body === undefined) this.wire.end();
    else this.writeOnceConnected(request.body.bytes, limits.sendBy);
  }

  /** Ends it at once, unless it is a write that has left: what became of that must be known. */
  stop(): void {
    if (!this.isWriteSent) this.finish(STOPPED);
  }

  /** Node would queue the bytes behind a slow handshake, and send them after a stop or a deadline. */
  private writeOnceConnected(body: Buffer, sendBy: number): void {
    this.onceConnected(() => {
      if (performance.now() > sendBy) this.finish(LATE);
      if (this.isOver) return;
      this.isWriteSent = true;
      this.wire.end(body);
    });
  }

  private onceConnected(then: () => void): void {
    this.wire.once("socket", (socket) => {
      if (socket instanceof TLSSocket && !this.wire.reusedSocket) socket.once("secureConnect", then);
      else if (socket.connecting) socket.once("connect", then);
      else then();
    });
  }

  private finish(outcome: Outcome): void {
    if (this.isOver) return;
    this.isOver = true;
    clearTimeout(this.timer);
    if (outcome.code === undefined) this.wire.destroy();
    this.resolve(outcome);
  }
}

/** A gateway's error page tells the gateway's time. */
export function isFromApiServer({ statusCode, headers }: Head): boolean {
  return statusCode === 200 && headers["content-type"]?.startsWith("application/") === true;
}

function proxyRefusal(code: number): NoReply {
  const mayPass = code === 429 || code >= 500;
  return { cause: mayPass ? "dropped" : "refused", why: `the proxy answered ${code} to CONNECT` };
}
