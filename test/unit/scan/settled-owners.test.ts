import { describe, expect, test } from "vitest";
import { DAY, DEPLOYMENT, HOUR, MemoryCluster, MINUTE, SECRET } from "../../simulation/memory/index.ts";
import { byApp, type Options, run } from "../verify/fixtures.ts";

const DELETED = "deleted: owner-absent";
const HELD = "protected: no-owner-present";

/** Three owners are absent. `web` is present, and has the dependent `db`. */
function setUp(ownerAge: number, dependentAge: number) {
  const cluster = new MemoryCluster();
  const now = cluster.clock.now();
  cluster.add(DEPLOYMENT, "web", {
    createdAt: now - ownerAge,
    labels: { app: "web" },
    spec: { secret: "db" },
  });
  cluster.add(SECRET, "db", { createdAt: now - dependentAge, labels: { app: "web" } });
  const orphans = ["a", "b", "c"].map((app) => cluster.add(SECRET, app, { labels: { app } }));
  return { cluster, orphans, now };
}

const BY_LABELS = byApp({}, { name: undefined, labels: { app: { label: "app" } } });
const BY_CLAIM = byApp({
  dependents: { kinds: ["Secret"], selector: "app" },
  owner: undefined,
  claimedBy: { kind: "Deployment.apps", names: { field: "spec.secret" } },
});

describe.each<[string, Options]>([
  ["the scan", { rules: [byApp()] }],
  ["a GET", { rules: [byApp()], unlisted: [DEPLOYMENT] }],
  ["labels", { rules: [BY_LABELS] }],
  ["a claim", { rules: [BY_CLAIM] }],
])("the one owner that is present, found by %s,", (_, way) => {
  test.each<[boolean, string, number, number, Options?]>([
    [false, "under an hour old, and younger than its dependent", HOUR - MINUTE, DAY],
    [true, "an hour old", HOUR, DAY],
    [true, "as old as its dependent", MINUTE, MINUTE],
    [true, "new, under --min-age 0", MINUTE, DAY, { minAgeMs: 0 }],
    [true, "new, under --allow-no-owners", MINUTE, DAY, { allowNoOwners: true }],
  ])("rules out a restore: %s if it is %s", async (deletes, _, ownerAge, dependentAge, options) => {
    const { cluster, orphans } = setUp(ownerAge, dependentAge);
    const { fate } = await run(cluster, { ...way, ...options });
    expect(orphans.map(fate)).toEqual(
      orphans.map(() => (deletes ? expect.stringMatching(/^deleted/) : HELD)),
    );
  });
});

test("an owner that has released all its dependents rules out no restore", async () => {
  const { cluster, orphans } = setUp(DAY, DAY);
  const { fate } = await run(cluster, { rules: [byApp({}, { releasedIf: "!has(owner.spec.revisions)" })] });
  expect(orphans.map(fate)).toEqual([HELD, HELD, HELD]);
});

test("the finding counts the owners that are present but not settled", async () => {
  const { cluster, orphans } = setUp(MINUTE, DAY);
  expect((await run(cluster, { rules: [byApp()] })).finding(orphans[0])?.message).toContain("only 1 present");
});

test.each(["first", "last"])(
  "an old owner is settled beside a new one with its labels that is listed %s",
  async (place) => {
    const ages = place === "first" ? [MINUTE, DAY] : [DAY, MINUTE];
    const { cluster, orphans, now } = setUp(ages[0], DAY);
    cluster.add(DEPLOYMENT, "twin", { createdAt: now - ages[1], labels: { app: "web" } });
    expect((await run(cluster, { rules: [BY_LABELS] })).fate(orphans[0])).toBe(DELETED);
  },
);

test.each([
  ["holds another dependent is not absent", true, "deleted"],
  ["has released all its dependents is the third absent one", false, HELD],
])("a new owner that %s", async (_, holdsOne, expected) => {
  const cluster = new MemoryCluster();
  const createdAt = cluster.clock.now() - MINUTE;
  cluster.add(DEPLOYMENT, "web", { createdAt, spec: { secret: "current" } });
  if (holdsOne) cluster.add(SECRET, "current", { labels: { app: "web" } });
  const orphans = ["web", "a", "b"].map((app) => cluster.add(SECRET, `of-${app}`, { labels: { app } }));
  const { fate } = await run(cluster, {
    rules: [byApp({}, { releasedIf: "owner.spec.secret != object.metadata.name" })],
  });
  expect(orphans.map(fate)).toEqual(orphans.map(() => expect.stringContaining(expected)));
});
