import { beforeAll, expect, test } from "vitest";
import { danglingRef, kgc, named, ownerRef, tempDir, useCluster } from "../../support/index.ts";

const cluster = useCluster();

const SWEEP = "sweep --dry-run --min-age 0 --only owner-refs -o json";
const spec = { containers: ["app", "sidecar"].map((name) => ({ name, image: "web" })) };
const decisions = ({ report }) =>
  Object.fromEntries(report.findings.map(({ object, decision }) => [object.name, decision]));

beforeAll(async () => {
  for (const namespace of ["shop", "lab"]) {
    await cluster.namespace(namespace);
    await cluster.create(named("v1", "ServiceAccount", "default", namespace));
  }
  const labels = { app: "web" };
  const set = await cluster.create({
    ...named("apps/v1", "ReplicaSet", "web", "shop"),
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
  });
  for (const [namespace, name, owner] of [
    ["shop", "healthy", ownerRef(set)],
    ["lab", "dangling", danglingRef("apps/v1", "ReplicaSet", "old")],
    ["lab", "of-a-job", danglingRef("batch/v1", "Job", "never-dumped")],
  ]) {
    await cluster.create({
      apiVersion: "v1",
      kind: "Pod",
      metadata: { namespace, name, ownerReferences: [owner] },
      spec,
    });
  }
});

test.each(["json", "yaml"])("kubectl cluster-info dump -o %s is judged as it is", async (format) => {
  const command = ["cluster-info", "dump", "--namespaces", "shop,lab", "-o", format];
  const input = await cluster.kubectl(command);
  const folder = tempDir();
  await cluster.kubectl([...command, "--output-directory", folder]);

  expect(input).toContain("==== START logs");
  for (const result of [await kgc(`${SWEEP} --from -`, { input }), await kgc(`${SWEEP} --from ${folder}`)]) {
    expect(decisions(result)).toEqual({ dangling: "delete", "of-a-job": "unknown" });
    expect(result.report.warnings.join()).toContain("This is a cluster-info dump");
  }
});

test("a rule reads managedFields from a dump that has them, and a dump without them gets a warning", async () => {
  await cluster.kubectl(["create", "secret", "generic", "made", "-n", "shop", "--from-literal=a=b"]);
  const where =
    "object.metadata.?managedFields.orValue([]).exists(f, f.manager == 'kubectl-create' && 'f:data' in f.fieldsV1)";
  const rule = { id: "made", dependents: { kinds: ["Secret"], where }, owner: { kind: "Pod", name: "gone" } };
  const judge = async (kinds, ...flags) => {
    const input = await cluster.kubectl(["get", kinds, "-A", "-o", "json", ...flags]);
    const config = { rules: [rule] };
    const result = await kgc("sweep --dry-run --min-age 0 --only made -o json --from -", { config, input });
    const warnings = result.report.warnings.filter((warning) => warning.includes("managedFields"));
    return { found: Object.keys(decisions(result)), warnings };
  };

  expect(await judge("secrets,pods", "--show-managed-fields")).toEqual({ found: ["made"], warnings: [] });
  expect(await judge("secrets,pods")).toEqual({
    found: [],
    warnings: [expect.stringMatching(/managedFields of secrets, so made may.*--show-managed-fields/)],
  });
  expect(await judge("pods")).toEqual({ found: [], warnings: [] });
});
