import { expect, test } from "vitest";
import { named, uniqueName, useCluster, waitFor } from "../../support/index.ts";
import { orphaned, podSpec, restored, sweepAway } from "./fixtures.ts";

const cluster = useCluster({ controllerManager: true });

const podOf = (namespace, fields) => ({
  apiVersion: "v1",
  kind: "Pod",
  metadata: { namespace, name: "worker", ...orphaned() },
  spec: podSpec(fields),
});

/** Admission reads the classes from a cache. */
const admitted = (fields, isReady) =>
  waitFor("admission", async () => {
    const { body } = await cluster.request(
      "POST",
      "/api/v1/namespaces/default/pods?dryRun=All",
      podOf("default", fields),
    );
    return body.kind === "Pod" && isReady(body.spec);
  });

async function sweptPod() {
  const [namespace, name] = [await cluster.namespace(), uniqueName("class")];
  const priority = await cluster.create({
    ...named("scheduling.k8s.io/v1", "PriorityClass", name),
    value: 10,
  });
  const runtime = await cluster.create({
    ...named("node.k8s.io/v1", "RuntimeClass", name),
    handler: "sandbox",
    overhead: { podFixed: { cpu: "100m" } },
  });
  const fields = { priorityClassName: name, runtimeClassName: name };
  await admitted(fields, () => true);
  const pod = await cluster.create(podOf(namespace, fields));
  return { pod, priority, runtime, fields, run: await sweepAway(cluster, `-n ${namespace}`, [pod]) };
}

test("a Pod whose classes have changed comes back with today's values", async () => {
  const { pod, priority, runtime, fields, run } = await sweptPod();
  await cluster.delete(priority);
  await cluster.create({
    ...priority,
    metadata: { name: priority.metadata.name },
    value: 20,
    preemptionPolicy: "Never",
  });
  await cluster.patch(runtime, { overhead: { podFixed: { cpu: "200m" } } });
  await admitted(fields, (spec) => spec.priority === 20 && spec.overhead.cpu === "200m");

  await restored(cluster, run);

  expect((await cluster.get(pod)).spec).toMatchObject({
    ...fields,
    priority: 20,
    preemptionPolicy: "Never",
    overhead: { cpu: "200m" },
  });
});

test("a Pod whose PriorityClass is gone comes back with the default priority", async () => {
  const { pod, priority, run } = await sweptPod();
  await cluster.delete(priority);

  expect((await restored(cluster, run))["Pod/worker"]).toMatch(/^restored: its PriorityClass \S+ is gone/);

  expect((await cluster.get(pod)).spec.priority).toBe(0);
});
