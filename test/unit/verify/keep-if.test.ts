import { describe, expect, test } from "vitest";
import type { LookupSource, RuleSource } from "../../../src/rules/config/schema.ts";
import { CONFIG_MAP, DEPLOYMENT, MemoryCluster, SECRET } from "../../simulation/memory/index.ts";
import { byApp, OF_WEB, type Options, ORPHANED, run } from "./fixtures.ts";

const KEPT = "protected: keep-if";
const DELETED = "deleted: owner-absent";
const UNKNOWN = "unknown: rule-error";

async function fateUnder(rule: RuleSource, options: Options = {}) {
  const cluster = new MemoryCluster();
  cluster.add(CONFIG_MAP, "pin", { labels: { app: "web", tier: "db" }, spec: { isSet: true } });
  cluster.add(CONFIG_MAP, "other", { labels: { app: "api", tier: "cache" } });
  cluster.add(DEPLOYMENT, "a", { spec: { keeps: false } });
  cluster.add(DEPLOYMENT, "b", { spec: { keeps: true } });
  const secret = cluster.add(SECRET, "db", OF_WEB);
  return (await run(cluster, { rules: [rule], ...options })).fate(secret);
}

describe("keepIf", () => {
  test.each([
    [KEPT, "object.metadata.name == 'db'"],
    [DELETED, "object.metadata.name == 'other'"],
    [UNKNOWN, "object.spec.missing"],
  ])("gives %s for %s", async (fate, keepIf) => {
    expect(await fateUnder(byApp({ keepIf }))).toBe(fate);
  });

  test.each([
    [KEPT, "['a', 'b', 'gone']"],
    ["deleted: owner-released", "['a', 'gone']"],
  ])("gives %s when asked about each owner in hand of %s", async (fate, names) => {
    const owner = { each: { cel: names }, name: { cel: "item" }, releasedIf: "true" };
    expect(await fateUnder(byApp({ keepIf: "owner.spec.keeps" }, owner))).toBe(fate);
  });

  test("keeps an object that its ownerReferences would delete too", async () => {
    const cluster = new MemoryCluster();
    const secret = cluster.add(SECRET, "db", { ...OF_WEB, ...ORPHANED });
    expect((await run(cluster, { rules: [byApp({ keepIf: "true" })] })).fate(secret)).toBe(KEPT);
  });
});

describe("a lookup", () => {
  const keepIfFound = (found: LookupSource, keepIf: string) => byApp({ lookups: { found }, keepIf });
  const kind = "ConfigMap";
  const IS_PIN = "size(lookups.found) == 1 && lookups.found[0].metadata.name == 'pin'";

  test.each<[string, LookupSource, string]>([
    ["by name is the object", { kind, name: "pin" }, "lookups.found.spec.isSet"],
    ["of an absent object is null", { kind, name: "gone" }, "lookups.found == null"],
    ["whose name is unset is null", { kind, name: { label: "unset" } }, "lookups.found == null"],
    ["with no name lists all", { kind }, "size(lookups.found) == 2"],
    ["lists by selector", { kind, selector: "tier=db" }, IS_PIN],
    ["lists by labels", { kind, labels: { app: { label: "app" } } }, IS_PIN],
    ["lists by both", { kind, selector: "tier", labels: { app: { label: "app" } } }, IS_PIN],
    ["lists by name in any namespace", { kind, name: "pin", anyNamespace: true }, IS_PIN],
    [
      "lists whole objects",
      { kind, selector: "tier=db" },
      "lookups.found.exists(each, has(each.spec.isSet))",
    ],
  ])("%s", async (_, lookup, keepIf) => {
    expect(await fateUnder(keepIfFound(lookup, keepIf))).toBe(KEPT);
  });

  test.each<[string, LookupSource, Options]>([
    ["GET fails", { kind, name: "pin" }, { ungettable: [CONFIG_MAP] }],
    ["listing fails", { kind }, { unlisted: [CONFIG_MAP] }],
    ["kind is not served", { kind: "Relic.example.org", name: "pin" }, {}],
    ["namespace is missing", { kind, name: "pin", namespace: { label: "unset" } }, {}],
  ])("whose %s leaves the object unknown", async (_, lookup, options) => {
    const rule = keepIfFound(lookup, "object.metadata.name == 'other' && lookups.found != null");
    expect(await fateUnder(rule, options)).toBe(UNKNOWN);
  });

  test("of whole objects never borrows the answer to a read of their metadata", async () => {
    const lookups = {
      brief: { kind, name: "pin" },
      whole: { kind, name: "pin" },
      few: { kind },
      all: { kind },
    };
    const keepIf = `lookups.brief.metadata.name == 'pin' && has(lookups.whole.spec.isSet)
      && size(lookups.few) == 2 && lookups.all.exists(each, has(each.spec.isSet))`;
    expect(await fateUnder(byApp({ lookups, keepIf }))).toBe(KEPT);
  });

  test("lists every object of an API that gives them no UID", async () => {
    const reader: Options["reader"] = (real) => ({
      async list(query, onPage) {
        if (query.kind !== CONFIG_MAP) return real.list(query, onPage);
        onPage(["a/x", "a/y", "b/x"].map((path) => ({ metadata: { namespace: path[0], name: path[2]! } })));
        return { status: "complete", evidence: "" };
      },
    });
    const rule = keepIfFound({ kind, anyNamespace: true }, "size(lookups.found) == 3");
    expect(await fateUnder(rule, { reader })).toBe(KEPT);
  });

  describe("that decides who is a dependent", () => {
    const rule = (name: string) =>
      byApp({
        dependents: { kinds: ["Secret"], where: "lookups.pin == null" },
        lookups: { pin: { kind, name } },
      });

    test("is made before the owner is judged", async () => {
      expect(await fateUnder(rule("pin"))).toBe("no finding");
      expect(await fateUnder(rule("gone"))).toBe(DELETED);
    });

    test("is never taken for unset if it fails, which would lift its rule's veto", async () => {
      const cluster = new MemoryCluster();
      const secret = cluster.add(SECRET, "db", { ...OF_WEB, ...ORPHANED });
      const dependents = { kinds: ["Secret"], where: "has(lookups.pin)" };
      const rules = [byApp({ dependents, lookups: { pin: { kind: "Relic.example.org", name: "pin" } } })];
      const { fate, finding } = await run(cluster, { rules });
      expect(fate(secret)).toBe(UNKNOWN);
      expect(finding(secret)?.message).toContain("the lookup pin failed");
    });

    test("leaves the object unknown if it fails", async () => {
      expect(await fateUnder(rule("gone"), { ungettable: [CONFIG_MAP] })).toBe(UNKNOWN);
    });
  });
});

test("of a list of conditions any keeps, even beside one that fails, and the finding gives its reason", async () => {
  const keepIf = [
    { cel: "object.metadata.labels.tier == 'gold' // fails where unset", because: "it is golden" },
    { cel: "'legal-hold' in object.metadata.labels", because: "it is on hold" },
  ];
  const cluster = new MemoryCluster();
  const secrets = [{ tier: "gold" }, { "legal-hold": "" }, {}, { tier: "tin" }].map((labels, index) =>
    cluster.add(SECRET, `db-${index}`, { labels: { app: "web", ...labels } }),
  );
  const { fate, finding } = await run(cluster, { rules: [byApp({ keepIf })] });
  expect(secrets.map(fate)).toEqual([
    "protected: keep-if",
    "protected: keep-if",
    "unknown: rule-error",
    "deleted: owner-absent",
  ]);
  expect(secrets.slice(0, 2).map((each) => finding(each)?.message)).toEqual([
    "it is golden",
    "it is on hold",
  ]);
});

test("a reason that holds another rule's deletion names its own rule", async () => {
  const cluster = new MemoryCluster();
  const secret = cluster.add(SECRET, "db", { ...OF_WEB, ...ORPHANED });
  const rules = [byApp({ action: "report", keepIf: [{ cel: "true", because: "it is on hold" }] })];
  expect((await run(cluster, { rules })).finding(secret)?.message).toBe(
    "the rule by-app keeps it: it is on hold",
  );
});
