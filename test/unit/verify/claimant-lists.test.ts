import { expect, test } from "vitest";
import { CONFIG_MAP, DEPLOYMENT, RELIC, SECRET, WIDGET } from "../../simulation/memory/index.ts";
import { clusterWith, OF_WEB, run } from "./fixtures.ts";

const claimants = ["Widget.example.com", "Relic.museum.example.org"];
const claimed = (dependents: object = { selector: "app" }) => ({
  id: "claimed",
  action: "delete" as const,
  allowNoOwners: true,
  dependents: { kinds: ["Secret"], ...dependents },
  claimedBy: claimants.map((kind) => ({ kind, names: { field: "spec.secret" } })),
});

function scene() {
  const cluster = clusterWith(WIDGET, RELIC);
  cluster.add(WIDGET, "widget", { spec: { secret: "first" } });
  cluster.add(RELIC, "relic", { spec: { secret: "second" } });
  const secrets = ["first", "second", "third"].map((name) =>
    cluster.add(SECRET, name, { ...OF_WEB, annotations: { made: "yes" } }),
  );
  return { cluster, secrets };
}

test.each([{ selector: "app" }, { hasAnnotation: "made" }, { where: "has(object.metadata.labels)" }])(
  "with the dependents %j, a claimant of any kind in the list keeps an object",
  async (dependents) => {
    const { cluster, secrets } = scene();
    const other = cluster.add(SECRET, "other");
    const { fate } = await run(cluster, { rules: [claimed(dependents)] });
    expect([...secrets, other].map(fate)).toEqual([
      "no finding",
      "no finding",
      "deleted: unclaimed",
      "no finding",
    ]);
  },
);

test.each([WIDGET, RELIC])("without a listing of $plural nothing is unclaimed", async (kind) => {
  const { cluster, secrets } = scene();
  const { fate } = await run(cluster, { rules: [claimed()], unlisted: [kind] });
  expect(fate(secrets[2]!)).toBe("unknown: owner-unreadable");
});

test("a claimant of the last kind that appears after the plan stops the deletion", async () => {
  const { cluster, secrets } = scene();
  const afterPlan = () => cluster.add(RELIC, "late", { spec: { secret: "third" } });
  expect((await run(cluster, { rules: [claimed()], afterPlan })).fate(secrets[2]!)).toBe("skipped");
});

const byInventory = (keys: object = {}) => ({
  ...claimed({ kinds: ["Secret", "ConfigMap"], selector: "app" }),
  claimedBy: {
    kind: "Widget.example.com",
    each: { field: "spec.resources" },
    names: { cel: "item.name" },
    namespace: { cel: "item.namespace" },
    ...keys,
  },
});

test("under each, a name and its namespace stay a pair, and dependentKind narrows it to one kind", async () => {
  const cluster = clusterWith(WIDGET);
  const resources = [
    { kind: "Secret", namespace: "a", name: "one" },
    { kind: "Secret", namespace: "b", name: "two" },
  ];
  cluster.add(WIDGET, "widget", { spec: { resources } });
  const listed = cluster.add(SECRET, "one", { ...OF_WEB, namespace: "a" });
  const crossed = cluster.add(SECRET, "two", { ...OF_WEB, namespace: "a" });
  const namesake = cluster.add(CONFIG_MAP, "one", { ...OF_WEB, namespace: "a" });
  const rule = { ...byInventory({ dependentKind: { cel: "item.kind" } }), action: "advisory" as const };
  const { fate } = await run(cluster, { rules: [rule] });
  expect([listed, crossed, namesake].map(fate)).toEqual([
    "no finding",
    "report: advisory",
    "report: advisory",
  ]);
});

test("in a rule that deletes, a claim of that name in another kind is a doubt", async () => {
  const cluster = clusterWith(WIDGET);
  const resources = [
    { kind: "Scret", namespace: "a", name: "one" },
    { kind: "ClusterRole", namespace: "a", name: "shop:reader" },
  ];
  cluster.add(WIDGET, "widget", { spec: { resources } });
  const secrets = ["one", "two"].map((name) => cluster.add(SECRET, name, { ...OF_WEB, namespace: "a" }));
  const { fate } = await run(cluster, { rules: [byInventory({ dependentKind: { cel: "item.kind" } })] });
  expect(secrets.map(fate)).toEqual(["unknown: rule-error", "deleted: unclaimed"]);
});

test.each([
  ["text"],
  [[{ namespace: "default" }]],
  [[{ name: "", namespace: "default" }]],
  [[{ name: null, namespace: "default" }]],
])("an each of %j may claim anything", async (resources) => {
  const cluster = clusterWith(WIDGET);
  cluster.add(DEPLOYMENT, "web");
  cluster.add(WIDGET, "widget", { spec: { resources } });
  const secret = cluster.add(SECRET, "db", OF_WEB);
  expect((await run(cluster, { rules: [byInventory()] })).fate(secret)).toBe("unknown: rule-error");
});
