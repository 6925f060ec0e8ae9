import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { beforeAll, describe, expect, test } from "vitest";
import type { Crd } from "../../../scripts/cluster/crds.ts";
import { BLOB_PLACES } from "../../fixtures/adapters/blob-places.ts";
import { filesIn, writeFiles } from "../../fixtures/adapters/files.ts";
import { SNAPSHOT_LOCATION, snapshotOf, standInSubstrate } from "../../fixtures/adapters/substrate.ts";
import { kgc, tempDir, tool, useCluster } from "../../support/index.ts";
import { lacks } from "../../support/programs.ts";
import { changes, DELETED, exportsRule, useTenants, verdicts } from "./tenants.ts";

const ROOT = fileURLToPath(new URL("../../..", import.meta.url));

const cluster = useCluster();
const setUpTenants = useTenants(cluster);

let rclone: string;
beforeAll(async () => {
  if (!lacks("rclone")) rclone = await tool("rclone");
});

test("the example adapter and its rule report, and delete once enforced", async () => {
  const { namespace } = await setUpTenants();
  const folder = tempDir();
  writeFiles(folder, [`${namespace}_live.csv`, `${namespace}_gone.csv`, "README"]);
  const config = readFileSync(`${ROOT}/examples/adapter/kgc.yaml`, "utf8").replace("/srv/exports", folder);
  const sweep = (flags: string) => cluster.kgc(`sweep --yes -o json ${flags}`, { config, cwd: ROOT });

  expect(verdicts(await sweep(""))).toEqual({ [`${namespace}_gone.csv`]: "report not-enforced none" });
  expect(filesIn(folder)).toHaveLength(3);
  await sweep("--enforce tenant-exports");
  expect(filesIn(folder)).toEqual(["README", `${namespace}_live.csv`]);
});

describe.skipIf(lacks("rclone")).each(BLOB_PLACES)("rclone in %s", (_, makePlace) => {
  async function setUp(layout: string, ruleKeys: object = {}) {
    const scene = await setUpTenants();
    const { folder, location, env } = await makePlace(rclone);
    const rule = exportsRule(["kgc", "adapter", "rclone", location, "--layout", layout], {
      finalizer: true,
      ...ruleKeys,
    });
    const sweep = () =>
      cluster.kgc(`sweep --yes -o json -n ${scene.namespace}`, { config: { rules: [rule] }, env });
    return { ...scene, folder, sweep };
  }

  test("a deleted owner's blobs go, and a live owner's stay", async () => {
    const { namespace, tenant, folder, sweep } = await setUp("{namespace}/{tenant}");
    const inside = (paths: string[]) => paths.map((path) => `${namespace}/${path}`);
    const sibling = await tenant("app-2");
    const staying = [...inside(["live/a", "loose-blob", "writing/old"]), "top-blob"];
    writeFiles(folder, [...staying, ...inside(["app/a", "app/deep/b", "app-2/a"])]);
    writeFiles(folder, inside(["writing/new"]), new Date());
    staying.push(...inside(["writing/new"]));

    expect(verdicts(await sweep())).toEqual({
      [`${namespace}/app`]: DELETED,
      [`${namespace}/writing`]: "protected too-young none",
    });
    expect(filesIn(folder)).toEqual([...staying, `${namespace}/app-2/a`].sort());

    await cluster.delete(sibling);
    expect(changes(await sweep())).toEqual({ "app-2": "remove-finalizer done" });
    expect(filesIn(folder)).toEqual(staying.sort());
  });

  test("a retained owner's blobs stay for good, and a stray folder holds up no owner", async () => {
    const keepIf = "owner != null && owner.spec.deletionPolicy == 'Retain'";
    const { namespace, tenant, folder, sweep } = await setUp("{namespace}/{tenant}", { keepIf });
    const staying = [`${namespace}/_temporary/0`, `${namespace}/retained/a`, "_logs/2024/a"];
    writeFiles(folder, [...staying, `${namespace}/${namespace}/a`]);
    for (const [name, deletionPolicy] of Object.entries({ retained: "Retain", [namespace]: "Delete" })) {
      const owner = await tenant(name, { finalizers: ["kgc/exports"] });
      await cluster.delete(await cluster.patch(owner, { spec: { deletionPolicy } }));
    }

    const released = "remove-finalizer done";
    expect(changes(await sweep())).toMatchObject({ retained: released, [namespace]: released });
    expect(verdicts(await sweep())).toMatchObject({ [`${namespace}/retained`]: "protected kept none" });
    expect(filesIn(folder)).toEqual([...staying, `${namespace}/retained/.kgc-keep`].sort());
  });

  test("list can be tried by hand, with no request", async () => {
    const { folder, location, env } = await makePlace(rclone);
    writeFiles(folder, ["acme/a"]);
    const { stdout } = await kgc(["adapter", "rclone", location, "--layout", "{tenant}", "list"], { env });
    expect(JSON.parse(stdout).items).toMatchObject([{ id: "acme", labels: { tenant: "acme" } }]);
  });

  test("prefixes with spaces, quotes, $(…), dots, wildcards or a leading - stay data", async () => {
    const { namespace, folder, sweep } = await setUp("{job}/{namespace}/{tenant}");
    const jobs = [`-rf "it's" $(touch made) ..`, "*", "[a-z]{x,y}"];
    const staying = [...jobs, "other"].map((job) => `${job}/${namespace}/live/a`);
    writeFiles(folder, [...staying, ...jobs.map((job) => `${job}/${namespace}/gone/a`)]);
    staying.push(`young/${namespace}/gone/a`);
    writeFiles(folder, staying.slice(-1), new Date());

    expect((await sweep()).report.summary.outcomes.deleted).toBe(jobs.length);
    expect(filesIn(folder)).toEqual(staying.sort());
  });
});

describe("substrate, against a stand-in kubectl-ate", () => {
  let templates: Crd;
  beforeAll(async () => {
    templates = await cluster.crd("ate.dev/v1alpha1", "ActorTemplate", { status: true });
  });

  async function setUp() {
    const namespace = await cluster.namespace();
    const substrate = standInSubstrate(rclone);
    const env = { ...substrate.env, ATE_KUBECTL: await tool("kubectl") };
    async function template(name: string, goldenActorID?: string) {
      const spec = { pauseImage: "pause@sha256:0", snapshotsConfig: { location: SNAPSHOT_LOCATION } };
      const created = await templates.create({ namespace, name }, { spec });
      return goldenActorID ? cluster.patch(created, { status: { goldenActorID } }, "status") : created;
    }
    const actor = (id: string, templateName: string, fields = {}) =>
      substrate.addActor(id, namespace, templateName, fields);
    const sweep = (flags: string, more = {}) =>
      cluster.kgc(`sweep --yes -o json -n ${namespace} ${flags}`, { env: { ...env, ...more } });
    const writes = () => substrate.calls().filter((call: string) => !call.startsWith("get "));
    return { ...substrate, template, actor, sweep, writes };
  }
  const RUNNING = { status: "STATUS_RUNNING" };
  const FINALIZING = "--enforce substrate --finalize substrate";

  test("waits to be asked, reports under --enable, and under --enforce collects what was orphaned before", async () => {
    const { template, actor, sweep, actors, calls, writes, blobs } = await setUp();
    await template("live", "current");
    await template("starting");
    actor("current", "live");
    actor("superseded", "live");
    actor("unrecorded", "starting");
    actor("orphan", "gone");
    actor("running", "gone-too", RUNNING);
    actor("paused", "gone-too", { status: "STATUS_PAUSED" });
    actor("mine", "gone", { atespace: "users" });

    expect(verdicts(await sweep(""))).toEqual({});
    expect(calls()).toEqual([]);
    expect((await sweep("--enable substrate")).report.summary).toMatchObject({ report: 4, delete: 0 });
    expect(writes()).toEqual([]);
    const result = await sweep("--enforce substrate");

    expect(verdicts(result)).toEqual({
      orphan: DELETED,
      superseded: "delete owner-released deleted",
      running: "delete owner-absent blocked",
      paused: "delete owner-absent blocked",
    });
    expect(result.finding("running")?.outcomeMessage).toContain("--finalize");
    expect(actors().sort()).toEqual(["current", "paused", "running", "unrecorded", "users_mine"]);
    expect(blobs()).toHaveLength(7);
    expect(result.report.changes).toEqual([]);
    expect(result.exitCode).toBe(1);
  });

  test("holds templates, and lets each go whether its actor is suspended, running, gone or never created", async () => {
    const { template, actor, sweep, actors, writes } = await setUp();
    const live = await template("live", "of-live");
    const doomed = [
      await template("suspended", "of-suspended"),
      await template("running", "of-running"),
      await template("gone", "of-gone"),
      await template("never"),
    ];
    actor("of-live", "live", RUNNING);
    actor("of-suspended", "suspended");
    actor("of-running", "running", RUNNING);

    expect(Object.values(changes(await sweep(FINALIZING)))).toEqual(Array(5).fill("add-finalizer done"));
    for (const each of doomed) await cluster.delete(each);
    const result = await sweep(FINALIZING);

    expect(Object.values(changes(result))).toEqual(Array(4).fill("remove-finalizer done"));
    expect(writes().sort()).toEqual([
      "delete actor of-running -a ate-golden",
      "delete actor of-suspended -a ate-golden",
      "suspend actor of-running -a ate-golden",
    ]);
    expect(actors()).toEqual(["of-live"]);
    for (const each of doomed) expect(await cluster.exists(each)).toBe(false);
    expect((await cluster.get(live)).metadata.finalizers).toEqual(["kgc/substrate.golden-actors"]);
    expect(result.exitCode).toBe(0);
  });

  test.skipIf(lacks("rclone"))(
    "reclaims snapshots first, unless another actor names the template",
    async () => {
      const { template, actor, sweep, actors, blobs, remote, failOnce } = await setUp();
      const snapshots = { KGC_SUBSTRATE_SNAPSHOT_REMOTE: remote };
      const finalizers = ["kgc/substrate.golden-actors"];
      for (const each of [await template("alone", "gold"), await template("in-use", "gold-2")]) {
        await cluster.patch(each, { metadata: { finalizers } });
        await cluster.delete(each);
      }
      actor("gold", "alone", RUNNING);
      actor("gold-2", "in-use");
      actor("mine", "in-use", { atespace: "users" });
      failOnce("delete", { code: "Unavailable", description: "connection lost" });

      const first = await sweep(FINALIZING, snapshots);
      expect(changes(first)).toEqual({
        alone: "remove-finalizer waiting",
        "in-use": "remove-finalizer waiting",
      });
      expect(blobs()).toEqual([snapshotOf("gold-2"), snapshotOf("mine")]);
      expect(actors()).toContain("gold");

      const second = await sweep(FINALIZING, snapshots);
      expect(changes(second)).toEqual({
        alone: "remove-finalizer done",
        "in-use": "remove-finalizer waiting",
      });
      expect(second.finding("gold-2")).toMatchObject({
        outcome: "blocked",
        outcomeMessage: expect.stringContaining("users/mine"),
      });
      expect(actors().sort()).toEqual(["gold-2", "users_mine"]);
      expect(blobs()).toEqual([snapshotOf("gold-2"), snapshotOf("mine")]);
    },
  );
});
