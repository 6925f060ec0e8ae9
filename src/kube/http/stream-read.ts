import { type OutgoingHttpHeaders, validateHeaderValue } from "node:http";
import { type ClientHttp2Session, type ClientHttp2Stream, constants } from "node:http2";
import type { ServerClock } from "../clock.ts";
import { errorCode } from "../config/fields.ts";
import { CUT_SHORT, readReply } from "./body.ts";
import { type Attempt, isFromApiServer } from "./exchange.ts";
import { type Outcome, type Request, STOPPED, timeoutAfter } from "./messages.ts";
import { networkFailure } from "./network-errors.ts";

const DROPPED = networkFailure("ECONNRESET", "");
const ignore = (): void => undefined;

/** One GET and its reply over HTTP/2. */
export class StreamRead implements Attempt {
  readonly outcome: Promise<Outcome>;
  roundTripMs = Infinity;
  private resolve: (outcome: Outcome) => void = () => undefined;
  private readonly stream: ClientHttp2Stream;
  private readonly timer: NodeJS.Timeout;

  constructor(
    request: Request,
    session: ClientHttp2Session,
    headers: OutgoingHttpHeaders,
    timeoutMs: number,
    clock: ServerClock,
  ) {
    const sentAt = performance.now();
    const stream = (this.stream = session.request(asInHttp1(headers)));
    const isWhole = watchEnd(stream);
    this.outcome = new Promise((resolve) => (this.resolve = resolve));
    this.timer = setTimeout(() => {
      this.finish(timeoutAfter(timeoutMs));
      // The connection may be dead. Its other reads go on, and later ones get a new one.
      session.close();
    }, timeoutMs);
    stream.on("error", (error: Error) => this.finish(this.hasHead ? CUT_SHORT : failureOf(error)));
    stream.once("close", () => {
      if (!this.hasHead) this.finish(DROPPED);
      else if (!stream.readableEnded) this.finish(CUT_SHORT);
    });
    stream.once("response", (replyHeaders) => {
      this.roundTripMs = performance.now() - sentAt;
      const head = { statusCode: replyHeaders[":status"], headers: replyHeaders };
      if (isFromApiServer(head)) clock.observe(replyHeaders.date, sentAt, performance.now());
      readReply(head, stream, request.maxBytes, (outcome) => {
        this.finish(outcome.code === undefined || isWhole() ? outcome : CUT_SHORT);
      });
    });
  }

  stop(): void {
    this.finish(STOPPED);
  }

  private get hasHead(): boolean {
    return this.roundTripMs < Infinity;
  }

  private finish(outcome: Outcome): void {
    clearTimeout(this.timer);
    this.resolve(outcome);
    if (outcome.code === undefined) {
      this.stream.close(constants.NGHTTP2_CANCEL);
      return;
    }
    // A stream outlives young collections, and through its listeners so would the body.
    for (const event of ["response", "data", "end", "close", "error"]) this.stream.removeAllListeners(event);
    this.stream.on("error", ignore);
  }
}

/**
 * Node emits `end` for a lost session too, and for a reset with NO_ERROR, which gateways send for a lost
 * upstream. Only the server's END_STREAM ends the data while the stream is still open.
 */
function watchEnd(stream: ClientHttp2Stream): () => boolean {
  let isWhole = false;
  const push = stream.push.bind(stream);
  stream.push = (chunk: unknown) => {
    if (chunk === null && !stream.closed && !stream.destroyed) isWhole = true;
    return push(chunk);
  };
  return () => isWhole;
}

function failureOf(error: Error): Outcome {
  const root = error.cause instanceof Error ? error.cause : error;
  const code = errorCode(root);
  return code.startsWith("ERR_HTTP2_") ? DROPPED : networkFailure(code, root.message);
}

/** Reads and writes must be one user's: HTTP/1.1 refuses a control character, and drops outer blanks. */
function asInHttp1(headers: OutgoingHttpHeaders): OutgoingHttpHeaders {
  const checked: OutgoingHttpHeaders = {};
  for (const [name, values] of Object.entries(headers)) {
    const check = (value: string): string => {
      validateHeaderValue(name, value);
      return value.replace(/^[ \t]+|[ \t]+$/g, "");
    };
    checked[name] = Array.isArray(values) ? values.map(check) : check(String(values));
  }
  return checked;
}
