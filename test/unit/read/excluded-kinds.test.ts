import { describe, expect, test } from "vitest";
import { dangling, RELIC, SECRET, WIDGET } from "../../simulation/memory/index.ts";
import { byApp, clusterWith, OF_WEB, type Options, ORPHANED, outageOf, run } from "../verify/fixtures.ts";

describe("--exclude-kinds", () => {
  test("refuses a kind that the cluster doesn't serve, since a typo would exclude nothing", async () => {
    expect(await run(clusterWith(), { excludedKinds: ["secrest"] }).catch(String)).toMatch(
      /--exclude-kinds: .*secrest/,
    );
  });

  test.each<[string, string, Options]>([
    ["whose API is down", "widgets.example.com", { discovery: outageOf(WIDGET) }],
    ["that a dump lacks", "relics.museum.example.org", { mode: "dump" }],
  ])("takes a kind %s", async (_, kind, options) => {
    const cluster = clusterWith(WIDGET);
    const orphan = cluster.add(SECRET, "db", ORPHANED);
    const { fate } = await run(cluster, { mode: "dry-run", excludedKinds: [kind], ...options });
    expect(fate(orphan)).toBe("planned");
  });

  test("keeps a kind of a dump from being judged", async () => {
    const cluster = clusterWith();
    const orphan = cluster.add(SECRET, "db", ORPHANED);
    expect((await run(cluster, { mode: "dump", excludedKinds: ["secrets"] })).fate(orphan)).toBe(
      "no finding",
    );
  });

  test("leaves the new discovery that shows a kind removed", async () => {
    const cluster = clusterWith();
    const orphan = cluster.add(SECRET, "db", { owners: [dangling(RELIC, "vase")] });
    const { fate } = await run(cluster, { excludedKinds: ["nodes"], enforce: ["removed-kinds"] });
    expect(fate(orphan)).toBe("deleted: owner-kind-removed");
  });

  test("needs no schemas from a source that has none", async () => {
    const cluster = clusterWith();
    const orphan = cluster.add(SECRET, "db", OF_WEB);
    const rules = [byApp({ keepIf: "has(object.spec.pinned)" })];
    expect((await run(cluster, { excludedKinds: ["nodes"], rules })).fate(orphan)).toBe(
      "deleted: owner-absent",
    );
  });
});
