import { describe, expect, test } from "vitest";
import type { Approved } from "../../../src/engine/plan/entry.ts";
import {
  CONFIG_MAP,
  DEPLOYMENT,
  MemoryCluster,
  PV,
  PVC,
  SECRET,
  type Thing,
} from "../../simulation/memory/index.ts";
import { type Options, ORPHANED, ownedBy, run } from "../verify/fixtures.ts";
import { boundTo, CLAIMS_ALLOWED } from "../verify/use-fixtures.ts";

async function apply(cluster: MemoryCluster, root: Thing, approved: Approved, options: Options = {}) {
  const deletions = new Map([[root.uid, approved]]);
  const savedPlan = { file: "plan.json", cluster: { server: "memory" }, deletions, changes: [] };
  const finding = (await run(cluster, { ...CLAIMS_ALLOWED, savedPlan, ...options })).finding(root);
  return cluster.current(root) === undefined ? "deleted" : `${finding?.outcome}: ${finding?.outcomeMessage}`;
}

const MORE = "skipped: more would go with it than the plan says";
const joined = (what: string) => `skipped: ${what} would now go with it, which was not approved`;

describe("a cascade of two ConfigMaps and a Secret", () => {
  function family() {
    const cluster = new MemoryCluster();
    const root = cluster.add(SECRET, "root", ORPHANED);
    for (const name of ["a", "b"]) cluster.add(CONFIG_MAP, name, ownedBy(root));
    cluster.add(SECRET, "c", ownedBy(root));
    return { cluster, root };
  }
  const EXACT = { count: 3, kinds: { ConfigMap: 2, Secret: 1 } };

  test.each<[Approved, string]>([
    [EXACT, "deleted"],
    [{ count: 9, kinds: { ConfigMap: 4, Secret: 4, Pod: 1 } }, "deleted"],
    [{ count: 3 }, "deleted"],
    [{ count: 2 }, MORE],
    [{ ...EXACT, count: 2 }, MORE],
    [{ count: 3, kinds: { ConfigMap: 1, Secret: 2 } }, MORE],
    [{ count: 9, kinds: { ConfigMap: 9 } }, MORE],
  ])("under a plan of %j is %s", async (approved, outcome) => {
    const { cluster, root } = family();
    expect(await apply(cluster, root, approved)).toBe(outcome);
  });

  test.each([
    ["an approved kind", CONFIG_MAP, "deleted"],
    ["a new kind", DEPLOYMENT, joined("a Deployment")],
    ["a claim", PVC, joined("a PersistentVolumeClaim")],
  ])("is joined by %s during the run", async (_, kind, outcome) => {
    const { cluster, root } = family();
    const afterPlan = () => cluster.add(kind, "late", ownedBy(root));
    expect(await apply(cluster, root, EXACT, { afterPlan })).toBe(outcome);
  });

  test("is not changed by a new kind that its second owner keeps", async () => {
    const { cluster, root } = family();
    const second = cluster.add(SECRET, "second");
    const afterPlan = () => cluster.add(DEPLOYMENT, "late", ownedBy(root, second));
    expect(await apply(cluster, root, EXACT, { afterPlan })).toBe("deleted");
  });
});

describe("a claim's volume", () => {
  function bound(policy: string) {
    const cluster = new MemoryCluster();
    const claim = cluster.add(PVC, "data", { ...ORPHANED, spec: { volumeName: "disk" } });
    return { cluster, claim, disk: cluster.add(PV, "disk", boundTo(claim, policy)) };
  }
  const ONE = { count: 1, kinds: { PersistentVolume: 1 } };

  test.each<[Approved, string]>([
    [{ ...ONE, volumes: ["disk"] }, "deleted"],
    [{ ...ONE, volumes: ["other"] }, MORE],
    [ONE, MORE],
    [{ count: 0 }, MORE],
    [{ count: 0, lacksAttached: true }, "deleted"],
  ])("under a plan of %j is %s", async (approved, outcome) => {
    const { cluster, claim } = bound("Delete");
    expect(await apply(cluster, claim, approved)).toBe(outcome);
  });

  test("that turns to Delete during the run spares the claim", async () => {
    const { cluster, claim, disk } = bound("Retain");
    const afterPlan = () => cluster.update(disk, boundTo(claim));
    expect(await apply(cluster, claim, { count: 0 }, { afterPlan })).toBe(joined("the volume disk"));
  });
});
