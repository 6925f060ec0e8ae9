import { beforeAll, expect, test } from "vitest";
import type { Crd } from "../../../scripts/cluster/crds.ts";
import { ownerRef, useCluster } from "../../support/index.ts";
import { appliedByFlux, fluxLabels, reconciled } from "./fixtures/ecosystem.ts";
import { MANAGED } from "./fixtures/external-secrets.ts";
import { inheritedFrom } from "./fixtures/hnc.ts";
import {
  clusterRole,
  DRY_RUN,
  expectNoRequestOfTheirOwn,
  expectOnlyMetadataRead,
  RBAC,
  rulesOf,
} from "./fixtures/shared.ts";

const cluster = useCluster();
const DROPPED = "flux.dropped report";
let kustomizations: Crd;

beforeAll(async () => {
  kustomizations = await cluster.crd("kustomize.toolkit.fluxcd.io/v1", "Kustomization");
});

/** Applies an object for the Kustomization of that name in the same namespace. */
function apply(
  kind: string,
  namespace: string,
  name: string,
  owner = "apps",
  more: Record<string, object> = {},
) {
  const labels = { ...fluxLabels("kustomize", namespace, owner), ...more.labels };
  return appliedByFlux(cluster, { apiVersion: "v1", kind, metadata: { namespace, name, ...more, labels } });
}

const findingsIn = async (namespace: string) => rulesOf(await cluster.kgc(`${DRY_RUN} -n ${namespace}`));

test("finds what the inventory no longer lists, and reads no Secret or ConfigMap whole", async () => {
  const namespace = await cluster.namespace();
  const ids = [
    `${namespace}_web__ConfigMap`,
    `other-${namespace}_db__ConfigMap`,
    `${namespace}_db-2__ConfigMap`,
  ];
  await kustomizations.create({ namespace, name: "apps" }, reconciled(ids));
  await apply("ConfigMap", namespace, "web");
  await apply("ConfigMap", namespace, "db");
  await apply("Secret", namespace, "web");
  const proxy = await cluster.proxy();

  const result = await proxy.kgc(`${DRY_RUN} -n ${namespace}`);

  expect(rulesOf(result)).toEqual({ "ConfigMap/db": DROPPED, "Secret/web": DROPPED });
  expect(result.finding("db")).toMatchObject({
    reason: "advisory",
    remedy: expect.stringContaining("source"),
  });
  expect(result.finding("db")?.owners).toMatchObject([{ kind: "Kustomization", name: "apps" }]);
  expectOnlyMetadataRead(proxy.requests);
});

test("reads the ids of cluster-scoped objects, and of RBAC names with colons", async () => {
  const namespace = await cluster.namespace();
  const ids = [`_shop__reader_${RBAC}_ClusterRole`, `${namespace}_given-a-namespace_${RBAC}_ClusterRole`];
  await kustomizations.create({ namespace, name: "apps" }, reconciled(ids));
  const labels = fluxLabels("kustomize", namespace, "apps");
  for (const name of ["shop:reader", "given-a-namespace", "shop:writer"])
    await appliedByFlux(cluster, clusterRole({ name, labels }));

  expect(rulesOf(await cluster.kgc(`${DRY_RUN} --kinds clusterroles`))).toEqual({
    "ClusterRole/shop:writer": DROPPED,
  });
});

test("passes over a Namespace's view as an OpenShift Project", async () => {
  const projects = await cluster.crd("project.openshift.io/v1", "Project", { scope: "Cluster" });
  const namespace = await cluster.namespace();
  await kustomizations.create({ namespace, name: "apps" }, reconciled(["_shop__Namespace"]));
  const metadata = { name: "shop", labels: fluxLabels("kustomize", namespace, "apps") };
  await appliedByFlux(cluster, { apiVersion: "v1", kind: "Namespace", metadata });
  await appliedByFlux(cluster, { apiVersion: projects.apiVersion, kind: "Project", metadata });

  expect(rulesOf(await cluster.kgc(`${DRY_RUN} --kinds namespaces,projects`))).toEqual({});
});

test("believes only an inventory that is up to date, and of this cluster", async () => {
  const namespace = await cluster.namespace();
  const ready = (status: string) => ({ conditions: [{ type: "Ready", status }] });
  const owners = {
    empty: reconciled([]),
    failing: reconciled([], ready("False")),
    reconciling: reconciled([], ready("Unknown")),
    edited: reconciled([], { observedGeneration: 0 }),
    "no-inventory": reconciled([], { inventory: undefined }),
    new: { ...reconciled([]), status: undefined },
    suspended: reconciled([], {}, { suspend: true }),
    remote: reconciled([], {}, { kubeConfig: { secretRef: { name: "edge" } } }),
  };
  for (const [name, fields] of Object.entries(owners)) {
    await kustomizations.create({ namespace, name }, fields);
    await apply("ConfigMap", namespace, name, name);
  }

  expect(await findingsIn(namespace)).toEqual({ "ConfigMap/empty": DROPPED });
});

test("passes over copies of the labels, opt-outs, and what has another owner", async () => {
  const namespace = await cluster.namespace();
  await kustomizations.create({ namespace, name: "apps" }, reconciled([]));
  const dropped = await apply("ConfigMap", namespace, "dropped");
  await cluster.secret(namespace, "copy", { labels: dropped.metadata.labels });
  const others = {
    child: { ownerReferences: [ownerRef(dropped)] },
    generated: { labels: MANAGED },
    propagated: inheritedFrom("parent"),
    "never-pruned": { annotations: { "kustomize.toolkit.fluxcd.io/prune": "disabled" } },
    "in-a-release": { labels: fluxLabels("helm", namespace, "shop") },
  };
  for (const [name, more] of Object.entries(others)) await apply("Secret", namespace, name, "apps", more);

  expect(await findingsIn(namespace)).toEqual({ "ConfigMap/dropped": DROPPED });
});

test("leaves an object whose Kustomization is gone to flux.kustomizations", async () => {
  const namespace = await cluster.namespace();
  await apply("ConfigMap", namespace, "lost", "gone");

  expect(await findingsIn(namespace)).toEqual({ "ConfigMap/lost": "flux.kustomizations report" });
  expect(rulesOf(await cluster.kgc(`${DRY_RUN} -n ${namespace} --only flux.dropped`))).toEqual({});
});

test("an object in its inventory costs no request of its own", () =>
  expectNoRequestOfTheirOwn(cluster, async (namespace, name) => {
    await kustomizations.create({ namespace, name }, reconciled([`${namespace}_${name}__ConfigMap`]));
    await apply("ConfigMap", namespace, name, name);
  }));
