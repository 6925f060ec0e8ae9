// Stand-ins for GitHub and GitLab, written from their API descriptions. Neither was compared with the real service.
import type { IncomingHttpHeaders, ServerResponse } from "node:http";
import { serveOnLoopback } from "./loopback.ts";

export type ForgeName = "github" | "gitlab";
/** Any other word is given to the client as it is. */
export type RequestState = "open" | "closed" | "merged" | (string & {});

export interface ForgeOptions {
  /** Makes the repository private. */
  readonly token?: string;
  readonly maxPageSize?: number;
  readonly tls?: { cert: string; key: string };
}

export interface ForgeStandIn {
  readonly api: string;
  readonly repository: string;
  /** Change it to stand for a repository that was made again under the same name. */
  repositoryId: number;
  /** Change it to revoke the one in `env`. */
  token: string | undefined;
  /** For kgc: `adapter NAME REPOSITORY --api URL`, and the token's variable. */
  readonly args: readonly string[];
  readonly env: Record<string, string | undefined>;
  readonly requests: { method: string; url: string; headers: IncomingHttpHeaders }[];
  /** Makes a pull or merge request, or changes its state. */
  set(number: number, state: RequestState): void;
  /** What the API says of a request. */
  describe(number: number, state: RequestState): object;
  /** Answers in the API's place wherever the path and query match. The latest fault wins. */
  on(match: RegExp, fault: (response: ServerResponse) => void): void;
  stop(): Promise<void>;
}

export const CREATED_AT = "2024-03-01T09:30:00Z";
const REPOSITORY = "acme/shop";

const DIALECTS = {
  github: {
    root: "/api/v3",
    route: (): RegExp => /^\/repos\/acme\/shop(?<requests>\/pulls(\/(?<number>\d+))?)?$/i,
    pageSize: 30,
    open: "open",
    defaultState: "open",
    messages: { 401: "Bad credentials", 404: "Not Found" },
    describe: (number: number, state: string, id: number): object => ({
      id: 9000 + number,
      number,
      state: state === "merged" ? "closed" : state,
      merged: state === "merged",
      created_at: CREATED_AT,
      base: { repo: { id, full_name: REPOSITORY } },
    }),
  },
  gitlab: {
    root: "/api/v4",
    route: (id: number): RegExp =>
      new RegExp(`^/projects/(acme%2Fshop|${id})(?<requests>/merge_requests(/(?<number>\\d+))?)?$`, "i"),
    pageSize: 20,
    open: "opened",
    defaultState: "all",
    messages: { 401: "401 Unauthorized", 404: "404 Not found" },
    describe: (number: number, state: string, id: number): object => ({
      id: 9000 + number,
      iid: number,
      project_id: id,
      state: state === "open" ? "opened" : state,
      created_at: CREATED_AT,
      references: { full: `${REPOSITORY}!${number}` },
    }),
  },
};

export function sendJson(
  response: ServerResponse,
  status: number,
  body: unknown,
  headers: Record<string, string> = {},
): void {
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
}

/** Serves one repository, acme/shop, on loopback. */
export async function startForge(name: ForgeName, options: ForgeOptions = {}): Promise<ForgeStandIn> {
  const dialect = DIALECTS[name];
  const states = new Map<number, RequestState>();
  const faults: [RegExp, (response: ServerResponse) => void][] = [];

  function page(query: URLSearchParams): object[] {
    const size = Math.min(Number(query.get("per_page") ?? dialect.pageSize), options.maxPageSize ?? 100);
    const start = (Number(query.get("page") ?? 1) - 1) * size;
    const wanted = query.get("state") ?? dialect.defaultState;
    return [...states]
      .filter(([, state]) => wanted === "all" || wanted === (state === "open" ? dialect.open : state))
      .sort(([a], [b]) => b - a)
      .slice(start, start + size)
      .map(([number, state]) => forge.describe(number, state));
  }

  const server = await serveOnLoopback(({ method = "", url = "", headers }, response) => {
    forge.requests.push({ method, url, headers });
    const fault = faults.find(([match]) => match.test(url));
    if (fault) return fault[1](response);
    const refuse = (status: 401 | 404): void =>
      sendJson(response, status, { message: dialect.messages[status] });
    if (name === "github" && !headers["user-agent"]) return void response.writeHead(403).end();
    if (headers.authorization && headers.authorization !== `Bearer ${forge.token}`) return refuse(401);
    if (forge.token && !headers.authorization) return refuse(404);

    const { pathname, searchParams } = new URL(url, forge.api);
    const route = dialect.route(forge.repositoryId).exec(pathname.slice(dialect.root.length));
    if (method !== "GET" || !pathname.startsWith(dialect.root) || !route?.groups) return refuse(404);
    const { requests, number } = route.groups;
    if (!requests) return sendJson(response, 200, { id: forge.repositoryId });
    if (!number) return sendJson(response, 200, page(searchParams));
    const state = states.get(Number(number));
    return state ? sendJson(response, 200, forge.describe(Number(number), state)) : refuse(404);
  }, options.tls);

  const api = server.url + dialect.root;
  const forge: ForgeStandIn = {
    api,
    repository: REPOSITORY,
    repositoryId: 1296,
    token: options.token,
    args: ["adapter", name, REPOSITORY, "--api", api],
    env: { [`${name.toUpperCase()}_TOKEN`]: options.token },
    requests: [],
    set: (number, state) => void states.set(number, state),
    describe: (number, state) => dialect.describe(number, state, forge.repositoryId),
    on: (match, fault) => void faults.unshift([match, fault]),
    stop: server.stop,
  };
  return forge;
}
