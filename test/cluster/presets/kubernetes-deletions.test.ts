import { afterEach, describe, expect, test } from "vitest";
import type { Json } from "../../../scripts/cluster/connection.ts";
import type { KubeObject } from "../../../scripts/cluster/objects.ts";
import { danglingRef, fault, named, ownerRef, uniqueName, useCluster, waitFor } from "../../support/index.ts";
import { createAll, deleteAndWait, nodeLease, service } from "./fixtures/kubernetes.ts";
import { DRY_RUN, SWEEP, verdicts } from "./fixtures/shared.ts";

const cluster = useCluster({ controllerManager: true });

const ENFORCED = `${SWEEP} --enforce kubernetes`;
const DELETED = "delete owner-absent";

const made: KubeObject[] = [];

/** Removed after the test, since `no-owner-present` counts across the cluster. */
async function create(...objects: KubeObject[]): Promise<KubeObject[]> {
  const created = await createAll(cluster, objects);
  made.push(...created);
  return created;
}

afterEach(async () => {
  for (const object of made.splice(0)) await cluster.request("DELETE", await cluster.pathOf(object));
});

describe("api-services", () => {
  async function register(namespace: string, name: string, metadata = {}): Promise<KubeObject> {
    const group = `${uniqueName("api")}.example.com`;
    const priorities = { groupPriorityMinimum: 100, versionPriority: 100 };
    const [api] = (await create({
      apiVersion: "apiregistration.k8s.io/v1",
      kind: "APIService",
      metadata: { name: `v1.${group}`, ...metadata },
      spec: {
        group,
        version: "v1",
        service: { namespace, name },
        insecureSkipTLSVerify: true,
        ...priorities,
      },
    })) as [KubeObject];
    await waitFor("its condition", async () => (await cluster.get(api)).status?.conditions !== undefined);
    return api;
  }

  test("deletes a dead one only once enforced, in spite of the outage, and a Namespace then finishes", async () => {
    const namespace = await cluster.namespace();
    const itself = named("v1", "Namespace", namespace);
    await cluster.create(service(namespace, "metrics"));
    const api = await register(namespace, "metrics");
    await cluster.delete(itself);
    await waitFor("the Namespace to be stuck", async () =>
      (await cluster.get(itself)).status.conditions?.some(
        ({ type, status }: Json) => type === "NamespaceDeletionDiscoveryFailure" && status === "True",
      ),
    );

    const reported = await cluster.kgc(SWEEP);
    expect(verdicts(reported)).toEqual({ [`APIService/${api.metadata.name}`]: "report not-enforced" });
    expect(reported.report.gaps.map(({ what }) => what)).toEqual([`${api.spec.group}/v1`]);

    const enforced = await cluster.kgc(ENFORCED);
    expect(enforced.report.findings).toMatchObject([{ rule: "kubernetes.api-services", outcome: "deleted" }]);
    expect(await cluster.exists(api)).toBe(false);
    await waitFor("the Namespace to go", async () => !(await cluster.exists(itself)));
  });

  test("keeps the local ones, a CRD's, and those whose Service has no endpoints, at no request each", async () => {
    const namespace = await cluster.namespace();
    await cluster.crd("example.com/v1", "Widget");
    await cluster.create(service(namespace, "metrics"));
    await register(namespace, "metrics");
    const proxy = await cluster.proxy();

    expect(verdicts(await proxy.kgc(ENFORCED))).toEqual({});
    expect(proxy.sent(/\/(api)?services\//)).toEqual([]);
    expect(proxy.writes()).toEqual([]);
  });

  test("keeps one whose Service comes back after the plan has found it gone", async () => {
    const namespace = await cluster.namespace();
    const api = await register(namespace, "metrics");
    const proxy = await cluster.proxy();
    const comeBack = fault.after(() => cluster.create(service(namespace, "metrics")));
    proxy.on("GET /services/metrics", comeBack, { times: 1 });

    expect((await proxy.kgc(ENFORCED)).finding(api)?.outcome).toBe("skipped");
    expect(proxy.writes()).toEqual([]);
  });

  test("keeps one that is pointed at a live Service just before the DELETE", async () => {
    const namespace = await cluster.namespace();
    await cluster.create(service(namespace, "renamed"));
    const api = await register(namespace, "metrics");
    const proxy = await cluster.proxy();
    const repoint = fault.before(() => cluster.patch(api, { spec: { service: { name: "renamed" } } }));
    const deletes = proxy.on("DELETE", repoint);

    await proxy.kgc(ENFORCED);

    expect(deletes.hits).toBe(1);
    expect(await cluster.exists(api)).toBe(true);
  });

  test.each([
    ["a listing that hides it", "/api/v1/services", fault.hide("metrics")],
    ["a refusal", /\/services\b/, fault.answer(403)],
    ["a proxy's 404", /\/services\b/, fault.answer(404, "no route")],
  ])("doesn't take a live Service for gone after %s", async (_, match, answer) => {
    const namespace = await cluster.namespace();
    await cluster.create(service(namespace, "metrics"));
    await register(namespace, "metrics");
    const proxy = await cluster.proxy();
    const answers = proxy.on(match, answer);

    expect((await proxy.kgc(ENFORCED)).report.summary.delete).toBe(0);
    expect(answers.hits).toBeGreaterThan(0);
    expect(proxy.writes()).toEqual([]);
  });

  test("keeps one that the server calls available, although it has no Service", async () => {
    const api = await register("default", "elsewhere");
    const proxy = await cluster.proxy();
    const makeAvailable = fault.rewrite((body) => {
      for (const each of body.items ?? [body])
        each.status = { conditions: [{ type: "Available", status: "True" }] };
    });
    proxy.on(/^GET \S*\/apiservices/, makeAvailable);

    expect((await proxy.kgc(ENFORCED)).finding(api)?.reason).toBe("keep-if");
    expect(proxy.writes()).toEqual([]);
  });

  test("keeps one that has a live ownerReference", async () => {
    const owner = await cluster.get(named("v1", "Namespace", "default"));
    const api = await register("default", "gone", { ownerReferences: [ownerRef(owner)] });

    expect((await cluster.kgc(ENFORCED)).finding(api)?.reason).toBe("owned-elsewhere");
    expect(await cluster.exists(api)).toBe(true);
  });

  test("holds three whose Services are gone while none is present, as in half a restore", async () => {
    for (const name of ["one", "two", "three"]) await register("default", name);

    expect(Object.values(verdicts(await cluster.kgc(ENFORCED)))).toEqual(
      Array(3).fill("protected no-owner-present"),
    );
  });
});

describe("node-leases", () => {
  const minutesAgo = (minutes: number): string =>
    new Date(Date.now() - minutes * 60_000).toISOString().replace("Z", "000Z");
  const ofKubelet = (name: string, spec = {}, metadata = {}): KubeObject =>
    nodeLease(
      name,
      { holderIdentity: name, leaseDurationSeconds: 40, renewTime: minutesAgo(120), ...spec },
      metadata,
    );
  const left = async (): Promise<string[]> =>
    (await cluster.list("coordination.k8s.io/v1", "Lease", { namespace: "kube-node-lease" })).map(
      ({ metadata }) => metadata.name,
    );

  test("deletes a deleted Node's Lease only once enforced, and keeps a silent Node's", async () => {
    const removed = named("v1", "Node", "removed.example.com");
    await create(removed, named("v1", "Node", "silent"));
    await create(ofKubelet("removed.example.com"), ofKubelet("silent"), nodeLease("no-spec"));
    await deleteAndWait(cluster, removed);

    expect(verdicts(await cluster.kgc(SWEEP))).toEqual({
      "Lease/removed.example.com": "report not-enforced",
      "Lease/no-spec": "report not-enforced",
    });
    expect(verdicts(await cluster.kgc(ENFORCED))).toEqual({
      "Lease/removed.example.com": DELETED,
      "Lease/no-spec": DELETED,
    });
    expect(await left()).toEqual(["silent"]);
  });

  test("keeps one that was renewed within the hour or by a fast clock, or that has not run out", async () => {
    await create(
      ofKubelet("lately", { renewTime: minutesAgo(50) }),
      ofKubelet("fast-clock", { renewTime: minutesAgo(-120) }),
      ofKubelet("long", { leaseDurationSeconds: 3 * 3600 }),
    );

    expect(verdicts(await cluster.kgc(`${ENFORCED} --allow-no-owners`))).toEqual({
      "Lease/lately": "protected keep-if",
      "Lease/fast-clock": "protected keep-if",
      "Lease/long": "protected keep-if",
    });
  });

  test("passes over someone's lock, held or released, and a Lease in any other namespace", async () => {
    const acquireTime = minutesAgo(180);
    await create(
      ofKubelet("held", { holderIdentity: "operator-1", acquireTime }),
      ofKubelet("named-as-its-holder", { acquireTime }),
      ofKubelet("released", { holderIdentity: "", acquireTime }),
      ofKubelet("cleared", { holderIdentity: undefined, acquireTime }),
      ofKubelet("elsewhere", {}, { namespace: "default" }),
    );

    expect(verdicts(await cluster.kgc(`${ENFORCED} --allow-no-owners`))).toEqual({});
  });

  test("passes over one with an ownerReference, and opens kube-node-lease to no other rule", async () => {
    const owner = await cluster.get(named("v1", "Namespace", "default"));
    // Kubernetes' collector can't resolve this kind, so it leaves the Lease alone.
    const removed = danglingRef("removed.example.org/v1", "Machine");
    await create(
      ofKubelet("owned", {}, { ownerReferences: [ownerRef(owner)] }),
      ofKubelet("dangling", {}, { ownerReferences: [removed] }),
    );

    expect(verdicts(await cluster.kgc(`${ENFORCED},removed-kinds`))).toEqual({
      "Lease/dangling": "protected protected-namespace",
    });
  });

  test("leaves one that a deleted Node owns to Kubernetes' collector", async () => {
    const [node] = (await create(named("v1", "Node", "removed"))) as [KubeObject];
    const [lease] = (await create(ofKubelet("removed", {}, { ownerReferences: [ownerRef(node)] }))) as [
      KubeObject,
    ];
    // The collector is quicker than a sweep, so the Node is gone only behind the proxy.
    const proxy = await cluster.proxy();
    proxy.on("GET /nodes", fault.hide("removed"));
    const details = { name: "removed", kind: "nodes" };
    const notFound = { kind: "Status", apiVersion: "v1", reason: "NotFound", code: 404, details };
    proxy.on("GET /nodes/removed", fault.answer(404, notFound));

    expect((await proxy.kgc(ENFORCED)).finding(lease)?.reason).toBe("keep-if");
    expect(proxy.writes()).toEqual([]);
  });

  test("--exclude-namespace kube-node-lease wins over the rule's allowNamespaces", async () => {
    await create(ofKubelet("removed"));
    expect(verdicts(await cluster.kgc(`${DRY_RUN} --enforce kubernetes`))).toEqual({
      "Lease/removed": DELETED,
    });

    const { report } = await cluster.kgc(`${ENFORCED} --exclude-namespace kube-node-lease`);

    expect(report.summary.delete).toBe(0);
    expect(await left()).toEqual(["removed"]);
  });

  test("keeps one whose Node registers after the plan has found it gone", async () => {
    const [lease] = (await create(ofKubelet("late"))) as [KubeObject];
    const proxy = await cluster.proxy();
    const register = fault.after(() => create(named("v1", "Node", "late")));
    proxy.on("GET /nodes/late", register, { times: 1 });

    expect((await proxy.kgc(ENFORCED)).finding(lease)?.outcome).toBe("skipped");
    expect(proxy.writes()).toEqual([]);
  });

  test("keeps one that is renewed just before the DELETE", async () => {
    const [lease] = (await create(ofKubelet("woken"))) as [KubeObject];
    const proxy = await cluster.proxy();
    const renew = fault.before(() => cluster.patch(lease, { spec: { renewTime: minutesAgo(0) } }));
    const deletes = proxy.on("DELETE", renew);

    await proxy.kgc(ENFORCED);

    expect(deletes.hits).toBe(1);
    expect(await left()).toEqual(["woken"]);
  });

  test("deletes none while Nodes are withheld", async () => {
    await create(named("v1", "Node", "silent"), ofKubelet("silent"));

    expect((await cluster.kgc(`${ENFORCED} --exclude-kinds nodes`)).report.summary.delete).toBe(0);
    expect(await left()).toEqual(["silent"]);
  });

  test("holds three while no Node is present, as in half a restore", async () => {
    await create(ofKubelet("one"), ofKubelet("two"), ofKubelet("three"));

    expect(Object.values(verdicts(await cluster.kgc(ENFORCED)))).toEqual(
      Array(3).fill("protected no-owner-present"),
    );
  });

  test("deletes three in a cluster whose live Nodes own their Leases, as kubelets arrange", async () => {
    const [node] = (await create(named("v1", "Node", "live"))) as [KubeObject];
    await create(ofKubelet("live", {}, { ownerReferences: [ownerRef(node)] }));
    await create(ofKubelet("one"), ofKubelet("two"), ofKubelet("three"));

    expect(Object.values(verdicts(await cluster.kgc(ENFORCED)))).toEqual(Array(3).fill(DELETED));
    expect(await left()).toEqual(["live"]);
  });
});
