import { afterAll, beforeAll, expect, test } from "vitest";
import { startArgoCd } from "../../scripts/cluster/argo-cd.ts";
import { named } from "../../scripts/cluster/objects.ts";
import { useCluster, waitFor } from "../support/index.ts";
import { objectsIn, textOf } from "../unit/ship/files.ts";
import { applicationApi, repositoryOf } from "./applications.ts";

// Argo CD prunes in the foreground, which only the garbage collector ends.
const cluster = useCluster({ controllerManager: true });
const applications = applicationApi(cluster);
const stops: (() => unknown)[] = [];

beforeAll(() => startArgoCd(cluster, (stop) => stops.push(stop)));
afterAll(() => Promise.all(stops.map((stop) => stop())));

const rendered = (variant: string) => objectsIn(textOf(`manifests/generated/${variant}.yaml`));

test("disarming leaves the backups' claim, although Argo CD prunes what has only Helm's keep policy", async () => {
  await cluster.namespace("kgc");
  const annotations = { "helm.sh/resource-policy": "keep" };
  const keptByHelm = { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "kept", annotations } };
  const armed = await repositoryOf([...rendered("armed-with-backups"), keptByHelm]);
  const app = await applications.create("kgc", armed, "kgc");
  await applications.sync(app);

  const repoURL = await repositoryOf(rendered("dry-run"));
  await cluster.patch(app, { spec: { source: { repoURL } }, operation: { sync: { prune: true } } });
  await waitFor("the prune", async () => !(await cluster.exists(named("v1", "ConfigMap", "kept", "kgc"))));
  await waitFor("the Application to be in sync", async () => {
    const { operationState, sync } = (await cluster.get(app)).status;
    return operationState.phase === "Succeeded" && sync.status === "Synced";
  });

  const claim = await cluster.get(named("v1", "PersistentVolumeClaim", "kgc-backups", "kgc"));
  expect(claim.metadata.deletionTimestamp).toBeUndefined();
});
