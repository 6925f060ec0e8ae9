import { describe, expect, test } from "vitest";
import type { RuleSource } from "../../../src/rules/config/schema.ts";
import { CONFIG_MAP, DEPLOYMENT, type Fields, MemoryCluster, SECRET } from "../../simulation/memory/index.ts";
import { byApp, type Options, ORPHANED, ownedBy, run } from "./fixtures.ts";
import { DELETED, deletesIn, PROTECTED, UNREADABLE } from "./use-fixtures.ts";

function family(child: Fields) {
  const cluster = new MemoryCluster();
  const root = cluster.add(CONFIG_MAP, "root", ORPHANED);
  cluster.add(SECRET, "child", { ...ownedBy(root), ...child });
  return { cluster, root };
}

describe("a descendant's owner under a rule", () => {
  const rules = [byApp()];
  const OF_SHOP: Fields = { labels: { app: "shop-example-com" } };

  test("holds nothing if it is absent", async () => {
    const { cluster, root } = family(OF_SHOP);
    expect((await run(cluster, { rules })).fate(root)).toBe(DELETED);
  });

  test("holds the deletion if a look-alike lives", async () => {
    const { cluster, root } = family(OF_SHOP);
    cluster.add(DEPLOYMENT, "shop.example.com");
    const { fate, finding } = await run(cluster, { rules });
    expect(fate(root)).toBe(PROTECTED);
    expect(finding(root)?.message).toMatch(/whose owner may be .*shop\.example\.com under the rule by-app/);
  });

  test("holds the deletion if it lives under a new UID, until that proof is enforced", async () => {
    const { cluster, root } = family({ labels: { app: "web", uid: "old" } });
    cluster.add(DEPLOYMENT, "web");
    const byUid = [byApp({}, { uid: { label: "uid" } })];
    const { fate, finding } = await run(cluster, { rules: byUid });
    expect(fate(root)).toBe(PROTECTED);
    expect(finding(root)?.message).toContain("whose owner may be Deployment.apps default/web");
    const disabled = await run(cluster, { rules: byUid, disable: ["replaced-owners"] });
    expect(disabled.fate(root)).toBe(PROTECTED);
    const enforced = await run(cluster, { rules: byUid, enforce: ["replaced-owners:by-app"] });
    expect(enforced.fate(root)).toBe(DELETED);
  });

  test("holds nothing if that look-alike goes in the same cascade", async () => {
    const { cluster, root } = family(OF_SHOP);
    cluster.add(DEPLOYMENT, "shop.example.com", ownedBy(root));
    expect((await run(cluster, { rules })).fate(root)).toBe(DELETED);
  });

  test.each(["error", "throttled", "stall"] as const)(
    "holds the deletion if its read fails: %s",
    async (fault) => {
      const { cluster, root } = family(OF_SHOP);
      const intercept: Options["intercept"] = ({ verb, kind }) =>
        verb === "get" && kind === DEPLOYMENT ? fault : undefined;
      const { fate, finding } = await run(cluster, { rules, intercept });
      expect(fate(root)).toBe(UNREADABLE);
      expect(finding(root)?.message).toContain("the rule by-app can't tell whether its owner");
    },
  );

  test.each<[string, Options]>([
    ["a 403", { unlisted: [DEPLOYMENT], ungettable: [DEPLOYMENT] }],
    ["--exclude-kinds", { excludedKinds: ["deployments"] }],
  ])("holds nothing if it is withheld by %s", async (_, options) => {
    const { cluster, root } = family(OF_SHOP);
    cluster.add(DEPLOYMENT, "shop-example-com");
    expect((await run(cluster, { rules, ...options })).fate(root)).toBe(DELETED);
  });

  test("holds the deletion if the rule fails for that descendant", async () => {
    const { cluster, root } = family(OF_SHOP);
    const failing = byApp({}, { name: { cel: "object.metadata.annotations.app" } });
    expect((await run(cluster, { rules: [failing] })).fate(root)).toBe(UNREADABLE);
  });

  test("spares the orphan if it comes back after the plan", async () => {
    const { cluster, root } = family(OF_SHOP);
    const afterPlan = () => cluster.add(DEPLOYMENT, "shop-example-com");
    expect((await run(cluster, { rules, afterPlan })).fate(root)).toBe("skipped");
  });
});

describe("of a descendant's two claimants", () => {
  const claimed: RuleSource = {
    id: "claimed",
    action: "delete",
    dependents: { kinds: "Secret", selector: "claimed" },
    claimedBy: { kind: "Deployment.apps", names: { field: "spec.claims" } },
  };
  type Fate = "stays" | "is in the cascade" | "is an orphan";

  async function sweepWith(...fates: Fate[]) {
    const { cluster, root } = family({ labels: { claimed: "true" } });
    const fields = { stays: {}, "is in the cascade": ownedBy(root), "is an orphan": ORPHANED };
    fates.forEach((fate, index) =>
      cluster.add(DEPLOYMENT, `claimant-${index}`, { ...fields[fate], spec: { claims: ["child"] } }),
    );
    return { root, ...(await run(cluster, { rules: [claimed] })) };
  }

  test.each<Fate[]>([
    ["stays", "is in the cascade"],
    ["is in the cascade", "stays"],
    ["stays", "is an orphan"],
    ["is an orphan", "stays"],
  ])("one holds the deletion where the first %s and the second %s", async (...fates) => {
    const { root, fate, finding } = await sweepWith(...fates);
    expect(fate(root)).toBe(PROTECTED);
    expect(finding(root)?.message).toContain(`claimant-${fates.indexOf("stays")} is present`);
  });

  test("none does where both go, and the one outside goes first", async () => {
    const { requests } = await sweepWith("is in the cascade", "is an orphan");
    expect(deletesIn(requests)).toEqual(["claimant-1", "root"]);
  });
});
