import { expect, test } from "vitest";
import { named, tempDir, tempFile, useCluster, waitFor } from "../../support/index.ts";
import { DRY_RUN } from "./fixtures/shared.ts";

// The controllers make the ReplicaSets, whose use of an old generation counts.
const cluster = useCluster({ controllerManager: true });
const RULE = "kustomize.generated";

const deployment = (revisionHistoryLimit: number) => ({
  ...named("apps/v1", "Deployment", "web"),
  spec: {
    replicas: 0,
    revisionHistoryLimit,
    selector: { matchLabels: { app: "web" } },
    template: {
      metadata: { labels: { app: "web" } },
      spec: {
        containers: [
          {
            name: "web",
            image: "none",
            envFrom: [{ configMapRef: { name: "settings" } }, { secretRef: { name: "login" } }],
          },
        ],
      },
    },
  },
});

/** A namespace that kubectl's own kustomize applies to, with this many old ReplicaSets kept. */
async function overlay(history: number) {
  const namespace = await cluster.namespace();
  const folder = tempDir();
  tempFile("web.yaml", JSON.stringify(deployment(history)), folder);
  const versions = new Set<string>();
  return {
    namespace,
    /** Gives the generated names. Nothing ever uses `spare`. */
    async apply(version: string) {
      const generator = (name: string) => ({ name, literals: [`version=${version}`] });
      const kustomization = {
        namespace,
        resources: ["web.yaml"],
        configMapGenerator: [generator("settings"), generator("spare")],
        secretGenerator: [generator("login")],
      };
      tempFile("kustomization.yaml", JSON.stringify(kustomization), folder);
      const applied = await cluster.kubectl(["apply", "-k", folder, "-o", "name"]);
      const nameOf = (stem: string) => new RegExp(`/(${stem}-\\w+)`).exec(applied)![1]!;
      const names = { settings: nameOf("settings"), login: nameOf("login") };
      versions.add(version);
      await waitFor("the rollout", async () => {
        const sets = await cluster.list("apps/v1", "ReplicaSet", { namespace });
        const isCurrent = JSON.stringify(sets).includes(names.settings);
        return isCurrent && sets.length === Math.min(versions.size, history + 1);
      });
      return names;
    },
    async found(flags = "") {
      const { report } = await cluster.kgc(`${DRY_RUN} -n ${namespace} ${flags}`);
      return report.findings.map(({ object }) => object.name).sort();
    },
  };
}

test("a generation that nothing uses is found beside the one in use, and never deleted", async () => {
  const { namespace, apply, found } = await overlay(0);
  const old = await apply("1");
  expect(await found()).toEqual([]);
  const current = await apply("2");

  const run = await cluster.kgc(`sweep --yes --min-age 0 -o json -n ${namespace}`);
  expect(run.report.findings).toHaveLength(2);
  for (const stem of ["settings", "login"] as const) {
    expect(run.finding(old[stem])).toMatchObject({
      rule: RULE,
      decision: "report",
      reason: "advisory",
      outcome: "none",
      owners: [{ name: current[stem], evidence: expect.stringContaining("is used in its place") }],
    });
  }
  const table = await cluster.kgc(`sweep --dry-run --min-age 0 -n ${namespace}`);
  expect(table.stdout).toContain(`ConfigMap ${current.settings} is used in its place`);
  expect((await cluster.kgc(`${DRY_RUN} --enforce kustomize`)).stderr).toContain("is advisory");
});

test("an old ReplicaSet's use keeps its generation", async () => {
  const { apply, found } = await overlay(1);
  const first = await apply("1");
  await apply("2");
  expect(await found()).toEqual([]);
  await apply("3");
  expect(await found()).toEqual([first.login, first.settings]);
});

test("after a rollback the newest generation is the one found", async () => {
  const { apply, found } = await overlay(0);
  await apply("1");
  const undone = await apply("2");
  await apply("1");
  expect(await found()).toEqual([undone.login, undone.settings]);
});

test("a sibling has the same kind, namespace and stem, and a hash of kustomize's alphabet", async () => {
  const { namespace, apply, found } = await overlay(0);
  await apply("1");
  await cluster.secret(namespace, "settings-bbbbbbbbbb");
  for (const name of ["settings-production", "settings-bbbbbbbbb", "settings-old-bbbbbbbbbb", "settings"])
    await cluster.configMap(namespace, name);
  await cluster.configMap(await cluster.namespace(), "settings-bbbbbbbbbb");
  expect(await found()).toEqual([]);

  await cluster.configMap(namespace, "settings-bbbbbbbbbb");
  expect(await found()).toEqual(["settings-bbbbbbbbbb"]);
});

test("where a kind of user can't be listed, nothing is called unused, and a warning says so", async () => {
  const { namespace, apply } = await overlay(1);
  await apply("1");
  await apply("2");
  const { report } = await cluster.kgc(`${DRY_RUN} -n ${namespace} --exclude-kinds replicasets`);
  expect(report.findings).toEqual([]);
  expect(report.warnings).toContainEqual(expect.stringMatching(/kustomize.generated .*replicasets/));
});

test("generations in use cost the same requests in few namespaces and in more, and no Secret is read whole", async () => {
  const proxy = await cluster.proxy();
  const requestsWith = async (more: number) => {
    for (let count = 0; count < more; count++) {
      const { apply } = await overlay(1);
      await apply("1");
      await apply("2");
    }
    proxy.clear();
    await proxy.kgc(`${DRY_RUN} --only kustomize`);
    return proxy.requests.length;
  };
  expect(await requestsWith(4)).toBe(await requestsWith(2));
  const ofSecrets = proxy.sent(/\/secrets/);
  expect(ofSecrets.length).toBeGreaterThan(0);
  for (const { headers } of ofSecrets) expect(headers.accept).toContain("PartialObjectMetadata");
});
