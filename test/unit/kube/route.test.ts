import { once } from "node:events";
import { createServer as createHttpServer } from "node:http";
import { connect, createServer } from "node:net";
import { pipeline } from "node:stream";
import { describe, expect, test } from "vitest";
import { writeKubeconfig } from "../../../scripts/cluster/connection.ts";
import { proxyFromEnvironment } from "../../../src/kube/config/proxy.ts";
import { loopbackCertificate, tempDir } from "../../support/index.ts";
import { answerWithOwner, listen, open, ORPHAN, OWNER, SECRET, serveTls } from "./fixtures.ts";
import { permitFor } from "../../support/permits.ts";

/** Only the tests' proxies know where this is. */
const BEHIND_PROXY = { server: "https://cluster.invalid:6443", "tls-server-name": "localhost" };
const join = (socket, port: number) => pipeline(socket, connect(port, "127.0.0.1"), socket, () => undefined);
const openAt = (upstream, cluster: object, options = {}) =>
  open({ kubeconfig: writeKubeconfig(tempDir(), upstream, { cluster }), ...options });

async function httpProxy(port: number, status = "200 OK") {
  const tunnels = [];
  const server = createHttpServer().on("connect", ({ url, headers }, socket) => {
    tunnels.push({ url, login: headers["proxy-authorization"], token: headers.authorization });
    socket.write(`HTTP/1.1 ${status}\r\n\r\n`);
    if (status === "200 OK") join(socket, port);
  });
  return { tunnels, url: `http://bob:${SECRET}@127.0.0.1:${await listen(server)}` };
}

describe("a proxy", () => {
  test.each(["proxy-url", "HTTPS_PROXY", "https_proxy"])(
    "from %s carries reads and writes in one tunnel",
    async (key) => {
      const upstream = await serveTls(answerWithOwner);
      const { url, tunnels } = await httpProxy(upstream.port);
      const [cluster, env] = key === "proxy-url" ? [{ [key]: url }, { NO_PROXY: "*" }] : [{}, { [key]: url }];
      const { reader, writer } = await openAt(upstream, { ...BEHIND_PROXY, ...cluster }, { env });
      expect(await writer("real").delete(permitFor(ORPHAN))).toEqual({ status: "deleted" });
      expect(await reader.get(OWNER)).toMatchObject({ status: "found" });
      expect(await writer("real").delete(permitFor(ORPHAN))).toEqual({ status: "deleted" });
      expect(tunnels).toEqual([{ url: "cluster.invalid:6443", login: `Basic ${btoa(`bob:${SECRET}`)}` }]);
    },
  );

  test("that speaks SOCKS5 is left to resolve the server's name", async () => {
    const upstream = await serveTls(answerWithOwner);
    const asked = [];
    const socks = createServer(async (socket) => {
      await once(socket, "data");
      socket.write(Buffer.from([5, 0]));
      const [request] = await once(socket, "data");
      asked.push(request.subarray(5, -2).toString());
      socket.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
      join(socket, upstream.port);
    });
    const cluster = { ...BEHIND_PROXY, "proxy-url": `socks5://127.0.0.1:${await listen(socks)}` };
    const { reader, writer } = await openAt(upstream, cluster);
    expect(await writer("real").delete(permitFor(ORPHAN))).toEqual({ status: "deleted" });
    expect(await reader.get(OWNER)).toMatchObject({ status: "found" });
    expect(asked).toEqual(["cluster.invalid"]);
  });

  test("that refuses is named, without its password, and its answer is not the server's", async () => {
    const upstream = await serveTls(answerWithOwner);
    const { url } = await httpProxy(upstream.port, "404 Not Found");
    const { reader, writer } = await openAt(upstream, { ...BEHIND_PROXY, "proxy-url": url });
    const message = await reader.discover().catch(String);
    expect(message).toMatch(/through the proxy 127.0.0.1:\d+\): the proxy answered 404 to CONNECT/);
    expect(message).not.toContain(SECRET);
    expect(await writer("real").delete(permitFor(ORPHAN))).toEqual({
      status: "failed",
      message: "the proxy answered 404 to CONNECT",
    });
  });

  test("that has too many connections may be asked again", async () => {
    const upstream = await serveTls(answerWithOwner);
    const { url } = await httpProxy(upstream.port, "429 Too Many Requests");
    const { writer } = await openAt(upstream, { ...BEHIND_PROXY, "proxy-url": url });
    expect(await writer("real").delete(permitFor(ORPHAN))).toMatchObject({ status: "retry" });
  });

  test("that never answers is timed out", async () => {
    const cluster = { ...BEHIND_PROXY, "proxy-url": `http://127.0.0.1:${await listen(createServer())}` };
    const { reader } = await openAt(await serveTls(answerWithOwner), cluster, { requestTimeoutMs: 200 });
    expect(await reader.get(OWNER)).toMatchObject({ why: "timed out after 0.2s" });
  });

  test("doesn't spare the server its certificate check", async () => {
    const upstream = await serveTls(answerWithOwner);
    const { url } = await httpProxy(upstream.port);
    const { reader } = await openAt(upstream, { server: BEHIND_PROXY.server, "proxy-url": url });
    expect((await reader.get(OWNER)).why).toContain("certificate is for another name");
  });

  test.each([
    ["api.corp.invalid", "", true],
    ["api.corp.invalid", "*", false],
    ["api.corp.invalid", "other, CORP.invalid", false],
    ["api.corp.invalid", "orp.invalid", true],
    ["api.corp.invalid", "*.corp.invalid", false],
    ["corp.invalid", ".corp.invalid", true],
    ["corp.invalid", "corp.invalid:443", false],
    ["corp.invalid:6443", "corp.invalid:443", true],
    ["192.0.2.7", "192.0.2.0/24", false],
    ["192.0.2.7", "192.0.2.8,192.0.2.0/99,2.7", true],
    ["[2001:db8::1]", "2001:db8::/32", false],
    ["[2001:db8::1]:6443", "[2001:db8::1]:6443", false],
    ["localhost", "", false],
    ["127.0.0.2", "", false],
    ["[::1]", "", false],
  ])("for %s with NO_PROXY=%j is used: %s", (host, NO_PROXY, isUsed) => {
    const proxy = proxyFromEnvironment(new URL(`https://${host}`), {
      HTTPS_PROXY: "proxy.invalid:3128",
      NO_PROXY,
    });
    expect(proxy?.href).toBe(isUsed ? "http://proxy.invalid:3128/" : undefined);
  });
});

describe("TLS", () => {
  test("nothing is sent to a server that another authority signed, unless the check is off", async () => {
    let requests = 0;
    const upstream = await serveTls((...pair) => (requests++, answerWithOwner(...pair)));
    const { cert } = await loopbackCertificate(tempDir());
    const { reader, writer } = await openAt({ ...upstream, ca: cert }, {});
    expect((await reader.get(OWNER)).why).toContain("certificate is not trusted");
    expect(await writer("real").delete(permitFor(ORPHAN))).toMatchObject({ status: "failed" });
    expect(requests).toBe(0);
    const insecure = await openAt({ ...upstream, ca: "" }, { "insecure-skip-tls-verify": true });
    expect(await insecure.reader.get(OWNER)).toMatchObject({ status: "found" });
  });

  test("a DELETE that waits for a handshake is given up when the run stops", async () => {
    const [silent, stop] = [createServer(), new AbortController()];
    const upstream = { server: `https://127.0.0.1:${await listen(silent)}`, ca: "", token: SECRET };
    silent.on("connection", () => stop.abort());
    const { writer } = await openAt(upstream, {}, { signal: stop.signal });
    expect(await writer("real").delete(permitFor(ORPHAN))).toMatchObject({ message: "the run was stopped" });
  });
});
