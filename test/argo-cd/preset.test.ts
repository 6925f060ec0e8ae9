import { afterAll, beforeAll, expect, test } from "vitest";
import { startArgoCd } from "../../scripts/cluster/argo-cd.ts";
import { type KubeObject, named } from "../../scripts/cluster/objects.ts";
import { DRY_RUN, RBAC, verdicts } from "../cluster/presets/fixtures/shared.ts";
import { useCluster, waitFor } from "../support/index.ts";
import { applicationApi, repositoryOf } from "./applications.ts";

const cluster = useCluster({ controllerManager: true });
const applications = applicationApi(cluster);
const stops: (() => unknown)[] = [];

beforeAll(() => startArgoCd(cluster, (stop) => stops.push(stop)));
afterAll(() => Promise.all(stops.map((stop) => stop())));

const ADVISED = "report advisory";
const TRACKING_ID = "argocd.argoproj.io/tracking-id";
const SYNC_OPTIONS = "argocd.argoproj.io/sync-options";

const configMap = (name: string, annotations?: object): KubeObject => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name, annotations },
});

function manifestsOf(namespace: string): KubeObject[] {
  const labels = { app: "web" };
  const template = {
    metadata: { labels },
    spec: { containers: [{ name: "web", image: "example.com/web" }] },
  };
  return [
    named(`${RBAC}/v1`, "ClusterRole", `${namespace}:reader`),
    { ...named("apps/v1", "Deployment", "web"), spec: { selector: { matchLabels: labels }, template } },
    { ...named("v1", "Secret", "web"), stringData: { password: "hunter2" } },
    configMap("web"),
    configMap("unprunable", { [SYNC_OPTIONS]: "Prune=false" }),
    configMap("undeletable", { [SYNC_OPTIONS]: "Delete=false" }),
    configMap("kept", { "helm.sh/resource-policy": "keep" }),
    configMap("hook", { "argocd.argoproj.io/hook": "PreSync" }),
  ];
}

/** A synced Application, whose destination is a new Namespace of the same name. */
async function deploy(name: string, home?: string) {
  await cluster.namespace(name);
  const repository = await repositoryOf(manifestsOf(name));
  const app = await applications.create(name, repository, name, home);
  await applications.sync(app);
  // The Deployment's controller copies the tracking id to it.
  await waitFor(
    "a ReplicaSet",
    async () => (await cluster.list("apps/v1", "ReplicaSet", { namespace: name }))[0],
  );
  return { app, repository };
}

/** What a sweep of the whole cluster finds among the objects of `manifestsOf(namespace)`. */
async function findingsOf(namespace: string) {
  const { report } = await cluster.kgc(DRY_RUN);
  expect(report.gaps).toEqual([]);
  const findings = report.findings.filter(
    ({ object }) => object.namespace === namespace || object.name === `${namespace}:reader`,
  );
  return verdicts({ report: { ...report, findings } });
}

const trackingIdIn = async (namespace: string): Promise<string> =>
  (await cluster.get(named("v1", "ConfigMap", "web", namespace))).metadata.annotations[TRACKING_ID];

const advisedOf = (namespace: string) => ({
  [`ClusterRole/${namespace}:reader`]: ADVISED,
  "ConfigMap/hook": ADVISED,
  "ConfigMap/unprunable": ADVISED,
  "ConfigMap/web": ADVISED,
  "Deployment/web": ADVISED,
  "Secret/web": ADVISED,
});

test("a synced Application's objects are no finding, and cost no request of their own", async () => {
  await deploy("shop");
  const proxy = await cluster.proxy();

  const result = await proxy.kgc(`${DRY_RUN} --only argo-cd`);

  expect(await trackingIdIn("shop")).toBe("shop:/ConfigMap:shop/web");
  expect(result.exitCode).toBe(0);
  expect(proxy.sent(/\/applications\b/)).toHaveLength(1);
  expect(proxy.sent(/\/namespaces\/shop\//)).toEqual([]);
  expect(await findingsOf("shop")).toEqual({});
});

test("an Application deleted without its cascade leaves findings, but for what the cascade spares", async () => {
  const { app } = await deploy("blog");

  await applications.delete(app, { cascade: false });

  expect(await findingsOf("blog")).toEqual(advisedOf("blog"));
});

test("Argo CD's cascade deletes Prune=false, and what it spares is no finding", async () => {
  const { app } = await deploy("wiki");

  await applications.delete(app, { cascade: true });

  const left = await cluster.list("v1", "ConfigMap", { namespace: "wiki" });
  const tracked = left.filter(({ metadata }) => metadata.annotations?.[TRACKING_ID]);
  expect(tracked.map(({ metadata }) => metadata.name)).toEqual(["kept", "undeletable"]);
  expect(await findingsOf("wiki")).toEqual({});
});

test("a renamed Application's objects are no finding, before its first sync and after it", async () => {
  const { app, repository } = await deploy("store");
  await applications.delete(app, { cascade: false });

  const renamed = await applications.create("market", repository, "store");

  expect(await trackingIdIn("store")).toBe("store:/ConfigMap:store/web");
  expect(await findingsOf("store")).toEqual({});
  expect(verdicts(await cluster.kgc(`${DRY_RUN} -n store`))).toEqual({});

  await applications.sync(renamed);

  expect(await trackingIdIn("store")).toBe("market:/ConfigMap:store/web");
  expect(await findingsOf("store")).toEqual({});
});

test("an object that the renamed Application no longer has is a finding", async () => {
  const { app } = await deploy("forum");
  await applications.delete(app, { cascade: false });
  const rest = manifestsOf("forum").filter(({ kind }) => kind !== "Secret");

  await applications.create("board", await repositoryOf(rest), "forum");

  expect(await findingsOf("forum")).toEqual({ "Secret/web": ADVISED });
});

test("an Application outside Argo CD's namespace holds its objects until it is deleted", async () => {
  const { app } = await deploy("docs", await cluster.namespace("team"));

  expect(await trackingIdIn("docs")).toBe("team_docs:/ConfigMap:docs/web");
  expect(await findingsOf("docs")).toEqual({});

  await applications.delete(app, { cascade: false });

  expect(await findingsOf("docs")).toEqual(advisedOf("docs"));
});
