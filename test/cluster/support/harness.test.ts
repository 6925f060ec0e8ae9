import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { send } from "../../../scripts/cluster/connection.ts";
import { danglingRef, fault, named, ownerRef, useCluster, waitFor } from "../../support/index.ts";

const cluster = useCluster({ clientCa: true });

test("creates, lists, patches and deletes by apiVersion and kind", async () => {
  const namespace = await cluster.namespace();
  const owner = await cluster.configMap(namespace, "owner");
  const secret = await cluster.secret(namespace, "child", { ownerReferences: [ownerRef(owner)] });
  await cluster.patch(secret, { metadata: { labels: { a: "b" } } });
  const listed = await cluster.list("v1", "Secret", { namespace, selector: "a=b" });
  expect(listed).toMatchObject([
    { kind: "Secret", metadata: { ownerReferences: [{ uid: owner.metadata.uid }] } },
  ]);
  await cluster.delete(owner);
  expect([await cluster.exists(owner), await cluster.exists(secret)]).toEqual([false, true]);
  await expect(cluster.get(owner)).rejects.toThrow("404");
});

test("a CRD is served when made and out of discovery when removed, beside a sibling", async () => {
  const policies = await cluster.crd("example.com/v1", "Policy", { alsoServes: ["v2"] });
  const widgets = await cluster.crd("example.com/v1", "Widget", { scope: "Cluster" });
  const widget = await widgets.create({ name: "w" }, { spec: { any: 1 } });
  expect(widget.spec).toEqual({ any: 1 });
  await cluster.removeCrd(widgets);
  expect((await cluster.call("GET", "/apis/example.com/v1")).resources).toMatchObject([{ name: "policies" }]);
  await expect(cluster.exists(widget)).rejects.toThrow("404");
  await cluster.removeCrd(policies);
  expect(JSON.stringify(await cluster.call("GET", "/apis"))).not.toContain("example.com");
});

test("a create outlasts a change of its new CRD", async () => {
  const crd = await cluster.crd("changing.example.com/v1", "Widget");
  const [widget] = await Promise.all([crd.create({ name: "w" }), cluster.changeCrdSoon(crd)]);
  expect(await cluster.exists(widget)).toBe(true);
});

test.runIf(existsSync("../shared/crds"))("a real CRD takes the minimal one's place", async () => {
  const { definition } = await cluster.crd("eno.azure.io/v1", "Composition");
  expect(definition.spec.versions[0].schema.openAPIV3Schema.properties).toHaveProperty("spec");
});

test("a limited user has its rules at once, and no others", async () => {
  const namespace = await cluster.namespace();
  const { token } = await cluster.user([{ resources: ["secrets"], verbs: ["list"], namespace }]);
  const status = async (path) => (await send({ ...cluster, token }, "GET", path)).status;
  expect(await status(`/api/v1/namespaces/${namespace}/secrets`)).toBe(200);
  expect(await status("/api/v1/secrets")).toBe(403);
});

test("a client certificate signs in as its user", async () => {
  const { certFile, keyFile } = await cluster.clientCertificate("carol");
  const kubeconfig = cluster.writeKubeconfig({
    user: { "client-certificate": certFile, "client-key": keyFile },
  });
  await expect(cluster.kubectl(["get", "secrets", "--kubeconfig", kubeconfig])).rejects.toThrow(
    'User "carol"',
  );
});

test("the proxy hides an item from a gzipped listing that was asked for as protobuf", async () => {
  const namespace = await cluster.namespace();
  await cluster.configMap(namespace, "hidden");
  await cluster.configMap(namespace, "large", {}, { text: "x".repeat(300_000) });
  const proxy = await cluster.proxy();
  proxy.on("GET /configmaps", fault.hide("hidden"));
  const headers = {
    accept: "application/vnd.kubernetes.protobuf,application/json",
    "accept-encoding": "gzip",
  };
  const path = `/api/v1/namespaces/${namespace}/configmaps`;
  const names = (await send(proxy, "GET", path, undefined, headers)).body.items.map(
    (item) => item.metadata.name,
  );
  expect(names).toContain("large");
  expect(names).not.toContain("hidden");
  const args = [
    "get",
    "configmap",
    "hidden",
    "-n",
    namespace,
    "-o",
    "name",
    "--kubeconfig",
    proxy.kubeconfig,
  ];
  expect(await cluster.kubectl(args)).toBe("configmap/hidden");
});

test("objects survive a restart of the API server", async () => {
  const object = await cluster.configMap("default", "survivor");
  await cluster.restartApiServer(() => expect(cluster.get(object)).rejects.toThrow());
  expect(await cluster.exists(object)).toBe(true);
});

test("an orphan stays until the controller manager is started", async () => {
  await cluster.configMap("default", "orphan", { ownerReferences: [danglingRef()] });
  const orphan = named("v1", "ConfigMap", "orphan", "default");
  expect(await cluster.exists(orphan)).toBe(true);
  await cluster.startControllerManager();
  await waitFor("the orphan to go", async () => !(await cluster.exists(orphan)));
});
