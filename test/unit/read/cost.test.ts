import { describe, expect, test } from "vitest";
import type { GetQuery, ListQuery } from "../../../src/ports/reader.ts";
import type { RuleSource } from "../../../src/rules/config/schema.ts";
import {
  CLUSTER_ROLE,
  CONFIG_MAP,
  dangling,
  DEPLOYMENT,
  type Exchange,
  type Fields,
  FORMER_GAUGE,
  GAUGE,
  ITEM,
  type MemoryCluster,
  NODE,
  RELIC,
  SECRET,
  WIDGET,
} from "../../simulation/memory/index.ts";
import {
  byApp,
  clusterWith,
  exportsByApp,
  KEPT,
  OF_WEB,
  type Options,
  ORPHANED,
  ownedBy,
  run,
} from "../verify/fixtures.ts";

const DELETED = "deleted: owner-absent";

async function queriesOf(cluster: MemoryCluster, options: Options) {
  const queries: (GetQuery | ListQuery)[] = [];
  const reader: Options["reader"] = (real) => ({
    get: (query) => (queries.push(query), real.get(query)),
    list: (query, onPage) => (queries.push(query), real.list(query, onPage)),
  });
  return { ...(await run(cluster, { ...options, reader })), queries };
}

const gets = (requests: string[]) => requests.filter((each) => each.startsWith("get "));

describe("but for the users of what is deleted, only metadata is read", () => {
  const first = byApp({ id: "first", dependents: { kinds: "Widget" } });

  test.each<[string, Fields, Options]>([
    ["a reference", ORPHANED, {}],
    ["a label", OF_WEB, { rules: [byApp()] }],
    ["after", OF_WEB, { rules: [first, byApp({ after: "first" })] }],
    ["a removed kind", { owners: [dangling(RELIC, "vase")] }, { enforce: ["removed-kinds"] }],
    [
      "a DELETE whose reply is lost",
      ORPHANED,
      { intercept: ({ verb }) => (verb === "delete" ? "cut" : undefined) },
    ],
  ])("for %s", async (_, fields, options) => {
    const cluster = clusterWith(WIDGET);
    const secret = cluster.add(SECRET, "db", fields);
    const { fate, queries } = await queriesOf(cluster, options);
    expect(fate(secret)).toMatch(/^deleted/);
    const whole = queries.filter(({ detail }) => detail !== "metadata");
    expect(new Set(whole.map(({ kind }) => kind.kind))).toEqual(new Set(["Deployment", "PersistentVolume"]));
  });

  test("except of a kind whose spec one of its rules reads", async () => {
    const cluster = clusterWith();
    cluster.add(DEPLOYMENT, "api");
    const secret = cluster.add(SECRET, "db", { ...OF_WEB, spec: { user: "api" } });
    const rules = [byApp(), byApp({ id: "by-user" }, { name: { field: "spec.user" } })];
    const { fate, queries } = await queriesOf(cluster, { rules });
    expect(fate(secret)).toBe("protected: owned-elsewhere");
    expect(queries.filter(({ detail }) => detail !== "metadata").map(({ kind }) => kind)).toEqual([SECRET]);
  });
});

test("the scan keeps managedFields only of a kind whose rule reads them", async () => {
  const keepIf = "has(object.metadata.managedFields)";
  const rules = [
    byApp(),
    byApp({ id: "managed", keepIf }),
    byApp({ id: "plain", dependents: { kinds: "ConfigMap" } }),
  ];
  const { queries } = await queriesOf(clusterWith(), { rules });
  const whole = (queries as ListQuery[]).filter(({ ignoresManagedFields }) => ignoresManagedFields !== true);
  expect(whole.map(({ kind }) => kind)).toEqual([SECRET]);
});

test.each([
  ["object.metadata.managedFields.exists(f, f.manager == 'helm')", true],
  ["object.metadata.managedFields.exists(f, has(f.fieldsV1))", false],
  ["object.metadata.managedFields.exists(f, f.exists(key, key == 'fieldsV1'))", false],
  ["object.metadata.managedFields == []", false],
  ["object.metadata.exists(key, key == 'managedFields')", false],
])("for the keepIf %s, whether the scan may leave fieldsV1 out is %s", async (keepIf, expected) => {
  const { queries } = await queriesOf(clusterWith(), { rules: [byApp({ keepIf })] });
  expect((queries as ListQuery[]).find(({ kind }) => kind === SECRET)?.ignoresFieldSets).toBe(expected);
});

describe("--concurrency 1 has one request in flight", () => {
  const overlapping = (log: readonly Exchange[]) =>
    log.filter(({ sentAt }, index) => index > 0 && sentAt < log[index - 1]!.servedAt);

  test("in the scan, and in the search of the kinds that it leaves out", async () => {
    const cluster = clusterWith(GAUGE, FORMER_GAUGE);
    const readOnly = ({ kinds }: { kinds: readonly (typeof GAUGE)[] }) => ({
      kinds: [...kinds, { ...GAUGE, kind: "Meter", plural: "meters" }],
    });
    cluster.add(SECRET, "db", ORPHANED);
    const { log, requests } = await run(cluster, { concurrency: 1, mode: "dry-run", discovery: readOnly });
    expect(requests).toEqual(expect.arrayContaining(["list Gauge", "list Meter"]));
    expect(overlapping(log)).toEqual([]);
  });

  test("while owners are followed upward", async () => {
    const cluster = clusterWith(WIDGET);
    cluster.add(CONFIG_MAP, "orphan", ORPHANED);
    for (const name of ["a", "b"])
      cluster.add(SECRET, name, { ...KEPT, ...ownedBy(cluster.add(WIDGET, name)) });
    const { log } = await run(cluster, { concurrency: 1, mode: "dry-run", unlisted: [WIDGET] });
    expect(overlapping(log)).toEqual([]);
  });

  test("while items are linked by a lookup", async () => {
    const cluster = clusterWith();
    for (const app of ["a", "b"]) cluster.add(ITEM, app, { labels: { app } });
    const rule = exportsByApp({
      dependents: { external: { command: ["exports"] }, where: "lookups.pin != null" },
      lookups: { pin: { kind: "ConfigMap", namespace: "default", name: { label: "app" } } },
    });
    const { log, requests } = await run(cluster, { concurrency: 1, rules: [rule] });
    expect(gets(requests)).toHaveLength(2);
    expect(overlapping(log)).toEqual([]);
  });

  test("among the deletions", async () => {
    const cluster = clusterWith();
    for (const name of ["a", "b"]) cluster.add(SECRET, name, ORPHANED);
    const { log } = await run(cluster, { concurrency: 1 });
    expect(overlapping(log.filter(({ verb }) => verb === "delete"))).toEqual([]);
  });
});

describe("a healthy object is not verified, where its owner is found", () => {
  const byLabels = (owner: object = {}) =>
    byApp({}, { name: undefined, labels: { app: { label: "app" } }, ...owner });
  const claimed = (kinds: string, claim: object): RuleSource =>
    byApp({
      dependents: { kinds, selector: "app" },
      owner: undefined,
      claimedBy: { kind: "Deployment.apps", names: { field: "spec.claims" }, ...claim },
    });

  test.each<[string, RuleSource]>([
    ["by labels", byLabels()],
    ["by labels, in any namespace", byLabels({ anyNamespace: true })],
    ["by labels, in no namespace", byLabels({ kind: "Node" })],
    ["beside another that is gone", byApp({}, { each: { cel: "['gone', 'web']" }, name: { cel: "item" } })],
    ["by a claim on an object in no namespace", claimed("ClusterRole", {})],
    ["by a claim from no namespace", claimed("Secret", { kind: "Node" })],
  ])("%s", async (_, rule) => {
    const cluster = clusterWith();
    for (const kind of [DEPLOYMENT, NODE]) cluster.add(kind, "web", { ...OF_WEB, spec: { claims: ["db"] } });
    for (const kind of [SECRET, CLUSTER_ROLE]) cluster.add(kind, "db", OF_WEB);
    const steps = new Set<string>();
    await run(cluster, { rules: [rule], onProgress: ({ step }) => steps.add(step) });
    expect([...steps]).toEqual(["scanning"]);
  });
});

describe("no GET is spent", () => {
  test("on an owner that the scan listed, though another rule doubts the object", async () => {
    const cluster = clusterWith();
    const holder = cluster.add(CONFIG_MAP, "holder");
    cluster.add(SECRET, "db", { ...OF_WEB, ...ownedBy(holder) });
    const { requests } = await run(cluster, { rules: [byApp({}, { releasedIf: "true" })] });
    expect(gets(requests)).toEqual(["get Deployment default/web"]);
  });

  test("on the dependents of a rule whose system is not installed", async () => {
    const cluster = clusterWith();
    cluster.add(SECRET, "db", OF_WEB);
    expect(
      gets((await run(cluster, { rules: [byApp({ requires: "Widget.example.com" })] })).requests),
    ).toEqual([]);
  });

  test("on the lookup of a keepIf, while the owner is present", async () => {
    const cluster = clusterWith();
    cluster.add(DEPLOYMENT, "web");
    cluster.add(SECRET, "db", OF_WEB);
    const rule = byApp({
      lookups: { pin: { kind: "ConfigMap", name: "pin" } },
      keepIf: "lookups.pin != null",
    });
    const { requests } = await run(cluster, { rules: [rule], unlisted: [DEPLOYMENT] });
    expect(gets(requests)).toEqual(["get Deployment default/web"]);
  });

  test.each<[string, Fields, boolean]>([
    ["that nothing protects", OF_WEB, false],
    ["that is kept, if the scan listed them", KEPT, true],
  ])("on the owners of an object %s", async (_, fields, isListed) => {
    const cluster = clusterWith(WIDGET);
    const orphan = cluster.add(CONFIG_MAP, "orphan", ORPHANED);
    cluster.add(SECRET, "child", { ...fields, ...ownedBy(cluster.add(WIDGET, "w")) });
    cluster.add(CLUSTER_ROLE, "child", { ...fields, ...ownedBy(cluster.add(NODE, "n")) });
    const { fate, requests } = await run(cluster, {
      mode: "dry-run",
      rules: [byApp()],
      scope: { kinds: ["configmaps"] },
      unlisted: isListed ? [] : [WIDGET, NODE],
    });
    expect([fate(orphan), gets(requests)]).toEqual(["planned", ["get ConfigMap default/gone"]]);
  });

  test.each<[string, Options, string[]]>([
    ["once one is found present", {}, ["a", "live"]],
    ["under --allow-no-owners", { allowNoOwners: true }, ["a"]],
  ])("on counting the absent owners %s", async (_, options, asked) => {
    const cluster = clusterWith();
    cluster.add(DEPLOYMENT, "live");
    for (const app of ["a", "live", "b", "c"]) cluster.add(SECRET, app, { labels: { app } });
    const { requests } = await run(cluster, {
      mode: "dry-run",
      rules: [byApp()],
      scope: { selector: "app=a" },
      unlisted: [DEPLOYMENT],
      concurrency: 1,
      ...options,
    });
    expect(gets(requests)).toEqual(asked.map((name) => `get Deployment default/${name}`));
  });
});

test("the search for a UID under a retired version takes the scan's listing, also before a DELETE", async () => {
  const cluster = clusterWith();
  const owners = [{ ...dangling(DEPLOYMENT, "web"), apiVersion: "apps/v1beta1" }];
  const secret = cluster.add(SECRET, "db", { owners });
  const { fate, requests } = await run(cluster);
  expect(fate(secret)).toBe(DELETED);
  expect(requests.filter((each) => each === "list Deployment")).toHaveLength(1);
});

test("a kind that can't be listed is never asked to be, and its owners go by their 404", async () => {
  const cluster = clusterWith();
  const secret = cluster.add(SECRET, "db", OF_WEB);
  const { fate, requests, report } = await run(cluster, {
    rules: [byApp()],
    discovery: ({ kinds }) => ({
      kinds: kinds.map((kind) => (kind === DEPLOYMENT ? { ...kind, verbs: ["get"] } : kind)),
    }),
  });
  expect(fate(secret)).toBe(DELETED);
  expect(requests.filter((each) => each.startsWith("list Deployment"))).toEqual([]);
  expect(report.warnings).toEqual([
    expect.stringContaining("counts as gone on its 404 alone"),
    expect.stringContaining("Not checked for use: deployments.apps."),
  ]);
});

test("an item's deletion reads nothing of the cluster but its Namespace and its owner", async () => {
  const cluster = clusterWith();
  cluster.add(SECRET, "unrelated");
  const item = cluster.add(ITEM, "export", OF_WEB);
  const { fate, log } = await run(cluster, { rules: [exportsByApp()] });
  const afterScan = log.slice(1 + cluster.kinds.length).map(({ kind }) => kind?.kind);
  expect(fate(item)).toBe(DELETED);
  expect([...new Set(afterScan)].sort()).toEqual(["Deployment", "External", "Namespace"]);
});

test("an owner that the scan saw waiting on the finalizer spares the count of absent ones", async () => {
  const cluster = clusterWith();
  cluster.add(DEPLOYMENT, "web", { terminating: true, finalizers: ["kgc/exports"] });
  for (const app of ["a", "b", "web"]) cluster.add(ITEM, app, { labels: { app } });
  const rules = [exportsByApp({ finalizer: true })];
  const { requests } = await run(cluster, { mode: "dry-run", rules, scope: { selector: "app=a" } });
  expect(gets(requests).filter((each) => each.includes("Deployment"))).toEqual(["get Deployment default/a"]);
});

test("a child's claimants are listed once after the scan, for its keepIf and its owners alike", async () => {
  const cluster = clusterWith(WIDGET);
  cluster.add(WIDGET, "web", { spec: { claims: ["db"] } });
  cluster.add(SECRET, "db", { ...OF_WEB, ...ownedBy(cluster.add(CONFIG_MAP, "parent", ORPHANED)) });
  const rule = byApp(
    {
      dependents: { kinds: "Secret", selector: "app" },
      claimedBy: { kind: "Widget", names: { field: "spec.claims" } },
      keepIf: "owner != null && owner.metadata.name == 'api'",
    },
    { name: { annotation: "app" } },
  );
  const { requests } = await run(cluster, { mode: "dry-run", rules: [rule] });
  expect(requests.filter((each) => each.startsWith("list Widget"))).toEqual([
    "list Widget",
    "list Widget default/",
  ]);
});
