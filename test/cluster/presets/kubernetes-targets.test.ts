import { execa } from "execa";
import { beforeAll, describe, expect, test } from "vitest";
import type { Json } from "../../../scripts/cluster/connection.ts";
import { fault, named, ownerRef, tempDir, tempFile, tool, useCluster } from "../../support/index.ts";
import {
  ADVISORY,
  autoscaler,
  backend,
  budget,
  createAll,
  csiNode,
  deleteAndWait,
  ingress,
  loadBalancer,
  nodeLease,
  pod,
  podOf,
  routes,
  service,
  webhooks,
  workload,
  WORKLOAD_KINDS,
} from "./fixtures/kubernetes.ts";
import { DRY_RUN, SWEEP, verdicts } from "./fixtures/shared.ts";

const cluster = useCluster({ controllerManager: true });

async function findingsIn(namespace: string) {
  const result = await cluster.kgc(`${DRY_RUN} -n ${namespace}`);
  // An advisory rule's unknowns show here.
  expect(result.report).toMatchObject({ gaps: [], warnings: [] });
  return verdicts(result);
}

// It comes first, since the other tests' leaks would cost requests.
describe("healthy objects", () => {
  async function addApp(isPaused: boolean): Promise<void> {
    const namespace = await cluster.namespace();
    await createAll(cluster, [
      workload("Deployment", namespace, "web", { replicas: 1 }),
      loadBalancer(namespace, "web", { app: "web" }),
      budget(namespace, "web", {
        matchExpressions: [{ key: "app", operator: "In", values: ["web", "api"] }],
      }),
      autoscaler(namespace, "web"),
      ingress(namespace, "web", { rules: [routes(backend("gone"), backend("web"))] }),
      webhooks("Validating", namespace, { service: { namespace, name: "web" } }),
      named("v1", "Node", namespace),
      nodeLease(namespace, { holderIdentity: namespace }),
      csiNode(namespace),
      ...(isPaused ? WORKLOAD_KINDS : []).flatMap((kind) => [
        workload(kind, namespace, kind.toLowerCase()),
        loadBalancer(namespace, kind.toLowerCase(), { app: kind.toLowerCase() }),
      ]),
    ]);
    await podOf(cluster, namespace, "web");
  }

  async function cleanSweep() {
    const proxy = await cluster.proxy();
    const { report } = await proxy.kgc(DRY_RUN);
    // A listing counts once, however many pages it has.
    const requests = proxy.requests.filter(({ url }) => !url.includes("continue="));
    expect(report).toMatchObject({ findings: [], gaps: [], warnings: [] });
    const whole = requests.filter(
      ({ path, accept }) =>
        /\/(pods|deployments|daemonsets|replicasets|replicationcontrollers|jobs|cronjobs)\b/.test(path) &&
        !/^[^,]*as=PartialObjectMetadata/.test(accept),
    );
    return { requests: requests.length, whole: whole.map(({ path }) => path) };
  }

  test("cost no request, and no Pod or workload is read whole while each selector matches a Pod", async () => {
    const empty = await cleanSweep();
    for (let count = 0; count < 4; count++) await addApp(false);

    expect(await cleanSweep()).toEqual({ requests: empty.requests, whole: [] });
  });

  test("a paused Deployment's Service costs one listing, of Deployments alone", async () => {
    const namespace = await cluster.namespace();
    await createAll(cluster, [
      workload("Deployment", namespace, "web"),
      loadBalancer(namespace, "web", { app: "web" }),
    ]);

    expect((await cleanSweep()).whole).toEqual([`/apis/apps/v1/namespaces/${namespace}/deployments`]);
  });

  test("paused workloads of each kind cost as many requests in one namespace as in two or five", async () => {
    const sweeps = [];
    for (const more of [1, 1, 3]) {
      for (let count = 0; count < more; count++) await addApp(true);
      sweeps.push(await cleanSweep());
    }

    expect(new Set(sweeps.map(({ requests }) => requests)).size).toBe(1);
    expect(sweeps.flatMap(({ whole }) => whole).filter((path) => path.endsWith("/pods"))).toEqual([]);
  });
});

test("webhooks: finds a configuration whose Services are all gone, and keeps any with a live Service or a URL", async () => {
  const namespace = await cluster.namespace();
  const live = { service: { namespace, name: "live" } };
  const gone = { service: { namespace, name: "gone" } };
  await createAll(cluster, [
    service(namespace, "live"),
    webhooks("Validating", "dead", gone, { service: { namespace: "removed", name: "live" } }),
    webhooks("Mutating", "dead", gone),
    webhooks("Validating", "half-live", gone, live),
    webhooks("Validating", "with-url", gone, { url: "https://127.0.0.1:1/never" }),
    webhooks("Mutating", "no-hooks"),
  ]);

  const result = await cluster.kgc(`${SWEEP} --only kubernetes.webhooks --enforce kubernetes`);

  expect(verdicts(result)).toEqual({
    "ValidatingWebhookConfiguration/dead": ADVISORY,
    "MutatingWebhookConfiguration/dead": ADVISORY,
  });
  expect(result.report.warnings).toEqual([]);
  expect(result.report.findings[0]?.remedy).toContain("lifts its policy");
});

describe("autoscalers", () => {
  beforeAll(async () => {
    await cluster.crd("keda.sh/v1alpha1", "ScaledObject");
    await cluster.crd("autoscaling.k8s.io/v1", "VerticalPodAutoscaler");
    // As OpenKruise does, which makes the bare name ambiguous.
    await cluster.crd("apps.example.com/v1", "StatefulSet");
  });

  async function withWorkloads(): Promise<string> {
    const namespace = await cluster.namespace();
    await createAll(cluster, [
      workload("Deployment", namespace, "web"),
      workload("StatefulSet", namespace, "db"),
      workload("ReplicationController", namespace, "old"),
      workload("CronJob", namespace, "nightly"),
      named("apps.example.com/v1", "StatefulSet", "custom", namespace),
    ]);
    return namespace;
  }

  test("finds an HPA once its target is deleted, and keeps those of paused and custom workloads", async () => {
    const namespace = await withWorkloads();
    await createAll(cluster, [
      autoscaler(namespace, "web"),
      autoscaler(namespace, "db", { kind: "StatefulSet", name: "db" }),
      autoscaler(namespace, "old", { apiVersion: "v1", kind: "ReplicationController", name: "old" }),
      autoscaler(namespace, "custom", {
        apiVersion: "apps.example.com/v1",
        kind: "StatefulSet",
        name: "custom",
      }),
    ]);
    expect(await findingsIn(namespace)).toEqual({});

    await deleteAndWait(cluster, workload("Deployment", namespace, "web"));
    expect(await findingsIn(namespace)).toEqual({ "HorizontalPodAutoscaler/web": ADVISORY });
  });

  test("seeks the target of an HPA with a retired apiVersion, or with none, among the Deployments", async () => {
    const namespace = await withWorkloads();
    await createAll(cluster, [
      autoscaler(namespace, "retired", { apiVersion: "extensions/v1beta1", name: "web" }),
      autoscaler(namespace, "retired-gone", { apiVersion: "extensions/v1beta1", name: "gone" }),
      autoscaler(namespace, "unset", { name: "web" }),
      autoscaler(namespace, "unset-gone", { name: "gone" }),
    ]);
    // Since 1.34 the server refuses a new HPA without it, but still serves old ones.
    const proxy = await cluster.proxy();
    const unset = proxy.on(
      "GET /horizontalpodautoscalers",
      fault.rewrite(({ items }) => {
        for (const { metadata, spec } of items as Json[])
          if (metadata.name.startsWith("unset")) delete spec?.scaleTargetRef.apiVersion;
      }),
    );

    const result = await proxy.kgc(`${DRY_RUN} -n ${namespace}`);

    expect(unset.hits).toBeGreaterThan(0);
    expect(result.report).toMatchObject({ gaps: [], warnings: [] });
    expect(verdicts(result)).toEqual({
      "HorizontalPodAutoscaler/retired-gone": ADVISORY,
      "HorizontalPodAutoscaler/unset-gone": ADVISORY,
    });
  });

  test("finds an HPA whose target's CRD was removed", async () => {
    const namespace = await cluster.namespace();
    const rollouts = await cluster.crd("argoproj.io/v1alpha1", "Rollout");
    await rollouts.create({ namespace, name: "web" });
    const { apiVersion, kind } = rollouts;
    await cluster.create(autoscaler(namespace, "web", { apiVersion, kind, name: "web" }));
    expect(await findingsIn(namespace)).toEqual({});

    await cluster.removeCrd(rollouts);
    expect(await findingsIn(namespace)).toEqual({ "HorizontalPodAutoscaler/web": ADVISORY });
  });

  test("doesn't call a target gone whose kind is misspelt, and the report stays complete", async () => {
    const namespace = await withWorkloads();
    const hpa = await cluster.create(autoscaler(namespace, "web", { kind: "Deploymnet", name: "web" }));

    const result = await cluster.kgc(`${DRY_RUN} -n ${namespace}`);
    await cluster.delete(hpa);

    expect(result.report.findings.filter(({ decision }) => decision !== "unknown")).toEqual([]);
    expect(result.stdout).toContain("Deploymnet");
    expect(result.report.gaps).toEqual([]);
  });

  test("reads a ScaledObject's target with KEDA's defaults", async () => {
    const namespace = await withWorkloads();
    const targets = {
      default: { name: "web" },
      blank: { apiVersion: "", kind: "", name: "web" },
      set: { kind: "StatefulSet", name: "db" },
      custom: { apiVersion: "apps.example.com/v1", kind: "StatefulSet", name: "custom" },
      "no-deployment": { name: "db" },
      "no-set": { kind: "StatefulSet", name: "custom" },
    };
    for (const [name, scaleTargetRef] of Object.entries(targets))
      await cluster.create({
        ...named("keda.sh/v1alpha1", "ScaledObject", name, namespace),
        spec: { scaleTargetRef },
      });

    expect(await findingsIn(namespace)).toEqual({
      "ScaledObject/no-deployment": ADVISORY,
      "ScaledObject/no-set": ADVISORY,
    });
  });

  test("reads a VPA's targetRef, and passes over one that has none", async () => {
    const namespace = await withWorkloads();
    const specs = {
      web: { targetRef: { apiVersion: "apps/v1", kind: "Deployment", name: "web" } },
      nightly: { targetRef: { kind: "CronJob", name: "nightly" } },
      gone: { targetRef: { apiVersion: "batch/v1", kind: "CronJob", name: "gone" } },
      "no-target": {},
      "no-spec": undefined,
    };
    for (const [name, spec] of Object.entries(specs))
      await cluster.create({
        ...named("autoscaling.k8s.io/v1", "VerticalPodAutoscaler", name, namespace),
        spec,
      });

    expect(await findingsIn(namespace)).toEqual({ "VerticalPodAutoscaler/gone": ADVISORY });
  });
});

describe("ingresses", () => {
  async function findingsFor(specs: Record<string, object>) {
    const namespace = await cluster.namespace();
    const ingresses = Object.entries(specs).map(([name, spec]) => ingress(namespace, name, spec));
    await createAll(cluster, [service(namespace, "live"), ...ingresses]);
    return findingsIn(namespace);
  }
  const [live, gone] = [backend("live"), backend("gone")];
  const hostOnly = { host: "shop.example.com" };

  test("finds one whose Services are all gone, also beside a rule with no http", async () => {
    expect(
      await findingsFor({
        paths: { rules: [routes(gone, backend("other")), routes(gone)] },
        default: { defaultBackend: gone },
        "host-only": { rules: [hostOnly, routes(gone)] },
        "host-and-default": { rules: [hostOnly], defaultBackend: gone },
      }),
    ).toEqual({
      "Ingress/paths": ADVISORY,
      "Ingress/default": ADVISORY,
      "Ingress/host-only": ADVISORY,
      "Ingress/host-and-default": ADVISORY,
    });
  });

  test("keeps one with any live Service, a resource backend, an AWS action or no backend", async () => {
    const bucket = { resource: { apiGroup: "example.com", kind: "Bucket", name: "assets" } };
    const action = backend("redirect", { name: "use-annotation" });
    expect(
      await findingsFor({
        path: { rules: [routes(gone), routes(gone, live)], defaultBackend: gone },
        default: { rules: [routes(gone)], defaultBackend: live },
        resource: { rules: [routes(gone, bucket)] },
        "default-resource": { rules: [routes(gone)], defaultBackend: bucket },
        action: { rules: [routes(action)] },
        "default-action": { defaultBackend: action },
        "no-backend": { rules: [hostOnly] },
      }),
    ).toEqual({});
  });
});

describe("selectors", () => {
  test("finds a load balancer and a budget whose workload is only in another namespace", async () => {
    const [namespace, other] = [await cluster.namespace(), await cluster.namespace()];
    await createAll(cluster, [
      workload("Deployment", other, "web", { replicas: 1 }),
      workload("Deployment", namespace, "api"),
      loadBalancer(namespace, "web", { app: "web" }),
      loadBalancer(namespace, "partly", { app: "api", tier: "edge" }),
      budget(namespace, "web", { matchLabels: { app: "web" } }),
    ]);
    await podOf(cluster, other, "web");

    expect(await findingsIn(namespace)).toEqual({
      "Service/web": ADVISORY,
      "Service/partly": ADVISORY,
      "PodDisruptionBudget/web": ADVISORY,
    });
  });

  test("passes over a Service of another type, and a selector that is empty or unset", async () => {
    const namespace = await cluster.namespace();
    await createAll(cluster, [
      service(namespace, "internal", { selector: { app: "gone" } }),
      loadBalancer(namespace, "unset"),
      loadBalancer(namespace, "empty", {}),
      budget(namespace, "unset"),
      budget(namespace, "empty", {}),
      budget(namespace, "empty-parts", { matchLabels: {}, matchExpressions: [] }),
      named("policy/v1", "PodDisruptionBudget", "no-spec", namespace),
    ]);

    expect(await findingsIn(namespace)).toEqual({});
  });

  test("follows each operator of a budget's matchExpressions, for Pods and for templates", async () => {
    const namespace = await cluster.namespace();
    const where = (key: string, operator: string, ...values: string[]) => ({
      matchExpressions: [{ key, operator, values }],
    });
    await createAll(cluster, [
      pod(namespace, "bare", { app: "bare", tier: "edge" }),
      workload("StatefulSet", namespace, "db"),
      budget(namespace, "in", where("app", "In", "gone", "db")),
      budget(namespace, "not-in", where("app", "NotIn", "db")),
      budget(namespace, "exists", where("tier", "Exists")),
      budget(namespace, "lacks", where("tier", "DoesNotExist")),
      budget(namespace, "none-in", where("app", "In", "gone", "lost")),
      budget(namespace, "none-not-in", where("app", "NotIn", "db", "bare")),
      budget(namespace, "none-exists", where("zone", "Exists")),
      budget(namespace, "none-lacks", where("app", "DoesNotExist")),
      budget(namespace, "none-both", { ...where("tier", "Exists"), matchLabels: { app: "db" } }),
    ]);

    expect(await findingsIn(namespace)).toEqual(
      Object.fromEntries(
        ["in", "not-in", "exists", "lacks", "both"].map((name) => [
          `PodDisruptionBudget/none-${name}`,
          ADVISORY,
        ]),
      ),
    );
  });

  test("keeps the load balancer of one Pod of a paused StatefulSet, until the set is deleted", async () => {
    const namespace = await cluster.namespace();
    const set = await cluster.create(workload("StatefulSet", namespace, "my-db"));
    await cluster.create(
      loadBalancer(namespace, "first", { "statefulset.kubernetes.io/pod-name": "my-db-0" }),
    );
    expect(await findingsIn(namespace)).toEqual({});

    await deleteAndWait(cluster, set);
    expect(await findingsIn(namespace)).toEqual({ "Service/first": ADVISORY });
  });

  test("seeks templates in each named namespace, where the role can't list them across the cluster", async () => {
    const namespaces = [await cluster.namespace(), await cluster.namespace()];
    for (const namespace of namespaces)
      await createAll(cluster, [
        workload("Deployment", namespace, "web"),
        loadBalancer(namespace, "web", { app: "web" }),
      ]);
    const proxy = await cluster.proxy();
    const refusals = proxy.on("GET /apis/apps/v1/deployments", fault.answer(403));

    expect(verdicts(await proxy.kgc(`${DRY_RUN} -n ${namespaces.join(",")}`))).toEqual({});
    expect(refusals.hits).toBe(1);
    expect(proxy.sent(/labelSelector=app/)).toEqual([]);
  });

  test("doesn't say that a selector matches nothing while a kind of workload is withheld", async () => {
    const namespace = await cluster.namespace();
    await createAll(cluster, [
      workload("CronJob", namespace, "nightly"),
      budget(namespace, "nightly", { matchLabels: { app: "nightly" } }),
    ]);

    const { report, stdout } = await cluster.kgc(`${DRY_RUN} -n ${namespace} --exclude-kinds cronjobs`);

    expect(report.findings.filter(({ decision }) => decision !== "unknown")).toEqual([]);
    expect(stdout).toMatch(/cronjob/i);
  });
});

describe("beside other owners", () => {
  test("a missing target shows beside a live ownerReference", async () => {
    const namespace = await cluster.namespace();
    const ownerReferences = [ownerRef(await cluster.configMap(namespace, "owner"))];
    const owned = [
      autoscaler(namespace, "web"),
      ingress(namespace, "web", { defaultBackend: backend("gone") }),
      loadBalancer(namespace, "web", { app: "gone" }),
    ].map((object) => ({ ...object, metadata: { ...object.metadata, ownerReferences } }));
    await createAll(cluster, owned);

    expect(await findingsIn(namespace)).toEqual({
      "HorizontalPodAutoscaler/web": ADVISORY,
      "Ingress/web": ADVISORY,
      "Service/web": ADVISORY,
    });
  });

  test("a missing target shows beside a live Helm release, and a present one hides no lost release", async () => {
    const namespace = await cluster.namespace();
    const chart = tempDir();
    tempFile("Chart.yaml", "{ apiVersion: v2, name: shop, version: 1.0.0 }", chart);
    const objects = [
      workload("StatefulSet", namespace, "db"),
      loadBalancer(namespace, "db", { app: "db" }),
      autoscaler(namespace, "db", { kind: "StatefulSet", name: "db" }),
      ingress(namespace, "db", { defaultBackend: backend("db") }),
      ingress(namespace, "broken", { defaultBackend: backend("gone") }),
    ];
    objects.forEach((object, index) => tempFile(`templates/${index}.yaml`, JSON.stringify(object), chart));
    const env = { HOME: tempDir(), KUBECONFIG: cluster.kubeconfig };
    await execa(await tool("helm"), ["install", "shop", chart, "-n", namespace], { env, extendEnv: false });

    const installed = await cluster.kgc(`${DRY_RUN} -n ${namespace}`);
    expect(verdicts(installed)).toEqual({ "Ingress/broken": ADVISORY });
    expect(installed.finding("broken")?.rule).toBe("kubernetes.ingresses");

    await cluster.kubectl(["delete", "secret", "-l", "owner=helm", "-n", namespace]);
    const lost = await cluster.kgc(`${DRY_RUN} -n ${namespace}`);
    const without = await cluster.kgc(`${DRY_RUN} -n ${namespace} --disable kubernetes`);
    expect(verdicts(lost)).toMatchObject({ "Service/db": ADVISORY, "Ingress/db": ADVISORY });
    expect(lost.report.findings).toEqual(without.report.findings);
  });
});
