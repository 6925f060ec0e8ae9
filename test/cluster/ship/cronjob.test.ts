import { execa } from "execa";
import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { CHART } from "../../../scripts/manifests/render.ts";
import { danglingRef, named, tempDir, tempFile, tool, uniqueName, useCluster } from "../../support/index.ts";
import { lacks } from "../../support/programs.ts";
import { codeBlock, inRepository, objectsIn, textOf } from "../../unit/ship/files.ts";
import { leakyNamespace } from "./orphans.ts";
import { kubelet } from "./pod.ts";

const cluster = useCluster();
const runJob = kubelet(cluster);
const RESTRICTED = objectsIn(textOf("manifests/namespace.yaml"))[0].metadata.labels;
const CONFIG = "version: 1\nminAge: 0\n";

const jobOf = async (namespace) =>
  (await cluster.get(named("batch/v1", "CronJob", "kgc", namespace))).spec.jobTemplate;
const sweep = async (namespace, changeArgs = undefined) =>
  runJob(namespace, await jobOf(namespace), changeArgs);
const forced = (args) => args.map((arg) => (arg === "--dry-run" ? "--yes" : arg));
const apply = (args, input = "") => cluster.kubectl(["apply", "--warnings-as-errors", ...args], input);

/** Pod Security only warns about a CronJob. It is the Pod that it would refuse. */
async function admitPod(namespace, { spec }) {
  const pod = { ...named("v1", "Pod", "trial", namespace), spec: spec.template.spec };
  expect(await apply(["--dry-run=server", "-f-"], JSON.stringify(pod))).toContain("pod/trial created");
}

describe("the plain manifests", () => {
  /** Installs a copy that is edited as the docs say. */
  async function install(variant, { config = CONFIG, printsRoles = false } = {}) {
    const folder = tempDir();
    cpSync(inRepository("manifests"), folder, { recursive: true });
    const kustomization = textOf("manifests/kustomization.yaml")
      .replace("- generated/dry-run.yaml", `- generated/${variant}.yaml`)
      .replace(/newName: .*/, "newName: mine.invalid/kgc");
    const configFile = tempFile("kgc.yaml", config, folder);
    if (printsRoles)
      tempFile(
        "roles.yaml",
        (await cluster.kgc(`rbac --config ${configFile} --name kgc:kgc`)).stdout,
        folder,
      );
    const patches = printsRoles ? "patches:" : "# patches:";
    tempFile("kustomization.yaml", kustomization.replace("# patches:", patches), folder);
    await apply(["-k", folder]);
    await admitPod("kgc", await jobOf("kgc"));
  }

  test("install with no warning, in a namespace that refuses a lax Pod", async () => {
    expect(await apply(["-k", inRepository("manifests")])).toContain("cronjob.batch/kgc");
    const job = await jobOf("kgc");
    await admitPod("kgc", job);
    expect((await sweep("kgc")).exitCode).toBe(0);

    delete job.spec.template.spec.containers[0].securityContext;
    await expect(admitPod("kgc", job)).rejects.toThrow(/violates PodSecurity "restricted/);
  });

  test("report and can't delete, until they are armed", async () => {
    const { orphan, owned } = await leakyNamespace(cluster);
    await install("dry-run");
    expect((await jobOf("kgc")).spec.template.spec.containers[0].image).toMatch(/^mine\.invalid\/kgc:/);
    expect(await sweep("kgc")).toMatchObject({
      exitCode: 0,
      stdout: expect.stringContaining(orphan.metadata.name),
    });
    expect(await sweep("kgc", forced)).toMatchObject({
      exitCode: 1,
      stdout: expect.stringMatching(/forbidden/i),
    });
    expect(await cluster.exists(orphan)).toBe(true);

    await install("armed-without-backups");
    const { exitCode, stderr } = await sweep("kgc");
    expect(exitCode).toBe(0);
    expect([await cluster.exists(orphan), await cluster.exists(owned)]).toEqual([false, true]);
    const log = stderr
      .trimEnd()
      .split("\n")
      .map((line) => JSON.parse(line));
    expect(
      log.filter(({ event, object }) => event === "deletion" && object.uid === orphan.metadata.uid),
    ).toMatchObject([{ rule: "owner-refs", outcome: "deleted" }]);
  });

  test("take the role that kgc rbac printed, with what a grace period needs", async () => {
    const { orphan } = await leakyNamespace(cluster);
    await install("armed-without-backups", { config: `${CONFIG}grace: 1h\n`, printsRoles: true });
    const { rules } = await cluster.get(named("rbac.authorization.k8s.io/v1", "ClusterRole", "kgc:kgc"));
    expect(rules.flatMap(({ resources }) => resources)).not.toContain("*");
    expect((await sweep("kgc")).exitCode).toBe(0);
    expect((await cluster.get(orphan)).metadata.annotations).toHaveProperty(["kgc/orphaned-since"]);
    await cluster.delete(orphan);
  });

  test("save a backup that the documented Job puts back", async () => {
    const { orphan } = await leakyNamespace(cluster);
    await install("armed-with-backups");
    const [run] = readdirSync((await sweep("kgc")).folders.get("/backups"));
    expect(await cluster.exists(orphan)).toBe(false);

    const manifest = codeBlock("docs/running.md", "kind: Job").replace("/backups/RUN", `/backups/${run}`);
    await apply(["-f-"], manifest);
    const job = objectsIn(manifest).find(({ kind }) => kind === "Job");
    await admitPod("kgc", job);
    expect(await runJob("kgc", job)).toMatchObject({ exitCode: 0 });
    expect((await cluster.get(orphan)).data).toEqual(orphan.data);

    expect((await sweep("kgc")).exitCode).toBe(0);
    expect(await cluster.exists(orphan)).toBe(true);
  });
});

describe.skipIf(lacks("helm"))("the chart", () => {
  const planted = [];
  afterEach(async () => {
    for (const orphan of planted.splice(0)) if (await cluster.exists(orphan)) await cluster.delete(orphan);
  });
  async function leak() {
    const leaky = await leakyNamespace(cluster);
    planted.push(leaky.orphan);
    return leaky;
  }

  async function release() {
    const namespace = await cluster.namespace(uniqueName("kgc"), { labels: RESTRICTED });
    const env = { HOME: tempDir(), KUBECONFIG: cluster.kubeconfig };
    async function helm(verb, ...args) {
      const chart = verb === "uninstall" ? [] : [CHART];
      const argv = [verb, "kgc", ...chart, "-n", namespace, ...args];
      const { stdout, stderr } = await execa(await tool("helm"), argv, { env, extendEnv: false });
      expect(stderr).toBe("");
      if (verb !== "uninstall") await admitPod(namespace, await jobOf(namespace));
      return stdout;
    }
    return { namespace, helm };
  }

  test("installs as a dry run, arms in one upgrade, disarms, and uninstalls all but the backups", async () => {
    const { orphan, owned } = await leak();
    const { namespace, helm } = await release();
    expect(await helm("install", "--set=config.minAge=0s,output=json")).toContain("kgc is a dry run");
    const dryRun = await sweep(namespace);
    expect(dryRun.report).toMatchObject({ dryRun: true, complete: true });
    expect(dryRun.finding(orphan).outcome).toBe("planned");
    expect((await sweep(namespace, forced)).finding(orphan).outcome).toBe("blocked");

    expect(await helm("upgrade", "--reuse-values", "--set=armed=true,backup.volume=new")).toContain("ARMED");
    const armed = await sweep(namespace);
    expect([await cluster.exists(orphan), await cluster.exists(owned)]).toEqual([false, true]);
    expect(armed.report.backup).toBe(
      join(armed.folders.get("/backups"), ...readdirSync(armed.folders.get("/backups"))),
    );

    await helm("upgrade", "--reuse-values", "--set=armed=false");
    const later = (await leak()).orphan;
    expect((await sweep(namespace, forced)).finding(later).outcome).toBe("blocked");

    await helm("uninstall");
    const kinds = "cronjobs,configmaps,serviceaccounts,pvc,clusterroles,clusterrolebindings";
    const left = await cluster.kubectl([
      "get",
      kinds,
      "-n",
      namespace,
      "-lapp.kubernetes.io/name=kgc",
      "-oname",
    ]);
    expect(left.split("\n").filter((name) => !name.endsWith("/kgc:kgc"))).toEqual([
      "persistentvolumeclaim/kgc-backups",
    ]);
  });

  test("grants what a grace period needs", async () => {
    const { orphan, namespace: shop } = await leak();
    const { namespace, helm } = await release();
    const values = {
      armed: true,
      backup: { volume: "none" },
      config: { minAge: 0, grace: "1h", namespace: shop },
    };
    await helm("install", "-f", tempFile("values.yaml", stringify(values)));
    expect((await sweep(namespace)).exitCode).toBe(0);
    expect((await cluster.get(orphan)).metadata.annotations).toHaveProperty(["kgc/orphaned-since"]);
  });

  test.each([
    ["cluster-wide", () => ({}), ""],
    ["in one namespace", (namespace) => ({ namespace }), "--service-account other/account"],
    ["with no right to Secrets", () => ({ excludeKinds: ["secrets"] }), "-o json"],
  ])("sweeps %s with no gap under the roles that kgc rbac printed", async (_, scopeOf, flags) => {
    const shop = await cluster.namespace();
    const orphan = await cluster.configMap(shop, "orphan", { ownerReferences: [danglingRef()] });
    const scope = scopeOf(shop);
    const config = tempFile("kgc.yaml", stringify({ version: 1, minAge: 0, ...scope }));
    const roles = tempFile("roles", (await cluster.kgc(`rbac --config ${config} ${flags}`)).stdout);
    const { namespace, helm } = await release();
    await helm("install", `--set-file=configFile=${config},rbac.roles=${roles}`, "--set=output=json");
    expect((await sweep(namespace, forced)).finding(orphan).outcome).toBe("blocked");

    await helm("upgrade", "--reuse-values", "--set=armed=true,backup.volume=new");
    const armed = await sweep(namespace);
    expect(armed.report.gaps).toEqual([]);
    expect(armed.finding(orphan).outcome).toBe("deleted");

    const review = await cluster.create({
      ...named("authorization.k8s.io/v1", "SubjectAccessReview", ""),
      spec: {
        user: `system:serviceaccount:${namespace}:kgc`,
        resourceAttributes: { verb: "list", resource: "secrets", namespace: "default" },
      },
    });
    expect(review.status.allowed).toBe(Object.keys(scope).length === 0);
  });
});
