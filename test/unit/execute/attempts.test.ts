import { describe, expect, test } from "vitest";
import { sweep } from "../../../src/engine/sweep.ts";
import {
  CONFIG_MAP,
  connect,
  DEPLOYMENT,
  type Fault,
  type Fields,
  ITEM,
  MemoryCluster,
  SECOND,
  SECRET,
  type Thing,
} from "../../simulation/memory/index.ts";
import { byApp, exportsByApp, KEPT, OF_WEB, type Options, ORPHANED, run } from "../verify/fixtures.ts";

type Change = (cluster: MemoryCluster, orphan: Thing) => unknown;

interface Scene extends Options {
  readonly isItem?: boolean;
  readonly fields?: Fields;
  /** Happens as the first DELETE arrives. */
  readonly meanwhile?: Change;
}

async function sweepThrough(faults: readonly Fault[], { isItem, fields, meanwhile, ...options }: Scene = {}) {
  const cluster = new MemoryCluster();
  const orphan = cluster.add(isItem ? ITEM : SECRET, "db", { ...OF_WEB, ...fields });
  let deletes = 0;
  const intercept: Options["intercept"] = ({ verb }) => {
    if (verb !== "delete") return undefined;
    if (deletes === 0) meanwhile?.(cluster, orphan);
    return faults[deletes++];
  };
  const rules = [byApp(), exportsByApp()];
  const { finding, log } = await run(cluster, { rules, latency: () => 0, intercept, ...options });
  const times = log.filter(({ verb }) => verb === "delete").map(({ sentAt }) => sentAt);
  const pauses = times.slice(1).map((time, index) => time - times[index]!);
  return {
    outcome: finding(orphan)?.outcome,
    message: finding(orphan)?.outcomeMessage,
    deletes,
    pauses,
    log,
  };
}

const HELD: Fields = { finalizers: ["a.example/x", "b.example/y"] };
const remake: Change = (cluster) => cluster.add(SECRET, "db");
const touch: Change = (cluster, orphan) => cluster.update(orphan, {});
const keep: Change = (cluster, orphan) => cluster.update(orphan, { annotations: KEPT.labels });
const remove: Change = (cluster, orphan) => cluster.delete(orphan);

describe("a DELETE", () => {
  test.each<[string, string, Fault[], Scene]>([
    ["that is accepted", "deleted", [], {}],
    ["that finalizers hold", "terminating", [], { fields: HELD }],
    ["that is refused", "blocked", ["forbidden"], {}],
    ["of what has just gone", "gone", [], { meanwhile: remove }],
    ["of what was just marked to keep", "skipped", [], { meanwhile: keep }],
    ["of what has changed and can't be read", "skipped", [], { meanwhile: touch, ungettable: [SECRET] }],
    ["of what was just made again", "skipped", [], { meanwhile: remake }],
    ["of what another has begun to delete", "skipped", [], { meanwhile: remove, fields: HELD }],
    ["whose reply is lost", "gone", ["cut"], {}],
    ["whose reply is lost and that finalizers hold", "terminating", ["cut"], { fields: HELD }],
    ["that errs while the object is marked to keep", "skipped", ["error"], { meanwhile: keep }],
    ["that errs while the object is made again", "gone", ["error"], { meanwhile: remake }],
    ["of an item that has just gone", "gone", [], { isItem: true, meanwhile: remove }],
    ["that an adapter refuses", "blocked", ["forbidden"], { isItem: true }],
    ["that an adapter fails", "failed", ["error"], { isItem: true }],
  ])("%s is not repeated, and ends as %s", async (_, outcome, faults, scene) => {
    expect(await sweepThrough(faults, scene)).toMatchObject({ outcome, deletes: 1 });
  });

  test("that a server dry run accepts stays planned, whatever would hold the object", async () => {
    const rehearsed = await sweepThrough([], { fields: HELD, mode: "server-dry-run" });
    expect(rehearsed).toMatchObject({ outcome: "planned", deletes: 1 });
  });

  test("that meets a conflict says whether the object was made again", async () => {
    expect((await sweepThrough([], { meanwhile: remake })).message).toContain("recreated");
  });

  test("that fails for good is reported with its cause", async () => {
    const cluster = new MemoryCluster();
    cluster.add(SECRET, "db", ORPHANED);
    const { job, writers } = connect(cluster);
    const failing = {
      ...writers.cluster,
      delete: async () => ({ status: "failed", message: "400" }) as const,
    };
    const { findings } = await sweep(job, { writers: { ...writers, cluster: failing } });
    expect(findings).toMatchObject([{ outcome: "failed", outcomeMessage: "400" }]);
  });

  test("names the finalizers that hold the object", async () => {
    expect((await sweepThrough([], { fields: HELD })).message).toBe("held by a.example/x, b.example/y");
  });

  test.each<[string, Fault, Scene, number[]]>([
    ["failed", "error", {}, [250, 500, 1000]],
    ["waiting", "throttled", { isItem: true }, [250, 500, 1000]],
  ])("ends as %s after four times %s, with pauses between, for %j", async (outcome, fault, scene, pauses) => {
    expect(await sweepThrough(Array(9).fill(fault), scene)).toMatchObject({ outcome, pauses });
  });

  test("follows a Retry-After ten times, each time with a new proof", async () => {
    const { outcome, pauses, log } = await sweepThrough(Array(10).fill("throttled"));
    expect({ outcome, pauses }).toEqual({ outcome: "deleted", pauses: Array(10).fill(10 * SECOND) });
    const before = log.filter((_, index) => log[index + 1]?.verb === "delete");
    expect(before.map(({ verb, name }) => `${verb} ${name}`)).toEqual(Array(11).fill("get web"));
  });

  test("that is throttled eleven times fails with that cause", async () => {
    const ending = await sweepThrough(Array(20).fill("throttled"));
    expect(ending).toMatchObject({ outcome: "failed", message: "throttled", deletes: 11 });
  });

  test("that was throttled still has its attempts for a fault", async () => {
    const faults: Fault[] = [...Array(5).fill("throttled"), "error", "error", "error"];
    expect(await sweepThrough(faults)).toMatchObject({ outcome: "deleted", deletes: 9 });
  });

  test.each([false, true])("is never repeated once the owner is back (an item: %s)", async (isItem) => {
    const meanwhile: Change = (cluster) => cluster.add(DEPLOYMENT, "web");
    const { outcome, deletes, log } = await sweepThrough(["throttled"], { isItem, meanwhile });
    expect({ outcome, deletes }).toEqual({ outcome: "skipped", deletes: 1 });
    const after = log.slice(log.findIndex(({ verb }) => verb === "delete"));
    // For a Secret, the listing of its users may show the owner first.
    expect(after.filter(({ kind }) => kind === DEPLOYMENT).at(-1)?.verb).toBe(isItem ? "get" : "list");
  });

  test.each<[string, Fields]>([
    ["deleted", {}],
    ["terminating", HELD],
  ])("that was in doubt is settled by a later one that ends as %s", async (outcome, fields) => {
    expect(await sweepThrough(["error"], { fields, ungettable: [SECRET] })).toMatchObject({
      outcome,
      deletes: 2,
    });
  });
});

describe("a signal", () => {
  test("that comes with the owner's last answer stops the DELETE", async () => {
    const cluster = new MemoryCluster();
    const orphan = cluster.add(SECRET, "db", ORPHANED);
    const stopping = new AbortController();
    let reads = 0;
    const { fate } = await run(cluster, {
      signal: stopping.signal,
      intercept: ({ verb, kind }) =>
        void (verb === "get" && kind === CONFIG_MAP && ++reads === 2 && stopping.abort()),
    });
    expect(fate(orphan)).toBe("skipped");
  });

  test("after a DELETE that was turned away leaves an earlier one in doubt", async () => {
    const cluster = new MemoryCluster();
    const orphan = cluster.add(SECRET, "db", ORPHANED);
    const stopping = new AbortController();
    let deletes = 0;
    const { finding } = await run(cluster, {
      signal: stopping.signal,
      ungettable: [SECRET],
      intercept({ verb }) {
        if (verb !== "delete") return undefined;
        if (++deletes === 1) return "error";
        stopping.abort();
        return "throttled";
      },
    });
    expect(finding(orphan)?.outcomeMessage).toContain("may have taken effect");
  });

  test("lets the DELETE under way end, and nothing more is sent or announced", async () => {
    const cluster = new MemoryCluster();
    const orphans = ["a", "b"].map((name) => cluster.add(SECRET, name, ORPHANED));
    const stopping = new AbortController();
    const announced: string[] = [];
    const { finding, log } = await run(cluster, {
      concurrency: 1,
      signal: stopping.signal,
      intercept: ({ verb }) => void (verb === "delete" && stopping.abort()),
      onResult: ({ object, outcome }) => announced.push(`${object.name} ${outcome}`),
    });
    expect(orphans.map((orphan) => finding(orphan)?.outcome)).toEqual(["deleted", "skipped"]);
    expect(announced).toEqual(["a deleted"]);
    expect(log.filter(({ wasSentAfterSignal }) => wasSentAfterSignal)).toEqual([]);
  });
});

describe("a finalized owner", () => {
  async function sweepOwner(options: (stop: () => void) => Options) {
    const cluster = new MemoryCluster();
    const web = cluster.add(DEPLOYMENT, "web", { terminating: true, finalizers: ["kgc/exports"] });
    cluster.add(ITEM, "export", OF_WEB);
    const stopping = new AbortController();
    const { report } = await run(cluster, {
      rules: [exportsByApp({ finalizer: true })],
      signal: stopping.signal,
      ...options(() => stopping.abort()),
    });
    return { outcome: report.changes[0]?.outcome, isThere: cluster.current(web) !== undefined };
  }

  test("is let go once its items are reclaimed", async () => {
    expect(await sweepOwner(() => ({}))).toEqual({ outcome: "done", isThere: false });
  });

  test("is not let go while an item is left", async () => {
    const intercept: Options["intercept"] = ({ verb }) => (verb === "delete" ? "error" : undefined);
    expect(await sweepOwner(() => ({ intercept }))).toEqual({ outcome: "waiting", isThere: true });
  });

  test("is not let go after a signal", async () => {
    const result = await sweepOwner((stop) => ({
      intercept: ({ verb }) => void (verb === "delete" && stop()),
    }));
    expect(result).toEqual({ outcome: "skipped", isThere: true });
  });
});
