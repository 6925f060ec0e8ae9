import { describe, expect, test } from "vitest";
import type { Kind } from "../../../src/model/kind.ts";
import {
  BUNDLE,
  CONFIG_MAP,
  dangling,
  DEPLOYMENT,
  type Fault,
  type Fields,
  FORMER_BUNDLE,
  FORMER_GAUGE,
  GAUGE,
  MOVED_TENANT,
  RELIC,
  SECRET,
  TENANT,
  WIDGET,
} from "../../simulation/memory/index.ts";
import { byApp, clusterWith, OF_WEB, ORPHANED, ownedBy, run } from "../verify/fixtures.ts";

const ENFORCED = { enforce: ["removed-kinds"] };
const KIND_REMOVED = "deleted: owner-kind-removed";
const UNSURE = "unknown: owner-unresolvable";

describe.each(["a reference", "ifKindRemoved"])("an owner whose kind is removed, by %s", (way) => {
  function setUp(former: Kind, current: Kind) {
    const cluster = clusterWith(current);
    const owner = { kind: `${former.kind}.${former.group}`, ifKindRemoved: "absent" };
    const isRule = way === "ifKindRemoved";
    const secret = cluster.add(SECRET, "db", isRule ? OF_WEB : { owners: [dangling(former, "web")] });
    return { cluster, secret, options: isRule ? { rules: [byApp({}, owner)] } : ENFORCED };
  }

  test.each<[string, string, Kind, Kind, string, Fields?]>([
    [UNSURE, "has its name", FORMER_BUNDLE, BUNDLE, "web"],
    [UNSURE, "has its name and no namespace", TENANT, MOVED_TENANT, "web"],
    [UNSURE, "has its name and can't be deleted", FORMER_GAUGE, GAUGE, "web"],
    [KIND_REMOVED, "has another name", FORMER_BUNDLE, BUNDLE, "other"],
    [KIND_REMOVED, "is in another namespace", FORMER_BUNDLE, BUNDLE, "web", { namespace: "other" }],
  ])(
    "gives %s where another group's object of that Kind %s",
    async (expected, _, former, current, name, fields) => {
      const { cluster, secret, options } = setUp(former, current);
      cluster.add(current, name, fields);
      expect((await run(cluster, options)).fate(secret)).toBe(expected);
    },
  );

  test.each([
    ["its namesake appears", BUNDLE],
    ["another group begins to serve its Kind", WIDGET],
  ])("keeps its dependent if after the plan %s", async (_, installed) => {
    const { cluster, secret, options } = setUp(FORMER_BUNDLE, installed);
    const afterPlan = () => {
      cluster.install(BUNDLE);
      cluster.add(BUNDLE, "web");
    };
    expect((await run(cluster, { ...options, afterPlan })).fate(secret)).toBe("skipped");
  });
});

describe("a kind that can't be deleted, and so is not scanned", () => {
  test.each([RELIC, DEPLOYMENT])("keeps an object whose owner's UID lives in it (%#)", async (kind) => {
    const cluster = clusterWith(GAUGE);
    const { uid } = cluster.add(GAUGE, "sales");
    const inUse = cluster.add(SECRET, "in-use", { owners: [{ ...dangling(kind, "web"), uid }] });
    const orphan = cluster.add(SECRET, "orphan", { owners: [dangling(kind, "gone")] });
    const { fate, requests } = await run(cluster, ENFORCED);
    expect([inUse, orphan].map(fate)).toEqual([
      "unknown: owner-elsewhere",
      expect.stringMatching(/^deleted/),
    ]);
    expect(requests.filter((request) => request === "list Gauge")).toHaveLength(1);
  });

  test.each<[Fault, string, Kind]>([
    ["error", "unknown: owner-unreadable", RELIC],
    ["forbidden", KIND_REMOVED, RELIC],
    ["error", "deleted: owner-absent", DEPLOYMENT],
  ])("and whose listing meets %s gives %s (%#)", async (fault, expected, owner) => {
    const cluster = clusterWith(GAUGE);
    const secret = cluster.add(SECRET, "db", { owners: [dangling(owner, "web")] });
    const { fate } = await run(cluster, {
      ...ENFORCED,
      intercept: ({ kind }) => (kind === GAUGE ? fault : undefined),
    });
    expect(fate(secret)).toBe(expected);
  });

  test("is never listed in a healthy cluster", async () => {
    const cluster = clusterWith(GAUGE);
    cluster.add(SECRET, "db", ownedBy(cluster.add(DEPLOYMENT, "web")));
    expect((await run(cluster)).requests).not.toContain("list Gauge");
  });
});

test("a removed kind's owner is unknown while a scanned kind failed anywhere, beside one that is withheld", async () => {
  const cluster = clusterWith(WIDGET, GAUGE);
  const secret = cluster.add(SECRET, "db", { owners: [dangling(RELIC, "web")] });
  const { fate } = await run(cluster, {
    ...ENFORCED,
    unlisted: [GAUGE],
    intercept: ({ kind, namespace }) => (kind === WIDGET && !namespace ? "error" : undefined),
  });
  expect(fate(secret)).toBe("unknown: owner-unreadable");
});

test.each([
  ["certmanager.k8s.io/v1alpha1", "Certificate", KIND_REMOVED],
  ["apps/v1", "deployment", "deleted: owner-absent"],
  ["resource.k8s.io/v1alpha1", "Widget", UNSURE],
  ["v1beta1", "Bundle", UNSURE],
])("a dangling reference to %s %s gives %s", async (apiVersion, kind, expected) => {
  const cluster = clusterWith(BUNDLE);
  const secret = cluster.add(SECRET, "db", { owners: [{ apiVersion, kind, name: "web", uid: "gone" }] });
  const { fate, finding } = await run(cluster, ENFORCED);
  expect(fate(secret)).toBe(expected);
  expect(finding(secret)?.message).not.toContain("serves no Bundle");
});

describe("a rule whose required kind is gone", () => {
  const keys = { requires: "Relic.museum.example.org", keepIf: "has(object.metadata.labels.retain)" };
  const RETAINED = { labels: { app: "web", retain: "yes" } };

  test.each<[string, string, Fields, object?]>([
    ["protected: keep-if", "that its keepIf keeps", { ...ORPHANED, ...RETAINED }],
    ["protected: owned-elsewhere", "whose owner it finds", { ...ORPHANED, labels: { app: "live" } }],
    ["deleted: owner-absent", "that it doesn't keep", { ...ORPHANED, ...OF_WEB }],
    [
      "deleted: owner-absent",
      "that it would keep, were it not disabled",
      { ...ORPHANED, ...RETAINED },
      { disable: ["by-app"] },
    ],
    ["no finding", "that only it would find", OF_WEB],
  ])("gives %s for an orphan %s", async (expected, _, fields, options) => {
    const cluster = clusterWith();
    cluster.add(DEPLOYMENT, "live");
    const secret = cluster.add(SECRET, "db", fields);
    expect((await run(cluster, { rules: [byApp(keys)], ...options })).fate(secret)).toBe(expected);
  });

  test("still keeps what would go with an orphan", async () => {
    const cluster = clusterWith();
    const parent = cluster.add(CONFIG_MAP, "parent", ORPHANED);
    cluster.add(SECRET, "db", { ...ownedBy(parent), ...RETAINED });
    expect((await run(cluster, { rules: [byApp(keys)] })).fate(parent)).toBe("protected: cascade-protected");
  });
});
