import { execa } from "execa";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { fault, named, ownerRef, tempDir, tool, useCluster } from "../../support/index.ts";
import { lacks } from "../../support/programs.ts";
import {
  backUp,
  backUpAndDelete,
  gone,
  orphaned,
  ownerUids,
  podSpec,
  restored,
  sweepAway,
  uidOf,
} from "./fixtures.ts";

const cluster = useCluster({ controllerManager: true });

const apply = async (object, manager = "deployer") =>
  cluster.call("PATCH", `${await cluster.pathOf(object)}?fieldManager=${manager}`, object, {
    "content-type": "application/apply-patch+yaml",
  });

const settings = (namespace, data, metadata = {}) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { namespace, name: "settings", ...metadata },
  data,
});

async function fieldsOfKgc(object) {
  const { managedFields } = (await cluster.get(object)).metadata;
  return managedFields.filter(({ manager }) => manager === "kgc").map(({ fieldsV1 }) => fieldsV1);
}
const ONLY_ITS_MARK = [{ "f:metadata": { "f:annotations": { "f:kgc/restored-from": {} } } }];

test.skipIf(lacks("helm"))("Helm upgrades a release whose objects were restored", async () => {
  const namespace = await cluster.namespace();
  const [chart, home] = [tempDir(), tempDir()];
  const labels = { app: "web" };
  const containers = [{ name: "main", image: "web:{{ .Values.tag }}" }];
  const objects = [
    settings(namespace, { tag: "{{ .Values.tag }}" }),
    {
      ...named("apps/v1", "Deployment", "web", namespace),
      spec: {
        selector: { matchLabels: labels },
        template: { metadata: { labels }, spec: podSpec({ containers }) },
      },
    },
  ];
  mkdirSync(join(chart, "templates"));
  writeFileSync(join(chart, "Chart.yaml"), "apiVersion: v2\nname: shop\nversion: 1.0.0\n");
  for (const object of objects)
    writeFileSync(join(chart, "templates", `${object.kind}.yaml`), JSON.stringify(object));
  const helm = async (verb, tag) =>
    execa(await tool("helm"), [verb, "shop", chart, "-n", namespace, "--set", `tag=${tag}`], {
      extendEnv: false,
      env: { HOME: home, KUBECONFIG: cluster.kubeconfig },
    });
  await helm("install", "one");
  for (const object of objects) await cluster.patch(object, { metadata: orphaned() });
  await restored(cluster, await sweepAway(cluster, `-n ${namespace}`, objects));

  await helm("upgrade", "two");

  const [configMap, deployment] = await Promise.all(objects.map(cluster.get));
  expect(configMap).toMatchObject({
    data: { tag: "two" },
    metadata: { annotations: { "kgc/keep": "true" } },
  });
  expect(deployment.spec.template.spec.containers[0].image).toBe("web:two");
});

test("each manager has its own fields again: it changes and drops them, and conflicts with the other", async () => {
  const namespace = await cluster.namespace();
  const object = await apply(settings(namespace, { a: "1", b: "1" }, { annotations: { note: "x" } }));
  await apply(settings(namespace, { c: "1" }), "other");
  await restored(cluster, await backUpAndDelete(cluster, [object]));

  const { data, metadata } = await apply(settings(namespace, { a: "2" }));

  expect(data).toEqual({ a: "2", c: "1" });
  expect(Object.keys(metadata.annotations)).toEqual(["kgc/keep", "kgc/restored-from"]);
  await expect(apply(settings(namespace, { c: "2" }))).rejects.toThrow('conflict with "other"');
});

test("an owner that is linked later belongs to the manager that had set it", async () => {
  const namespace = await cluster.namespace();
  const owner = await cluster.create(named("coordination.k8s.io/v1", "Lease", "owner", namespace));
  const child = await apply(settings(namespace, { a: "1" }, { ownerReferences: [ownerRef(owner)] }));
  const run = await backUp(cluster, [owner, child]);
  await cluster.delete(owner);
  await gone(cluster, [child]);

  await restored(cluster, run);

  expect(await ownerUids(cluster, child)).toEqual([await uidOf(cluster, owner)]);
  expect(await fieldsOfKgc(child)).toEqual(ONLY_ITS_MARK);
  const ownerReferences = [ownerRef(await cluster.get(owner), { controller: true })];
  expect((await apply(settings(namespace, { a: "2" }, { ownerReferences }))).metadata).toMatchObject({
    ownerReferences,
  });
});

test("a backup with no managers leaves none to conflict with", async () => {
  const namespace = await cluster.namespace();
  const object = await apply(settings(namespace, { a: "1" }));
  await cluster.patch(object, { metadata: { managedFields: [{}] } });
  await restored(cluster, await backUpAndDelete(cluster, [object]));

  expect((await apply(settings(namespace, { a: "2" }))).data).toEqual({ a: "2" });
});

test("a manager that writes between the create and the patch keeps its fields", async () => {
  const namespace = await cluster.namespace();
  const object = await apply(settings(namespace, { a: "1" }));
  const run = await backUpAndDelete(cluster, [object]);
  const proxy = await cluster.proxy();
  proxy.on(
    "PATCH",
    fault.before(() => apply(settings(namespace, { c: "1" }), "quick")),
    { times: 1 },
  );

  await restored(proxy, run);

  expect((await apply(settings(namespace, { a: "2" }))).data).toEqual({ a: "2", c: "1" });
  await expect(apply(settings(namespace, { c: "2" }))).rejects.toThrow('conflict with "quick"');
});

test("a restore that can't put the managers back fails, and the next one finishes", async () => {
  const namespace = await cluster.namespace();
  const run = await backUpAndDelete(cluster, [await apply(settings(namespace, { a: "1" }))]);
  const proxy = await cluster.proxy();
  proxy.on("PATCH", fault.answer(403));
  expect((await restored(proxy, run, 1))["ConfigMap/settings"]).toMatch(/^failed: .*managedFields/);
  await expect(apply(settings(namespace, { a: "2" }))).rejects.toThrow('conflict with "kgc"');

  await restored(cluster, run);

  expect((await apply(settings(namespace, { a: "2" }))).data).toEqual({ a: "2" });
});

test("an applied default account can be applied again after Kubernetes remade it", async () => {
  const namespace = await cluster.namespace();
  const account = (name) => ({
    ...named("v1", "ServiceAccount", "default", namespace),
    imagePullSecrets: [{ name }],
  });
  await restored(cluster, await backUpAndDelete(cluster, [await apply(account("old"))]));

  expect((await apply(account("new"))).imagePullSecrets).toEqual([{ name: "new" }]);
});
