import { describe, expect, test } from "vitest";
import { Chains } from "../../../src/engine/plan/chains.ts";
import { scan } from "../../../src/engine/scan/scan.ts";
import { Round } from "../../../src/read/round.ts";
import { kindKey, type Kind } from "../../../src/model/kind.ts";
import {
  CLUSTER_ROLE,
  CONFIG_MAP,
  connect,
  CRD,
  dangling,
  DEPLOYMENT,
  EVENT,
  type Fields,
  ITEM,
  MemoryCluster,
  NAMESPACE,
  NODE,
  PV,
  PVC,
  referenceTo,
  RELIC,
  SECRET,
  WIDGET,
} from "../../simulation/memory/index.ts";
import { toObject } from "../../simulation/memory/thing.ts";
import {
  byApp,
  clusterWith,
  exportsByApp,
  KEPT,
  OF_NO_NODE,
  OF_WEB,
  type Options,
  ORPHANED,
  outageOf,
  ownedBy,
  run,
  without,
  withTwin,
} from "./fixtures.ts";

const DELETED = "deleted: owner-absent";
const PROTECTED = "protected: cascade-protected";
const UNREADABLE = "protected: cascade-unreadable";

describe("an orphan's Namespace", () => {
  test.each<[string, string, Fields, Options]>([
    ["keeps it by the listing", "protected: kept", KEPT, { ungettable: [NAMESPACE] }],
    ["keeps it by a GET", "protected: kept", KEPT, { unlisted: [NAMESPACE] }],
    ["lets it go by a GET", DELETED, {}, { unlisted: [NAMESPACE] }],
    ["holds it if it can't be read", UNREADABLE, {}, { unlisted: [NAMESPACE], ungettable: [NAMESPACE] }],
    ["holds it if discovery lacks Namespaces", UNREADABLE, {}, { discovery: without(NAMESPACE) }],
    ["holds nothing in a dump that lacks it", "planned", {}, { discovery: without(NAMESPACE), mode: "dump" }],
  ])("%s", async (_, fate, fields, options) => {
    const cluster = new MemoryCluster();
    cluster.add(NAMESPACE, "default", fields);
    const secret = cluster.add(SECRET, "db", ORPHANED);
    expect((await run(cluster, options)).fate(secret)).toBe(fate);
  });

  test("is its owner's, for an item, which has no cascade to check", async () => {
    const cluster = new MemoryCluster();
    const item = cluster.add(ITEM, "export", OF_WEB);
    const options = { rules: [exportsByApp()], unlisted: [PVC] };
    const namespace = cluster.add(NAMESPACE, "default", KEPT);
    expect((await run(cluster, options)).fate(item)).toBe("protected: kept");
    cluster.delete(namespace);
    expect((await run(cluster, options)).fate(item)).toBe(DELETED);
  });
});

describe("a protected kind", () => {
  test.each<[string, string, Kind, Options]>([
    ["in reach holds a deletion if it can't be listed", UNREADABLE, SECRET, { unlisted: [PVC] }],
    ["in reach holds a deletion if discovery hides it", UNREADABLE, SECRET, { discovery: without(PVC) }],
    ["that a dump lacks holds nothing", "planned", SECRET, { discovery: without(PVC), mode: "dump" }],
    ["out of a namespaced orphan's reach holds nothing", DELETED, SECRET, { unlisted: [PV] }],
    ["is always in a cluster-scoped orphan's reach", UNREADABLE, CLUSTER_ROLE, { unlisted: [PV] }],
    ["that this cluster doesn't have holds nothing", DELETED, CLUSTER_ROLE, {}],
    [
      "whose API is down holds a deletion",
      UNREADABLE,
      CLUSTER_ROLE,
      { discovery: outageOf({ ...NODE, group: "project.openshift.io" }) },
    ],
  ])("%s", async (_, fate, kind, options) => {
    const cluster = new MemoryCluster();
    const orphan = cluster.add(kind, "orphan", OF_NO_NODE);
    expect((await run(cluster, options)).fate(orphan)).toBe(fate);
  });
});

/** Each way in which an object is protected. */
const PROTECTIONS: [string, Kind, Fields, Options][] = [
  ["kgc/keep", CONFIG_MAP, KEPT, {}],
  ["a protected kind", PVC, {}, {}],
  ["a protected kind that is served as another too", PVC, {}, withTwin(PVC)],
  ["a protected namespace", CONFIG_MAP, { namespace: "kube-system" }, {}],
  ["a kept Namespace", CONFIG_MAP, { namespace: "vault" }, {}],
  [
    "a keepIf",
    SECRET,
    OF_WEB,
    { rules: [byApp({ id: "plain" }), byApp({ id: "lax", keepIf: "false" }), byApp({ keepIf: "true" })] },
  ],
];

/** An orphaned ClusterRole owns a Widget, which owns a Deployment, which owns the leaf. */
async function sweepChain(kind: Kind, fields: Fields, options: Options) {
  const cluster = clusterWith(WIDGET);
  cluster.add(NAMESPACE, "vault", KEPT);
  const { namespace } = fields;
  const root = cluster.add(CLUSTER_ROLE, "root", OF_NO_NODE);
  const upper = cluster.add(WIDGET, "upper", { namespace, ...ownedBy(root) });
  const lower = cluster.add(DEPLOYMENT, "lower", { namespace, ...ownedBy(upper) });
  cluster.add(kind, "leaf", { ...fields, ...ownedBy(lower) });
  return (await run(cluster, options)).fate(root);
}

describe("a descendant", () => {
  test.each(PROTECTIONS)("under %s holds the deletion", async (_, kind, fields, options) => {
    expect(await sweepChain(kind, fields, options)).toBe(PROTECTED);
  });

  test.each(PROTECTIONS)("under %s is found through unlisted kinds", async (_, kind, fields, options) => {
    expect(await sweepChain(kind, fields, { ...options, unlisted: [WIDGET] })).toBe(PROTECTED);
    expect(await sweepChain(kind, fields, { ...options, unlisted: [WIDGET, DEPLOYMENT] })).toBe(PROTECTED);
  });

  test.each(PROTECTIONS)("under %s holds it if its chain breaks off", async (_, kind, fields, options) => {
    expect(await sweepChain(kind, fields, { ...options, unlisted: [WIDGET], ungettable: [WIDGET] })).toBe(
      UNREADABLE,
    );
    expect(await sweepChain(kind, fields, { ...options, discovery: outageOf(WIDGET) })).toBe(UNREADABLE);
  });

  test.each<[string, Fields, Options]>([
    ["that nothing protects", {}, { unlisted: [WIDGET], ungettable: [WIDGET] }],
    ["under an advisory keepIf", OF_WEB, { rules: [byApp({ keepIf: "true", action: "advisory" })] }],
    ["that is no dependent of the rule with the keepIf", {}, { rules: [byApp({ keepIf: "true" })] }],
  ])("%s holds nothing", async (_, fields, options) => {
    expect(await sweepChain(SECRET, fields, options)).toBe(DELETED);
  });

  test("whose keepIf fails holds the deletion", async () => {
    expect(await sweepChain(SECRET, OF_WEB, { rules: [byApp({ keepIf: "object.spec.no" })] })).toBe(
      UNREADABLE,
    );
  });

  test("in a Namespace that can't be read holds the deletion, through an unlisted kind too", async () => {
    expect(
      await sweepChain(SECRET, {}, { unlisted: [WIDGET], ungettable: [NAMESPACE], reader: hidingNamespaces }),
    ).toBe(UNREADABLE);
  });

  const hidingNamespaces: Options["reader"] = (real) => ({
    list: (query, onPage) => real.list(query, query.kind === NAMESPACE ? () => undefined : onPage),
  });

  test("counts towards the cascade unless it is an Event", async () => {
    const cluster = new MemoryCluster();
    const root = cluster.add(SECRET, "root", ORPHANED);
    for (const kind of [EVENT, CONFIG_MAP]) cluster.add(kind, "child", ownedBy(root));
    expect((await run(cluster)).finding(root)?.cascade).toEqual({ count: 1, kinds: { ConfigMap: 1 } });
  });
});

describe("a kept object's chain of owners", () => {
  async function sweepBeside(make: (cluster: MemoryCluster) => void, options: Options = {}) {
    const cluster = new MemoryCluster();
    const root = cluster.add(SECRET, "root", ORPHANED);
    make(cluster);
    return (await run(cluster, options)).fate(root);
  }
  const UNREADABLE_DEPLOYMENTS = { unlisted: [DEPLOYMENT], ungettable: [DEPLOYMENT] };

  test.each([
    [UNREADABLE, "default"],
    [DELETED, "shop"],
  ])("that breaks off gives %s to an orphan in default, from %s", async (fate, namespace) => {
    const kept = { ...KEPT, namespace, owners: [dangling(DEPLOYMENT, "web")] };
    expect(
      await sweepBeside((cluster) => cluster.add(CONFIG_MAP, "kept", kept), UNREADABLE_DEPLOYMENTS),
    ).toBe(fate);
  });

  test.each([
    ["an absent owner", dangling(DEPLOYMENT, "gone")],
    ["a removed kind", dangling(RELIC, "gone")],
    ["an illegal apiVersion", { ...dangling(DEPLOYMENT, "gone"), apiVersion: "a/b/c" }],
  ])("ends at %s", async (_, reference) => {
    const kept = { ...KEPT, owners: [reference] };
    expect(await sweepBeside((cluster) => cluster.add(CONFIG_MAP, "kept", kept))).toBe(DELETED);
  });

  test("may be a cycle", async () => {
    const makeCycle = (cluster: MemoryCluster) => {
      const kept = cluster.add(CONFIG_MAP, "kept", KEPT);
      cluster.update(kept, ownedBy(cluster.add(DEPLOYMENT, "web", ownedBy(kept))));
    };
    expect(await sweepBeside(makeCycle, { unlisted: [DEPLOYMENT] })).toBe(DELETED);
  });

  test("may be a cycle of misspelt references to an object that is served as two kinds", async () => {
    const cluster = clusterWith(WIDGET);
    const root = cluster.add(SECRET, "root", ORPHANED);
    const widget = cluster.add(WIDGET, "w", KEPT);
    cluster.update(widget, { owners: ownedBy(widget).owners!.map((each) => ({ ...each, kind: "widgets" })) });
    const twin = withTwin(WIDGET);
    let sights = 0;
    const reader: Options["reader"] = (real) => ({
      ...twin.reader!(real),
      async get(query) {
        const result = await real.get(query);
        if (result.status !== "found" || query.kind !== WIDGET) return result;
        // A loop on a cached answer never yields to the test's time-out.
        return {
          ...result,
          get object() {
            if (++sights > 100) throw new Error("it goes round in circles");
            return result.object;
          },
        };
      },
    });
    expect((await run(cluster, { ...twin, reader })).fate(root)).toBe(DELETED);
  });

  test("is followed through a kind in lower case, as Kubernetes follows it", async () => {
    const cluster = new MemoryCluster();
    const root = cluster.add(SECRET, "root", ORPHANED);
    const web = cluster.add(DEPLOYMENT, "web", ownedBy(root));
    cluster.add(CONFIG_MAP, "kept", { ...KEPT, owners: [{ ...referenceTo(web), kind: "deployment" }] });
    expect((await run(cluster, { unlisted: [DEPLOYMENT] })).fate(root)).toBe(PROTECTED);
  });

  test("is followed past a listed owner without asking for it", async () => {
    const options = { unlisted: [WIDGET], ungettable: [DEPLOYMENT] };
    expect(await sweepChain(CONFIG_MAP, KEPT, options)).toBe(PROTECTED);
  });

  test("is followed past an owner that a new listing finds while its GET is under way", async () => {
    const cluster = clusterWith(WIDGET);
    const root = cluster.add(SECRET, "root", ORPHANED);
    const inventory = await scan(connect(cluster).job);
    const lower = cluster.add(DEPLOYMENT, "lower", ownedBy(cluster.add(WIDGET, "upper", ownedBy(root))));
    const kept = inventory.record(PVC, toObject(cluster.add(PVC, "data", ownedBy(lower)), "metadata"))!;
    const following = new Chains(inventory).follow([kept], new Round(inventory.cache, false));
    await inventory.list(DEPLOYMENT, "default");
    await following;
    expect(inventory.graph.descendants([inventory.graph.get(root.uid)!])).toContain(kept);
  });

  test("is followed through a cluster-scoped owner", async () => {
    for (const kind of [CONFIG_MAP, PV]) {
      const cluster = new MemoryCluster();
      const root = cluster.add(NODE, "root", OF_NO_NODE);
      cluster.add(kind, "kept", { ...KEPT, ...ownedBy(cluster.add(CLUSTER_ROLE, "role", ownedBy(root))) });
      expect((await run(cluster, { unlisted: [CLUSTER_ROLE], allowedKinds: ["Node"] })).fate(root)).toBe(
        PROTECTED,
      );
    }
  });
});

test.each([NAMESPACE, CRD])(
  "an unlisted $kind holds a cluster-scoped orphan even if it is allowed, for what is kept inside",
  async (kind) => {
    const cluster = new MemoryCluster();
    const root = cluster.add(CLUSTER_ROLE, "root", OF_NO_NODE);
    const definition = cluster.install(WIDGET);
    cluster.update(kind === CRD ? definition : cluster.add(NAMESPACE, "shop"), ownedBy(root));
    cluster.add(WIDGET, "kept", { namespace: "shop", ...KEPT });
    const result = await run(cluster, { allowedKinds: [kindKey(kind)], unlisted: [kind] });
    expect(result.fate(root)).toBe("protected: cascade-unreadable");
  },
);

test("a CRD is held by a kept object that is served as another kind too", async () => {
  const cluster = new MemoryCluster();
  const definition = cluster.install(WIDGET);
  cluster.update(definition, OF_NO_NODE);
  cluster.add(WIDGET, "kept", KEPT);
  const result = await run(cluster, { ...withTwin(WIDGET), allowedKinds: [kindKey(CRD)] });
  expect(result.fate(definition)).toBe(PROTECTED);
});

test("an Event that is marked kgc/keep after the plan holds its owner", async () => {
  const cluster = new MemoryCluster();
  const root = cluster.add(SECRET, "root", ORPHANED);
  const event = cluster.add(EVENT, "child", ownedBy(root));
  const result = await run(cluster, { afterPlan: () => cluster.update(event, KEPT) });
  expect(result.fate(root)).toBe("skipped");
});

test.each([
  ["a", PROTECTED],
  ["b", PROTECTED],
  ["neither", DELETED],
])("a keepIf in the cascade sees each owner that its labels find: %s is pinned", async (pinned, fate) => {
  const cluster = clusterWith(WIDGET);
  const root = cluster.add(CONFIG_MAP, "root", ORPHANED);
  for (const name of ["a", "b"])
    cluster.add(WIDGET, name, { labels: { app: "web", pin: `${name === pinned}` }, ...ownedBy(root) });
  cluster.add(SECRET, "child", { ...OF_WEB, ...ownedBy(root) });
  const owner = { kind: "Widget.example.com", labels: { app: { label: "app" } } };
  const rules = [byApp({ owner, keepIf: "owner != null && owner.metadata.labels.pin == 'true'" })];
  expect((await run(cluster, { rules })).fate(root)).toBe(fate);
});
