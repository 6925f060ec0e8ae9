import { beforeAll, describe, expect, test } from "vitest";
import type { Crd } from "../../../scripts/cluster/crds.ts";
import { ownerRef, useCluster } from "../../support/index.ts";
import { appliedFor, primaryResource } from "./fixtures/ecosystem.ts";
import { MANAGED } from "./fixtures/external-secrets.ts";
import { inheritedFrom } from "./fixtures/hnc.ts";
import { clusterRole, DRY_RUN, expectNoRequestOfTheirOwn, rulesOf } from "./fixtures/shared.ts";

const cluster = useCluster();
let caches: Crd;
let tenants: Crd;
let addons: Crd;

beforeAll(async () => {
  caches = await cluster.crd("example.com/v1", "Cache");
  tenants = await cluster.crd("example.com/v1", "Tenant", { scope: "Cluster" });
  addons = await cluster.crd("k3s.cattle.io/v1", "Addon");
});

/** The findings among ConfigMaps of these names and marks, in a report that must have no gap. */
async function findingsAmong(namespace: string, marked: Record<string, object> = {}) {
  for (const [name, metadata] of Object.entries(marked)) await cluster.configMap(namespace, name, metadata);
  const result = await cluster.kgc(`${DRY_RUN} -n ${namespace}`);
  expect(result.report.gaps).toEqual([]);
  return rulesOf(result);
}

describe("operator-sdk", () => {
  const LOST = "operator-sdk.primary report";

  test("finds an object once its primary resource is deleted, in each form of the annotations", async () => {
    const [namespace, home] = [await cluster.namespace(), await cluster.namespace()];
    const primaries = [
      await caches.create({ namespace: home, name: "redis" }),
      await tenants.create({ name: "acme" }),
      await cluster.secret(home, "source"),
    ];
    await caches.create({ namespace, name: "redis" });
    const marked = {
      namespaced: primaryResource("Cache.example.com", `${home}/redis`),
      slash: primaryResource("Tenant.example.com", "/acme"),
      bare: primaryResource("Tenant.example.com", "acme"),
      core: primaryResource("Secret", `${home}/source`),
    };
    const role = await cluster.create(clusterRole({ name: "redis", ...marked.namespaced }));
    expect(await findingsAmong(namespace, marked)).toEqual({});

    for (const primary of primaries) await cluster.delete(primary);

    expect(rulesOf(await cluster.kgc(`${DRY_RUN} --only operator-sdk`))).toEqual({
      "ConfigMap/namespaced": LOST,
      "ConfigMap/slash": LOST,
      "ConfigMap/bare": LOST,
      "ConfigMap/core": LOST,
      [`ClusterRole/${role.metadata.name}`]: LOST,
    });
  });

  test("finds what an operator left whose CRD is removed", async () => {
    const namespace = await cluster.namespace();

    expect(
      await findingsAmong(namespace, {
        namespaced: primaryResource("Queue.uninstalled.example.org", `${namespace}/jobs`),
        bare: primaryResource("Broker.uninstalled.example.org", "/main"),
      }),
    ).toEqual({ "ConfigMap/namespaced": LOST, "ConfigMap/bare": LOST });
  });

  test("passes over copies, what a chart keeps, and annotations that name nothing", async () => {
    const namespace = await cluster.namespace();
    const gone = primaryResource("Cache.example.com", `${namespace}/gone`);
    const lost = await cluster.configMap(namespace, "lost", gone);

    expect(
      await findingsAmong(namespace, {
        child: { ...gone, ownerReferences: [ownerRef(lost)] },
        generated: { ...gone, labels: MANAGED },
        propagated: { ...gone, ...inheritedFrom("parent") },
        kept: { annotations: { ...gone.annotations, "helm.sh/resource-policy": "keep" } },
        blank: primaryResource("Cache.example.com", " "),
        untyped: { annotations: { "operator-sdk/primary-resource": `${namespace}/gone` } },
      }),
    ).toEqual({ "ConfigMap/lost": LOST });
  });
});

describe("rancher", () => {
  const LOST = "rancher.owners report";
  const ADDON = "k3s.cattle.io/v1, Kind=Addon";

  test("finds an object once its owner is deleted, be that custom, core or cluster-scoped", async () => {
    const [namespace, home] = [await cluster.namespace(), await cluster.namespace()];
    const owners = [
      await addons.create({ namespace: home, name: "coredns" }),
      await cluster.secret(home, "source"),
      await tenants.create({ name: "globex" }),
    ];
    await addons.create({ namespace, name: "coredns" });
    const marked = {
      addon: appliedFor(ADDON, home, "coredns"),
      core: appliedFor("/v1, Kind=Secret", home, "source"),
      "cluster-scoped": appliedFor("example.com/v1, Kind=Tenant", "", "globex"),
    };
    expect(await findingsAmong(namespace, marked)).toEqual({});

    for (const owner of owners) await cluster.delete(owner);
    const uninstalled = appliedFor("upgrade.cattle.io/v1, Kind=Plan", home, "server");

    expect(await findingsAmong(namespace, { uninstalled })).toEqual({
      "ConfigMap/addon": LOST,
      "ConfigMap/core": LOST,
      "ConfigMap/cluster-scoped": LOST,
      "ConfigMap/uninstalled": LOST,
    });
  });

  test("passes over an owner in the management cluster, whether or not its kind is served here", async () => {
    await cluster.crd("management.cattle.io/v3", "Cluster", { scope: "Cluster" });

    expect(
      await findingsAmong(await cluster.namespace(), {
        served: appliedFor("management.cattle.io/v3, Kind=Cluster", "", "c-m-4x7k2"),
        fleet: appliedFor("fleet.cattle.io/v1alpha1, Kind=Cluster", "fleet-default", "edge"),
        provisioning: appliedFor("provisioning.cattle.io/v1, Kind=Cluster", "fleet-default", "edge"),
        rke: appliedFor("rke.cattle.io/v1, Kind=RKEControlPlane", "fleet-default", "edge"),
        machine: appliedFor("cluster.x-k8s.io/v1beta1, Kind=Machine", "fleet-default", "edge-0"),
      }),
    ).toEqual({});
  });

  test("goes by the annotations, with or without the set's label", async () => {
    const namespace = await cluster.namespace();
    const { annotations } = appliedFor(ADDON, namespace, "gone");
    expect(await findingsAmong(namespace, { unlabelled: { annotations } })).toEqual({
      "ConfigMap/unlabelled": LOST,
    });
  });

  test("passes over copies, what is not to be pruned, and a set with no owner", async () => {
    const namespace = await cluster.namespace();
    const gone = (labels?: object) => appliedFor(ADDON, namespace, "gone", labels);
    const lost = await cluster.configMap(namespace, "lost", gone());

    expect(
      await findingsAmong(namespace, {
        child: { ...gone(), ownerReferences: [ownerRef(lost)] },
        generated: gone(MANAGED),
        propagated: gone(inheritedFrom("parent").labels),
        unpruned: gone({ "objectset.rio.cattle.io/prune": "false" }),
        ownerless: appliedFor("", "", ""),
      }),
    ).toEqual({ "ConfigMap/lost": LOST });
  });
});

test("an object whose annotations name a live owner costs no request of its own", () =>
  expectNoRequestOfTheirOwn(cluster, async (namespace, name) => {
    await caches.create({ namespace, name });
    await tenants.create({ name });
    const marks = [
      primaryResource("Cache.example.com", `${namespace}/${name}`),
      primaryResource("Tenant.example.com", `/${name}`),
      appliedFor("example.com/v1, Kind=Cache", namespace, name),
      appliedFor("example.com/v1, Kind=Tenant", "", name),
    ];
    await Promise.all(marks.map((mark, index) => cluster.configMap(namespace, `${name}-${index}`, mark)));
  }));
