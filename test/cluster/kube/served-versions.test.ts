import { describe, expect, onTestFinished, test } from "vitest";
import { fault, uniqueName, useCluster, waitFor } from "../../support/index.ts";
import { kindOf, listAll, open, serveTls } from "../../unit/kube/fixtures.ts";
import { DELETED, orphaned, SWEEP, verdicts } from "../sweep/fixtures.ts";
import { permitFor } from "../../support/permits.ts";

const cluster = useCluster();
const LABEL = [{ op: "add", path: "/metadata/labels", value: { a: "b" } }] as const;

/** Orphans of a kind that is stored in v1 and prefers v3, seen through a proxy. */
async function setUp(...names: string[]) {
  const [namespace, group] = [await cluster.namespace(), `${uniqueName("versions")}.example.com`];
  const crd = await cluster.crd(`${group}/v1`, "Widget", { alsoServes: ["v2", "v3"] });
  const kind = kindOf(group, "Widget", { versions: ["v3", "v2", "v1"] });
  const objects = await Promise.all(
    names.map((name) => crd.create({ namespace, name, ...orphaned() }, { spec: { size: 1 } })),
  );
  const proxy = await cluster.proxy();
  const convertBy = (conversion) => cluster.patch(crd.definition, { spec: { conversion } });
  return {
    namespace,
    kind,
    objects,
    proxy,
    addresses: objects.map(({ metadata }) => ({ ...metadata, kind })),
    /** The version of each request of this method for the kind. */
    asked: (method: string) =>
      proxy.sent(new RegExp(`^${method} /apis/${group}/.*widgets`)).map(({ path }) => path.split("/")[3]),
    async connect(options = {}) {
      const connection = await open({ kubeconfig: proxy.kubeconfig, ...options });
      return { reader: connection.reader, writer: connection.writer("real") };
    },
    async breakConversion() {
      const { server, ca } = await serveTls((_request, response) => response.writeHead(500).end());
      const webhook = { conversionReviewVersions: ["v1"], clientConfig: { url: server, caBundle: btoa(ca) } };
      await convertBy({ strategy: "Webhook", webhook });
      onTestFinished(async () => void (await convertBy({ strategy: "None", webhook: null })));
      const path = `/apis/${group}/v3/namespaces/${namespace}/widgets/${names[0]}`;
      await waitFor("conversion to break", async () => (await cluster.request("GET", path)).status === 500);
    },
  };
}

describe("while a conversion webhook is down", () => {
  test("a sweep deletes each orphan with one DELETE to the stored version", async () => {
    const { namespace, objects, proxy, asked, breakConversion } = await setUp("a", "b");
    await breakConversion();

    const result = await proxy.kgc(`${SWEEP} -n ${namespace}`);

    expect(verdicts(result)).toEqual({ a: DELETED, b: DELETED });
    expect(result.exitCode).toBe(0);
    expect(asked("DELETE")).toEqual(["v1", "v1"]);
    expect(asked("GET").filter((version) => version !== "v1")).toEqual(["v3", "v2"]);
    for (const object of objects) expect(await cluster.exists(object)).toBe(false);
  });

  test("a sweep that it surprises proves the orphan again, and deletes through the stored version", async () => {
    const { namespace, objects, proxy, asked, breakConversion } = await setUp("a");
    proxy.on("DELETE", fault.before(breakConversion), { times: 1 });

    const result = await proxy.kgc(`${SWEEP} -n ${namespace}`);

    expect(verdicts(result)).toEqual({ a: DELETED });
    expect(asked("DELETE")).toEqual(["v3", "v1"]);
    const [first, second] = proxy.sent("DELETE").map((request) => proxy.requests.indexOf(request));
    const owner = objects[0].metadata.ownerReferences[0].name;
    expect(proxy.requests.slice(first, second).some(({ path }) => path.endsWith(`/${owner}`))).toBe(true);
  });

  test("--grace marks an orphan through the stored version", async () => {
    const { namespace, objects, proxy, asked, breakConversion } = await setUp("a");
    await breakConversion();
    expect((await proxy.kgc(`${SWEEP} -n ${namespace} --grace 1h`)).exitCode).toBe(0);
    expect(asked("PATCH")).toEqual(["v1"]);
    expect((await cluster.get(objects[0])).metadata.annotations).toHaveProperty("kgc/orphaned-since");
  });

  test("a DELETE through the stored version still spares an object that changed", async () => {
    const { objects, addresses, connect, breakConversion } = await setUp("a");
    await breakConversion();
    const { reader, writer } = await connect();
    await reader.get({ ...addresses[0], detail: "metadata" });
    await cluster.patch(objects[0], { metadata: { labels: { adopted: "yes" } } });
    expect(await writer.delete(permitFor(addresses[0]))).toMatchObject({ status: "conflict" });
  });

  test("a patch of metadata finds the stored version once, and one of other fields fails", async () => {
    const { addresses, proxy, asked, connect, breakConversion } = await setUp("a", "b");
    await breakConversion();
    // Discovery would otherwise say which version is stored.
    proxy.on(({ path }) => path.endsWith("/v3"), fault.answer(404));
    const { writer } = await connect();
    for (const address of addresses)
      expect(await writer.patch(address, LABEL)).toEqual({ status: "patched" });
    expect(asked("PATCH")).toEqual(["v3", "v2", "v1", "v1"]);
    const resize = [{ op: "add", path: "/spec/size", value: 2 }] as const;
    expect(await writer.patch(addresses[0], resize)).toMatchObject({ status: "failed" });
  });

  test("a whole object comes in the stored version only to a caller that takes any", async () => {
    const { kind, addresses, connect, breakConversion } = await setUp("a");
    await breakConversion();
    const { reader } = await connect();
    const query = { ...addresses[0], detail: "full" } as const;
    expect(await reader.get({ ...query, anyVersion: true })).toMatchObject({
      object: { apiVersion: `${kind.group}/v1`, spec: { size: 1 } },
    });
    const [one, all] = await Promise.all([reader.get(query), listAll(reader, { kind, detail: "full" })]);
    expect([one.status, all.result.status]).toEqual(["failed", "failed"]);
  });

  test("a listing by label comes from the stored version, and absence from the preferred one", async () => {
    const { kind, addresses, asked, connect, breakConversion } = await setUp("a");
    await breakConversion();
    const { reader } = await connect();
    expect((await listAll(reader, { kind, labelSelector: "!other" })).names).toEqual(["a"]);
    expect(asked("GET")).toEqual(["v3", "v2", "v1"]);
    expect(await reader.get({ ...addresses[0], name: "gone", detail: "metadata" })).toMatchObject({
      status: "absent",
      evidence: expect.stringContaining("/v3/"),
    });
  });
});

describe("a listing of metadata", () => {
  test.each([
    ["429", fault.answer(429, undefined, { "retry-after": "0" })],
    ["503", fault.answer(503)],
    ["a time-out", fault.stall()],
  ])(
    "is tried in each served version after %s, and writes and backups stay in the preferred one",
    async (_name, fail) => {
      const { kind, addresses, proxy, asked, connect } = await setUp("a", "b");
      proxy.on(/^GET .*\/v[23]\/widgets/, fail);
      const { reader, writer } = await connect({ requestTimeoutMs: 2000 });
      expect(await listAll(reader, { kind })).toMatchObject({
        result: { status: "complete" },
        names: ["a", "b"],
      });
      expect([...new Set(asked("GET"))]).toEqual(["v3", "v2", "v1"]);
      const whole = { ...addresses[0], detail: "full", anyVersion: true } as const;
      expect((await reader.get(whole)).object.apiVersion).toBe(`${kind.group}/v3`);
      await Promise.all([writer.delete(permitFor(addresses[0])), writer.patch(addresses[1], LABEL)]);
      expect([asked("DELETE"), asked("PATCH")]).toEqual([["v3"], ["v3"]]);
    },
  );

  test("fails with the preferred version's cause if every version fails", async () => {
    const { kind, proxy, asked, connect } = await setUp();
    proxy.on("/v3/widgets", fault.answer(503));
    proxy.on("/widgets", fault.answer(404));
    const { result } = await listAll((await connect()).reader, { kind });
    expect(result).toMatchObject({ status: "failed", why: "503 ServiceUnavailable" });
    expect(asked("GET").slice(-2)).toEqual(["v2", "v1"]);
  });

  test("is not tried in another version after a 403", async () => {
    const { kind, proxy, asked, connect } = await setUp();
    proxy.on("/v3/widgets", fault.answer(403));
    expect((await listAll((await connect()).reader, { kind })).result).toMatchObject({ forbidden: true });
    expect(asked("GET")).toEqual(["v3"]);
  });
});

test("after a DELETE times out, the next goes to the version that a read found to answer", async () => {
  const { addresses, proxy, asked, connect } = await setUp("a");
  proxy.on(/\/v[23]\/.*widgets/, fault.stall());
  const { reader, writer } = await connect({ requestTimeoutMs: 2000 });
  expect(await writer.delete(permitFor(addresses[0]))).toMatchObject({ status: "retry" });
  expect(await reader.get({ ...addresses[0], detail: "metadata" })).toMatchObject({ status: "found" });
  expect(await writer.delete(permitFor(addresses[0]))).toEqual({ status: "deleted" });
  expect(asked("DELETE")).toEqual(["v3", "v1"]);
});

test("a patch that fails for another cause than conversion is not sent to another version", async () => {
  const { addresses, proxy, asked, connect } = await setUp("a");
  proxy.on("PATCH", fault.answer(500));
  expect(await (await connect()).writer.patch(addresses[0], LABEL)).toMatchObject({ status: "failed" });
  expect(new Set(asked("PATCH"))).toEqual(new Set(["v3"]));
});
