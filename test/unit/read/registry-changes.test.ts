import { expect, test } from "vitest";
import type { Discovery } from "../../../src/model/kind.ts";
import { dangling, RELIC, SECRET } from "../../simulation/memory/index.ts";
import { adding, clusterWith, run } from "../verify/fixtures.ts";

test.each<[string, (truth: Discovery) => Discovery]>([
  ["Relic.museum.example.org is served again", adding(RELIC)],
  ["Relic.attic.example.net is served since the scan", adding({ ...RELIC, group: "attic.example.net" })],
])("a kind that the scan lacked is not removed, and the finding says that %s", async (evidence, change) => {
  const cluster = clusterWith();
  const secret = cluster.add(SECRET, "db", { owners: [dangling(RELIC, "vase")] });
  const { fate, finding } = await run(cluster, {
    enforce: ["removed-kinds"],
    discovery: (truth, isFirst) => (isFirst ? {} : change(truth)),
  });
  expect([fate(secret), finding(secret)?.owners[0]?.evidence]).toEqual([
    "unknown: owner-unresolvable",
    evidence,
  ]);
});
