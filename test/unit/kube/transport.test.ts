import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { ServerClock } from "../../../src/kube/clock.ts";
import { Exchange } from "../../../src/kube/http/exchange.ts";
import { sendWithRetries } from "../../../src/kube/http/retry.ts";
import { fault, waitFor } from "../../support/index.ts";
import { answerWithOwner, CONFIG_MAP, fakeServer, listAll, ORPHAN, OWNER, serveTls } from "./fixtures.ts";
import { permitFor } from "../../support/permits.ts";

const waits = vi.hoisted((): number[] => []);
vi.mock("../../../src/kube/clock.ts", async (original) => ({
  ...(await original()),
  sleep: async (milliseconds: number) => void waits.push(milliseconds),
}));
afterEach(() => {
  waits.length = 0;
});

async function openFaulty(what: fault.Fault, limits = {}, options = {}) {
  const server = await fakeServer();
  server.on(/./, what, limits);
  return { ...(await server.open(options)), requests: server.requests };
}
const faulty = openFaulty;
const gzipped =
  (body: Buffer): fault.Fault =>
  (exchange) =>
    exchange.reply({ status: 200, headers: { "content-encoding": "gzip" }, body });

const PASSING = [
  ["429 TooManyRequests", fault.answer(429, "Too many requests")],
  ["500 InternalError: Internal Server Error", fault.answer(500)],
  ["502 BadGateway", fault.answer(502, "<html>nginx</html>")],
  ["the connection was dropped", fault.reset()],
  ["the reply was cut short", fault.cutShort()],
  ["the reply was cut short", gzipped(gzipSync("{}").subarray(0, 12))],
] as const;

describe.each([
  ["HTTP/2", {}],
  ["HTTP/1.1", { DISABLE_HTTP2: "1" }],
])("a read over %s", (_protocol, env) => {
  const faulty = (what, limits = {}, options = {}) => openFaulty(what, limits, { env, ...options });

  test.each(PASSING)("gets past one fault: %s", async (_why, what) => {
    const { reader } = await faulty(what, { times: 1 });
    expect(await reader.get(OWNER)).toMatchObject({ status: "found" });
  });

  test.each(PASSING.slice(1))(
    "is tried five times, with growing waits, and then fails: %s",
    async (why, what) => {
      const { reader, requests } = await faulty(what);
      expect(await reader.get(OWNER)).toMatchObject({ status: "failed", forbidden: false, why });
      expect(requests).toHaveLength(5);
      expect(waits).toEqual(waits.toSorted((a, b) => a - b));
      expect(waits[3]).toBeGreaterThan(4 * waits[0]);
    },
  );

  test.each([400, 401, 403, 404])("is not repeated after a %i", async (code) => {
    const { reader, requests } = await faulty(fault.answer(code));
    expect(await reader.get(OWNER)).toMatchObject({ status: "failed", forbidden: code === 403 });
    expect(requests).toHaveLength(1);
  });

  test.each([
    [429, "0", 50],
    [429, "1", 1000],
    [429, "32", 32_000],
    [503, "1", 1000],
    [504, "8", 8000],
  ])("follows a %i with Retry-After: %s ten times", async (code, seconds, waitMs) => {
    const { reader, requests } = await faulty(fault.answer(code, "slow down", { "Retry-After": seconds }));
    expect(await reader.get(OWNER)).toMatchObject({ why: expect.stringContaining(`${code}`) });
    expect(waits).toEqual(Array(10).fill(waitMs));
    expect(requests).toHaveLength(11);
  });

  test("is repeated ten times after a gateway's bare 429, with waits of a second at most", async () => {
    const { reader } = await faulty(fault.answer(429), { times: 10 });
    expect(await reader.get(OWNER)).toMatchObject({ status: "found" });
    expect(waits[3]).toBeGreaterThan(4 * waits[0]);
    expect(Math.max(...waits)).toBeLessThanOrEqual(1000);
  });

  test("keeps its retries for a fault while the server is busy", async () => {
    const server = await fakeServer();
    server.on(/./, fault.answer(429), { times: 10 });
    server.on(/./, fault.reset(), { times: 4 });
    expect(await (await server.open()).reader.get(OWNER)).toMatchObject({ status: "found" });
  });

  test.each([
    [429, "61"],
    [403, "1"],
  ])("is not repeated after a %i with Retry-After: %s", async (code, seconds) => {
    const { reader, requests } = await faulty(fault.answer(code, "", { "Retry-After": seconds }));
    expect(await reader.get(OWNER)).toMatchObject({ status: "failed" });
    expect(requests).toHaveLength(1);
  });

  test("waits 30 s at most for a broken conversion webhook, whose 429 is not load", async () => {
    const status = {
      kind: "Status",
      message: "storage is (re)initializing: conversion webhook for x failed",
    };
    const { reader } = await faulty(fault.answer(429, status, { "Retry-After": "8" }));
    expect(await reader.get(OWNER)).toMatchObject({ status: "failed" });
    expect(waits).toEqual([8000, 8000, 8000]);
  });

  test("is not repeated once the run has stopped", async () => {
    const send = vi.fn(async () => ({ code: 503, body: Buffer.alloc(0) }));
    await sendWithRetries({ send, signal: AbortSignal.abort() }, { method: "GET", path: "/", accept: "" });
    expect(send).toHaveBeenCalledOnce();
  });

  test.each([
    ["no reply", fault.stall()],
    ["a body that never ends", ({ response }) => response.writeHead(200).write("{")],
  ])("times out on %s", async (_name, what) => {
    const { reader } = await faulty(what, {}, { requestTimeoutMs: 300 });
    expect(await reader.get(OWNER)).toMatchObject({ status: "failed", why: "timed out after 0.3s" });
    expect(waits).toEqual([]);
  });

  test("refuses a reply that inflates past its bound", async () => {
    const { reader } = await faulty(gzipped(gzipSync(Buffer.alloc(33 * 2 ** 20))));
    expect(await reader.get(OWNER)).toMatchObject({ why: "the reply is larger than 32 MiB" });
  });
});

test.each([301, 302, 307, 308])("a %i is never followed", async (code) => {
  const { reader, writer, requests } = await faulty(fault.answer(code, "", { location: "/elsewhere" }));
  const results = [
    await reader.get(OWNER),
    (await listAll(reader)).result,
    await writer("real").delete(permitFor(ORPHAN)),
  ];
  for (const result of results) expect(JSON.stringify(result)).toMatch(/"failed".*redirect/);
  expect(requests).toHaveLength(3);
});

describe("a write", () => {
  test.each(PASSING)(
    "that deletes is sent once, and then asks for a new proof: %s",
    async (message, what) => {
      const { writer, requests } = await faulty(what);
      expect(await writer("real").delete(permitFor(ORPHAN))).toEqual({
        status: "retry",
        message,
        hadNoEffect: message.startsWith("429") || undefined,
      });
      expect(requests).toHaveLength(1);
    },
  );

  test.each([
    ["8", 8000],
    ["3600", 60_000],
  ])("that deletes passes on Retry-After: %s", async (seconds, afterMs) => {
    const { writer } = await faulty(fault.answer(429, "", { "Retry-After": seconds }));
    expect(await writer("real").delete(permitFor(ORPHAN))).toMatchObject({ status: "retry", afterMs });
  });

  test.each([
    [fault.answer(200, "<html>Sign in</html>"), "retry"],
    [fault.answer(404, "no route"), "failed"],
    [fault.answer(403, "<html>Blocked</html>"), "failed"],
  ])("that a gateway answers is neither deleted nor gone (%#)", async (what, status) => {
    const { writer } = await faulty(what);
    expect(await writer("real").delete(permitFor(ORPHAN))).toMatchObject({ status });
  });

  test.each(["uid", "resourceVersion"])("that deletes is not sent without a %s", async (field) => {
    const { writer, requests } = await faulty(fault.answer(200));
    expect(await writer("real").delete(permitFor({ ...ORPHAN, [field]: "" }))).toMatchObject({
      status: "failed",
    });
    expect(requests).toEqual([]);
  });

  test("that creates or patches gets past ten 429s", async () => {
    const server = await fakeServer();
    for (const method of ["POST", "PATCH"]) server.on(method, fault.answer(429), { times: 10 });
    const writer = (await server.open()).writer("real");
    const object = { apiVersion: "v1", kind: CONFIG_MAP.kind, metadata: { name: "owner" } };
    expect(await writer.create(OWNER, object)).toMatchObject({ status: "created" });
    expect(await writer.patch(OWNER, [])).toEqual({ status: "patched" });
  });

  const SOON = { "retry-after": "0" };
  test.each([
    ["429", "created", fault.answer(429)],
    ["503 with Retry-After", "created", fault.answer(503, undefined, SOON)],
    ["500", "failed", fault.answer(500)],
    ["bare 503", "failed", fault.answer(503)],
    ["503 of a gateway", "failed", fault.answer(503, "<html>Busy</html>", SOON)],
    ["504 with Retry-After", "failed", fault.answer(504, undefined, SOON)],
  ])("that creates, after one %s, is %s", async (_name, status, answer) => {
    const { writer } = await faulty(answer, { times: 1 });
    const object = { apiVersion: "v1", kind: CONFIG_MAP.kind, metadata: { name: "owner" } };
    expect(await writer("real").create(OWNER, object)).toMatchObject({ status });
  });
});

test("a stop ends reads, awaits the DELETE that has left, and starts no other", async () => {
  const [server, stop] = [await fakeServer(), new AbortController()];
  const { reader, writer } = await server.open({ signal: stop.signal });
  server.on("GET", fault.stall());
  const read = reader.get(OWNER);
  await waitFor("the read", () => server.requests.length);
  server.on(
    "DELETE",
    fault.before(() => stop.abort()),
  );
  expect(await writer("real").delete(permitFor(ORPHAN))).toEqual({ status: "deleted" });
  expect(await read).toMatchObject({ status: "failed", why: "the run was stopped" });
  expect(await writer("real").delete(permitFor(ORPHAN))).toMatchObject({ message: "the run was stopped" });
  expect(server.requests).toHaveLength(2);
});

describe("the load", () => {
  test("--concurrency bounds the requests in flight, and their connections are kept", async () => {
    const sockets = new Set();
    let [inFlight, most] = [0, 0];
    const hold: fault.Fault = async ({ response }) => {
      sockets.add(response.socket);
      most = Math.max(most, ++inFlight);
      await waitFor("three at once", () => most >= 3);
      await sleep(5);
      inFlight--;
    };
    const { reader } = await faulty(hold, {}, { concurrency: 3, env: { DISABLE_HTTP2: "1" } });
    await Promise.all(Array.from({ length: 30 }, () => reader.get(OWNER)));
    expect([most, sockets.size]).toEqual([3, 3]);
  });

  test("--qps holds back the second request", async () => {
    const { reader, requests, close } = await faulty(() => undefined, {}, { qps: 0.001 });
    const [first, second] = [reader.get(OWNER), reader.get(OWNER)];
    expect(await first).toMatchObject({ status: "found" });
    close();
    expect(await second).toMatchObject({ why: "the run was stopped" });
    expect(requests).toHaveLength(1);
  });
});

test("a slow handshake doesn't count as distance", async () => {
  const { server, port, ca } = await serveTls(answerWithOwner);
  vi.useFakeTimers({ toFake: ["performance"] });
  onTestFinished(() => void vi.useRealTimers());
  const options = { protocol: new URL(server).protocol, host: "127.0.0.1", port, ca, agent: false };
  const request = { method: "GET", path: "/", accept: "" } as const;
  const exchange = new Exchange(request, options, { timeoutMs: 60_000, sendBy: Infinity }, new ServerClock());
  vi.advanceTimersByTime(500);
  expect(await exchange.outcome).toMatchObject({ code: 200 });
  expect(exchange.roundTripMs).toBe(0);
});
