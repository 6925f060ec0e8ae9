import { describe, expect, test } from "vitest";
import type { BackupStore } from "../../../src/ports/backup.ts";
import {
  CLUSTER_ROLE,
  CONFIG_MAP,
  dangling,
  DEPLOYMENT,
  ITEM,
  MINUTE,
  MOVED_TENANT,
  NAMESPACE,
  NODE,
  SECRET,
  TENANT,
  WIDGET,
} from "../../simulation/memory/index.ts";
import {
  byApp,
  clusterWith,
  exportsByApp,
  KEPT,
  OF_NO_NODE,
  OF_WEB,
  type Options,
  ORPHANED,
  ownedBy,
  run,
  withTwin,
} from "./fixtures.ts";

const LONG_NAMESPACE = "payments-reconciliation-worker-europe-west-production";
const throttling =
  (failing: object): Options["intercept"] =>
  ({ verb, kind }) =>
    verb === "list" && kind === failing ? "throttled" : undefined;
const itemsOf = (owner: object, keys = {}) =>
  byApp({ id: "exports", dependents: { external: { command: ["exports"] } }, ...keys }, owner);

test("a look-alike counts that only the namespace's own listing shows", async () => {
  const cluster = clusterWith();
  const namespace = LONG_NAMESPACE;
  cluster.add(DEPLOYMENT, "shop.example.com", { namespace });
  const labels = { app: "shop-example-com", home: namespace };
  const secret = cluster.add(SECRET, "db", { namespace, labels });
  const { fate } = await run(cluster, {
    rules: [byApp({}, { namespace: { label: "home" } })],
    scope: { namespaces: [namespace] },
    intercept: ({ verb, namespace }) => (verb === "list" && !namespace ? "forbidden" : undefined),
  });
  expect(fate(secret)).toBe("unknown: owner-unresolvable");
});

describe.each<[string, object]>([
  ["namespaces", { name: "web", namespace: { cel: "item" } }],
  ["label values", { name: undefined, labels: { team: { cel: "item" } } }],
])("a list of %s in a label", (_, owner) => {
  test.each([
    ["may be cut short if that is full", 63, "unknown: rule-error"],
    ["is whole if that has room left", 61, "deleted: owner-absent"],
  ])("%s", async (_, length, expected) => {
    const cluster = clusterWith();
    const secret = cluster.add(SECRET, "db", { labels: { users: "eu_us_".padEnd(length, "x") } });
    const each = { cel: "object.metadata.labels.users.split('_')" };
    const rule = byApp({ allowNoOwners: true }, { each, ...owner });
    expect((await run(cluster, { rules: [rule] })).fate(secret)).toBe(expected);
  });
});

test("after waits for a dependent whose list of owners may be cut short", async () => {
  const cluster = clusterWith();
  cluster.add(CONFIG_MAP, "first", { labels: { apps: "a.b.".padEnd(63, "x") } });
  const secret = cluster.add(SECRET, "db", OF_WEB);
  const listed = { each: { cel: "object.metadata.labels.apps.split('.')" }, name: { cel: "item" } };
  const first = byApp({ id: "first", dependents: { kinds: "ConfigMap", selector: "apps" } }, listed);
  expect((await run(cluster, { rules: [first, byApp({ after: "first" })] })).fate(secret)).toBe("waiting");
});

test("a replaced owner is unknown while a listing fails in which its UID may live", async () => {
  const cluster = clusterWith();
  const moved = cluster.add(DEPLOYMENT, "web", { namespace: "other" });
  cluster.add(DEPLOYMENT, "web");
  const secret = cluster.add(SECRET, "db", ownedBy(moved));
  const { fate } = await run(cluster, {
    enforce: ["replaced-owners"],
    intercept: ({ verb, kind, namespace }) =>
      verb === "list" && kind === DEPLOYMENT && !namespace ? "throttled" : undefined,
  });
  expect(fate(secret)).toBe("unknown: owner-unreadable");
});

test.each(["Tenant.example.com", { annotation: "kind" }])(
  "a misspelt name is noticed among the objects of the kind %j that has moved",
  async (kind) => {
    const cluster = clusterWith(MOVED_TENANT);
    cluster.add(MOVED_TENANT, "platform");
    const secret = cluster.add(SECRET, "db", { annotations: { kind: "Tenant.example.com" } });
    const owner = { kind, name: "platfrom", ifKindRemoved: "absent" };
    expect((await run(cluster, { rules: [byApp({}, owner)] })).fate(secret)).toBe("unknown: rule-error");
  },
);

describe("no-owner-present", () => {
  test.each([
    ["holds while a listing of the dependents fails", "throttled", "protected: no-owner-present"],
    ["counts without dependents that are withheld", "forbidden", "deleted: owner-absent"],
  ] as const)("%s", async (_, fault, expected) => {
    const cluster = clusterWith();
    const secret = cluster.add(SECRET, "db", OF_WEB);
    for (const app of ["a", "b"]) cluster.add(CONFIG_MAP, app, { labels: { app } });
    const { fate } = await run(cluster, {
      rules: [byApp({ dependents: { kinds: ["Secret", "ConfigMap"] } })],
      intercept: ({ verb, kind, namespace }) =>
        verb === "list" && kind === CONFIG_MAP && !namespace ? fault : undefined,
    });
    expect(fate(secret)).toBe(expected);
  });

  test("holds under a role in one namespace, although the failed listing there succeeds later", async () => {
    const cluster = clusterWith();
    const secret = cluster.add(SECRET, "db", OF_WEB);
    for (const app of ["a", "b"]) cluster.add(CONFIG_MAP, app, { labels: { app } });
    let tries = 0;
    const { fate } = await run(cluster, {
      rules: [byApp({ dependents: { kinds: ["Secret", "ConfigMap"] } })],
      scope: { namespaces: ["default"] },
      intercept: ({ verb, kind, namespace }) => {
        if (verb !== "list") return undefined;
        if (!namespace) return "forbidden";
        return kind === CONFIG_MAP && tries++ === 0 ? "throttled" : undefined;
      },
    });
    expect(fate(secret)).toBe("protected: no-owner-present");
  });

  test("holds although a restored owner is its own dependent", async () => {
    const cluster = clusterWith();
    cluster.add(DEPLOYMENT, "web", { ...OF_WEB, createdAt: cluster.clock.now() });
    const secrets = ["a", "b", "c"].map((app) => cluster.add(SECRET, app, { labels: { app } }));
    const { fate } = await run(cluster, { rules: [byApp({ dependents: { kinds: "*" } })] });
    expect(secrets.map(fate)).toEqual(Array(3).fill("protected: no-owner-present"));
  });

  test("counts an owner whose lookup failed", async () => {
    const cluster = clusterWith();
    const [secret] = ["a", "b", "c"].map((name) => cluster.add(SECRET, name, { labels: { app: name } }));
    const lookups = { alias: { kind: "ConfigMap", name: { field: "metadata.name" } } };
    const name = { cel: "lookups.alias == null ? object.metadata.name : lookups.alias.spec.app" };
    const { fate } = await run(cluster, {
      rules: [byApp({ lookups }, { name })],
      intercept: ({ verb, kind, name }) =>
        verb === "get" && kind === CONFIG_MAP && name === "c" ? "error" : undefined,
    });
    expect(fate(secret)).toBe("protected: no-owner-present");
  });

  test("holds what another rule would delete on the releases of a rule that is not believed", async () => {
    const cluster = clusterWith(WIDGET);
    cluster.add(DEPLOYMENT, "web");
    cluster.add(SECRET, "healthy", OF_WEB);
    const secrets = ["a", "b", "c"].map((widget) =>
      cluster.add(SECRET, widget, {
        labels: { widget, app: "gone" },
        ...ownedBy(cluster.add(WIDGET, widget)),
      }),
    );
    const releasing = { kind: "Widget.example.com", name: { label: "widget" }, releasedIf: "true" };
    const { fate } = await run(cluster, { rules: [byApp({ id: "releases" }, releasing), byApp()] });
    expect(secrets.map(fate)).toEqual(Array(3).fill("protected: no-owner-present"));
  });
});

describe("a rule whose requires is not met", () => {
  const rules = [byApp({ requires: "Tenant.example.com" }, { kind: "Tenant.example.com" })];

  test.each([
    ["keeps the dependent of an owner that has moved", "web", "unknown: owner-unresolvable"],
    ["lets go that of an owner that has not", "other", "deleted: owner-absent"],
  ])("%s", async (_, name, expected) => {
    const cluster = clusterWith(MOVED_TENANT);
    cluster.add(MOVED_TENANT, name);
    const secret = cluster.add(SECRET, "db", { ...OF_WEB, ...ORPHANED });
    expect((await run(cluster, { rules })).fate(secret)).toBe(expected);
  });

  test("keeps its dependents if the kind looks misspelt", async () => {
    const cluster = clusterWith(WIDGET);
    const secret = cluster.add(SECRET, "db", { ...OF_WEB, ...ORPHANED });
    const rule = byApp({ requires: "Widgte.example.com" }, { kind: "Widgte.example.com" });
    expect((await run(cluster, { rules: [rule] })).fate(secret)).toBe("unknown: owner-unresolvable");
  });

  test("keeps the dependent of an owner whose CRD serves no version", async () => {
    const cluster = clusterWith();
    cluster.install(TENANT, { isServed: false });
    const secret = cluster.add(SECRET, "db", { ...OF_WEB, ...ORPHANED });
    expect((await run(cluster, { rules })).fate(secret)).toBe("unknown: owner-unreadable");
  });

  test.each<[string, object]>([
    ["is restored with a new UID", { uid: "before" }],
    ["has released it", { releasedIf: "true" }],
  ])("keeps the dependent of an owner that %s", async (_, owner) => {
    const cluster = clusterWith();
    cluster.add(DEPLOYMENT, "web");
    const secret = cluster.add(SECRET, "db", { ...OF_WEB, ...ORPHANED });
    const rule = byApp({ requires: "Tenant.example.com" }, owner);
    expect((await run(cluster, { rules: [rule] })).fate(secret)).toBe("unknown: owner-unresolvable");
  });
});

describe("an owner's finalizer stays", () => {
  const leaving = () => {
    const cluster = clusterWith();
    const owner = cluster.add(DEPLOYMENT, "web", { terminating: true, finalizers: ["kgc/exports"] });
    return { cluster, owner };
  };

  test("while an item has its UID and another name", async () => {
    const { cluster, owner } = leaving();
    cluster.add(ITEM, "x", { labels: { app: "old-web", uid: owner.uid } });
    const rule = itemsOf({ namespace: "default", uid: { label: "uid" } }, { finalizer: true });
    await run(cluster, { rules: [rule] });
    expect(cluster.current(owner)?.finalizers).toEqual(["kgc/exports"]);
  });

  test("while CEL computes a name that may be its own from a full label", async () => {
    const cluster = clusterWith();
    const owner = cluster.add(DEPLOYMENT, LONG_NAMESPACE, { terminating: true, finalizers: ["kgc/exports"] });
    cluster.add(ITEM, "x", { labels: { app: `default.${LONG_NAMESPACE}`.slice(0, 32).padEnd(63, "9f8e") } });
    const name = { cel: "object.labels.app.split('.')[1]" };
    await run(cluster, { rules: [itemsOf({ namespace: "default", name }, { finalizer: true })] });
    expect(cluster.current(owner)?.finalizers).toEqual(["kgc/exports"]);
  });

  test("while only a look-alike of the item's Namespace is kept", async () => {
    const cluster = clusterWith();
    const namespace = LONG_NAMESPACE;
    const owner = cluster.add(DEPLOYMENT, "web", {
      namespace,
      terminating: true,
      finalizers: ["kgc/exports"],
    });
    cluster.add(NAMESPACE, `${namespace}-backup`, KEPT);
    cluster.add(ITEM, "x", { labels: { app: "web", home: namespace } });
    await run(cluster, { rules: [itemsOf({ namespace: { label: "home" } }, { finalizer: true })] });
    expect(cluster.current(owner)?.finalizers).toEqual(["kgc/exports"]);
  });

  test("while the item's other owner is only a namesake of its label", async () => {
    const cluster = clusterWith();
    const owner = cluster.add(DEPLOYMENT, "web.example.com", {
      terminating: true,
      finalizers: ["kgc/exports"],
    });
    cluster.add(DEPLOYMENT, "web");
    cluster.add(ITEM, "x", OF_WEB);
    const second = itemsOf({ namespace: "default", name: "gone" }, { id: "second" });
    await run(cluster, { rules: [exportsByApp({ finalizer: true }), second] });
    expect(cluster.current(owner)?.finalizers).toEqual(["kgc/exports"]);
  });

  test("while a second rule finds only a namesake of the item's label", async () => {
    const cluster = clusterWith();
    const owner = cluster.add(DEPLOYMENT, "web.example.com", {
      terminating: true,
      finalizers: ["kgc/exports"],
    });
    cluster.add(DEPLOYMENT, "web");
    cluster.add(ITEM, "web.example.com", OF_WEB);
    const byId = itemsOf({ namespace: "default", name: { field: "id" } }, { finalizer: true });
    await run(cluster, { rules: [byId, exportsByApp({ id: "second" })] });
    expect(cluster.current(owner)?.finalizers).toEqual(["kgc/exports"]);
  });

  test("while an item names its owner in a way that can't be asked for", async () => {
    const { cluster, owner } = leaving();
    cluster.add(ITEM, "x", { labels: { app: "default/web" } });
    await run(cluster, { rules: [exportsByApp({ finalizer: true })] });
    expect(cluster.current(owner)?.finalizers).toEqual(["kgc/exports"]);
  });

  test("while the listing fails that would show a slip in the rule", async () => {
    const { cluster, owner } = leaving();
    cluster.add(ITEM, "x", OF_WEB);
    await run(cluster, {
      rules: [itemsOf({ namespace: "defualt" }, { finalizer: true })],
      intercept: throttling(NAMESPACE),
    });
    expect(cluster.current(owner)?.finalizers).toEqual(["kgc/exports"]);
  });

  test("while another rule keeps an item for that same owner", async () => {
    const { cluster, owner } = leaving();
    cluster.add(ITEM, "x", OF_WEB);
    const rules = [exportsByApp({ finalizer: true }), exportsByApp({ id: "second", action: "report" })];
    await run(cluster, { rules });
    expect(cluster.current(owner)?.finalizers).toEqual(["kgc/exports"]);
  });
});

test("an item is kept whose label is the start of a kept Namespace's name", async () => {
  const cluster = clusterWith();
  cluster.add(NAMESPACE, LONG_NAMESPACE, KEPT);
  const items = [LONG_NAMESPACE.slice(0, 40), `${LONG_NAMESPACE.slice(0, 28)}-of-another`].map((home) =>
    cluster.add(ITEM, home, { labels: { app: "web", home } }),
  );
  const { fate } = await run(cluster, { rules: [itemsOf({ namespace: { label: "home" } })] });
  expect(items.map(fate)).toEqual(["protected: kept", "deleted: owner-absent"]);
});

test("an item whose label may be a Namespace's name cut short waits for the Namespaces' listing", async () => {
  const cluster = clusterWith();
  const item = cluster.add(ITEM, "x", { labels: { app: "web", home: LONG_NAMESPACE } });
  const rules = [itemsOf({ namespace: { label: "home" } })];
  expect((await run(cluster, { rules, intercept: throttling(NAMESPACE) })).fate(item)).toBe(
    "unknown: owner-unreadable",
  );
});

test("a kind is not removed while a CRD of another group may hold it unserved", async () => {
  const cluster = clusterWith();
  cluster.install(MOVED_TENANT, { isServed: false });
  const secret = cluster.add(SECRET, "db", { owners: [dangling(TENANT, "acme")] });
  expect((await run(cluster, { enforce: ["removed-kinds"] })).fate(secret)).toBe("unknown: owner-unreadable");
});

test("a grace mark comes off when an owner is back whose name the label mangles", async () => {
  const cluster = clusterWith();
  const secret = cluster.add(SECRET, "db", { labels: { app: "shop-example-com" } });
  const sweep = async () => (await run(cluster, { rules: [byApp()], graceMs: MINUTE })).report.changes;
  expect(await sweep()).toMatchObject([{ action: "mark" }]);
  cluster.add(DEPLOYMENT, "shop.example.com");
  await sweep();
  expect(cluster.current(secret)?.annotations).toEqual({});
});

test("a name that CEL builds around a label's key may be cut at a dot", async () => {
  const cluster = clusterWith();
  cluster.add(DEPLOYMENT, "shop.example.com-env");
  const secret = cluster.add(SECRET, "db", { labels: { "env.example.com/shop": "true" } });
  const owner = {
    each: { cel: "object.metadata.labels.map(k, k.split('/')[1])" },
    name: { cel: "item + '-env'" },
  };
  expect((await run(cluster, { rules: [byApp({}, owner)] })).fate(secret)).toBe(
    "unknown: owner-unresolvable",
  );
});

test.each([
  ["lacks its inner list stands for an owner", { selector: "tier=web" }, "unknown: rule-error"],
  ["has an empty inner list has none", { targets: [] }, "deleted: owner-absent"],
])("an outer element of each that %s", async (_, group, expected) => {
  const cluster = clusterWith();
  const secret = cluster.add(SECRET, "db", { spec: { groups: [{ targets: [{ name: "gone" }] }, group] } });
  const owner = { each: { field: "spec.groups[*].targets[*].name" }, name: { cel: "item" } };
  expect((await run(cluster, { rules: [byApp({}, owner)] })).fate(secret)).toBe(expected);
});

test.each<[string, object, object]>([
  ["annotations", { name: { annotation: "app" } }, {}],
  ["spec", { name: { field: "spec.app" } }, {}],
  ["namespace", { namespace: { field: "metadata.namespace" } }, {}],
  ["annotations", {}, { keepIf: "object.?annotations.?keep.hasValue()" }],
  ["annotations", {}, { dependents: { external: { command: ["exports"] }, hasAnnotation: "app" } }],
])("a rule is refused that reads the %s of an item", async (field, owner, keys) => {
  const sweep = run(clusterWith(), { rules: [itemsOf({ namespace: "default", ...owner }, keys)] });
  expect(await sweep.catch(String)).toContain(`it reads "${field}" of an external item`);
});

test.each<[string, object]>([
  [
    "nodeSelectorTerms[0].matchExpressions[0].values[0]",
    { nodeSelectorTerms: [{ matchExpressions: [{ values: ["ip-1"] }] }] },
  ],
  ["matchLabelExpressions[0].values[0]", { matchLabelExpressions: [{ values: ["ip-1"] }] }],
  ["nodeSelectors[0].host", { nodeSelectors: [{ host: "ip-1" }] }],
])("a name in %s is a label's value", async (path, spec) => {
  const cluster = clusterWith();
  cluster.add(NODE, "ip-1.ec2.internal");
  const secret = cluster.add(SECRET, "db", { spec: { ...spec } });
  const rules = [byApp({}, { kind: "Node", name: { field: `spec.${path}` } })];
  expect((await run(cluster, { rules })).fate(secret)).toBe("unknown: owner-unresolvable");
});

test("an item's label key with dots is refused as a path", async () => {
  const rules = [itemsOf({ namespace: "default", name: { field: "labels.example.com/app" } })];
  expect(await run(clusterWith(), { rules }).catch(String)).toContain('as labels["example.com/app"]');
});

test.each([
  ["shop_prod", 0, "shop.example.com-db", "unknown: owner-unresolvable"],
  ["eu_shop_prod", 1, "shop.example.com-db", "unknown: owner-unresolvable"],
  [`${LONG_NAMESPACE.slice(0, 33)}_prod`, 0, `${LONG_NAMESPACE}-db`, "unknown: owner-unresolvable"],
  ["pr-41_prod", 0, "pr-410-db", "deleted: owner-absent"],
])("of the label %s, part %i beside a live %s is %s", async (app, part, live, expected) => {
  const cluster = clusterWith();
  cluster.add(DEPLOYMENT, live);
  const secret = cluster.add(SECRET, "db", { labels: { app } });
  const name = { cel: `object.metadata.labels.app.split('_')[${part}] + '-db'` };
  expect((await run(cluster, { rules: [byApp({}, { name })] })).fate(secret)).toBe(expected);
});

test("a cluster-scoped orphan waits for a listing that failed in the one namespace that may be read", async () => {
  const cluster = clusterWith();
  const role = cluster.add(CLUSTER_ROLE, "role", OF_NO_NODE);
  cluster.add(SECRET, "db", { ...KEPT, ...ownedBy(role) });
  const { fate } = await run(cluster, {
    homeNamespace: "default",
    intercept: ({ verb, kind, namespace }) =>
      verb === "list" && kind === SECRET ? (namespace ? "error" : "forbidden") : undefined,
  });
  expect(fate(role)).toBe("protected: cascade-unreadable");
});

describe.each([
  "object.?spec.?refs[?0].?tier.orValue('web')",
  "(has(object.metadata.labels) ? object.metadata.labels : {})[?'tier'].orValue('web')",
])("an owner with a missing label, and another from %s,", (cel) => {
  test.each([
    ["is in doubt where that is set to its default", { tier: "web" }, "unknown: rule-error"],
    ["is no owner where that is unset", {}, "deleted: owner-absent"],
  ])("%s", async (_, set, expected) => {
    const cluster = clusterWith();
    const secret = cluster.add(SECRET, "db", { labels: { app: "gone", ...set }, spec: { refs: [set] } });
    const kind = "Deployment.apps";
    const owner = [
      { kind, name: { label: "app" } },
      { kind, labels: { tier: { cel }, team: { label: "team" } } },
    ];
    expect((await run(cluster, { rules: [byApp({ owner })] })).fate(secret)).toBe(expected);
  });
});

test("a descendant that is new since the plan has its own descendants read again", async () => {
  const cluster = clusterWith();
  const root = cluster.add(CONFIG_MAP, "root", ORPHANED);
  cluster.add(CONFIG_MAP, "child", ownedBy(root));
  const adopted = cluster.add(CONFIG_MAP, "adopted");
  const secret = cluster.add(SECRET, "db", ownedBy(adopted));
  const afterPlan = () => {
    cluster.update(adopted, ownedBy(root));
    cluster.update(secret, KEPT);
  };
  expect((await run(cluster, { afterPlan })).fate(root)).toBe("skipped");
});

test("a rule on an orphan's second kind is heard, although only a later listing shows that kind", async () => {
  const cluster = clusterWith();
  cluster.add(DEPLOYMENT, "web");
  const secret = cluster.add(SECRET, "db", { ...OF_WEB, ...ORPHANED });
  const twins = withTwin(SECRET);
  const failure = { status: "failed", forbidden: false, why: "429", evidence: "429" } as const;
  const { fate } = await run(cluster, {
    ...twins,
    rules: [byApp({ dependents: { kinds: "Twin" } })],
    reader: (real) => ({
      list: async (query, onPage) =>
        query.kind.kind === "Twin" && !query.namespace ? failure : twins.reader!(real).list!(query, onPage),
    }),
  });
  expect(fate(secret)).toBe("skipped");
});

test("a name that fills a label's key may be cut short", async () => {
  const cluster = clusterWith();
  const labels = { [`owner.example.com/${LONG_NAMESPACE.padEnd(63, "x")}`]: "true", team: "payments" };
  const secret = cluster.add(SECRET, "db", { labels });
  const cel = "object.metadata.labels.filter(k, k.startsWith('owner.example.com/'))[0].split('/')[1]";
  const { fate } = await run(cluster, { rules: [byApp({}, { name: { cel } })] });
  expect(fate(secret)).toBe("unknown: owner-unresolvable");
});

test("a CRD that serves no version is held for the objects that nobody can list", async () => {
  const cluster = clusterWith();
  const crd = cluster.install(WIDGET, { isServed: false });
  cluster.update(crd, OF_NO_NODE);
  const { finding } = await run(cluster, { allowedKinds: ["CustomResourceDefinition.apiextensions.k8s.io"] });
  expect(finding(crd)).toMatchObject({
    reason: "cascade-unreadable",
    remedy: "serve a version of the CRD widgets.example.com",
  });
});

test("a descendant's lookups are read again after a slow backup", async () => {
  const cluster = clusterWith();
  const parent = cluster.add(CONFIG_MAP, "parent", ORPHANED);
  cluster.add(SECRET, "child", { ...OF_WEB, ...ownedBy(parent) });
  const save = async () => {
    if (!cluster.world.some(({ name }) => name === "freeze")) cluster.add(DEPLOYMENT, "freeze");
    await cluster.clock.sleep(MINUTE);
  };
  const lookups = { pin: { kind: "Deployment.apps", name: "freeze" } };
  const { fate } = await run(cluster, {
    backup: { save } as unknown as BackupStore,
    rules: [byApp({ lookups, keepIf: "lookups.pin != null" })],
  });
  expect(fate(parent)).toBe("skipped");
});

test("a keepIf can't see a claimant that is new since the plan, and holds the cascade", async () => {
  const cluster = clusterWith(WIDGET);
  const root = cluster.add(CONFIG_MAP, "root", ORPHANED);
  cluster.add(SECRET, "db", { ...OF_WEB, ...ownedBy(root) });
  const rule = byApp({
    dependents: { kinds: "Secret", selector: "app" },
    owner: undefined,
    claimedBy: { kind: "Widget.example.com", names: { field: "spec.secret" } },
    keepIf: "owner != null && has(owner.spec.retain)",
  });
  const afterPlan = () => cluster.add(WIDGET, "w", { spec: { secret: "db", retain: true } });
  expect((await run(cluster, { rules: [rule], afterPlan })).fate(root)).toBe("waiting");
});
