import { expect, test } from "vitest";
import { named, tempFile, useCluster, waitFor } from "../../support/index.ts";
import { lacks } from "../../support/programs.ts";
import { DRY_RUN } from "./fixtures/shared.ts";
import { chartOf, podTemplate, statefulSet, storageOf } from "./fixtures/storage.ts";

const cluster = useCluster({ controllerManager: true });
const { claim, createSet, handMade, helmIn, reserve, scale, untilPhase, untilPods } = storageOf(cluster);

/** With every default rule on. The scan shows it all, so nothing is asked for by name or by label. */
async function expectSilence(): Promise<void> {
  const proxy = await cluster.proxy();
  const { report, exitCode } = await proxy.kgc(DRY_RUN);
  expect(report).toMatchObject({ findings: [], stuck: [], gaps: [], warnings: [], complete: true });
  expect(exitCode).toBe(0);
  const own = proxy.sent(/\/namespaces\/[^/]+\/[^/]+\/|\/persistentvolumes\/|[?&](label|field)Selector=/);
  expect(own.map(({ url }) => url)).toEqual([]);
}

const deployment = (namespace: string | undefined, name: string, spec?: object) => ({
  ...named("apps/v1", "Deployment", name, namespace),
  spec: { selector: { matchLabels: { app: name } }, template: podTemplate({ app: name }, spec) },
});

/** The load balancer, the budget and the autoscaler of a workload. */
async function surround(namespace: string, kind: string, name: string): Promise<void> {
  await cluster.create({
    ...named("v1", "Service", name, namespace),
    spec: { type: "LoadBalancer", selector: { app: name }, ports: [{ port: 80 }] },
  });
  await cluster.create({
    ...named("policy/v1", "PodDisruptionBudget", name, namespace),
    spec: { maxUnavailable: 1, selector: { matchLabels: { app: name } } },
  });
  await cluster.create({
    ...named("autoscaling/v2", "HorizontalPodAutoscaler", name, namespace),
    spec: { maxReplicas: 3, scaleTargetRef: { apiVersion: "apps/v1", kind, name } },
  });
}

test("a fresh cluster gives no word", async () => {
  await waitFor("the controllers", () => cluster.exists(named("v1", "ServiceAccount", "default", "default")));
  await expectSilence();
});

test("paused workloads give no word", async () => {
  const namespace = await cluster.namespace();
  await reserve(namespace, "data-shop-db-0");
  const labels = { app: "shop-db", "app.kubernetes.io/instance": "no-release" };
  await scale(await createSet(namespace, "shop-db", { replicas: 3, labels }), 0);
  await untilPhase(claim(namespace, "data-shop-db-0"), "Bound");
  await surround(namespace, "StatefulSet", "shop-db");

  await handMade(namespace, "uploads");
  const volumes = [{ name: "uploads", persistentVolumeClaim: { claimName: "uploads" } }];
  const web = await cluster.create(deployment(namespace, "web", { volumes }));
  const pods = async () => (await cluster.list("v1", "Pod", { namespace })).length;
  await waitFor("a Pod", pods);
  await cluster.patch(web, { spec: { replicas: 0 } });
  await waitFor("no Pod", async () => (await pods()) === 0);
  await surround(namespace, "Deployment", "web");

  const job = (app: string) => ({ template: podTemplate({ app }, { restartPolicy: "Never" }) });
  await cluster.create({
    ...named("batch/v1", "CronJob", "nightly", namespace),
    spec: { suspend: true, schedule: "0 0 * * *", jobTemplate: { spec: job("nightly") } },
  });
  await cluster.create({
    ...named("batch/v1", "Job", "import", namespace),
    spec: { suspend: true, ...job("import") },
  });
  await cluster.create({
    ...named("policy/v1", "PodDisruptionBudget", "nightly", namespace),
    spec: { minAvailable: 1, selector: { matchLabels: { app: "nightly" } } },
  });

  await expectSilence();
});

test("workloads after kubectl rollout undo give no word", async () => {
  const namespace = await cluster.namespace();
  const kubectl = (line: string) => cluster.kubectl([...line.split(" "), "-n", namespace]);
  await cluster.create(deployment(namespace, "web"));
  await createSet(namespace, "db", { replicas: 2 });
  for (const [workload, history] of [
    ["deployment/web", "ReplicaSet"],
    ["statefulset/db", "ControllerRevision"],
  ] as const) {
    const untilRevisions = (count: number) =>
      waitFor(
        "its history",
        async () => (await cluster.list("apps/v1", history, { namespace })).length === count,
      );
    await untilRevisions(1);
    await kubectl(`set image ${workload} main=next`);
    await untilRevisions(2);
    await kubectl(`rollout undo ${workload}`);
  }
  await expectSilence();
});

test.skipIf(lacks("helm"))(
  "a release gives no word with its set switched off, or after a rollback",
  async () => {
    const namespace = await cluster.namespace();
    const helm = helmIn(namespace);
    const labels = { "app.kubernetes.io/instance": "{{ .Release.Name }}" };
    const chart = chartOf(statefulSet(undefined, "shop-db", { labels }));
    const settings = named("v1", "ConfigMap", "settings-{{ .Release.Revision }}");
    const hook = named("v1", "ConfigMap", "hook");
    Object.assign(hook.metadata, { labels, annotations: { "helm.sh/hook": "pre-install,pre-rollback" } });
    const web = deployment(undefined, "web", {
      volumes: [{ name: "settings", configMap: settings.metadata }],
    });
    for (const object of [settings, hook, web])
      tempFile(`templates/${object.metadata.name.slice(0, 3)}-more.yaml`, JSON.stringify(object), chart);

    await helm("install", "shop", chart);
    await untilPods(namespace, "shop-db", 1);
    await helm("upgrade", "shop", chart, "--set", "off=true");
    await untilPods(namespace, "shop-db", 0);
    await expectSilence();

    await helm("rollback", "shop");
    await untilPods(namespace, "shop-db", 1);
    await expectSilence();
  },
);

test("reserved volumes, and hand-made claims that are named like a set's, give no word", async () => {
  const namespace = await cluster.namespace();
  await untilPhase(await reserve(namespace, "data-later-0"), "Available");
  await untilPhase(await reserve("yet-to-come", "data"), "Available");
  await reserve(namespace, "data-db-0", "Delete");
  await untilPhase(await handMade(namespace, "data-db-0"), "Bound");
  await handMade(namespace, "backup-2024-12");
  await handMade(namespace, "data-cache-5");
  await createSet(namespace, "cache");
  await expectSilence();
});
