import { describe, expect, test } from "vitest";
import { fault, named, ownerRef, uniqueName, useCluster, waitFor } from "../../support/index.ts";
import { backUp, orphaned, ownerUids, restored, serviceOf, sweepAway, uidOf } from "./fixtures.ts";

const cluster = useCluster({ controllerManager: true });

const made = (object) =>
  waitFor(`the ${object.kind}`, async () => (await cluster.exists(object)) && cluster.get(object));
const swept = (objects) => sweepAway(cluster, `-n ${objects[0].metadata.namespace}`, objects);
const PULL = { imagePullSecrets: [{ name: "registry" }] };

describe("what Kubernetes makes in every namespace", () => {
  async function sweptNamespace() {
    const name = await cluster.namespace(uniqueName("preview"), orphaned());
    const account = await made(named("v1", "ServiceAccount", "default", name));
    const authority = await made(named("v1", "ConfigMap", "kube-root-ca.crt", name));
    await cluster.patch(account, {
      ...PULL,
      automountServiceAccountToken: false,
      metadata: { annotations: { role: "shop" } },
    });
    await cluster.patch(authority, { metadata: { labels: { mirror: "yes" } } });
    const args = "--kinds Namespace --allow-kinds Namespace";
    return { account, authority, run: await sweepAway(cluster, args, [named("v1", "Namespace", name)]) };
  }

  async function remadeAccount(fields = PULL) {
    const account = await made(named("v1", "ServiceAccount", "default", await cluster.namespace()));
    await cluster.patch(account, fields);
    const run = await backUp(cluster, [account]);
    await cluster.delete(account);
    await made(account);
    return { account, run };
  }

  test("gets back what the saved one had", async () => {
    const { account, authority, run } = await sweptNamespace();
    const proxy = await cluster.proxy();
    proxy.on(
      "POST /serviceaccounts",
      fault.before(() => made(account)),
    );
    proxy.on(
      "POST /configmaps",
      fault.before(() => made(authority)),
    );

    const outcomes = await restored(proxy, run);

    expect(outcomes["ServiceAccount/default"]).toMatch(/^restored: .*imagePullSecrets/);
    expect(await cluster.get(account)).toMatchObject({
      ...PULL,
      automountServiceAccountToken: false,
      metadata: { annotations: { role: "shop" } },
    });
    expect(await cluster.get(authority)).toMatchObject({
      data: authority.data,
      metadata: { labels: { mirror: "yes" } },
    });
  });

  test("keeps the pull Secret that a controller gives a new namespace's account", async () => {
    const { account, run } = await sweptNamespace();
    const proxy = await cluster.proxy();
    const inject = async () =>
      cluster.patch(await made(account), { imagePullSecrets: [{ name: "injected" }] });
    proxy.on("GET /serviceaccounts/default", fault.before(inject), { times: 1 });

    await restored(proxy, run);

    expect((await cluster.get(account)).imagePullSecrets).toEqual([
      { name: "injected" },
      { name: "registry" },
    ]);
  });

  test("is left as someone has set it since, and the restore fails", async () => {
    const { account, run } = await remadeAccount();
    const proxy = await cluster.proxy();
    let theirs;
    const edit = async () =>
      (theirs = await cluster.patch(account, { imagePullSecrets: [{ name: "theirs" }] }));
    proxy.on("PATCH", fault.before(edit), { times: 1 });

    expect((await restored(proxy, run, 1))["ServiceAccount/default"]).toMatch(/^failed: .*imagePullSecrets/);

    expect(await cluster.get(account)).toEqual(theirs);
  });

  test("gets nothing in a Namespace that someone else has made under the same name", async () => {
    const { account, authority, run } = await sweptNamespace();
    await cluster.namespace(account.metadata.namespace);
    const theirs = [await made(account), await made(authority)];

    for (const args of [`${run} --dry-run`, run, `${run} sa/default`]) {
      expect((await restored(cluster, args, 1))["ServiceAccount/default"]).toMatch(
        /^failed: another Namespace .*Copy what it needs from the backup/,
      );
    }

    expect([await cluster.get(account), await cluster.get(authority)]).toEqual(theirs);
  });

  test("is filled in a Namespace that an earlier run restored", async () => {
    const { account, authority, run } = await sweptNamespace();
    await restored(cluster, `${run} configmap/${authority.metadata.name}`);
    await made(account);

    await restored(cluster, run);

    expect(await cluster.get(account)).toMatchObject(PULL);
  });

  test("is filled once, and not by a dry run", async () => {
    const { account, run } = await remadeAccount();
    expect((await restored(cluster, `${run} --dry-run`))["ServiceAccount/default"]).toMatch(/^restored/);
    expect(await cluster.get(account)).not.toHaveProperty("imagePullSecrets");
    await restored(cluster, run);
    expect(await cluster.get(account)).toMatchObject(PULL);
    const emptied = await cluster.patch(account, { imagePullSecrets: null });

    await restored(cluster, run);

    expect(await cluster.get(account)).toEqual(emptied);
  });

  test("fails the restore if it may not be patched, unless it lacks nothing", async () => {
    const proxy = await cluster.proxy();
    proxy.on("PATCH", fault.answer(403));
    expect(await restored(proxy, (await remadeAccount()).run, 1)).toEqual({
      "ServiceAccount/default": expect.stringContaining("imagePullSecrets could not be put back"),
    });
    expect(await restored(proxy, (await remadeAccount({})).run)).toEqual({
      "ServiceAccount/default": "exists: Kubernetes has made it again",
    });
  });
});

describe("a Service", () => {
  const slicesIn = (namespace) => cluster.list("discovery.k8s.io/v1", "EndpointSlice", { namespace });
  const someSlices = (namespace) =>
    waitFor("an EndpointSlice", async () => {
      const slices = await slicesIn(namespace);
      return slices.length > 0 && slices;
    });

  test("with no selector gets its Endpoints back, and one mirrored slice", async () => {
    const namespace = await cluster.namespace();
    const service = await cluster.create(serviceOf({ namespace, name: "db", ...orphaned() }));
    const subsets = [{ addresses: [{ ip: "192.0.2.7" }], ports: [{ port: 5432, protocol: "TCP" }] }];
    const endpoints = await cluster.create({ ...named("v1", "Endpoints", "db", namespace), subsets });
    const doomed = [service, endpoints, ...(await someSlices(namespace))];
    const run = await swept(doomed);

    await restored(cluster, `${run} service/db`);

    expect((await cluster.get(endpoints)).subsets).toEqual(subsets);
    expect(await someSlices(namespace)).toMatchObject([
      {
        endpoints: [{ addresses: ["192.0.2.7"] }],
        metadata: { ownerReferences: [{ uid: await uidOf(cluster, endpoints) }] },
      },
    ]);
  });

  test("with a selector leaves its Endpoints to Kubernetes", async () => {
    const namespace = await cluster.namespace();
    const service = await cluster.create(
      serviceOf({ namespace, name: "web", ...orphaned() }, { selector: { app: "web" } }),
    );
    const endpoints = await made(named("v1", "Endpoints", "web", namespace));
    const run = await swept([service, endpoints, ...(await someSlices(namespace))]);

    expect((await restored(cluster, run))["Endpoints/web"]).toBe("skipped: Kubernetes makes a new one");

    await made(endpoints);
    expect(await someSlices(namespace)).toHaveLength(1);
  });
});

test("an account's token comes back with it, and signs in as the new account", async () => {
  const namespace = await cluster.namespace();
  const account = await cluster.create({
    apiVersion: "v1",
    kind: "ServiceAccount",
    metadata: { namespace, name: "robot", ...orphaned() },
  });
  const secret = await cluster.create({
    ...named("v1", "Secret", "token"),
    metadata: { namespace, name: "token", annotations: { "kubernetes.io/service-account.name": "robot" } },
    type: "kubernetes.io/service-account-token",
  });
  const token = async () =>
    atob(await waitFor("a token", async () => (await cluster.get(secret)).data?.token));
  const userOf = async (token) =>
    (await cluster.call("POST", "/apis/authentication.k8s.io/v1/tokenreviews", { spec: { token } })).status
      .user;
  await token();
  const run = await swept([account, secret]);
  expect((await restored(cluster, `${run} secret/token`, 1))["Secret/token"]).toMatch(
    /^failed: .*robot is gone/,
  );

  expect((await restored(cluster, `${run} sa/robot`))["Secret/token"]).toMatch(/^restored: .*new token/);

  const issued = await token();
  expect(await waitFor("the token to work", async () => (await userOf(issued))?.uid)).toBe(
    await uidOf(cluster, account),
  );
});

describe("a descendant that a second owner kept alive", () => {
  async function survivor() {
    const namespace = await cluster.namespace();
    const first = await cluster.configMap(namespace, "first", orphaned());
    const second = await cluster.configMap(namespace, "second");
    const child = await cluster.secret(namespace, "child", {
      ownerReferences: [ownerRef(first), ownerRef(second)],
    });
    const run = await sweepAway(cluster, `-n ${namespace}`, [first]);
    await waitFor("the collector", async () => (await ownerUids(cluster, child)).length === 1);
    return { first, second, child, run };
  }

  test("gets its restored owner back", async () => {
    const { first, second, child, run } = await survivor();

    expect((await restored(cluster, run))["Secret/child"]).toBe("linked: it was never deleted");

    expect(await ownerUids(cluster, child)).toEqual([second.metadata.uid, await uidOf(cluster, first)]);
    expect((await cluster.get(child)).metadata.managedFields.map(({ manager }) => manager)).not.toContain(
      "kgc",
    );
  });

  test("gets no owner if someone has set it free", async () => {
    const { child, run } = await survivor();
    const free = await cluster.patch(child, { metadata: { ownerReferences: null } });
    await restored(cluster, run);
    expect(await cluster.get(child)).toEqual(free);
  });

  test("doesn't fail a restore that may not patch it", async () => {
    const { run } = await survivor();
    const proxy = await cluster.proxy();
    proxy.on("PATCH /secrets/child", fault.answer(403));
    expect((await restored(proxy, run))["Secret/child"]).toMatch(/^exists: .*could not be linked/);
  });
});
