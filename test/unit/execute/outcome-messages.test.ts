import { expect, test } from "vitest";
import type { Writers } from "../../../src/engine/execute/delete.ts";
import type { Progress } from "../../../src/engine/job.ts";
import { sweep } from "../../../src/engine/sweep.ts";
import { CONFIG_MAP, ITEM, SECRET } from "../../simulation/memory/index.ts";
import { byApp, clusterWith, exportsByApp, jobOn, OF_WEB, ORPHANED, run } from "../verify/fixtures.ts";

test("progress counts the objects of the scan, and then each deletion", async () => {
  const cluster = clusterWith();
  for (const name of ["a", "b"]) cluster.add(SECRET, name, ORPHANED);
  const steps: Progress[] = [];
  await run(cluster, { onProgress: (progress) => steps.push(progress) });
  expect(steps.findLast(({ step }) => step === "scanning")).toEqual({ step: "scanning", done: 3 });
  expect(steps.slice(-2)).toEqual([1, 2].map((done) => ({ step: "deleting", done, total: 2 })));
});

test.each([
  ["the adapter's words", "the bucket is not empty yet", "the bucket is not empty yet"],
  ["kgc's, if it gives none", undefined, "the adapter asks to try again"],
])("an item that is to be tried again waits with %s", async (_, message, outcomeMessage) => {
  const cluster = clusterWith();
  cluster.add(ITEM, "export", OF_WEB);
  const { job, writers } = jobOn(cluster, { rules: [exportsByApp()] });
  const external: Writers["external"] = { delete: async () => ({ status: "retry", message }) };
  const { findings } = await sweep(job, { writers: { ...writers, external } });
  expect(findings).toMatchObject([{ outcome: "waiting", outcomeMessage }]);
});

test("an object that is terminating with no finalizer is not said to be held", async () => {
  const cluster = clusterWith();
  cluster.add(SECRET, "db", ORPHANED);
  const { job, writers } = jobOn(cluster, {});
  const slow: Writers["cluster"] = {
    ...writers.cluster,
    delete: async () => ({ status: "terminating", finalizers: [] }),
  };
  const { findings } = await sweep(job, { writers: { ...writers, cluster: slow } });
  expect(findings.map(({ outcome, outcomeMessage }) => [outcome, outcomeMessage])).toEqual([
    ["terminating", undefined],
  ]);
});

test("a deletion that one of two owners calls off names the read that found that one", async () => {
  const cluster = clusterWith();
  const secret = cluster.add(SECRET, "db", OF_WEB);
  const { finding } = await run(cluster, {
    rules: [byApp({}, { kind: "ConfigMap", each: { cel: "['api', 'web']" }, name: { cel: "item" } })],
    afterPlan: () => cluster.add(CONFIG_MAP, "web"),
  });
  expect(finding(secret)?.outcomeMessage).toBe(
    "no longer due: its owner is present: GET ConfigMap default/web: 200 OK",
  );
});

test("a deletion that a lookup calls off says that it is no dependent now", async () => {
  const cluster = clusterWith();
  const secret = cluster.add(SECRET, "db", OF_WEB);
  const rule = byApp({
    dependents: { kinds: "Secret", where: "lookups.pin == null" },
    lookups: { pin: { kind: "ConfigMap", name: "pin" } },
  });
  const { finding } = await run(cluster, { rules: [rule], afterPlan: () => cluster.add(CONFIG_MAP, "pin") });
  expect(finding(secret)?.outcomeMessage).toBe("no longer due: it is no dependent now");
});
