import { describe, expect, test } from "vitest";
import { DAY, DEPLOYMENT, HOUR, ITEM, MINUTE, SECRET } from "../../simulation/memory/index.ts";
import { byApp, clusterWith, exportsByApp, OF_WEB, type Options, run } from "./fixtures.ts";

const DELETED = "deleted: owner-absent";

function withAbsent(apps: string[], kind = SECRET) {
  const cluster = clusterWith();
  const [orphan] = apps.map((app) => cluster.add(kind, app, { labels: { app } }));
  return { cluster, orphan: orphan!, now: cluster.clock.now() };
}

describe("three absent owners are no sign of a restore beside", () => {
  test.each<[string, Options]>([
    ["the scan", {}],
    ["a GET", { unlisted: [DEPLOYMENT] }],
  ])("an old owner that waits on the rule's finalizer, found by %s", async (_, options) => {
    const { cluster, orphan } = withAbsent(["a", "b", "c", "web"], ITEM);
    cluster.add(DEPLOYMENT, "web", { terminating: true, finalizers: ["kgc/exports"] });
    const { fate } = await run(cluster, { rules: [exportsByApp({ finalizer: true })], ...options });
    expect(fate(orphan)).toBe(DELETED);
  });

  test("an owner that is an hour old to the millisecond", async () => {
    const { cluster, orphan, now } = withAbsent(["a", "b", "c", "web"]);
    cluster.add(DEPLOYMENT, "web", { createdAt: now - HOUR });
    expect((await run(cluster, { rules: [byApp()], latency: () => 0 })).fate(orphan)).toBe(DELETED);
  });

  test("a listed owner, under a rule that needs a lookup to name it", async () => {
    const { cluster, orphan } = withAbsent(["a", "b", "c", "web"]);
    cluster.add(DEPLOYMENT, "web");
    const rule = byApp({
      dependents: { kinds: "Secret", where: "lookups.pin == null" },
      lookups: { pin: { kind: "ConfigMap", name: "pin" } },
    });
    expect((await run(cluster, { rules: [rule] })).fate(orphan)).toBe(DELETED);
  });

  test("an old owner and a new one with the same labels, which the scan could not list", async () => {
    const { cluster, orphan, now } = withAbsent(["a", "b", "c", "web"]);
    for (const age of [MINUTE, DAY])
      cluster.add(DEPLOYMENT, `web-${age}`, { ...OF_WEB, createdAt: now - age });
    const { fate } = await run(cluster, {
      rules: [byApp({}, { name: undefined, labels: { app: { label: "app" } } })],
      intercept: ({ kind, namespace }) => (kind === DEPLOYMENT && !namespace ? "forbidden" : undefined),
    });
    expect(fate(orphan)).toBe(DELETED);
  });
});

describe("two absent owners are not made three by", () => {
  test("a live one whose releasedIf fails", async () => {
    const { cluster, orphan } = withAbsent(["a", "b", "web"]);
    cluster.add(DEPLOYMENT, "web", { spec: { replicas: "many" } });
    const rules = [byApp({}, { releasedIf: "owner.spec.replicas < 1" })];
    expect((await run(cluster, { rules })).fate(orphan)).toBe(DELETED);
  });

  test("one with an old look-alike beside a new one", async () => {
    const { cluster, orphan, now } = withAbsent(["a", "b", "web"]);
    cluster.add(DEPLOYMENT, "web.example.com");
    cluster.add(DEPLOYMENT, "web.example.org", { createdAt: now });
    expect((await run(cluster, { rules: [byApp()] })).fate(orphan)).toBe(DELETED);
  });
});
