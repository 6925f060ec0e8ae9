import { setTimeout as sleep } from "node:timers/promises";
import type { TLSSocket } from "node:tls";
import { expect, test } from "vitest";
import type { Kind } from "../../../src/model/kind.ts";
import { danglingRef, fault, named, useCluster, waitFor } from "../../support/index.ts";
import { CONFIG_MAP, kindOf, listAll, open } from "../../unit/kube/fixtures.ts";

const cluster = useCluster();

const ORPHANS = 30;
const THROTTLED = fault.answer(429, "Too many requests", { "retry-after": "0" });

async function namespaceOfOrphans(): Promise<string> {
  const namespace = await cluster.namespace();
  await Promise.all(
    Array.from({ length: ORPHANS }, (_, index) =>
      cluster.secret(namespace, `orphan-${index}`, {
        ownerReferences: [danglingRef("v1", "ConfigMap", `owner-${index}`)],
      }),
    ),
  );
  return namespace;
}

/** A proxy that adds 60 ms, and notes the most requests and the most writes that it held at once. */
async function farProxy() {
  const proxy = await cluster.proxy();
  const held = new Set<{ method: string }>();
  const most = { requests: 0, writes: 0 };
  proxy.on(/./, async ({ request, forward, reply }) => {
    held.add(request);
    most.requests = Math.max(most.requests, held.size);
    most.writes = Math.max(most.writes, [...held].filter(({ method }) => method !== "GET").length);
    await sleep(60);
    const real = await forward();
    held.delete(request);
    reply(real);
  });
  return { proxy, most };
}

test.each([
  ["one HTTP/2 connection", {}, 1],
  ["resumed TLS sessions", { DISABLE_HTTP2: "1" }, 64],
])("the reads of a far server widen, on %s, and narrow after a 429", async (_way, env, connections) => {
  const proxy = await cluster.proxy();
  const sockets = new Map<unknown, boolean>();
  let [held, most, awaited] = [0, 0, 0];
  proxy.on("/throttled", THROTTLED, { times: 1 });
  proxy.on(/./, async ({ response, forward, reply }) => {
    sockets.set(response.socket.remotePort, (response.socket as TLSSocket).isSessionReused());
    most = Math.max(most, ++held);
    await sleep(70);
    await waitFor("the others", () => most >= awaited);
    const real = await forward();
    held--;
    reply(real);
  });
  const { reader } = await open({ kubeconfig: proxy.kubeconfig, concurrency: undefined, env });
  const get = (name: string) =>
    reader.get({ kind: CONFIG_MAP, namespace: "default", name, detail: "metadata" });
  const getMany = (length: number) => Promise.all(Array.from({ length }, () => get("missing")));

  await getMany(2);
  awaited = 64;
  const results = await getMany(100);
  expect(new Set(results.map(({ status }) => status))).toEqual(new Set(["absent"]));
  expect([most, sockets.size]).toEqual([64, connections]);
  expect([...sockets.values()].filter((isResumed) => !isResumed).length).toBeLessThanOrEqual(8);

  await get("throttled");
  most = awaited = 0;
  await getMany(24);
  expect(most).toBeLessThanOrEqual(10);
});

test("a sweep of a far server has more than 8 reads in flight, and 8 writes at most", async () => {
  const namespace = await namespaceOfOrphans();
  const { proxy, most } = await farProxy();

  await proxy.kgc(`sweep --yes --min-age 0 -n ${namespace}`);

  expect(proxy.writes()).toHaveLength(ORPHANS);
  expect(most.requests).toBeGreaterThan(8);
  expect(most.writes).toBeLessThanOrEqual(8);
});

test.each([
  ["--concurrency 5", {}],
  ["", { concurrency: 5 }],
])("a sweep never exceeds the user's bound: %s %j", async (flag, settings) => {
  const namespace = await namespaceOfOrphans();
  const { proxy, most } = await farProxy();

  await proxy.kgc(`sweep --yes --min-age 0 -n ${namespace} ${flag}`.trim(), {
    config: JSON.stringify({ version: 1, ...settings }),
  });

  expect(proxy.writes()).toHaveLength(ORPHANS);
  expect(most.requests).toBe(5);
});

test("a dry run is complete though every read is answered 429 ten times", async () => {
  const namespace = await namespaceOfOrphans();
  const proxy = await cluster.proxy();
  const attempts = new Map<string, number>();
  proxy.on("GET", (exchange) => {
    const attempt = (attempts.get(exchange.request.url) ?? 0) + 1;
    attempts.set(exchange.request.url, attempt);
    if (attempt <= 10) THROTTLED(exchange);
  });

  const { report } = await proxy.kgc(`sweep --dry-run --min-age 0 -n ${namespace} -o json`);

  expect(report).toMatchObject({ complete: true, gaps: [], summary: { delete: ORPHANS } });
});

test("100 objects, listed whole, take one trip or two, unless they may be heavy", async () => {
  const namespace = await cluster.namespace();
  await cluster.crd("load.example.com/v1", "Widget");
  const kinds = [kindOf("", "ServiceAccount"), kindOf("load.example.com", "Widget"), kindOf("", "Secret")];
  for (const { group, kind } of kinds) {
    const apiVersion = group === "" ? "v1" : `${group}/v1`;
    await Promise.all(
      Array.from({ length: 100 }, (_, index) =>
        cluster.create(named(apiVersion, kind, `o-${index}`, namespace)),
      ),
    );
  }
  const { reader } = await open({ kubeconfig: cluster.kubeconfig });
  const pagesOf = async (kind: Kind, where: string | undefined) =>
    (await listAll(reader, { kind, namespace: where, detail: "full" })).pages.map((page) => page.length);

  expect(await pagesOf(kinds[0], undefined)).toHaveLength(1);
  expect(await pagesOf(kinds[1], undefined)).toEqual([64, 36]);
  expect(await pagesOf(kinds[2], namespace)).toEqual([8, 32, 60]);
});
