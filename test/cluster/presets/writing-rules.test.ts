import { readFileSync } from "node:fs";
import { beforeAll, expect, test } from "vitest";
import type { Crd } from "../../../scripts/cluster/crds.ts";
import { kgc, named, ownerRef, tempDir, tempFile, useCluster } from "../../support/index.ts";
import { secretWrittenBy, SWEEP, verdicts } from "./fixtures/shared.ts";

const cluster = useCluster();
const page = readFileSync(new URL("../../../docs/rules.md", import.meta.url), "utf8");
const blocks = (language: string) =>
  [...page.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, "gms"))].map(([, text = ""]) => text);
const configOf = (id: string) => blocks("yaml").find((text) => text.includes(`- id: ${id}\n`))!;
const label = (key: string, value: string) => ({ labels: { [`preview.example.com/${key}`]: value } });
let environments: Crd;

function sweep(namespace: string, id: string, ...more: string[]) {
  const enforced = [id, ...more].join(",");
  return cluster.kgc(`${SWEEP} -n ${namespace} --enforce ${enforced}`, { config: configOf(id) });
}

beforeAll(async () => {
  environments = await cluster.crd("preview.example.com/v1", "Environment");
  await cluster.namespace("previews");
  await environments.create({ namespace: "previews", name: "pr-42", labels: { team: "blue" } });
});

test("the page's commands check, find, explain and fail on the first rule's leak", async () => {
  const namespace = await cluster.namespace("shop");
  await cluster.secret(namespace, "pr-41-db", label("environment", "pr-41"));
  await cluster.secret(namespace, "pr-42-db", label("environment", "pr-42"));
  await environments.create({ namespace, name: "pr-41" });
  const file = tempFile("kgc.yaml", configOf("preview-secrets"));
  const commands = blocks("sh").flatMap((block) => block.trim().split("\n"));

  const results = [];
  for (const command of commands) results.push(await cluster.kgc(command.replace("kgc.yaml", file).slice(4)));

  const [, plan, explanation] = results;
  expect(results.map(({ exitCode }) => exitCode)).toEqual([0, 0, 0, 3]);
  expect(plan?.stdout).toContain("pr-41-db");
  expect(explanation?.stdout).toContain("404");
  expect(verdicts(await sweep(namespace, "preview-secrets"))).toEqual({
    "Secret/pr-41-db": "delete owner-absent",
  });
});

test("the page's cases pass the first rule, with the output shown", async () => {
  const cwd = tempDir();
  tempFile("kgc.yaml", configOf("preview-secrets"), cwd);
  tempFile(
    "cases.yaml",
    blocks("yaml").find((text) => text.includes("kgc/expect"))!,
    cwd,
  );
  const [command = "", ...output] = blocks("console")[0]!.split("\n");

  expect(await kgc(command.replace("$ kgc ", ""), { cwd })).toMatchObject({
    exitCode: 0,
    stdout: output.join("\n"),
  });
});

test("where, keepIf and a lookup keep what must stay", async () => {
  const namespace = await cluster.namespace();
  const metadata = { namespace, ...label("environment", "pr-41") };
  await secretWrittenBy(cluster, "preview-controller", { ...metadata, name: "db" });
  await secretWrittenBy(cluster, "preview-controller", { ...metadata, name: "golden-db" });
  await secretWrittenBy(cluster, "someone-else", { ...metadata, name: "copy" });
  const freeze = await cluster.configMap("previews", "freeze");

  expect((await sweep(namespace, "careful-secrets")).finding("db")?.reason).toBe("keep-if");
  await cluster.delete(freeze);
  expect(verdicts(await sweep(namespace, "careful-secrets"))).toEqual({
    "Secret/db": "delete owner-absent",
    "Secret/golden-db": "protected keep-if",
  });
});

test("claimedBy deletes what no owner names", async () => {
  const namespace = await cluster.namespace();
  await environments.create({ namespace, name: "a" }, { spec: { settings: [{ name: "claimed" }] } });
  await environments.create({ namespace, name: "no-spec" });
  for (const name of ["claimed", "lost"]) await cluster.configMap(namespace, name, label("settings", ""));

  expect(verdicts(await sweep(namespace, "unclaimed-settings"))).toEqual({
    "ConfigMap/lost": "delete unclaimed",
  });
});

test("releasedIf deletes what a settled owner has dropped", async () => {
  const namespace = await cluster.namespace();
  for (const [name, phase] of Object.entries({ ready: "Ready", busy: "Updating" })) {
    const owner = await environments.create(
      { namespace, name },
      { status: { phase, revisions: [`${name}-2`] } },
    );
    const metadata = { ...label("revision-of", name), ownerReferences: [ownerRef(owner)] };
    for (const revision of [1, 2]) await cluster.configMap(namespace, `${name}-${revision}`, metadata);
  }

  expect(verdicts(await sweep(namespace, "old-revisions"))).toEqual({
    "ConfigMap/ready-1": "delete owner-released",
  });
});

test("each keeps a dependent while one of its owners is present", async () => {
  const namespace = await cluster.namespace();
  for (const [name, users] of Object.entries({ used: "pr-41, pr-42", lost: "pr-40,pr-41" }))
    await cluster.configMap(namespace, name, { annotations: { "preview.example.com/used-by": users } });

  expect(verdicts(await sweep(namespace, "shared-caches"))).toEqual({
    "ConfigMap/lost": "delete owner-absent",
  });
});

test("labels and anyNamespace find an owner without its name", async () => {
  const namespace = await cluster.namespace();
  for (const name of ["blue", "red"])
    await cluster.create({
      apiVersion: "v1",
      kind: "ResourceQuota",
      metadata: { namespace, name, ...label("team", name) },
    });

  expect(verdicts(await sweep(namespace, "team-quotas"))).toEqual({
    "ResourceQuota/red": "delete owner-absent",
  });
});

test("after holds the credentials until the Job is gone", async () => {
  const namespace = await cluster.namespace();
  const job = named("batch/v1", "Job", "migrate", namespace);
  await cluster.kubectl(["create", "job", "migrate", "--image=none", "-n", namespace]);
  await cluster.patch(job, { metadata: { ...label("run-by", "pr-41"), finalizers: ["example.com/hold"] } });
  await cluster.secret(namespace, "token", label("run-by", "pr-41"));
  const outcome = async () =>
    (await sweep(namespace, "preview-jobs", "job-credentials")).finding("token")?.outcome;

  expect(await outcome()).toBe("waiting");
  await cluster.patch(job, { metadata: { finalizers: null } });
  expect(await outcome()).toBe("deleted");
});
