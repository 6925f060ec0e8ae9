import { beforeAll, expect, test } from "vitest";
import type { Crd } from "../../../scripts/cluster/crds.ts";
import { useCluster } from "../../support/index.ts";
import { tracked } from "./fixtures/ecosystem.ts";
import { DRY_RUN, RBAC, verdicts } from "./fixtures/shared.ts";

const cluster = useCluster();
const ADVISED = "report advisory";
let applications: Crd;

beforeAll(async () => {
  applications = await cluster.crd("argoproj.io/v1alpha1", "Application");
});

const findings = async (flags: string) => verdicts(await cluster.kgc(`${DRY_RUN} ${flags}`));
const clusterRole = (metadata: object) =>
  cluster.create({ apiVersion: `${RBAC}/v1`, kind: "ClusterRole", metadata });

test("seeks a plain name in every namespace, and a qualified one in its own", async () => {
  const [namespace, home, team] = [
    await cluster.namespace(),
    await cluster.namespace(),
    await cluster.namespace(),
  ];
  await applications.create({ namespace: home, name: "shop" });
  await applications.create({ namespace: team, name: "blog" });
  const apps = { plain: "shop", qualified: `${team}_blog`, gone: "wiki", namesake: `${team}_shop` };
  for (const [name, app] of Object.entries(apps))
    await cluster.configMap(namespace, name, tracked(`${app}:/ConfigMap:${namespace}/${name}`));
  await clusterRole({
    name: "wiki:reader",
    ...tracked(`wiki:${RBAC}/ClusterRole:${namespace}/wiki:reader`),
  });

  expect(await findings("--only argo-cd")).toEqual({
    "ConfigMap/gone": ADVISED,
    "ConfigMap/namesake": ADVISED,
    "ClusterRole/wiki:reader": ADVISED,
  });
});

test("an id that describes another object, and an object that opted out, are no findings", async () => {
  const namespace = await cluster.namespace();
  const own = (name: string, more: object) => tracked(`gone:/Secret:${namespace}/${name}`, more);
  const secrets = {
    "other-kind": tracked(`gone:/ConfigMap:${namespace}/other-kind`),
    "other-group": tracked(`gone:example.com/Secret:${namespace}/other-group`),
    "other-namespace": tracked(`gone:/Secret:not-${namespace}/other-namespace`),
    "other-name": own("original", {}),
    garbled: tracked(""),
    undeletable: own("undeletable", { "argocd.argoproj.io/sync-options": "Replace=true,Delete=false" }),
    unprunable: own("unprunable", { "argocd.argoproj.io/sync-options": "Prune=false" }),
    kept: own("kept", { "helm.sh/resource-policy": "keep" }),
    "other-argo": own("other-argo", { "argocd.argoproj.io/installation-id": "hub" }),
    lost: own("lost", {}),
  };
  for (const [name, metadata] of Object.entries(secrets)) await cluster.secret(namespace, name, metadata);

  expect(await findings(`-n ${namespace}`)).toEqual({ "Secret/lost": ADVISED, "Secret/unprunable": ADVISED });
});

test("an Application that lists an object holds it only by its own kind, namespace and name", async () => {
  const [namespace, home] = [await cluster.namespace(), await cluster.namespace()];
  const name = `${namespace}:reader`;
  const resources = [
    { kind: "ConfigMap", namespace, name: "listed" },
    { kind: "Secret", namespace, name: "other-kind" },
    { kind: "ConfigMap", namespace: home, name: "other-namespace" },
    { kind: "ClusterRole", group: RBAC, name },
    // A hook with a `generateName`.
    { kind: "ConfigMap", namespace, hook: true },
  ];
  await applications.create({ namespace: home, name: "new" }, { status: { resources } });
  await applications.create({ namespace: home, name: "not-compared-yet" });
  for (const each of ["listed", "other-kind", "other-namespace", "unlisted"])
    await cluster.configMap(namespace, each, tracked(`old:/ConfigMap:${namespace}/${each}`));
  const role = await clusterRole({ name, ...tracked(`old:${RBAC}/ClusterRole:${namespace}/${name}`) });

  const whole = await cluster.kgc(`${DRY_RUN} --only argo-cd`);

  expect(whole.finding(role)).toBeUndefined();
  expect(whole.finding("listed")).toBeUndefined();
  expect(whole.finding("unlisted")?.remedy).toContain("Add it to an Application");
  expect(await findings(`-n ${namespace}`)).toEqual({
    "ConfigMap/other-kind": ADVISED,
    "ConfigMap/other-namespace": ADVISED,
    "ConfigMap/unlisted": ADVISED,
  });
});

test("more objects of a live or a renamed Application cost no more requests", async () => {
  const [namespace, home] = [await cluster.namespace(), await cluster.namespace()];
  const names = ["a", "b", "c", "d"];
  const resources = names.map((name) => ({ kind: "Secret", namespace, name }));
  await applications.create({ namespace: home, name: "live" }, { status: { resources } });
  const proxy = await cluster.proxy();
  async function requestsAfterAdding(added: string[]): Promise<number[]> {
    for (const name of added) {
      await cluster.configMap(namespace, name, tracked(`live:/ConfigMap:${namespace}/${name}`));
      await cluster.secret(namespace, name, tracked(`former:/Secret:${namespace}/${name}`));
    }
    const counts: number[] = [];
    for (const scope of ["", `-n ${namespace}`]) {
      proxy.clear();
      const { report } = await proxy.kgc(`${DRY_RUN} --only argo-cd ${scope}`);
      expect(report.findings.filter(({ object }) => object.namespace === namespace)).toEqual([]);
      counts.push(proxy.requests.length);
    }
    return counts;
  }

  const few = await requestsAfterAdding(names.slice(0, 1));

  expect(await requestsAfterAdding(names.slice(1))).toEqual(few);
});
