import { describe, expect, test } from "vitest";
import { sweep } from "../../../src/engine/sweep.ts";
import { explain } from "../../../src/engine/views/explain.ts";
import type { Report } from "../../../src/model/report.ts";
import { stateLabel } from "../../../src/report/status.ts";
import { verdictOf } from "../../../src/report/verdict.ts";
import {
  CONFIG_MAP,
  DAY,
  DEPLOYMENT,
  type Fault,
  type Fields,
  HOUR,
  ITEM,
  MemoryCluster,
  PVC,
  SECRET,
} from "../../simulation/memory/index.ts";
import {
  byApp,
  exportsByApp,
  jobOn,
  OF_WEB,
  type Options,
  ORPHANED,
  ownedBy,
  run,
} from "../verify/fixtures.ts";
import { CLAIMS_ALLOWED, deletesIn, IN_USE, mounting } from "../verify/use-fixtures.ts";

const aged = (cluster: MemoryCluster, days: number): Fields => ({
  createdAt: cluster.clock.now() - days * DAY,
});

/** The oldest comes first in `children`, and last in the report. Its name is its age in days. */
function backlog(...children: number[]) {
  const cluster = new MemoryCluster({ collects: true });
  const orphans = children.map((count, index) => {
    const days = children.length - index;
    const orphan = cluster.add(SECRET, `${days}d`, { ...ORPHANED, ...aged(cluster, days) });
    for (let child = 0; child < count; child++) cluster.add(CONFIG_MAP, `${days}d-${child}`, ownedBy(orphan));
    return orphan;
  });
  return { cluster, orphans };
}

const namesOf = ({ findings }: Report, ...outcomes: string[]): string[] =>
  findings.filter(({ outcome }) => outcomes.includes(outcome)).map(({ object }) => object.name);

/** What each run deletes, until one deletes nothing. */
async function drain(cluster: MemoryCluster, options: Options): Promise<string[][]> {
  const dry = await run(cluster, { ...options, mode: "dry-run" });
  const deleted = namesOf((await run(cluster, options)).report, "deleted");
  if (options.intercept === undefined) expect(namesOf(dry.report, "planned")).toEqual(deleted);
  return deleted.length === 0 ? [] : [deleted, ...(await drain(cluster, options))];
}

describe("a batch", () => {
  test("takes the oldest, as its dry run says", async () => {
    expect(await drain(backlog(0, 0, 0, 0, 0).cluster, { batch: 2 })).toEqual([
      ["4d", "5d"],
      ["2d", "3d"],
      ["1d"],
    ]);
  });

  test.each([0, 1])("of %i leaves the rest due and waiting", async (batch) => {
    const { cluster, orphans } = backlog(0, 0);
    const { finding, requests } = await run(cluster, { batch });
    expect(deletesIn(requests)).toHaveLength(batch);
    expect(finding(orphans[1]!)).toMatchObject({
      decision: "delete",
      outcome: "waiting",
      outcomeMessage: expect.stringContaining(`--batch allows ${batch} deletion`),
    });
  });

  test("takes an item with no time last", async () => {
    const cluster = new MemoryCluster();
    cluster.add(ITEM, "a", { ...OF_WEB, createdAt: NaN });
    cluster.add(ITEM, "b", OF_WEB);
    expect(await drain(cluster, { batch: 1, rules: [exportsByApp({ minAge: 0 })] })).toEqual([["b"], ["a"]]);
  });

  test("is refused by --max-deletes, which counts all that is due", async () => {
    const { report, requests } = await run(backlog(0, 0, 0).cluster, { batch: 1, maxDeletes: 2 });
    expect(deletesIn(requests)).toEqual([]);
    expect(namesOf(report, "skipped")).toHaveLength(3);
    expect(report.limitsExceeded).toMatchObject([
      { limit: "max-deletes", needed: 3, remedy: expect.stringContaining('"--max-deletes 3"') },
    ]);
  });

  test("is filled within --max-cascade, and the one passed over comes first in the next", async () => {
    const runs = await drain(backlog(2, 2, 1, 0, 0).cluster, { batch: 3, maxCascade: 3 });
    expect(runs).toEqual([
      ["2d", "3d", "5d"],
      ["1d", "4d"],
    ]);
  });

  test("has a headline that counts those left out, and a held orphan's own cause", async () => {
    const { report } = await run(backlog(1, 0, 0, 0).cluster, { batch: 1, maxCascade: 0 });
    expect(verdictOf(report).headline).toBe("Deleted 1 object. 2 orphans wait for a later batch.");
    expect(report.findings.map(stateLabel)).toContain("held: too much would go with it");
  });

  test("is what explain tells of", async () => {
    const { job } = jobOn(backlog(0, 0).cluster, { batch: 1 });
    const { verdict } = await explain(job, { kind: "Secret", name: "1d", namespace: "default" });
    expect(verdict).toContain("a later batch");
  });

  test("starts every grace period at once, and those left out keep their marks", async () => {
    const { cluster } = backlog(0, 0, 0);
    const options = { batch: 1, graceMs: HOUR };
    expect((await run(cluster, options)).report.changes).toHaveLength(3);
    cluster.clock.advance(2 * HOUR);
    expect(await drain(cluster, options)).toEqual([["3d"], ["2d"], ["1d"]]);
  });
});

describe("an orphan that alone is over --max-cascade", () => {
  test("is held, counts for no limit, and stops no other", async () => {
    const { cluster, orphans } = backlog(3, 2);
    const { finding, report } = await run(cluster, { batch: 1, maxCascade: 2, maxDeletes: 1 });
    expect(finding(orphans[0]!)).toMatchObject({ decision: "protected", remedy: "--max-cascade 3" });
    expect(namesOf(report, "deleted")).toEqual(["1d"]);
  });

  test("holds what it uses", async () => {
    const cluster = new MemoryCluster();
    const secret = cluster.add(SECRET, "used", ORPHANED);
    cluster.add(
      CONFIG_MAP,
      "child",
      ownedBy(cluster.add(DEPLOYMENT, "user", { ...ORPHANED, ...mounting(secret) })),
    );
    expect((await run(cluster, { batch: 5, maxCascade: 0 })).fate(secret)).toBe(IN_USE);
  });

  test("refuses the run where there is no batch, and the remedy names one", async () => {
    const { report } = await run(backlog(3, 0).cluster, { maxCascade: 2 });
    expect(namesOf(report, "deleted")).toEqual([]);
    expect(report.limitsExceeded[0]?.remedy).toContain('"--batch N"');
  });
});

describe("the oldest orphan gives its turn", () => {
  test("to its younger user", async () => {
    const { cluster, orphans } = backlog(0, 0, 0);
    cluster.add(DEPLOYMENT, "user", { ...ORPHANED, ...mounting(orphans[0]!), ...aged(cluster, 0.5) });
    expect(await drain(cluster, { batch: 1 })).toEqual([["user"], ["3d"], ["2d"], ["1d"]]);
  });

  test.each([
    [1, [["a"], ["b"], ["later"], ["other"]]],
    [3, [["later", "a", "b"], ["other"]]],
  ])("to what it follows under `after`, in batches of %i", async (batch, runs) => {
    const cluster = new MemoryCluster();
    cluster.add(CONFIG_MAP, "later", { ...OF_WEB, ...aged(cluster, 9) });
    cluster.add(SECRET, "other", { labels: { app: "api" }, ...aged(cluster, 5) });
    for (const name of ["a", "b"]) cluster.add(SECRET, name, { ...OF_WEB, ...aged(cluster, 1) });
    const rules = [byApp(), byApp({ id: "later", dependents: { kinds: ["ConfigMap"] }, after: ["by-app"] })];
    expect(await drain(cluster, { batch, rules, allowNoOwners: true })).toEqual(runs);
  });

  const failing =
    (fault: Fault): Options["intercept"] =>
    ({ verb, name }) =>
      verb === "delete" && name === "3d" ? fault : undefined;

  test.each<Fault>(["forbidden", "throttled"])(
    "to the next if its DELETE is %s in every run",
    async (fault) => {
      expect(await drain(backlog(0, 0, 0).cluster, { batch: 1, intercept: failing(fault) })).toEqual([
        ["2d"],
        ["1d"],
      ]);
    },
  );

  test("to the next in a server dry run too", async () => {
    const options: Options = { batch: 1, intercept: failing("forbidden"), mode: "server-dry-run" };
    expect(deletesIn((await run(backlog(0, 0, 0).cluster, options)).requests)).toEqual(["3d", "2d"]);
  });

  test("to no other if its DELETE may have taken effect, or may yet", async () => {
    for (const ungettable of [[SECRET], []]) {
      const options = { batch: 1, intercept: failing("error"), ungettable };
      expect(await drain(backlog(0, 0, 0).cluster, options)).toEqual([]);
    }
  });

  test("to none whose cascade has since grown past what is left of --max-cascade", async () => {
    const { cluster, orphans } = backlog(0, 2, 1);
    const { fate } = await run(cluster, {
      batch: 2,
      maxCascade: 3,
      intercept: failing("forbidden"),
      afterPlan: () => cluster.add(CONFIG_MAP, "late", ownedBy(orphans[2]!)),
    });
    expect(orphans.map(fate)).toEqual(["blocked", "deleted: owner-absent", "skipped"]);
  });
});

describe("orphans that use one another", () => {
  function withCycle() {
    const { cluster } = backlog(0, 0, 0);
    const claimOf = (name: string, source: string) =>
      cluster.add(PVC, name, {
        ...ORPHANED,
        ...aged(cluster, 2.5),
        spec: { dataSource: { kind: PVC.kind, name: source } },
      });
    return { cluster, claim: [claimOf("a", "b"), claimOf("b", "a")][0]! };
  }

  test("go in one batch", async () => {
    const runs = await drain(withCycle().cluster, { ...CLAIMS_ALLOWED, batch: 2 });
    expect(runs).toEqual([["2d", "3d"], ["a", "b"], ["1d"]]);
  });

  test("stop no other where they outnumber the batch, and say what it takes", async () => {
    const { cluster, claim } = withCycle();
    const options = { ...CLAIMS_ALLOWED, batch: 1 };
    expect(await drain(cluster, options)).toEqual([["3d"], ["2d"], ["1d"]]);
    expect((await run(cluster, options)).finding(claim)?.outcomeMessage).toContain("That takes --batch 2");
  });
});

describe("an approval", () => {
  test("by a saved plan narrows the sweep before the batch is taken", async () => {
    const { cluster, orphans } = backlog(0, 0, 0);
    const deletions = new Map(orphans.slice(1).map(({ uid }) => [uid, { count: 0 }]));
    const savedPlan = { file: "plan.json", cluster: { server: "memory" }, deletions, changes: [] };
    const { fate } = await run(cluster, { batch: 1, savedPlan });
    expect(orphans.map(fate)).toEqual(["skipped", "deleted: owner-absent", "waiting"]);
  });

  test.each(["has gone", "is blocked"])("by a yes covers no other, where the one shown %s", async (what) => {
    const { cluster, orphans } = backlog(0, 0);
    const { job, writers } = jobOn(cluster, {
      batch: 1,
      intercept: ({ verb, name }) => (verb === "delete" && name === "2d" ? "forbidden" : undefined),
    });
    const confirm = async (shown: Report) => {
      expect(namesOf(shown, "planned")).toEqual(["2d"]);
      if (what === "has gone") cluster.delete(orphans[0]!);
      return true;
    };
    expect(namesOf(await sweep(job, { writers, confirm }), "waiting")).toEqual(["1d"]);
    expect(cluster.current(orphans[1]!)).toBeDefined();
  });
});

test("an owner is released only by the batch that takes its last item", async () => {
  const cluster = new MemoryCluster();
  const web = cluster.add(DEPLOYMENT, "web", { terminating: true, finalizers: ["kgc/exports"] });
  for (const name of ["a", "b"]) cluster.add(ITEM, name, OF_WEB);
  const options = { batch: 1, rules: [exportsByApp({ finalizer: true })] };
  for (const mode of ["dry-run", "sweep"] as const) {
    const { changes, stuck } = (await run(cluster, { ...options, mode })).report;
    expect(changes).toMatchObject([{ outcome: "waiting", message: expect.stringContaining("item b waits") }]);
    expect(stuck[0]?.message).toContain("item b waits");
  }
  expect((await run(cluster, options)).report.changes).toMatchObject([{ outcome: "done" }]);
  expect(cluster.current(web)).toBeUndefined();
});
