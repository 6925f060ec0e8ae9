import { describe, expect, test } from "vitest";
import { danglingRef, named, useCluster } from "../../support/index.ts";
import { leakyNamespace } from "../ship/orphans.ts";

const cluster = useCluster();

describe("a glob in --exclude-namespace", () => {
  test("protects each namespace that it matches, and no other", async () => {
    const names = ["team-a", "team-b", "pr-7", "pr-x", "my-team-a"];
    const planted = await Promise.all(names.map((name) => leakyNamespace(cluster, name)));
    const config = { excludeNamespace: ["pr-[0-9]"] };
    const { report } = await cluster.kgc("sweep --yes --min-age 0 -o json --exclude-namespace team-*", {
      config,
    });

    const stays = await Promise.all(planted.map(({ orphan }) => cluster.exists(orphan)));
    expect(names.filter((_, index) => stays[index])).toEqual(["team-a", "team-b", "pr-7"]);
    expect(report.findings.map(({ object }) => object.namespace).sort()).toEqual(["my-team-a", "pr-x"]);
    expect(report.warnings).toEqual([]);
  });

  test("holds a deletion that would take along an object in such a namespace", async () => {
    const namespace = await cluster.namespace("prod-eu");
    const parent = await cluster.create({
      ...named("rbac.authorization.k8s.io/v1", "ClusterRole", "parent"),
      metadata: { name: "parent", ownerReferences: [danglingRef("v1", "Node", "gone")] },
    });
    const { apiVersion, kind, metadata } = parent;
    await cluster.secret(namespace, "child", {
      ownerReferences: [{ apiVersion, kind, name: "parent", uid: metadata.uid }],
    });
    const judged = async (glob) =>
      (await cluster.kgc(`sweep --dry-run --min-age 0 -o json --exclude-namespace ${glob}`)).finding(parent);

    expect(await judged("prod-??")).toMatchObject({ decision: "protected", reason: "cascade-protected" });
    expect(await judged("prod-?")).toMatchObject({ decision: "delete" });
  });

  test("gets a warning if it matches nothing", async () => {
    const { report } = await cluster.kgc("sweep --dry-run -o json --exclude-namespace taem-*");
    expect(report.warnings).toContain('There is no namespace "taem-*".');
  });
});

test("what is marked kgc/keep is not to review, and fails no gate", async () => {
  const namespace = await cluster.namespace();
  const labels = { "kgc/keep": "true" };
  await cluster.secret(namespace, "orphan", { labels, ownerReferences: [danglingRef()] });
  await cluster.secret(namespace, "advised", { labels: { ...labels, app: "gone" } });
  const rule = {
    id: "apps",
    action: "advisory",
    dependents: { kinds: ["Secret"], selector: "app" },
    owner: { kind: "ConfigMap", name: { label: "app" } },
  };
  const gate = () =>
    cluster.kgc(`sweep --dry-run --min-age 0 -n ${namespace} --fail-on orphans,advisory`, {
      config: { rules: [rule] },
    });

  const quiet = await gate();
  expect(quiet.exitCode).toBe(0);
  expect(quiet.stdout).toContain("Marked kgc/keep: 2 objects");
  expect(quiet.stdout).toContain("Nothing to delete or review.");
  expect(quiet.stdout).not.toMatch(/to review/i);

  await cluster.secret(namespace, "unmarked", { labels: { app: "gone" } });
  const loud = await gate();
  expect(loud.exitCode).toBe(3);
  expect(loud.stdout).toContain("To review: 1 object");
  expect(loud.stdout).toContain("but 1 finding to review");
});
