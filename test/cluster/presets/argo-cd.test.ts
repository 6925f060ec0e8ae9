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

  expect(await findings(`-n ${namespace}`)).toEqual({ "Secret/lost": ADVISED });
});
