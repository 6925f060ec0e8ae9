import { describe, expect, test } from "vitest";
import { scanItems, unlistedItems } from "../../../src/engine/scan/items.ts";
import { scan } from "../../../src/engine/scan/scan.ts";
import { dryRun } from "../../../src/engine/sweep.ts";
import { Verifier } from "../../../src/engine/verify/verifier.ts";
import type { RuleSource } from "../../../src/rules/config/schema.ts";
import { DEPLOYMENT, ITEM, NAMESPACE, SECRET } from "../../simulation/memory/index.ts";
import {
  byApp,
  clusterWith,
  exportsByApp,
  jobOn,
  KEPT,
  OF_WEB,
  type Options,
  run,
} from "../verify/fixtures.ts";

const DELETED = "deleted: owner-absent";
const EXPORTS = { external: { command: ["exports"] } };

describe("an item's namespace", () => {
  const OTHER_NAMESPACE = { ...NAMESPACE, group: "cloud.example.com" };

  test.each<[string, object, string | undefined]>([
    ["is its owner's", { namespace: "shop" }, "shop"],
    ["is its owner's, in the core group too", { kind: "ConfigMap", namespace: "shop" }, "shop"],
    ["is the Namespace that owns it", { kind: "Namespace" }, "web"],
    ["is none where its owner has none", { kind: "Node" }, undefined],
    ["is none where another API's Namespace owns it", { kind: "Namespace.cloud.example.com" }, undefined],
  ])("%s", async (_, owner, namespace) => {
    const cluster = clusterWith();
    const item = cluster.add(ITEM, "export", OF_WEB);
    const { fate, finding } = await run(cluster, {
      rules: [byApp({ dependents: EXPORTS }, owner)],
      discovery: ({ kinds }) => ({ kinds: [...kinds, OTHER_NAMESPACE] }),
    });
    expect([fate(item), finding(item)?.object.namespace]).toEqual([DELETED, namespace]);
  });

  test("lets --exclude-namespace spare it, where that Namespace was its owner", async () => {
    const cluster = clusterWith();
    const item = cluster.add(ITEM, "export", OF_WEB);
    const rules = [byApp({ dependents: EXPORTS }, { kind: "Namespace" })];
    expect((await run(cluster, { rules, scope: { excludedNamespaces: ["web"] } })).fate(item)).toBe(
      "no finding",
    );
  });

  test.each([
    ["payments-reconciliation-worker-europe-west-production", "protected: kept"],
    ["billing", DELETED],
  ])("that comes from a label may be the kept Namespace %s: %s", async (name, expected) => {
    const cluster = clusterWith();
    cluster.add(NAMESPACE, name, KEPT);
    const item = cluster.add(ITEM, "export", {
      labels: { app: "web", home: "payments-reconciliation-worker-europe-we" },
    });
    const rules = [byApp({ dependents: EXPORTS }, { namespace: { label: "home" } })];
    expect((await run(cluster, { rules })).fate(item)).toBe(expected);
  });
});

describe("two external rules", () => {
  async function sweepBeside(keys: Partial<RuleSource>, options: Options = {}) {
    const cluster = clusterWith();
    const item = cluster.add(ITEM, "export", OF_WEB);
    const rules = [exportsByApp(), exportsByApp({ id: "other", ...keys })];
    return (await run(cluster, { rules, ...options })).fate(item);
  }

  test("with one command find its items, though --only leaves one out", async () => {
    expect(await sweepBeside({}, { only: ["exports"] })).toBe(DELETED);
  });

  test.each([
    ["exports", "protected: keep-if"],
    ["imports", DELETED],
  ])("keep each other's items only if they run one command: %s gives %s", async (command, fate) => {
    const keys = { dependents: { external: { command: [command] } }, keepIf: "true" };
    expect(await sweepBeside(keys, { only: ["exports"] })).toBe(fate);
  });

  test.each([
    ["10s", "50s"],
    ["50s", "10s"],
  ])("with the time-outs %s and %s list once, with the longer", async (...timeouts) => {
    const rules = timeouts.map((timeout) =>
      exportsByApp({ id: `within-${timeout}`, dependents: { external: { ...EXPORTS.external, timeout } } }),
    );
    const { job } = jobOn(clusterWith(), { rules });
    const real = job.source.external!;
    const given: number[] = [];
    const list: typeof real.list = (adapter) => (given.push(adapter.timeoutMs), real.list(adapter));
    await dryRun({ ...job, source: { ...job.source, external: { ...real, list } } });
    expect(given).toEqual([50_000]);
  });
});

test("the adapter of a rule whose system is not installed is not run", async () => {
  const { log } = await run(clusterWith(), { rules: [exportsByApp({ requires: "Widget.example.com" })] });
  expect(log.filter(({ kind }) => kind === ITEM)).toEqual([]);
});

test.each([
  [[SECRET, ITEM], "the items of exports"],
  [[SECRET], undefined],
])("an adapter that gave no listing is told from the other gaps (%#)", async (unlisted, what) => {
  const inventory = await scan(jobOn(clusterWith(), { rules: [exportsByApp()], unlisted }).job);
  await scanItems(inventory, new Verifier(inventory, true));
  expect(unlistedItems(inventory)?.what).toBe(what);
});

describe("a terminating owner's finalizer, beside an item of its name that stays,", () => {
  const byAnnotations = { namespace: { label: "home" }, uid: { label: "uid" } };

  test.each<[string, object, boolean]>([
    ["stays if the item is its own", {}, true],
    ["stays if the item has its UID under another name", { app: "renamed" }, true],
    ["comes off if the item is an earlier owner's", { uid: "earlier" }, false],
    ["comes off if the item is of another namespace", { uid: "other", home: "billing" }, false],
  ])("%s", async (_, labels, stays) => {
    const cluster = clusterWith();
    const web = cluster.add(DEPLOYMENT, "web", { terminating: true, finalizers: ["kgc/by-app"] });
    cluster.add(ITEM, "export", { labels: { app: "web", home: "default", uid: web.uid, ...labels } });
    await run(cluster, {
      rules: [byApp({ finalizer: true, dependents: EXPORTS }, byAnnotations)],
      intercept: ({ verb }) => (verb === "delete" ? "forbidden" : undefined),
    });
    expect(cluster.current(web) !== undefined).toBe(stays);
  });
});
