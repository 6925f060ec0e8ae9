import { expect, test } from "vitest";
import type { ClusterReader } from "../../../src/ports/reader.ts";
import type { RuleSource } from "../../../src/rules/config/schema.ts";
import { CONFIG_MAP, type MemoryCluster, SECRET, WIDGET } from "../../simulation/memory/index.ts";
import { byApp, clusterWith, type Options, run } from "../verify/fixtures.ts";

const FAR = { latency: () => 60, maxDeletes: Infinity, allowNoOwners: true };
const DEPENDENTS = { kinds: ["Secret"], selector: "app" };

interface Way {
  readonly rules: RuleSource[];
  /** Adds one orphan's share of the cluster. */
  readonly add: (cluster: MemoryCluster, name: string) => unknown;
}

const addSecret = (cluster: MemoryCluster, name: string) =>
  cluster.add(SECRET, name, { labels: { app: name } });
const withClaimant: Way["add"] = (cluster, name) => {
  addSecret(cluster, `dead-${name}`);
  cluster.add(WIDGET, name, { spec: { secret: addSecret(cluster, `live-${name}`).name } });
};

const WAYS: Record<string, Way> = {
  claimedBy: {
    rules: [
      {
        id: "claimed",
        action: "delete",
        dependents: DEPENDENTS,
        claimedBy: { kind: "Widget", names: { field: "spec.secret" } },
      },
    ],
    add: withClaimant,
  },
  "a lookup that lists": {
    rules: [
      byApp(
        {
          dependents: DEPENDENTS,
          lookups: { widgets: { kind: "Widget" } },
          keepIf: "lookups.widgets.size() == 0",
        },
        { name: { annotation: "app" } },
      ),
    ],
    add: (cluster, name) => {
      cluster.add(SECRET, name, { labels: { app: name }, annotations: { app: name } });
      cluster.add(WIDGET, name);
    },
  },
  after: {
    rules: [
      byApp({ id: "first", dependents: { kinds: ["ConfigMap"] } }, { kind: "Widget" }),
      byApp({ id: "later", after: ["first"] }, { kind: "Widget" }),
    ],
    add: (cluster, name) => {
      addSecret(cluster, `dead-${name}`);
      cluster.add(CONFIG_MAP, `live-${name}`, { labels: { app: cluster.add(WIDGET, `live-${name}`).name } });
    },
  },
};

/** The bytes of the objects in all replies, with a hundred for each request. */
async function bytesToDelete(count: number, { rules, add }: Way, options: Options): Promise<number> {
  const cluster = clusterWith(WIDGET);
  for (let index = 0; index < count; index++) add(cluster, `app-${index}`);
  let bytes = 0;
  const reader = (real: ClusterReader): Partial<ClusterReader> => ({
    list: (query, onPage) =>
      real.list(query, (page) => {
        bytes += JSON.stringify(page).length;
        onPage(page);
      }),
  });
  const { report, log } = await run(cluster, { ...FAR, rules, reader, ...options });
  expect(report.findings.filter(({ outcome }) => outcome === "deleted")).toHaveLength(count);
  return bytes + 100 * log.length;
}

const backup = { location: "backup", save: () => Promise.resolve() };

test.each(
  Object.entries(WAYS).flatMap(([name, way]) => [
    [name, way, {}] as const,
    [`${name}, with a backup`, way, { backup }] as const,
  ]),
)("ten times the deletions cost at most 15 times the bytes under %s", async (_, way, options) => {
  const [few, many] = [await bytesToDelete(20, way, options), await bytesToDelete(200, way, options)];
  expect(many / few).toBeLessThanOrEqual(15);
});
