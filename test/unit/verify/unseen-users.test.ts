import { describe, expect, test } from "vitest";
import type { Kind } from "../../../src/model/kind.ts";
import {
  CLUSTER_ROLE,
  DEPLOYMENT,
  type Fields,
  MemoryCluster,
  PV,
  PVC,
  SECRET,
  SERVICE,
  WIDGET,
} from "../../simulation/memory/index.ts";
import { clusterWith, KEPT, OF_NO_NODE, type Options, ORPHANED, outageOf, run, without } from "./fixtures.ts";
import {
  boundTo,
  CLAIMS_ALLOWED,
  DELETED,
  IN_USE,
  mounting,
  PROTECTED,
  ROLLOUT,
  serving,
  UNREADABLE,
} from "./use-fixtures.ts";

/** Two orphaned Secrets and an orphaned claim. A workload mounts the first. */
function stage(workload: Kind) {
  const cluster = new MemoryCluster();
  const [used, unused] = [cluster.add(SECRET, "used", ORPHANED), cluster.add(SECRET, "unused", ORPHANED)];
  cluster.add(workload, "web", mounting(used));
  return { cluster, used, unused, claim: cluster.add(PVC, "data", ORPHANED) };
}

describe("users whose conversion is down", () => {
  /** Metadata needs no conversion, so the scan passes. */
  const answeringIn = (version: string): Options => ({
    ...serving(ROLLOUT),
    reader: (real) => ({
      list: (query, onPage) => {
        if (query.kind.kind !== ROLLOUT.kind) return real.list(query, onPage);
        return query.detail !== "full" || query.kind.versions[0] === version
          ? real.list({ ...query, kind: ROLLOUT }, onPage)
          : Promise.resolve({
              status: "failed",
              forbidden: false,
              why: "500",
              evidence: "GET rollouts: 500",
            });
      },
    }),
  });

  test("are read in a second version, and hold only what they use", async () => {
    const { cluster, used, unused } = stage(ROLLOUT);
    const { fate, report } = await run(cluster, answeringIn("v1alpha1"));
    expect([used, unused].map(fate)).toEqual([IN_USE, DELETED]);
    expect(report.gaps).toEqual([]);
  });

  test("hold all that they could use if no version answers, and nothing else", async () => {
    const { cluster, used, unused } = stage(ROLLOUT);
    const role = cluster.add(CLUSTER_ROLE, "role", OF_NO_NODE);
    const { fate, finding, report } = await run(cluster, answeringIn("none"));
    expect([used, unused, role].map(fate)).toEqual([UNREADABLE, UNREADABLE, DELETED]);
    expect(finding(unused)?.remedy).toContain("--exclude-kinds rollouts.argoproj.io");
    expect(report.gaps).toHaveLength(1);
  });
});

describe("users whose API is down", () => {
  const down: Options = { ...CLAIMS_ALLOWED, discovery: outageOf(ROLLOUT) };

  test("hold a claim, and are a warning beside other deletions", async () => {
    const { cluster, unused, claim } = stage(ROLLOUT);
    const { fate, finding, report } = await run(cluster, down);
    expect([unused, claim].map(fate)).toEqual([DELETED, UNREADABLE]);
    expect(finding(claim)?.message).toMatch(/^Rollout\.argoproj\.io may use it.*unavailable: 503/);
    expect(report.warnings).toContainEqual(
      expect.stringContaining("Not checked for use: Rollout.argoproj.io."),
    );
  });

  test.each([
    ["Widget.example.com", UNREADABLE],
    ["widgets.v1.example.com", UNREADABLE],
    ["Widget", UNREADABLE],
    ["widgets", UNREADABLE],
    ["Widget.exmaple.com", UNREADABLE],
    ["Deployment.apps", DELETED],
    ["Secret", DELETED],
  ])("may be the config's %s: %s", async (by, expected) => {
    const cluster = clusterWith(WIDGET);
    const claim = cluster.add(PVC, "data", ORPHANED);
    const uses = [{ by, kind: PVC.kind, names: { annotation: "claim" } }];
    const { fate } = await run(cluster, { ...CLAIMS_ALLOWED, uses, discovery: outageOf(WIDGET) });
    expect(fate(claim)).toBe(expected);
  });

  test("hold no claim under --allow-in-use", async () => {
    const { cluster, claim } = stage(ROLLOUT);
    expect((await run(cluster, { ...down, allowInUse: true })).fate(claim)).toBe(DELETED);
  });

  test("are not those of another API's outage", async () => {
    const { cluster, claim } = stage(DEPLOYMENT);
    const discovery = outageOf({ ...ROLLOUT, group: "metrics.k8s.io" });
    expect((await run(cluster, { ...CLAIMS_ALLOWED, discovery })).fate(claim)).toBe(DELETED);
  });
});

describe("under roles in single namespaces", () => {
  const uses = [{ by: "Widget", kind: "Secret", names: { field: "spec.name" }, namespace: "shop" }];
  const underRoles = (fault?: "error"): Options => ({
    uses,
    scope: { namespaces: ["shop", "infra"] },
    intercept: ({ verb, kind, namespace }) =>
      verb !== "list"
        ? undefined
        : namespace === undefined
          ? "forbidden"
          : kind === WIDGET && namespace === "infra"
            ? fault
            : undefined,
  });
  function secrets() {
    const cluster = clusterWith(WIDGET);
    cluster.add(WIDGET, "edge", { namespace: "infra", spec: { name: "used" } });
    const add = (name: string) => cluster.add(SECRET, name, { ...ORPHANED, namespace: "shop" });
    return { cluster, both: [add("used"), add("unused")] };
  }

  test("a user in another swept namespace holds what it uses", async () => {
    const { cluster, both } = secrets();
    expect(both.map((await run(cluster, underRoles())).fate)).toEqual([IN_USE, DELETED]);
  });

  test("a failed listing there holds all that it could use", async () => {
    const { cluster, both } = secrets();
    expect(both.map((await run(cluster, underRoles("error"))).fate)).toEqual([UNREADABLE, UNREADABLE]);
  });
});

describe("a config's use that gives text which is no name", () => {
  async function fateBeside(text: string, kind: Kind, orphan: Fields, namespace = "default") {
    const cluster = clusterWith(WIDGET);
    if (kind === SERVICE) cluster.serveWorkloads();
    const thing = cluster.add(kind, "ca", orphan);
    cluster.add(WIDGET, "w", { namespace, annotations: { uses: text } });
    const uses = [{ by: "Widget", kind: kind.kind, names: { annotation: "uses" } }];
    return (await run(cluster, { uses })).fate(thing);
  }

  test.each([
    ["default/ca", IN_USE],
    ["ca,other", IN_USE],
    [" ca", IN_USE],
    ['["ca"]', IN_USE],
    ["default:ca", IN_USE],
    ["other.ca", DELETED],
  ])("may mean any Secret in reach: %j", async (text, expected) => {
    expect(await fateBeside(text, SECRET, ORPHANED)).toBe(expected);
  });

  test.each([
    ["default/ca", SECRET, IN_USE],
    ["ca", SECRET, DELETED],
    ["ca.default", SERVICE, IN_USE],
    ["ca.default.svc.cluster.local", SERVICE, IN_USE],
    ["ca", SERVICE, DELETED],
  ])("may mean another namespace than its user's: %j", async (text, kind, expected) => {
    expect(await fateBeside(text, kind, ORPHANED, "edge")).toBe(expected);
  });

  async function fateAcross(more: object[], options: Options) {
    const cluster = clusterWith(WIDGET);
    const secret = cluster.add(SECRET, "ca", ORPHANED);
    cluster.add(WIDGET, "w", { namespace: "edge", annotations: { uses: "default/ca" } });
    const uses = [{ by: "Widget", kind: "Secret", names: [{ annotation: "uses" }, ...more] }];
    return (await run(cluster, { uses, ...options })).fate(secret);
  }

  test("still does beside a value that fails", async () => {
    expect(await fateAcross([{ cel: "object.spec.other" }], {})).toBe(IN_USE);
  });

  describe("by a read-only kind, which the scan passes over,", () => {
    const READ_ONLY: Kind = { ...WIDGET, verbs: ["get", "list"] };
    const readOnly: Options = {
      discovery: ({ kinds }) => ({ kinds: kinds.map((kind) => (kind === WIDGET ? READ_ONLY : kind)) }),
      reader: (real) => ({
        list: (query, onPage) =>
          real.list(query.kind === READ_ONLY ? { ...query, kind: WIDGET } : query, onPage),
      }),
    };

    test("holds an orphan in another namespace", async () => {
      expect(await fateAcross([], readOnly)).toBe(IN_USE);
    });

    test.each([
      ["default", IN_USE],
      ["edge", DELETED],
    ])("needs no cluster-wide right, even for a claim: from %s, %s", async (namespace, expected) => {
      const cluster = clusterWith(WIDGET);
      const claim = cluster.add(PVC, "data", ORPHANED);
      cluster.add(WIDGET, "w", { namespace, annotations: { uses: "default/data" } });
      const { fate } = await run(cluster, {
        ...readOnly,
        uses: [{ by: "Widget", kind: "PersistentVolumeClaim", names: { annotation: "uses" } }],
        ...CLAIMS_ALLOWED,
        intercept: ({ verb, kind, namespace }) =>
          verb === "list" && kind === WIDGET && !namespace ? "forbidden" : undefined,
      });
      expect(fate(claim)).toBe(expected);
    });
  });

  test("holds a claim where the role loses the cluster-wide listing after the scan", async () => {
    const cluster = clusterWith(WIDGET);
    const claim = cluster.add(PVC, "data", ORPHANED);
    cluster.add(WIDGET, "w", { namespace: "edge", annotations: { uses: "default/data" } });
    let listings = 0;
    const { fate } = await run(cluster, {
      ...CLAIMS_ALLOWED,
      uses: [{ by: "Widget", kind: "PersistentVolumeClaim", names: { annotation: "uses" } }],
      intercept: ({ verb, kind, namespace }) =>
        verb === "list" && kind === WIDGET && !namespace && listings++ > 0 ? "forbidden" : undefined,
    });
    expect(fate(claim)).toBe("protected: cascade-unreadable");
  });

  test("holds while the users' cluster-wide listing fails", async () => {
    const intercept: Options["intercept"] = ({ verb, kind, namespace }) =>
      verb === "list" && kind === WIDGET && !namespace ? "throttled" : undefined;
    expect(await fateAcross([], { intercept })).toBe("protected: cascade-unreadable");
  });

  test.each([
    ["ca,other", IN_USE],
    ["system:CA", DELETED],
  ])("allows for the names of roles: %j", async (text, expected) => {
    expect(await fateBeside(text, CLUSTER_ROLE, OF_NO_NODE)).toBe(expected);
  });
});

describe("in a dump", () => {
  const dump: Options = { ...CLAIMS_ALLOWED, mode: "dump" };

  test("a user holds what it uses", async () => {
    const { cluster, used, unused } = stage(DEPLOYMENT);
    const { fate, finding } = await run(cluster, dump);
    expect([used, unused].map(fate)).toEqual([IN_USE, "planned"]);
    expect(finding(used)?.usedBy).toMatchObject([
      { name: "web", field: "spec.template.spec.volumes[*].secret.secretName" },
    ]);
  });

  test("a kept volume holds its claim", async () => {
    const { cluster, claim } = stage(DEPLOYMENT);
    cluster.add(PV, "disk", { ...KEPT, ...boundTo(claim) });
    expect((await run(cluster, dump)).fate(claim)).toBe(PROTECTED);
  });

  test.each<[string, Options]>([
    ["lacks the users' kind", { discovery: without(DEPLOYMENT) }],
    ["can't list the users", { unlisted: [DEPLOYMENT] }],
    ["lacks volumes", { discovery: without(PV) }],
  ])("that %s, not even a bound claim is held for it", async (_, options) => {
    const { cluster, unused, claim } = stage(DEPLOYMENT);
    cluster.update(claim, { spec: { volumeName: "disk" } });
    expect([unused, claim].map((await run(cluster, { ...dump, ...options })).fate)).toEqual([
      "planned",
      "planned",
    ]);
  });
});
