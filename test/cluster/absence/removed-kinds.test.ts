import { beforeAll, describe, expect, test } from "vitest";
import type { Json } from "../../../scripts/cluster/connection.ts";
import { danglingRef, fault, named, ownerRef, useCluster } from "../../support/index.ts";
import { DELETED, DRY_RUN, orphaned, ownedBy, REPORTED, SWEEP, verdicts } from "../sweep/fixtures.ts";
import { expectDoubt, useEnvs } from "./envs.ts";

const cluster = useCluster();
const setUp = useEnvs(cluster);

const OLD_API = "old.acme.org/v1";
const ENFORCED = "--enforce removed-kinds";
const KIND_REMOVED = "delete owner-kind-removed deleted";
const OLD_ENV_OWNER = { kind: "Env.old.acme.org", name: { label: "env" }, ifKindRemoved: "absent" };

describe("an owner whose kind has moved to another group", () => {
  test("is not absent by reference while its namesake lives there", async () => {
    const at = await setUp();
    await at.env("shop");
    await at.secret("in-use", ownedBy(danglingRef(OLD_API, "Env", "shop")));
    await at.secret("orphan", ownedBy(danglingRef(OLD_API, "Env", "gone")));

    const result = await at.sweep([], ENFORCED);

    await at.expectLeft("Secret", ["in-use"]);
    expectDoubt(result, "in-use", "owner-unresolvable", "shop");
    expect(result.finding("in-use")?.message).toContain("example.com");
  });

  test("is not absent by ifKindRemoved while its namesake lives there", async () => {
    const at = await setUp();
    await at.env("shop");
    await at.secretOf("shop", "in-use");
    await at.secretOf("gone", "orphan");

    const result = await at.sweep([at.rule({ owner: OLD_ENV_OWNER })]);

    await at.expectLeft("Secret", ["in-use"]);
    expectDoubt(result, "in-use", "owner-unresolvable", "shop");
  });

  test("is not absent while its namesake lives there without a namespace", async () => {
    const at = await setUp();
    const authorities = await cluster.crd("example.com/v1", "Authority", { scope: "Cluster" });
    await authorities.create({ name: "root" });
    await at.secret("in-use", ownedBy(danglingRef(OLD_API, "Authority", "root")));
    await at.secret("orphan", ownedBy(danglingRef(OLD_API, "Authority", "gone")));

    const result = await at.sweep([], ENFORCED);

    await at.expectLeft("Secret", ["in-use"]);
    expectDoubt(result, "in-use", "owner-unresolvable", "root");
  });

  test("is absent where its only namesake is in another namespace", async () => {
    const at = await setUp();
    await (await setUp()).env("billing");
    await at.secret("orphan", ownedBy(danglingRef(OLD_API, "Env", "billing")));

    expect(verdicts(await at.sweep([], ENFORCED))).toEqual({ orphan: KIND_REMOVED });
  });
});

describe("a UID that lives in a kind that can't be deleted", () => {
  const GROUP = "views.example.com";
  beforeAll(() => cluster.crd(`${GROUP}/v1`, "View"));

  /** A CRD always has every verb, so discovery is made to show this one as an aggregated API might. */
  const readOnly = fault.rewrite((body: Json) => {
    const aggregated = body.items?.find((group: Json) => group.metadata.name === GROUP)?.versions;
    const versions = body.groupVersion === `${GROUP}/v1` ? [body] : (aggregated ?? []);
    for (const { resources } of versions) for (const each of resources) each.verbs = ["get", "list"];
  });

  test.each([
    ["group", { apiVersion: OLD_API }],
    ["group and name", { apiVersion: OLD_API, name: "earlier" }],
    ["group and Kind", { apiVersion: OLD_API, kind: "Panel" }],
  ])("keeps a dependent whose reference has another %s", async (_, changed) => {
    const at = await setUp();
    const live = await at.make(`${GROUP}/v1`, "View", "sales");
    await at.secret("in-use", ownedBy(ownerRef(live, changed)));
    await at.secret("orphan", ownedBy(danglingRef(OLD_API, "View", "gone")));
    const proxy = await cluster.proxy();
    proxy.on(({ path }) => path === "/apis" || path === `/apis/${GROUP}/v1`, readOnly);

    await at.sweep([], ENFORCED, proxy);

    await at.expectLeft("Secret", ["in-use"]);
  });
});

test("removed-kinds can be enforced for one rule", async () => {
  const at = await setUp();
  await at.secret("leftover", ownedBy(danglingRef(OLD_API, "Queue")));
  const sweep = async (id: string) => verdicts(await at.sweep([at.rule()], `${ENFORCED}:${id}`));

  expect(await sweep("by-env")).toEqual({ leftover: REPORTED });
  expect(await sweep("owner-refs")).toEqual({ leftover: KIND_REMOVED });
});

describe("a reference", () => {
  test.each([
    ["certmanager.k8s.io/v1alpha1", "Certificate"],
    ["servicecatalog.k8s.io/v1beta1", "ServiceBinding"],
  ])("to the removed add-on %s is an orphan's, unlike one to Kubernetes' own", async (apiVersion, kind) => {
    const at = await setUp();
    await at.secret("leftover", ownedBy(danglingRef(apiVersion, kind)));
    await at.secret("of-a-switched-off-api", ownedBy(danglingRef("resource.k8s.io/v1alpha1", "Widget")));

    expect(verdicts(await at.sweep([]))).toMatchObject({ leftover: REPORTED });
    expect(verdicts(await at.sweep([], ENFORCED))).toMatchObject({ leftover: KIND_REMOVED });
    await at.expectLeft("Secret", ["of-a-switched-off-api"]);
  });

  test.each(["deployment", "DEPLOYMENT"])("to apps/v1 %s is judged as one to a Deployment", async (kind) => {
    const at = await setUp();
    await at.secret("in-use", ownedBy(ownerRef(await at.deployment("web"), { kind })));
    await at.secret("orphan", ownedBy(danglingRef("apps/v1", kind)));

    expect(verdicts(await at.sweep([]))).toEqual({ orphan: DELETED });
    await at.expectLeft("Secret", ["in-use"]);
  });

  test("that lacks its group is not said to name a kind that isn't served", async () => {
    const at = await setUp();
    const bundles = await cluster.crd("apps.example.com/v1beta1", "Bundle");
    const live = await bundles.create({ namespace: at.namespace, name: "live" });
    await at.secret("in-use", ownedBy(ownerRef(live, { apiVersion: "v1beta1" })));
    await at.secret("of-a-namesake", ownedBy(danglingRef("v1beta1", "Bundle", "live")));
    await at.configMap("of-a-dead-owner", ownedBy(danglingRef("v1beta1", "Bundle")));
    await at.secret("orphan", orphaned());

    const result = await at.sweep([], ENFORCED);

    await at.expectLeft("Secret", ["in-use", "of-a-namesake"]);
    expect(result.finding("of-a-dead-owner")).toBeDefined();
    expect(result.stdout).not.toMatch(/serves no Bundle/);
  });
});

describe("a rule whose required kind is removed", () => {
  const RETAINED = { annotations: { retain: "yes" } };

  async function setUpRemoved() {
    const at = await setUp();
    const rule = at.rule({
      id: "of-the-operator",
      requires: ["Vault.old.acme.org"],
      owner: { kind: "Vault.old.acme.org", name: { label: "vault" } },
      keepIf: "object.metadata.?annotations.?retain.hasValue()",
    });
    await cluster.removeCrd(await cluster.crd(OLD_API, "Vault"));
    return { at, rule };
  }

  test.each([
    ["an ownerReference", {}, orphaned()],
    ["an ownerReference to that kind", {}, ownedBy(danglingRef(OLD_API, "Vault", "main"))],
    ["another rule", { env: "gone" }, {}],
  ])("still keeps by keepIf what is orphaned through %s", async (_, labels, metadata) => {
    const { at, rule } = await setUpRemoved();
    await at.secret("wanted", at.labelled({ vault: "main", ...labels }, { ...metadata, ...RETAINED }));
    await at.secret("orphan", at.labelled({ vault: "main", ...labels }, metadata));

    await at.sweep([rule, at.rule()], ENFORCED);

    await at.expectLeft("Secret", ["wanted"]);
  });

  test("still keeps by keepIf what would go with an orphan", async () => {
    const { at, rule } = await setUpRemoved();
    const parent = await at.configMap("parent", orphaned());
    await at.secret("wanted", at.labelled({ vault: "main" }, { ...ownedBy(parent), ...RETAINED }));
    await at.configMap("orphan", orphaned());

    await at.sweep([rule]);

    await at.expectLeft("ConfigMap", ["parent"]);
  });
});

test.each([
  ["no other group serves that Kind", "Ledger.old.acme.org"],
  ["another group serves that Kind", "Env.old.acme.org"],
])("the roles for one namespace let ifKindRemoved delete as the admin would, where %s", async (_, kind) => {
  const at = await setUp();
  const { namespace } = at;
  await at.secretOf("gone", "orphan");
  const config = { rules: [at.rule({ owner: { ...OLD_ENV_OWNER, kind } })] };
  await cluster.create(named("v1", "ServiceAccount", "kgc", namespace));
  const roles = await cluster.kgc(`rbac -n ${namespace} --service-account ${namespace}/kgc`, { config });
  await cluster.kubectl(["apply", "-f", "-"], roles.stdout);
  await cluster.rbacSettled();
  const { kubeconfig } = await cluster.actAs(namespace, "kgc");
  const asAdmin = await cluster.kgc(`${DRY_RUN} -n ${namespace}`, { config });
  expect(verdicts(asAdmin)).toEqual({ orphan: "delete owner-kind-removed planned" });

  const result = await cluster.kgc(`${SWEEP} -n ${namespace}`, { config, kubeconfig });

  expect(verdicts(result)).toEqual({ orphan: KIND_REMOVED });
  expect(result.report.gaps).toEqual(asAdmin.report.gaps);
  await at.expectLeft("Secret", []);
});
