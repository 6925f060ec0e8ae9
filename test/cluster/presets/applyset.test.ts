import { execa } from "execa";
import { createHash } from "node:crypto";
import { beforeAll, expect, test } from "vitest";
import type { Crd } from "../../../scripts/cluster/crds.ts";
import type { KubeObject } from "../../../scripts/cluster/objects.ts";
import { named, ownerRef, tempDir, tool, useCluster } from "../../support/index.ts";
import { MANAGED } from "./fixtures/external-secrets.ts";
import { inheritedFrom } from "./fixtures/hnc.ts";
import {
  clusterRole,
  DRY_RUN,
  expectNoRequestOfTheirOwn,
  expectOnlyMetadataRead,
  rulesOf,
} from "./fixtures/shared.ts";

const cluster = useCluster();
const LOST = "applyset.members report";
const ID = "applyset.kubernetes.io/id";
const PART_OF = "applyset.kubernetes.io/part-of";
let stacks: Crd;

beforeAll(async () => {
  stacks = await cluster.crd("example.com/v1", "Stack", { scope: "Cluster" });
  const labels = { "applyset.kubernetes.io/is-parent-type": "true" };
  await cluster.patch(stacks.definition, { metadata: { labels } });
});

async function apply(parent: string, namespace: string, items: KubeObject[]): Promise<void> {
  const env = { HOME: tempDir(), KUBECONFIG: cluster.kubeconfig, KUBECTL_APPLYSET: "true" };
  const input = JSON.stringify({ apiVersion: "v1", kind: "List", items });
  const args = ["apply", "--prune", `--applyset=${parent}`, "--validate=false", "-n", namespace, "-f", "-"];
  await execa(await tool("kubectl"), args, { env, extendEnv: false, input });
}

/** kubectl makes no custom parent, and wants one with the id that it would compute. */
function createStack(name: string): Promise<KubeObject> {
  const hash = createHash("sha256").update(`${name}..Stack.example.com`).digest("base64url");
  const annotations = {
    "applyset.kubernetes.io/tooling": "kubectl/v1.34",
    "applyset.kubernetes.io/contains-group-kinds": "",
  };
  return stacks.create({ name, labels: { [ID]: `applyset-${hash}-v1` }, annotations });
}

test("finds the members of a deleted parent, be it a Secret, a ConfigMap or a custom resource", async () => {
  const [namespace, home] = [await cluster.namespace(), await cluster.namespace()];
  const member = (name: string) => named("v1", "ServiceAccount", name, namespace);
  const parents = [
    named("v1", "Secret", "a", home),
    named("v1", "ConfigMap", "b", home),
    await createStack("c"),
  ];
  await apply("secret/a", home, [
    named("v1", "ConfigMap", "of-secret", home),
    clusterRole({ name: "of-secret" }),
  ]);
  await apply("configmap/b", home, [named("v1", "Secret", "of-config-map", home)]);
  await apply("stacks.example.com/c", namespace, [member("of-stack")]);
  await apply("secret/a", namespace, [member("of-namesake")]);
  expect(rulesOf(await cluster.kgc(DRY_RUN))).toEqual({});

  for (const parent of parents) await cluster.delete(parent);
  const proxy = await cluster.proxy();
  const result = await proxy.kgc(DRY_RUN);

  expect(rulesOf(result)).toEqual({
    "ConfigMap/of-secret": LOST,
    "ClusterRole/of-secret": LOST,
    "Secret/of-config-map": LOST,
    "ServiceAccount/of-stack": LOST,
  });
  expect(result.finding("of-stack")?.remedy).toContain("--applyset");
  expectOnlyMetadataRead(proxy.requests);
});

test("a parent in another namespace keeps its member", async () => {
  const [namespace, home] = [await cluster.namespace(), await cluster.namespace()];
  await cluster.secret(home, "parent", { labels: { [ID]: "applyset-wide-v1" } });
  await cluster.configMap(namespace, "member", { labels: { [PART_OF]: "applyset-wide-v1" } });

  expect(rulesOf(await cluster.kgc(`${DRY_RUN} -n ${namespace}`))).toEqual({});
});

test("calls no parent gone while a kind of parent can't be listed", async () => {
  const namespace = await cluster.namespace();
  await createStack("hidden");
  await apply("stacks.example.com/hidden", namespace, [named("v1", "ConfigMap", "member", namespace)]);

  const result = await cluster.kgc(`${DRY_RUN} -n ${namespace} --exclude-kinds stacks`);

  expect(result.report.findings).toEqual([]);
  expect(result.report.warnings).toContainEqual(expect.stringMatching(/applyset.members can't judge.*Stack/));
});

test("passes over copies of the label, and kro's members", async () => {
  const namespace = await cluster.namespace();
  const labels = { [PART_OF]: "applyset-gone-v1" };
  const lost = await cluster.configMap(namespace, "lost", { labels });
  await cluster.create({
    apiVersion: "v1",
    kind: "Endpoints",
    metadata: { namespace, name: "copy", labels },
  });
  await cluster.secret(namespace, "child", { labels, ownerReferences: [ownerRef(lost)] });
  const others = {
    generated: MANAGED,
    propagated: inheritedFrom("parent").labels,
    kro: { "kro.run/instance-id": "1" },
  };
  for (const [name, more] of Object.entries(others))
    await cluster.secret(namespace, name, { labels: { ...labels, ...more } });

  expect(rulesOf(await cluster.kgc(`${DRY_RUN} -n ${namespace}`))).toEqual({ "ConfigMap/lost": LOST });
});

test("a member costs no request of its own, whatever its parent's kind", () =>
  expectNoRequestOfTheirOwn(cluster, async (namespace, name) => {
    const parents = [
      await cluster.secret("default", name, { labels: { [ID]: `applyset-secret-${name}-v1` } }),
      await cluster.configMap("default", name, { labels: { [ID]: `applyset-map-${name}-v1` } }),
      await createStack(name),
    ];
    for (const [index, { metadata }] of parents.entries())
      await cluster.configMap(namespace, `${name}-${index}`, { labels: { [PART_OF]: metadata.labels[ID] } });
  }));

test("a live parent keeps its members although its CRD is not labelled as a parent type", async () => {
  const namespace = await cluster.namespace();
  const bundles = await cluster.crd("example.com/v1", "Bundle", { scope: "Cluster" });
  const parent = await bundles.create({ name: "unlabelled", labels: { [ID]: "applyset-unlabelled-v1" } });
  await cluster.configMap(namespace, "member", { labels: { [PART_OF]: "applyset-unlabelled-v1" } });
  const finding = async () => (await cluster.kgc(`${DRY_RUN} -n ${namespace}`)).finding("member");

  expect(await finding()).toBeUndefined();
  await cluster.delete(parent);
  expect(await finding()).toMatchObject({ rule: "applyset.members" });
});
