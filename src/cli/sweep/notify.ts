import { once } from "node:events";
import http, { type IncomingMessage } from "node:http";
import https from "node:https";
import { proxyFromEnvironment } from "../../kube/config/proxy.ts";
import { UsageError } from "../../model/errors.ts";
import { notificationOf, type SweepEnd } from "../../report/notification.ts";
import type { Log } from "../terminal/log.ts";

const TIMEOUT_SECONDS = 10;

/** A failure is only a warning. It is not tried again, since a POST that timed out may have arrived. */
export async function notify(url: URL, end: SweepEnd, log: Log): Promise<void> {
  const notification = notificationOf(end);
  if (notification === undefined) return;
  const timeout = new AbortController();
  const { signal } = timeout;
  // Unlike AbortSignal.timeout, it keeps the process alive for a request that ends without an event.
  const timer = setTimeout(() => timeout.abort(), TIMEOUT_SECONDS * 1000);
  const failure = await post(url, JSON.stringify(notification), signal).then(
    (status) => (status >= 200 && status < 300 ? undefined : `the server answered ${status}`),
    (error: unknown) => (signal.aborted ? `there was no answer within ${TIMEOUT_SECONDS} s` : causeOf(error)),
  );
  clearTimeout(timer);
  if (failure !== undefined) log.warn(`cannot send the notification: ${failure}`);
}

/** It follows no redirect. Node 20's `fetch` can't use a proxy. */
async function post(url: URL, body: string, signal: AbortSignal): Promise<number> {
  const proxy = proxyFromEnvironment(url, process.env);
  const agent = proxy && (await import("../../adapters/forge/proxy-agent.ts")).proxyAgent(proxy, signal);
  const options = { method: "POST", headers: { "content-type": "application/json" }, agent, signal };
  const request = (url.protocol === "https:" ? https : http).request(url, options);
  // One may follow the answer.
  request.on("error", () => undefined).end(body);
  const [response] = (await once(request, "response", { signal })) as [IncomingMessage];
  response.destroy();
  return response.statusCode ?? 0;
}

/** Only the code: a message names the host, and some services put the secret there. */
function causeOf(error: unknown): string {
  if (error instanceof UsageError) return error.message;
  return (error as NodeJS.ErrnoException).code ?? "the connection failed";
}
