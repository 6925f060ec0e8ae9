import { describe, expect, onTestFinished, test } from "vitest";
import { itemStore } from "../../fixtures/adapters/item-store.ts";
import { danglingRef, fault, named, uniqueName, useCluster, waitFor } from "../../support/index.ts";
import { changes, exportsRule, TENANT_OWNER, useTenants, verdicts } from "./tenants.ts";

const cluster = useCluster({ controllerManager: true });
const setUpTenants = useTenants(cluster);

const OURS = "kgc/exports";
const RELEASED = "remove-finalizer done";
const KEPT = { labels: { "kgc/keep": "true" } };
const RETAINS = { keepIf: "owner != null && owner.spec.deletionPolicy == 'Retain'" };

async function setUp(ruleKeys: object = {}, offersKeep = true) {
  const scene = await setUpTenants(ruleKeys, { offersKeep });
  /** A Tenant with one item of its name, deleted while it held the finalizer. */
  async function leaving(name: string, deletionPolicy = "Delete", metadata: object = {}) {
    const tenant = await scene.tenant(name, { finalizers: [OURS], ...metadata });
    await cluster.delete(await cluster.patch(tenant, { spec: { deletionPolicy } }));
    scene.store.add(name, scene.namespace, name);
    return tenant;
  }
  return { ...scene, leaving };
}

describe("a released owner's items are kept for good", () => {
  test("by a keepIf that reads the owner, and no dry run sends keep", async () => {
    const { store, leaving, sweep } = await setUp(RETAINS);
    const retained = await leaving("retained", "Retain");
    await leaving("dropped");

    for (const mode of ["client", "server"]) {
      const { report } = await sweep(`--dry-run=${mode}`);
      expect(report.changes.map(({ message }) => message)).toEqual([
        undefined,
        "kgc/keep is first put on 1 item (retained), since the keepIf of the rule exports is true",
      ]);
    }
    expect(store.asked("keep")).toEqual([]);
    const result = await sweep();

    expect(changes(result)).toEqual({ dropped: RELEASED, retained: RELEASED });
    expect(result.report.changes[1]?.message).toContain("kgc/keep is now on 1 item (retained)");
    expect(result.report.warnings).toEqual([]);
    expect(await cluster.exists(retained)).toBe(false);
    expect(verdicts(await sweep())).toEqual({ retained: "protected kept none" });
    expect(store.ids()).toEqual(["live-1", "retained"]);
    expect(store.asked("keep")).toEqual(["retained"]);
  });

  test("by kgc/keep on the owner, also where it is put on during the run", async () => {
    const { store, leaving, sweep } = await setUp();
    await leaving("early", "Delete", KEPT);
    const late = await leaving("late");
    store.intercept(async ({ verb, id }) => {
      if (verb === "get" && id === "late" && store.asked("keep").length === 0)
        await cluster.patch(late, { metadata: KEPT });
    });

    expect(changes(await sweep())).toEqual({ early: RELEASED, late: RELEASED });
    expect(verdicts(await sweep())).toEqual({ early: "protected kept none", late: "protected kept none" });
  });

  test("by kgc/keep on a Namespace that is deleted, where another's items go", async () => {
    const [kept, plain] = [await setUp({ finalizer: true }), await setUp({ finalizer: true })];
    await cluster.patch(named("v1", "Namespace", kept.namespace), { metadata: KEPT });
    for (const { namespace, live, sweep } of [kept, plain]) {
      const home = named("v1", "Namespace", namespace);
      await sweep();
      await cluster.delete(home);
      await waitFor(
        "the owner's deletion",
        async () => (await cluster.get(live)).metadata.deletionTimestamp !== undefined,
      );
      expect(changes(await sweep())).toEqual({ live: RELEASED });
      await waitFor("the Namespace to go", async () => !(await cluster.exists(home)));
    }

    expect(verdicts(await kept.sweep())).toEqual({ "live-1": "protected kept none" });
    expect(plain.store.ids()).toEqual([]);
  });
});

test.each([
  ["exits with an error", { exitCode: 1, stderr: "read-only store" }, "read-only store"],
  ["gives another result", { reply: { result: "deleted" } }, "outside the protocol"],
  ["puts no label on", { reply: { result: "kept" } }, "shows no label"],
])("a keep that %s leaves the finalizer on, until one succeeds", async (_, answer, message) => {
  const { store, leaving, sweep } = await setUp(RETAINS);
  const owner = await leaving("acme", "Retain");
  store.intercept(({ verb }) => (verb === "keep" ? answer : undefined));

  const result = await sweep();

  expect(result.report.changes).toMatchObject([
    { outcome: "failed", message: expect.stringContaining(message) },
  ]);
  expect(result.exitCode).toBe(1);
  expect((await cluster.get(owner)).metadata.finalizers).toEqual([OURS]);
  store.intercept();
  expect(changes(await sweep())).toEqual({ acme: RELEASED });
});

describe("an owner that kgc itself deletes", () => {
  const orphaned = () => ({
    ownerReferences: [danglingRef("rbac.authorization.k8s.io/v1beta1", "ClusterRole")],
  });

  test("gets its finalizer first, so that its keepIf is heard", async () => {
    const { namespace, store, tenant, sweep } = await setUp({ ...RETAINS, finalizer: true });
    const owner = await tenant("acme", orphaned());
    await cluster.patch(owner, { spec: { deletionPolicy: "Retain" } });
    store.add("acme", namespace, "acme");

    for (const flags of ["--dry-run", ""]) {
      expect((await sweep(`--min-age 0 ${flags}`)).finding(owner)).toMatchObject({
        outcome: "waiting",
        outcomeMessage: expect.stringContaining(`must first get the finalizer ${OURS}`),
      });
    }
    expect((await sweep("--min-age 0")).finding(owner)?.outcome).toBe("terminating");
    expect(changes(await sweep("--min-age 0"))).toEqual({ acme: RELEASED });
    expect(verdicts(await sweep("--min-age 0"))).toEqual({ acme: "protected kept none" });
  });

  test("holds back the orphan that it would go with", async () => {
    const { namespace, tenant, sweep } = await setUp({ ...RETAINS, finalizer: true });
    const parent = await cluster.configMap(namespace, "parent", orphaned());
    const { name, uid } = parent.metadata;
    await tenant("acme", { ownerReferences: [{ apiVersion: "v1", kind: "ConfigMap", name, uid }] });
    expect((await sweep("--min-age 0 --dry-run")).finding(parent)?.outcome).toBe("waiting");
  });

  test("goes at once under a rule with no such keepIf", async () => {
    const { tenant, sweep } = await setUp({ finalizer: true });
    const owner = await tenant("acme", orphaned());
    expect((await sweep("--min-age 0")).finding(owner)?.outcome).toBe("deleted");
  });
});

test("an adapter that doesn't offer keep is sent none, and the sweep warns", async () => {
  const { store, leaving, sweep } = await setUp(RETAINS, false);
  await leaving("acme", "Retain");

  const result = await sweep();

  expect(changes(result)).toEqual({ acme: RELEASED });
  expect(result.report.warnings).toEqual([expect.stringContaining("only until that owner is gone")]);
  expect(store.asked("keep")).toEqual([]);
});

describe("an owner that also has its operator's finalizer", () => {
  const THEIRS = "example.com/backup";
  const HARMLESS = [OURS, "kgc/other", "kubernetes.io/hold"];
  const BOTH = { finalizers: [OURS, THEIRS] };

  test.each([
    ["kgc/keep", true],
    ["kgc/keep", false],
    ["its Namespace", true],
    ["its Namespace", false],
    ["a keepIf", true],
    ["a keepIf, with its item labelled", true],
  ])("waits for it if %s keeps its items (it has one: %s), and keeps the last", async (cause, hasItem) => {
    const { namespace, store, leaving, sweep } = await setUp(RETAINS);
    const policy = cause.startsWith("a keepIf") ? "Retain" : "Delete";
    const owner = await leaving("acme", policy, {
      finalizers: [...HARMLESS, THEIRS],
      ...(cause === "kgc/keep" && KEPT),
    });
    // Every later sweep would warn of kgc/other.
    onTestFinished(async () => void (await cluster.patch(owner, { metadata: { finalizers: null } })));
    if (cause === "its Namespace")
      await cluster.patch(named("v1", "Namespace", namespace), { metadata: KEPT });
    if (cause.endsWith("labelled")) store.add("acme", namespace, "acme", KEPT);
    if (!hasItem) store.items.delete("acme");

    for (const flags of ["--dry-run", ""]) {
      expect((await sweep(flags)).report.changes).toMatchObject([
        { outcome: "waiting", message: expect.stringContaining(THEIRS) },
      ]);
    }
    store.add("last", namespace, "acme");
    await cluster.patch(owner, { metadata: { finalizers: HARMLESS } });

    expect(changes(await sweep())).toEqual({ acme: RELEASED });
    expect(store.items.get("last")?.labels).toMatchObject(KEPT.labels);
  });

  test("has its items labelled meanwhile, so they outlast finalizers that are cleared by hand", async () => {
    const { store, leaving, sweep } = await setUp(RETAINS);
    const owner = await leaving("acme", "Retain", BOTH);

    expect((await sweep("--dry-run")).report.changes[0]?.message).toContain("is first put on 1 item (acme)");
    expect(store.asked("keep")).toEqual([]);
    expect((await sweep()).report.changes).toMatchObject([
      { outcome: "waiting", message: expect.stringContaining("is now on 1 item (acme)") },
    ]);
    expect((await cluster.get(owner)).metadata.finalizers).toEqual(BOTH.finalizers);
    await cluster.patch(owner, { metadata: { finalizers: null } });

    expect(verdicts(await sweep())).toEqual({ acme: "protected kept none" });
  });

  test("has only the items labelled that the dry run named", async () => {
    const { namespace, store, leaving, sweep } = await setUp(RETAINS);
    await leaving("acme", "Retain", BOTH);
    store.add("dev", namespace, "acme", { labels: { tier: "dev" } });
    await sweep("-l tier=dev");
    expect(store.asked("keep")).toEqual(["dev"]);
  });

  test("is not released by a yes to its labels", async () => {
    const { namespace, store, config, leaving } = await setUp(RETAINS);
    const owner = await leaving("acme", "Retain", BOTH);
    const run = cluster.kgc(`sweep -n ${namespace}`, { config, terminal: true });
    await run.waitForOutput("[y/N]");
    await cluster.patch(owner, { metadata: { finalizers: [OURS] } });
    run.child.stdin.write("y\n");

    expect((await run).stdout).toContain("Label the kept items of waiting owners");
    expect([store.asked("keep"), await cluster.exists(owner)]).toEqual([["acme"], true]);
  });

  test.each(["the owner", "its Namespace"])("waits for it if %s is marked after the scan", async (bearer) => {
    const { namespace, store, leaving, sweep } = await setUp();
    const owner = await leaving("acme", "Delete", BOTH);
    store.items.delete("acme");
    const marked = bearer === "the owner" ? owner : named("v1", "Namespace", namespace);
    store.intercept(async () => {
      if (store.asked("list").length === 2) await cluster.patch(marked, { metadata: KEPT });
    });

    expect(changes(await sweep())).toEqual({ acme: "remove-finalizer waiting" });
  });

  test("doesn't wait if its items are reclaimed", async () => {
    const { store, leaving, sweep } = await setUp(RETAINS);
    await leaving("acme", "Delete", BOTH);
    expect(changes(await sweep())).toEqual({ acme: RELEASED });
    expect(store.ids()).toEqual(["live-1"]);
  });
});

test("an item that is written during the keeps holds its owner until it is kept too", async () => {
  const { namespace, store, leaving, sweep } = await setUp();
  await leaving("acme", "Delete", KEPT);
  store.intercept(({ verb, id }) => {
    if (verb === "keep" && id === "acme") store.add("last", namespace, "acme");
  });

  expect(changes(await sweep())).toEqual({ acme: "remove-finalizer waiting" });
  expect(changes(await sweep())).toEqual({ acme: RELEASED });
  expect(verdicts(await sweep())).toEqual({ acme: "protected kept none", last: "protected kept none" });
});

describe("an item that has a second, live owner", () => {
  async function shared(ruleKeys: object = {}) {
    const { namespace, store, leaving, config } = await setUp(ruleKeys);
    await leaving("acme");
    const second = exportsRule(store.command, { id: "second", owner: { ...TENANT_OWNER, name: "live" } });
    const sweep = () =>
      cluster.kgc(`sweep --yes -o json -n ${namespace}`, { config: { rules: [...config.rules, second] } });
    return { namespace, store, sweep };
  }

  test("holds the first while its keepIf fails", async () => {
    const { sweep } = await shared({ keepIf: "owner != null && int(owner.spec.deletionPolicy) > 0" });
    expect((await sweep()).report.changes).toMatchObject([
      { outcome: "waiting", message: expect.stringContaining("keepIf") },
    ]);
  });

  test("is kept by a Namespace that is marked after the scan", async () => {
    const { namespace, store, sweep } = await shared();
    store.intercept(async () => {
      if (store.asked("list").length === 2)
        await cluster.patch(named("v1", "Namespace", namespace), { metadata: KEPT });
    });

    expect(changes(await sweep())).toEqual({ acme: RELEASED });
    expect(store.asked("keep")).toEqual(["acme"]);
  });
});

test("kgc release says that it hands on no keep", async () => {
  const { namespace, leaving } = await setUp();
  await leaving("acme", "Delete", KEPT);
  const { stdout } = await cluster.kgc(`release exports --dry-run -o json -n ${namespace}`);
  expect(JSON.parse(stdout).changes).toMatchObject([{ message: expect.stringContaining("only until") }]);
});

describe("an operator whose CRD is uninstalled", () => {
  const NAMES = ["a", "b", "c", "d", "e"];

  async function install(offersKeep: boolean) {
    const group = `${uniqueName("operator")}.example.org`;
    const crd = await cluster.crd(`${group}/v1`, "Shop");
    const namespace = await cluster.namespace();
    const store = await itemStore({ offersKeep });
    const owner = { ...TENANT_OWNER, kind: `Shop.${group}` };
    const config = { rules: [exportsRule(store.command, { finalizer: true, owner })] };
    const owners = [];
    for (const name of NAMES) {
      owners.push(await crd.create({ namespace, name, finalizers: [OURS] }));
      store.add(name, namespace, name);
    }
    const definition = named("apiextensions.k8s.io/v1", "CustomResourceDefinition", `shops.${group}`);
    const sweep = (flags: string, { kgc } = cluster, more = {}) =>
      kgc(`sweep --yes -o json --min-age 0 --allow-no-owners -n ${namespace} ${flags}`, { config, ...more });
    // A kind that vanishes during a later test's scan would fail its listing, and hold that test's deletions.
    const uninstalled = () => waitFor("the CRD to go", async () => !(await cluster.exists(definition)));
    async function uninstall() {
      await cluster.delete(definition);
      for (const each of owners)
        await waitFor(
          "the owner's deletion",
          async () => (await cluster.get(each)).metadata.deletionTimestamp !== undefined,
        );
    }
    return { group, crd, namespace, store, config, owners, definition, sweep, uninstall, uninstalled };
  }
  const ALL_RELEASED = Object.fromEntries(NAMES.map((name) => [name, RELEASED]));

  test("has its objects released, and their items stay even once it is back", async () => {
    const { group, store, definition, sweep, uninstall } = await install(true);
    await uninstall();

    const result = await sweep("--grace 24h");

    expect(changes(result)).toEqual(ALL_RELEASED);
    expect(result.report.changes[0]?.message).toContain(`the CRD shops.${group} is being deleted`);
    expect(result.exitCode).toBe(0);
    await waitFor("the CRD to go", async () => !(await cluster.exists(definition)));
    await sweep("");
    await cluster.crd(`${group}/v1`, "Shop");
    expect(Object.values(verdicts(await sweep("")))).toEqual(NAMES.map(() => "protected kept none"));
    expect(store.ids()).toEqual(NAMES);
  });

  test("loses no item where the adapter can't keep, while the CRD lingers or after it", async () => {
    const { crd, namespace, store, definition, sweep, uninstall } = await install(false);
    const stuck = await crd.create({ namespace, name: "stuck", finalizers: ["example.com/hold"] });
    await crd.create({ namespace, name: "unheld" });
    store.add("unheld", namespace, "unheld");
    await uninstall();

    const result = await sweep("");
    expect(changes(result)).toEqual(ALL_RELEASED);
    expect(result.report.warnings).toEqual([expect.stringContaining("until that CRD is installed again")]);
    await sweep("");
    await cluster.patch(stuck, { metadata: { finalizers: null } });
    await waitFor("the CRD to go", async () => !(await cluster.exists(definition)));
    await sweep("");

    expect(store.ids()).toEqual([...NAMES, "unheld"]);
  });

  test("is told from an ordinary deletion under a role that can't read CRDs", async () => {
    const { group, store, owners, sweep, uninstall, uninstalled } = await install(true);
    const { kubeconfig } = await cluster.user([
      { apiGroups: ["", group], resources: ["*"], verbs: ["get", "list", "patch"] },
    ]);
    await cluster.delete(owners.shift());

    expect(verdicts(await sweep("", cluster, { kubeconfig }))).toEqual({
      a: "delete owner-finalizing deleted",
    });
    await uninstall();
    const result = await sweep("", cluster, { kubeconfig });

    expect(Object.values(changes(result))).toEqual(owners.map(() => RELEASED));
    expect(store.ids()).toEqual(NAMES.slice(1));
    expect(store.asked("keep").sort()).toEqual(NAMES.slice(1));
    await uninstalled();
  });

  test("is seen where the uninstall starts after discovery, and the CRD's own read fails", async () => {
    const { group, store, sweep, uninstall, uninstalled } = await install(true);
    const proxy = await cluster.proxy();
    proxy.on(new RegExp(`GET /apis/${group}/v1/(namespaces/[^/]+/)?shops\\?`), fault.before(uninstall), {
      times: 1,
    });
    proxy.on(/customresourcedefinitions\/shops/, fault.answer(403));

    expect(changes(await sweep("", proxy))).toEqual(ALL_RELEASED);
    expect(store.ids()).toEqual(NAMES);
    await uninstalled();
  });
});

test("an owner doesn't wait for items that go after its objects in the cluster, and the order holds", async () => {
  const { namespace, store, live, leaving, config } = await setUp({ finalizer: true, after: "settings" });
  const settings = {
    id: "settings",
    action: "delete",
    dependents: { kinds: ["ConfigMap"], selector: "tenant" },
    owner: { kind: TENANT_OWNER.kind, name: { label: "tenant" } },
  };
  const owner = await leaving("acme");
  await leaving("bare");
  const map = await cluster.configMap(namespace, "map", { labels: { tenant: "acme" } });
  await cluster.patch(live, { metadata: { finalizers: [OURS] } });
  const sweep = (flags = "") =>
    cluster.kgc(`sweep --yes -o json --min-age 0 -n ${namespace} ${flags}`, {
      config: { rules: [settings, ...config.rules] },
    });

  expect(Object.values(changes(await sweep("--dry-run")))).toEqual(Array(2).fill("remove-finalizer planned"));
  const first = await sweep();
  expect(changes(first)).toEqual({ acme: RELEASED, bare: RELEASED });
  expect(first.report.changes[0]?.message).toContain("1 item (acme) to a later sweep");
  expect([await cluster.exists(owner), await cluster.exists(map)]).toEqual([false, true]);
  expect(store.ids()).toEqual(["acme", "live-1"]);

  let wasMapThere;
  store.intercept(async ({ verb }) => {
    if (verb === "delete") wasMapThere = await cluster.exists(map);
  });
  expect(verdicts(await sweep())).toEqual({
    map: "delete owner-absent deleted",
    acme: "delete owner-absent deleted",
  });
  expect([store.ids(), wasMapThere]).toEqual([["live-1"], false]);
});
