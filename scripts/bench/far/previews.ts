// Preview environments: a Namespace with a Helm release for each pull request, owned by a ConfigMap's name.
import assert from "node:assert/strict";
import pMap from "p-map";
import type { AdminApi } from "../../cluster/api.ts";
import { type KubeObject, named } from "../../cluster/objects.ts";
import { configOf } from "../config.ts";
import { NO_HOLDS } from "../dry-run.ts";
import type { FarCluster } from "./cluster.ts";
import { furnish } from "./controllers.ts";
import { assertDue } from "./expected.ts";
import { type GuardAges, guardAges } from "./guard-ages.ts";
import { install } from "./load.ts";
import { releaseRecords } from "./tools.ts";
import { type FarRun, runFar } from "./traffic.ts";
import { writeAs } from "./write.ts";

const LABEL = "preview.example.com/pull-request";
const OWNERS = "previews";

/** What a preview holds, and claims, which are the protected kind in its reach. */
const COLLECTIONS = Object.entries({
  "/api/v1": "pods services endpoints configmaps secrets serviceaccounts persistentvolumeclaims",
  "/apis/apps/v1": "deployments replicasets",
  "/apis/autoscaling/v2": "horizontalpodautoscalers",
  "/apis/discovery.k8s.io/v1": "endpointslices",
  "/apis/networking.k8s.io/v1": "ingresses",
  "/apis/rbac.authorization.k8s.io/v1": "roles rolebindings",
}).flatMap(([root, plurals]) => plurals.split(" ").map((plural) => ({ root, plural })));

export interface PreviewSweep extends FarRun {
  /** One for each DELETE. */
  readonly ages: readonly GuardAges[];
}

/** Makes one preview that is still wanted. Returns the environment of a run under the rule. */
export async function preparePreviews({ direct }: FarCluster): Promise<Record<string, string>> {
  await direct.namespace(OWNERS);
  await direct.configMap(OWNERS, "pr-100");
  await addPreview(direct, "pr-100");
  return configOf(direct, {
    id: "previews",
    dependents: { kinds: ["Namespace"], selector: LABEL },
    owner: { kind: "ConfigMap", namespace: OWNERS, name: { label: LABEL } },
    allowKinds: ["Namespace"],
  });
}

/** Makes previews whose owners are gone, sweeps them, and leaves the cluster as it was. */
export async function sweepPreviews(
  far: FarCluster,
  count: number,
  options: { readonly program: string; readonly env: Record<string, string> },
): Promise<PreviewSweep> {
  const names = Array.from({ length: count }, (_, index) => `pr-${200 + index}`);
  const namespaces = await pMap(names, (name) => addPreview(far.direct, name), { concurrency: 8 });
  // A sweep that can't keep its reads new may send fewer DELETEs, and exit with 1.
  const run = await runFar(far, `sweep --yes ${NO_HOLDS} -o json`, { ...options, exitCodes: [0, 1] });
  assertDue(JSON.parse(run.stdout), namespaces);
  const deletions = run.passages.filter(({ method }) => method === "DELETE");
  const going = (await far.direct.list("v1", "Namespace")).filter(
    ({ metadata }) => metadata.deletionTimestamp,
  );
  assert.equal(going.filter(({ metadata }) => names.includes(metadata.name)).length, deletions.length);
  await pMap(namespaces, (namespace) => remove(far.direct, namespace), { concurrency: 8 });
  const paths = COLLECTIONS.map(({ root, plural }) => `${root}/${plural}`);
  return { ...run, ages: deletions.map((deletion) => guardAges(deletion, run.passages, paths)) };
}

async function addPreview(api: AdminApi, name: string): Promise<KubeObject> {
  await api.namespace(name, { labels: { [LABEL]: name } });
  await furnish(api, name);
  const objects = await install(api, { index: 0, name, tool: "Helm", owner: "release", isOwnerGone: false });
  for (const record of releaseRecords(name, name, objects)) await writeAs(api, "helm", record);
  return named("v1", "Namespace", name);
}

/** The namespace controller's work. */
async function remove(api: AdminApi, namespace: KubeObject): Promise<void> {
  const { name } = namespace.metadata;
  for (const { root, plural } of COLLECTIONS)
    await api.call("DELETE", `${root}/namespaces/${name}/${plural}`);
  if (!(await api.get(namespace)).metadata.deletionTimestamp) await api.delete(namespace);
  const finalized = { ...(await api.get(namespace)), spec: { finalizers: [] } };
  await api.call("PUT", `/api/v1/namespaces/${name}/finalize`, finalized);
}
