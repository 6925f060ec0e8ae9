import { expect, test } from "vitest";
import { sweep } from "../../src/engine/sweep.ts";
import { CONFIG_MAP, connect, dangling, type Fault, MemoryCluster, SECRET } from "./memory/index.ts";

interface Case {
  /** What meets each DELETE in turn. */
  readonly faults: readonly Fault[];
  /** What happens as the first DELETE arrives. */
  readonly meanwhile?: "owner returns" | "signal";
  /** Whether the Secret itself can't be read. */
  readonly isUnreadable?: boolean;
  readonly finalizers?: readonly string[];
}

async function sweepOneOrphan({ faults, meanwhile, isUnreadable, finalizers = [] }: Case) {
  const cluster = new MemoryCluster();
  const secret = cluster.add(SECRET, "db", { owners: [dangling(CONFIG_MAP, "app")], finalizers });
  const stopping = new AbortController();
  let deletes = 0;
  const { job, writers } = connect(cluster, {
    signal: stopping.signal,
    intercept({ verb, kind }) {
      if (verb !== "delete") return verb === "get" && kind === SECRET && isUnreadable ? "error" : undefined;
      if (meanwhile === "owner returns") cluster.add(CONFIG_MAP, "app");
      if (meanwhile === "signal") stopping.abort();
      return faults[deletes++];
    },
  });
  const [finding] = (await sweep(job, { writers })).findings;
  const isInDoubt = finding?.outcomeMessage?.includes("may have taken effect") === true;
  return { outcome: finding?.outcome, isInDoubt, deletes, isThere: cluster.current(secret) !== undefined };
}

test.each<[string, Case, Partial<Awaited<ReturnType<typeof sweepOneOrphan>>>]>([
  [
    "a DELETE is not repeated once the owner is back",
    { faults: ["throttled"], meanwhile: "owner returns" },
    { outcome: "skipped", deletes: 1, isThere: true },
  ],
  [
    "a DELETE that is turned away every time fails after eleven attempts, and is not in doubt",
    { faults: Array(20).fill("throttled"), isUnreadable: true },
    { outcome: "failed", isInDoubt: false, deletes: 11, isThere: true },
  ],
  [
    "a DELETE that had no effect before a signal is skipped",
    { faults: ["throttled"], meanwhile: "signal" },
    { outcome: "skipped", isInDoubt: false, deletes: 1, isThere: true },
  ],
  [
    "a DELETE whose reply is lost after a signal is in doubt",
    { faults: ["cut"], meanwhile: "signal" },
    { outcome: "failed", isInDoubt: true, deletes: 1, isThere: false },
  ],
  [
    "a lost reply stays in doubt although the owner is back",
    { faults: ["cut"], meanwhile: "owner returns", isUnreadable: true },
    { outcome: "failed", isInDoubt: true, deletes: 1, isThere: false },
  ],
  [
    "a lost reply stays in doubt although the next DELETE meets a conflict",
    { faults: ["cut"], isUnreadable: true, finalizers: ["example.com/hold"] },
    { outcome: "failed", isInDoubt: true, deletes: 2, isThere: true },
  ],
  [
    "a lost reply is settled by the next DELETE's 404",
    { faults: ["cut"], isUnreadable: true },
    { outcome: "gone", deletes: 2, isThere: false },
  ],
  [
    "an error is not in doubt once the object is read as it was",
    { faults: Array(4).fill("error") },
    { outcome: "failed", isInDoubt: false, deletes: 4, isThere: true },
  ],
])("%s", async (_, given, expected) => {
  expect(await sweepOneOrphan(given)).toMatchObject(expected);
});
