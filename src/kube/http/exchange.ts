import http, { type ClientRequest, type IncomingMessage } from "node:http";
import https from "node:https";
import { TLSSocket } from "node:tls";
import type { ServerClock } from "../clock.ts";
import { errorCode } from "../config/fields.ts";
import { readBody } from "./body.ts";
import { LATE, MIB, type NoReply, type Outcome, type Request, STOPPED } from "./messages.ts";
import { networkFailure } from "./network-errors.ts";

const DEFAULT_MAX_BYTES = 32 * MIB;

export interface ExchangeLimits {
  /** From connecting to the last byte of the reply. */
  readonly timeoutMs: number;
  /** The monotonic time after which the request must not leave any more. */
  readonly sendBy: number;
}

/** One request and its reply. Redirects are replies like any other, and are never followed. */
export class Exchange {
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
    this.timer = setTimeout(() => {
      this.finish({ cause: "timeout", why: `timed out after ${limits.timeoutMs / 1000}s` });
    }, limits.timeoutMs);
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
      this.receive(response, request.maxBytes ?? DEFAULT_MAX_BYTES);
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

  private receive(response: IncomingMessage, maxBytes: number): void {
    const retryAfter = response.headers["retry-after"];
    const retryAfterMs =
      retryAfter !== undefined && /^\d+$/.test(retryAfter) ? Number(retryAfter) * 1000 : undefined;
    readBody(response, maxBytes, (body) => {
      this.finish(Buffer.isBuffer(body) ? { code: response.statusCode ?? 0, body, retryAfterMs } : body);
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
function isFromApiServer({ statusCode, headers }: IncomingMessage): boolean {
  return statusCode === 200 && headers["content-type"]?.startsWith("application/") === true;
}

function proxyRefusal(code: number): NoReply {
  const mayPass = code === 429 || code >= 500;
  return { cause: mayPass ? "dropped" : "refused", why: `the proxy answered ${code} to CONNECT` };
}
