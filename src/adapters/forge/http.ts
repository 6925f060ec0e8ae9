import http, { type IncomingHttpHeaders, type IncomingMessage } from "node:http";
import https from "node:https";
import { messageOf } from "../../model/errors.ts";

const MAX_MIB = 32;
const TIMEOUT_SECONDS = 60;

export interface Reply {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  readonly body: string;
}

/** One GET, which follows no redirect. Node 20's `fetch` can't use a proxy. */
export async function httpGet(
  url: URL,
  headers: Record<string, string>,
  proxy: URL | undefined,
): Promise<Reply> {
  const signal = AbortSignal.timeout(TIMEOUT_SECONDS * 1000);
  const agent = proxy && (await import("./proxy-agent.ts")).proxyAgent(proxy, signal);
  try {
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      (url.protocol === "https:" ? https : http)
        .get(url, { headers, agent, signal }, resolve)
        .on("error", reject);
    });
    return { status: response.statusCode ?? 0, headers: response.headers, body: await bodyOf(response) };
  } catch (error) {
    const cause = signal.aborted ? `there was no whole reply within ${TIMEOUT_SECONDS} s` : causeOf(error);
    throw new Error(proxy ? `${cause} (through the proxy ${proxy.host})` : cause, { cause: error });
  }
}

async function bodyOf(response: IncomingMessage): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of response as AsyncIterable<Buffer>) {
      size += chunk.length;
      if (size > MAX_MIB * 2 ** 20) break;
      chunks.push(chunk);
    }
  } catch {
    throw new Error("the reply was cut short");
  }
  if (size > MAX_MIB * 2 ** 20) throw new Error(`the reply is larger than ${MAX_MIB} MiB`);
  return Buffer.concat(chunks).toString();
}

function causeOf(error: unknown): string {
  const code = error instanceof Error && "code" in error ? String(error.code) : "";
  // The error for a host with several addresses has no message.
  const message = messageOf(error) || code;
  if (!/CERT|UNABLE_TO_VERIFY/.test(code)) return message;
  return `the server's certificate is not trusted (${message}). For a private authority, set NODE_EXTRA_CA_CERTS`;
}
