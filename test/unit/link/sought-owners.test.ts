import { expect, test } from "vitest";
import { DEPLOYMENT, ITEM, MemoryCluster } from "../../simulation/memory/index.ts";
import { byApp, OF_WEB, run } from "../verify/fixtures.ts";

test.each<[string, string, object]>([
  ["deleted: owner-finalizing", "by its address", { namespace: "default" }],
  ["no finding", "in every namespace", { anyNamespace: true }],
  ["no finding", "by labels", { namespace: "default", name: undefined, labels: { app: { label: "app" } } }],
])("an item gives %s where its terminating owner is sought %s", async (expected, _, owner) => {
  const cluster = new MemoryCluster();
  cluster.add(DEPLOYMENT, "web", { ...OF_WEB, terminating: true, finalizers: ["kgc/exports"] });
  const item = cluster.add(ITEM, "export", OF_WEB);
  const rule = byApp({ id: "exports", dependents: { external: { command: ["exports"] } } }, owner);
  expect((await run(cluster, { rules: [rule] })).fate(item)).toBe(expected);
});
