import { expect, test } from "vitest";
import { sweep } from "../../../src/engine/sweep.ts";
import { Permit } from "../../../src/proof/permit.ts";
import { ITEM, MemoryCluster, SECOND, SECRET } from "../../simulation/memory/index.ts";
import { permitFor } from "../../support/permits.ts";
import { exportsByApp, jobOn, OF_WEB, ORPHANED } from "../verify/fixtures.ts";

test.each(["retry", "failed"] as const)(
  "a batch of 2 starts 2 deletions where the adapter answers %s while an item is on its way out",
  async (status) => {
    const cluster = new MemoryCluster();
    for (let index = 0; index < 10; index++) cluster.add(ITEM, `item-${index}`, OF_WEB);
    const { job, writers } = jobOn(cluster, { batch: 2, allowNoOwners: true, rules: [exportsByApp()] });
    const asked = new Set<string>();
    const external = {
      ...writers.external!,
      delete: async (permit: Permit) => (
        asked.add(Permit.spend(permit).name),
        { status, message: "in progress" }
      ),
    };
    await sweep(job, { writers: { ...writers, external } });
    expect(asked.size).toBe(2);
  },
);

test("a batch of 2 deletes 2 where each DELETE times out and takes effect later", async () => {
  const cluster = new MemoryCluster();
  const orphans = Array.from({ length: 10 }, (_, index) => cluster.add(SECRET, `db-${index}`, ORPHANED));
  const { job, writers } = jobOn(cluster, { batch: 2 });
  const late: Promise<unknown>[] = [];
  const slow = {
    ...writers.cluster,
    delete: async (permit: Permit) => {
      const orphan = Permit.spend(permit);
      late.push(cluster.clock.sleep(25 * SECOND).then(() => writers.cluster.delete(permitFor(orphan))));
      await cluster.clock.sleep(2 * SECOND);
      return { status: "retry", message: "timed out after 2s" } as const;
    },
  };
  await sweep(job, { writers: { ...writers, cluster: slow } });
  await Promise.all(late);
  expect(orphans.filter((each) => cluster.current(each) === undefined)).toHaveLength(2);
});
