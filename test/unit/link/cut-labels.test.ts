import { describe, expect, test } from "vitest";
import { mayReadLabels, nameFrom, namespaceFrom } from "../../../src/link/label-names.ts";
import type { ValueSource } from "../../../src/rules/config/schema.ts";
import { compileValue } from "../../../src/rules/value.ts";
import { DEPLOYMENT, type Fields, MemoryCluster, SECRET } from "../../simulation/memory/index.ts";
import { LONG } from "../proof/fixtures.ts";
import { byApp, run } from "../verify/fixtures.ts";

const DELETED = "deleted: owner-absent";
const UNSURE = "unknown: owner-unresolvable";
const FULL = LONG.slice(0, 63);
const BOTH = "object.metadata.labels.app + '-' + object.metadata.labels.stage";
const FIRST_KEY = "object.metadata.labels.map(key, key)[0]";

function given(make: typeof nameFrom, source: ValueSource, object: object) {
  const value = compileValue(source);
  return make(value.evaluate({ object }) as string, [value], { object });
}
const labelled = (labels: object) => ({ metadata: { labels } });

test.each<[boolean, string, string, object]>([
  [true, "one of its two labels is full", BOTH, { app: FULL, stage: "eu" }],
  [false, "neither of its two labels is full", BOTH, { app: LONG.slice(0, 60), stage: "eu" }],
  [true, "it is a label's key that is full", FIRST_KEY, { [FULL]: "true" }],
  [true, "it is such a key, with an empty value", FIRST_KEY, { [FULL]: "" }],
  [false, "it is a short key", FIRST_KEY, { web: "true" }],
  [
    false,
    "only a suffix fills it, and another label chose that",
    "object.metadata.labels.app + (object.metadata.labels.stage == 'prod' ? '-eu' : '')",
    { app: LONG.slice(0, 60), stage: "prod" },
  ],
])("a name is taken for cut: %s where %s", (isFull, _, cel, labels) => {
  expect(given(nameFrom, { cel }, labelled(labels))).toMatchObject({ is: "mangled", isFull });
});

test.each<[string, string, ValueSource, object]>([
  ["exact", "30 characters", { label: "app" }, { app: LONG.slice(0, 30) }],
  ["mangled", "31 characters", { label: "app" }, { app: LONG.slice(0, 31) }],
  ["mangled", "31 characters, and a short one", { cel: BOTH }, { app: LONG.slice(0, 31), stage: "eu" }],
])("a namespace is %s where it comes from a label of %s", (is, _, source, labels) => {
  expect(given(namespaceFrom, source, labelled(labels)).is).toBe(is);
});

test.each<[string, ValueSource]>([
  ["mangled", { field: "spec.nodeSelector.app" }],
  ["exact", { field: "spec.selectorOwner" }],
  ["exact", { field: "spec.owner" }],
  ["exact", { annotation: "app" }],
  ["mangled", { cel: "object.spec.parts.map(part, part.labels.app)[0]" }],
  ["exact", { cel: "object.spec.parts.map(part, part.name)[0]" }],
  ["mangled", { cel: "object.metadata.name + object.metadata.labels.app" }],
])("a name is %s by %j, in a sweep and for kgc rbac alike", (is, source) => {
  const labels = { app: "web" };
  const object = {
    metadata: { name: "db", labels, annotations: labels },
    spec: { nodeSelector: labels, selectorOwner: "web", owner: "web", parts: [{ name: "web", labels }] },
  };
  expect(given(nameFrom, source, object).is).toBe(is);
  expect(mayReadLabels([undefined, compileValue(source)])).toBe(is === "mangled");
});

test.each<[string, object]>([
  ["a label", { namespace: { label: "home" } }],
  ["each", { each: { cel: "[object.metadata.labels.home]" }, namespace: { cel: "item" } }],
])("an owner may live in a longer namespace than the one that %s gives", async (_, owner) => {
  const cluster = new MemoryCluster();
  cluster.add(DEPLOYMENT, "web", { namespace: LONG.slice(0, 50) });
  const [cut, other] = [LONG.slice(0, 40), "shop"].map((home) =>
    cluster.add(SECRET, home, { labels: { app: "web", home } }),
  );
  const { fate } = await run(cluster, { rules: [byApp({}, owner)] });
  expect([cut, other].map(fate)).toEqual([UNSURE, DELETED]);
});

describe("a claim", () => {
  const UNCLAIMED = "deleted: unclaimed";
  const UNCLEAR = "unknown: rule-error";
  const SECRET_FIELD = { names: { field: "spec.secret" } };
  const ELSEWHERE = { ...SECRET_FIELD, namespace: { field: "spec.home" } };
  const SPLIT = { names: { cel: "owner.metadata.labels.secrets.split('_')" } };

  test.each<[string, string, object, Fields, string]>([
    [UNCLAIMED, "is a field with the start of the name", SECRET_FIELD, { spec: { secret: "db" } }, "db.eu"],
    [UNCLEAR, "is a label with the start of the name", SPLIT, { labels: { secrets: "db" } }, "db.eu"],
    [UNCLEAR, "is a field as long as a full label", SECRET_FIELD, { spec: { secret: FULL } }, LONG],
    [UNCLEAR, "is a list in a full label", SPLIT, { labels: { secrets: `a_${FULL.slice(2)}` } }, "db"],
    [UNCLAIMED, "is a list in a label with room left", SPLIT, { labels: { secrets: "a_b" } }, "db"],
    [UNCLAIMED, "is one other name in a full label", SPLIT, { labels: { secrets: FULL } }, "db"],
    [
      "no finding",
      "names the object's namespace from another",
      ELSEWHERE,
      { namespace: "other", spec: { secret: "db", home: "default" } },
      "db",
    ],
    [UNCLAIMED, "names another namespace", ELSEWHERE, { spec: { secret: "db", home: "other" } }, "db"],
    [
      UNCLEAR,
      "names no legal namespace",
      ELSEWHERE,
      { namespace: "other", spec: { secret: "db", home: "Not Legal" } },
      "db",
    ],
    [UNCLAIMED, "is a list with an empty name", SECRET_FIELD, { spec: { secret: ["", "tls"] } }, "db"],
    [UNCLEAR, "is no name that a Secret can have", SECRET_FIELD, { spec: { secret: "db;tls" } }, "db"],
  ])("gives %s where it %s", async (expected, _, claim, claimant, name) => {
    const cluster = new MemoryCluster();
    cluster.add(DEPLOYMENT, "web", claimant);
    const secret = cluster.add(SECRET, name, { labels: { app: "web" } });
    const rule = byApp({
      dependents: { kinds: ["Secret"], selector: "app" },
      owner: undefined,
      claimedBy: { kind: "Deployment.apps", ...SECRET_FIELD, ...claim },
    });
    expect((await run(cluster, { rules: [rule] })).fate(secret)).toBe(expected);
  });
});
