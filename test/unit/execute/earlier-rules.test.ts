import { describe, expect, test } from "vitest";
import type { RuleSource } from "../../../src/rules/config/schema.ts";
import { CONFIG_MAP, DEPLOYMENT, ITEM, SECRET, WIDGET } from "../../simulation/memory/index.ts";
import { byApp, clusterWith, exportsByApp, OF_WEB, type Options, outageOf, run } from "../verify/fixtures.ts";

const DELETED = "deleted: owner-absent";
const later = (keys: Partial<RuleSource> = {}, owner: object = {}) =>
  byApp({ id: "later", dependents: { kinds: "ConfigMap" }, after: "first", ...keys }, owner);
/** It only reports, so its dependents stay. */
const first = (keys: Partial<RuleSource> = {}, owner: object = {}) =>
  byApp({ id: "first", action: "report", ...keys }, owner);

describe("an orphan that goes after an adapter's items", () => {
  async function sweepBeside(app: string, action: "report" | "delete", options: Options = {}) {
    const cluster = clusterWith();
    cluster.add(ITEM, "export", { labels: { app } });
    const orphan = cluster.add(CONFIG_MAP, "later", OF_WEB);
    const rules = [exportsByApp({ id: "first", action }), later()];
    const { fate, finding, log } = await run(cluster, { rules, ...options });
    return { fate: fate(orphan), why: finding(orphan)?.outcomeMessage, log };
  }

  test.each<[string, string, "report" | "delete", string, Options?]>([
    ["waits for one of its owner's that stays", "web", "report", "waiting"],
    [
      "waits for one that --kinds leaves out",
      "web",
      "delete",
      "waiting",
      { scope: { kinds: ["configmaps"] } },
    ],
    ["doesn't wait for another owner's", "api", "report", DELETED],
    ["goes once its owner's have gone", "web", "delete", DELETED],
    ["is rehearsed as if they had gone", "web", "delete", "planned", { mode: "server-dry-run" }],
  ])("%s", async (_, app, action, fate, options) => {
    expect((await sweepBeside(app, action, options)).fate).toBe(fate);
  });

  test("waits while that rule is disabled, and its adapter is not run", async () => {
    const { fate, why, log } = await sweepBeside("api", "delete", { disable: ["first"] });
    expect([fate, why]).toEqual(["waiting", expect.stringContaining("the rule first is off")]);
    expect(log.filter(({ kind }) => kind === ITEM)).toEqual([]);
  });
});

describe("an orphan with no sibling in sight", () => {
  const down = { discovery: outageOf(WIDGET) };

  test.each<[string, string | string[], Options, string, string?]>([
    ["waits if the earlier rule misspells a kind", ["Secret", "Widgit"], {}, "waiting", "Widgit"],
    ["waits if one of its kinds is down", ["Secret", "Widget.example.com"], down, "waiting", "503"],
    ["waits if it takes every kind, and an API is down", "*", down, "waiting", "example.com/v1"],
    ["goes if it takes every kind, and all are up", "*", {}, DELETED],
    ["goes if only an API that it doesn't take is down", "Secret", down, DELETED],
  ])("%s", async (_, kinds, options, expected, why) => {
    const cluster = clusterWith(WIDGET);
    const orphan = cluster.add(CONFIG_MAP, "later", OF_WEB);
    const rules = [first({ dependents: { kinds } }, { namespace: "default" }), later()];
    const { fate, finding } = await run(cluster, { rules, ...options });
    expect(fate(orphan)).toBe(expected);
    expect(finding(orphan)?.outcomeMessage).toEqual(why && expect.stringContaining(why));
  });
});

test("an orphan waits for a sibling that names their owner in its spec", async () => {
  const cluster = clusterWith();
  cluster.add(SECRET, "first", { spec: { app: "web" } });
  const orphan = cluster.add(CONFIG_MAP, "later", OF_WEB);
  const rules = [first({}, { name: { field: "spec.app" } }), later()];
  expect((await run(cluster, { rules })).finding(orphan)).toMatchObject({
    outcome: "waiting",
    outcomeMessage: expect.stringContaining("Secret default/first (rule first), which is still there"),
  });
});

test("an orphan that waits for an object with a broken link says that its owner can't be told", async () => {
  const cluster = clusterWith();
  cluster.add(SECRET, "first", { spec: { app: 7 } });
  const orphan = cluster.add(CONFIG_MAP, "later", OF_WEB);
  const rules = [first({}, { name: { cel: "object.spec.app + '-blue'" } }), later()];
  expect((await run(cluster, { rules })).finding(orphan)?.outcomeMessage).toContain(
    "Secret default/first, whose owner the rule first can't tell",
  );
});

test("after compares only the owners that its own rule names", async () => {
  const cluster = clusterWith();
  cluster.add(SECRET, "first", { labels: { app: "api" } });
  const orphan = cluster.add(CONFIG_MAP, "later", { labels: { app: "web", team: "api" } });
  const byTeam = later({ id: "by-team", after: undefined }, { name: { label: "team" } });
  expect((await run(cluster, { rules: [first(), later(), byTeam] })).fate(orphan)).toBe(DELETED);
});

describe("beside a sibling whose owner lives, an orphan", () => {
  const byAnnotation = { name: { annotation: "app" } };
  const anywhere = { ...byAnnotation, anyNamespace: true };

  async function fateUnder(rules: RuleSource[]) {
    const cluster = clusterWith();
    const fields = { ...OF_WEB, annotations: { app: "web" } };
    cluster.add(DEPLOYMENT, "web", OF_WEB);
    cluster.add(SECRET, "first", fields);
    const orphan = cluster.add(CONFIG_MAP, "later", fields);
    return (await run(cluster, { rules })).fate(orphan);
  }

  test("waits if that owner has released it, though its other owner is gone", async () => {
    const byLabels = { name: undefined, labels: { app: { label: "app" } } };
    const owners = { each: { cel: "['web', 'gone']" }, name: { cel: "item" }, releasedIf: "true" };
    expect(await fateUnder([first({}, byLabels), later({}, owners)])).toBe("waiting");
  });

  test("goes if its own owner was of that name in another namespace", async () => {
    const owner = { ...byAnnotation, namespace: "shop" };
    expect(await fateUnder([first({}, anywhere), later({}, owner)])).toBe(DELETED);
  });

  test("goes if its own owner is gone, and nothing claims it", async () => {
    const claimedBy = { kind: "Deployment.apps", names: { field: "spec.claims" } };
    const claimed = later(
      { dependents: { kinds: "ConfigMap", selector: "app" }, claimedBy },
      { name: "gone" },
    );
    expect(await fateUnder([first({}, byAnnotation), claimed])).toBe("deleted: unclaimed");
  });
});

test.each<[string, object]>([
  ["by name", { name: { annotation: "app" } }],
  ["by labels", { name: undefined, labels: { app: { label: "app" } } }],
  ["in any namespace", { name: { annotation: "app" }, anyNamespace: true }],
])(
  "an orphan waits for a sibling whose owner went just after the scan, where both seek it %s",
  async (_, owner) => {
    const cluster = clusterWith();
    const fields = { ...OF_WEB, annotations: { app: "web" } };
    const web = cluster.add(DEPLOYMENT, "web", OF_WEB);
    cluster.add(SECRET, "first", fields);
    const orphan = cluster.add(CONFIG_MAP, "later", fields);
    // The scan keeps no spec of a computed kind, so only the later rule reads its owner anew.
    const computed = { ...owner, kind: { cel: "true ? 'Deployment' : 'Node'" } };
    const rules = [first({}, owner), later({ keepIf: "owner != null && owner.spec.keeps" }, computed)];
    expect((await run(cluster, { rules, afterScan: () => cluster.delete(web) })).fate(orphan)).toBe(
      "waiting",
    );
  },
);
