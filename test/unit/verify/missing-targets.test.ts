import { describe, expect, test } from "vitest";
import { presetRules } from "../../../src/rules/presets/index.ts";
import {
  API_SERVICE,
  CONFIG_MAP,
  DEPLOYMENT,
  MemoryCluster,
  SECRET,
  SERVICE,
} from "../../simulation/memory/index.ts";
import { byApp, OF_NO_NODE, ORPHANED, ownedBy, run } from "./fixtures.ts";

const ADVISED = "report: advisory";
const LINKED = { labels: { app: "web", target: "settings" } };
const target = (keys: object = {}, owner: object = {}) =>
  byApp(
    { id: "target", action: "advisory", finds: "missing-targets", nextStep: "Mend it.", ...keys },
    { kind: "ConfigMap", name: { label: "target" }, ...owner },
  );

describe("a rule that finds missing targets", () => {
  test.each(["advisory", "delete"] as const)(
    "shows one beside the live owner of a rule to %s",
    async (action) => {
      const cluster = new MemoryCluster();
      cluster.add(DEPLOYMENT, "web");
      const secret = cluster.add(SECRET, "db", LINKED);
      const { fate, finding } = await run(cluster, { rules: [byApp({ action }), target()] });
      expect(fate(secret)).toBe(ADVISED);
      expect(finding(secret)).toMatchObject({
        rule: "target",
        remedy: "Mend it.",
        owners: [{ name: "settings" }],
      });
    },
  );

  test("shows one beside a live ownerReference, and even if enforced deletes nothing there", async () => {
    const cluster = new MemoryCluster();
    const secret = cluster.add(SECRET, "db", { ...LINKED, ...ownedBy(cluster.add(DEPLOYMENT, "web")) });
    expect((await run(cluster, { rules: [target()] })).fate(secret)).toBe(ADVISED);
    const enforced = await run(cluster, { rules: [target({ action: "delete" })] });
    expect(enforced.fate(secret)).toBe("protected: owned-elsewhere");
  });

  test.each(["advisory", "report"] as const)(
    "as %s, doesn't answer for another's absent owner",
    async (action) => {
      const cluster = new MemoryCluster();
      cluster.add(CONFIG_MAP, "settings");
      const secret = cluster.add(SECRET, "db", LINKED);
      const { fate, finding } = await run(cluster, {
        rules: [byApp({ action: "advisory" }), target({ action })],
      });
      expect(fate(secret)).toBe(ADVISED);
      expect(finding(secret)?.owners).toMatchObject([{ name: "web" }]);
    },
  );

  test("that can delete holds another rule's deletion while its target lives", async () => {
    const cluster = new MemoryCluster();
    cluster.add(CONFIG_MAP, "settings");
    const secret = cluster.add(SECRET, "db", LINKED);
    const { fate } = await run(cluster, { rules: [byApp(), target({ action: "report" })] });
    expect(fate(secret)).toBe("protected: owned-elsewhere");
  });

  test("that is advisory adds no read to a deletion", async () => {
    const cluster = new MemoryCluster();
    const secret = cluster.add(SECRET, "db", { ...LINKED, ...ORPHANED });
    const { fate, requests } = await run(cluster, { rules: [target()] });
    expect(fate(secret)).toBe("deleted: owner-absent");
    expect(requests.filter((request) => request === "get ConfigMap default/settings")).toHaveLength(1);
  });
});

test("a rule that finds released dependents passes over an owner that holds them, or is gone", async () => {
  const cluster = new MemoryCluster();
  cluster.add(CONFIG_MAP, "open", { labels: { done: "no" } });
  cluster.add(CONFIG_MAP, "closed", { labels: { done: "yes" } });
  const secrets = ["open", "closed", "gone"].map((name) =>
    cluster.add(SECRET, name, { labels: { target: name } }),
  );
  const rule = target({ finds: "released" }, { releasedIf: "owner.metadata.labels.done == 'yes'" });
  const { fate, requests } = await run(cluster, { rules: [rule] });
  expect(secrets.map(fate)).toEqual(["no finding", ADVISED, "no finding"]);
  expect(requests.filter((request) => request.startsWith("get ConfigMap"))).toEqual([
    "get ConfigMap default/closed",
  ]);
});

test("an APIService and its Service that are both orphans don't hold each other", async () => {
  const cluster = new MemoryCluster();
  cluster.serveWorkloads();
  const service = cluster.add(SERVICE, "metrics", OF_NO_NODE);
  const spec = { service: { name: "metrics", namespace: "default" } };
  const api = cluster.add(API_SERVICE, "v1.metrics.example.com", { ...OF_NO_NODE, spec });
  const { fate } = await run(cluster, { presets: presetRules() });
  expect([service, api].map(fate)).toEqual(["deleted: owner-absent", "deleted: owner-absent"]);
});
