import type { ServerResponse } from "node:http";
import { connect } from "node:net";
import { describe, expect, it } from "vitest";
import { CREATED_AT, type ForgeOptions, sendJson, startForge } from "../../support/forges.ts";
import { kgc, loopbackCertificate, tempDir } from "../../support/index.ts";
import { serveOnLoopback } from "../../support/loopback.ts";
import { ask, errorOf, idsOf, replyOf } from "./ask.ts";

const TOKEN = "t0ken-s3cr3t";

async function open(name: "github" | "gitlab", options: ForgeOptions = {}) {
  const forge = await startForge(name, { token: TOKEN, ...options });
  const run = (id?: string, env = {}) => ask(forge.args, id, { env: { ...forge.env, ...env } });
  return { forge, run };
}

describe.each(["github", "gitlab"] as const)("%s", (name) => {
  const variable = `${name.toUpperCase()}_TOKEN`;

  it("describes an open request alike in list and get, and calls a closed or merged one gone", async () => {
    const { forge, run } = await open(name);
    ["open", "closed", "merged"].forEach((state, at) => forge.set(at + 1, state));
    const item = { id: "1", createdAt: CREATED_AT, labels: {} };
    expect(await replyOf(run())).toEqual({
      items: [{ id: "repository-1296", labels: {} }, item],
      complete: false,
    });
    expect(await replyOf(run("1"))).toEqual({ item });
    expect(await replyOf(run("2"))).toEqual({ item: null });
    expect(await replyOf(run("3"))).toEqual({ item: null });
    expect(await errorOf(run("4"))).toMatch(/HTTP 404 .*proves nothing/);
  });

  it("finds the repository only under its own id", async () => {
    const { forge, run } = await open(name);
    expect(await replyOf(run("repository-1296"))).toEqual({ item: { id: "repository-1296", labels: {} } });
    forge.repositoryId = 7;
    expect(await errorOf(run("repository-1296"))).toContain("is repository-7, not repository-1296");
  });

  it("reads every page, however small, and fails with any of them", async () => {
    const { forge, run } = await open(name, { maxPageSize: 2 });
    for (const number of [1, 2, 3, 4, 5]) forge.set(number, "open");
    expect(await idsOf(run())).toEqual(["repository-1296", "5", "4", "3", "2", "1"]);
    forge.on(/&page=2/, (response) => sendJson(response, 502, {}));
    expect(await errorOf(run())).toContain("page=2 failed: HTTP 502");
  });

  it("fails on an unknown state, and on a reply about another request or repository", async () => {
    const { forge, run } = await open(name);
    forge.set(1, "archived");
    forge.on(/\/2$/, (response) => sendJson(response, 200, forge.describe(9, "closed")));
    forge.on(/\/3$/, (response) =>
      response.end(JSON.stringify(forge.describe(3, "closed")).replace("acme/", "fork/")),
    );
    expect(await errorOf(run("1"))).toContain('unknown state "archived"');
    expect(await errorOf(run("2"))).toContain("request 9, not 2");
    expect(await errorOf(run("3"))).toContain('about "fork/shop"');
  });

  it("needs a valid token only for a private repository", async () => {
    const { forge, run } = await open(name);
    forge.set(1, "closed");
    expect(await replyOf(run("1", { [variable]: `${TOKEN}\r\n` }))).toEqual({ item: null });
    expect(await errorOf(run("1", { [variable]: "revoked" }))).toMatch(
      new RegExp(`HTTP 401 .*Check that ${variable}`),
    );
    expect(await errorOf(run("1", { [variable]: undefined }))).toContain(`${variable} is not set`);
    forge.token = undefined;
    expect(await replyOf(run("1", { [variable]: "" }))).toEqual({ item: null });
  });

  it("sends no request for delete, keep, or what is no repository's name", async () => {
    const { forge } = await open(name);
    for (const verb of ["delete", "keep"])
      expect(await errorOf(kgc([...forge.args, verb]))).toContain("only reads");
    for (const repository of ["shop", "acme/..", "acme/shop?x"]) {
      expect(await errorOf(ask(["adapter", name, repository, "--api", forge.api]))).toContain("name the");
    }
    expect(forge.requests).toEqual([]);
  });
});

it("takes GitLab's locked for open, and a project by its id", async () => {
  const { forge } = await open("gitlab");
  const args = ["adapter", "gitlab", "1296", "--api", `${forge.api}/`];
  forge.set(1, "locked");
  expect((await replyOf(ask(args, "1", { env: forge.env }))).item.id).toBe("1");
  forge.on(/\/2$/, (response) => sendJson(response, 200, { ...forge.describe(2, "closed"), project_id: 7 }));
  expect(await errorOf(ask(args, "2", { env: forge.env }))).toContain('about "7"');
});

it.each(["042", "#42", "pr-42", "../1", "42\n", "0", "4e1"])("sends no request for the id %j", async (id) => {
  const { forge, run } = await open("github");
  expect(await errorOf(run(id))).toContain("is not a pull request's number");
  expect(forge.requests).toEqual([]);
});

const closed = JSON.stringify({ number: 1, state: "closed", created_at: CREATED_AT });

it.each<[string, (response: ServerResponse) => void]>([
  ["access is refused", (response) => sendJson(response, 403, { message: "Forbidden" })],
  ["rate limit", (response) => sendJson(response, 403, {}, { "x-ratelimit-remaining": "0" })],
  ["rate limit", (response) => response.writeHead(429).end("Retry later")],
  ["HTTP 410", (response) => response.writeHead(410).end(closed)],
  ["HTTP 203", (response) => response.writeHead(203).end(closed)],
  ["a redirect", (response) => response.writeHead(301, { location: "2" }).end(closed)],
  ["login page", (response) => response.end("<!doctype html><title>Sign in</title>")],
  ["cut short", (response) => response.end(closed.slice(0, -1))],
  [
    "cut short",
    (response) => response.writeHead(200, { "content-length": 999 }).write(closed, () => response.destroy()),
  ],
  ["at number", (response) => sendJson(response, 200, { state: "closed" })],
  ["larger than 32 MiB", (response) => response.end(closed + " ".repeat(33 * 2 ** 20))],
  ["socket hang up", (response) => response.destroy()],
])("fails, saying %j, where a reply proves nothing (%#)", async (cause, fault) => {
  const { forge, run } = await open("github");
  forge.on(/\/1$/, fault);
  expect(await errorOf(run("1"))).toContain(cause);
  expect(forge.requests).toHaveLength(1);
});

it("lists a request once when the pages shift, and gives up on a listing without end", async () => {
  const { forge, run } = await open("github");
  const repeat = (response: ServerResponse) => sendJson(response, 200, [forge.describe(1, "open")]);
  forge.on(/&page=[12]$/, repeat);
  expect(await idsOf(run())).toEqual(["repository-1296", "1"]);
  let next = 0;
  forge.on(/&page=/, (response) => sendJson(response, 200, [forge.describe(++next, "open")]));
  expect(await errorOf(run())).toContain("did not end within 200 pages");
});

describe("the token", () => {
  it("goes to no other origin, by a redirect or a Link", async () => {
    const [{ forge, run }, other] = [await open("github"), await startForge("github")];
    const elsewhere = `${other.api}/repos/acme/shop/pulls`;
    forge.on(/\/1$/, (response) => response.writeHead(307, { location: `${elsewhere}/1` }).end());
    forge.on(/&page=1$/, (response) =>
      sendJson(response, 200, [forge.describe(1, "open")], { link: `<${elsewhere}?page=2>; rel="next"` }),
    );
    expect(await errorOf(run("1"))).toContain(`a redirect to ${elsewhere}/1`);
    expect(await idsOf(run())).toEqual(["repository-1296", "1"]);
    expect(other.requests).toEqual([]);
  });

  it.each<(response: ServerResponse) => void>([
    (response) => sendJson(response, 401, { message: `\x1b[2J Bearer ${TOKEN}\n${"x".repeat(5000)}` }),
    (response) => sendJson(response, 500, { message: `${"x".repeat(290)}${TOKEN}` }),
    (response) => response.writeHead(302, { location: `/login/${TOKEN}?as=${TOKEN}` }).end(),
    (response) => response.end(closed.replace("closed", TOKEN)),
  ])("is hidden where the server repeats it, in one short line (%#)", async (fault) => {
    const { forge, run } = await open("github");
    forge.on(/\/1$/, fault);
    const error = await errorOf(run("1"));
    expect(error).toContain("***");
    expect(error).not.toContain("t0ken");
    expect(error).toMatch(/^[^\p{Cc}]{1,600}\n$/u);
  });

  it("is refused unquoted if it has a line break inside, as is a password in --api", async () => {
    const { forge, run } = await open("github");
    const errors = [await errorOf(run("1", { GITHUB_TOKEN: `${TOKEN}\nmore` }))];
    for (const api of [forge.api.replace("//", `//ci:${TOKEN}@`), `${forge.api}?token=${TOKEN}`, TOKEN]) {
      errors.push(await errorOf(ask(["adapter", "github", "acme/shop", "--api", api])));
    }
    errors.push(await errorOf(ask([...forge.args, `--apj=${forge.api}?token=${TOKEN}`])));
    expect(errors.filter((error) => error.includes(TOKEN))).toEqual([]);
    expect(forge.requests).toEqual([]);
  });
});

describe("on a company's network", () => {
  it("trusts a private authority only through NODE_EXTRA_CA_CERTS", async () => {
    const tls = await loopbackCertificate(tempDir());
    const { run } = await open("github", { tls });
    expect(await errorOf(run())).toContain("set NODE_EXTRA_CA_CERTS");
    expect(await idsOf(run(undefined, { NODE_EXTRA_CA_CERTS: tls.certFile }))).toEqual(["repository-1296"]);
  });

  it("goes through the proxy, and keeps the token from one that refuses", async () => {
    const { forge } = await open("github");
    const heads: string[] = [];
    const proxy = await serveOnLoopback((_, response) => response.writeHead(405).end());
    proxy.server.on("connect", ({ headers }, socket) => {
      heads.push(JSON.stringify(headers));
      socket.on("error", () => undefined);
      if (!headers["proxy-authorization"])
        return void socket.end("HTTP/1.1 407 Who\r\ncontent-length: 0\r\n\r\n");
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      socket.pipe(connect(Number(new URL(forge.api).port), "127.0.0.1")).pipe(socket);
    });
    // 127.0.0.1 is never proxied, but this spelling of it is.
    const api = forge.api.replace("127.0.0.1", "[::ffff:127.0.0.1]");
    const run = (url: string, env: object) =>
      ask(["adapter", "github", "acme/shop", "--api", url], "repository-1296", {
        env: { ...forge.env, ...env },
      });

    expect(await errorOf(run(api.replace("http", "https"), { HTTPS_PROXY: proxy.url }))).toContain(
      "proxy wants credentials",
    );
    expect(
      (await replyOf(run(api, { HTTP_PROXY: proxy.url.replace("//", "//me:pw@") }))).item,
    ).not.toBeNull();
    expect((await replyOf(run(forge.api, { HTTP_PROXY: proxy.url }))).item).not.toBeNull();
    expect(heads).toHaveLength(2);
    expect(heads.join()).not.toContain(TOKEN);
  });
});
