import { once } from "node:events";
import { STATUS_CODES } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import type { Json } from "../../scripts/cluster/connection.ts";
import { drop, type Exchange, isClosed, parseBody, type ProxiedRequest, sized, without } from "./exchange.ts";

export type Fault = (exchange: Exchange) => unknown;

/** Answers in the server's place: an object as JSON, a string as text, and by default a Status. */
export function answer(status: number, body?: object | string, headers: Record<string, string> = {}): Fault {
  const message = STATUS_CODES[status] ?? "";
  const reason = status === 500 ? "InternalError" : message.replaceAll(" ", "");
  const content = body ?? {
    kind: "Status",
    apiVersion: "v1",
    status: "Failure",
    message,
    reason,
    code: status,
  };
  const isText = typeof content === "string";
  const extra = Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]),
  );
  return ({ reply }) =>
    reply({
      status,
      headers: { "content-type": isText ? "text/plain" : "application/json", ...extra },
      body: isText ? content : JSON.stringify(content),
    });
}

/** Awaits a hook, then forwards. */
export const before =
  (hook: (request: ProxiedRequest) => unknown): Fault =>
  ({ request }) =>
    hook(request);

/** Forwards, and awaits a hook before the client gets the reply. */
export const after =
  (hook: (request: ProxiedRequest) => unknown): Fault =>
  async ({ request, forward, reply }) => {
    const real = await forward();
    await hook(request);
    reply(real);
  };

export const delay = (ms: number): Fault => before(() => sleep(ms));

/** Never answers, and never forwards. */
export const stall =
  (): Fault =>
  ({ response }) =>
    isClosed(response) || once(response, "close");

/** Drops the connection without forwarding. */
export const reset =
  (): Fault =>
  ({ response }) =>
    drop(response);

/** The server acts on the request, but the connection drops before the reply. */
export const loseReply =
  (): Fault =>
  async ({ forward, response }) => {
    await forward();
    drop(response);
  };

/** Sends half of the real body, then drops the connection. */
export const cutShort =
  (): Fault =>
  async ({ request, forward, response }) => {
    const { status, headers, body } = await forward();
    request.status = status;
    response.writeHead(status, sized(headers, body));
    await new Promise((flushed) => response.write(Buffer.from(body).subarray(0, body.length >> 1), flushed));
    drop(response);
  };

/** Changes a successful JSON reply and its headers: in place, or by returning a new object. */
export const rewrite =
  (change: (body: Json, headers: Record<string, unknown>, request: ProxiedRequest) => unknown): Fault =>
  async ({ request, forward, reply }) => {
    const accepted = request.accept.split(",").filter((type) => type && !/protobuf|cbor/.test(type));
    const real = await forward({ accept: accepted.join(",") || "application/json" });
    if (real.status >= 300) return reply(real);
    const body = parseBody(real.body, real.headers["content-encoding"]);
    const headers = without(real.headers, "content-encoding");
    const returned = await change(body, headers, request);
    // An arrow function that only assigns, deletes or pushes returns something too.
    const isBody = typeof returned === "object" && returned !== null && !Array.isArray(returned);
    reply({ status: real.status, headers, body: JSON.stringify(isBody ? returned : body) });
  };

/** Leaves items out of a listing, by name or by a test, as a stale or filtered view would. */
export function hide(which: string | ((item: Json) => boolean)): Fault {
  const isHidden = typeof which === "string" ? (item: Json) => item.metadata.name === which : which;
  return rewrite((list) =>
    list.items ? { ...list, items: list.items.filter((item: Json) => !isHidden(item)) } : list,
  );
}
