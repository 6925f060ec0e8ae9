import { expect, test } from "vitest";
import {
  CONFIG_MAP,
  dangling,
  type Fields,
  HOUR,
  MemoryCluster,
  SECRET,
} from "../../simulation/memory/index.ts";
import { byApp, OF_WEB, ORPHANED, run } from "../verify/fixtures.ts";

const DELETED = "deleted: owner-absent";
const WAITING = "protected: grace";
const GRACE = { rules: [byApp()], graceMs: HOUR };
const [first, second] = ["first", "second"].map((name) => dangling(CONFIG_MAP, name));

test.each<[string, Fields, Fields, string[]]>([
  ["another reference", { owners: [first] }, { owners: [second] }, [WAITING, DELETED]],
  [
    "a later owner of that name",
    { owners: [first] },
    { owners: [{ ...first, uid: "later" }] },
    [WAITING, DELETED],
  ],
  ["one more owner", { owners: [first] }, { owners: [first, second] }, [WAITING, DELETED]],
  ["another owner in its label", OF_WEB, { labels: { app: "other" } }, [WAITING, DELETED]],
  ["the same owners in another order", { owners: [first, second] }, { owners: [second, first] }, [DELETED]],
])("a mark counts only for the owners that it was made for: %s", async (_, before, after, expected) => {
  const cluster = new MemoryCluster();
  const secret = cluster.add(SECRET, "db", before);
  await run(cluster, GRACE);
  cluster.update(secret, after);
  for (const fate of expected) {
    cluster.clock.advance(2 * HOUR);
    expect((await run(cluster, GRACE)).fate(secret)).toBe(fate);
  }
});

test.each([
  [DELETED, "2020-01-01T00:00:00Z", "own"],
  [DELETED, "2020-01-01T00:00:00.123+02:00", "own"],
  [WAITING, "2020-01-01T00:00:00Z", "copied"],
  [WAITING, "1", "own"],
  [WAITING, "2020-01-01", "own"],
  [WAITING, "2020-13-01T00:00:00Z", "own"],
  [WAITING, "-002020-01-01T00:00:00Z", "own"],
])("a mark that names no owners gives %s with the time %s and the UID %s", async (expected, since, uid) => {
  const cluster = new MemoryCluster();
  const annotations = { "kgc/orphaned-since": since, "kgc/orphaned-uid": uid };
  const secret = cluster.add(SECRET, "db", { ...ORPHANED, uid: "own", annotations });
  expect((await run(cluster, GRACE)).fate(secret)).toBe(expected);
});
