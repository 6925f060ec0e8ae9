import { describe, expect, test } from "vitest";
import type { Kind } from "../../../src/model/kind.ts";
import {
  CONFIG_MAP,
  DEPLOYMENT,
  type Exchange,
  type MemoryCluster,
  NAMESPACE,
  PVC,
  SECOND,
  SECRET,
  WIDGET,
} from "../../simulation/memory/index.ts";
import { clusterWith, KEPT, OF_NO_NODE, type Options, ORPHANED, ownedBy, run } from "../verify/fixtures.ts";
import { DELETED, mounting, serving } from "../verify/use-fixtures.ts";

const names = (count: number): string[] => Array.from({ length: count }, (_, index) => `pr-${index}`);
const EMPTY = names(100).map((name) => ({ ...WIDGET, kind: name, plural: `${name}s` }));

/** Where a kind was listed after the plan. `*` is the whole cluster. */
async function sweepOf(cluster: MemoryCluster, options: Options = {}) {
  let plannedAt = Infinity;
  const result = await run(cluster, {
    allowedKinds: ["Namespace"],
    ...options,
    afterPlan() {
      plannedAt = cluster.clock.now();
      options.afterPlan?.();
    },
    intercept: (request) => (plannedAt === Infinity ? undefined : options.intercept?.(request)),
  });
  const later = result.log.filter(({ sentAt }) => sentAt >= plannedAt);
  const placesOf = (wanted: Kind): string[] =>
    later.flatMap(({ verb, kind, namespace = "*" }) => (verb === "list" && kind === wanted ? namespace : []));
  return { ...result, later, placesOf };
}

function previews(count: number) {
  const cluster = clusterWith(WIDGET);
  return { cluster, orphans: names(count).map((name) => cluster.add(NAMESPACE, name, OF_NO_NODE)) };
}

describe("orphaned Namespaces", () => {
  test("share one listing of each empty kind", async () => {
    const { cluster, orphans } = previews(20);
    const { fate, later, placesOf } = await sweepOf(cluster, serving(...EMPTY));
    expect(orphans.map(fate)).toEqual(orphans.map(() => DELETED));
    expect(EMPTY.map(placesOf)).toEqual(EMPTY.map(() => ["*"]));
    expect(later.length / orphans.length).toBeLessThan(EMPTY.length / 4);
  });

  test("stay for a kept object of a kind that the scan found empty, and only its own does", async () => {
    const { cluster, orphans } = previews(3);
    const afterPlan = () => cluster.add(WIDGET, "late", { namespace: "pr-1", ...KEPT });
    const { fate, placesOf } = await sweepOf(cluster, { afterPlan });
    expect([orphans.map(fate), placesOf(WIDGET)]).toEqual([[DELETED, "skipped", DELETED], ["*"]]);
  });

  test("share no listing that is over three seconds old", async () => {
    const { cluster, orphans } = previews(2);
    const onResult = () => {
      cluster.clock.advance(3 * SECOND);
      if (!cluster.find(WIDGET, "pr-1", "late")) cluster.add(WIDGET, "late", { namespace: "pr-1", ...KEPT });
    };
    const { fate } = await sweepOf(cluster, { concurrency: 1, onResult });
    expect(orphans.map(fate)).toEqual([DELETED, "skipped"]);
  });

  test.each([
    [50, ["*"]],
    [51, ["pr-0", "pr-1"]],
  ])("list a kind of %i objects in %j", async (objects, places) => {
    const { cluster } = previews(2);
    for (const name of names(objects)) cluster.add(WIDGET, name);
    expect((await sweepOf(cluster)).placesOf(WIDGET)).toEqual(places);
  });

  test("list no kind cluster-wide that the scan could not", async () => {
    const { cluster } = previews(2);
    const { requests } = await run(cluster, {
      allowedKinds: ["Namespace"],
      intercept: ({ kind, namespace }) => (kind === WIDGET && !namespace ? "forbidden" : undefined),
    });
    expect(requests.filter((each) => each.startsWith("list Widget"))).toEqual([
      "list Widget",
      "list Widget pr-0/",
      "list Widget pr-1/",
    ]);
  });

  test.each(["error", "forbidden", "cut"] as const)(
    "each list a kind themselves after the shared listing ends in %s, which is no gap",
    async (fault) => {
      const { cluster, orphans } = previews(2);
      const { fate, placesOf, report } = await sweepOf(cluster, {
        concurrency: 1,
        afterPlan: () => cluster.add(WIDGET, "late", { namespace: "pr-1", ...KEPT }),
        intercept: ({ kind, namespace }) => (kind === WIDGET && !namespace ? fault : undefined),
      });
      expect([orphans.map(fate), report.gaps]).toEqual([[DELETED, "skipped"], []]);
      expect(placesOf(WIDGET)).toEqual(["*", "pr-0", "pr-1"]);
    },
  );

  test("wait where their own listing fails too", async () => {
    const { cluster, orphans } = previews(2);
    const { fate } = await sweepOf(cluster, {
      intercept: ({ kind }) => (kind === WIDGET ? "error" : undefined),
    });
    expect(orphans.map(fate)).toEqual(["waiting", "waiting"]);
  });
});

describe("orphans in several namespaces", () => {
  function secrets(count: number) {
    const cluster = clusterWith();
    const orphans = names(count).map((namespace) => cluster.add(SECRET, "db", { ...ORPHANED, namespace }));
    return { cluster, orphans };
  }

  test("share the listings of their users and of the protected kinds", async () => {
    const { cluster, orphans } = secrets(30);
    const { fate, placesOf } = await sweepOf(cluster);
    expect(orphans.map(fate)).toEqual(orphans.map(() => DELETED));
    expect([DEPLOYMENT, PVC].map(placesOf)).toEqual([["*"], ["*"]]);
  });

  test("stay for a new user or a new claim in their own namespace alone", async () => {
    const { cluster, orphans } = secrets(3);
    const afterPlan = () => {
      cluster.add(DEPLOYMENT, "web", { namespace: "pr-0", ...mounting(orphans[0]!) });
      cluster.add(PVC, "data", { namespace: "pr-2", ...ownedBy(orphans[2]!) });
    };
    expect(orphans.map((await sweepOf(cluster, { afterPlan })).fate)).toEqual([
      "skipped",
      DELETED,
      "skipped",
    ]);
  });

  test("still see a new user after the shared listing fails, which is no gap", async () => {
    const { cluster, orphans } = secrets(2);
    const { fate, report } = await sweepOf(cluster, {
      afterPlan: () => cluster.add(DEPLOYMENT, "web", { namespace: "pr-0", ...mounting(orphans[0]!) }),
      intercept: ({ kind, namespace }) => (kind === DEPLOYMENT && !namespace ? "error" : undefined),
    });
    expect([orphans.map(fate), report.gaps]).toEqual([["skipped", DELETED], []]);
  });

  test("list nothing outside the namespaces named that the scan did not", async () => {
    const { placesOf } = await sweepOf(secrets(2).cluster, { scope: { namespaces: names(2) } });
    expect([DEPLOYMENT, PVC].map(placesOf)).toEqual([names(2), names(2)]);
  });
});

describe("the age of the guards' reads", () => {
  const ageOf = (log: readonly Exchange[], wanted: Kind): number => {
    const read = log.findLast(({ verb, kind }) => verb === "list" && kind === wanted);
    return log.findLast(({ verb }) => verb === "delete")!.sentAt - read!.servedAt;
  };

  test("counts from a shared read, where that is older than the deletion's own", async () => {
    const cluster = clusterWith();
    const orphans = names(2).map((namespace) => cluster.add(SECRET, "db", { ...ORPHANED, namespace }));
    let gets = 0;
    const { fate, later } = await sweepOf(cluster, {
      concurrency: 1,
      onResult: () => cluster.clock.advance(2.5 * SECOND),
      intercept({ verb, kind }) {
        if (verb === "get" && kind === CONFIG_MAP && ++gets === 2) cluster.clock.advance(8 * SECOND);
      },
    });
    expect(orphans.map(fate)).toEqual([DELETED, DELETED]);
    expect(ageOf(later, PVC)).toBeLessThan(10 * SECOND);
  });

  test("counts from the end of a round that is long for its many reads, which is not repeated", async () => {
    const { cluster, orphans } = previews(1);
    let queued = 0;
    const { fate, placesOf } = await sweepOf(cluster, {
      ...serving(...EMPTY),
      reader: (real) => ({
        async list(query, onPage) {
          if (query.namespace !== undefined) await cluster.clock.sleep(++queued * 200);
          return real.list(query, onPage);
        },
      }),
    });
    expect([orphans.map(fate), placesOf(WIDGET)]).toEqual([[DELETED], ["pr-0"]]);
  });

  test("is made good for the quick reads of a round with one slow listing", async () => {
    const { cluster, orphans } = previews(1);
    const { fate, later } = await sweepOf(cluster, {
      reader: (real) => ({
        async list(query, onPage) {
          if (query.kind === WIDGET && query.namespace) await cluster.clock.sleep(20 * SECOND);
          return real.list(query, onPage);
        },
      }),
    });
    expect(orphans.map(fate)).toEqual([DELETED]);
    expect(ageOf(later, PVC)).toBeLessThan(SECOND);
  });
});
