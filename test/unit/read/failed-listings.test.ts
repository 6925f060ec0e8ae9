import { describe, expect, test } from "vitest";
import type { BackupEntry } from "../../../src/ports/backup.ts";
import {
  CLUSTER_ROLE,
  CONFIG_MAP,
  type Fault,
  ITEM,
  NODE,
  SECRET,
  WIDGET,
} from "../../simulation/memory/index.ts";
import {
  clusterWith,
  exportsByApp,
  KEPT,
  OF_NO_NODE,
  OF_WEB,
  type Options,
  ORPHANED,
  outageOf,
  ownedBy,
  run,
} from "../verify/fixtures.ts";

const DELETED = "deleted: owner-absent";
const UNREADABLE = "protected: cascade-unreadable";

/** An orphan that owns a kept Secret, one that owns nothing, one in another namespace, and one in none. */
async function sweepFamily(options: Options) {
  const cluster = clusterWith(WIDGET);
  const parent = cluster.add(CONFIG_MAP, "parent", ORPHANED);
  cluster.add(SECRET, "kept", { ...ownedBy(parent), ...KEPT });
  const others = [
    cluster.add(CONFIG_MAP, "childless", ORPHANED),
    cluster.add(CONFIG_MAP, "elsewhere", { ...ORPHANED, namespace: "other" }),
    cluster.add(CLUSTER_ROLE, "global", OF_NO_NODE),
  ];
  const { fate, finding, ...rest } = await run(cluster, options);
  return { ...rest, fates: [parent, ...others].map(fate), remedy: finding(parent)?.remedy };
}

const secretsMeet = (fault: Fault, ...places: (string | undefined)[]): Options => ({
  intercept: ({ kind, namespace }) => (kind === SECRET && places.includes(namespace) ? fault : undefined),
});

describe("a listing that fails", () => {
  test.each<Fault>(["error", "throttled", "stall", "cut"])(
    "by %s holds each orphan that may own an object of its kind",
    async (fault) => {
      const { fates, remedy } = await sweepFamily(secretsMeet(fault, undefined, "default"));
      expect(fates).toEqual([UNREADABLE, UNREADABLE, DELETED, UNREADABLE]);
      expect(remedy).toContain("--exclude-kinds secrets");
    },
  );

  test("across the cluster is made again in the orphan's namespace, once for a plan", async () => {
    const { fates, requests } = await sweepFamily({
      ...secretsMeet("throttled", undefined),
      mode: "dry-run",
    });
    expect(fates).toEqual(["protected: cascade-protected", "planned", "planned", UNREADABLE]);
    expect(requests.filter((request) => request === "list Secret default/")).toHaveLength(1);
  });

  test("of a kind with no namespace holds only the orphans with none", async () => {
    const { fates } = await sweepFamily({
      intercept: ({ verb, kind }) => (verb === "list" && kind === NODE ? "error" : undefined),
    });
    expect(fates).toEqual(["protected: cascade-protected", DELETED, DELETED, UNREADABLE]);
  });

  test("only after the plan stops the DELETE", async () => {
    const cluster = clusterWith();
    const parent = cluster.add(CONFIG_MAP, "parent", ORPHANED);
    cluster.add(SECRET, "child", ownedBy(parent));
    expect((await run(cluster, secretsMeet("error", "default"))).fate(parent)).toBe("waiting");
  });

  test("holds no item, which has no cascade", async () => {
    const cluster = clusterWith();
    const item = cluster.add(ITEM, "export", OF_WEB);
    const { fate, report } = await run(cluster, {
      rules: [exportsByApp()],
      ...secretsMeet("error", undefined, "default"),
    });
    expect([fate(item), report.warnings]).toEqual([DELETED, []]);
  });
});

describe.each<[string, string, Options]>([
  ["a 403", "secrets", { unlisted: [SECRET] }],
  ["--exclude-kinds", "secrets", { excludedKinds: ["secrets"] }],
  ["an API that is down", "objects of example.com/v1", { discovery: outageOf(WIDGET) }],
])("a blind spot by %s", (_, what, options) => {
  test("holds no deletion, and is named in a warning and in the backup", async () => {
    const cluster = clusterWith(WIDGET);
    const orphan = cluster.add(CONFIG_MAP, "orphan", ORPHANED);
    const saved: BackupEntry[] = [];
    const backup = { location: "backups", save: async (entry: BackupEntry) => void saved.push(entry) };
    const { fate, report } = await run(cluster, { ...options, backup });
    expect(fate(orphan)).toBe(DELETED);
    expect(report.warnings).toEqual([expect.stringContaining(`Not seen: ${what}. `)]);
    expect(saved).toMatchObject([{ missing: [expect.stringContaining(what)] }]);
  });

  test("is no warning where nothing is deleted", async () => {
    expect((await run(clusterWith(WIDGET), options)).report.warnings).toEqual([]);
  });
});

test("an excluded kind is never requested", async () => {
  const cluster = clusterWith();
  const orphan = cluster.add(SECRET, "db", ORPHANED);
  const { fate, log } = await run(cluster, { excludedKinds: ["configmaps"] });
  expect(fate(orphan)).toBe("unknown: owner-unreadable");
  expect(log.filter(({ kind }) => kind === CONFIG_MAP)).toEqual([]);
});
