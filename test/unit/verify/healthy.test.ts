import { expect, test } from "vitest";
import { DEPLOYMENT, MemoryCluster, SECRET } from "../../simulation/memory/index.ts";
import { byApp, OF_WEB, ORPHANED, ownedBy, run } from "./fixtures.ts";

test("an object that the scan shows to be healthy is never verified", async () => {
  const cluster = new MemoryCluster();
  const web = cluster.add(DEPLOYMENT, "web", { spec: { claims: ["claimed"], released: false } });
  cluster.add(SECRET, "named", OF_WEB);
  cluster.add(SECRET, "referenced", { labels: { app: "gone" }, ...ownedBy(web) });
  cluster.add(SECRET, "leased", { labels: { lessor: "web" }, ...ownedBy(web) });
  cluster.add(SECRET, "claimed", { labels: { managed: "true" } });
  cluster.add(SECRET, "nobody's");
  const rules = [
    byApp({}, { name: { cel: "object.metadata.?labels.?app" } }),
    byApp({ id: "leased" }, { name: { label: "lessor" }, releasedIf: "owner.spec.released" }),
    byApp({
      id: "claimed",
      dependents: { kinds: ["Secret"], selector: "managed" },
      owner: undefined,
      claimedBy: { kind: "Deployment", names: { field: "spec.claims" } },
    }),
  ];
  const steps = new Set<string>();
  await run(cluster, { rules, onProgress: ({ step }) => steps.add(step) });
  expect([...steps]).toEqual(["scanning"]);
});

test("--only costs no GET for the orphans of other rules", async () => {
  const cluster = new MemoryCluster();
  cluster.add(SECRET, "named", OF_WEB);
  cluster.add(DEPLOYMENT, "referenced", ORPHANED);
  const rules = [byApp(), byApp({ id: "other" }, { name: { label: "other" } })];
  const { log } = await run(cluster, { rules, only: ["other"] });
  expect(log.filter(({ verb }) => verb === "get")).toEqual([]);
});

test("one rule's doubt is enough to have an object verified", async () => {
  const cluster = new MemoryCluster();
  cluster.add(DEPLOYMENT, "api");
  const secret = cluster.add(SECRET, "db", { labels: { app: "web", other: "api" } });
  const rules = [byApp(), byApp({ id: "other" }, { name: { label: "other" } })];
  expect((await run(cluster, { rules })).fate(secret)).toBe("protected: owned-elsewhere");
});

test.each(["owner-refs", "by-app"])(
  "--only %s still finds an orphan that has an ownerReference",
  async (id) => {
    const cluster = new MemoryCluster();
    const secret = cluster.add(SECRET, "db", { ...OF_WEB, ...ORPHANED });
    const rules = id === "by-app" ? [byApp()] : [];
    expect((await run(cluster, { rules, only: [id] })).fate(secret)).toBe("deleted: owner-absent");
  },
);

test("a healthy object doesn't vouch for the next one, which has its reference in another namespace", async () => {
  const cluster = new MemoryCluster();
  const web = cluster.add(DEPLOYMENT, "web");
  cluster.add(SECRET, "beside", ownedBy(web));
  const far = cluster.add(SECRET, "far", { ...ownedBy(web), namespace: "west" });
  expect((await run(cluster)).fate(far)).toBe("unknown: owner-elsewhere");
});
