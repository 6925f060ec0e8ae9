import { beforeAll, expect, test } from "vitest";
import { parse } from "yaml";
import { kgc, named, uniqueName, useCluster } from "../../support/index.ts";
import { tracked } from "../presets/fixtures/ecosystem.ts";
import { verdicts } from "../presets/fixtures/shared.ts";
import { DRY_RUN, pinOf, SWEEP } from "./stage.ts";

const spoke = useCluster();
const hub = useCluster();
const ARGO = "argoproj.io/v1alpha1";
let uid;

beforeAll(async () => {
  await hub.crd(ARGO, "Application");
  await hub.namespace("argocd");
  uid = await pinOf(hub);
});

const sources = (presets, more = {}) => ({ hub: { kubeconfig: hub.kubeconfig, uid, presets, ...more } });
const trackedBy = (app, namespace, name) =>
  spoke.configMap(namespace, name, tracked(`${app}:/ConfigMap:${namespace}/${name}`));
const application = (metadata, fields = {}) => {
  const spec = { project: "default", destination: { name: "spoke" } };
  return { ...named(ARGO, "Application", metadata.name, metadata.namespace), spec, ...fields };
};

async function scene() {
  const [namespace, app] = [await spoke.namespace(), uniqueName("shop")];
  const resources = [
    { kind: "ConfigMap", namespace, name: "renamed" },
    { kind: "ClusterRole", name: "shop:reader" },
  ];
  await hub.create(application({ name: app, namespace: "argocd" }, { status: { resources } }));
  await trackedBy(app, namespace, "owned");
  await trackedBy("former", namespace, "renamed");
  return { namespace, orphan: await trackedBy("gone", namespace, "orphan") };
}

test("the hub meets a preset's requires, and a kind that the spoke lacks has no owner there", async () => {
  const { namespace, orphan } = await scene();

  const without = await spoke.kgc(`${DRY_RUN} -n ${namespace}`);
  const result = await spoke.kgc(`${DRY_RUN} -n ${namespace}`, { config: { sources: sources("argo-cd") } });

  expect(without.report.warnings).toEqual([expect.stringContaining("name that cluster under sources")]);
  expect(verdicts(result)).toEqual({ "ConfigMap/orphan": "report advisory" });
  expect(result.finding(orphan).owners.map(({ source }) => source)).toEqual(["hub", "hub"]);
  expect(result.report).toMatchObject({ complete: true, warnings: [] });
});

test("--owner-kinds takes a kind that only the hub serves, and the graph places an owner there", async () => {
  const { namespace } = await scene();
  const run = (args) =>
    spoke.kgc(`${args} -n ${namespace} --owner-kinds applications`, {
      config: { sources: sources("argo-cd") },
    });

  expect(verdicts(await run(DRY_RUN))).toEqual({ "ConfigMap/orphan": "report advisory" });
  expect((await run("graph")).stdout).toMatch(/^Application\/shop-\w+ in hub:argocd$/m);
});

test("the preset's rule, pasted and armed, deletes what no Application of the hub has", async () => {
  const { namespace } = await scene();
  const rule = { ...parse((await kgc("rules show argo-cd.applications")).stdout), action: "delete" };

  const result = await spoke.kgc(`${SWEEP} -n ${namespace}`, {
    config: { sources: sources("argo-cd"), rules: [rule] },
  });

  expect(result.report.findings.map(({ object, outcome }) => [object.name, outcome])).toEqual([
    ["orphan", "deleted"],
  ]);
});

test("an owner in either cluster keeps the object, and a hub that is down leaves the rest unjudged", async () => {
  const local = await spoke.crd(ARGO, "Application");
  const { namespace } = await scene();
  await spoke.create(application({ name: "local", namespace }));
  await trackedBy("local", namespace, "at-home");
  const run = (more) =>
    spoke.kgc(`${DRY_RUN} -n ${namespace}`, { config: { sources: sources("argo-cd", more) } });

  expect(verdicts(await run({}))).toEqual({ "ConfigMap/orphan": "report advisory" });
  const { report } = await run({ uid: await pinOf(spoke) });
  expect(report).toMatchObject({ findings: [], gaps: [{ what: "the source hub" }] });
  expect(report.warnings).toEqual([expect.stringMatching(/can't judge 3 objects.*in the source hub/)]);
  await spoke.removeCrd(local);
});

test("an enforced preset deletes only where both clusters lack the owner", async () => {
  const [namespace, origin] = [await spoke.namespace(), await hub.namespace()];
  await spoke.namespace(origin);
  await hub.secret(origin, "in-hub");
  await spoke.secret(origin, "in-spoke");
  for (const name of ["in-hub", "in-spoke", "nowhere"]) {
    const annotations = {
      "reflector.v1.k8s.emberstack.com/reflects": `${origin}/${name}`,
      "reflector.v1.k8s.emberstack.com/auto-reflects": "True",
    };
    await spoke.secret(namespace, name, { annotations });
  }

  const { report } = await spoke.kgc(`${SWEEP} -n ${namespace} --enforce reflector`, {
    config: { sources: sources("reflector") },
  });

  expect(report.findings.map(({ object, outcome }) => [object.name, outcome])).toEqual([
    ["nowhere", "deleted"],
  ]);
});

test("a kind that only the spoke serves has no owner in the hub, unless the hub may be the wrong one", async () => {
  await spoke.crd("cert-manager.io/v1", "Certificate");
  const namespace = await spoke.namespace();
  const secret = await spoke.secret(namespace, "tls", { labels: { certificate: "gone" } });
  const owner = { kind: "Certificate.cert-manager.io", name: { label: "certificate" } };
  const rules = [
    { id: "mine", action: "delete", dependents: { kinds: ["Secret"], selector: "certificate" }, owner },
  ];
  const run = async (more) =>
    (
      await spoke.kgc(`${DRY_RUN} -n ${namespace}`, { config: { sources: sources("mine", more), rules } })
    ).finding(secret);

  expect((await run({})).decision).toBe("delete");
  expect((await run({ uid: undefined })).decision).toBe("report");
});

test("Flux's objects on a spoke are judged by the hub's Kustomizations", async () => {
  const kustomizations = await hub.crd("kustomize.toolkit.fluxcd.io/v1", "Kustomization");
  const [namespace, home] = [await spoke.namespace(), await hub.namespace()];
  const spec = {
    interval: "1m",
    prune: true,
    sourceRef: { kind: "GitRepository", name: "fleet" },
    kubeConfig: { secretRef: { name: "spoke" } },
  };
  await kustomizations.create({ namespace: home, name: "apps" }, { spec });
  for (const name of ["apps", "gone"]) {
    const labels = {
      "kustomize.toolkit.fluxcd.io/name": name,
      "kustomize.toolkit.fluxcd.io/namespace": home,
    };
    await spoke.configMap(namespace, name, { labels });
  }

  const result = await spoke.kgc(`${DRY_RUN} -n ${namespace}`, { config: { sources: sources("flux") } });

  expect(verdicts(result)).toEqual({ "ConfigMap/gone": "report advisory" });
});

test("a preset's lookup among its owners sees those in the hub", async () => {
  const externalSecrets = await hub.crd("external-secrets.io/v1", "ExternalSecret");
  const namespace = await spoke.namespace();
  await externalSecrets.create({ namespace: await hub.namespace(), name: "copied" }, { spec: {} });
  const labels = {
    "reconcile.external-secrets.io/managed": "true",
    "reconcile.external-secrets.io/created-by": "hash",
  };
  for (const name of ["copied", "left"]) {
    const secret = { apiVersion: "v1", kind: "Secret", metadata: { name, labels } };
    const path = `/api/v1/namespaces/${namespace}/secrets?fieldManager=externalsecrets.external-secrets.io/${name}`;
    await spoke.request("POST", path, secret);
  }

  const { report } = await spoke.kgc(`${SWEEP} -n ${namespace} --enforce external-secrets`, {
    config: { sources: sources("external-secrets") },
  });

  expect(report.findings.map(({ object, outcome }) => [object.name, outcome])).toEqual([["left", "deleted"]]);
});
