import { expect, test } from "vitest";
import { DEPLOYMENT, HOUR, MemoryCluster, PVC, SECRET } from "../../simulation/memory/index.ts";
import { byApp, OF_WEB, type Options, ORPHANED, run } from "../verify/fixtures.ts";
import { CLAIMS_ALLOWED, mounting } from "../verify/use-fixtures.ts";

test("a claim whose second change is the trace of a user is not deleted on listings from before it", async () => {
  const cluster = new MemoryCluster();
  const claim = cluster.add(PVC, "data", ORPHANED);
  let deletes = 0;
  const intercept: Options["intercept"] = ({ verb }) => {
    if (verb !== "delete") return;
    if (++deletes === 1) cluster.update(claim, { annotations: { unrelated: "yes" } });
    if (deletes !== 2) return;
    cluster.add(DEPLOYMENT, "user", mounting(claim));
    cluster.update(claim, { annotations: { "volume.kubernetes.io/selected-node": "a" } });
  };
  const { fate } = await run(cluster, { ...CLAIMS_ALLOWED, intercept });
  expect(fate(claim)).toBe("skipped");
});

test("a mark that is tried again names the owners of the version that it goes on", async () => {
  const cluster = new MemoryCluster();
  const orphan = cluster.add(SECRET, "db", OF_WEB);
  const options = { graceMs: HOUR, rules: [byApp()] };
  const afterPlan = () => void cluster.update(orphan, { labels: { app: "shop" } });
  const first = await run(cluster, { ...options, afterPlan });
  const second = await run(cluster, options);
  const marks = [first, second].flatMap(({ report }) => report.changes);
  expect(marks.filter(({ outcome }) => outcome === "done")).toHaveLength(1);
});
