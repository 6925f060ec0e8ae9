import { readFileSync } from "node:fs";
import { beforeAll, expect, test } from "vitest";
import { fault, useCluster, waitFor } from "../../support/index.ts";

const cluster = useCluster({ controllerManager: true });
const page = readFileSync(new URL("../../../docs/rules.md", import.meta.url), "utf8");
const config = [...page.matchAll(/^```yaml\n(.*?)^```/gms)].find(([text]) => text.includes("after:"))![1];
const runBy = (name: string) => ({ "preview.example.com/run-by": name });

beforeAll(async () => {
  const environments = await cluster.crd("preview.example.com/v1", "Environment");
  await cluster.namespace("previews");
  await environments.create({ namespace: "previews", name: "live" });
});

function sweep(namespaces: string, flags = "", { kgc } = cluster) {
  const enforce = "--enforce preview-jobs,job-credentials";
  return kgc(`sweep --yes -o json --min-age 0 --allow-no-owners ${enforce} -n ${namespaces} ${flags}`, {
    config,
  });
}

/** No kubelet confirms the end of a Pod that is on a node, so it stays terminating until `stop`. */
async function startJob(namespace: string, environment: string, podLabels = {}) {
  const spec = { restartPolicy: "Never", nodeName: "node", containers: [{ name: "main", image: "none" }] };
  await cluster.request("POST", "/api/v1/nodes", { metadata: { name: "node" } });
  const job = await cluster.create({
    apiVersion: "batch/v1",
    kind: "Job",
    metadata: { namespace, name: environment, labels: runBy(environment) },
    spec: { template: { metadata: { labels: podLabels }, spec } },
  });
  const selector = ["-n", namespace, "-l", `job-name=${environment}`];
  const pods = () => cluster.kubectl(["get", "pods", ...selector, "-o", "name"]);
  await waitFor("the Job's Pod", async () => (await pods()).includes("pod/"));
  async function stop() {
    await cluster.kubectl(["delete", "pods", ...selector, "--force", "--grace-period=0"]);
    await waitFor("the Pod to go", async () => !(await pods()).includes("pod/"));
  }
  return { job, stop };
}

test("credentials wait for the Job's Pod: in a dry run, in the same run and in the next", async () => {
  const namespace = await cluster.namespace();
  const { job, stop } = await startJob(namespace, "pr-41");
  await startJob(namespace, "live");
  const token = await cluster.secret(namespace, "token", { labels: runBy("pr-41") });
  const other = await cluster.secret(namespace, "other", { labels: runBy("pr-40") });
  const waiting = { outcome: "waiting", outcomeMessage: expect.stringContaining(`Pod ${namespace}/pr-41-`) };

  for (const flags of ["--dry-run", "--dry-run=server", ""])
    expect((await sweep(namespace, flags)).finding(token)).toMatchObject(waiting);
  expect([await cluster.exists(job), await cluster.exists(other)]).toEqual([false, false]);
  expect((await sweep(namespace)).finding(token)).toMatchObject(waiting);

  await stop();
  expect((await sweep(namespace)).finding(token)?.outcome).toBe("deleted");
});

test("credentials wait for a terminating Pod that their own rule covers too", async () => {
  const namespace = await cluster.namespace();
  await startJob(namespace, "pr-41", runBy("pr-41"));
  const token = await cluster.secret(namespace, "token", { labels: runBy("pr-41") });
  const wider = config.replace("kinds: [Secret]", "kinds: [Secret, Pod]");
  expect(wider).not.toBe(config);
  const kgc = (line: string) => cluster.kgc(line, { config: wider });

  for (const run of ["first", "second"])
    expect((await sweep(namespace, "", { kgc })).finding(token)?.outcome, run).toBe("waiting");
});

test("credentials wait for a Pod that the scan didn't see", async () => {
  const namespace = await cluster.namespace();
  await startJob(namespace, "pr-41");
  const token = await cluster.secret(namespace, "token", { labels: runBy("pr-41") });
  const proxy = await cluster.proxy();
  let isJobDeleted = false;
  proxy.on(
    "DELETE /jobs/pr-41",
    fault.after(() => (isJobDeleted = true)),
  );
  proxy.on(
    ({ method, path }) => !isJobDeleted && method === "GET" && path.endsWith("/pods"),
    fault.answer(200, { kind: "PodList", apiVersion: "v1", metadata: {}, items: [] }),
  );

  expect((await sweep(namespace, "--dry-run", proxy)).finding(token)?.outcome).toBe("planned");
  expect((await sweep(namespace, "", proxy)).finding(token)?.outcome).toBe("waiting");
});

test("a Pod whose Job is gone holds what its labels name in any namespace, and without labels its own namespace", async () => {
  const [labelled, bare, far] = [
    await cluster.namespace(),
    await cluster.namespace(),
    await cluster.namespace(),
  ];
  await startJob(labelled, "pr-51", runBy("pr-51"));
  await startJob(bare, "pr-52");
  await cluster.secret(far, "of-labelled", { labels: runBy("pr-51") });
  await cluster.secret(labelled, "beside-labelled", { labels: runBy("pr-50") });
  await cluster.secret(bare, "beside-bare", { labels: runBy("pr-50") });
  await cluster.secret(far, "far-from-bare", { labels: runBy("pr-50") });
  await cluster.kubectl(["delete", "job", "pr-51", "-n", labelled]);
  await cluster.kubectl(["delete", "job", "pr-52", "-n", bare]);

  const { report } = await sweep([labelled, bare, far].join(), "--kinds secrets");

  expect(Object.fromEntries(report.findings.map(({ object, outcome }) => [object.name, outcome]))).toEqual({
    "of-labelled": "waiting",
    "beside-labelled": "deleted",
    "beside-bare": "waiting",
    "far-from-bare": "deleted",
  });
});
