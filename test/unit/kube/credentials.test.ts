import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname } from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { writeKubeconfig } from "../../../scripts/cluster/connection.ts";
import { fault, tempDir, tempFile, waitFor } from "../../support/index.ts";
import {
  answerWithOwner,
  EXEC_V1,
  fakeServer,
  listen,
  open,
  ORPHAN,
  OWNER,
  plugin,
  SECRET,
  serveTls,
} from "./fixtures.ts";
import { permitFor } from "../../support/permits.ts";

afterEach(() => vi.restoreAllMocks());

function skipAhead(milliseconds: number) {
  const now = performance.now.bind(performance);
  vi.spyOn(performance, "now").mockImplementation(() => now() + milliseconds);
}

async function signIn(user: object, options = {}) {
  const server = await fakeServer();
  const connection = await server.open(options, { user });
  const sent = () => server.requests.map(({ headers }) => headers.authorization);
  return { ...connection, server, sent, get: () => connection.reader.get(OWNER) };
}

describe("an exec plugin", () => {
  const script = (body: string) => ({
    apiVersion: EXEC_V1,
    interactiveMode: "Never",
    command: tempFile("login", `#!/bin/sh\n${body}\n`),
    args: [SECRET],
    env: [{ name: "KEY", value: SECRET }],
  });
  const prints = (reply: object) => script(`echo '${JSON.stringify(reply)}'`);

  test("gets its arguments and environment, with no shell between", async () => {
    const reply = { kind: "ExecCredential", apiVersion: EXEC_V1, status: { token: "%s|%s|%s" } };
    const exec = { ...script(`printf '${JSON.stringify(reply)}' "$1" "$KEY" "$OUTER"`), args: ["$KEY; x"] };
    const { get, sent } = await signIn({ exec }, { env: { OUTER: "outer", KEY: "overridden" } });
    await get();
    expect(sent()).toEqual([`Bearer $KEY; x|${SECRET}|outer`]);
  });

  test("starts again once its credential has expired", async () => {
    const expirationTimestamp = new Date(Date.now() + 3_600_000).toISOString();
    const { exec } = plugin([{ token: "first", expirationTimestamp }, { token: "second" }]);
    const { get, sent } = await signIn({ exec });
    await get();
    await get();
    skipAhead(3_600_000);
    await get();
    expect(sent()).toEqual(["Bearer first", "Bearer first", "Bearer second"]);
  });

  test("is not started for every request when this machine's clock is ahead", async () => {
    const { exec, starts } = plugin([{ token: "t", expirationTimestamp: "2001-01-01T00:00:00Z" }]);
    const { get } = await signIn({ exec });
    expect([await get(), await get()]).toMatchObject([{ status: "found" }, { status: "found" }]);
    expect(starts()).toHaveLength(1);
  });

  test("is not started over and over for a server that refuses all it gives", async () => {
    const { exec, starts } = plugin([{ token: "t" }]);
    const { get, server } = await signIn({ exec });
    server.on("GET", fault.answer(401));
    for (let count = 0; count < 5; count++) expect(await get()).toMatchObject({ why: "401 Unauthorized" });
    expect(starts()).toHaveLength(2);
  });

  test("that takes long holds back the DELETE whose proof it let go stale", async () => {
    const { writer, server } = await signIn({ exec: plugin([{ token: "t" }]).exec });
    const result = writer("real").delete(permitFor(ORPHAN));
    skipAhead(6000);
    expect(await result).toMatchObject({
      status: "retry",
      hadNoEffect: true,
      message: expect.stringContaining("not sent"),
    });
    expect(server.requests).toEqual([]);
  });

  test("that hangs ends with the run", async () => {
    const stop = new AbortController();
    const { get } = await signIn({ exec: script("exec sleep 600") }, { signal: stop.signal });
    setTimeout(() => stop.abort(), 100);
    expect(await get()).toMatchObject({ why: "the run was stopped" });
  });

  test("whose own child holds its output open ends with the run too", async () => {
    const [stop, started] = [new AbortController(), tempFile("started", "")];
    const exec = script(`(while echo; do echo yes > ${started}; sleep 0.1; done) & wait`);
    const { get } = await signIn({ exec }, { signal: stop.signal, env: { PATH: process.env.PATH } });
    const result = get();
    await waitFor("the plugin's child", () => readFileSync(started, "utf8"));
    stop.abort();
    expect(await result).toMatchObject({ why: "the run was stopped" });
  });

  test.each([
    ["exited with code 3", script(`echo ${SECRET}; exit 3`)],
    ["printed no ExecCredential", script(`echo ${SECRET}`)],
    [
      "printed no ExecCredential",
      prints({ kind: "ExecCredential", apiVersion: "v0", status: { token: SECRET } }),
    ],
    ["gave neither a token", plugin([{ clientKeyData: SECRET }]).exec],
    ["no HTTP header can carry", plugin([{ token: `${SECRET}\nx: y` }]).exec],
    ["no usable pair", plugin([{ clientCertificateData: SECRET, clientKeyData: SECRET }]).exec],
    ["printed more than 1 MiB", script(`while :; do echo ${SECRET.repeat(100)}; done`)],
    ["printed more than 1 MiB", script(`trap '' PIPE; head -c 2000000 /dev/zero 2>&-; exec sleep 600`)],
    ["was ended by SIGTERM", script("kill $$")],
    ["could not run (EACCES)", { ...script(""), command: tempFile("login", SECRET) }],
    ["was not found. Ask IT", { ...script(""), command: "./missing", installHint: "Ask\nIT" }],
    ["could not run", { ...script(""), args: [`${SECRET}\0`] }],
  ])("that fails is explained without its output or arguments: %s", async (message, exec) => {
    const { get, sent } = await signIn({ exec });
    const result = await get();
    expect(result).toMatchObject({ status: "failed", why: expect.stringContaining(message) });
    expect(JSON.stringify(result)).not.toContain(SECRET);
    expect(sent()).toEqual([]);
  });
});

test("a token file is read again after a minute, and the last token bridges a missing file", async () => {
  const tokenFile = tempFile("token", "\ufefffirst\r\n");
  const { get, sent } = await signIn({ tokenFile });
  await get();
  writeFileSync(tokenFile, "second");
  await get();
  skipAhead(61_000);
  await get();
  rmSync(dirname(tokenFile), { recursive: true });
  vi.restoreAllMocks();
  skipAhead(122_000);
  await get();
  expect(sent()).toEqual(["Bearer first", "Bearer first", "Bearer second", "Bearer second"]);
});

test("an OIDC id-token is sent while it is valid, and an expired one says how to renew it", async () => {
  const jwt = (exp) => `e30.${Buffer.from(JSON.stringify({ exp })).toString("base64url")}.${SECRET}`;
  const user = (token) => ({ "auth-provider": { name: "oidc", config: { "id-token": token } } });
  const valid = await signIn(user(jwt(2 ** 33)));
  await valid.get();
  expect(valid.sent()).toEqual([`Bearer ${jwt(2 ** 33)}`]);
  const expired = await signIn(user(jwt(1)));
  expect(await expired.get()).toMatchObject({ why: expect.stringMatching(/expired.*kubectl/) });
  expect(expired.sent()).toEqual([]);
});

test("an OIDC id-token that doesn't decode is not quoted", async () => {
  const config = { "id-token": `${btoa(SECRET)}.${btoa(SECRET)}.x` };
  const { get } = await signIn({ "auth-provider": { name: "oidc", config } });
  const { why } = await get();
  expect(why).toContain("id-token is missing or expired");
  expect(why).not.toContain(SECRET.slice(0, 6));
});

test("a renewed token keeps the connection", async () => {
  let connections = 0;
  const sockets = new WeakSet();
  const upstream = await serveTls((request, response) => {
    if (!sockets.has(request.socket)) connections++;
    sockets.add(request.socket);
    answerWithOwner(request, response);
  });
  const user = { tokenFile: tempFile("token", "first") };
  const { reader } = await open({ kubeconfig: writeKubeconfig(tempDir(), upstream, { user }) });
  await reader.get(OWNER);
  writeFileSync(user.tokenFile, "second");
  skipAhead(61_000);
  expect(await reader.get(OWNER)).toMatchObject({ status: "found" });
  expect(connections).toBe(1);
});

test("no credentials go to a server without TLS", async () => {
  const server = createServer(answerWithOwner);
  const sent = [];
  server.on("request", ({ headers }) => sent.push(headers.authorization));
  const to = { server: `http://127.0.0.1:${await listen(server)}`, ca: "", token: SECRET };
  const { reader } = await open({ kubeconfig: writeKubeconfig(tempDir(), to) });
  expect(await reader.get(OWNER)).toMatchObject({ status: "found" });
  expect(sent).toEqual([undefined]);
});

test.each([{ token: SECRET }, { username: "bob", password: SECRET }])(
  "a gateway that echoes the credential doesn't get it into a message: %j",
  async (user) => {
    const { get, server, sent, reader, writer } = await signIn(user);
    server.on(/./, (exchange) => {
      const message = `${"x".repeat(550)} bad header ${exchange.request.headers.authorization}`;
      fault.answer(401, { kind: "Status", message })(exchange);
    });
    const discovery = await reader.discover().catch(String);
    const said = [await get(), await writer("real").delete(permitFor(ORPHAN)), discovery].map((each) =>
      JSON.stringify(each),
    );
    for (const text of said) {
      expect(text).toContain("bad header");
      expect(text).not.toContain(sent()[0].slice(0, 12));
    }
  },
);
