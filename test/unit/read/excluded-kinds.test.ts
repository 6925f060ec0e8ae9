import { describe, expect, test } from "vitest";
import { Catalog } from "../../../src/model/catalog.ts";
import { parseKindOrGroup } from "../../../src/model/group-pattern.ts";
import { excludedKinds } from "../../../src/read/exclusion.ts";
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

describe("--exclude-kinds *.GROUP", () => {
  const GROUPS = [
    "",
    "apps",
    "aws.upbound.io",
    "s3.aws.upbound.io",
    "xaws.upbound.io",
    "aws.upbound.io.example",
  ];
  const catalog = new Catalog({
    kinds: GROUPS.map((group) => ({ ...WIDGET, group })),
    unavailable: [{ group: "metrics.down.example", version: "v1", why: "503" }],
  });
  const excludedBy = (spelling: string, isDump = false) => [
    ...excludedKinds([parseKindOrGroup(spelling)], catalog, isDump),
  ];

  test.each(["*.aws.upbound.io", "*.AWS.Upbound.io"])("%s covers its group and those under it", (pattern) => {
    expect(excludedBy(pattern)).toEqual(["Widget.aws.upbound.io", "Widget.s3.aws.upbound.io"]);
  });

  test("refuses a group that is not served, and names the nearest", () => {
    expect(() => excludedBy("*.upbond.io")).toThrow(
      '--exclude-kinds: the cluster serves no group "upbond.io", and none under it. Did you mean "*.upbound.io"?',
    );
    expect(() => excludedBy("*.ws.upbound.io")).toThrow("serves no group");
  });

  test("takes a group that is down, and one that a dump lacks", () => {
    expect(excludedBy("*.metrics.down.example")).toEqual([]);
    expect(excludedBy("*.down.example")).toEqual([]);
    expect(excludedBy("*.gcp.upbound.io", true)).toEqual([]);
  });

  test.each([
    "*",
    "*.",
    "*.*",
    "**.io",
    "*aws.upbound.io",
    "*.aws.*",
    "widgets.*",
    "*.a?s.io",
    "*..io",
    "*.io.",
    "*.apps/v1",
  ])("refuses the glob %s, also for a dump", (glob) =>
    expect(() => excludedBy(glob, true)).toThrow(`"${glob}" is not a kind, nor *.GROUP.`),
  );
});
