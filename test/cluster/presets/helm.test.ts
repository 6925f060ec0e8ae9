import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { named, tempDir, tempFile, tool, useCluster, waitFor } from "../../support/index.ts";
import { fluxLabels, hookOf, ofRelease, tracked } from "./fixtures/ecosystem.ts";
import { MANAGED } from "./fixtures/external-secrets.ts";
import { inheritedFrom } from "./fixtures/hnc.ts";
import {
  DRY_RUN,
  expectNoRequestOfTheirOwn,
  expectOnlyMetadataRead,
  rulesOf,
  verdicts,
} from "./fixtures/shared.ts";

// The controllers are what copies Helm's marks to other objects.
const cluster = useCluster({ controllerManager: true });

const TEMPLATES = `
kind: Deployment
apiVersion: apps/v1
metadata: { name: web }
spec:
  selector: { matchLabels: { app: web } }
  template:
    metadata: { labels: { app: web, app.kubernetes.io/managed-by: Helm } }
    spec: { containers: [{ name: web, image: none }] }
---
kind: Service
apiVersion: v1
metadata: { name: web }
spec: { selector: { app: web }, ports: [{ port: 80 }] }
---
kind: ConfigMap
apiVersion: v1
metadata: { name: "settings-{{ .Release.Revision }}" }
---
kind: ConfigMap
apiVersion: v1
metadata: { name: kept, annotations: { helm.sh/resource-policy: keep } }
---
kind: ConfigMap
apiVersion: v1
metadata: { name: hook, annotations: { helm.sh/hook: pre-install } }
---
kind: ClusterRole
apiVersion: rbac.authorization.k8s.io/v1
metadata: { name: "{{ .Release.Namespace }}" }
`;

const chart = tempDir();
tempFile("Chart.yaml", "{ apiVersion: v2, name: shop, version: 1.0.0 }", chart);
tempFile("templates/all.yaml", TEMPLATES, chart);

function helmIn(namespace: string, driver = "secret") {
  const env = { HOME: tempDir(), KUBECONFIG: cluster.kubeconfig, HELM_DRIVER: driver };
  return async (...args: string[]) =>
    execa(await tool("helm"), [...args, "-n", namespace], { env, extendEnv: false });
}

async function install(driver = "secret") {
  const namespace = await cluster.namespace();
  const helm = helmIn(namespace, driver);
  await helm("install", "shop", chart);
  await waitFor("a Pod", async () => (await cluster.list("v1", "Pod", { namespace })).length > 0);
  await waitFor("Endpoints", () => cluster.exists(named("v1", "Endpoints", "web", namespace)));
  const findings = async () => verdicts(await cluster.kgc(`${DRY_RUN} --only helm -n ${namespace}`));
  return { namespace, helm, findings };
}

test.each(["secret", "configmap"])(
  "finds nothing after an install, an upgrade or an uninstall, with the %s driver",
  async (driver) => {
    const { helm, findings } = await install(driver);
    expect(await findings()).toEqual({});
    await helm("upgrade", "shop", chart, "--history-max", "1");
    expect(await findings()).toEqual({});
    await helm("uninstall", "shop");
    expect(await findings()).toEqual({});
  },
);

test("finds nothing after an uninstall that keeps the history", async () => {
  const { helm, findings } = await install();
  await helm("uninstall", "shop", "--keep-history");
  expect(await findings()).toEqual({});
});

test("finds what the chart made, and nothing that controllers made from it, once the record is lost", async () => {
  const { namespace } = await install();
  await install();
  await cluster.kubectl(["delete", "secret", "-l", "owner=helm", "-n", namespace]);

  const result = await cluster.kgc(`${DRY_RUN} --only helm`);

  expect(verdicts(result)).toEqual({
    "Deployment/web": "report advisory",
    "Service/web": "report advisory",
    "ConfigMap/settings-1": "report advisory",
    [`ClusterRole/${namespace}`]: "report advisory",
  });
});

test("an object that copied Helm's marks, or that Flux or Argo CD manages, is no finding", async () => {
  const namespace = await cluster.namespace();
  const { labels, annotations } = ofRelease(namespace, "recorded-elsewhere");
  const others = {
    "flux-release": { labels: fluxLabels("helm", "flux-system", "shop") },
    "flux-adopted": { labels: fluxLabels("kustomize", "flux-system", "shop") },
    "argo-adopted": tracked(`shop:/Secret:${namespace}/argo-adopted`),
    generated: { labels: MANAGED },
    propagated: inheritedFrom("parent"),
    lost: {},
  };
  for (const [name, more] of Object.entries<{ labels?: object; annotations?: object }>(others)) {
    await cluster.secret(namespace, name, {
      labels: { ...labels, ...more.labels },
      annotations: { ...annotations, ...more.annotations },
    });
  }
  const metadata = { namespace, name: "mirrored", labels, annotations };
  await cluster.create({ apiVersion: "v1", kind: "Endpoints", metadata });
  await cluster.create({
    apiVersion: "discovery.k8s.io/v1",
    kind: "EndpointSlice",
    metadata,
    addressType: "IPv4",
  });

  expect(verdicts(await cluster.kgc(`${DRY_RUN} -n ${namespace}`))).toEqual({
    "Secret/lost": "report advisory",
  });
});

test("looks for a release's record without reading any Secret's data", async () => {
  const namespace = await cluster.namespace();
  await cluster.configMap(namespace, "lost", ofRelease(namespace, "gone"));
  const proxy = await cluster.proxy();

  expect(verdicts(await proxy.kgc(`${DRY_RUN} --only helm -n ${namespace}`))).toHaveProperty(
    "ConfigMap/lost",
  );

  const reads = proxy.sent(/^GET \S*\/secrets\b/);
  expect(reads.some(({ path }) => path.includes(namespace))).toBe(true);
  for (const { accept } of reads) expect(accept).toMatch(/^[^,]*as=PartialObjectMetadata/);
});

describe("hooks", () => {
  const LEFT = "helm.hooks report";
  const hook = (kind: string, name: string, annotations: string, more = "") => `
kind: ${kind}
apiVersion: ${kind === "ClusterRole" ? "rbac.authorization.k8s.io/v1" : "v1"}
metadata:
  name: "${name}"
  labels: { app.kubernetes.io/instance: "{{ .Release.Name }}" }
  annotations: { ${annotations} }
  ${more}
`;
  const HOOKS = [
    hook("Secret", "password", "helm.sh/hook: pre-install"),
    hook("ClusterRole", "{{ .Release.Name }}", "helm.sh/hook: 'post-install,post-upgrade'"),
    hook("ConfigMap", "{{ .Release.Name }}", "helm.sh/hook: pre-install", "namespace: default"),
    hook("ConfigMap", "test", "helm.sh/hook: test"),
    hook("ConfigMap", "farewell", "helm.sh/hook: post-delete"),
    hook("ConfigMap", "tidy", "helm.sh/hook: pre-install, helm.sh/hook-delete-policy: hook-succeeded"),
    hook("ConfigMap", "kept", "helm.sh/hook: pre-install, helm.sh/resource-policy: keep"),
    "{ kind: ConfigMap, apiVersion: v1, metadata: { name: unlabelled, annotations: { helm.sh/hook: pre-install } } }",
  ];
  const hooked = tempDir();
  tempFile("Chart.yaml", "{ apiVersion: v2, name: hooked, version: 1.0.0 }", hooked);
  tempFile("templates/hooks.yaml", HOOKS.join("\n---\n"), hooked);

  /** Each release has its namespace's name, since a namesake anywhere keeps its hooks. */
  async function findingsOf(release: string, run = cluster.kgc) {
    return rulesOf(await run(`${DRY_RUN} -l app.kubernetes.io/instance=${release}`));
  }

  test.each(["secret", "configmap"])(
    "finds the hooks that an uninstall leaves, with the %s driver",
    async (driver) => {
      const release = await cluster.namespace();
      const helm = helmIn(release, driver);
      await helm("install", release, hooked);
      await helm("test", release);
      expect(await findingsOf(release)).toEqual({});

      await helm("uninstall", release);
      const proxy = await cluster.proxy();

      expect(await findingsOf(release, proxy.kgc)).toEqual({
        "Secret/password": LEFT,
        [`ClusterRole/${release}`]: LEFT,
        [`ConfigMap/${release}`]: LEFT,
        "ConfigMap/test": LEFT,
        "ConfigMap/farewell": LEFT,
      });
      expectOnlyMetadataRead(proxy.requests);
      expect(rulesOf(await cluster.kgc(`${DRY_RUN} -n ${release}`))).not.toHaveProperty(
        "ConfigMap/unlabelled",
      );
    },
  );

  test("finds none after an uninstall that keeps the history", async () => {
    const release = await cluster.namespace();
    await helmIn(release)("install", release, hooked);
    await helmIn(release)("uninstall", release, "--keep-history");

    expect(await findingsOf(release)).toEqual({});
  });

  test.each(["apply", "apply --server-side", "create"])(
    "finds none of a chart that came by kubectl %s",
    async (verb) => {
      const release = await cluster.namespace();
      const { stdout } = await helmIn(release)("template", release, hooked);
      await cluster.kubectl(
        [...verb.split(" "), "-f", "-"],
        stdout.replaceAll(/name: "?(\w+)"?(?=[\n,])/g, `name: $1-${release}`),
      );

      expect(await cluster.exists(named("v1", "Secret", `password-${release}`, "default"))).toBe(true);
      expect(await findingsOf(release)).toEqual({});
    },
  );

  test("finds none beside a workload of the same instance, or that another tool manages or copied", async () => {
    const namespace = await cluster.namespace();
    await cluster.kubectl(["create", "deployment", "web", "--image=none", "--replicas=0", "-n", namespace]);
    await cluster.kubectl([
      "label",
      "deployment",
      "web",
      "app.kubernetes.io/instance=running",
      "-n",
      namespace,
    ]);
    await cluster.secret(namespace, "beside-a-workload", hookOf("running"));
    await cluster.secret(namespace, "no-instance", hookOf(""));
    await cluster.secret(
      namespace,
      "argo",
      hookOf("gone", tracked(`shop:/Secret:${namespace}/argo`).annotations),
    );
    const others = {
      "argo-label": { "argocd.argoproj.io/instance": "shop" },
      "flux-release": fluxLabels("helm", "flux-system", "shop"),
      "flux-rendered": fluxLabels("kustomize", "flux-system", "shop"),
      generated: MANAGED,
      propagated: inheritedFrom("parent").labels,
      left: {},
    };
    const { labels, annotations } = hookOf("gone");
    for (const [name, more] of Object.entries(others))
      await cluster.secret(namespace, name, { labels: { ...labels, ...more }, annotations });

    expect(rulesOf(await cluster.kgc(`${DRY_RUN} -n ${namespace}`))).toEqual({ "Secret/left": LEFT });
  });

  test("a live release's hook costs no request of its own", () =>
    expectNoRequestOfTheirOwn(cluster, async (namespace, name) => {
      await cluster.secret("default", `sh.helm.release.v1.${name}.v1`, { labels: { owner: "helm", name } });
      await cluster.configMap(namespace, name, hookOf(name));
    }));
});
