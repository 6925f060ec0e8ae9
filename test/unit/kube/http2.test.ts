import { constants, createSecureServer } from "node:http2";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { writeKubeconfig } from "../../../scripts/cluster/connection.ts";
import { loopbackCertificate, tempDir, waitFor } from "../../support/index.ts";
import { permitFor } from "../../support/permits.ts";
import { answerWithOwner, listAll, listen, open, ORPHAN, OWNER, SECRET, serveTls } from "./fixtures.ts";

async function serve(handler, options = {}) {
  const { cert, key } = await loopbackCertificate(tempDir());
  const [seen, sessions] = [[], []];
  const server = createSecureServer({ cert, key, allowHTTP1: true }, (request, response) => {
    seen.push(`${request.method} ${request.httpVersion}`);
    handler(request, response, seen.length);
  }).on("session", (session) => sessions.push(session));
  const upstream = { server: `https://127.0.0.1:${await listen(server)}`, ca: cert, token: SECRET };
  const connection = await open({ kubeconfig: writeKubeconfig(tempDir(), upstream), ...options });
  return { ...connection, seen, sessions };
}

const firstOnly = (what) => (request, response, nth) =>
  nth === 1 ? what(response) : answerWithOwner(request, response);

test("reads share one HTTP/2 connection within --concurrency, and a write keeps to HTTP/1.1", async () => {
  let [inFlight, most] = [0, 0];
  const hold = async (request, response) => {
    most = Math.max(most, ++inFlight);
    await waitFor("three at once", () => most >= 3);
    inFlight--;
    answerWithOwner(request, response);
  };
  const { reader, writer, seen, sessions } = await serve(hold, { concurrency: 3 });
  await Promise.all(Array.from({ length: 12 }, () => reader.get(OWNER)));
  await writer("real").delete(permitFor(ORPHAN));
  expect(seen).toEqual([...Array(12).fill("GET 2.0"), "DELETE 1.1"]);
  expect([most, sessions.length]).toEqual([3, 1]);
});

test("DISABLE_HTTP2 keeps reads to HTTP/1.1", async () => {
  const { reader, seen } = await serve(answerWithOwner, { env: { DISABLE_HTTP2: "false" } });
  await reader.get(OWNER);
  expect(seen).toEqual(["GET 1.1"]);
});

test("a server without HTTP/2 is read over HTTP/1.1", async () => {
  const { reader } = await open({ kubeconfig: writeKubeconfig(tempDir(), await serveTls(answerWithOwner)) });
  const results = await Promise.all([reader.get(OWNER), reader.get(OWNER)]);
  expect(results).toMatchObject([{ status: "found" }, { status: "found" }]);
});

test.each([
  ["a refused stream", ({ stream }) => stream.close(constants.NGHTTP2_REFUSED_STREAM)],
  ["a GOAWAY with an error", ({ stream }) => stream.session.goaway(constants.NGHTTP2_INTERNAL_ERROR)],
  ["a lost connection", ({ stream }) => stream.session.destroy()],
  [
    "a connection lost in the body",
    (response) => response.write("{", () => response.stream.session.destroy()),
  ],
])("a read gets past %s", async (_what, what) => {
  const { reader } = await serve(firstOnly(what));
  expect(await reader.get(OWNER)).toMatchObject({ status: "found" });
});

test("after a graceful GOAWAY, the reply counts and the next read dials again", async () => {
  const { reader, seen, sessions } = await serve((request, response) => {
    response.stream.session.close();
    answerWithOwner(request, response);
  });
  expect(await reader.get(OWNER)).toMatchObject({ status: "found" });
  expect(await reader.get(OWNER)).toMatchObject({ status: "found" });
  expect([seen.length, sessions.length]).toEqual([2, 2]);
});

test("a connection on which a read timed out takes no more", async () => {
  const stall = firstOnly(() => undefined);
  const { reader, sessions } = await serve(stall, { requestTimeoutMs: 1000 });
  expect(await reader.get(OWNER)).toMatchObject({ status: "failed", why: "timed out after 1s" });
  expect(await reader.get(OWNER)).toMatchObject({ status: "found" });
  expect(sessions).toHaveLength(2);
});

const LIST = JSON.stringify({ kind: "ConfigMapList", metadata: {}, items: [{ metadata: { name: "a" } }] });

test.each([
  ["plain", Buffer.from(LIST), {}],
  ["gzipped", gzipSync(LIST), { "content-encoding": "gzip" }],
])("a %s listing that a gateway resets with NO_ERROR is not complete", async (_form, body, headers) => {
  let length = body.length;
  const { reader } = await serve((_request, response) => {
    response.writeHead(200, { "content-type": "application/json", ...headers });
    if (length === body.length) response.end(body);
    else response.write(body.subarray(0, length), () => response.stream.destroy());
  });
  expect((await listAll(reader)).names).toEqual(["a"]);
  length--;
  expect(await listAll(reader)).toMatchObject({ result: { status: "failed" }, names: [] });
});
