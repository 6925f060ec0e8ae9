import { expect, test } from "vitest";
import { named, ownerRef, useCluster } from "../../support/index.ts";
import { account } from "./fixtures/ecosystem.ts";
import { inheritedFrom } from "./fixtures/hnc.ts";
import {
  binding,
  clusterRole,
  DRY_RUN,
  expectNoRequestOfTheirOwn,
  RBAC,
  rulesOf,
} from "./fixtures/shared.ts";

const cluster = useCluster();
const MISSING = "rbac.roles report";
const alice = [{ kind: "User", name: "alice" }];
const role = (name: string) => ({ kind: "Role", name });
const findingsIn = async (namespace: string) => rulesOf(await cluster.kgc(`${DRY_RUN} -n ${namespace}`));

test("finds a binding once its Role or ClusterRole is deleted, although its subjects live", async () => {
  const namespace = await cluster.namespace();
  await cluster.create(named("v1", "ServiceAccount", "app", namespace));
  const roles = [
    await cluster.create(named(`${RBAC}/v1`, "Role", "reader", namespace)),
    await cluster.create(clusterRole({ name: "shop:Reader" })),
  ];
  const app = [account("app", namespace)];
  await cluster.create(binding({ namespace, name: "role" }, app, role("reader")));
  await cluster.create(binding({ namespace, name: "cluster-role" }, alice, { name: "shop:Reader" }));
  const wide = await cluster.create(binding({ name: "wide" }, app, { name: "shop:Reader" }));
  expect(rulesOf(await cluster.kgc(DRY_RUN))).toEqual({});

  for (const each of roles) await cluster.delete(each);
  const result = await cluster.kgc(DRY_RUN);

  expect(rulesOf(result)).toEqual({
    "RoleBinding/role": MISSING,
    "RoleBinding/cluster-role": MISSING,
    "ClusterRoleBinding/wide": MISSING,
  });
  expect(result.finding(wide)).toMatchObject({
    reason: "advisory",
    remedy: expect.stringContaining("bring its role back"),
    owners: [{ kind: "ClusterRole", name: "shop:Reader", state: "absent" }],
  });
});

test("a live owner, or a namesake of another kind or namespace, doesn't hide a missing role", async () => {
  const namespace = await cluster.namespace();
  const ownerReferences = [ownerRef(await cluster.configMap(namespace, "owner"))];
  await cluster.create(named(`${RBAC}/v1`, "Role", "elsewhere", "default"));
  await cluster.create(binding({ namespace, name: "owned", ownerReferences }, alice, role("gone")));
  await cluster.create(binding({ namespace, name: "other-kind" }, alice, role("view")));
  await cluster.create(binding({ namespace, name: "other-namespace" }, alice, role("elsewhere")));

  expect(await findingsIn(namespace)).toEqual({
    "RoleBinding/owned": MISSING,
    "RoleBinding/other-kind": MISSING,
    "RoleBinding/other-namespace": MISSING,
  });
});

test("a present role changes nothing that rbac.bindings reports", async () => {
  const namespace = await cluster.namespace();
  await cluster.create(binding({ namespace, name: "no-account" }, [account("gone")]));

  const both = await cluster.kgc(`${DRY_RUN} -n ${namespace}`);
  const alone = await cluster.kgc(`${DRY_RUN} -n ${namespace} --disable rbac.roles`);

  expect(rulesOf(both)).toEqual({ "RoleBinding/no-account": "rbac.bindings report" });
  expect(both.report.findings).toEqual(alone.report.findings);
});

test("passes over the bindings of Kubernetes, its distributions and HNC", async () => {
  const namespace = await cluster.namespace();
  for (const metadata of [
    { name: "system:deployers" },
    { name: "eks:addon" },
    { name: "bootstrap", labels: { "kubernetes.io/bootstrapping": "rbac-defaults" } },
    { name: "add-on", labels: { "addonmanager.kubernetes.io/mode": "Reconcile" } },
    { name: "propagated", ...inheritedFrom("parent") },
    { name: "own" },
  ])
    await cluster.create(binding({ namespace, ...metadata }, alice, role("gone")));

  expect(await findingsIn(namespace)).toEqual({ "RoleBinding/own": MISSING });
});

test("a binding whose role exists costs no request of its own", () =>
  expectNoRequestOfTheirOwn(cluster, async (namespace, name) => {
    await cluster.create(named(`${RBAC}/v1`, "Role", name, namespace));
    await cluster.create(binding({ namespace, name }, alice, role(name)));
  }));
