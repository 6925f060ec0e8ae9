import { expect, test } from "vitest";
import type { KubeObject } from "../../scripts/cluster/objects.ts";
import { danglingRef, fault, ownerRef, useCluster, waitFor } from "../support/index.ts";
import { changes, DELETED, useTenants, verdicts } from "./external/tenants.ts";

const cluster = useCluster();
const setUpTenants = useTenants(cluster);

const SINCE = "kgc/orphaned-since";
const UID = "kgc/orphaned-uid";
const IN_GRACE = "protected grace none";
const HOUR = 3_600_000;

const annotationsOf = async (object: KubeObject) => (await cluster.get(object)).metadata.annotations;
const ago = (ms: number) => new Date(Date.now() - ms).toISOString();
/** As if a sweep had marked it that long ago. */
const backdate = (object: KubeObject, ms: number) =>
  cluster.patch(object, { metadata: { annotations: { [SINCE]: ago(ms), [UID]: object.metadata.uid } } });

/** Secrets that name their Tenant in a label, since an owner by ownerReference can't return. */
async function setUp() {
  const { namespace, tenant } = await setUpTenants();
  const owner = { kind: "Tenant.example.com", name: { label: "tenant" } };
  const rule = {
    id: "secrets",
    action: "delete",
    dependents: { kinds: ["Secret"] },
    owner,
    allowNoOwners: true,
  };
  const secret = (name: string, metadata: object = {}) =>
    cluster.secret(namespace, name, { labels: { tenant: name }, ...metadata });
  const sweep = (flags = "--grace 1h", { kgc }: Pick<typeof cluster, "kgc"> = cluster) =>
    kgc(`sweep --yes -o json --min-age 0 -n ${namespace} ${flags}`, { config: { rules: [rule] } });
  return { namespace, tenant, secret, sweep };
}

test("marks only what it would delete, once, and deletes it after the period", async () => {
  const { namespace, secret, sweep } = await setUp();
  const bare = await cluster.configMap(namespace, "bare", { ownerReferences: [danglingRef()] });
  const noted = await secret("noted", { annotations: { note: "mine" } });
  await secret("kept", { annotations: { "kgc/keep": "true" } });
  await secret("live");
  const replaced = ownerRef(bare, { uid: danglingRef().uid });
  await cluster.configMap(namespace, "reported", { ownerReferences: [replaced] });

  const first = await sweep();

  expect(verdicts(first)).toMatchObject({ bare: IN_GRACE, noted: IN_GRACE });
  expect(changes(first)).toEqual({ bare: "mark done", noted: "mark done" });
  const marks = await annotationsOf(noted);
  expect(marks).toEqual({
    note: "mine",
    [SINCE]: expect.any(String),
    [UID]: noted.metadata.uid,
    "kgc/orphaned-from": expect.any(String),
  });
  expect(Date.parse(marks[SINCE])).toBeGreaterThan(Date.parse(noted.metadata.creationTimestamp) - 2000);

  const second = await sweep();
  const end = new Date(Date.parse(marks[SINCE]) + HOUR).toISOString();
  expect(second.finding(noted)?.message).toBe(`its grace period ends at ${end}`);
  expect(changes(second)).toEqual({});

  await waitFor("a short period to pass", () => Date.now() > Date.parse(marks[SINCE]) + 4000);
  expect(verdicts(await sweep("--grace 1s"))).toMatchObject({ bare: DELETED, noted: DELETED });
  expect(await cluster.exists(noted)).toBe(false);
});

test("measures the period from the mark", async () => {
  const { secret, sweep } = await setUp();
  await backdate(await secret("early"), HOUR - 600_000);
  await backdate(await secret("due"), HOUR + 60_000);
  await backdate(await secret("future"), -HOUR);
  expect(verdicts(await sweep())).toEqual({ early: IN_GRACE, due: DELETED, future: IN_GRACE });
});

test("takes its time from the API server, not from the local clock", async () => {
  const { secret, sweep } = await setUp();
  const fresh = await secret("fresh");
  await backdate(await secret("marked"), 2 * HOUR);
  const proxy = await cluster.proxy();
  proxy.on(/./, async ({ forward, reply }) => {
    const real = await forward();
    reply({ ...real, headers: { ...real.headers, date: new Date(ago(24 * HOUR)).toUTCString() } });
  });

  expect(verdicts(await sweep("--grace 1h", proxy))).toEqual({ fresh: IN_GRACE, marked: IN_GRACE });
  expect(Date.parse((await annotationsOf(fresh))[SINCE])).toBeLessThan(Date.now() - 23 * HOUR);
});

test("an owner that returns clears the mark, and the period starts again when it leaves again", async () => {
  const { tenant, secret, sweep } = await setUp();
  const child = await backdate(await secret("acme", { annotations: { note: "mine" } }), 2 * HOUR);
  const owner = await tenant("acme");

  const returned = await sweep();
  expect(verdicts(returned)).toEqual({});
  expect(changes(returned)).toEqual({ acme: "unmark done" });
  expect(await annotationsOf(child)).toEqual({ note: "mine" });

  await cluster.delete(owner);
  expect(verdicts(await sweep())).toEqual({ acme: IN_GRACE });
  expect(Date.parse((await annotationsOf(child))[SINCE])).toBeGreaterThan(Date.now() - HOUR);
});

test("clears an adopted object's mark without --grace, and in a run that a limit refuses", async () => {
  const { namespace, tenant, secret, sweep } = await setUp();
  const ownerReferences = [ownerRef(await tenant("acme"))];
  const adopted = await backdate(await cluster.configMap(namespace, "adopted", { ownerReferences }), HOUR);
  await secret("orphan");

  expect((await sweep("--max-deletes 0")).exitCode).toBe(4);
  expect(await annotationsOf(adopted)).toBeUndefined();
});

test("clears the mark of an orphan whose owner returns during the run", async () => {
  const { tenant, secret, sweep } = await setUp();
  const child = await backdate(await secret("acme"), 2 * HOUR);
  const proxy = await cluster.proxy();
  proxy.on(
    "GET /tenants/acme",
    fault.after(() => tenant("acme")),
    { times: 1 },
  );

  expect(verdicts(await sweep("--grace 1h", proxy))).toEqual({ acme: "delete owner-absent skipped" });
  expect(await annotationsOf(child)).toBeUndefined();
});

test("neither deletes nor unmarks while the owner can't be read", async () => {
  const { secret, sweep } = await setUp();
  await backdate(await secret("acme"), 2 * HOUR);
  const proxy = await cluster.proxy();
  proxy.on("GET /tenants/acme", fault.answer(403));

  expect(verdicts(await sweep("--grace 1h", proxy))).toEqual({ acme: "unknown owner-unreadable none" });
  expect(proxy.writes()).toEqual([]);
});

test("a mark that was copied, or holds no time, counts for nothing and is replaced", async () => {
  const { secret, sweep } = await setUp();
  const original = await backdate(await secret("original"), 2 * HOUR);
  const garbled = await secret("garbled");
  await cluster.patch(garbled, { metadata: { annotations: { [SINCE]: "1", [UID]: garbled.metadata.uid } } });
  const others = [
    await secret("copy", { annotations: original.metadata.annotations }),
    await secret("half", { annotations: { [SINCE]: ago(2 * HOUR) } }),
    garbled,
  ];

  expect(verdicts(await sweep())).toEqual({
    original: DELETED,
    copy: IN_GRACE,
    half: IN_GRACE,
    garbled: IN_GRACE,
  });
  for (const each of others) {
    const marks = await annotationsOf(each);
    expect(marks[UID]).toBe(each.metadata.uid);
    expect(Date.parse(marks[SINCE])).toBeGreaterThan(Date.now() - HOUR);
  }
});

test("does not mark what changed since it was judged, and knows its own mark after a lost reply", async () => {
  const { secret, sweep } = await setUp();
  const adopted = await secret("adopted");
  await secret("unanswered");
  const proxy = await cluster.proxy();
  const adopt = () => cluster.patch(adopted, { metadata: { labels: { tenant: "live" } } });
  proxy.on("PATCH /secrets/adopted", fault.before(adopt), { times: 1 });
  proxy.on("PATCH /secrets/unanswered", fault.loseReply(), { times: 1 });

  expect(changes(await sweep("--grace 1h", proxy))).toEqual({
    adopted: "mark skipped",
    unanswered: "mark done",
  });
  expect(await annotationsOf(adopted)).toBeUndefined();
});

test("does not mark an orphan whose owner returns during the run", async () => {
  const { tenant, secret, sweep } = await setUp();
  const child = await secret("acme");
  const proxy = await cluster.proxy();
  proxy.on(
    "GET /tenants/acme",
    fault.after(() => tenant("acme")),
    { times: 1 },
  );

  expect(changes(await sweep("--grace 1h", proxy))).toEqual({ acme: "mark skipped" });
  expect(await annotationsOf(child)).toBeUndefined();
});

test.each(["client", "server"])("a %s dry run neither marks nor unmarks", async (mode) => {
  const { secret, sweep } = await setUp();
  await secret("orphan");
  await backdate(await secret("live"), HOUR);
  const proxy = await cluster.proxy();

  const result = await sweep(`--grace 1h --dry-run=${mode}`, proxy);

  expect(changes(result)).toEqual({ orphan: "mark planned", live: "unmark planned" });
  expect(proxy.writes()).toEqual([]);
});

test("holds an external item, and says that it can't carry the mark", async () => {
  const { namespace, store, sweep } = await setUpTenants();
  store.add("item", namespace, "gone");

  const result = await sweep("--grace 1s");

  expect(verdicts(result)).toEqual({ item: IN_GRACE });
  expect(result.finding("item")?.message).toContain("can't carry the mark");
  expect(changes(result)).toEqual({});
  expect(store.calls).toEqual([{ verb: "list" }]);
});
