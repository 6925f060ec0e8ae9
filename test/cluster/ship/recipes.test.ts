import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { useCluster } from "../../support/index.ts";
import { yamlOf } from "../../unit/ship/files.ts";
import { leakyNamespace, orphanIn } from "./orphans.ts";
import { runGithubJob, runGitlabJob } from "./runner.ts";

const cluster = useCluster();
const configFor = (namespace) => ({ "kgc.yaml": `version: 1\nminAge: 0\nnamespace: ${namespace}\n` });
const exist = (...objects) => Promise.all(objects.map(cluster.exists));

describe("on GitHub", () => {
  const secrets = (kubeconfig = cluster.kubeconfig) => ({
    KUBECONFIG_TEXT: readFileSync(kubeconfig, "utf8"),
  });
  const action = (given) =>
    runGithubJob(
      { env: { KUBECONFIG: cluster.kubeconfig }, steps: [{ id: "kgc", uses: "./kgc", with: given }] },
      {},
    );

  test("apply deletes what the plan showed, and no orphan that came later", async () => {
    const { namespace, orphan, owned } = await leakyNamespace(cluster);
    const { plan, apply } = yamlOf("examples/github/plan-apply.yml").jobs;
    const reader = await cluster.user([{ apiGroups: ["*"], resources: ["*"], verbs: ["get", "list"] }]);
    const run = { files: configFor(namespace), artifacts: new Map() };

    const planned = await runGithubJob(plan, { ...run, secrets: secrets(reader.kubeconfig) });
    expect(planned).toMatchObject({ exitCode: 0, outputs: { due: "1" } });
    expect(planned.summary).toContain(orphan.metadata.name);

    const later = await orphanIn(cluster, namespace);
    expect(await runGithubJob(apply, { ...run, secrets: secrets() })).toMatchObject({ exitCode: 0 });
    expect(await exist(orphan, later, owned)).toEqual([false, true, true]);
  });

  test("the action is a dry run by default, and keeps the report from the runner's commands", async () => {
    const { orphan } = await leakyNamespace(cluster);
    const { steps, log } = await action({});
    expect(JSON.parse(readFileSync(steps.kgc.outputs.report, "utf8")).dryRun).toBe(true);
    expect(log).toMatch(new RegExp(`^::stop-commands::(\\S+)$.*${orphan.metadata.name}.*^::\\1::$`, "ms"));
  });

  test.each([
    [{ summary: "False" }, 0, /^$/],
    [{ summary: "false", args: "--dry-run --config missing.yaml" }, 2, /kgc made no report/],
    [{ summary: "no" }, 2, /kgc made no report/],
  ])("the action with %j exits with %i, and its summary matches %s", async (given, code, text) => {
    expect(await action(given)).toMatchObject({ exitCode: code, summary: expect.stringMatching(text) });
  });

  test("the action groups quoted words, and expands nothing", async () => {
    const { log, exitCode } = await action({ args: "--dry-run\n--config='$(echo a) *'" });
    expect(exitCode).toBe(2);
    expect(log).toContain("$(echo a) *");
  });

  test.each([
    ["no --yes", "--min-age 0"],
    ["a namespace that came out empty", '--yes --min-age 0 --namespace ""'],
    ["a plan that came out empty", '--yes --min-age 0 --plan ""'],
    ["a last value that came out empty", "--yes --min-age 0 --namespace "],
    ["an open quote", '--yes --min-age 0 "'],
  ])("the action deletes nothing with %s, and the summary says that it failed", async (_, args) => {
    const { orphan } = await leakyNamespace(cluster);
    const { exitCode, summary, steps } = await action({ args });
    expect(exitCode).toBe(2);
    expect(steps.kgc.outputs).toEqual({ "exit-code": "2", report: "", due: "" });
    expect(summary).toContain("kgc made no report");
    expect(await cluster.exists(orphan)).toBe(true);
  });
});

describe("on GitLab", () => {
  const pipeline = yamlOf("examples/gitlab/gitlab-ci.yml");

  test("apply deletes what the plan showed, and no orphan that came later", async () => {
    const { namespace, orphan, owned } = await leakyNamespace(cluster);
    const [files, variables] = [configFor(namespace), { KUBECONFIG: cluster.kubeconfig }];
    const plan = await runGitlabJob(pipeline.plan, { files, variables });
    for (const path of pipeline.plan.artifacts.paths) files[path] = plan.read(path);

    const later = await orphanIn(cluster, namespace);
    expect(await runGitlabJob(pipeline.apply, { files, variables })).toMatchObject({ exitCode: 0 });
    expect(await exist(orphan, later, owned)).toEqual([false, true, true]);
  });
});
