import { expect, test } from "vitest";
import type { Kind } from "../../../src/model/kind.ts";
import type { RuleSource } from "../../../src/rules/config/schema.ts";
import { CONFIG_MAP, DEPLOYMENT, NAMESPACE, PVC, SECRET } from "../../simulation/memory/index.ts";
import type { Fault } from "../../simulation/memory/wire.ts";
import { byApp, clusterWith, OF_WEB, type Options, ownedBy, run } from "../verify/fixtures.ts";

const PIN = { pin: { kind: "ConfigMap", name: "pin" } };
const PINNED = byApp({ lookups: PIN, keepIf: "lookups.pin != null" });
const UNPINNED = byApp({ lookups: PIN, dependents: { kinds: "Secret", where: "lookups.pin == null" } });
const CLAIMED: RuleSource = {
  id: "claimed",
  action: "delete",
  dependents: { kinds: ["Secret"], selector: "app" },
  claimedBy: { kind: "ConfigMap", names: { field: "spec.secret" } },
};

function failingAfterPlan(refused: string, unreadable: Kind, fault: Fault, change?: () => unknown): Options {
  let isPlanned = false;
  return {
    afterPlan: () => {
      isPlanned = true;
      change?.();
    },
    intercept: ({ verb, kind }) => (isPlanned && verb === refused && kind === unreadable ? fault : undefined),
  };
}

test.each<["get" | "list", string, Kind, RuleSource]>([
  ["get", "its owner", DEPLOYMENT, PINNED],
  ["list", "the names that its label may stand for", DEPLOYMENT, PINNED],
  ["get", "the lookup of its keepIf", CONFIG_MAP, PINNED],
  ["get", "the lookup of its where", CONFIG_MAP, UNPINNED],
  ["list", "its claimants", CONFIG_MAP, CLAIMED],
  ["get", "its Namespace", NAMESPACE, PINNED],
  ["list", "a protected kind", PVC, PINNED],
  ["list", "its users", DEPLOYMENT, CLAIMED],
])("a deletion that can't %s %s again waits, with the cause", async (verb, _, kind, rule) => {
  for (const fault of ["throttled", "error", "stall"] as const) {
    const cluster = clusterWith();
    const orphan = cluster.add(SECRET, "db", OF_WEB);
    const { fate, finding, report } = await run(cluster, {
      rules: [rule],
      ...failingAfterPlan(verb, kind, fault),
    });
    expect([fate(orphan), report.complete]).toEqual(["waiting", false]);
    expect(finding(orphan)?.outcomeMessage).toMatch(new RegExp(`^it could not be checked again: .*${fault}`));
  }
});

test("a released dependent waits if its owner can't be read again, although its reference is present", async () => {
  const cluster = clusterWith();
  const orphan = cluster.add(SECRET, "db", { ...OF_WEB, ...ownedBy(cluster.add(DEPLOYMENT, "web")) });
  const rules = [byApp({}, { releasedIf: "true" })];
  const { fate } = await run(cluster, { rules, ...failingAfterPlan("get", DEPLOYMENT, "error") });
  expect(fate(orphan)).toBe("waiting");
});

test("a deletion whose owner is back is no longer due, whatever else can't be read", async () => {
  const cluster = clusterWith();
  const orphan = cluster.add(SECRET, "db", OF_WEB);
  const options = failingAfterPlan("get", CONFIG_MAP, "error", () => cluster.add(DEPLOYMENT, "web"));
  const { finding } = await run(cluster, { rules: [PINNED], ...options });
  expect(finding(orphan)).toMatchObject({
    outcome: "skipped",
    outcomeMessage: expect.stringContaining("no longer due: its owner is present"),
  });
});
