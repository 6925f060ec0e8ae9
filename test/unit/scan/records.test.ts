import { describe, expect, test } from "vitest";
import { ReadTimes } from "../../../src/read/read-times.ts";
import { SurroundingsReader } from "../../../src/engine/plan/surroundings.ts";
import { scan } from "../../../src/engine/scan/scan.ts";
import { Verifier } from "../../../src/engine/verify/verifier.ts";
import type { OwnerReference } from "../../../src/model/object.ts";
import { CONFIG_MAP, dangling, DEPLOYMENT, RELIC, SECRET } from "../../simulation/memory/index.ts";
import {
  byApp,
  clusterWith,
  jobOn,
  OF_WEB,
  type Options,
  ORPHANED,
  run,
  withTwin,
} from "../verify/fixtures.ts";

const DELETED = "deleted: owner-absent";

test("-l leaves out the orphans that it doesn't select", async () => {
  const cluster = clusterWith();
  const orphans = ["web", "api"].map((app) => cluster.add(SECRET, app, { ...ORPHANED, labels: { app } }));
  const { fate } = await run(cluster, { scope: { selector: "app=web" } });
  expect(orphans.map(fate)).toEqual([DELETED, "no finding"]);
});

describe("two references with one UID", () => {
  const gone = dangling(DEPLOYMENT, "gone");

  test.each<[Partial<OwnerReference>, string]>([
    [{ name: "web" }, "report: not-enforced"],
    [{ kind: "deployments" }, "unknown: owner-unresolvable"],
    [{ apiVersion: "apps/v1/beta" }, "unknown: owner-unresolvable"],
  ])("are each judged as written: %j gives %s", async (change, expected) => {
    const cluster = clusterWith();
    cluster.add(DEPLOYMENT, "web");
    const secrets = [gone, { ...gone, ...change }].map((owner, index) =>
      cluster.add(SECRET, `db-${index}`, { owners: [owner] }),
    );
    expect(secrets.map((await run(cluster)).fate)).toEqual([DELETED, expected]);
  });

  test("that are written alike take the memory of one", async () => {
    const cluster = clusterWith();
    for (const name of ["a", "b"]) cluster.add(SECRET, name, { owners: [{ ...gone }] });
    const { graph } = await scan(jobOn(cluster, {}).job);
    const [a, b] = ["a", "b"].map((name) => graph.find(SECRET, "default", name)?.references);
    expect(a).toEqual([gone]);
    expect(b).toBe(a);
  });
});

test("a kind that is listed again hands over only what is new or changed", async () => {
  const cluster = clusterWith();
  const [, changed] = ["same", "changed"].map((name) => cluster.add(SECRET, name));
  const inventory = await scan(jobOn(cluster, {}).job);
  cluster.update(changed!, OF_WEB);
  cluster.add(SECRET, "new");
  const news: string[] = [];
  await inventory.list(SECRET, "default", ({ name }) => news.push(name));
  expect(news).toEqual(["changed", "new"]);
});

describe("a plan doubts an absence beside a look-alike", () => {
  const UNSURE = "unknown: owner-unresolvable";

  test("that has no UID, which the scan doesn't count", async () => {
    const cluster = clusterWith();
    cluster.add(DEPLOYMENT, "web.example.com", { uid: "" });
    const secret = cluster.add(SECRET, "db", OF_WEB);
    const { fate, report } = await run(cluster, { rules: [byApp()], mode: "dry-run" });
    expect([fate(secret), report.summary.scanned]).toEqual([UNSURE, 2]);
  });

  test.each([
    ["Deployment.apps", UNSURE],
    ["Twin.twin.example.com", UNSURE],
    ["ConfigMap", "planned"],
  ])("that is served as two kinds, under either of them: %s gives %s", async (kind, expected) => {
    const cluster = clusterWith();
    cluster.add(DEPLOYMENT, "web.example.com");
    const secret = cluster.add(SECRET, "db", OF_WEB);
    const { fate } = await run(cluster, {
      rules: [byApp({}, { kind })],
      mode: "dry-run",
      ...withTwin(DEPLOYMENT),
    });
    expect(fate(secret)).toBe(expected);
  });
});

describe("the scan takes no object for an owner", () => {
  test('that lacks the label, where the dependent asks for the value "undefined"', async () => {
    const cluster = clusterWith();
    cluster.add(DEPLOYMENT, "unlabelled");
    const secret = cluster.add(SECRET, "db", { labels: { app: "undefined" } });
    const rules = [byApp({}, { name: undefined, labels: { app: { label: "app" } } })];
    expect((await run(cluster, { rules })).fate(secret)).toBe(DELETED);
  });

  test("on the part of it that another rule reads", async () => {
    const cluster = clusterWith();
    cluster.add(DEPLOYMENT, "web", { spec: { isDone: true, isPaused: false } });
    const secret = cluster.add(SECRET, "db", OF_WEB);
    const rules = [
      byApp({ id: "other", dependents: { kinds: "ConfigMap" } }, { releasedIf: "owner.spec.isPaused" }),
      byApp({}, { kind: { cel: "true ? 'Deployment' : 'Node'" }, releasedIf: "has(owner.spec.isDone)" }),
    ];
    expect((await run(cluster, { rules })).fate(secret)).toBe("deleted: owner-released");
  });

  test("without the part of it that the rule reads", async () => {
    const cluster = clusterWith();
    cluster.add(DEPLOYMENT, "web", { spec: { isDone: true } });
    const secret = cluster.add(SECRET, "db", OF_WEB);
    const owner = {
      kind: { cel: "true ? 'Deployment' : 'Node'" },
      releasedIf: "owner.?spec.?isDone.orValue(false)",
    };
    expect((await run(cluster, { rules: [byApp({}, owner)] })).fate(secret)).toBe("deleted: owner-released");
  });
});

describe("--owner-kinds", () => {
  async function sweepFor(kind: string) {
    const cluster = clusterWith();
    const orphans = [RELIC, CONFIG_MAP, { ...CONFIG_MAP, kind: "Fossil" }].map((owner) =>
      cluster.add(SECRET, owner.plural + owner.kind.length, { owners: [dangling(owner, "gone")] }),
    );
    const options: Options = { enforce: ["removed-kinds"], scope: { ownerKinds: [kind] } };
    return orphans.map((await run(cluster, options)).fate);
  }

  test.each(["Relic", "Relic.museum.example.org"])(
    "takes %s, which only a reference still names",
    async (kind) => {
      expect(await sweepFor(kind)).toEqual(["deleted: owner-kind-removed", "no finding", "no finding"]);
    },
  );

  test.each(["Relik", "Relic.example.org", "Fossil.v1"])(
    "refuses %s, which nothing serves or names",
    async (kind) => {
      expect(await sweepFor(kind).catch(String)).toContain("--owner-kinds: ");
    },
  );
});

test("a claim by a kind that is not served leaves its objects unknown", async () => {
  const cluster = clusterWith();
  const secret = cluster.add(SECRET, "db", OF_WEB);
  const claimedBy = { kind: "Relic.museum.example.org", names: { field: "spec.claims" } };
  const rule = byApp({ dependents: { kinds: "Secret", selector: "app" }, owner: undefined, claimedBy });
  expect((await run(cluster, { rules: [rule] })).fate(secret)).toBe("unknown: owner-unresolvable");
});

test("an owner that is sought by labels is reported by its selector, also when it is found", async () => {
  const cluster = clusterWith();
  cluster.add(DEPLOYMENT, "frontend", OF_WEB);
  const secret = cluster.add(SECRET, "db", { ...OF_WEB, ...ORPHANED });
  const rules = [byApp({}, { name: undefined, labels: { app: { label: "app" } } })];
  const owners = (await run(cluster, { rules })).finding(secret)?.owners;
  expect(owners?.find(({ rule }) => rule === "by-app")).toMatchObject({
    name: "",
    selector: "app=web",
    state: "present",
  });
});

test("a look-alike that a later listing brings is in the scan's answer from then on", async () => {
  const cluster = clusterWith();
  const secret = cluster.add(SECRET, "db", OF_WEB);
  const inventory = await scan(jobOn(cluster, { rules: [byApp()] }).job);
  const record = inventory.graph.find(SECRET, secret.namespace, secret.name)!;
  const state = async () =>
    (await new Verifier(inventory, true).verify(record)).rules[0]?.owners[0]?.verdict.state;
  expect(await state()).toBe("absent");
  cluster.add(DEPLOYMENT, "web.example.com");
  await new SurroundingsReader(inventory).relist(
    [{ kind: DEPLOYMENT, namespace: "default" }],
    new ReadTimes(),
  );
  expect(await state()).toBe("unknown");
});
