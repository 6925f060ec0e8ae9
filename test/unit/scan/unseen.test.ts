import { describe, expect, test } from "vitest";
import { scan } from "../../../src/engine/scan/scan.ts";
import type { Kind } from "../../../src/model/kind.ts";
import { buildRuleSet } from "../../../src/rules/rule-set.ts";
import {
  API_SERVICE,
  CLUSTER_ROLE,
  CONFIG_MAP,
  dangling,
  DEPLOYMENT,
  EVENT,
  ITEM,
  NAMESPACE,
  NODE,
  referenceTo,
  SECRET,
  WIDGET,
} from "../../simulation/memory/index.ts";
import {
  byApp,
  clusterWith,
  exportsByApp,
  jobOn,
  OF_NO_NODE,
  OF_WEB,
  type Options,
  ORPHANED,
  outageOf,
  run,
  without,
} from "../verify/fixtures.ts";

const DELETED = "deleted: owner-absent";
const UNREADABLE = "unknown: owner-unreadable";

describe("under -n, a cluster-wide listing that is forbidden", () => {
  const retired = (kind: Kind) => ({
    ...dangling(kind, "web"),
    apiVersion: kind.group ? "apps/v1beta1" : "v1beta1",
  });

  async function sweepOf(cluster: ReturnType<typeof clusterWith>, options: Options = {}) {
    const { fate, report } = await run(cluster, {
      scope: { namespaces: ["default", "shop"] },
      intercept: ({ verb, kind, namespace }) =>
        verb === "list" && (kind === DEPLOYMENT || kind === NODE) && !namespace ? "forbidden" : undefined,
      ...options,
    });
    return { fate, gaps: report.gaps.map(({ what }) => what), report };
  }

  test.each([
    ["deployments.apps outside default, shop", DEPLOYMENT],
    ["nodes", NODE],
  ])("is the gap %s once a proof needs it", async (what, kind) => {
    const cluster = clusterWith();
    const secret = cluster.add(SECRET, "db", { owners: [retired(kind)] });
    const { fate, gaps } = await sweepOf(cluster);
    expect([fate(secret), gaps]).toEqual([UNREADABLE, [what]]);
  });

  test("is no gap if the owner turns out present", async () => {
    const cluster = clusterWith();
    const owner = { ...referenceTo(cluster.add(NODE, "web")), apiVersion: "v1beta1" };
    const secret = cluster.add(SECRET, "db", { owners: [owner] });
    const { fate, gaps } = await sweepOf(cluster);
    expect([fate(secret), gaps]).toEqual(["no finding", []]);
  });

  test("is no gap where it only leaves a full label in doubt", async () => {
    const cluster = clusterWith();
    const secret = cluster.add(SECRET, "db", { labels: { app: "a".repeat(63) } });
    const { fate, gaps } = await sweepOf(cluster, { rules: [byApp({}, { kind: "Node" })] });
    expect([fate(secret), gaps]).toEqual(["unknown: owner-unresolvable", []]);
  });

  test("is one warning, however many owners go by their 404 alone", async () => {
    const cluster = clusterWith();
    const secrets = ["a", "b"].map((app) => cluster.add(SECRET, app, { labels: { app } }));
    const { fate, gaps, report } = await sweepOf(cluster, { rules: [byApp({}, { kind: "Node" })] });
    expect([secrets.map(fate), gaps]).toEqual([[DELETED, DELETED], []]);
    expect(report.warnings.filter((each) => each.includes("404 alone"))).toHaveLength(1);
  });
});

describe("a gap", () => {
  test("that --exclude-kinds makes in a proof suggests no role", async () => {
    const cluster = clusterWith();
    cluster.add(SECRET, "db", { owners: [{ ...dangling(DEPLOYMENT, "web"), apiVersion: "apps/v1beta1" }] });
    const { gaps } = (await run(cluster, { excludedKinds: ["deployments"] })).report;
    expect(gaps.map(({ what, remedy }) => [what, remedy])).toEqual([["deployments.apps", undefined]]);
  });

  test("is named for each kind that can't be listed", async () => {
    const { gaps } = (await run(clusterWith(), { unlisted: [CONFIG_MAP, SECRET] })).report;
    expect(gaps.map(({ what }) => what).sort()).toEqual(["configmaps", "secrets"]);
  });

  test("is not named again for each namespace where the listing fails once more", async () => {
    const cluster = clusterWith();
    cluster.add(CONFIG_MAP, "orphan", ORPHANED);
    const { report } = await run(cluster, {
      intercept: ({ kind }) => (kind === SECRET ? "error" : undefined),
    });
    expect(report.gaps.map(({ what }) => what)).toEqual(["secrets"]);
  });

  test("takes in the context's own namespace, if that is forbidden too", async () => {
    const { job } = jobOn(clusterWith(), { unlisted: [SECRET] });
    const { gaps } = await scan({ ...job, source: { ...job.source, homeNamespace: "shop" } });
    expect(gaps).toMatchObject([{ what: "secrets" }]);
  });

  test("is the whole kind after a 403, where the context has no namespace to try", async () => {
    const { requests } = await run(clusterWith(), { unlisted: [SECRET] });
    expect(requests.filter((each) => each.includes("Secret"))).toEqual(["list Secret"]);
  });

  test("blames no preset", async () => {
    const { job } = jobOn(clusterWith(), { rules: [byApp()], unlisted: [SECRET] });
    const preset = { ...job.rules.get("by-app")!.rule!, origin: "preset" } as const;
    const { gaps } = await scan({ ...job, rules: buildRuleSet([], [preset], {}) });
    expect(gaps.map(({ what, rule }) => [what, rule])).toEqual([["secrets", undefined]]);
  });

  test("is not named for each listing that a signal cut off", async () => {
    const stop = new AbortController();
    const intercept: Options["intercept"] = ({ kind }) => void (kind === SECRET && stop.abort());
    const { report } = await run(clusterWith(), { signal: stop.signal, intercept });
    expect(report.gaps.map(({ what }) => what)).toEqual(["the rest of the cluster"]);
  });
});

describe("the warning of what may go along unseen", () => {
  const NAMES = "apiservices.apiregistration.k8s.io, clusterroles.rbac.authorization.k8s.io";

  test.each([
    [
      "five kinds in order",
      [SECRET, EVENT, DEPLOYMENT, CLUSTER_ROLE, API_SERVICE],
      "deployments.apps, events, secrets.",
    ],
    [
      "no more than five",
      [SECRET, WIDGET, EVENT, DEPLOYMENT, CLUSTER_ROLE, API_SERVICE],
      "deployments.apps, events, secrets and 1 more kind.",
    ],
  ])("names %s", async (_, unlisted, rest) => {
    const cluster = clusterWith(WIDGET);
    cluster.add(NODE, "orphan", OF_NO_NODE);
    const { report } = await run(cluster, { unlisted, allowedKinds: ["Node"] });
    expect(report.warnings).toEqual([
      expect.stringContaining(`Not seen: ${NAMES}, ${rest} `),
      expect.stringContaining("Not checked for use: deployments.apps."),
    ]);
  });

  test("is left out where only items go, which take nothing along", async () => {
    const cluster = clusterWith(WIDGET);
    const item = cluster.add(ITEM, "export", OF_WEB);
    const { fate, report } = await run(cluster, { rules: [exportsByApp()], discovery: outageOf(WIDGET) });
    expect([fate(item), report.warnings]).toEqual([DELETED, []]);
  });
});

describe("a dump", () => {
  test.each<[string, Options]>([
    ["a listing that fails", { intercept: ({ kind }) => (kind === DEPLOYMENT ? "error" : undefined) }],
    ["no Namespaces", { discovery: without(NAMESPACE), scope: { namespaces: ["default"] } }],
  ])("with %s still shows its orphans, and calls no namespace missing", async (_, options) => {
    const cluster = clusterWith();
    const orphan = cluster.add(SECRET, "db", ORPHANED);
    const { fate, report } = await run(cluster, { mode: "dump", ...options });
    expect(fate(orphan)).toBe("planned");
    expect(report.warnings.join()).not.toContain("There is no namespace");
  });
});

test("a gap that is met twice keeps its first cause", async () => {
  const inventory = await scan(jobOn(clusterWith(), { unlisted: [SECRET] }).job);
  inventory.addGap({ what: "secrets", why: "a later error" });
  expect(inventory.gaps).toMatchObject([{ what: "secrets", why: "forbidden" }]);
});
