import { Session } from "node:inspector/promises";
import { Readable } from "node:stream";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { dryRun } from "../../../src/engine/sweep.ts";
import { DEFAULT_POLICY } from "../../../src/model/policy.ts";
import { presetRules } from "../../../src/rules/presets/index.ts";
import { buildRuleSet } from "../../../src/rules/rule-set.ts";
import { openDump } from "../../../src/snapshot/dump.ts";
import { folderOf, listOf, object, opened, ownedBy } from "../snapshot/fixtures.ts";

const session = new Session();
const rules = buildRuleSet(presetRules(), [], { enable: ["helm", "flux", "argo-cd"] });

beforeAll(async () => {
  session.connect();
  await session.post("Profiler.enable");
  await session.post("Profiler.startPreciseCoverage", { callCount: true, detailed: true });
});
afterAll(() => session.disconnect());

/** Counts the product's steps at three sizes. Linear work gives 2, and quadratic work 4. */
async function growthOf(work: (size: number) => Promise<unknown>): Promise<number> {
  await work(5);
  const steps: number[] = [];
  for (const size of [60, 120, 240]) {
    await session.post("Profiler.takePreciseCoverage");
    await work(size);
    const { result } = await session.post("Profiler.takePreciseCoverage");
    // V8 leaves out a block that ran as often as its parent, so each function counts by its busiest block.
    const counts = result
      .filter(({ url }) => url.includes("/src/"))
      .flatMap(({ functions }) =>
        functions.map(({ ranges }) => Math.max(...ranges.map(({ count }) => count))),
      );
    steps.push(counts.reduce((sum, count) => sum + count, 0));
  }
  const [small = 0, medium = 0, large = 0] = steps;
  return (large - medium) / (medium - small);
}

const times = <T>(length: number, make: (index: number) => T): T[] =>
  Array.from({ length }, (_, i) => make(i));
const record = (namespace: string, name: string) =>
  object("Secret", `${namespace}/sh.helm.release.v1.${name}.v1`, { labels: { owner: "helm", name } });

/** By the rule that finds it, a dead app's leftover and what a live app has. */
const APPS: Record<string, (namespace: string, dead: string, live: string) => object[]> = {
  "helm.releases": (namespace, dead, live) => [
    record(namespace, live),
    object("ConfigMap", `${namespace}/${dead}`, {
      labels: { "app.kubernetes.io/managed-by": "Helm" },
      annotations: { "meta.helm.sh/release-name": dead, "meta.helm.sh/release-namespace": namespace },
    }),
  ],
  "helm.hooks": (namespace, dead, live) => [
    record(namespace, live),
    ...["Deployment", "StatefulSet", "DaemonSet"].map((kind) =>
      object(
        kind,
        `${namespace}/${live}`,
        { labels: { "app.kubernetes.io/instance": live } },
        { apiVersion: "apps/v1" },
      ),
    ),
    object("ConfigMap", `${namespace}/${dead}`, {
      labels: { "app.kubernetes.io/instance": dead },
      annotations: { "helm.sh/hook": "pre-install" },
    }),
  ],
  "flux.kustomizations": (namespace, dead, live) => [
    object(
      "Kustomization",
      `${namespace}/${live}`,
      {},
      {
        apiVersion: "kustomize.toolkit.fluxcd.io/v1",
        status: { inventory: { entries: [{ id: `${namespace}_${live}__ConfigMap` }] } },
      },
    ),
    ...[dead, live].map((name) =>
      object("ConfigMap", `${namespace}/${name}`, {
        labels: {
          "kustomize.toolkit.fluxcd.io/name": name,
          "kustomize.toolkit.fluxcd.io/namespace": namespace,
        },
      }),
    ),
  ],
  "argo-cd.applications": (namespace, dead, live) => [
    object(
      "Application",
      `argocd/${namespace}-${live}`,
      {},
      {
        apiVersion: "argoproj.io/v1alpha1",
        status: { resources: [{ kind: "ConfigMap", namespace, name: live }] },
      },
    ),
    object("ConfigMap", `${namespace}/${dead}`, {
      annotations: {
        "argocd.argoproj.io/tracking-id": `${namespace}-${dead}:/ConfigMap:${namespace}/${dead}`,
      },
    }),
  ],
  "owner-refs": (namespace, dead, live) => [
    object("Deployment", `${namespace}/${live}`),
    object("ConfigMap", `${namespace}/${dead}`, ownedBy("Deployment", dead, `gone-${namespace}-${dead}`)),
  ],
};

const PLACES: Record<string, (index: number) => [namespace: string, dead: string, live: string]> = {
  "one namespace": (index) => ["shop", `dead-${index}`, `live-${index}`],
  "a namespace each": (index) => [`team-${index}`, `dead-${index}`, `live-${index}`],
  "a namespace each, under one name": (index) => [`team-${index}`, "dead", "live"],
};

describe.each(Object.entries(APPS))("a dump with leftovers for %s", (rule, appOf) => {
  test.each(Object.entries(PLACES))("takes work in step with the apps, in %s", async (_, placeOf) => {
    const growth = await growthOf(async (size) => {
      const apps = times(size, placeOf);
      const namespaces = [...new Set(apps.map(([namespace]) => namespace))].map((name) =>
        object("Namespace", name),
      );
      const text = JSON.stringify(listOf("", ...namespaces, ...apps.flatMap((app) => appOf(...app))));
      const dump = await openDump("-", Readable.from([text]));
      const { findings } = await dryRun({
        source: { type: "dump", cluster: { server: "-", context: "" }, external: undefined, ...dump },
        rules,
        policy: DEFAULT_POLICY,
        concurrency: 8,
        signal: new AbortController().signal,
      });
      const found = findings.filter((each) => each.rule === rule && each.decision !== "unknown");
      expect(found).toHaveLength(size);
    });
    expect(growth).toBeGreaterThan(1.8);
    expect(growth).toBeLessThan(2.1);
  });
});

describe.each([
  ["every namespace", []],
  ["all namespaces but one", [object("Namespace", "unlisted")]],
])("a collector's dump that lists %s", (_, unlisted) => {
  test.each<[string, (index: number) => object]>([
    ["a name", (index) => ({ name: `s-${index}` })],
    ["a namespace", (index) => ({ namespace: `team-${index}` })],
    ["a common and a rare label", (index) => ({ labelSelector: `tier=web,app=a-${index}` })],
    ["a set of values", (index) => ({ labelSelector: `app in (a-${index},other),!gone` })],
    ["a key", (index) => ({ labelSelector: `key-${index}` })],
  ])("answers a question by %s without a walk over the kind", async (_by, queryOf) => {
    const growth = await growthOf(async (size) => {
      const secrets = times(size, (index) => {
        const labels = { tier: "web", app: `a-${index}`, [`key-${index}`]: "" };
        const secret = object("Secret", `team-${index}/s-${index}`, { labels });
        return [`team-${index}/secrets.json`, listOf("Secret", secret)];
      });
      const namespaces = listOf(
        "Namespace",
        ...times(size, (index) => object("Namespace", `team-${index}`)),
        ...unlisted,
      );
      const dump = await opened(folderOf({ ...Object.fromEntries(secrets), "namespaces.json": namespaces }));
      for (let index = 0; index < size; index++)
        expect((await dump.list("Secret", queryOf(index))).names).toEqual([`s-${index}`]);
    });
    expect(growth).toBeGreaterThan(1.8);
    expect(growth).toBeLessThan(2.1);
  });
});
