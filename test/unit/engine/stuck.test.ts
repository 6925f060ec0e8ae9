import { expect, test } from "vitest";
import {
  CONFIG_MAP,
  type Fields,
  type MemoryCluster,
  NAMESPACE,
  NODE,
  POD,
  PVC,
  referenceTo,
  SECRET,
  type Thing,
} from "../../simulation/memory/index.ts";
import { clusterWith, type Options, run } from "../verify/fixtures.ts";

const heldBy = (finalizer: string): Fields => ({ terminating: true, finalizers: [finalizer] });
const blocking = (owner: Thing): Fields => {
  const reference = { ...referenceTo(owner), blockOwnerDeletion: true };
  return { owners: [reference] };
};
const FOREGROUND = heldBy("foregroundDeletion");

async function judge(cluster: MemoryCluster, options: Options = {}) {
  const { report, requests } = await run(cluster, { mode: "dry-run", ...options });
  const messageOf = (name: string) => report.stuck.find(({ object }) => object.name === name)?.message;
  return { report, requests, messageOf };
}

function withNamespace(): MemoryCluster {
  const cluster = clusterWith();
  cluster.add(NAMESPACE, "shop", { terminating: true, spec: { finalizers: ["kubernetes"] } });
  return cluster;
}

test("a cluster with nothing stuck has each kind listed once, and no more", async () => {
  const cluster = clusterWith();
  cluster.serveWorkloads();
  cluster.add(POD, "web");
  cluster.add(PVC, "data", { finalizers: ["kubernetes.io/pvc-protection"] });
  cluster.add(NAMESPACE, "leaving", { ...heldBy("example.com/a"), createdAt: cluster.clock.now() });

  const { report, requests } = await judge(cluster);

  expect(report.stuck).toEqual([]);
  expect(requests).toEqual([...new Set(requests)]);
  expect(requests.filter((request) => !/^(discover|list \w+)$/.test(request))).toEqual([]);
});

test("stuck claims in 200 namespaces share four listings of Pods and one of Nodes", async () => {
  const cluster = clusterWith();
  cluster.serveWorkloads();
  const before = (await judge(cluster)).requests.length;
  cluster.add(NODE, "down", { body: { status: { conditions: [{ type: "Ready", status: "Unknown" }] } } });
  const spec = { nodeName: "down", volumes: [{ name: "disk", ephemeral: {} }] };
  for (let index = 0; index < 200; index++) {
    const namespace = `team-${index}`;
    cluster.add(POD, "db", { namespace, terminating: true, spec });
    cluster.add(PVC, "db-disk", { namespace, ...heldBy("kubernetes.io/pvc-protection") });
  }

  const { report, requests } = await judge(cluster);

  expect(
    report.stuck.filter(({ message }) => message.includes("Node down, which is not ready")),
  ).toHaveLength(400);
  expect(requests).toHaveLength(before + 5);
});

test("a Pod says so when its Node is gone, but not when Nodes are withheld", async () => {
  const cluster = clusterWith();
  cluster.serveWorkloads();
  cluster.add(POD, "db", { terminating: true, spec: { nodeName: "old" } });

  expect((await judge(cluster)).messageOf("db")).toContain("Node old, which is gone");
  expect((await judge(cluster, { unlisted: [NODE] })).messageOf("db")).toContain(
    "Node old to stop its containers",
  );
});

test("5,000 objects alike don't hide another cause in their Namespace, nor lengthen its message", async () => {
  const cluster = withNamespace();
  for (let index = 0; index < 5000; index++)
    cluster.add(CONFIG_MAP, `many-${index}`, { namespace: "shop", ...heldBy("example.com/common") });
  cluster.add(SECRET, "rare", { namespace: "shop", ...heldBy("example.com/rare") });

  const message = (await judge(cluster)).messageOf("shop");

  expect(message).toMatch(
    /many-0 \(one of 5,001 objects\).*example.com\/common.*shop\/rare.*example.com\/rare/,
  );
  expect(message?.length).toBeLessThan(400);
});

test("a message gives three causes, and says that there are more", async () => {
  const cluster = withNamespace();
  for (const name of ["a", "b", "c", "d"])
    cluster.add(CONFIG_MAP, name, { namespace: "shop", ...heldBy(`example.com/${name}`) });

  expect((await judge(cluster)).messageOf("shop")).toContain("example.com/c; and for more.");
});

test("a cycle is named as one", async () => {
  const cluster = clusterWith();
  const first = cluster.add(CONFIG_MAP, "first", FOREGROUND);
  cluster.update(first, blocking(cluster.add(CONFIG_MAP, "second", { ...FOREGROUND, ...blocking(first) })));

  expect((await judge(cluster)).messageOf("first")).toMatch(
    /default\/second.*default\/first.*closes a cycle/,
  );
});

test("a chain of 2,000 is followed for eight steps from each of its objects", async () => {
  const cluster = clusterWith();
  let owner = cluster.add(CONFIG_MAP, "link-0", FOREGROUND);
  for (let index = 1; index < 2000; index++)
    owner = cluster.add(CONFIG_MAP, `link-${index}`, { ...FOREGROUND, ...blocking(owner) });
  cluster.update(owner, heldBy("example.com/last"));

  const { report, messageOf } = await judge(cluster);

  expect(report.stuck).toHaveLength(2000);
  expect(messageOf("link-0")).toContain("default/link-8 (foregroundDeletion), which waits in turn");
  expect(messageOf("link-1995")).toContain("example.com/last");
});

test("objects of any shape, as a dump may hold, still get a message", async () => {
  const cluster = clusterWith();
  cluster.serveWorkloads();
  const body = { status: { conditions: [null, 7, { type: {}, status: "True", message: [] }] } };
  cluster.add(NAMESPACE, "shop", { terminating: true, spec: { finalizers: ["kubernetes", 3] }, body });
  cluster.add(POD, "odd", {
    namespace: "shop",
    terminating: true,
    spec: { nodeName: 1, volumes: [null, "x"] },
  });

  const { report } = await judge(cluster, { mode: "dump" });

  expect(report.stuck).toMatchObject([
    { finalizers: ["kubernetes"], message: "it waits for Pod shop/odd, which waits for its kubelet" },
    { finalizers: [], message: "it waits for its kubelet" },
  ]);
});
