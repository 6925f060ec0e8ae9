import { describe, expect, test } from "vitest";
import type { BackupEntry } from "../../../src/ports/backup.ts";
import {
  CONFIG_MAP,
  DEPLOYMENT,
  MemoryCluster,
  NAMESPACE,
  PVC,
  SECOND,
  SECRET,
  type Thing,
} from "../../simulation/memory/index.ts";
import { byApp, KEPT, OF_WEB, ownedBy, run } from "../verify/fixtures.ts";

const DELETED = "deleted: owner-absent";
type Change = (cluster: MemoryCluster, orphan: Thing) => unknown;

/** `meanwhile` happens during the first backup. */
async function sweepWithBackupOf(seconds: number, meanwhile?: Change) {
  const cluster = new MemoryCluster();
  const orphan = cluster.add(SECRET, "db", OF_WEB);
  cluster.add(CONFIG_MAP, "child", ownedBy(orphan));
  const saved: string[][] = [];
  const save = async ({ cascade }: BackupEntry) => {
    if (saved.push(cascade.map(({ metadata }) => metadata.name)) === 1) meanwhile?.(cluster, orphan);
    await cluster.clock.sleep(seconds * SECOND);
  };
  const { fate, requests } = await run(cluster, { rules: [byApp()], backup: { location: "backups", save } });
  const guardRounds = requests.filter((request) => request === "get Namespace default").length;
  return { fate: fate(orphan), saved, guardRounds, requests };
}

describe("a slow backup", () => {
  test.each([
    [4, 1],
    [6, 2],
    [60, 2],
  ])("of %i seconds ends in a DELETE, after %i rounds of the guards' reads", async (seconds, guardRounds) => {
    const { requests, ...rest } = await sweepWithBackupOf(seconds);
    expect(rest).toEqual({ fate: DELETED, saved: [["child"]], guardRounds });
    expect(requests.slice(-2)).toEqual(["get Deployment default/web", "delete Secret default/db"]);
  });

  test.each<[string, Change]>([
    [
      "the Namespace is marked",
      (cluster) => cluster.update(cluster.find(NAMESPACE, undefined, "default")!, KEPT),
    ],
    ["the child is marked", (cluster) => cluster.update(cluster.find(CONFIG_MAP, "default", "child")!, KEPT)],
    ["the orphan gains a claim", (cluster, orphan) => cluster.add(PVC, "data", ownedBy(orphan))],
    ["the owner returns", (cluster) => cluster.add(DEPLOYMENT, "web")],
    ["a lookalike appears", (cluster) => cluster.add(DEPLOYMENT, "web.eu")],
  ])("ends in no DELETE if meanwhile %s", async (_, change) => {
    expect((await sweepWithBackupOf(6, change)).fate).toBe("skipped");
  });

  test("is made again if the cascade grew meanwhile", async () => {
    const grow: Change = (cluster, orphan) => cluster.add(CONFIG_MAP, "late", ownedBy(orphan));
    expect(await sweepWithBackupOf(6, grow)).toMatchObject({
      fate: DELETED,
      saved: [["child"], ["child", "late"]],
    });
  });
});

test.each([
  [1, DELETED, undefined],
  [9, "skipped", expect.stringContaining("over ten seconds old")],
])(
  "an owner's read that outlasts the guards' ten seconds %i times gives %s",
  async (times, expected, message) => {
    const cluster = new MemoryCluster();
    const orphan = cluster.add(SECRET, "db", OF_WEB);
    let gets = 0;
    const { fate, finding, log } = await run(cluster, {
      rules: [byApp()],
      intercept({ verb, kind }) {
        // The first is the plan's.
        if (verb === "get" && kind === DEPLOYMENT && gets++ > 0 && gets <= times + 1)
          cluster.clock.advance(10 * SECOND);
      },
    });
    expect([fate(orphan), finding(orphan)?.outcomeMessage]).toEqual([expected, message]);
    expect(log.filter(({ kind }) => kind === NAMESPACE).length).toBeGreaterThan(2);
  },
);
