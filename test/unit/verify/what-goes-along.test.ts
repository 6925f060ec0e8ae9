import { describe, expect, test } from "vitest";
import {
  CLUSTER_ROLE,
  CONFIG_MAP,
  dangling,
  DEPLOYMENT,
  type Fields,
  MemoryCluster,
  PV,
  PVC,
  referenceTo,
  SECRET,
  type Thing,
  WIDGET,
} from "../../simulation/memory/index.ts";
import { KEPT, OF_NO_NODE, type Options, ORPHANED, ownedBy, run } from "./fixtures.ts";
import {
  ACCOUNT,
  boundTo,
  CLAIMS_ALLOWED,
  DELETED,
  ENDPOINTS,
  IN_USE,
  mounting,
  PROTECTED,
  SERVICE,
  serving,
  UNREADABLE,
} from "./use-fixtures.ts";

describe("under an intermediate owner", () => {
  function family(finalizers: string[]) {
    const cluster = new MemoryCluster();
    const root = cluster.add(SECRET, "root", ORPHANED);
    const middle = cluster.add(CONFIG_MAP, "middle", { ...ownedBy(root), finalizers });
    return { cluster, root, leaf: cluster.add(DEPLOYMENT, "leaf", ownedBy(middle)) };
  }

  test.each([
    [[], { ConfigMap: 1, Deployment: 1 }],
    [["example.com/hold"], { ConfigMap: 1, Deployment: 1 }],
    [["orphan"], { ConfigMap: 1 }],
  ])("with the finalizers %j the count is %j", async (finalizers, kinds) => {
    const { cluster, root } = family(finalizers);
    expect((await run(cluster)).finding(root)?.cascade?.kinds).toEqual(kinds);
  });

  test.each([
    [[], DELETED],
    [["orphan"], IN_USE],
  ])("with the finalizers %j a user leaves the root %s", async (finalizers, fate) => {
    const { cluster, root, leaf } = family(finalizers);
    cluster.update(leaf, mounting(root));
    expect((await run(cluster)).fate(root)).toBe(fate);
  });

  test.each([
    [[], DELETED],
    [["orphan"], IN_USE],
    [["example.com/hold"], IN_USE],
  ])("with the finalizers %j a user leaves another orphan %s", async (finalizers, expected) => {
    const { cluster, root, leaf } = family(finalizers);
    const used = cluster.add(SECRET, "used", ORPHANED);
    cluster.update(leaf, mounting(used));
    expect([root, used].map((await run(cluster)).fate)).toEqual([DELETED, expected]);
  });

  test("with the finalizer orphan a kept object still holds the root", async () => {
    const { cluster, root, leaf } = family(["orphan"]);
    cluster.update(leaf, KEPT);
    expect((await run(cluster)).fate(root)).toBe(PROTECTED);
  });
});

describe("a user in the cascade that Kubernetes may leave holds the orphan", () => {
  test.each<[string, (root: Thing) => Fields["owners"]]>([
    ["a second owner that can't be read", (root) => [referenceTo(root), dangling(DEPLOYMENT, "unseen")]],
    ["a second owner of a kind that is gone", (root) => [referenceTo(root), dangling(WIDGET, "gone")]],
    ["a reference in a version that is not served", (root) => [{ ...referenceTo(root), apiVersion: "v0" }]],
  ])("for %s", async (_, owners) => {
    const cluster = new MemoryCluster();
    const root = cluster.add(SECRET, "root", ORPHANED);
    cluster.add(DEPLOYMENT, "web", { owners: owners(root), ...mounting(root) });
    expect((await run(cluster, { ungettable: [DEPLOYMENT] })).fate(root)).toBe(IN_USE);
  });

  test("for a ring of owners", async () => {
    const cluster = new MemoryCluster();
    const root = cluster.add(SECRET, "root", ORPHANED);
    const web = cluster.add(DEPLOYMENT, "web", mounting(root));
    cluster.update(web, ownedBy(root, cluster.add(CONFIG_MAP, "peer", ownedBy(web))));
    expect((await run(cluster)).fate(root)).toBe(IN_USE);
  });
});

describe("a child with a second owner", () => {
  async function sweepBeside(second: Fields, options: Options) {
    const cluster = new MemoryCluster();
    const root = cluster.add(SECRET, "root", ORPHANED);
    cluster.add(CONFIG_MAP, "child", ownedBy(root, cluster.add(SECRET, "second", second)));
    const { report, fate, finding } = await run(cluster, options);
    return { fate: fate(root), count: finding(root)?.cascade?.count ?? 0, limits: report.limitsExceeded };
  }

  test("that stays is not in the report's count", async () => {
    expect(await sweepBeside({}, { maxCascade: 1 })).toEqual({ fate: DELETED, count: 0, limits: [] });
  });

  test("that stays still counts for --max-cascade", async () => {
    const { fate, limits } = await sweepBeside({}, { maxCascade: 0 });
    expect(limits).toMatchObject([{ limit: "max-cascade", allowed: 0, needed: 1 }]);
    expect(fate).not.toBe(DELETED);
  });

  test("that goes too is in the count, and counts once for --max-cascade", async () => {
    expect(await sweepBeside(ORPHANED, { maxCascade: 1 })).toEqual({ fate: DELETED, count: 1, limits: [] });
  });

  test("whose DELETE is denied is taken out of the count", async () => {
    const intercept: Options["intercept"] = ({ verb, name }) =>
      verb === "delete" && name === "second" ? "forbidden" : undefined;
    expect(await sweepBeside(ORPHANED, { intercept })).toMatchObject({ fate: DELETED, count: 0 });
  });
});

describe("a kept object with no ownerReference", () => {
  test.each<[string, string, Fields, string]>([
    ["of its name", "web", {}, PROTECTED],
    ["of another name", "api", {}, DELETED],
    ["in another namespace", "web", { namespace: "shop" }, DELETED],
  ])("Endpoints %s beside a Service", async (_, name, fields, fate) => {
    const cluster = new MemoryCluster();
    const service = cluster.add(SERVICE, "web", ORPHANED);
    cluster.add(ENDPOINTS, name, { ...KEPT, ...fields });
    expect((await run(cluster, serving(SERVICE, ENDPOINTS))).fate(service)).toBe(fate);
  });

  const of = (name: string, uid?: string): Fields => ({
    annotations: {
      "kubernetes.io/service-account.name": name,
      ...(uid !== undefined && { "kubernetes.io/service-account.uid": uid }),
    },
  });

  test.each<[string, Fields, string]>([
    ["its name and UID", of("web", "own"), PROTECTED],
    ["its name alone", of("web"), PROTECTED],
    ["its name and an empty UID", of("web", ""), PROTECTED],
    ["an earlier account's UID", of("web", "earlier"), DELETED],
    ["another name", of("api"), DELETED],
    ["its name in another namespace", { ...of("web"), namespace: "shop" }, DELETED],
  ])("a token with %s beside an account", async (_, fields, fate) => {
    const cluster = new MemoryCluster();
    const account = cluster.add(ACCOUNT, "web", { ...ORPHANED, uid: "own" });
    cluster.add(SECRET, "token", { ...KEPT, ...fields });
    expect((await run(cluster, serving(ACCOUNT))).fate(account)).toBe(fate);
  });

  test.each<[string, Partial<Thing>, string]>([
    ["Delete", {}, PROTECTED],
    ["Recycle", {}, PROTECTED],
    ["Retain", {}, DELETED],
    ["Delete", { uid: "" }, PROTECTED],
    ["Delete", { uid: "earlier" }, DELETED],
    ["Delete", { namespace: "shop" }, DELETED],
  ])("a volume under %s, with %j in its claimRef, beside a claim", async (policy, change, fate) => {
    const cluster = new MemoryCluster();
    const claim = cluster.add(PVC, "data", ORPHANED);
    cluster.add(PV, "disk", { ...KEPT, ...boundTo({ ...claim, ...change }, policy) });
    expect((await run(cluster, CLAIMS_ALLOWED)).fate(claim)).toBe(fate);
  });
});

describe("a claim's volume", () => {
  function bound(volume: Fields = {}, policy = "Delete") {
    const cluster = new MemoryCluster();
    const root = cluster.add(SECRET, "root", ORPHANED);
    const claim = cluster.add(PVC, "data", { ...ownedBy(root), spec: { volumeName: "disk" } });
    return { cluster, root, claim, disk: cluster.add(PV, "disk", { ...boundTo(claim, policy), ...volume }) };
  }

  test.each<[string, Options]>([
    ["a listing", {}],
    ["a GET", { unlisted: [PV] }],
  ])("is found by %s, counted and guarded", async (_, options) => {
    const [plain, kept] = [bound(), bound(KEPT)];
    const { finding } = await run(plain.cluster, { ...CLAIMS_ALLOWED, ...options });
    expect(finding(plain.root)).toMatchObject({
      outcome: "deleted",
      cascade: { count: 2, volumes: ["disk"] },
    });
    expect((await run(kept.cluster, { ...CLAIMS_ALLOWED, ...options })).fate(kept.root)).toBe(PROTECTED);
  });

  const blind: Options = { ...CLAIMS_ALLOWED, unlisted: [PV], ungettable: [PV] };

  test("that can't be read holds the deletion", async () => {
    const { cluster, root } = bound();
    expect((await run(cluster, blind)).finding(root)).toMatchObject({
      reason: "cascade-unreadable",
      remedy: expect.stringContaining("grant get and list on persistentvolumes"),
    });
  });

  test("may exist although the claim is unbound, where volumes can't be listed", async () => {
    const cluster = new MemoryCluster();
    const claim = cluster.add(PVC, "data", ORPHANED);
    expect((await run(cluster, blind)).fate(claim)).toBe(UNREADABLE);
    expect((await run(cluster, CLAIMS_ALLOWED)).fate(claim)).toBe(DELETED);
  });

  test("that another claim names holds the deletion", async () => {
    const { cluster, root } = bound();
    cluster.add(PVC, "next", { namespace: "shop", spec: { volumeName: "disk" } });
    expect((await run(cluster, CLAIMS_ALLOWED)).fate(root)).toBe(IN_USE);
  });

  test("takes its own children along", async () => {
    const { cluster, root, disk } = bound();
    cluster.add(CONFIG_MAP, "notes", { ...ownedBy(disk), ...KEPT });
    expect((await run(cluster, CLAIMS_ALLOWED)).fate(root)).toBe(PROTECTED);
  });

  describe("where claims can't be listed", () => {
    const unlisted: Options = { ...CLAIMS_ALLOWED, unlisted: [PVC] };

    test("holds the orphans in its claim's reach if it is kept, and no others", async () => {
      const { cluster, root } = bound(KEPT);
      const wide = cluster.add(CLUSTER_ROLE, "wide", OF_NO_NODE);
      const far = cluster.add(SECRET, "far", { ...ORPHANED, namespace: "shop" });
      const { fate, finding } = await run(cluster, unlisted);
      expect([root, wide, far].map(fate)).toEqual([UNREADABLE, UNREADABLE, DELETED]);
      expect(finding(root)?.message).toContain("its claim default/data can't be listed");
    });

    test.each<[string, Fields, string]>([
      ["is not kept", {}, "Delete"],
      ["is retained", KEPT, "Retain"],
    ])("holds nothing if it %s", async (_, volume, policy) => {
      const { cluster, root } = bound(volume, policy);
      expect((await run(cluster, unlisted)).fate(root)).toBe(DELETED);
    });

    test("spares the orphan if it is marked after the plan", async () => {
      const { cluster, root, disk } = bound();
      const afterPlan = () => cluster.update(disk, KEPT);
      expect((await run(cluster, { ...unlisted, afterPlan })).fate(root)).toBe("waiting");
    });
  });
});
