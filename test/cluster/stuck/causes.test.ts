import { expect, test } from "vitest";
import type { KubeObject } from "../../../scripts/cluster/objects.ts";
import type { Explanation } from "../../../src/model/views.ts";
import { kgc, named, ownerRef, tempFile, uniqueName, useCluster, waitFor } from "../../support/index.ts";
import type { RunResult } from "../../support/kgc.ts";
import { useTenants } from "../external/tenants.ts";
import { DRY_RUN, ownedBy, READ } from "../sweep/fixtures.ts";
import { claiming, leaked, stage } from "../uses/stage.ts";

const cluster = useCluster({ controllerManager: true });
const tenants = useTenants(cluster);

const HELD = { finalizers: ["example.com/cleanup"] };
const CONTROLLER = "the controller of its finalizer example.com/cleanup";

const names = ({ report }: RunResult) => report.stuck.map(({ object }) => object.name);
const stuck = ({ report }: RunResult, name: string) =>
  report.stuck.find(({ object }) => object.name === name);

const remove = ({ kind, metadata }: KubeObject, ...flags: string[]) =>
  cluster.kubectl([
    "delete",
    kind,
    metadata.name,
    "--wait=false",
    `-n=${metadata.namespace ?? ""}`,
    ...flags,
  ]);

const condition = (object: KubeObject, type: string) =>
  waitFor(`the condition ${type}`, async () =>
    (await cluster.get(object)).status.conditions?.some(
      (each: { type: string; status: string }) => each.type === type && each.status === "True",
    ),
  );

/** The Date header has whole seconds, as a deletionTimestamp does. */
const overdue = (object: KubeObject) =>
  waitFor("its grace period to end", async () => {
    const { deletionTimestamp } = (await cluster.get(object)).metadata;
    return Date.parse(deletionTimestamp) + 1000 < Date.now();
  });

async function node(ready: string): Promise<string> {
  const name = uniqueName("node");
  await cluster.create({
    ...named("v1", "Node", name),
    status: { conditions: [{ type: "Ready", status: ready }] },
  });
  return name;
}

async function fromDump(kinds: string, flags = ""): Promise<RunResult> {
  const file = tempFile("dump.json", await cluster.kubectl(["get", kinds, "-A", "-o", "json"]));
  return kgc(`${DRY_RUN} --from ${file} ${flags}`);
}

test("a Namespace waits for a ConfigMap's finalizer, live and in a dump, and a real sweep strips none", async () => {
  const { namespace, self, configMap, sweep, dryRun } = await stage(cluster);
  const held = await configMap("settings", HELD);
  await remove(self);
  await condition(self, "NamespaceFinalizersRemaining");

  const result = await sweep();

  expect(result.report.findings).toEqual([]);
  expect(names(result)).toEqual([namespace, "settings"]);
  expect(stuck(result, namespace)).toMatchObject({
    since: (await cluster.get(self)).metadata.deletionTimestamp,
    finalizers: ["kubernetes"],
    message: `it waits for ConfigMap ${namespace}/settings, which waits for ${CONTROLLER}. Check that the finalizer's controller is installed and running, and read its log`,
  });
  expect((await cluster.get(held)).metadata.finalizers).toEqual(HELD.finalizers);
  expect((await fromDump("ns,cm", `-n ${namespace}`)).report.stuck).toEqual(result.report.stuck);
  expect(names(await dryRun("--min-age 1h"))).toEqual([]);

  const unlisted = "Some content in the namespace has finalizers remaining: example.com/cleanup";
  expect(stuck(await dryRun("--exclude-kinds cm"), namespace)?.message).toContain(unlisted);
  expect(stuck(await fromDump("ns"), namespace)?.message).toContain(unlisted);
});

test("the scope flags choose what is listed, and not how far its cause is followed", async () => {
  const { namespace, configMap, secret, labels, selected, dryRun } = await stage(cluster);
  const owner = await configMap("owner", { labels });
  await secret("child", { ...HELD, ...ownedBy(ownerRef(owner, { blockOwnerDeletion: true })) });
  await remove(owner, "--cascade=foreground");
  await waitFor("the child's deletion", async () => names(await dryRun()).length === 2);

  expect(names(await dryRun("--kinds secrets"))).toEqual(["child"]);
  expect(names(await dryRun("--owner-kinds configmaps"))).toEqual(["child"]);
  expect((await dryRun(selected)).report.stuck).toMatchObject([
    { object: { name: "owner" }, message: expect.stringContaining(CONTROLLER) },
  ]);
  expect(names(await cluster.kgc(`${DRY_RUN} ${selected} --exclude-namespace ${namespace}`))).toEqual([]);
});

test("an owner that is deleted in the foreground waits only for the dependent that blocks it", async () => {
  const { namespace, configMap, secret, dryRun } = await stage(cluster);
  const owner = await configMap("owner");
  await secret("bystander", { finalizers: ["example.com/other"], ...ownedBy(owner) });
  const child = await secret("child", { ...HELD, ...ownedBy(ownerRef(owner, { blockOwnerDeletion: true })) });
  await remove(owner, "--cascade=foreground");
  await overdue(child);

  const { message } = stuck(await dryRun(), "owner") ?? {};

  expect(message).toContain(
    `its dependent Secret ${namespace}/child (foregroundDeletion), which waits for ${CONTROLLER}`,
  );
  expect(message).not.toContain("bystander");
});

test("a volume waits for its claim, that for its Pod, and that for its grace period and then its Node", async () => {
  const { namespace, bound, pod, dryRun } = await stage(cluster);
  const nodeName = await node("Unknown");
  const { claim, volume, volumeName } = await bound("data", "Retain");
  const user = await pod("db", { ...claiming("data"), nodeName });
  await pod("unscheduled", claiming("data"));
  const ofVolume = async () => stuck(await cluster.kgc(`${DRY_RUN} --kinds pv`), volumeName)?.message;
  const toClaim = `it waits for its claim PersistentVolumeClaim ${namespace}/data (kubernetes.io/pv-protection), which`;
  const toPod = `${toClaim} waits for its user Pod ${namespace}/db (kubernetes.io/pvc-protection), which`;

  await remove(volume);
  expect(await ofVolume()).toContain(`${toClaim} is not being deleted`);
  await remove(claim);
  expect(await ofVolume()).toContain(`${toPod} is not being deleted`);
  await remove(user, "--grace-period=3600");
  expect(await ofVolume()).toContain(`${toPod} waits for the end of its grace period`);
  expect(names(await dryRun())).toEqual(["data"]);
  await remove(user, "--grace-period=1");
  await overdue(user);
  expect(await ofVolume()).toContain(
    `${toPod} waits for the kubelet of Node ${nodeName}, which is not ready`,
  );
  expect(names(await dryRun())).toEqual(["data", "db"]);
  expect(stuck(await fromDump("pv,pvc,pods,nodes"), volumeName)?.message).toBe(await ofVolume());

  // The Pod on no Node, which the message left out, holds nothing.
  await remove(user, "--grace-period=0", "--force");
  await waitFor("the volume to go", async () => !(await cluster.exists(volume)));
});

test("a Pod on a ready Node waits for its kubelet, and one that has stopped only for its finalizer", async () => {
  const { pod, dryRun } = await stage(cluster);
  const nodeName = await node("True");
  const running = await pod("running", { nodeName });
  await remove(await pod("stopped", { nodeName }, HELD), "--grace-period=0", "--force");
  await remove(running, "--grace-period=1");
  await overdue(running);

  const result = await dryRun();

  expect(stuck(result, "running")?.message).toContain(
    `the kubelet of Node ${nodeName} to stop its containers`,
  );
  expect(stuck(result, "stopped")?.message).toMatch(`it waits for ${CONTROLLER}. Check`);
});

test("a claim whose Pods are withheld says so, and one whose Pod this sweep deletes is no longer stuck", async () => {
  const { namespace, claim, pod, sweep, dryRun } = await stage(cluster);
  const data = await claim("data");
  const nodeName = await node("True");
  await pod("leaked", { ...claiming("data"), nodeName, terminationGracePeriodSeconds: 0 }, leaked());
  await remove(data);
  const user = await cluster.user([{ apiGroups: [""], resources: ["persistentvolumeclaims"], verbs: READ }]);

  const blind = await cluster.kgc(`${DRY_RUN} -n ${namespace}`, { kubeconfig: user.kubeconfig });
  expect(stuck(blind, "data")?.message).toContain("kgc can't see the Pods");
  expect(names(await dryRun())).toEqual(["data"]);

  const swept = await sweep();
  expect(swept.finding("leaked")?.outcome).toBe("deleted");
  expect(names(swept)).toEqual([]);
  await waitFor("the claim to go", async () => !(await cluster.exists(data)));
});

test("a Namespace whose Pod outlives its grace period leads with that Pod's Node", async () => {
  const { namespace, self, pod, dryRun } = await stage(cluster);
  const nodeName = await node("Unknown");
  const db = await pod("db", { nodeName, terminationGracePeriodSeconds: 1 });
  await remove(self);
  await condition(self, "NamespaceDeletionContentFailure");
  await overdue(db);

  expect(stuck(await dryRun(), namespace)?.message).toContain(
    `it waits for Pod ${namespace}/db, which waits for the kubelet of Node ${nodeName}, which is not ready.`,
  );
});

test("a CRD waits for its objects", async () => {
  const { namespace, make } = await stage(cluster);
  await cluster.crd("example.com/v1", "Widget");
  const widget = await make("example.com/v1", "Widget", "last", HELD);
  await cluster.kubectl(["delete", "crd", "widgets.example.com", "--wait=false"]);
  await overdue(widget);

  expect(stuck(await cluster.kgc(`${DRY_RUN} --kinds crd`), "widgets.example.com")?.message).toContain(
    `its object Widget.example.com ${namespace}/last, which waits for ${CONTROLLER}`,
  );
});

test("kgc's own finalizer names the item that stays and kgc release, and a released owner is not stuck", async () => {
  const { namespace, store, tenant, config, sweep } = await tenants({ finalizer: true });
  const owner = await tenant("acme");
  await sweep();
  store.add("acme-1", namespace, "acme");
  await remove(owner);
  const dryRun = (flags = "") => cluster.kgc(`${DRY_RUN} -n ${namespace} ${flags}`, { config });

  const untended = stuck(await cluster.kgc(`${DRY_RUN} -n ${namespace}`), "acme");
  expect(untended?.finalizers).toEqual(["kgc/exports"]);
  expect(untended?.message).toContain(`"kgc release exports -n ${namespace}"`);
  expect(stuck(await dryRun(), "acme")?.message).toContain("A real sweep does that, and releases it");
  expect(stuck(await dryRun("-l tenant!=acme"), "acme")?.message).toContain("item acme-1 stays");

  expect(names(await sweep("--min-age 0"))).toEqual([]);
  expect(await cluster.exists(owner)).toBe(false);
});

test("explain says why a healthy object and an orphan are stuck, and nothing of the others", async () => {
  const { namespace, configMap } = await stage(cluster);
  await configMap("plain");
  await remove(await configMap("healthy", HELD));
  await remove(await configMap("orphan", { ...HELD, ...leaked() }));
  const explain = async (name: string, flags = ""): Promise<Explanation> =>
    JSON.parse((await cluster.kgc(`explain cm/${name} -n ${namespace} --min-age 0 -o json ${flags}`)).stdout);
  const expected = { finalizers: HELD.finalizers, message: expect.stringContaining(CONTROLLER) };

  expect(await explain("healthy")).toMatchObject({
    stuck: expected,
    verdict: expect.stringContaining("stuck"),
  });
  expect(await explain("healthy", "--kinds secrets")).toMatchObject({ stuck: expected });
  expect(await explain("orphan")).toMatchObject({ stuck: expected, finding: { reason: "terminating" } });
  expect((await explain("plain")).stuck).toBeUndefined();
});

test("a Namespace quotes the policy that refuses to let its contents go", async () => {
  const { namespace, self, configMap, dryRun } = await stage(cluster);
  const locked = await configMap("locked");
  const admission = "admissionregistration.k8s.io/v1";
  await cluster.create({
    ...named(admission, "ValidatingAdmissionPolicy", "lock"),
    spec: {
      matchConstraints: {
        resourceRules: [
          { apiGroups: [""], apiVersions: ["v1"], operations: ["DELETE"], resources: ["configmaps"] },
        ],
      },
      validations: [{ expression: "oldObject.metadata.name != 'locked'", message: "it is locked" }],
    },
  });
  await cluster.create({
    ...named(admission, "ValidatingAdmissionPolicyBinding", "lock"),
    spec: { policyName: "lock", validationActions: ["Deny"] },
  });
  await waitFor("the policy", () =>
    remove(locked, "--dry-run=server").then(
      () => false,
      () => true,
    ),
  );
  await remove(self);
  await condition(self, "NamespaceDeletionContentFailure");

  expect(stuck(await dryRun(), namespace)?.message).toMatch(/fails to delete: ".*'lock'.*it is locked"/);
});

// Last, since no Namespace can finish while the API is down.
test("an empty Namespace waits for a dead APIService, whose missing Service is named", async () => {
  const { namespace, self, dryRun } = await stage(cluster);
  await cluster.create({
    ...named("apiregistration.k8s.io/v1", "APIService", "v1beta1.metrics.example.com"),
    spec: {
      group: "metrics.example.com",
      version: "v1beta1",
      service: { namespace: "default", name: "uninstalled" },
      insecureSkipTLSVerify: true,
      groupPriorityMinimum: 100,
      versionPriority: 100,
    },
  });
  await waitFor("the outage", async () => !(await dryRun()).report.complete);
  await remove(self);
  await condition(self, "NamespaceDeletionDiscoveryFailure");
  const cause =
    "it waits for the APIService v1beta1.metrics.example.com, whose Service default/uninstalled is gone.";

  expect(stuck(await dryRun(), namespace)?.message).toContain(cause);
  expect(stuck(await fromDump("ns,apiservices"), namespace)?.message).toContain(cause);
  expect(stuck(await fromDump("ns"), namespace)?.message).toContain(
    "the APIService v1beta1.metrics.example.com",
  );
});
