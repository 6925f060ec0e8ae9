import assert from "node:assert/strict";
import type { ControlPlane } from "../../cluster/control-plane.ts";
import { NO_HOLDS } from "../dry-run.ts";
import { amount, atLeast, atMost, beside, type Figure, type Options, ratio, usage } from "../figures.ts";
import { createNamespaces, createOrphans, withCluster } from "../fixtures.ts";
import { inTurns, KGC, median, type Run, runBare, runKgc, type SentRequest } from "../measure.ts";
import { builds, contenders } from "../released.ts";

const ORPHANS = 10_000;
const QPS = 50;

export async function* deleting({ home, rounds }: Options): AsyncIterable<Figure> {
  const programs = await builds(home);
  const runs = await withCluster({}, async (cluster) => {
    await createNamespaces(cluster);
    const loop = (settings: object) => async () =>
      runBare("bare-deleter", cluster, JSON.stringify(await createOrphans(cluster, ORPHANS)), settings);
    const loops = { bare: loop({}), planning: loop({ BENCH_PLANS: "1" }) };
    const sweeps = contenders(programs, (program) => sweep(cluster, ORPHANS, "", program));
    return inTurns(Math.min(rounds, 3), { ...loops, ...sweeps }, { warmUp: false });
  });
  const { bare, planning, kgc } = runs;
  const rateOf = (each: readonly Run[]): number => median(each.map(deleteRate));
  yield usage("a bare GET-then-DELETE loop, 10,000 orphans", bare);
  yield { what: "its deletions a second", value: amount(rateOf(bare)) };
  yield beside(runs, (each) => usage("a sweep, with its scan and its plan", each));
  yield beside(runs, (each) => ({ what: "its deletions a second", value: amount(rateOf(each)) }));
  yield beside(runs, (each) => atLeast("its rate over the loop's", rateOf(each) / rateOf(bare), 0.7, "×"));
  yield beside(runs, (each) =>
    atLeast("the same, counting the scan and the plan", ratio(bare, each), 0.7, "×"),
  );
  yield {
    what: "the same for a bare loop that also reads each owner first",
    value: amount(ratio(bare, planning), "×"),
  };
  const ownerReads = median(kgc.map(({ requests }) => requests.filter(isOwnerRead).length));
  yield atLeast("GETs of each owner: to plan, and to delete", ownerReads / ORPHANS, 2);
}

export async function* rateLimit(): AsyncIterable<Figure> {
  const { requests } = await withCluster({}, async (cluster) => {
    await createNamespaces(cluster);
    return sweep(cluster, 100, ` --qps ${QPS}`);
  });
  const times = requests.map(({ at }) => at);
  yield atMost(`requests a second under --qps ${QPS}`, Math.round(perSecond(times)), QPS);
  const busiest = Math.max(
    ...times.map((from) => times.filter((at) => at >= from && at < from + 1000).length),
  );
  yield { what: "in the busiest second", value: amount(busiest) };
}

async function sweep(cluster: ControlPlane, orphans: number, flags = "", program = KGC): Promise<Run> {
  await createOrphans(cluster, orphans);
  const run = await runKgc(cluster, `sweep --yes ${NO_HOLDS} -o json${flags}`, {}, { program });
  assert.equal(run.requests.filter(isDelete).length, orphans);
  assert.deepEqual(await cluster.list("v1", "Secret"), []);
  return { ...run, stdout: "" };
}

const isDelete = ({ method }: SentRequest): boolean => method === "DELETE";
const isOwnerRead = ({ url }: SentRequest): boolean => url.includes("/configmaps/gone-");

/** From the first DELETE to the last. */
function deleteRate({ requests }: Run): number {
  return perSecond(requests.filter(isDelete).map(({ at }) => at));
}

function perSecond(times: readonly number[]): number {
  return (1000 * (times.length - 1)) / ((times.at(-1) ?? NaN) - (times[0] ?? NaN));
}
