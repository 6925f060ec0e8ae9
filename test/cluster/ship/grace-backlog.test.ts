import { execa } from "execa";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import pMap from "p-map";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { CHART } from "../../../scripts/manifests/render.ts";
import { named, ownerRef, tempDir, tempFile, tool, uniqueName, useCluster } from "../../support/index.ts";
import { lacks } from "../../support/programs.ts";
import { codeBlock } from "../../unit/ship/files.ts";
import { kubelet } from "./pod.ts";

const cluster = useCluster({ controllerManager: true });
const runJob = kubelet(cluster);

// Kubernetes' own collector knows nothing of this link, and so leaves these orphans to kgc.
const RULE = {
  id: "tenants",
  action: "delete",
  dependents: { kinds: ["Secret"], selector: "tenant" },
  owner: { kind: "ConfigMap", name: { label: "tenant" } },
};
const CONFIG = { version: 1, minAge: 0, grace: "1h", rules: [RULE] };
const secretOf = (tenant, namespace) => cluster.secret(namespace, uniqueName("db"), { labels: { tenant } });

function gaugesIn(file) {
  const samples = readFileSync(file, "utf8").matchAll(/^(kgc_.*) (\S+)$/gm);
  return Object.fromEntries([...samples].map(([, series, value]) => [series, Number(value)]));
}

test.skipIf(lacks("helm"))("the documented CronJob shows a backlog that its limit will refuse", async () => {
  const shop = await cluster.namespace();
  await cluster.configMap(shop, "stays");
  await secretOf("stays", shop);
  const orphans = await pMap(Array(120), () => secretOf("left", shop), { concurrency: 8 });
  const config = tempFile("kgc.yaml", stringify(CONFIG));
  const roles = tempFile("roles.yaml", (await cluster.kgc(`rbac --config ${config}`)).stdout);
  const helm = async (verb, ...args) =>
    execa(await tool("helm"), [verb, "kgc", CHART, "-n", "kgc", ...args], {
      env: { HOME: tempDir(), KUBECONFIG: cluster.kubeconfig },
      extendEnv: false,
    });
  async function run() {
    const { jobTemplate } = (await cluster.get(named("batch/v1", "CronJob", "kgc", "kgc"))).spec;
    const withMetrics = (args) => [...args, "--metrics-file=/tmp/kgc.prom"];
    const { exitCode, stdout, folders } = await runJob("kgc", jobTemplate, withMetrics);
    return { exitCode, stdout, gauges: gaugesIn(join(folders.get("/tmp"), "kgc.prom")) };
  }
  const backlog = {
    kgc_orphans_in_grace: 120,
    'kgc_limit_exceeded_after_grace{limit="max-deletes"}': 1,
    'kgc_limit_exceeded_after_grace{limit="max-cascade"}': 0,
    'kgc_limit_exceeded{limit="max-deletes"}': 0,
    'kgc_findings{decision="delete"}': 0,
    'kgc_findings{decision="protected"}': 120,
  };

  await helm("install", "--create-namespace", `--set-file=configFile=${config},rbac.roles=${roles}`);
  const dryRun = await run();
  expect(dryRun).toMatchObject({ exitCode: 0, gauges: backlog });
  expect(dryRun.stdout).toContain(codeBlock("docs/running.md", "nothing is due yet").trim());
  expect(dryRun.stdout).toContain("over --max-deletes 100");
  expect(dryRun.stdout).not.toContain("Nothing to delete");

  await helm("upgrade", "--reuse-values", "--set=armed=true,backup.volume=none");
  expect(await run()).toMatchObject({ exitCode: 0, gauges: backlog });
  for (const orphan of orphans)
    expect((await cluster.get(orphan)).metadata.annotations).toHaveProperty(["kgc/orphaned-since"]);

  const drain = codeBlock("docs/running.md", "--grace 0")
    .trim()
    .replace("kgc sweep", "sweep --yes -o json")
    .replace("kgc.yaml", config)
    .replace("~/kgc-backups", tempDir());
  expect((await cluster.kgc(drain)).report.summary.outcomes.deleted).toBe(120);
  expect(await run()).toMatchObject({
    exitCode: 0,
    gauges: { kgc_orphans_in_grace: 0, 'kgc_limit_exceeded_after_grace{limit="max-deletes"}': 0 },
  });
});

test.each([
  ["--max-deletes 2 --max-cascade 2", 0, 0],
  ["--max-deletes 1 --max-cascade 2", 1, 0],
  ["--max-deletes 2 --max-cascade 1", 0, 1],
  ["--max-deletes 1 --max-cascade 1", 1, 1],
])(
  "two orphans in grace, each with a child, set each limit's own gauge under %s",
  async (limits, deletes, cascade) => {
    const namespace = await cluster.namespace();
    for (const name of ["a", "b"]) {
      const orphan = await secretOf("left", namespace);
      await cluster.secret(namespace, name, { ownerReferences: [ownerRef(orphan)] });
    }
    const file = join(tempDir(), "kgc.prom");
    const { stdout } = await cluster.kgc(`sweep --dry-run -n ${namespace} ${limits} --metrics-file ${file}`, {
      config: CONFIG,
    });
    expect(gaugesIn(file)).toMatchObject({
      kgc_orphans_in_grace: 2,
      'kgc_limit_exceeded_after_grace{limit="max-deletes"}': deletes,
      'kgc_limit_exceeded_after_grace{limit="max-cascade"}': cascade,
    });
    expect(stdout.includes("That is over the limit")).toBe(deletes + cascade > 0);
  },
);
