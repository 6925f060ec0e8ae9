import { beforeAll, describe, expect, test } from "vitest";
import { isSweepable } from "../../../src/rules/bind.ts";
import { danglingRef, fault, named, ownerRef, useCluster } from "../../support/index.ts";
import { CONFIG_MAP, listAll, open } from "../../unit/kube/fixtures.ts";

const cluster = useCluster();

const asJson = fault.rewrite(() => undefined);
const noting =
  (types: Set<unknown>) =>
  async ({ forward, reply }) => {
    const real = await forward();
    types.add(real.headers["content-type"]);
    reply(real);
  };

describe("a listing in protobuf", () => {
  let namespace: string;
  beforeAll(async () => {
    namespace = await cluster.namespace();
    const owner = await cluster.configMap(namespace, "owner");
    const ornate = {
      generateName: "ornate-",
      labels: { constructor: "x", empty: "", "example.com/a": "b" },
      annotations: { text: "zoë 🙂 \u0000 <\n>", long: "é".repeat(50_000), empty: "" },
      finalizers: ["example.com/one", "example.com/two"],
      ownerReferences: [
        { ...ownerRef(owner), controller: true, blockOwnerDeletion: false },
        { ...ownerRef(owner), uid: "other", kind: "*v1.Widget" },
      ],
    };
    await cluster.crd("protobuf.example.com/v1", "Widget");
    for (const [apiVersion, kind] of [
      ["v1", "ConfigMap"],
      ["protobuf.example.com/v1", "Widget"],
    ]) {
      await cluster.create({ apiVersion, kind, metadata: { namespace, name: "ornate", ...ornate } });
      await cluster.delete(
        await cluster.create({ apiVersion, kind, metadata: { namespace, name: "going", ...ornate } }),
      );
    }
    await cluster.create(named("rbac.authorization.k8s.io/v1", "ClusterRole", "Zoë:x"));
  });

  test("equals the server's JSON, field for field, for every kind", async () => {
    const [protobuf, json, types] = [await cluster.proxy(), await cluster.proxy(), new Set()];
    protobuf.on(/limit=/, noting(types));
    json.on(/limit=/, asJson);
    const [decoding, parsing] = [
      await open({ kubeconfig: protobuf.kubeconfig }),
      await open({ kubeconfig: json.kubeconfig }),
    ];
    const { kinds } = await decoding.reader.discover();
    let compared = 0;
    for (const kind of kinds.filter(isSweepable)) {
      // The server rewrites a few objects of its own, such as its Lease, at any moment.
      const compare = async () => {
        const [decoded, parsed] = await Promise.all(
          [decoding, parsing].map(({ reader }) => listAll(reader, { kind })),
        );
        expect(decoded.result.status).toBe("complete");
        expect(decoded.objects).toStrictEqual(parsed.objects.map(({ metadata }) => ({ metadata })));
        compared += decoded.objects.length;
      };
      await compare().catch(compare).catch(compare);
    }
    expect(compared).toBeGreaterThan(100);
    expect([...types]).toEqual([expect.stringContaining("protobuf")]);
  });

  test("leaves out managedFields, and nothing else, for a caller that ignores them", async () => {
    const { reader } = await open({ kubeconfig: cluster.kubeconfig });
    const whole = await listAll(reader, { namespace });
    const lean = await listAll(reader, { namespace, ignoresManagedFields: true });
    expect(whole.objects.at(1).metadata.managedFields).toHaveLength(1);
    expect(lean.objects).toEqual(
      whole.objects.map(({ metadata }) => ({ metadata: { ...metadata, managedFields: undefined } })),
    );
  });

  test("fails when a gateway passes on half of it as a whole reply", async () => {
    const proxy = await cluster.proxy();
    proxy.on("/configmaps", async ({ forward, reply }) => {
      const real = await forward({ "accept-encoding": "identity" });
      reply({ ...real, body: Buffer.from(real.body).subarray(0, real.body.length >> 1) });
    });
    const { result, names } = await listAll((await open({ kubeconfig: proxy.kubeconfig })).reader, {
      namespace,
    });
    expect(result).toMatchObject({ status: "failed", why: expect.stringContaining("not a list") });
    expect(names).toEqual([]);
  });

  test("still tells why it is forbidden", async () => {
    const user = await cluster.user([]);
    const { result } = await listAll((await open({ kubeconfig: user.kubeconfig })).reader, {
      kind: CONFIG_MAP,
    });
    expect(result).toMatchObject({ forbidden: true, why: expect.stringContaining(user.username) });
  });
});

describe("a dry run", () => {
  const byLabel = (label: string, more: object = {}, owner: object = {}) => ({
    id: label,
    action: "delete",
    dependents: { kinds: ["Secret"], selector: label },
    owner: { kind: "ConfigMap", name: { label }, ...owner },
    ...more,
  });
  const configOf = (...rules: object[]): string => JSON.stringify({ version: 1, rules });

  test("shows managedFields to a rule that reads them, of a dependent or of an owner", async () => {
    const namespace = await cluster.namespace();
    await cluster.configMap(namespace, "owner", {}, { key: "value" });
    const kept = await cluster.secret(namespace, "kept", { labels: { keeping: "gone" } });
    const released = await cluster.secret(namespace, "released", { labels: { releasing: "owner" } });
    const config = configOf(
      byLabel("keeping", { keepIf: "has(object.metadata.managedFields)" }),
      byLabel(
        "releasing",
        {},
        { releasedIf: "owner.metadata.?managedFields.orValue([]).exists(f, 'f:data' in f.fieldsV1)" },
      ),
    );

    const result = await cluster.kgc(`sweep --dry-run --min-age 0 -n ${namespace} -o json`, { config });

    expect(result.finding(kept)?.decision).toBe("protected");
    expect(result.finding(released)?.decision).toBe("delete");
  });

  test.each(["protobuf", "JSON"])(
    "asks for discovery, each page and each doubted owner once, and nothing for the healthy, in %s",
    async (encoding) => {
      const namespace = await cluster.namespace();
      const owner = await cluster.configMap(namespace, "owner");
      const [shared, single] = ["shared", "single"].map((name) => danglingRef("v1", "ConfigMap", name));
      for (const suffix of [1, 2, 3]) {
        await cluster.secret(namespace, `referenced-${suffix}`, { ownerReferences: [ownerRef(owner)] });
        await cluster.secret(namespace, `half-owned-${suffix}`, {
          ownerReferences: [danglingRef("v1", "ConfigMap", "other"), ownerRef(owner)],
        });
        await cluster.secret(namespace, `labelled-${suffix}`, { labels: { parent: "owner" } });
        await cluster.secret(namespace, `orphan-${suffix}`, { ownerReferences: [shared] });
        await cluster.secret(namespace, `labelled-orphan-${suffix}`, { labels: { parent: "shared" } });
      }
      await cluster.secret(namespace, "lone-orphan", { ownerReferences: [single] });
      const proxy = await cluster.proxy();
      if (encoding === "JSON") proxy.on(/limit=/, asJson);
      const config = configOf(byLabel("parent", { keepIf: "object.metadata.name.startsWith('golden-')" }));

      const result = await proxy.kgc(`sweep --dry-run --min-age 0 -n ${namespace} -o json`, { config });

      expect(JSON.parse(result.stdout).summary.delete).toBe(7);
      const urls = proxy.requests.map(({ url }) => url);
      expect(urls).toEqual([...new Set(urls)]);
      const isDiscovery = (url: string): boolean => /^\/(api(\/v1)?|apis(\/[^/]+\/[^/]+)?)$/.test(url);
      const isPage = (url: string): boolean =>
        /^\/(api\/v1|apis\/[^/]+\/[^/]+)(\/namespaces\/[^/]+)?\/\w+\?limit=\d+(&continue=|$)/.test(url);
      expect(urls.filter((url) => !isDiscovery(url) && !isPage(url)).sort()).toEqual(
        ["shared", "single"].map((name) => `/api/v1/namespaces/${namespace}/configmaps/${name}`),
      );
    },
  );
});
