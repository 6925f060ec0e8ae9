import { expect, test } from "vitest";
import { DEPLOYMENT, HOUR, MemoryCluster, PVC, SECRET } from "../../simulation/memory/index.ts";
import { byApp, OF_WEB, type Options, ORPHANED, run, withTwin } from "../verify/fixtures.ts";
import { CLAIMS_ALLOWED, mounting } from "../verify/use-fixtures.ts";

test("a claim that changed because it got a user is not deleted on the listings from before that change", async () => {
  const cluster = new MemoryCluster();
  const claim = cluster.add(PVC, "data", ORPHANED);
  let isTaken = false;
  const intercept: Options["intercept"] = ({ verb }) => {
    if (verb !== "delete" || isTaken) return;
    isTaken = true;
    cluster.add(DEPLOYMENT, "user", mounting(claim));
    cluster.update(claim, { annotations: { "volume.kubernetes.io/selected-node": "a" } });
  };
  const { fate } = await run(cluster, { ...CLAIMS_ALLOWED, intercept });
  expect(fate(claim)).toBe("skipped");
});

test("an orphan that is renewed all the time gets its grace mark, and then goes", async () => {
  const cluster = new MemoryCluster();
  const orphan = cluster.add(SECRET, "lease", ORPHANED);
  // One renewal in each run, between the scan and the writes.
  const options = { graceMs: HOUR, afterPlan: () => cluster.current(orphan) && cluster.update(orphan, {}) };
  const messages = [];
  for (let runs = 0; runs < 3; runs++) {
    messages.push(...(await run(cluster, options)).report.changes.map(({ message }) => message));
    cluster.clock.advance(2 * HOUR);
  }
  expect({ isThere: cluster.current(orphan) !== undefined, messages }).toMatchObject({
    isThere: false,
    messages: [undefined],
  });
});

test.each([false, true])(
  "the keepIf of a second kind that the scan missed holds an orphan (renewed: %s)",
  async (isRenewed) => {
    const cluster = new MemoryCluster();
    const orphan = cluster.add(SECRET, "db", { ...ORPHANED, ...OF_WEB });
    const twin = withTwin(SECRET);
    const asSecret = <Query extends { kind: typeof SECRET }>(query: Query): Query =>
      query.kind.kind === "Twin" ? { ...query, kind: SECRET } : query;
    let isPlanned = false;
    const { fate, finding } = await run(cluster, {
      ...twin,
      rules: [byApp({ dependents: { kinds: ["Twin.twin.example.com"] }, keepIf: "true" })],
      reader: (real) => ({
        get: (query) => real.get(asSecret(query)),
        list: (query, onPage) =>
          query.kind.kind === "Twin" && query.namespace === undefined
            ? Promise.resolve({ status: "failed", forbidden: false, why: "503", evidence: "503" })
            : real.list(asSecret(query), onPage),
      }),
      afterPlan: () => void (isPlanned = true),
      backup: { location: "memory", save: () => Promise.resolve() },
      intercept: ({ verb, name }) => {
        if (!isRenewed || !isPlanned || verb !== "get" || name !== "db") return;
        isPlanned = false;
        cluster.update(orphan, {});
      },
    });
    expect(`${fate(orphan)} ${finding(orphan)?.outcomeMessage}`).toMatch(/^skipped .*keepIf/);
  },
);
