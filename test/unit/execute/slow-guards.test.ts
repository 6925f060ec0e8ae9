import { expect, test } from "vitest";
import { CONFIG_MAP, DEPLOYMENT, MemoryCluster, PVC, SECOND, SECRET } from "../../simulation/memory/index.ts";
import { byApp, OF_WEB, ORPHANED, run } from "../verify/fixtures.ts";
import { mounting } from "../verify/use-fixtures.ts";

test("no DELETE rests on a listing for `after` that is over ten seconds old", async () => {
  const cluster = new MemoryCluster();
  const orphan = cluster.add(SECRET, "db", OF_WEB);
  const rules = [
    byApp({ id: "first", dependents: { kinds: ["ConfigMap"] } }),
    byApp({ id: "later", after: ["first"] }),
  ];
  let isSlow = false;
  const { log, fate } = await run(cluster, {
    rules,
    backup: {
      location: "memory",
      save: () => cluster.clock.sleep(6 * SECOND).then(() => void (isSlow = true)),
    },
    reader: (real) => ({
      list: (query, onPage) =>
        cluster.clock
          .sleep(isSlow && query.kind === PVC ? 20 * SECOND : 0)
          .then(() => real.list(query, onPage)),
    }),
  });
  expect(fate(orphan)).toMatch(/^deleted/);
  const listed = log.findLast(({ verb, kind }) => verb === "list" && kind === CONFIG_MAP)!;
  expect(log.find(({ verb }) => verb === "delete")!.sentAt - listed.servedAt).toBeLessThan(10 * SECOND);
});

test("a user of twenty seconds holds an orphan, where one listing is slow in each round", async () => {
  const cluster = new MemoryCluster();
  const orphan = cluster.add(SECRET, "db", ORPHANED);
  const slow = new Set<string>();
  const { fate } = await run(cluster, {
    afterPlan: () => slow.add("claims"),
    reader: (real) => ({
      async list(query, onPage) {
        if (query.kind === PVC && slow.delete("claims")) {
          await cluster.clock.sleep(6 * SECOND);
          slow.add("namespace");
        }
        return real.list(query, onPage);
      },
      async get(query) {
        if (query.kind.kind === "Namespace" && slow.delete("namespace")) {
          await cluster.clock.sleep(SECOND);
          cluster.add(DEPLOYMENT, "user", mounting(orphan));
          await cluster.clock.sleep(20 * SECOND);
        }
        return real.get(query);
      },
    }),
  });
  expect(fate(orphan)).toBe("skipped");
});
