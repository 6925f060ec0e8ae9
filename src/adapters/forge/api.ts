import * as z from "zod";
import { messageOf, RunError, UsageError } from "../../model/errors.ts";
import { quote } from "../../model/secrets.ts";
import { httpGet, type Reply } from "./http.ts";

export interface ApiOptions {
  readonly api: string;
  readonly env: NodeJS.ProcessEnv;
  readonly proxyFor: (server: URL) => URL | undefined;
}

const errorBody = z.object({ message: z.string().optional(), error: z.string().optional() });

/** A forge's API. Every URL is built here from `--api`, and none is taken from a reply, so the token goes nowhere else. */
export class Api {
  readonly #base: string;
  readonly #proxy: URL | undefined;
  readonly #tokenVariable: string;
  readonly #token: string;

  constructor({ api, env, proxyFor }: ApiOptions, tokenVariable: string) {
    const url = parseApi(api, tokenVariable);
    this.#base = url.origin + url.pathname.replace(/\/+$/, "");
    this.#proxy = proxyFor(url);
    this.#tokenVariable = tokenVariable;
    // A Secret made from a file often ends in a newline.
    this.#token = env[tokenVariable]?.trim() ?? "";
    if (/[^!-~]/.test(this.#token)) {
      throw new UsageError(
        `${tokenVariable} holds a space, a line break or another character that no token has.`,
      );
    }
  }

  /** The body of a 200 reply that fits the schema. Any other outcome throws. */
  async get<Body>(path: string, schema: z.ZodType<Body>): Promise<Body> {
    const url = new URL(this.#base + path);
    const failure = (cause: string): RunError =>
      new RunError(`GET ${this.quote(url.href)} failed: ${cause}.`);
    const headers = {
      accept: "application/json",
      "user-agent": "kgc",
      ...(this.#token !== "" && { authorization: `Bearer ${this.#token}` }),
    };
    const reply = await httpGet(url, headers, this.#proxy).catch((error: unknown) => {
      throw failure(this.quote(messageOf(error)));
    });
    if (reply.status !== 200) throw failure(this.#refusal(reply, url));
    const json = parseJson(reply.body);
    if (json === undefined) {
      const isHtml = /^\s*</.test(reply.body);
      throw failure(
        isHtml
          ? "the reply is HTML, such as a login page. Check --api"
          : "the reply is cut short, or is not JSON",
      );
    }
    const body = schema.safeParse(json);
    if (body.success) return body.data;
    const place = z.core.toDotPath(body.error.issues[0]?.path ?? []) || "its top level";
    throw failure(`the reply is not what this API gives, at ${place}. Check --api`);
  }

  /** The server's text, fit for an error. */
  quote(text: string): string {
    return quote(text, [this.#token]);
  }

  #refusal({ status, headers, body }: Reply, url: URL): string {
    const { message, error } = errorBody.safeParse(parseJson(body)).data ?? {};
    const said = this.quote(message ?? error ?? "");
    const head = said === "" ? `HTTP ${status}` : `HTTP ${status} (${said})`;
    const token = this.#tokenVariable;
    const check =
      this.#token === ""
        ? `${token} is not set`
        : `Check that ${token} is valid and may read this repository`;
    if (status >= 300 && status < 400 && headers.location !== undefined) {
      // A login's query may hold credentials of its own.
      const target = URL.canParse(headers.location, url.href) ? new URL(headers.location, url) : undefined;
      const where = target ? this.quote(target.origin + target.pathname) : "a malformed URL";
      return `${head}, a redirect to ${where}, which kgc doesn't follow. Check --api, and whether the repository has moved`;
    }
    const isLimited =
      headers["x-ratelimit-remaining"] === "0" || "retry-after" in headers || /rate limit/i.test(said);
    if (status === 429 || (status === 403 && isLimited)) {
      return `${head}: the rate limit is reached. ${this.#token === "" ? `Set ${token} for a higher one` : "Try again later"}`;
    }
    if (status === 401 || status === 403) return `${head}: access is refused. ${check}`;
    if (status === 404)
      return `${head}, which proves nothing: a private repository answers the same. ${check}`;
    if (status === 407) return `${head}: the proxy wants credentials. Put them in its URL`;
    return head;
  }
}

function parseApi(text: string, tokenVariable: string): URL {
  if (!/^https?:\/\/[^/]/i.test(text) || !URL.canParse(text)) {
    throw new UsageError("--api must be a URL that begins with https:// or http://.");
  }
  // Sought in the text: with a `/` in a password, the parser takes the user for the host.
  if (/[@?#]/.test(text)) {
    throw new UsageError(`--api must have no user, password or query. Put the token in ${tokenVariable}.`);
  }
  return new URL(text);
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
