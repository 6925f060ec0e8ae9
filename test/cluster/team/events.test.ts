import { expect, test } from "vitest";
import { danglingRef, fault, kgc, named, useCluster } from "../../support/index.ts";
import { leakyNamespace, orphanIn } from "../ship/orphans.ts";

const cluster = useCluster();
const sweepOf = (namespace) => `sweep --yes --min-age 0 -n ${namespace}`;
const shownIn = (namespace) =>
  cluster.kubectl(["get", "events", "-n", namespace, "--no-headers", "--field-selector=source=kgc"]);
const linesIn = async (namespace) => (await shownIn(namespace)).split("\n").filter(Boolean);

test("kubectl get events shows each deletion, with its cause", async () => {
  const { namespace, orphan } = await leakyNamespace(cluster);
  const other = await orphanIn(cluster, namespace);
  const { exitCode, stderr } = await cluster.kgc(`${sweepOf(namespace)} --events`);

  expect(exitCode).toBe(0);
  expect(stderr).not.toContain("warning");
  const lines = await linesIn(namespace);
  expect(lines).toHaveLength(2);
  for (const { metadata } of [orphan, other]) {
    const shown = `^\\d+s +Normal +OrphanDeleted +secret/${metadata.name} .* was not found \\(rule owner-refs\\)$`;
    expect(lines).toContainEqual(expect.stringMatching(shown));
  }
});

test("kubectl describe shows a grace mark on its object, once", async () => {
  const { namespace, orphan } = await leakyNamespace(cluster);
  const marked = await cluster.configMap(namespace, "marked", {
    ownerReferences: orphan.metadata.ownerReferences,
  });
  for (let run = 0; run < 2; run++)
    await cluster.kgc(`${sweepOf(namespace)} --grace 1h`, { config: { events: true } });
  const described = await cluster.kubectl(["describe", "configmap", marked.metadata.name, "-n", namespace]);
  expect(described.match(/OrphanMarked/g)).toHaveLength(1);
});

test("the Event of a cluster-scoped object is in default, whatever its name", async () => {
  const name = `Odd:${"x".repeat(240)}`;
  const role = named("rbac.authorization.k8s.io/v1", "ClusterRole", name);
  await cluster.create({ ...role, metadata: { name, ownerReferences: [danglingRef("v1", "Node", "gone")] } });
  await cluster.kgc("sweep --yes --min-age 0 --kinds clusterroles --events");
  expect(await shownIn("default")).toContain(`clusterrole/${name}`);
});

test("the Event of an object whose namespace has begun to terminate is in default", async () => {
  const { namespace, orphan } = await leakyNamespace(cluster);
  const proxy = await cluster.proxy();
  proxy.on(
    "DELETE",
    fault.after(() => cluster.delete(named("v1", "Namespace", namespace))),
  );
  await proxy.kgc(`${sweepOf(namespace)} --events`);
  expect(await shownIn("default")).toContain(`Secret/${orphan.metadata.name} in ${namespace}`);
});

test.each(["--dry-run --events", "--dry-run=server --events", ""])("%j records no Event", async (flags) => {
  const { namespace } = await leakyNamespace(cluster);
  const proxy = await cluster.proxy();
  const { report } = await proxy.kgc(`${sweepOf(namespace)} ${flags} -o json`);
  expect(report.summary.delete).toBe(1);
  expect(proxy.sent("POST")).toEqual([]);
});

test("a deletion that failed gets no Event", async () => {
  const { namespace } = await leakyNamespace(cluster);
  const proxy = await cluster.proxy();
  proxy.on("DELETE", fault.answer(400, "no"));
  expect((await proxy.kgc(`${sweepOf(namespace)} --events`)).exitCode).toBe(1);
  expect(await linesIn(namespace)).toEqual([]);
});

test("a deletion whose reply was lost gets its Event", async () => {
  const { namespace } = await leakyNamespace(cluster);
  const proxy = await cluster.proxy();
  proxy.on("DELETE", fault.loseReply());
  await proxy.kgc(`${sweepOf(namespace)} --events`);
  expect(await linesIn(namespace)).toHaveLength(1);
});

test("what was deleted before a signal still gets its Event", async () => {
  const { namespace } = await leakyNamespace(cluster);
  const proxy = await cluster.proxy();
  proxy.on(
    "DELETE",
    fault.after(() => (run.child.kill("SIGTERM"), run.waitForOutput("stopping"))),
  );
  const run = proxy.kgc(`${sweepOf(namespace)} --events`);
  expect((await run).exitCode).toBe(143);
  expect(await linesIn(namespace)).toHaveLength(1);
});

test("an API server that hangs on Events changes no exit code and no report", async () => {
  const { namespace, orphan } = await leakyNamespace(cluster);
  const proxy = await cluster.proxy();
  proxy.on("POST", fault.stall());
  const result = await proxy.kgc(`${sweepOf(namespace)} --events -o json`);
  expect(result).toMatchObject({ exitCode: 0, stderr: expect.stringContaining("cannot record 1 Event") });
  expect(result.finding(orphan).outcome).toBe("deleted");
});

test("the roles of kgc rbac --events suffice, and without the flag the sweep only warns", async () => {
  async function sweepUnder(rbacFlags) {
    const { namespace, orphan } = await leakyNamespace(cluster);
    await cluster.create(named("v1", "ServiceAccount", "kgc", namespace));
    const roles = await cluster.kgc(`rbac -n ${namespace} --service-account ${namespace}/kgc ${rbacFlags}`);
    await cluster.kubectl(["apply", "-f", "-"], roles.stdout);
    await cluster.rbacSettled();
    const { kubeconfig } = await cluster.actAs(namespace, "kgc");
    const { exitCode, stderr } = await kgc(`${sweepOf(namespace)} --events`, { kubeconfig });
    expect([exitCode, await cluster.exists(orphan)]).toEqual([0, false]);
    return { stderr, events: await linesIn(namespace) };
  }
  expect((await sweepUnder("--events --exclude-kinds events")).events).toHaveLength(1);
  expect(await sweepUnder("")).toEqual({ events: [], stderr: expect.stringContaining("kgc rbac --events") });
  expect((await cluster.kgc("rbac --dry-run=server --events")).stdout).not.toContain("create");
});
