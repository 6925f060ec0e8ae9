import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { fault, useCluster } from "../../support/index.ts";
import { xmlElements } from "../../unit/report/parsers.ts";
import { textOf, yamlOf } from "../../unit/ship/files.ts";
import { parse } from "yaml";
import { leakyNamespace, orphanIn } from "./orphans.ts";
import { runGithubJob, runGitlabJob } from "./runner.ts";

const cluster = useCluster();
const configFor = (namespace) => ({ "kgc.yaml": `version: 1\nminAge: 0\nnamespace: ${namespace}\n` });
const exist = (...objects) => Promise.all(objects.map(cluster.exists));

/** An example, with less patience for a leak that will stay. */
const impatient = (path) => parse(textOf(path).replace("--wait 2m", "--wait 1s"));

describe("on GitHub", () => {
  const secrets = (kubeconfig = cluster.kubeconfig) => ({
    KUBECONFIG_TEXT: readFileSync(kubeconfig, "utf8"),
  });
  const leakCheck = ({ jobs }, NAMESPACE, kubeconfig = undefined) =>
    runGithubJob(
      { ...jobs.test, env: { NAMESPACE } },
      { secrets: secrets(kubeconfig), files: { "e2e.sh": "#!/bin/sh\n" } },
    );
  const action = (given) =>
    runGithubJob(
      { env: { KUBECONFIG: cluster.kubeconfig }, steps: [{ id: "kgc", uses: "./kgc", with: given }] },
      {},
    );

  test("a leak fails the pipeline, however young, and is in the job summary", async () => {
    const { namespace, orphan } = await leakyNamespace(cluster);
    const { exitCode, summary } = await leakCheck(impatient("examples/github/leak-check.yml"), namespace);
    expect(exitCode).toBe(3);
    expect(summary).toContain(orphan.metadata.name);
    expect(await cluster.exists(orphan)).toBe(true);
  });

  test("a teardown that is still under way is waited for", async () => {
    const { namespace, orphan } = await leakyNamespace(cluster);
    const proxy = await cluster.proxy();
    const finishTeardown = fault.before(() => cluster.delete(orphan));
    proxy.on(`GET /namespaces/${namespace}/secrets`, finishTeardown, { skip: 1, times: 1 });
    const { exitCode, summary, log } = await leakCheck(
      yamlOf("examples/github/leak-check.yml"),
      namespace,
      proxy.kubeconfig,
    );
    expect(exitCode).toBe(0);
    expect(log).toContain("--fail-on orphans still holds");
    expect(summary).toContain("No orphans found");
  });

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
  const pipeline = impatient("examples/gitlab/gitlab-ci.yml");

  test("a leak fails the pipeline as a failed test, and a clean teardown passes", async () => {
    const { namespace, orphan } = await leakyNamespace(cluster);
    const job = pipeline["leak-check"];
    async function check() {
      const { exitCode, read } = await runGitlabJob(job, {
        variables: { KUBECONFIG: cluster.kubeconfig, NAMESPACE: namespace },
      });
      const { failures } = xmlElements(read(job.artifacts.reports.junit))[0].attributes;
      return { exitCode, failures };
    }
    expect(await check()).toEqual({ exitCode: 3, failures: "1" });
    await cluster.delete(orphan);
    expect(await check()).toEqual({ exitCode: 0, failures: "0" });
  });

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
