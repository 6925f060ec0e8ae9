import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test as anyTest } from "vitest";
import { stringify } from "yaml";
import { CHART, PLAIN_MANIFESTS } from "../../../scripts/manifests/render.ts";
import { tempDir, tempFile } from "../../support/index.ts";
import { lacks } from "../../support/programs.ts";
import { chartObjects, RELEASED_CHART } from "./chart-objects.ts";
import { yamlOf } from "./files.ts";

const test = anyTest.skipIf(lacks("helm"));
const ARMED = { armed: true, backup: { volume: "new" } };
const { version } = yamlOf("package.json");
const namesOf = ({ objects }) => objects.map(({ kind, metadata }) => `${kind} ${metadata.name}`).sort();

describe("the objects' names", () => {
  test.each(["kgc", "janitor", "my-kgc", "r".repeat(53)])(
    "are as released in the release %s",
    async (release) => {
      expect(namesOf(await chartObjects(ARMED, { release }))).toEqual(
        namesOf(await chartObjects(ARMED, { release, chart: RELEASED_CHART })),
      );
    },
  );

  test("don't follow a parent chart's alias", async () => {
    const chart = tempDir();
    const dependencies = [{ name: "kgc", version, alias: "janitor" }];
    tempFile("Chart.yaml", stringify({ apiVersion: "v2", name: "ops", version, dependencies }), chart);
    cpSync(CHART, join(chart, "charts/kgc"), { recursive: true });
    expect((await chartObjects({}, { release: "ops", chart })).one("CronJob").metadata.name).toBe("ops-kgc");
  });

  test.each([
    [{ nameOverride: "janitor" }, "ops-janitor"],
    [{ nameOverride: "ops" }, "ops"],
    [{ nameOverride: "janitor", fullnameOverride: "sweeper" }, "sweeper"],
    [{ fullnameOverride: "2024" }, "2024"],
    [{ fullnameOverride: `${"s".repeat(51)}-long` }, "s".repeat(51)],
  ])("and each reference to them follow %j", async (values, name) => {
    const rendered = await chartObjects({ ...ARMED, ...values }, { release: "ops" });
    expect(namesOf(rendered)).toEqual([
      `ClusterRole kgc:${name}`,
      `ClusterRoleBinding kgc:${name}`,
      `ConfigMap ${name}`,
      `CronJob ${name}`,
      `PersistentVolumeClaim ${name}-backups`,
      `ServiceAccount ${name}`,
    ]);
    expect(rendered.one("ClusterRoleBinding")).toMatchObject({
      roleRef: { name: `kgc:${name}` },
      subjects: [{ name }],
    });
    expect(rendered.pod.spec).toMatchObject({
      serviceAccountName: name,
      volumes: [{ configMap: { name } }, {}, { persistentVolumeClaim: { claimName: `${name}-backups` } }],
    });
  });
});

describe("the labels", () => {
  const USUAL = {
    "app.kubernetes.io/name": "kgc",
    "app.kubernetes.io/instance": "kgc",
    "app.kubernetes.io/version": version,
    "app.kubernetes.io/managed-by": "Helm",
    "helm.sh/chart": `kgc-${version}`,
  };

  test("are Helm's usual ones on every object, Job and Pod", async () => {
    const { objects, one, pod } = await chartObjects({ ...ARMED, nameOverride: "janitor" });
    for (const { metadata } of [...objects, one("CronJob").spec.jobTemplate, pod])
      expect(metadata.labels).toEqual({ ...USUAL, "app.kubernetes.io/name": "janitor" });
  });

  test("stay legal for a chart version with build metadata", async () => {
    const chart = tempDir();
    cpSync(CHART, chart, { recursive: true });
    const built = { ...yamlOf("manifests/chart/Chart.yaml"), version: `1.0.0+${"a".repeat(52)}.b` };
    tempFile("Chart.yaml", stringify(built), chart);
    const { pod } = await chartObjects({}, { chart });
    expect(pod.metadata.labels["helm.sh/chart"]).toBe(`kgc-1.0.0_${"a".repeat(52)}`);
  });

  test("give way to podLabels, but for the name and the instance", async () => {
    const mine = { "app.kubernetes.io/version": "mine", team: "ops" };
    const { pod } = await chartObjects({ podLabels: { ...mine, "app.kubernetes.io/name": "other" } });
    expect(pod.metadata.labels).toEqual({ ...USUAL, ...mine });
  });

  anyTest("of the plain manifests don't name Helm", () => {
    for (const path of Object.keys(PLAIN_MANIFESTS)) {
      const text = readFileSync(path, "utf8");
      expect(text).toContain("app.kubernetes.io/version");
      expect(text).not.toMatch(/managed-by|helm\.sh\/chart/);
    }
  });
});

describe("the ServiceAccount", () => {
  test.each([
    [{ name: "sweeper" }, "sweeper", "sweeper"],
    [{ create: false, name: "mine" }, undefined, "mine"],
    [{ create: false, name: "default" }, undefined, "default"],
    [{ create: null }, "kgc", "kgc"],
    [null, "kgc", "kgc"],
  ])("under %j is made as %s, and runs and is bound as %s", async (serviceAccount, made, used) => {
    const { one, pod } = await chartObjects({ serviceAccount });
    expect(one("ServiceAccount")?.metadata.name).toBe(made);
    expect(pod.spec.serviceAccountName).toBe(used);
    expect(one("ClusterRoleBinding").subjects).toEqual([
      { kind: "ServiceAccount", name: used, namespace: "kgc" },
    ]);
  });

  test("falls back to `default` only where the chart grants it nothing", async () => {
    const serviceAccount = { create: false };
    const { pod } = await chartObjects({ serviceAccount, rbac: { create: false } });
    expect(pod.spec.serviceAccountName).toBe("default");
    await expect(chartObjects({ serviceAccount })).rejects.toThrow("needs serviceAccount.name");
  });
});

test.each([
  [{ nameOverride: "My Janitor" }, "nameOverride"],
  [{ fullnameOverride: "ops/kgc" }, "fullnameOverride"],
  [{ serviceAccount: { name: "ops/kgc" } }, "serviceAccount"],
  [{ serviceAccount: { create: "false" } }, "create"],
])("refuses %j", async (values, key) => {
  await expect(chartObjects(values)).rejects.toMatchObject({ stderr: expect.stringContaining(key) });
});
