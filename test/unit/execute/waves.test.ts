import pLimit from "p-limit";
import { describe, expect, test } from "vitest";
import type { Writers } from "../../../src/engine/execute/delete.ts";
import { sweep } from "../../../src/engine/sweep.ts";
import type { BackupStore } from "../../../src/ports/backup.ts";
import type { ClusterReader } from "../../../src/ports/reader.ts";
import { Permit } from "../../../src/proof/permit.ts";
import type { RuleSource } from "../../../src/rules/config/schema.ts";
import {
  CONFIG_MAP,
  type Exchange,
  type Fields,
  ITEM,
  type MemoryCluster,
  NAMESPACE,
  SECOND,
  SECRET,
  WIDGET,
} from "../../simulation/memory/index.ts";
import { permitFor } from "../../support/permits.ts";
import { byApp, clusterWith, jobOn, KEPT, OF_WEB, type Options, ORPHANED, run } from "../verify/fixtures.ts";

const CLAIMED: RuleSource = {
  id: "claimed",
  action: "delete",
  dependents: { kinds: ["Secret"], selector: "app" },
  claimedBy: { kind: "Widget", names: { field: "spec.secrets" } },
};
const FAR = { latency: () => 60, maxDeletes: Infinity, allowNoOwners: true, rules: [CLAIMED] };

const nameOf = (index: number) => `db-${String(index).padStart(3, "0")}`;

function withOrphans(count: number, fields: Fields = {}, kind = SECRET) {
  const cluster = clusterWith(WIDGET);
  const orphans = Array.from({ length: count }, (_, index) =>
    cluster.add(kind, nameOf(index), { ...OF_WEB, ...fields }),
  );
  return { cluster, orphans };
}

const isListing = ({ verb, kind }: Exchange) => verb === "list" && kind === WIDGET;
const isDelete = ({ verb }: Exchange) => verb === "delete";
const claim = (cluster: MemoryCluster, ...secrets: string[]) =>
  cluster.add(WIDGET, "claimant", { spec: { secrets } });
const backupThat = (save: BackupStore["save"]): BackupStore => ({ location: "backup", save });
const outcomesOf = ({ findings }) => [...new Set(findings.map(({ outcome }) => outcome))];

/** The longest time from the latest such read to a DELETE. */
function longestSince(isRead: (read: Exchange) => boolean, log: readonly Exchange[]): number {
  const reads = log.filter(isRead);
  const ages = log
    .filter(isDelete)
    .map(({ sentAt }) => sentAt - reads.findLast(({ servedAt }) => servedAt <= sentAt)!.servedAt);
  return Math.max(...ages);
}

/** How many listings of Widgets the deletions take, beyond those of a dry run. */
async function listingsToDelete(cluster: MemoryCluster, options: Options) {
  const planned = (await run(cluster, { ...options, mode: "dry-run" })).log.filter(isListing).length;
  const { log, report } = await run(cluster, options);
  expect(outcomesOf(report)).toEqual(["deleted"]);
  return log.filter(isListing).length - planned;
}

describe("deletions that are ready together", () => {
  const WEB = { annotations: { app: "web" }, ...OF_WEB };
  const byName = { name: { annotation: "app" } };

  test.each<[string, RuleSource]>([
    ["claimants", CLAIMED],
    ["owners by labels", byApp({ owner: { kind: "Widget", labels: { app: { label: "app" } } } })],
    ["owners in any namespace", byApp({}, { ...byName, kind: "Widget", anyNamespace: true })],
    ["a lookup", byApp({ lookups: { all: { kind: "Widget" } }, keepIf: "size(lookups.all) > 0" }, byName)],
  ])("share one listing of %s", async (_, rule) => {
    expect(await listingsToDelete(withOrphans(40, WEB).cluster, { ...FAR, rules: [rule] })).toBe(1);
  });

  test("share one listing as items too, and each is still asked for just before it goes", async () => {
    const rule = { ...CLAIMED, dependents: { external: { command: ["exports"] }, selector: "app" } };
    const options = { ...FAR, rules: [rule] };
    expect(await listingsToDelete(withOrphans(40, {}, ITEM).cluster, options)).toBe(1);
    const { log } = await run(withOrphans(40, {}, ITEM).cluster, options);
    for (const { name, sentAt } of log.filter(isDelete)) {
      const asked = log.findLast((each) => each.verb === "get" && each.name === name)!;
      expect(sentAt - asked.servedAt).toBeLessThanOrEqual(2 * 60);
    }
  });

  test.each([1, 8])("each leave within a second of a listing, %i at a time", async (concurrency) => {
    const count = 35 * concurrency;
    const { log, report } = await run(withOrphans(count).cluster, { ...FAR, concurrency });
    expect(outcomesOf(report)).toEqual(["deleted"]);
    expect(longestSince(isListing, log)).toBeLessThan(SECOND);
    expect(await listingsToDelete(withOrphans(count).cluster, { ...FAR, concurrency })).toBe(3);
  });

  test("are held by a claim that appears after their first listing, unless they fit in its second", async () => {
    const { cluster, orphans } = withOrphans(40);
    const intercept: Options["intercept"] = ({ verb, name }) =>
      void (verb === "delete" && name === nameOf(0) && claim(cluster, ...orphans.map((each) => each.name)));
    const { fate } = await run(cluster, { ...FAR, concurrency: 1, intercept });
    expect(orphans.map(fate)).toEqual([
      ...Array(15).fill("deleted: unclaimed"),
      ...Array(25).fill("skipped"),
    ]);
  });

  test("share no listing that started before their own backup ended", async () => {
    const { cluster, orphans } = withOrphans(4);
    const backup = backupThat(async ({ object: { metadata } }) => {
      if (metadata.name < nameOf(2)) return;
      // The first two set off after two seconds, so their listing is still within its second.
      await cluster.clock.sleep(2100);
      claim(cluster, nameOf(2), nameOf(3));
    });
    const { fate } = await run(cluster, { ...FAR, backup });
    expect(orphans.map(fate)).toEqual(["deleted: unclaimed", "deleted: unclaimed", "skipped", "skipped"]);
  });

  test("take a new listing for a DELETE that is tried again", async () => {
    const { cluster, orphans } = withOrphans(4);
    const intercept: Options["intercept"] = ({ verb, name = "" }) => {
      if (verb !== "delete" || name > nameOf(1)) return undefined;
      claim(cluster, nameOf(0), nameOf(1));
      return "error";
    };
    const { fate, log } = await run(cluster, { ...FAR, intercept });
    expect(orphans.slice(0, 2).map(fate)).toEqual(["skipped", "skipped"]);
    expect(log.filter(isDelete)).toHaveLength(4);
  });

  test("each read a named owner by themselves, after the listing", async () => {
    const { log } = await run(withOrphans(20, ORPHANED).cluster, FAR);
    const { servedAt } = log.findLast(isListing)!;
    const gets = log.filter(
      ({ verb, name, sentAt }) => verb === "get" && name === "gone" && sentAt >= servedAt,
    );
    expect([gets.length, log.filter(isDelete).length]).toEqual([20, 20]);
  });

  test("all go where a named owner's GET alone takes over a second", async () => {
    const { cluster } = withOrphans(20, ORPHANED);
    const reader = (real: ClusterReader): Partial<ClusterReader> => ({
      get: (query) => cluster.clock.sleep(query.name === "gone" ? 1200 : 0).then(() => real.get(query)),
    });
    expect(outcomesOf((await run(cluster, { ...FAR, reader })).report)).toEqual(["deleted"]);
  });

  test("read their guards again after a long wait, and are saved only once", async () => {
    const { cluster } = withOrphans(40);
    const saved: string[] = [];
    const backup = backupThat(async ({ object }) => void saved.push(object.metadata.name));
    const intercept: Options["intercept"] = ({ verb }) => cluster.clock.advance(verb === "delete" ? 700 : 0);
    const { log, report } = await run(cluster, { ...FAR, concurrency: 1, intercept, backup });
    expect([outcomesOf(report), saved.length]).toEqual([["deleted"], 40]);
    expect(longestSince(({ kind }) => kind === NAMESPACE, log)).toBeLessThan(10 * SECOND);
  });

  test("are held by a kgc/keep that their Namespace got while they waited", async () => {
    const { cluster, orphans } = withOrphans(200);
    const namespace = cluster.find(NAMESPACE, undefined, "default")!;
    const intercept: Options["intercept"] = ({ verb }) =>
      void (verb === "delete" && cluster.update(namespace, KEPT));
    const { fate } = await run(cluster, { ...FAR, concurrency: 1, intercept });
    expect(orphans.slice(-60).map(fate)).toEqual(Array(60).fill("skipped"));
  });

  test("send nothing more after a signal", async () => {
    const { cluster, orphans } = withOrphans(40);
    const stopping = new AbortController();
    const intercept: Options["intercept"] = ({ verb }) => void (verb === "delete" && stopping.abort());
    const { log, finding } = await run(cluster, { ...FAR, intercept, signal: stopping.signal });
    expect(log.filter(({ wasSentAfterSignal }) => wasSentAfterSignal)).toEqual([]);
    expect(orphans.map((each) => finding(each)?.outcomeMessage)).toEqual([
      ...Array(8).fill(undefined),
      ...Array(32).fill("the run stopped first"),
    ]);
  });

  test("don't all wait because one listing failed", async () => {
    const { cluster, orphans } = withOrphans(40);
    let failures = 0;
    const intercept: Options["intercept"] = ({ kind }) =>
      kind === WIDGET && failures-- > 0 ? "error" : undefined;
    const { fate } = await run(cluster, { ...FAR, intercept, afterPlan: () => (failures = 1) });
    expect(orphans.map(fate)).toEqual([...Array(8).fill("waiting"), ...Array(32).fill("deleted: unclaimed")]);
  });

  test.each([0.5, 1, 5, 20])(
    "all go at %s DELETEs a second, each by a permit that is in time",
    async (qps) => {
      const { cluster } = withOrphans(60);
      const { clock } = cluster;
      const { job, writers } = jobOn(cluster, FAR);
      const queue = pLimit(1);
      let [nextAt, late] = [0, 0];
      const send: Writers["cluster"]["delete"] = async (permit) => {
        const orphan = Permit.spend(permit);
        const sendBy = clock.monotonic() + orphan.timeLeftMs;
        await queue(async () => {
          await clock.sleep(Math.max(0, nextAt - clock.monotonic()));
          nextAt = clock.monotonic() + SECOND / qps;
        });
        if (clock.monotonic() <= sendBy) return writers.cluster.delete(permitFor(orphan));
        late++;
        return { status: "retry", message: "late", hadNoEffect: true };
      };
      // More in flight than a permit's five seconds let through would be late without any sharing.
      const concurrency = Math.min(8, qps * 4);
      const limited = { ...writers.cluster, delete: send };
      const report = await sweep({ ...job, concurrency }, { writers: { ...writers, cluster: limited } });
      expect(outcomesOf(report)).toEqual(["deleted"]);
      expect(late).toBeGreaterThan(0);
    },
  );
});

describe("under after", () => {
  const rules = [
    byApp({ id: "first", dependents: { kinds: ["ConfigMap"] } }),
    byApp({ id: "later", after: ["first"] }),
  ];
  const isOfSiblings = ({ verb, kind }: Exchange) => verb === "list" && kind === CONFIG_MAP;

  test("no deletion rests on a listing from before the earlier ones ended", async () => {
    const { cluster, orphans } = withOrphans(3, OF_WEB);
    cluster.add(CONFIG_MAP, "first", OF_WEB);
    const third = byApp({ id: "last", dependents: { kinds: ["Widget"] }, after: ["first", "later"] });
    const last = cluster.add(WIDGET, "last", OF_WEB);
    const intercept: Options["intercept"] = ({ verb, kind }) =>
      void (verb === "delete" && kind === SECRET && cluster.add(CONFIG_MAP, "new", OF_WEB));
    const { fate } = await run(cluster, {
      ...FAR,
      rules: [...rules, third],
      intercept,
    });
    expect([...orphans, last].map(fate)).toEqual([...Array(3).fill("deleted: owner-absent"), "waiting"]);
  });

  test("a listing is shared for three seconds, and a new sibling holds the deletions after that", async () => {
    const { cluster, orphans } = withOrphans(40, OF_WEB);
    const intercept: Options["intercept"] = ({ verb }) =>
      void (verb === "delete" && cluster.add(CONFIG_MAP, "new", OF_WEB));
    const { fate, log } = await run(cluster, { ...FAR, rules, concurrency: 1, intercept });
    expect(orphans.slice(-10).map(fate)).toEqual(Array(10).fill("waiting"));
    expect(longestSince(isOfSiblings, log)).toBeLessThan(3.2 * SECOND);
  });

  test("a sibling that appears during a slow backup holds the deletion", async () => {
    const { cluster, orphans } = withOrphans(1, OF_WEB);
    const backup = backupThat(async () => {
      cluster.add(CONFIG_MAP, "new", OF_WEB);
      await cluster.clock.sleep(6 * SECOND);
    });
    expect(orphans.map((await run(cluster, { ...FAR, rules, backup })).fate)).toEqual(["waiting"]);
  });
});
