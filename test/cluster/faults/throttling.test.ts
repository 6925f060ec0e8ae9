import { expect, test } from "vitest";
import { Random } from "../../simulation/scenario/random.ts";
import { fault, useCluster } from "../../support/index.ts";
import { stageOn } from "./stage.ts";

const cluster = useCluster();

const THROTTLED = fault.answer(429, "Too many requests", { "retry-after": "0" });
const NAMES = Array.from({ length: 42 }, (_, index) => `orphan-${index}`);

async function stageWithOrphans() {
  const stage = await stageOn(cluster);
  await Promise.all(NAMES.map((name) => stage.secret(name)));
  return stage;
}

test("with 60% of the requests after the plan answered 429, no orphan is said to be no longer due", async () => {
  const stage = await stageWithOrphans();
  const random = new Random(13);
  const isPlanned = () => stage.proxy.sent(/\/configmaps\/orphan-/).length > NAMES.length;
  const throttled = stage.proxy.on(() => isPlanned() && random.percent(60), THROTTLED);

  const result = await stage.sweep();

  expect(throttled.hits).toBeGreaterThan(NAMES.length);
  for (const [name, outcome] of Object.entries(await stage.outcomes(result))) {
    expect(["deleted", "waiting", "failed"], name).toContain(outcome);
    if (outcome !== "deleted") expect(result.finding(name)?.outcomeMessage).toContain("429");
  }
});

test("an orphan whose owner is answered 429 to the end waits with that cause, and the others go", async () => {
  const stage = await stageWithOrphans();
  const unlucky = new Random(13).some(60, NAMES);
  for (const name of unlucky) stage.at("re-reading", name, THROTTLED);

  const result = await stage.sweep();

  expect(await stage.outcomes(result)).toEqual(
    Object.fromEntries(NAMES.map((name) => [name, unlucky.includes(name) ? "waiting" : "deleted"])),
  );
  for (const name of unlucky) {
    expect(result.finding(name)?.outcomeMessage).toMatch(
      `it could not be checked again: ConfigMap ${stage.namespace}/${name}: 429`,
    );
  }
});
