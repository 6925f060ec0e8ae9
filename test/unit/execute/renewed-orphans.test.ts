import { describe, expect, test } from "vitest";
import { sweep } from "../../../src/engine/sweep.ts";
import type { BackupStore } from "../../../src/ports/backup.ts";
import {
  CONFIG_MAP,
  dangling,
  DEPLOYMENT,
  type Fields,
  HOUR,
  MemoryCluster,
  SECOND,
  SECRET,
  type Thing,
} from "../../simulation/memory/index.ts";
import {
  byApp,
  jobOn,
  KEPT,
  OF_WEB,
  type Options,
  ORPHANED,
  ownedBy,
  run,
  withTwin,
} from "../verify/fixtures.ts";

function backupOf(saved: string[]): BackupStore {
  return {
    location: "memory",
    save: async ({ object }) => void saved.push(object.metadata.resourceVersion ?? ""),
  };
}

describe.each([
  ["at its DELETE", undefined],
  ["at its backup", backupOf([])],
])("an orphan that is found changed %s", (_, backup) => {
  async function sweepAfter(change: (cluster: MemoryCluster) => Fields, options: Options = {}) {
    const cluster = new MemoryCluster();
    const orphan = cluster.add(SECRET, "db", OF_WEB);
    const afterPlan = () => cluster.update(orphan, change(cluster));
    const { finding, fate } = await run(cluster, {
      rules: [byApp()],
      afterPlan,
      ...(backup && { backup }),
      ...options,
    });
    return `${fate(orphan)}: ${finding(orphan)?.outcomeMessage ?? ""}`;
  }

  test("goes if it is still due", async () => {
    expect(await sweepAfter(() => ({ annotations: { renewed: "now" } }))).toMatch(/^deleted/);
  });

  test.each<[string, (cluster: MemoryCluster) => Fields, RegExp, Options?]>([
    ["is marked to keep", () => ({ annotations: KEPT.labels }), /no longer due: .*kgc\/keep/],
    [
      "has a live owner",
      (cluster) => ownedBy(cluster.add(CONFIG_MAP, "new")),
      /no longer due: its owner is present/,
    ],
    ["names another absent owner", () => ({ labels: { app: "api" } }), /another owner or rule/],
    ["has one more absent owner", () => ORPHANED, /another owner or rule/],
    ["is no dependent", () => ({ labels: {} }), /no longer due: it is no dependent/],
    ["has the orphan finalizer", () => ({ finalizers: ["orphan"] }), /no longer due: .*orphan/],
    [
      "has left the selector",
      () => ({ labels: { app: "web", tier: "gold" } }),
      /the selector now leaves it out/,
      { scope: { selector: "!tier" } },
    ],
    [
      "meets a keepIf beyond its metadata",
      () => ({ spec: { holder: "me" } }),
      /no longer due: .*keepIf/,
      { rules: [byApp({ keepIf: "has(object.spec.holder)" })] },
    ],
  ])("stays, and says why, if it now %s", async (_, change, why, options) => {
    const ending = await sweepAfter(change, options);
    expect(ending).toMatch(/^skipped/);
    expect(ending).toMatch(why);
  });

  test("stays if its grace mark was taken off", async () => {
    const cluster = new MemoryCluster();
    const orphan = cluster.add(SECRET, "db", ORPHANED);
    await run(cluster, { graceMs: HOUR });
    cluster.clock.advance(2 * HOUR);
    const afterPlan = () => cluster.update(orphan, { annotations: {} });
    const { finding } = await run(cluster, { graceMs: HOUR, afterPlan, ...(backup && { backup }) });
    expect(finding(orphan)?.outcomeMessage).toMatch(/no longer due: its grace period/);
  });
});

describe("an orphan that is renewed all the time", () => {
  /** A far cluster, on which listings are slow. */
  async function sweepRenewed(periodMs: number, options: Options = {}, children = 0) {
    const cluster = new MemoryCluster();
    const orphan = cluster.add(SECRET, "db", ORPHANED);
    for (let index = 0; index < children; index++) cluster.add(CONFIG_MAP, `child-${index}`, ownedBy(orphan));
    let period = Math.floor(cluster.clock.now() / periodMs);
    const intercept: Options["intercept"] = () => {
      const now = Math.floor(cluster.clock.now() / periodMs);
      if (now > period && cluster.current(orphan)) cluster.update(orphan, {});
      period = now;
      return undefined;
    };
    const reader: Options["reader"] = (real) => ({
      list: (...query) => cluster.clock.sleep(1500).then(() => real.list(...query)),
    });
    const result = await run(cluster, { intercept, reader, latency: () => 30, ...options });
    const deletes = result.log.filter(({ verb }) => verb === "delete");
    return { ...result.finding(orphan), deletes, version: deletes.at(-1)?.effect?.before.version };
  }

  test("goes although its guards' reads take longer than a renewal", async () => {
    expect(await sweepRenewed(SECOND)).toMatchObject({ outcome: "deleted" });
  });

  test("goes although its cascade's backup takes longer, and the deleted version is the last one saved", async () => {
    const saved: string[] = [];
    const { outcome, version } = await sweepRenewed(SECOND, { backup: backupOf(saved) }, 200);
    expect(outcome).toBe("deleted");
    expect(saved.at(-1)).toBe(String(version));
  });

  test("is rehearsed in a server dry run", async () => {
    expect(await sweepRenewed(SECOND, { mode: "server-dry-run" })).toMatchObject({ outcome: "planned" });
  });

  test("is given up after eight attempts, if it changes between any two requests", async () => {
    const { outcome, outcomeMessage, deletes } = await sweepRenewed(1);
    expect({ outcome, deletes: deletes.length }).toEqual({ outcome: "skipped", deletes: 8 });
    expect(outcomeMessage).toContain("in each of 8 attempts");
  });
});

test.each([1, 2, 3, 4])(
  "a keep mark that comes just before read %i of a renewed orphan holds it",
  async (nth) => {
    const cluster = new MemoryCluster();
    const orphan = cluster.add(SECRET, "db", ORPHANED);
    let reads = 0;
    const { fate } = await run(cluster, {
      backup: backupOf([]),
      afterPlan: () => cluster.update(orphan, {}),
      intercept: ({ verb, name }) =>
        void (verb === "get" && name === "db" && ++reads === nth && cluster.update(orphan, KEPT)),
    });
    expect(fate(orphan)).toBe("skipped");
  },
);

test("an orphan that is made again between two attempts stays", async () => {
  const cluster = new MemoryCluster();
  const orphan = cluster.add(SECRET, "db", ORPHANED);
  let reads = 0;
  const { finding } = await run(cluster, {
    afterPlan: () => cluster.update(orphan, {}),
    intercept: ({ verb, name }) =>
      void (verb === "get" && name === "db" && ++reads === 2 && cluster.add(SECRET, "db", ORPHANED)),
  });
  expect(finding(orphan)?.outcomeMessage).toContain("recreated");
  expect(cluster.find(SECRET, "default", "db")).toBeDefined();
});

test("a changed orphan stays if it can't be read under its second kind, whose rules may keep it", async () => {
  const cluster = new MemoryCluster();
  const orphan = cluster.add(SECRET, "db", ORPHANED);
  const { fate } = await run(cluster, {
    ...withTwin(SECRET),
    afterPlan: () => cluster.update(orphan, {}),
    intercept: ({ verb, kind }) => (verb === "get" && kind?.kind === "Twin" ? "forbidden" : undefined),
  });
  expect(fate(orphan)).toBe("waiting");
});

describe("an orphan that changes while the question stands", () => {
  test.each<[string, (cluster: MemoryCluster, orphan: Thing) => unknown, string]>([
    ["is only renewed", (cluster, orphan) => cluster.update(orphan, {}), "deleted"],
    [
      "has another absent owner",
      (cluster, orphan) => cluster.update(orphan, { owners: [dangling(DEPLOYMENT, "other")] }),
      "skipped",
    ],
    [
      "is renewed and has a child",
      (cluster, orphan) => [cluster.update(orphan, {}), cluster.add(CONFIG_MAP, "child", ownedBy(orphan))],
      "skipped",
    ],
  ])("and %s ends as promised", async (_, change, outcome) => {
    const cluster = new MemoryCluster();
    const orphan = cluster.add(SECRET, "db", ORPHANED);
    const { job, writers } = jobOn(cluster, {});
    const confirm = async () => (change(cluster, orphan), true);
    expect((await sweep(job, { writers, confirm })).findings).toMatchObject([{ outcome }]);
  });
});
