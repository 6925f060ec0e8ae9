import { execa } from "execa";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { createServer } from "node:http";
import { beforeAll, describe, expect, onTestFinished, test as anyTest } from "vitest";
import { CHART } from "../../../scripts/manifests/render.ts";
import { named, tempDir, tool, useCluster } from "../../support/index.ts";
import { lacks } from "../../support/programs.ts";
import { RELEASED_CHART } from "../../unit/ship/chart-objects.ts";
import { orphanIn } from "./orphans.ts";
import { kubelet } from "./pod.ts";

const test = anyTest.skipIf(lacks("helm"));
const cluster = useCluster();
const runJob = kubelet(cluster);
const NEW_CLAIM = "--set=backup.volume=new,backup.storageClassName=at-first-use";
const [ARM, DISARM] = ["--set=armed=true", "--set=armed=false"];

beforeAll(() =>
  cluster.create({
    ...named("storage.k8s.io/v1", "StorageClass", "at-first-use"),
    provisioner: "disks.example.com",
    volumeBindingMode: "WaitForFirstConsumer",
  }),
);

async function release() {
  const namespace = await cluster.namespace();
  const env = { HOME: tempDir(), KUBECONFIG: cluster.kubeconfig };
  const helm = async (...args) =>
    (await execa(await tool("helm"), [...args, "-n", namespace], { env, extendEnv: false })).stdout;
  const claim = named("v1", "PersistentVolumeClaim", "kgc-backups", namespace);
  const scope = `--set=config.minAge=0s,config.namespace=${namespace}`;
  return {
    namespace,
    helm,
    claim,
    install: (chart, ...args) => helm("install", "kgc", chart, scope, ...args),
    upgrade: (...args) => helm("upgrade", "kgc", CHART, "--reuse-values", ...args),
    /** As the volume controller does once a Pod is scheduled. */
    bind: () =>
      cluster.kubectl([
        ...["patch", "pvc", "kgc-backups", "-n", namespace],
        ...["--subresource=status", "--type=merge", '--patch={"status":{"phase":"Bound"}}'],
      ]),
    /** A claim in deletion lingers under its finalizer, so its existence alone shows nothing. */
    async claimState() {
      const { uid, deletionTimestamp } = (await cluster.get(claim)).metadata;
      return { uid, deletionTimestamp };
    },
    /** Deletes a new orphan as the CronJob would, and returns the runs that the volume then holds. */
    async sweep(name = "kgc") {
      const orphan = await orphanIn(cluster, namespace);
      const { spec } = await cluster.get(named("batch/v1", "CronJob", name, namespace));
      const { exitCode, stderr, folders } = await runJob(namespace, spec.jobTemplate);
      expect(exitCode, stderr).toBe(0);
      expect(await cluster.exists(orphan)).toBe(false);
      return readdirSync(folders.get("/backups"));
    },
  };
}

describe("the backups' claim", () => {
  test("isn't made for a dry run, so `helm install --wait` ends, as it didn't in the released chart", async () => {
    const released = await release();
    await expect(released.install(RELEASED_CHART, NEW_CLAIM, "--wait", "--timeout=3s")).rejects.toThrow();
    expect((await cluster.get(released.claim)).status.phase).toBe("Pending");
    await released.upgrade("--wait", "--timeout=1m");

    const { install, claim } = await release();
    await install(CHART, NEW_CLAIM, "--wait", "--timeout=1m");
    expect(await cluster.exists(claim)).toBe(false);
  });

  test.each([
    ["this chart", CHART],
    ["the released chart", RELEASED_CHART],
  ])("of %s keeps its backups through each way to disarm, and is adopted again", async (_, chart) => {
    const { install, upgrade, helm, bind, claimState, sweep } = await release();
    await install(chart, NEW_CLAIM, ARM);
    await bind();
    const made = await claimState();
    let runs = await sweep();

    for (const [leave, comeBack] of [
      [() => upgrade(DISARM), () => upgrade(ARM)],
      [() => upgrade(DISARM), () => helm("rollback", "kgc")],
      [() => upgrade(DISARM, "--set=backup.volume="), () => upgrade(ARM, NEW_CLAIM)],
      [() => helm("uninstall", "kgc"), () => install(CHART, NEW_CLAIM, ARM)],
    ]) {
      await leave();
      expect(await claimState()).toEqual(made);
      await comeBack();
      expect(await claimState()).toEqual(made);
      const earlier = runs;
      runs = await sweep();
      expect(runs).toEqual(expect.arrayContaining(earlier));
      expect(runs).toHaveLength(earlier.length + 1);
    }
  });

  test("that the released chart made for a dry run outlives the upgrade, and is adopted on arming", async () => {
    const { install, upgrade, helm, claimState, sweep } = await release();
    await install(RELEASED_CHART, NEW_CLAIM);
    const made = await claimState();
    await upgrade();
    expect(await helm("get", "manifest", "kgc")).not.toContain("PersistentVolumeClaim");
    expect(await claimState()).toEqual(made);
    await upgrade(ARM);
    expect(await claimState()).toEqual(made);
    expect(await sweep()).toHaveLength(1);
  });

  test("outlives a rollback to the dry run that came before it", async () => {
    const { install, upgrade, helm, bind, claimState, sweep } = await release();
    await install(CHART, NEW_CLAIM);
    await upgrade(ARM);
    await bind();
    const made = await claimState();
    await sweep();
    await helm("rollback", "kgc", "1");
    expect(await claimState()).toEqual(made);
    await upgrade(ARM);
    expect(await sweep()).toHaveLength(2);
  });

  test("stays in a disarmed release once it is bound, as a rollback with Helm 3 needs", async () => {
    const { install, upgrade, helm, bind } = await release();
    await install(CHART, NEW_CLAIM, ARM);
    await bind();
    await upgrade(DISARM, "--wait", "--timeout=1m");
    expect(await helm("get", "manifest", "kgc")).toContain("kind: PersistentVolumeClaim");
  });
});

test.each(["--reuse-values", "--reset-then-reuse-values"])(
  "an upgrade from the released chart with %s replaces no object, and labels each",
  async (flag) => {
    const { namespace, install, helm, sweep } = await release();
    async function objects() {
      const kinds = "cronjobs,configmaps,serviceaccounts,pvc,clusterroles,clusterrolebindings";
      const selector = "-lapp.kubernetes.io/name=kgc";
      const { items } = JSON.parse(
        await cluster.kubectl(["get", kinds, "-n", namespace, selector, "-ojson"]),
      );
      return items
        .map(({ metadata }) => metadata)
        .filter(({ annotations }) => annotations["meta.helm.sh/release-namespace"] === namespace);
    }
    await install(RELEASED_CHART, NEW_CLAIM, ARM, "--set=serviceAccount.annotations.team=ops");
    const before = await objects();
    expect(before).toHaveLength(6);

    await helm("upgrade", "kgc", CHART, flag);
    const labels = { "helm.sh/chart": expect.stringMatching(/^kgc-/) };
    expect(await objects()).toMatchObject(before.map(({ name, uid }) => ({ name, uid, labels })));
    expect(await sweep()).toHaveLength(1);
  },
);

test("sweeps under another name, with an account that it didn't make and doesn't remove", async () => {
  const { namespace, install, helm, sweep } = await release();
  const account = await cluster.create(named("v1", "ServiceAccount", "mine", namespace));
  const values = "--set=fullnameOverride=janitor,serviceAccount.create=false,serviceAccount.name=mine";
  await install(CHART, NEW_CLAIM, ARM, values);
  expect(await sweep("janitor")).toHaveLength(1);
  await helm("uninstall", "kgc");
  expect(await cluster.exists(account)).toBe(true);
});

test("an upgrade turns on Events and the notification, with the right and the URL that they need", async () => {
  const { namespace, install, upgrade, sweep } = await release();
  const posts = [];
  const webhook = createServer((request, response) => {
    posts.push(`${request.method} ${request.url}`);
    response.end();
  });
  await once(webhook.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void webhook.close());
  await cluster.secret(namespace, "slack", {}, { url: `http://127.0.0.1:${webhook.address().port}/hook` });

  await install(RELEASED_CHART, NEW_CLAIM, ARM);
  expect(await upgrade("--set=events=true,notify.secretName=slack")).not.toContain("Events");
  await sweep();
  expect(posts).toEqual(["POST /hook"]);
  expect(await cluster.kubectl(["get", "events", "-n", namespace])).toContain("secret/orphan-");
});

test("the notes say so if the user's own roles can't create the Events", async () => {
  const { install } = await release();
  const rules = JSON.stringify([{ apiGroups: ["*"], resources: ["*"], verbs: ["get", "list", "delete"] }]);
  const notes = await install(CHART, NEW_CLAIM, ARM, "--set=events=true", `--set-json=rbac.rules=${rules}`);
  expect(notes).toContain("can't create Events");
});
