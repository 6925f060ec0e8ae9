import { describe, expect, test } from "vitest";
import { nameTestOf } from "../../../src/link/locate.ts";
import { ruleQuery } from "../../../src/link/queries.ts";
import { linksOf } from "../../../src/link/rules.ts";
import { Catalog } from "../../../src/model/catalog.ts";
import { matches } from "../../../src/proof/query.ts";
import type { RuleSource } from "../../../src/rules/config/schema.ts";
import {
  CLUSTER_ROLE,
  CONFIG_MAP,
  DEPLOYMENT,
  type Fields,
  MemoryCluster,
  SECRET,
} from "../../simulation/memory/index.ts";
import { candidate, DEPENDENT } from "../proof/fixtures.ts";
import { byApp, jobOn, OF_WEB, ORPHANED, run } from "../verify/fixtures.ts";

const DELETED = "deleted: owner-absent";
const BROKEN = "unknown: rule-error";
const GIVEN = { field: "spec.given" };
const giving = (given: unknown): Fields => ({ ...OF_WEB, spec: { given } });

async function sweepBy(rule: RuleSource, fields: Fields, cluster = new MemoryCluster()) {
  const secret = cluster.add(SECRET, "db", fields);
  const { fate, finding, requests } = await run(cluster, { rules: [rule] });
  return { fate: fate(secret), message: finding(secret)?.message, finding: finding(secret), requests };
}

test.each([
  [DELETED, "Namespace", "a plain name", "shop"],
  [BROKEN, "Namespace", "a dot", "shop.eu"],
  [DELETED, "Node", "a dot", "shop.eu"],
  [BROKEN, "Node", "a colon", "system:shop"],
  [DELETED, "ClusterRole", "a colon and capitals", "system:Shop"],
  [DELETED, "ClusterRole", "253 characters", "a".repeat(253)],
  [BROKEN, "ClusterRole", "254 characters", "a".repeat(254)],
  [BROKEN, "ClusterRole", "a slash", "team/shop"],
  [BROKEN, "ClusterRole", "a newline at its end", "shop\n"],
])(
  "a 404 is proof only for a name that its kind allows: %s for a %s with %s",
  async (fate, kind, _, name) => {
    expect((await sweepBy(byApp({}, { kind, name: GIVEN }), giving(name))).fate).toBe(fate);
  },
);

test.each([
  [DELETED, "a UUID", "5d41402a-bc4b-2a76-b971-9d911017c592"],
  [BROKEN, "a space before it", " 5d41402a"],
  [BROKEN, "a space after it", "5d41402a "],
  [BROKEN, "129 characters", "a".repeat(129)],
])("an owner is sought only by a UID that can be one: %s for %s", async (fate, _, uid) => {
  expect((await sweepBy(byApp({}, { uid: GIVEN }), giving(uid))).fate).toBe(fate);
});

describe("the finding for a value that can't be used", () => {
  test.each<[string, object, unknown]>([
    ["the field spec.given is no legal kind", { kind: GIVEN }, "hunter 2"],
    ["the field spec.given is no legal name", { name: GIVEN }, "hunter 2"],
    ["the field spec.given is no legal namespace", { namespace: GIVEN }, "hunter 2"],
    ["the field spec.given is no legal UID", { uid: GIVEN }, "hunter 2"],
    ["the field spec.given, which gives the namespace, is missing", { namespace: GIVEN }, undefined],
    ["the field spec.given, which gives the name, is empty", { name: GIVEN }, ""],
    [
      "the field spec.given, which gives the label value, is empty",
      { name: undefined, labels: { team: GIVEN } },
      "",
    ],
  ])("says that %s", async (why, owner, given) => {
    expect(await sweepBy(byApp({}, owner), giving(given))).toMatchObject({
      fate: BROKEN,
      message: expect.stringMatching(new RegExp(`${why}\\b`)),
    });
  });

  test.each<[object, Fields]>([
    [GIVEN, giving("Hunter2")],
    [{ annotation: "given" }, { annotations: { given: "Hunter2" } }],
  ])("never shows what %j holds, which may be a secret", async (name, fields) => {
    const cluster = new MemoryCluster();
    cluster.add(DEPLOYMENT, "hunter2");
    const { fate, finding } = await sweepBy(byApp({}, { name }), fields, cluster);
    expect(fate).toBe(BROKEN);
    expect(JSON.stringify(finding)).not.toMatch(/hunter2/i);
  });

  test("quotes a label, and its name is never asked for", async () => {
    const { fate, message, requests } = await sweepBy(byApp(), { labels: { app: "Shop_EU" } });
    expect([fate, message]).toEqual([BROKEN, expect.stringContaining('app ("Shop_EU") is no legal name')]);
    expect(requests.filter((each) => each.startsWith("get Deployment"))).toEqual([]);
  });

  test.each([
    ["is empty", "Deployment.apps", ""],
    ["is no legal name", "Relic.museum.example.org", "Shop_EU"],
  ])("says that a label %s, for the kind %s, and names no other owner", async (why, kind, app) => {
    const cluster = new MemoryCluster();
    cluster.add(DEPLOYMENT, "web");
    expect(await sweepBy(byApp({}, { kind }), { labels: { app } }, cluster)).toMatchObject({
      fate: BROKEN,
      message: expect.stringContaining(why),
    });
  });
});

test.each([
  [BROKEN, {}],
  [DELETED, { namespace: "default" }],
])("a dependent in no namespace is %s where its namespaced owner has %j", async (expected, owner) => {
  const cluster = new MemoryCluster();
  const role = cluster.add(CLUSTER_ROLE, "reader", OF_WEB);
  const rule = byApp({ dependents: { kinds: ["ClusterRole"] } }, owner);
  expect((await run(cluster, { rules: [rule] })).fate(role)).toBe(expected);
});

test.each([
  [DELETED, true, "'true'", {}],
  ["no finding", false, "'false'", {}],
  [BROKEN, "an error", "string(object.spec.given)", ORPHANED],
])("an object is %s where the rule's where gives %s", async (fate, _, text, fields) => {
  const rule = byApp({ dependents: { kinds: ["Secret"], where: `${text} == 'true'` } });
  expect((await sweepBy(rule, { ...OF_WEB, ...fields })).fate).toBe(fate);
});

describe("an orphan that lacks one of an owner's two labels", () => {
  const DEFAULTED = "object.metadata.?labels.?team.orValue('core')";

  test.each<[string, string, string, Fields]>([
    [BROKEN, "is set", DEFAULTED, { labels: { team: "red" } }],
    [BROKEN, "is set to its default", DEFAULTED, { labels: { team: "core" } }],
    [BROKEN, "comes from a list", "object.spec.teams[0]", { spec: { teams: ["red"] } }],
    [DELETED, "is only a default", DEFAULTED, { labels: { other: "x" } }],
    [DELETED, "is only its own name", "object.metadata.name", {}],
    [DELETED, "is null", "object.spec.team == 'none' ? null : object.spec.team", { spec: { team: "none" } }],
  ])("is %s where the other %s", async (fate, _, cel, fields) => {
    const labels = { team: { cel }, stage: { cel: "object.metadata.?labels.?stage.orValue(null)" } };
    const rule = byApp({}, { name: undefined, labels });
    expect((await sweepBy(rule, { ...ORPHANED, ...fields })).fate).toBe(fate);
  });
});

describe("each", () => {
  const EACH = byApp({}, { each: GIVEN, name: { cel: "item" } });

  test.each<[string, string, unknown]>([
    [DELETED, "is unset", undefined],
    [DELETED, "is an empty list", []],
    [BROKEN, "is text", "web"],
    [BROKEN, "is a map", { web: true }],
    [BROKEN, "has over 10,000 elements", Array(10_001).fill("web")],
  ])("leaves an orphan %s where it %s", async (fate, _, given) => {
    expect((await sweepBy(EACH, { ...ORPHANED, ...giving(given) })).fate).toBe(fate);
  });

  test("names no owner where it is unset", async () => {
    const rule = byApp({}, { each: GIVEN, name: { cel: "item.name" } });
    expect((await sweepBy(rule, OF_WEB)).fate).toBe("no finding");
  });
});

test.each<[string, RuleSource, object]>([
  ["an owner", byApp({}, { name: GIVEN }), { kind: "Deployment", group: "apps" }],
  ["a computed kind", byApp({}, { kind: GIVEN }), { kind: "owner", group: "" }],
  [
    "a claim",
    byApp({
      dependents: { kinds: ["Secret"], selector: "app", where: "object.spec.missing == 1" },
      owner: undefined,
      claimedBy: { kind: "Deployment.apps", names: { field: "spec.secret" } },
    }),
    { kind: "Deployment", group: "apps" },
  ],
])("a rule that fails for %s reports what it knows of the kind, and no name", async (_, rule, id) => {
  const { finding } = await sweepBy(rule, giving("not legal"));
  expect(finding?.owners).toMatchObject([{ ...id, name: "" }]);
});

test("an earlier dependent whose label is no legal name makes every later one wait", async () => {
  const cluster = new MemoryCluster();
  cluster.add(CONFIG_MAP, "first", { labels: { app: "Shop_EU" } });
  const second = cluster.add(SECRET, "second", OF_WEB);
  const first = byApp({ id: "first", dependents: { kinds: ["ConfigMap"] } });
  expect((await run(cluster, { rules: [first, byApp({ after: "first" })] })).fate(second)).toBe("waiting");
});

test("a Service's name has no dot", () => {
  const isName = nameTestOf({ ...SECRET, kind: "Service", plural: "services" });
  expect(["shop", "shop.eu"].map(isName)).toEqual([true, false]);
});

test.each<[boolean, string, object]>([
  [false, "a label", { label: "app" }],
  [true, "an annotation", { annotation: "app" }],
])("an illegal name may mean an owner that looks nothing like it: %s for %s", (expected, _, name) => {
  const { rules } = jobOn(new MemoryCluster(), { rules: [byApp({}, { name })] }).job;
  const catalog = new Catalog({ kinds: [DEPLOYMENT, SECRET], unavailable: [] });
  const given = { app: "Shop_EU" };
  const variables = { object: { metadata: { labels: given, annotations: given } } };
  const [link] = linksOf(rules.get("by-app")!.rule!, "db", {
    kind: SECRET,
    namespace: "default",
    variables,
    catalog,
  });
  const query = ruleQuery(link, DEPENDENT, { catalog, rules, isPartial: false });
  expect(matches(query, candidate({ kind: DEPLOYMENT })) !== "no").toBe(expected);
});
