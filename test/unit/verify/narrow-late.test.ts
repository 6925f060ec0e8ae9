import { describe, expect, test } from "vitest";
import { sweep } from "../../../src/engine/sweep.ts";
import {
  CONFIG_MAP,
  CRD,
  dangling,
  DEPLOYMENT,
  ITEM,
  MemoryCluster,
  POD,
  PVC,
  SECRET,
  WIDGET,
} from "../../simulation/memory/index.ts";
import {
  byApp,
  clusterWith,
  exportsByApp,
  jobOn,
  KEPT,
  OF_WEB,
  type Options,
  ORPHANED,
  ownedBy,
  run,
} from "./fixtures.ts";

const NARROW: Options = { scope: { namespaces: ["default"] } };

describe("under -n", () => {
  test("a member's live owner in another namespace holds the orphan, where it may be listed but not read", async () => {
    const cluster = new MemoryCluster();
    cluster.add(DEPLOYMENT, "web", { namespace: "other" });
    const orphan = cluster.add(CONFIG_MAP, "orphan", ORPHANED);
    cluster.add(SECRET, "member", { ...OF_WEB, ...ownedBy(orphan) });
    const { fate } = await run(cluster, {
      ...NARROW,
      rules: [byApp({}, { namespace: "other" })],
      ungettable: [DEPLOYMENT],
    });
    expect(fate(orphan)).toBe("protected: cascade-protected");
  });

  test("an orphan of a kind with no CRD in sight is held if one in another namespace has its UID", async () => {
    const cluster = clusterWith(WIDGET);
    const orphan = cluster.add(WIDGET, "mirror", ORPHANED);
    cluster.add(WIDGET, "original", { namespace: "other", uid: orphan.uid, ...KEPT });
    expect((await run(cluster, { ...NARROW, unlisted: [CRD] })).fate(orphan)).toBe("protected: shared-uid");
  });

  test("a slip in a keepIf is found for a member that came after the scan", async () => {
    const cluster = new MemoryCluster();
    const orphan = cluster.add(CONFIG_MAP, "orphan", ORPHANED);
    cluster.add(DEPLOYMENT, "web", { namespace: "other" });
    cluster.add(SECRET, "sibling", ownedBy(orphan));
    cluster.add(SECRET, "far", { namespace: "other", labels: { app: "web", retain: "yes" } });
    const { fate } = await run(cluster, {
      ...NARROW,
      rules: [byApp({ keepIf: "'retian' in object.metadata.labels" })],
      afterPlan: () => void cluster.add(SECRET, "late", { labels: { app: "gone" }, ...ownedBy(orphan) }),
    });
    expect(fate(orphan)).not.toMatch(/^deleted/);
  });

  test("a slip in a keepIf is found for a member that only a second listing showed", async () => {
    const cluster = new MemoryCluster();
    const orphan = cluster.add(CONFIG_MAP, "orphan", ORPHANED);
    cluster.add(DEPLOYMENT, "web", { namespace: "other" });
    cluster.add(SECRET, "far", { namespace: "other", labels: { app: "web", retain: "yes" } });
    cluster.add(SECRET, "member", { labels: { app: "gone" }, ...ownedBy(orphan) });
    let failures = 1;
    const { fate } = await run(cluster, {
      ...NARROW,
      rules: [byApp({ keepIf: "'retian' in object.metadata.labels" })],
      intercept: ({ verb, kind, namespace }) =>
        verb === "list" && kind === SECRET && namespace === "default" && failures-- > 0 ? "error" : undefined,
    });
    expect(fate(orphan)).toBe("protected: cascade-unreadable");
  });
});

describe("after a yes", () => {
  test("the report still has an item whose owners are in two namespaces", async () => {
    const cluster = new MemoryCluster();
    cluster.add(SECRET, "orphan", ORPHANED);
    cluster.add(SECRET, "bystander", { namespace: "other" });
    cluster.add(ITEM, "export", OF_WEB);
    const owner = ["default", "other"].map((namespace) => ({
      kind: "Deployment.apps",
      name: { label: "app" },
      namespace,
    }));
    const { job, writers } = jobOn(cluster, { rules: [exportsByApp({ action: "report", owner })] });
    let shown: string[] = [];
    const report = await sweep(job, {
      writers,
      confirm: (plan) => Promise.resolve((shown = plan.findings.map(({ object }) => object.name)).length > 0),
    });
    expect(shown).toContain("export");
    expect(report.findings.map(({ object }) => object.name)).toEqual(shown);
  });
});

test.each(["dry-run", "sweep"] as const)(
  "an advisory finding hides no user from a %s's broken chain",
  async (mode) => {
    const cluster = clusterWith(WIDGET);
    cluster.serveWorkloads();
    cluster.add(SECRET, "advised", OF_WEB);
    const orphan = cluster.add(SECRET, "orphan", ORPHANED);
    cluster.add(PVC, "data", { owners: [dangling(POD, "unread")] });
    cluster.add(WIDGET, "user", { namespace: "other", spec: { claim: "data", home: "default" } });
    const { fate } = await run(cluster, {
      mode,
      concurrency: 1,
      allowedKinds: ["PersistentVolumeClaim"],
      rules: [byApp({ action: "advisory" })],
      uses: [
        {
          by: "Widget.example.com",
          kind: "PersistentVolumeClaim",
          names: { field: "spec.claim" },
          namespace: { field: "spec.home" },
        },
      ],
      ungettable: [POD],
    });
    expect(fate(orphan)).toBe("protected: cascade-unreadable");
  },
);
