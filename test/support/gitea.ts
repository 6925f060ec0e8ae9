import { execa } from "execa";
import { chownSync, copyFileSync, mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Json } from "../../scripts/cluster/connection.ts";
import { ifAbandoned, startDaemon } from "../../scripts/cluster/daemon.ts";
import { uniqueName } from "../../scripts/cluster/objects.ts";
import { freePort, retryTakenPorts } from "../../scripts/cluster/ports.ts";
import { tool } from "../../scripts/cluster/programs.ts";
import { waitFor } from "../../scripts/cluster/wait.ts";

const USER = "acme";
const PASSWORD = "loopback-only-1";
const NOBODY = { uid: 65534, gid: 65534 };
/** Small, so that a few pull requests fill several pages. */
export const GITEA_PAGE_SIZE = 2;

export interface GiteaRepository {
  /** OWNER/REPO. */
  readonly name: string;
  readonly id: number;
  /** For git, without credentials. */
  readonly cloneUrl: string;
  /** For kgc: `adapter github OWNER/REPO --api URL`. */
  readonly args: readonly string[];
  /** Opens a pull request from a new branch, and returns its number. */
  open(branch?: string): Promise<number>;
  close(number: number): Promise<void>;
  reopen(number: number): Promise<void>;
  merge(number: number): Promise<void>;
}

export interface Gitea {
  readonly api: string;
  /** A private repository with the branch main. */
  repository(name?: string): Promise<GiteaRepository>;
  token(scopes?: string[]): Promise<{ value: string; revoke(): Promise<void> }>;
  /** A call of the API as the repositories' owner. It throws unless the status is 2xx. */
  request(method: string, path: string, body?: object): Promise<Json>;
  stop(): Promise<void>;
}

const settings = (folder: string, port: number): string => `
RUN_MODE = prod
WORK_PATH = ${folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[api]
MAX_RESPONSE_ITEMS = ${GITEA_PAGE_SIZE}
[actions]
ENABLED = false
[cron.update_checker]
ENABLED = false
`;

/** A real Gitea on loopback. Call it once in a file, under `skipIf(lacks("gitea"))`. */
export const startGitea = (): Promise<Gitea> => retryTakenPorts(start);

async function start(): Promise<Gitea> {
  // Gitea refuses to run as root. So root runs it as nobody, who can reach neither `tempDir` nor root's cache.
  const user = process.getuid?.() === 0 ? NOBODY : undefined;
  const folder = mkdtempSync(join(tmpdir(), "kgc-gitea-"));
  ifAbandoned("rm", "-rf", folder);
  const installed = await tool("gitea");
  const program = user ? join(folder, "gitea") : installed;
  const config = join(folder, "app.ini");
  const port = await freePort();
  writeFileSync(config, settings(folder, port));
  if (user) {
    copyFileSync(installed, program);
    for (const path of [folder, config]) chownSync(path, user.uid, user.gid);
  }

  const env = { PATH: process.env.PATH, HOME: folder, USER: "gitea" };
  const run = (...args: string[]) =>
    execa(program, [...args, "--config", config], { env, extendEnv: false, cwd: folder, ...user });
  await run("migrate");
  const account = ["--username", USER, "--password", PASSWORD, "--email", "acme@example.com"];
  await run("admin", "user", "create", ...account, "--must-change-password=false");
  const daemon = startDaemon(program, ["web", "--config", config], folder, env, user);

  const api = `http://127.0.0.1:${port}/api/v1`;
  const send = (method: string, path: string, body?: object): Promise<Response> =>
    fetch(api + path, {
      method,
      headers: { authorization: `Basic ${btoa(`${USER}:${PASSWORD}`)}`, "content-type": "application/json" },
      body: body ? JSON.stringify(body) : null,
    });
  const succeeds = (...call: Parameters<typeof send>): Promise<boolean> =>
    send(...call).then(
      ({ ok }) => ok,
      () => false,
    );
  await daemon.ready(() => succeeds("GET", "/user"));

  const request: Gitea["request"] = async (method, path, body) => {
    const response = await send(method, path, body);
    const text = await response.text();
    if (!response.ok) throw new Error(`Gitea answered ${method} ${path} with ${response.status}: ${text}`);
    return text === "" ? {} : JSON.parse(text);
  };

  return {
    api,
    request,
    stop: daemon.stop,
    async token(scopes = ["read:repository"]) {
      const { id, sha1 } = await request("POST", `/users/${USER}/tokens`, {
        name: uniqueName("token"),
        scopes,
      });
      return {
        value: sha1,
        revoke: async () => void (await request("DELETE", `/users/${USER}/tokens/${id}`)),
      };
    },
    async repository(name = uniqueName("shop")) {
      const made = await request("POST", "/user/repos", {
        name,
        private: true,
        auto_init: true,
        default_branch: "main",
      });
      const path = `/repos/${made.full_name}`;
      return {
        name: made.full_name,
        id: made.id,
        cloneUrl: made.clone_url,
        args: ["adapter", "github", made.full_name, "--api", api],
        async open(branch = uniqueName("change")) {
          await request("POST", `${path}/contents/${uniqueName("file")}`, {
            content: btoa("text"),
            new_branch: branch,
          });
          return (await request("POST", `${path}/pulls`, { title: branch, head: branch, base: "main" }))
            .number;
        },
        close: async (number) =>
          void (await request("PATCH", `${path}/pulls/${number}`, { state: "closed" })),
        reopen: async (number) => void (await request("PATCH", `${path}/pulls/${number}`, { state: "open" })),
        // Gitea refuses until it has checked for conflicts, which it does in the background.
        merge: async (number) =>
          void (await waitFor("the merge", () =>
            succeeds("POST", `${path}/pulls/${number}/merge`, { Do: "merge" }),
          )),
      };
    },
  };
}
