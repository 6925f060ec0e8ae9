import { describe, expect, test } from "vitest";
import { dangling, DEPLOYMENT, MemoryCluster, RELIC, SECRET } from "../../simulation/memory/index.ts";
import { byApp, run } from "../verify/fixtures.ts";

const REPORTED = "report: not-enforced";

describe("--enforce PROOF:RULE", () => {
  const REPLACED = "deleted: owner-replaced";

  /** A Secret for each of `by-app`, `by-stage` and `owner-refs`, whose owner has a new UID. */
  async function sweepUnder(enforce: string[]) {
    const cluster = new MemoryCluster();
    cluster.add(DEPLOYMENT, "web");
    const keys = ["app", "stage"];
    const secrets = [
      ...keys.map((key) =>
        cluster.add(SECRET, key, { labels: { [key]: "web" }, annotations: { uid: "old" } }),
      ),
      cluster.add(SECRET, "referring", { owners: [dangling(DEPLOYMENT, "web")] }),
    ];
    const rules = keys.map((label) =>
      byApp({ id: `by-${label}` }, { name: { label }, uid: { annotation: "uid" } }),
    );
    const { fate, finding } = await run(cluster, { rules, enforce });
    return { fates: secrets.map(fate), remedy: finding(secrets[0])?.remedy };
  }

  test.each([
    ["replaced-owners:by-app", [REPLACED, REPORTED, REPORTED]],
    ["replaced-owners:owner-refs", [REPORTED, REPORTED, REPLACED]],
    ["removed-kinds:by-app", [REPORTED, REPORTED, REPORTED]],
    ["replaced-owners", [REPLACED, REPLACED, REPLACED]],
  ])("lends that proof to that rule alone: %s", async (name, expected) => {
    expect((await sweepUnder([name])).fates).toEqual(expected);
  });

  test("is the remedy for a rule of the user's", async () => {
    expect((await sweepUnder([])).remedy).toBe("--enforce replaced-owners:by-app");
  });

  test.each([
    ["by-app", REPORTED],
    ["owner-refs", "deleted: owner-kind-removed"],
  ])("lets a reference to a removed kind go for owner-refs alone: %s gives %s", async (id, expected) => {
    const cluster = new MemoryCluster();
    const secret = cluster.add(SECRET, "db", { owners: [dangling(RELIC, "web")] });
    const { fate } = await run(cluster, { rules: [byApp()], enforce: [`removed-kinds:${id}`] });
    expect(fate(secret)).toBe(expected);
  });
});
