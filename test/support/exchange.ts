import { once } from "node:events";
import type { IncomingHttpHeaders, IncomingMessage, OutgoingHttpHeaders } from "node:http";
import type { Http2ServerRequest, Http2ServerResponse } from "node:http2";
import { type Agent, request as httpsRequest } from "node:https";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import type { Json } from "../../scripts/cluster/connection.ts";

export interface ProxiedRequest {
  readonly method: string;
  /** The path and the query. */
  readonly url: string;
  readonly path: string;
  readonly query: URLSearchParams;
  readonly accept: string;
  readonly headers: IncomingHttpHeaders;
  /** Parsed where it is JSON. */
  readonly body: Json;
  /** What the client was answered, once it was. */
  status?: number;
}

export interface RawReply {
  readonly status: number;
  readonly headers: OutgoingHttpHeaders;
  readonly body: Buffer | string;
}

/** One request at the proxy. Unless a fault answers or drops it, it is forwarded. */
export interface Exchange {
  readonly request: ProxiedRequest;
  readonly response: Http2ServerResponse;
  /** Asks the real server, and returns its reply without sending it on. */
  forward(headers?: OutgoingHttpHeaders): Promise<RawReply>;
  reply(reply: RawReply): void;
}

export function parseBody(raw: Buffer | string, encoding?: unknown): Json {
  const text = (encoding === "gzip" ? gunzipSync(raw) : raw).toString();
  try {
    return JSON.parse(text);
  } catch {
    return text || undefined;
  }
}

export async function readExchange(
  incoming: Http2ServerRequest,
  response: Http2ServerResponse,
  server: string,
  agent: Agent,
): Promise<Exchange> {
  const payload = await buffer(incoming);
  const { method = "", url = "" } = incoming;
  const headers = Object.fromEntries(Object.entries(incoming.headers).filter(([name]) => name[0] !== ":"));
  const [path = "", ...search] = url.split("?");
  const query = new URLSearchParams(search.join("?"));
  const request: ProxiedRequest = {
    method,
    url,
    path,
    query,
    headers,
    accept: incoming.headers.accept ?? "",
    body: parseBody(payload),
  };
  return {
    request,
    response,
    async forward(overrides) {
      const sent = { ...headers, host: new URL(server).host, ...overrides };
      const outgoing = httpsRequest(server, { method, path: url, headers: sent, agent }).end(payload);
      const [reply] = (await once(
        outgoing.on("error", () => undefined),
        "response",
      )) as [IncomingMessage];
      return { status: reply.statusCode ?? 0, headers: reply.headers, body: await buffer(reply) };
    },
    reply({ status, headers, body }) {
      request.status = status;
      if (!isClosed(response)) response.writeHead(status, sized(headers, body)).end(body);
    },
  };
}

/** The headers for a body that is sent whole. */
export function sized(headers: OutgoingHttpHeaders, body: Buffer | string): OutgoingHttpHeaders {
  const result = { ...headers, "content-length": Buffer.byteLength(body) };
  return ["transfer-encoding", "connection", "keep-alive"].reduce(without, result);
}

/** Under HTTP/1.1 a response has no stream. */
export const isClosed = (response: Http2ServerResponse): boolean => (response.stream ?? response).destroyed;

/** Ends the request's connection, or resets its stream. */
export const drop = (response: Http2ServerResponse): void => void response.destroy(new Error("dropped"));

export const without = (headers: OutgoingHttpHeaders, name: string): OutgoingHttpHeaders =>
  Object.fromEntries(Object.entries(headers).filter(([key]) => key !== name));
