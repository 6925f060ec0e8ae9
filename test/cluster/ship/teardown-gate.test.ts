import { execa } from "execa";
import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { describe, expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { fault, named, tempDir, tempFile, tool, uniqueName, useCluster } from "../../support/index.ts";
import { lacks } from "../../support/programs.ts";
import { xmlElements } from "../../unit/report/parsers.ts";
import { textOf } from "../../unit/ship/files.ts";
import { leakyNamespace, orphanIn } from "./orphans.ts";
import { runGithubJob, runGitlabJob } from "./runner.ts";

const cluster = useCluster();

/** With less patience for a leak that will stay. */
const impatient = (text) => text.replace("--wait 2m", "--wait 1s");

/** Runs a recipe, with `e2e` in place of its tests. `report` is what the CI system would show. */
async function onGithub(NAMESPACE, e2e, { edit = impatient, kubeconfig = cluster.kubeconfig } = {}) {
  const job = parse(edit(textOf("examples/github/leak-check.yml"))).jobs.test;
  const { exitCode, summary, log } = await runGithubJob(
    { ...job, env: { NAMESPACE } },
    { secrets: { KUBECONFIG_TEXT: readFileSync(kubeconfig, "utf8") }, standIns: { "./e2e.sh": e2e } },
  );
  return { exitCode, report: summary, log };
}

async function onGitlab(NAMESPACE, e2e, { edit = impatient, kubeconfig = cluster.kubeconfig } = {}) {
  const pipeline = parse(edit(textOf("examples/gitlab/gitlab-ci.yml")));
  const [variables, files] = [{ KUBECONFIG: kubeconfig, NAMESPACE }, {}];
  const { baseline, "leak-check": gate } = pipeline;
  expect([baseline, pipeline.e2e, gate].map(({ stage }) => pipeline.stages.indexOf(stage))).toEqual([
    0, 1, 2,
  ]);

  const saved = await runGitlabJob(baseline, { variables });
  expect(saved.exitCode, saved.stderr).toBe(0);
  for (const path of baseline.artifacts.paths) files[path] = saved.read(path);
  await e2e();
  const { exitCode, stderr, read } = await runGitlabJob(gate, { variables, files });
  return { exitCode, report: read(gate.artifacts.reports.junit), log: stderr };
}

/** Installs a release, and tears it down by deleting its record alone. */
async function leakRelease(namespace) {
  const chart = dirname(
    tempFile("Chart.yaml", stringify({ apiVersion: "v2", name: "shop", version: "1.0.0" })),
  );
  tempFile("templates/settings.yaml", stringify(named("v1", "ConfigMap", "shop-settings")), chart);
  const env = { HOME: tempDir(), KUBECONFIG: cluster.kubeconfig };
  await execa(await tool("helm"), ["install", "shop", chart, "-n", namespace], { env, extendEnv: false });
  await cluster.delete(named("v1", "Secret", "sh.helm.release.v1.shop.v1", namespace));
}

describe.each([
  ["GitHub", onGithub],
  ["GitLab", onGitlab],
])("the gate on %s", (_, run) => {
  test("passes an old orphan, and fails a new one, however young", async () => {
    const { namespace, orphan: old } = await leakyNamespace(cluster);
    expect(await run(namespace, () => undefined)).toMatchObject({ exitCode: 0 });

    let leaked;
    const { exitCode, report } = await run(
      namespace,
      async () => (leaked = await orphanIn(cluster, namespace)),
    );
    expect(exitCode).toBe(3);
    expect(report).toContain(leaked.metadata.name);
    expect([await cluster.exists(old), await cluster.exists(leaked)]).toEqual([true, true]);
  });

  test.skipIf(lacks("helm"))(
    "fails a teardown that leaks a Helm release, as only `advisory` can",
    async () => {
      const [namespace, other] = [await cluster.namespace(), await cluster.namespace()];
      const { exitCode, report } = await run(namespace, () => leakRelease(namespace));
      expect(exitCode).toBe(3);
      expect(report).toContain("shop-settings");

      const edit = (text) => impatient(text).replace("orphans,advisory", "orphans");
      expect(await run(other, () => leakRelease(other), { edit })).toMatchObject({ exitCode: 0 });
    },
  );

  test("judges a namespace that only the tests make", async () => {
    const [clean, leaky] = [uniqueName("e2e"), uniqueName("e2e")];
    expect(await run(clean, () => cluster.namespace(clean))).toMatchObject({ exitCode: 0 });
    expect(await run(leaky, () => leakyNamespace(cluster, leaky))).toMatchObject({ exitCode: 3 });
  });

  test("waits for a teardown that is still under way", async () => {
    const [namespace, proxy] = [await cluster.namespace(), await cluster.proxy()];
    async function e2e() {
      const orphan = await orphanIn(cluster, namespace);
      const finishTeardown = fault.before(() => cluster.delete(orphan));
      proxy.on(`GET /namespaces/${namespace}/secrets`, finishTeardown, { skip: 1, times: 1 });
    }
    const { exitCode, log, report } = await run(namespace, e2e, {
      edit: (text) => text,
      kubeconfig: proxy.kubeconfig,
    });
    expect(exitCode).toBe(0);
    expect(log).toContain("--fail-on orphans still holds");
    expect(report).toContain("No orphans found");
  });
});

test("GitHub's job summary names the new leak, and not the old one", async () => {
  const { namespace, orphan: old } = await leakyNamespace(cluster);
  const { report } = await onGithub(namespace, () => orphanIn(cluster, namespace));
  expect(report.match(/orphan-\w+/g)).toHaveLength(1);
  expect(report).not.toContain(old.metadata.name);
});

test("GitLab shows the new leak as a failed test, and not the old one", async () => {
  const { namespace } = await leakyNamespace(cluster);
  const failuresAfter = async (e2e) =>
    xmlElements((await onGitlab(namespace, e2e)).report)[0].attributes.failures;
  expect(await failuresAfter(() => undefined)).toBe("0");
  expect(await failuresAfter(() => orphanIn(cluster, namespace))).toBe("1");
});
