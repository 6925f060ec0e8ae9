import { execa } from "execa";
import { readFileSync } from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import { parse, stringify } from "yaml";
import { CHART } from "../../../scripts/manifests/render.ts";
import { startForge } from "../../support/forges.ts";
import { kgc, named, tempDir, tempFile, tool, useCluster } from "../../support/index.ts";
import { lacks } from "../../support/programs.ts";
import { codeBlock } from "../../unit/ship/files.ts";
import { tracked } from "../presets/fixtures/ecosystem.ts";
import { kubelet } from "../ship/pod.ts";
import { isDeleted } from "./stage.ts";

const cluster = useCluster();
const hub = useCluster();
const runJob = kubelet(cluster);
const PAGE = "docs/outside.md";
const ARMED = { armed: true, backup: { volume: "new" } };

async function install(namespace, values, ...flags) {
  const file = tempFile(
    "values.yaml",
    stringify({ ...values, image: { repository: "kgc" }, output: "json" }),
  );
  const env = { HOME: tempDir(), KUBECONFIG: cluster.kubeconfig };
  const args = ["upgrade", "--install", "kgc", CHART, "-n", namespace, "-f", file, ...flags];
  await execa(await tool("helm"), args, { env, extendEnv: false });
  await cluster.rbacSettled();
  const { spec } = await cluster.get(named("batch/v1", "CronJob", "kgc", namespace));
  return () => runJob(namespace, spec.jobTemplate);
}

/** The line that a run's warning offers. */
const pinIn = ({ report }) => parse(/add "(.*?)"/.exec(report.warnings.join())[1]);

test("the page's first config is valid", async () => {
  expect(await kgc("rules check", { config: codeBlock(PAGE, "anchor: main") })).toMatchObject({
    exitCode: 0,
    stderr: "",
  });
});

describe.skipIf(lacks("helm"))("as a CronJob", () => {
  test("previews by pull request are marked, and go after their grace period", async () => {
    const forge = await startForge("github", { token: "from-a-secret" });
    onTestFinished(forge.stop);
    forge.set(41, "merged");
    forge.set(42, "open");
    const [merged, open] = await Promise.all(
      ["41", "42"].map((pull) =>
        cluster.create({
          apiVersion: "v1",
          kind: "Namespace",
          metadata: { name: `pr-${pull}`, labels: { "preview.example.com/pull": pull } },
        }),
      ),
    );
    const namespace = await cluster.namespace();
    await cluster.secret(namespace, "github", {}, { token: "from-a-secret\n" });
    const values = parse(codeBlock(PAGE, "acme/shop"));
    values.config.minAge = "0s";
    values.config.sources.pulls.command.push("--api", forge.api);

    Object.assign(values.config.sources.pulls, pinIn(await (await install(namespace, values))()));
    const sweep = await install(namespace, { ...values, ...ARMED });
    expect((await sweep()).finding(merged).reason).toBe("grace");
    const since = new Date(Date.now() - 2 * 3_600_000).toISOString();
    await cluster.patch(merged, { metadata: { annotations: { "kgc/orphaned-since": since } } });
    await sweep();

    expect([await isDeleted(cluster, merged), await isDeleted(cluster, open)]).toEqual([true, false]);
  });

  test("a spoke reads its hub through a Secret, under the printed roles", async () => {
    const applications = await hub.crd("argoproj.io/v1alpha1", "Application");
    await applications.create(
      { namespace: await hub.namespace("argocd"), name: "shop" },
      { spec: { project: "default", destination: {} } },
    );
    const [namespace, shop] = [await cluster.namespace(), await cluster.namespace()];
    const [owned, orphan] = await Promise.all(
      ["shop", "gone"].map((app) =>
        cluster.configMap(shop, app, tracked(`${app}:/ConfigMap:${shop}/${app}`)),
      ),
    );
    const config = { ...parse(codeBlock(PAGE, "presets: [argo-cd]")), minAge: "0s" };
    config.sources.hub = { ...config.sources.hub, context: undefined, kubeconfig: hub.kubeconfig };
    Object.assign(config.sources.hub, pinIn(await cluster.kgc("sweep --dry-run -o json", { config })));
    config.rules = [{ ...parse((await kgc("rules show argo-cd.applications")).stdout), action: "delete" }];

    const roles = (await cluster.kgc("rbac", { config })).stdout;
    await hub.kubectl(["apply", "-l", "kgc/source=hub", "-f", "-"], roles);
    for (const [, command] of readFileSync(PAGE, "utf8").matchAll(/^ +kubectl --context hub (.*)$/gm))
      await hub.kubectl(command.split(" "));
    await hub.rbacSettled();
    const { kubeconfig } = await hub.actAs("argocd", "kgc-spokes");
    await cluster.secret(namespace, "hub-kubeconfig", {}, { kubeconfig: readFileSync(kubeconfig, "utf8") });
    config.sources.hub.kubeconfig = "/etc/kubeconfigs/hub";
    const { kubeconfigs } = parse(codeBlock("docs/running.md", "secretName: hub-kubeconfig"));
    const sweep = await install(namespace, { ...ARMED, kubeconfigs, config, rbac: { roles } });

    expect((await sweep()).report.gaps).toEqual([]);
    expect([await cluster.exists(orphan), await cluster.exists(owned)]).toEqual([false, true]);
    expect(await cluster.kubectl(["get", "clusterrole", `${namespace}:kgc`, "-oyaml"])).not.toContain(
      "argoproj",
    );
  });
});
