import { describe, expect, test } from "vitest";
import { isSlipFor } from "../../../src/link/spellings.ts";
import type { Kind } from "../../../src/model/kind.ts";
import type { RuleSource } from "../../../src/rules/config/schema.ts";
import {
  CONFIG_MAP,
  DEPLOYMENT,
  type Fields,
  ITEM,
  MemoryCluster,
  SECRET,
} from "../../simulation/memory/index.ts";
import { byApp, exportsByApp, OF_WEB, type Options, ORPHANED, ownedBy, run } from "../verify/fixtures.ts";

const DELETED = "deleted: owner-absent";
const MISSPELT = "unknown: rule-error";
const BY_LABEL = { kind: "Deployment.apps", name: { label: "app" } };
const named = (name: string, keys: Partial<RuleSource> = {}) => byApp(keys, { name });
const claimedBy = (field: string, more = {}) =>
  byApp({
    dependents: { kinds: ["Secret"], selector: "app" },
    owner: undefined,
    claimedBy: { kind: "Deployment.apps", names: { field }, ...more },
  });

test.each([
  [true, "team", "Team"],
  [true, "ID", "id"],
  [true, "taem", "team"],
  [true, "tema", "team"],
  [true, "etam", "team"],
  [true, "tem", "team"],
  [true, "teams", "team"],
  [true, "plotfarm", "platform"],
  [true, "platforms2", "platform"],
  [true, "example.com/taem", "example.com/team"],
  [true, "di", "id"],
  [true, "example.org/id", "exampel.org/id"],
  [true, "exampl.com/id", "example.com/id"],
  [true, "ap", "app"],
  [true, "example.com/ev", "example.com/env"],
  [true, "exmaple.com/id", "example.com/id"],
  [false, "a.io/id", "b.dev/id"],
  [false, "db", "dc"],
  [false, "tier", "time"],
  [false, "plotfam", "platform"],
  [false, "plotfarn", "platform"],
  [false, "example.com/ab", "example.com/ac"],
  [false, "example.com/tier", "example.com/time"],
])(
  "a slip is another case, an edit, a swap, or two edits of a long word: %s for %s and %s",
  (is, word, other) => {
    expect(isSlipFor(word, other)).toBe(is);
  },
);

/** What the Deployment `web` and the Secrets `in-use` and `orphan` have. */
type Scene = Partial<Record<"web" | "inUse" | "orphan", Fields>>;
const GONE: Fields = { labels: { app: "gone" } };

describe.each<[string, string, string, (word: string) => RuleSource, Scene]>([
  [
    "an owner's label key",
    "taem",
    "team",
    (word) => byApp({}, { name: undefined, labels: { [word]: { label: "app" } } }),
    { web: { labels: { team: "web" } } },
  ],
  [
    "an owner's label value",
    "prdo",
    "prod",
    (word) => byApp({}, { name: undefined, labels: { team: { label: "app" }, stage: word } }),
    { web: { labels: { team: "web", stage: "prod" } } },
  ],
  ["an owner's namespace", "defualt", "default", (word) => byApp({}, { namespace: word }), {}],
  [
    "a field that releasedIf reads",
    "revisons",
    "revisions",
    (word) => byApp({}, { releasedIf: `!(object.metadata.name in owner.spec.?${word}.orValue([]))` }),
    { web: { spec: { revisions: ["in-use"] } }, orphan: OF_WEB },
  ],
  [
    "a claimant's field",
    "secretNmae",
    "secretName",
    (word) => claimedBy(`spec.${word}`),
    { web: { spec: { secretName: "in-use" } } },
  ],
  [
    "a field of a claimant's list",
    "secert",
    "secret",
    (word) => claimedBy(`spec.volumes[*].${word}`),
    { web: { spec: { volumes: [{}, { secret: "in-use" }] } } },
  ],
  [
    "the label that names a second owner",
    "fallbcak",
    "fallback",
    (word) => byApp({ owner: [BY_LABEL, { ...BY_LABEL, name: { label: word } }] }),
    { inUse: { labels: { app: "gone", fallback: "web" } } },
  ],
  [
    "an annotation that keepIf reads",
    "retian",
    "retain",
    (word) => byApp({ keepIf: `object.metadata.?annotations.?${word}.hasValue()` }),
    { inUse: { ...GONE, annotations: { retain: "yes" } } },
  ],
  [
    "a key that the dependents' selector excludes",
    "pinend",
    "pinned",
    (word) => byApp({ dependents: { kinds: ["Secret"], selector: `!${word}` } }),
    { inUse: { labels: { app: "gone", pinned: "yes" } } },
  ],
  [
    "a key of a lookup's selector",
    "pnis",
    "pins",
    (word) =>
      byApp({
        lookups: { pins: { kind: "Deployment.apps", selector: word } },
        keepIf: "lookups.pins.exists(pin, pin.spec.secret == object.metadata.name)",
      }),
    { web: { labels: { pins: "yes" }, spec: { secret: "in-use" } }, inUse: GONE },
  ],
])("%s", (_, wrong, right, ruleWith, scene) => {
  async function sweepWith(word: string) {
    const cluster = new MemoryCluster();
    cluster.add(DEPLOYMENT, "web", scene.web);
    const inUse = cluster.add(SECRET, "in-use", scene.inUse ?? OF_WEB);
    const orphan = cluster.add(SECRET, "orphan", scene.orphan ?? GONE);
    const unrelated = cluster.add(CONFIG_MAP, "unrelated", ORPHANED);
    const { fate, finding } = await run(cluster, { rules: [ruleWith(word)] });
    return { fates: [inUse, orphan, unrelated].map(fate), message: finding(inUse)?.message };
  }

  test(`that is misspelt stops its own rule alone, and the finding suggests ${right}`, async () => {
    expect(await sweepWith(wrong)).toEqual({
      fates: [MISSPELT, MISSPELT, DELETED],
      message: expect.stringContaining(`Did you mean "${right}"?`),
    });
  });

  test("that is spelt right deletes only the orphan", async () => {
    const { fates } = await sweepWith(right);
    expect(fates.map((fate) => fate.startsWith("deleted"))).toEqual([false, true, true]);
  });
});

describe("an owner's name that the rule spells out", () => {
  const failing = (fault: "error" | "forbidden"): Options => ({
    intercept: ({ verb, kind }) => (verb === "list" && kind === DEPLOYMENT ? fault : undefined),
  });

  test.each<[string, string, RuleSource, Options?]>([
    [MISSPELT, "is a slip from a live one", named("platfrom")],
    [
      MISSPELT,
      "is a slip from a live one, in another namespace too",
      byApp({}, { name: "platfrom", anyNamespace: true }),
    ],
    [DELETED, "is like no live one", named("source")],
    [DELETED, "is another of a series", named("pr-41")],
    [DELETED, "is another of a series, with more digits", named("pr-420")],
    [DELETED, "is a slip from one, and lives in another namespace", named("billing")],
    [DELETED, "is a slip, under the rule's allowNoOwners", named("platfrom", { allowNoOwners: true })],
    [DELETED, "is a slip, under --allow-no-owners", named("platfrom"), { allowNoOwners: true }],
    [DELETED, "is of a kind whose listing is withheld", named("source"), failing("forbidden")],
    ["unknown: owner-unreadable", "is of a kind whose listing fails", named("source"), failing("error")],
  ])("gives %s where it %s", async (expected, _, rule, options) => {
    const cluster = new MemoryCluster();
    for (const name of ["platform", "pr-42", "biling"]) cluster.add(DEPLOYMENT, name);
    cluster.add(DEPLOYMENT, "billing", { namespace: "other" });
    cluster.add(DEPLOYMENT, "billings", { namespace: "other" });
    const mirrors = ["a", "b", "c", "d"].map((name) => cluster.add(SECRET, name));
    const { fate } = await run(cluster, { rules: [rule], ...options });
    expect(mirrors.map(fate)).toEqual(mirrors.map(() => expected));
  });

  test("is checked in the dependent's namespace, where only that can be listed", async () => {
    const cluster = new MemoryCluster();
    cluster.add(DEPLOYMENT, "platform");
    const mirror = cluster.add(SECRET, "mirror");
    const { fate, finding } = await run(cluster, {
      rules: [named("platfrom")],
      intercept: ({ kind, namespace }) => (kind === DEPLOYMENT && !namespace ? "forbidden" : undefined),
    });
    expect(fate(mirror)).toBe(MISSPELT);
    expect(finding(mirror)?.message).toContain("allowNoOwners");
  });
});

describe("a misspelt key", () => {
  test.each<[string, RuleSource, Fields]>([
    ["an owner's label", byApp({}, { name: { label: "apq" } }), OF_WEB],
    [
      "a selector",
      byApp({ dependents: { kinds: ["Secret"], selector: "teir" } }),
      { labels: { app: "web", tier: "db" } },
    ],
    [
      "hasAnnotation",
      byApp({ dependents: { kinds: ["Secret"], hasAnnotation: "apq" } }),
      { ...OF_WEB, annotations: { app: "web" } },
    ],
    ["a label that ends in a digit", byApp({}, { name: { label: "app2" } }), { labels: { app1: "web" } }],
    ["a rule with allowNoOwners", byApp({ allowNoOwners: true }, { name: { label: "apq" } }), OF_WEB],
  ])("in %s keeps from other rules only the objects that have the near miss", async (_, rule, fields) => {
    const cluster = new MemoryCluster();
    const meant = cluster.add(SECRET, "meant", { ...ORPHANED, ...fields });
    const other = cluster.add(SECRET, "other", ORPHANED);
    const { fate } = await run(cluster, { rules: [rule] });
    expect([meant, other].map(fate)).toEqual([MISSPELT, DELETED]);
  });

  test.each<[string, Partial<RuleSource>, Options, Fields]>([
    ["its rule is disabled", {}, { disable: ["by-app"] }, {}],
    ["its rule is advisory", { action: "advisory" }, {}, {}],
    ["a later object has it", {}, {}, { labels: { apq: "web" } }],
  ])("keeps nothing where %s", async (_, keys, options, later) => {
    const cluster = new MemoryCluster();
    const orphan = cluster.add(SECRET, "db", { ...ORPHANED, ...OF_WEB });
    cluster.add(SECRET, "later", later);
    const { fate } = await run(cluster, { rules: [byApp(keys, { name: { label: "apq" } })], ...options });
    expect(fate(orphan)).toBe(DELETED);
  });

  test("in a keepIf holds an orphan that would take the rule's dependent along", async () => {
    const cluster = new MemoryCluster();
    const parent = cluster.add(CONFIG_MAP, "parent", ORPHANED);
    cluster.add(SECRET, "db", { ...ownedBy(parent), labels: { app: "web", retain: "yes" } });
    const { fate } = await run(cluster, { rules: [byApp({ keepIf: "has(object.metadata.labels.retian)" })] });
    expect(fate(parent)).toBe("protected: cascade-unreadable");
  });

  test("in an earlier rule makes a later one wait", async () => {
    const cluster = new MemoryCluster();
    cluster.add(CONFIG_MAP, "first", OF_WEB);
    const second = cluster.add(SECRET, "second", OF_WEB);
    const first = byApp({ id: "first", dependents: { kinds: ["ConfigMap"] } }, { name: { label: "apq" } });
    const { fate } = await run(cluster, { rules: [first, byApp({ after: "first" })] });
    expect(fate(second)).toBe("waiting");
  });

  test.each([
    ["retian", MISSPELT],
    ["retain", "protected: keep-if"],
  ])("is sought among an adapter's items too: %s gives %s", async (word, expected) => {
    const cluster = new MemoryCluster();
    const item = cluster.add(ITEM, "export", { labels: { app: "web", retain: "yes" } });
    const { fate } = await run(cluster, { rules: [exportsByApp({ keepIf: `has(object.labels.${word})` })] });
    expect(fate(item)).toBe(expected);
  });
});

describe("a field that no object has", () => {
  const object = (properties: object) => ({ type: "object", properties });
  const text = { type: "string" };
  const schemaWith = (spec: object) => ({ root: object({ spec: object(spec) }), components: {} });
  const TYPED = schemaWith({ login: text, users: { type: "array", items: object({ name: text }) } });
  const BOTH = { kinds: ["Secret", "ConfigMap"] };
  const orBy = (owner: object, keys: Partial<RuleSource> = {}) =>
    byApp({ owner: [BY_LABEL, { ...BY_LABEL, ...owner }], ...keys });
  const REPLICA = { name: { field: "spec.replica.app" } };

  async function sweepBy(
    rule: RuleSource,
    schemaOf: (kind: Kind) => typeof TYPED | undefined,
    fields: Fields = OF_WEB,
  ) {
    const cluster = new MemoryCluster();
    const secret = cluster.add(SECRET, "db", fields);
    const reader = () => ({ schema: async (kind: Kind) => schemaOf(kind) });
    // An exclusion wraps the reader, and must hand its schemas on.
    const { fate, finding, report } = await run(cluster, { rules: [rule], reader, excludedKinds: ["nodes"] });
    return {
      fate: fate(secret),
      message: finding(secret)?.message,
      warnings: report.warnings.filter((each) => each.includes("schema")),
    };
  }

  test.each<[string, string, RuleSource]>([
    [MISSPELT, "a claimant's", claimedBy("spec.credentials.name")],
    [MISSPELT, "a claimant's, in a list", claimedBy("spec.users[*].secret")],
    [MISSPELT, "a claim's namespace", claimedBy("spec.login", { namespace: { field: "spec.home" } })],
    [MISSPELT, "an owner's name", orBy(REPLICA)],
    [MISSPELT, "an owner's label", orBy({ name: undefined, labels: { team: { field: "spec.team" } } })],
    [MISSPELT, "the list of each", orBy({ each: { field: "spec.apps" }, name: { cel: "item" } })],
    [MISSPELT, "an owner's name, for two kinds", orBy(REPLICA, { dependents: BOTH })],
    [DELETED, "an owner's name, for every kind", orBy(REPLICA, { dependents: { kinds: "*" } })],
    [DELETED, "one that the schema has", orBy({ name: { field: "spec.login" } })],
    [DELETED, "one of the metadata", orBy({ name: { field: "metadata.generateName" } })],
  ])("is judged by the schema: %s as %s", async (expected, _, rule) => {
    expect((await sweepBy(rule, () => TYPED)).fate).toBe(expected);
  });

  test("is named in the finding, with the field that the schema has in its place", async () => {
    const { message } = await sweepBy(claimedBy("spec.logn.name"), () => TYPED);
    expect(message).toMatch(/Deployment\.apps has no field spec\.logn\. Did you mean .login/);
  });

  test("keeps from other rules an object for which its rule names no owner", async () => {
    expect((await sweepBy(byApp({}, REPLICA), () => TYPED, ORPHANED)).fate).toBe(MISSPELT);
  });

  test.each<[string, (kind: Kind) => typeof TYPED | undefined]>([
    ["there is no schema", () => undefined],
    ["one of its kinds has no schema", (kind) => (kind === SECRET ? TYPED : undefined)],
    [
      "one of its kinds may have it",
      (kind) => (kind === SECRET ? TYPED : schemaWith({ replica: object({}) })),
    ],
  ])("is no error where %s", async (_, schemaOf) => {
    expect((await sweepBy(orBy(REPLICA, { dependents: BOTH }), schemaOf)).fate).toBe(DELETED);
  });

  test("is no error once an object has it, whatever the schema says", async () => {
    const fields = { ...OF_WEB, spec: { replica: { app: "gone" } } };
    expect((await sweepBy(orBy(REPLICA), () => TYPED, fields)).fate).toBe(DELETED);
  });

  test("is one warning, and no error, inside .?", async () => {
    const rule = orBy(
      { name: { field: "spec.login" } },
      { keepIf: "object.spec.?protection.?level.hasValue()" },
    );
    expect(await sweepBy(rule, () => TYPED)).toMatchObject({
      fate: DELETED,
      warnings: [expect.stringContaining("has no field spec.protection,")],
    });
  });
});
