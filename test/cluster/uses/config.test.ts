import { beforeAll, describe, expect, test } from "vitest";
import { fault, useCluster } from "../../support/index.ts";
import { DELETED, held, PLANNED, SKIPPED, SWEEP, verdicts } from "../sweep/fixtures.ts";
import { leaked, mounting, podSpec, stage } from "./stage.ts";

const cluster = useCluster({ controllerManager: true });
const IN_USE = held("in-use");
const PIPELINE = "Pipeline.ci.example.com";
let pipelines;

beforeAll(async () => {
  pipelines = await cluster.crd("ci.example.com/v1", "Pipeline");
});

describe("the config's uses", () => {
  test("add a field, a namespace and a PodSpec", async () => {
    const [here, there] = [await stage(cluster), await stage(cluster)];
    for (const name of ["token", "far", "mounted", "unused"]) await here.secret(name, leaked());
    await pipelines.create(
      { namespace: here.namespace, name: "near" },
      { spec: { secrets: ["token"], runner: podSpec(mounting("mounted")) } },
    );
    await pipelines.create(
      { namespace: there.namespace, name: "far" },
      { spec: { secrets: ["unused"], ref: { name: "far", in: here.namespace } } },
    );
    const uses = [
      { by: PIPELINE, kind: "Secret", names: { field: "spec.secrets" } },
      {
        by: "pipelines",
        kind: "secrets",
        names: { field: "spec.ref.name" },
        namespace: { field: "spec.ref.in" },
      },
      { by: PIPELINE, podSpec: "spec.runner" },
    ];

    const result = await here.sweep("", { uses });

    expect(verdicts(result)).toEqual({ token: IN_USE, far: IN_USE, mounted: IN_USE, unused: DELETED });
    expect(result.finding("mounted")?.usedBy?.[0]?.field).toBe("spec.runner.volumes[*].secret.secretName");
  });

  test.each([
    ["a misspelt kind of user", { by: "Pipelin.ci.example.com" }],
    ["a misspelt used kind", { kind: "Secert" }],
  ])("still keep with %s, and warn", async (_, slip) => {
    const { namespace, secret, dryRun } = await stage(cluster);
    for (const name of ["token", "unused"]) await secret(name, leaked());
    await pipelines.create({ namespace, name: "build" }, { spec: { secret: "token" } });

    const result = await dryRun("", {
      uses: [{ by: PIPELINE, kind: "Secret", names: { field: "spec.secret" }, ...slip }],
    });

    expect(verdicts(result)).toEqual({ token: IN_USE, unused: PLANNED });
    expect(result.report.warnings).toEqual([expect.stringMatching(/uses\[0\].*It is taken for/)]);
  });

  test.each([
    [
      "a field that the schema rules out",
      { by: "Pod", names: { field: "spec.hostnme" } },
      'Did you mean "hostname"',
    ],
    [
      "a PodSpec that the schema rules out",
      { by: "Pod", kind: undefined, podSpec: "spce" },
      'Did you mean "spec"',
    ],
    ["a field that is no name", { by: "Pod", names: { field: "spec.containers" } }, "is no name"],
    ["CEL that fails", { by: "Pod", names: { cel: "object.spec.hostname" } }, "CEL failed"],
  ])("hold all that a user could mean with %s", async (_, use, cause) => {
    const { secret, pod, dryRun } = await stage(cluster);
    await secret("token", leaked());
    await pod("web", {});

    const result = await dryRun("", { uses: [{ kind: "Secret", ...use }] });

    expect(verdicts(result)).toEqual({ token: IN_USE });
    expect(result.finding("token")?.message).toContain(cause);
  });
});

describe("due orphans that only use one another", () => {
  const config = { uses: [{ by: "ConfigMap", kind: "ConfigMap", names: { annotation: "needs" } }] };
  async function ring() {
    const staged = await stage(cluster);
    for (const [name, needs] of ["ab", "bc", "ca"])
      await staged.configMap(name!, { ...leaked(), annotations: { needs } });
    return { ...staged, proxy: await cluster.proxy() };
  }
  const usingB = { volumes: [{ name: "config", configMap: { name: "b" } }] };

  test("go together", async () => {
    const { sweep } = await ring();
    expect(verdicts(await sweep("", config))).toEqual({ a: DELETED, b: DELETED, c: DELETED });
  });

  test("all stay if one has a user that stays", async () => {
    const { sweep, pod } = await ring();
    await pod("web", usingB);
    expect(verdicts(await sweep("", config))).toEqual({ a: IN_USE, b: IN_USE, c: IN_USE });
  });

  test("all stay if one gets a user after the scan", async () => {
    const { namespace, pod, proxy } = await ring();
    const arrival = proxy.on(
      new RegExp(`^GET .*/namespaces/${namespace}/deployments/`),
      fault.after(() => pod("late", usingB)),
      { times: 1 },
    );
    expect(verdicts(await proxy.kgc(`${SWEEP} -n ${namespace}`, { config }))).toEqual({
      a: SKIPPED,
      b: SKIPPED,
      c: SKIPPED,
    });
    expect(arrival.hits).toBe(1);
  });

  test("all stay if the first DELETE is denied", async () => {
    const { namespace, proxy } = await ring();
    proxy.on("DELETE /configmaps/a", fault.answer(403));
    expect(verdicts(await proxy.kgc(`${SWEEP} -n ${namespace}`, { config }))).toEqual({
      a: "delete owner-absent blocked",
      b: SKIPPED,
      c: SKIPPED,
    });
  });
});
