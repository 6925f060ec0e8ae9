import { expect, test } from "vitest";
import { fault, useCluster } from "../../support/index.ts";
import { DELETED, doubted, DRY_RUN, scene, SKIPPED, SWEEP, verdicts } from "../sweep/fixtures.ts";

const cluster = useCluster();

/** Watchers, whose `spec.selector` means ConfigMaps, beside one that is labelled `app=web,tier=front`. */
async function watchers(selectors: Record<string, unknown>, keys: object = {}) {
  const base = await scene(cluster);
  await (defined ??= cluster.crd("example.com/v1", "Watcher"));
  await base.configMap("web", { labels: { app: "web", tier: "front" } });
  for (const [name, selector] of Object.entries(selectors))
    await base.make("example.com/v1", "Watcher", name, {}, { spec: { selector } });
  const rule = {
    id: "watchers",
    action: "delete",
    dependents: { kinds: ["Watcher.example.com"] },
    owner: { kind: "ConfigMap", labels: { field: "spec.selector" } },
    ...keys,
  };
  const run = (command: string, via: Pick<typeof cluster, "kgc"> = cluster) =>
    via.kgc(`${command} -n ${base.namespace}`, { config: { rules: [rule] } });
  return { ...base, run };
}
let defined: Promise<unknown> | undefined;

const expression = (key: string, operator: string, ...values: string[]) => ({
  matchExpressions: [{ key, operator, values }],
});

test("an object goes only if its own selector, a map or a LabelSelector, matches nothing", async () => {
  const matching = {
    map: { app: "web" },
    labels: { matchLabels: { app: "web", tier: "front" } },
    in: expression("app", "In", "cart", "web"),
    "not-in": expression("app", "NotIn", "cart"),
    exists: expression("tier", "Exists"),
    lacks: expression("zone", "DoesNotExist"),
    unset: undefined,
  };
  const missing = {
    "no-map": { app: "web", tier: "back" },
    "no-in": expression("app", "In", "cart", "shop"),
    "no-exists": expression("zone", "Exists"),
    "no-both": { matchLabels: { app: "web" }, ...expression("tier", "NotIn", "front") },
  };
  const { run } = await watchers({ ...matching, ...missing });
  const proxy = await cluster.proxy();
  expect(verdicts(await run(SWEEP, proxy))).toEqual(
    Object.fromEntries(Object.keys(missing).map((name) => [name, DELETED])),
  );
  const asked = new Set(proxy.sent(/configmaps\?.*labelSelector/).map(({ url }) => url));
  expect(asked.size).toBe(Object.keys(missing).length);
});

test("an empty or malformed selector makes the owner unknown", async () => {
  const odd = {
    empty: {},
    "empty-labels": { matchLabels: {} },
    text: "app=cart",
    list: [{ app: "cart" }],
    number: { app: 1 },
    injected: { app: "web,tier=back" },
    operator: expression("app", "Gt", "1"),
    "no-values": expression("app", "In"),
    "empty-value": expression("app", "In", "", "cart"),
    "other-key": { matchLabels: { app: "cart" }, anyOf: [{ app: "web" }] },
  };
  const { run } = await watchers(odd);
  expect(verdicts(await run(SWEEP))).toEqual(
    Object.fromEntries(Object.keys(odd).map((name) => [name, doubted("rule-error")])),
  );
});

test("a slip in a label that CEL spells out deletes nothing", async () => {
  for (const [cel, verdict] of [
    ["{'tire': object.spec.selector.tier}", doubted("rule-error")],
    ["{'matchLabels': {'app': 'wbe'}}", doubted("rule-error")],
    ["{'matchLabels': {'tier': object.spec.selector.tier}}", undefined],
  ] as const) {
    const owner = { kind: "ConfigMap", labels: { cel } };
    const { run } = await watchers({ one: { tier: "front" } }, { owner, allowNoOwners: false });
    expect(verdicts(await run(SWEEP)).one, cel).toBe(verdict);
  }
});

test("a match that appears after the plan stops the deletion", async () => {
  const { run, configMap } = await watchers({ late: { app: "cart" } });
  const proxy = await cluster.proxy();
  const hook = proxy.on(
    /configmaps\?.*labelSelector/,
    fault.before(() => configMap("cart", { labels: { app: "cart" } })),
    { skip: 1, times: 1 },
  );
  expect(verdicts(await run(SWEEP, proxy))).toEqual({ late: SKIPPED });
  expect(hook.hits).toBe(1);
});

test("a lookup takes a selector from the dependent too", async () => {
  const { run } = await watchers(
    { matched: { app: "web" }, unmatched: { app: "cart" } },
    {
      owner: { kind: "Secret", name: { field: "metadata.name" } },
      lookups: { watched: { kind: "ConfigMap", labels: { cel: "object.spec.selector" } } },
      allowNoOwners: true,
      keepIf: "size(lookups.watched) > 0",
    },
  );
  expect(verdicts(await run(DRY_RUN))).toEqual({
    matched: "protected keep-if none",
    unmatched: "delete owner-absent planned",
  });
});
