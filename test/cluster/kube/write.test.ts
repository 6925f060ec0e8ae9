import { json } from "node:stream/consumers";
import { describe, expect, test } from "vitest";
import { splitApiVersion } from "../../../src/model/kind.ts";
import { fault, named, useCluster, waitFor } from "../../support/index.ts";
import { kindOf, open, SECRET, serveTls } from "../../unit/kube/fixtures.ts";
import { permitFor } from "../../support/permits.ts";

// One write at a time, so that a test can be throttled. The admin is exempt.
const cluster = useCluster({
  apiServerFlags: ["--enable-priority-and-fairness=false", "--max-mutating-requests-inflight=1"],
});

const writerOf = async ({ kubeconfig } = cluster, mode = "real") => (await open({ kubeconfig })).writer(mode);
const dryRun = () => writerOf(cluster, "server-dry-run");
const configMap = (name, metadata = {}) => cluster.configMap("default", name, metadata);

function at({ apiVersion, kind, metadata }) {
  const { name, namespace, uid, resourceVersion } = metadata;
  const namespaced = namespace !== undefined;
  return {
    kind: kindOf(splitApiVersion(apiVersion).group, kind, { namespaced }),
    name,
    namespace,
    uid,
    resourceVersion,
  };
}

/** Judges each DELETE of a ConfigMap whose `webhook` label is `name`. */
async function webhook(name, verdict) {
  const { server, ca } = await serveTls(async (incoming, outgoing) => {
    const { request, ...review } = await json(incoming);
    const response = { uid: request.uid, ...(await verdict()) };
    outgoing.setHeader("content-type", "application/json").end(JSON.stringify({ ...review, response }));
  });
  const hook = {
    name: `${name}.example.com`,
    admissionReviewVersions: ["v1"],
    sideEffects: "None",
    timeoutSeconds: 30,
    clientConfig: { url: server, caBundle: btoa(ca) },
    objectSelector: { matchLabels: { webhook: name } },
    rules: [{ apiGroups: [""], apiVersions: ["v1"], resources: ["configmaps"], operations: ["DELETE"] }],
  };
  const configuration = named("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", name);
  await cluster.create({ ...configuration, webhooks: [hook] });
}

describe("a DELETE", () => {
  const spec = { containers: [{ name: "c", image: "none" }], restartPolicy: "Never" };

  test("deletes, and then finds the object gone", async () => {
    const [writer, object] = [await writerOf(), await configMap("plain")];
    expect(await writer.delete(permitFor(at(object)))).toEqual({ status: "deleted" });
    expect(await cluster.exists(object)).toBe(false);
    expect(await writer.delete(permitFor(at(object)))).toEqual({ status: "gone" });
  });

  test.each([
    [
      "a Job, which by default would wait to orphan its Pods",
      named("batch/v1", "Job", "j", "default"),
      { template: { spec } },
    ],
    ["a Pod on no Node", named("v1", "Pod", "p", "default"), spec],
    ["a Service", named("v1", "Service", "s", "default"), { ports: [{ port: 80 }] }],
    ["a ServiceAccount", named("v1", "ServiceAccount", "a", "default"), undefined],
  ])("removes at once %s", async (_name, bare, spec) => {
    const object = await cluster.create({ ...bare, spec });
    expect(await (await writerOf()).delete(permitFor(at(object)))).toEqual({ status: "deleted" });
    expect(await cluster.exists(object)).toBe(false);
  });

  test("spares an object that changed since it was judged", async () => {
    const object = await configMap("changed");
    await cluster.patch(object, { metadata: { labels: { adopted: "yes" } } });
    for (const writer of [await writerOf(), await dryRun()]) {
      expect(await writer.delete(permitFor(at(object)))).toMatchObject({ status: "conflict" });
    }
    expect(await cluster.exists(object)).toBe(true);
  });

  test("spares another object of that name, by its UID alone", async () => {
    const object = await configMap("recreated");
    const result = await (await writerOf()).delete(permitFor({ ...at(object), uid: "another" }));
    expect(result).toMatchObject({ status: "conflict", message: expect.stringContaining("UID") });
    expect(await cluster.exists(object)).toBe(true);
  });

  test("tells when finalizers, a grace period or a Namespace's contents hold the object", async () => {
    const writer = await writerOf();
    const finalizers = ["example.com/hold"];
    const held = await configMap("held", { finalizers });
    const pod = await cluster.create({
      ...named("v1", "Pod", "running", "default"),
      spec: { ...spec, nodeName: "n" },
    });
    const namespace = await cluster.create(named("v1", "Namespace", "doomed"));
    expect(await writer.delete(permitFor(at(held)))).toEqual({ status: "terminating", finalizers });
    for (const object of [pod, namespace]) {
      expect(await writer.delete(permitFor(at(object)))).toEqual({ status: "terminating", finalizers: [] });
    }
    expect((await cluster.get(held)).metadata.finalizers).toEqual(finalizers);
  });

  test("as a server dry run changes nothing", async () => {
    const crd = await cluster.crd("dry.example.com/v1", "Widget");
    const objects = [
      await configMap("dry"),
      await configMap("dry-held", { finalizers: ["example.com/hold"] }),
      await cluster.create(named("v1", "Namespace", "dry")),
      await crd.create({ namespace: "default", name: "w" }),
      await cluster.get(crd.definition),
    ];
    const statuses = [];
    for (const object of objects) {
      statuses.push((await (await dryRun()).delete(permitFor(at(object)))).status);
      expect(await cluster.get(object)).toEqual(object);
    }
    expect(statuses).toEqual(["deleted", "terminating", "terminating", "deleted", "terminating"]);
  });

  test("whose reply is lost is not sent again", async () => {
    const [proxy, object] = [await cluster.proxy(), await configMap("lost")];
    proxy.on("DELETE", fault.loseReply());
    expect(await (await writerOf(proxy)).delete(permitFor(at(object)))).toMatchObject({ status: "retry" });
    expect(await cluster.exists(object)).toBe(false);
    expect(proxy.writes()).toHaveLength(1);
  });

  test("is blocked by RBAC, as a dry run too", async () => {
    const [user, object] = [await cluster.user([]), await configMap("forbidden")];
    for (const mode of ["real", "server-dry-run"]) {
      const result = await (await writerOf(user, mode)).delete(permitFor(at(object)));
      expect(result).toMatchObject({ status: "blocked", message: expect.stringContaining("cannot delete") });
    }
  });

  test("is blocked by a webhook, whichever code it chooses", async () => {
    let code = 400;
    await webhook("guarded", () => ({ allowed: false, status: { code, message: "not today" } }));
    const object = await configMap("guarded", { labels: { webhook: "guarded" } });
    const [probe, writer] = [await dryRun(), await writerOf()];
    await waitFor(
      "the webhook",
      async () => (await probe.delete(permitFor(at(object)))).status !== "deleted",
    );
    for (code of [400, 404, 409, 500]) {
      const result = await writer.delete(permitFor(at(object)));
      expect(result).toMatchObject({ status: "blocked", message: expect.stringContaining("not today") });
    }
  });

  test("that the server throttles asks for a new proof after its Retry-After", async () => {
    const user = await cluster.user([{ resources: ["configmaps"], verbs: ["delete"] }]);
    const [writer, probe] = [await writerOf(user), await writerOf(user, "server-dry-run")];
    const [slow, object] = [
      await configMap("slow", { labels: { webhook: "slow" } }),
      await configMap("throttled"),
    ];
    let meanwhile;
    await webhook("slow", async () => {
      meanwhile = await writer.delete(permitFor(at(object)));
      return { allowed: true };
    });
    await waitFor("the webhook", async () => (await probe.delete(permitFor(at(slow)))) && meanwhile);
    expect(meanwhile).toEqual({
      status: "retry",
      message: "429 TooManyRequests",
      afterMs: 1000,
      hadNoEffect: true,
    });
    expect(await cluster.exists(object)).toBe(true);
  });

  test.each(["orphan", "foregroundDeletion"])(
    "is blocked, and not taken for a change, by %s as the only finalizer",
    async (finalizer) => {
      const object = await configMap(finalizer.toLowerCase(), { finalizers: [finalizer] });
      const result = await (await writerOf()).delete(permitFor(at(object)));
      expect(result).toMatchObject({ status: "blocked", message: expect.stringContaining(finalizer) });
      expect(await cluster.get(object)).toEqual(object);
    },
  );

  test("strips the orphan finalizer from among others, which is why such objects are left alone", async () => {
    const object = await configMap("orphaning", { finalizers: ["orphan", "a/a"] });
    expect(await (await writerOf()).delete(permitFor(at(object)))).toEqual({
      status: "terminating",
      finalizers: ["a/a"],
    });
  });

  test("is blocked by an admission policy", async (context) => {
    context.skip(parseInt((await cluster.call("GET", "/version")).minor) < 30);
    const policy = (kind, spec) =>
      cluster.create({ ...named("admissionregistration.k8s.io/v1", kind, "deny"), spec });
    const rule = { apiGroups: [""], apiVersions: ["v1"], resources: ["secrets"], operations: ["DELETE"] };
    const validations = [{ expression: "false" }];
    await policy("ValidatingAdmissionPolicy", { matchConstraints: { resourceRules: [rule] }, validations });
    await policy("ValidatingAdmissionPolicyBinding", { policyName: "deny", validationActions: ["Deny"] });
    const [probe, secret] = [await dryRun(), await cluster.secret("default", "policed")];
    await waitFor("the policy", async () => (await probe.delete(permitFor(at(secret)))).status !== "deleted");
    expect(await (await writerOf()).delete(permitFor(at(secret)))).toMatchObject({ status: "blocked" });
  });
});

describe("a JSON patch", () => {
  const release = (finalizer) => [
    { op: "test", path: "/metadata/finalizers/0", value: finalizer },
    { op: "remove", path: "/metadata/finalizers/0" },
  ];

  test("applies only while its test holds, and not in a dry run", async () => {
    const [writer, object] = [await writerOf(), await configMap("patched", { finalizers: ["a/a", "b/b"] })];
    expect(await (await dryRun()).patch(at(object), release("a/a"))).toEqual({ status: "patched" });
    expect(await writer.patch(at(object), release("a/a"))).toEqual({ status: "patched" });
    expect(await writer.patch(at(object), release("a/a"))).toMatchObject({ status: "conflict" });
    expect((await cluster.get(object)).metadata.finalizers).toEqual(["b/b"]);
  });

  test("whose reply is lost doesn't take another's finalizer when it is sent again", async () => {
    const [proxy, object] = [await cluster.proxy(), await configMap("twice", { finalizers: ["a/a", "b/b"] })];
    proxy.on("PATCH", fault.loseReply(), { times: 1 });
    await (await writerOf(proxy)).patch(at(object), release("a/a"));
    expect(proxy.writes()).toHaveLength(2);
    expect((await cluster.get(object)).metadata.finalizers).toEqual(["b/b"]);
  });

  test("releases a terminating object, which is then gone", async () => {
    const [writer, object] = [await writerOf(), await configMap("released", { finalizers: ["a/a"] })];
    await cluster.delete(object);
    expect(await writer.patch(at(object), release("a/a"))).toEqual({ status: "patched" });
    expect(await writer.patch(at(object), release("a/a"))).toEqual({ status: "gone" });
  });

  test("that the server finds invalid fails, and quotes none of the object", async () => {
    const object = await cluster.configMap("default", "invalid", {}, { password: SECRET });
    for (const value of [7, { "no key": "" }]) {
      const result = await (
        await writerOf()
      ).patch(at(object), [{ op: "add", path: "/metadata/labels", value }]);
      expect(result).toMatchObject({ status: "failed", message: expect.stringMatching(/^422/) });
      expect(result.message).not.toContain(SECRET);
    }
  });
});

describe("creating", () => {
  test("returns the new UID, leaves an object that exists alone, and does nothing in a dry run", async () => {
    const [writer, object] = [
      await writerOf(),
      { ...named("v1", "ConfigMap", "new", "default"), data: { a: "1" } },
    ];
    expect(await (await dryRun()).create(at(object), object)).toMatchObject({ status: "created" });
    const created = await writer.create(at(object), object);
    expect(await writer.create(at(object), { ...object, data: {} })).toEqual({ status: "exists" });
    const metadata = { uid: created.object.metadata.uid };
    expect(await cluster.get(object)).toMatchObject({ metadata, data: { a: "1" } });
  });

  test("outlasts an operator's change of a CRD that was just restored", async () => {
    const writer = await writerOf();
    const crd = await cluster.crd("changing.example.com/v1", "Widget");
    const widget = named(crd.apiVersion, crd.kind, "w", "default");
    const [result] = await Promise.all([writer.create(at(widget), widget), cluster.changeCrdSoon(crd)]);
    expect(result).toMatchObject({ status: "created" });
  });

  test("names the fields that the server refused", async () => {
    const spec = { ports: [{ port: 80 }], clusterIP: "127.77.0.200" };
    await cluster.create({ ...named("v1", "Service", "first", "default"), spec });
    const second = { ...named("v1", "Service", "second", "default"), spec };
    const result = await (await writerOf()).create(at(second), second);
    expect(result).toMatchObject({ status: "invalid", fields: ["spec.clusterIPs"] });
  });
});
