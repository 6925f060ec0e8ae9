import { expect, test } from "vitest";
import { fault, tempDir, useCluster } from "../../support/index.ts";
import { DELETED, held, orphaned, ownedBy, scene, SWEEP, verdicts } from "./fixtures.ts";

const cluster = useCluster();
const WAITING = "delete owner-absent waiting";

const renewal = () => ({ spec: { renewTime: new Date().toISOString().replace("Z", "000Z") } });

test("a Lease that is renewed before each of its first reads is deleted, and restored as it last was", async () => {
  const at = await scene(cluster);
  let lease = await at.make("coordination.k8s.io/v1", "Lease", "leader", orphaned(), renewal());
  const proxy = await cluster.proxy();
  const renew = fault.before(async () => (lease = await cluster.patch(lease, renewal())));
  proxy.on("GET /leases/leader", renew, { times: 4 });
  proxy.on("DELETE /leases/leader", renew, { times: 1 });

  const result = await proxy.kgc(`${SWEEP} -n ${at.namespace} --backup-dir ${await tempDir()}`);

  expect(verdicts(result)).toEqual({ leader: DELETED });
  const { uid, resourceVersion } = lease.metadata;
  expect(proxy.writes()).toMatchObject([
    { status: 409 },
    { body: { preconditions: { uid, resourceVersion } } },
  ]);
  await cluster.kgc(`restore ${result.report.backup} --yes`);
  expect((await cluster.get(lease)).spec).toEqual(lease.spec);
});

test("a changed Secret is read again as metadata only", async () => {
  const at = await scene(cluster);
  const secret = await at.secret("db", orphaned());
  const proxy = await cluster.proxy();
  const edit = fault.before(() => cluster.patch(secret, { stringData: { key: "new" } }));
  proxy.on("DELETE /secrets/db", edit, { times: 1 });

  expect(verdicts(await proxy.kgc(`${SWEEP} -n ${at.namespace}`))).toEqual({ db: DELETED });

  const accepted = new Set(proxy.sent("GET /secrets/db").map(({ headers }) => headers.accept));
  expect([...accepted]).toEqual([expect.stringContaining("PartialObjectMetadata")]);
});

test("a DELETE is sent again after each of ten 429s, and the eleventh is its cause", async () => {
  const at = await scene(cluster);
  const proxy = await cluster.proxy();
  for (const [name, times] of Object.entries({ late: 10, never: 11 })) {
    await at.secret(name, orphaned());
    proxy.on(`DELETE /secrets/${name}`, fault.answer(429, undefined, { "Retry-After": "0" }), { times });
  }

  const result = await proxy.kgc(`${SWEEP} -n ${at.namespace}`);

  expect(result.report.findings).toMatchObject([
    { outcome: "deleted" },
    { outcome: "failed", outcomeMessage: expect.stringContaining("429") },
  ]);
  expect(result.exitCode).toBe(1);
  await at.expectLeft("Secret", ["never"]);
});

test("a shared read that is answered 429 to the end costs its deletions one attempt, and no more", async () => {
  const at = await scene(cluster);
  for (const name of ["a", "b"]) await at.secret(name, { ...orphaned(), labels: at.labels });
  const proxy = await cluster.proxy();
  const throttled = fault.answer(429, undefined, { "Retry-After": "0" });
  const injected = proxy.on(`GET /namespaces/${at.namespace}`, throttled, { times: 11 });

  const result = await proxy.kgc(`${SWEEP} ${at.selected}`);

  expect(injected.hits).toBe(11);
  expect(verdicts(result)).toEqual({ a: DELETED, b: DELETED });
});

test("the config's batch sets the pace, the flag overrides it, and a large cascade stops no other", async () => {
  const at = await scene(cluster);
  const large = await at.secret("a-large", orphaned());
  for (const name of ["x", "y"]) await at.configMap(name, ownedBy(large));
  for (const name of ["b", "c", "d"]) await at.secret(name, orphaned());
  const sweep = (flags: string) =>
    cluster.kgc(`${SWEEP} -n ${at.namespace} ${flags}`.trim(), { config: { batch: 1, maxCascade: 1 } });

  const first = await sweep("");
  expect(verdicts(first)).toEqual({
    "a-large": held("cascade-protected"),
    b: DELETED,
    c: WAITING,
    d: WAITING,
  });
  expect(first.exitCode).toBe(0);
  expect((await sweep("--batch unlimited")).exitCode).toBe(4);
  expect((await sweep("--batch -1")).stderr).toContain('--batch: "-1" is not a whole number');
  await sweep("--batch 2");
  await at.expectLeft("Secret", ["a-large"]);
});
