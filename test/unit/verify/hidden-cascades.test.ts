import { describe, expect, test } from "vitest";
import {
  CONFIG_MAP,
  DEPLOYMENT,
  NAMESPACE,
  PV,
  PVC,
  SECRET,
  TENANT,
  WIDGET,
} from "../../simulation/memory/index.ts";
import { clusterWith, KEPT, OF_NO_NODE, type Options, ORPHANED, ownedBy, run } from "./fixtures.ts";
import {
  ACCOUNT,
  boundTo,
  CLAIMS_ALLOWED,
  DELETED,
  IN_USE,
  mounting,
  PROTECTED,
  serving,
  UNREADABLE,
} from "./use-fixtures.ts";

describe("a claim behind an owner that can't be read", () => {
  const options = { ...CLAIMS_ALLOWED, unlisted: [WIDGET], ungettable: [WIDGET] };
  function behindWidget(kind) {
    const cluster = clusterWith(WIDGET);
    const root = cluster.add(kind, "root", ORPHANED);
    return {
      cluster,
      root,
      claim: cluster.add(PVC, "data", ownedBy(cluster.add(WIDGET, "w", ownedBy(root)))),
    };
  }

  test.each([CONFIG_MAP, SECRET])("holds a $kind only if its volume is kept", async (kind) => {
    for (const [mark, fate] of [
      [KEPT, UNREADABLE],
      [{}, DELETED],
    ] as const) {
      const { cluster, root, claim } = behindWidget(kind);
      cluster.add(PV, "disk", { ...boundTo(claim), ...mark });
      expect((await run(cluster, options)).fate(root)).toBe(fate);
    }
  });

  test("holds it if the claim is in use, also since the plan", async () => {
    const { cluster, root, claim } = behindWidget(CONFIG_MAP);
    const afterPlan = () => void cluster.add(DEPLOYMENT, "db", mounting(claim));
    expect((await run(cluster, { ...options, afterPlan })).fate(root)).toBe("waiting");
    expect((await run(cluster, options)).fate(root)).toBe(UNREADABLE);
    expect((await run(cluster, { ...options, allowInUse: true })).fate(root)).toBe(DELETED);
  });

  test("holds it if the claim's volume can't be read", async () => {
    const { cluster, root, claim } = behindWidget(CONFIG_MAP);
    cluster.update(claim, { spec: { volumeName: "disk" } });
    const blind = { ...options, unlisted: [WIDGET, PV], ungettable: [WIDGET, PV] };
    expect((await run(cluster, blind)).fate(root)).toBe(UNREADABLE);
  });
});

test.each(["error", "forbidden"] as const)(
  "where claims can't be listed, a listing of volumes that ends in %s holds the deletion",
  async (fault) => {
    const cluster = clusterWith();
    const root = cluster.add(CONFIG_MAP, "root", ORPHANED);
    cluster.add(PV, "disk", { ...boundTo(cluster.add(PVC, "data", ownedBy(root))), ...KEPT });
    const intercept: Options["intercept"] = ({ kind }) => (kind === PV ? fault : undefined);
    expect((await run(cluster, { ...CLAIMS_ALLOWED, unlisted: [PVC], intercept })).fate(root)).toBe(
      UNREADABLE,
    );
  },
);

test.each([
  ["its account's owner", [WIDGET], [], PROTECTED],
  ["its account", [ACCOUNT], [], PROTECTED],
  ["its account, even by GET", [ACCOUNT], [ACCOUNT], UNREADABLE],
])(
  "a kept token holds the orphan above it, where the scan can't read %s",
  async (_, unlisted, ungettable, fate) => {
    const cluster = clusterWith(WIDGET);
    const root = cluster.add(CONFIG_MAP, "root", ORPHANED);
    cluster.add(ACCOUNT, "robot", ownedBy(cluster.add(WIDGET, "w", ownedBy(root))));
    cluster.add(SECRET, "token", { ...KEPT, annotations: { "kubernetes.io/service-account.name": "robot" } });
    expect((await run(cluster, { ...serving(ACCOUNT), unlisted, ungettable })).fate(root)).toBe(fate);
  },
);

describe("a member that stays for its second owner", () => {
  function tenants() {
    const cluster = clusterWith(TENANT);
    return { cluster, root: cluster.add(TENANT, "root", OF_NO_NODE), live: cluster.add(TENANT, "live") };
  }

  test("is a Namespace whose users still count", async () => {
    const { cluster, root, live } = tenants();
    cluster.add(NAMESPACE, "shared", ownedBy(root, live));
    const secret = cluster.add(SECRET, "tls", { namespace: "shared", ...ownedBy(root) });
    cluster.add(DEPLOYMENT, "web", { namespace: "shared", ...mounting(secret) });
    expect((await run(cluster, { allowedKinds: ["Namespace"] })).fate(root)).toBe(IN_USE);
  });

  test("is a claim that doesn't give up its volume to that volume's owner", async () => {
    const { cluster, root, live } = tenants();
    const claim = cluster.add(PVC, "data", { ...ownedBy(root, live), spec: { volumeName: "disk" } });
    cluster.add(PV, "disk", { ...boundTo(claim), ...ownedBy(root) });
    expect((await run(cluster, CLAIMS_ALLOWED)).fate(root)).toBe(PROTECTED);
    const allowedKinds = ["PersistentVolumeClaim", "PersistentVolume"];
    expect((await run(cluster, { allowedKinds })).fate(root)).toBe(IN_USE);
  });
});

test("a second Namespace that joins the cascade after the plan has its contents read", async () => {
  const cluster = clusterWith(TENANT);
  const root = cluster.add(TENANT, "root", OF_NO_NODE);
  cluster.add(NAMESPACE, "first", ownedBy(root));
  const afterPlan = () => {
    cluster.add(NAMESPACE, "second", ownedBy(root));
    cluster.add(SECRET, "pinned", { namespace: "second", ...KEPT });
  };
  expect((await run(cluster, { allowedKinds: ["Namespace"], afterPlan })).fate(root)).toBe("skipped");
});

test("a cycle of orphans stays whole if one of them is marked after the plan", async () => {
  const cluster = clusterWith(WIDGET);
  const [a, b] = ["a", "b"].map((name) => cluster.add(WIDGET, name, ORPHANED));
  cluster.add(DEPLOYMENT, "of-a", { ...ownedBy(a), ...mounting(cluster.add(SECRET, "of-b", ownedBy(b))) });
  cluster.add(DEPLOYMENT, "of-b", { ...ownedBy(b), ...mounting(cluster.add(SECRET, "of-a", ownedBy(a))) });
  const { fate } = await run(cluster, { afterPlan: () => void cluster.update(b, KEPT) });
  expect([a, b].map(fate)).toEqual(["skipped", "skipped"]);
});
