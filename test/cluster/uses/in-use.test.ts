import { beforeAll, describe, expect, test } from "vitest";
import { fault, named, uniqueName, useCluster, waitFor } from "../../support/index.ts";
import {
  DELETED,
  DRY_RUN,
  held,
  ownedBy,
  PLANNED,
  READ,
  REPORTED,
  SKIPPED,
  SWEEP,
  verdicts,
} from "../sweep/fixtures.ts";
import { claiming, leaked, mounting, stage } from "./stage.ts";

const cluster = useCluster({ controllerManager: true });
const IN_USE = held("in-use");
let gateways;
beforeAll(async () => {
  gateways = await cluster.crd("gateway.networking.k8s.io/v1", "Gateway");
});

const usersOf = (finding) => finding.usedBy?.map(({ kind, name, field }) => `${kind} ${name} ${field}`);

describe("an orphan that is in use", () => {
  test("is held, and its finding names each user and field", async () => {
    const { secret, pod, service, make, sweep, expectLeft } = await stage(cluster);
    for (const name of ["mounted", "pull", "served", "unused"]) await secret(name, leaked());
    await service("web");
    await pod("web", mounting("mounted"));
    await make("v1", "ServiceAccount", "robot", {}, { imagePullSecrets: [{ name: "pull" }] });
    const spec = {
      tls: [{ secretName: "served" }],
      defaultBackend: { service: { name: "web", port: { number: 80 } } },
    };
    await make("networking.k8s.io/v1", "Ingress", "front", {}, { spec });

    const result = await sweep();

    expect(verdicts(result)).toEqual({ mounted: IN_USE, pull: IN_USE, served: IN_USE, unused: DELETED });
    expect(result.report.findings.map(usersOf)).toEqual([
      ["Pod web spec.volumes[*].secret.secretName"],
      ["ServiceAccount robot imagePullSecrets[*].name"],
      ["Ingress front spec.tls[*].secretName"],
      undefined,
    ]);
    expect(result.finding("mounted")?.remedy).toBe("--allow-in-use");
    await expectLeft("Secret", ["mounted", "pull", "served"]);
  });

  test("holds what would take it along", async () => {
    const { secret, configMap, pod, sweep } = await stage(cluster);
    await secret("child", ownedBy(await configMap("parent", leaked())));
    await pod("web", mounting("child"));

    const result = await sweep();

    expect(verdicts(result)).toEqual({ parent: IN_USE });
    expect(result.finding("parent")?.usedBy).toMatchObject([
      { name: "web", uses: { kind: "Secret", name: "child" } },
    ]);
  });

  test.each([
    ["the flag", "--allow-in-use", {}, {}],
    ["the config", "", { allowInUse: true }, {}],
    ["its rule", "", {}, { allowInUse: true }],
  ])("goes where %s allows it, and still shows its user", async (_, flags, keys, ruleKeys) => {
    const { secret, pod, sweep } = await stage(cluster);
    const label = uniqueName("of");
    await secret("tls", { labels: { [label]: "gone" } });
    await pod("web", mounting("tls"));
    const rule = {
      id: "mine",
      action: "delete",
      dependents: { kinds: "Secret" },
      owner: { kind: "ConfigMap", name: { label } },
    };

    const result = await sweep(flags, { ...keys, rules: [{ ...rule, ...ruleKeys }] });

    expect(verdicts(result)).toEqual({ tls: DELETED });
    expect(result.finding("tls")?.usedBy).toMatchObject([{ name: "web" }]);
  });

  test("shows its user in explain and graph, as a healthy object does", async () => {
    const { namespace, secret, pod } = await stage(cluster);
    await secret("tls", leaked());
    await secret("healthy");
    await pod("web", { ...mounting("tls"), imagePullSecrets: [{ name: "healthy" }] });
    const view = async (command) =>
      JSON.parse((await cluster.kgc(`${command} -n ${namespace} --min-age 0 -o json`)).stdout);

    expect(usersOf(await view("explain secret/tls"))).toEqual(["Pod web spec.volumes[*].secret.secretName"]);
    expect(usersOf(await view("explain secret/healthy"))).toEqual(["Pod web spec.imagePullSecrets[*].name"]);
    const { nodes, uses } = await view("graph");
    const nameOf = (id) => nodes.find((node) => node.id === id).name;
    expect(uses.map(({ user, used }) => [nameOf(user), nameOf(used)])).toEqual([["web", "tls"]]);
  });
});

test("a finished Job uses nothing, and a finished Pod only its claims", async () => {
  const { secret, claim, pod, make, template, sweep } = await stage(cluster);
  for (const name of ["of-pod", "of-job", "of-live-job"]) await secret(name, leaked());
  await claim("data", leaked());
  const done = await pod("done", { ...claiming("data"), imagePullSecrets: [{ name: "of-pod" }] });
  await cluster.patch(done, { status: { phase: "Succeeded" } }, "status");
  const job = (name, more) =>
    make(
      "batch/v1",
      "Job",
      name,
      {},
      { spec: { template: template(name, { ...mounting(`of-${name}`), restartPolicy: "Never" }), ...more } },
    );
  const finished = await job("job", { completions: 0 });
  await job("live-job", { suspend: true });
  await waitFor("the Job to end", async () => (await cluster.get(finished)).status.completionTime);

  expect(verdicts(await sweep("--allow-kinds pvc"))).toEqual({
    data: IN_USE,
    "of-pod": DELETED,
    "of-job": DELETED,
    "of-live-job": IN_USE,
  });
});

test("a StatefulSet uses its claims above its replicas too, and no other set's", async () => {
  const { claim, make, template, dryRun } = await stage(cluster);
  const { spec } = await claim("data-db-7", leaked());
  await claim("data-db-old-0", leaked());
  await make(
    "apps/v1",
    "StatefulSet",
    "db",
    {},
    {
      spec: {
        replicas: 0,
        selector: { matchLabels: { app: "db" } },
        template: template("db", {}),
        volumeClaimTemplates: [{ metadata: { name: "data" }, spec }],
      },
    },
  );

  expect(verdicts(await dryRun("--allow-kinds pvc"))).toEqual({
    "data-db-7": IN_USE,
    "data-db-old-0": PLANNED,
  });
});

test("a user may be cluster-scoped or in another namespace, and means only the namespace that it names", async () => {
  const [here, there] = [await stage(cluster), await stage(cluster)];
  for (const each of [here, there]) {
    await each.secret("cert", leaked());
    await each.secret("csi", leaked());
    await each.service("hook", leaked());
  }
  const { namespace } = here;
  await gateways.create(
    { namespace: there.namespace, name: "edge" },
    { spec: { listeners: [{ tls: { certificateRefs: [{ name: "cert", namespace }] } }] } },
  );
  await cluster.create({
    ...named("storage.k8s.io/v1", "StorageClass", uniqueName("fast")),
    provisioner: "disks.example.com",
    parameters: {
      "csi.storage.k8s.io/provisioner-secret-name": "csi",
      "csi.storage.k8s.io/provisioner-secret-namespace": namespace,
    },
  });
  await cluster.create({
    ...named("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", uniqueName("hook")),
    webhooks: [
      {
        name: "hook.example.com",
        admissionReviewVersions: ["v1"],
        sideEffects: "None",
        clientConfig: { service: { namespace, name: "hook" } },
      },
    ],
  });

  expect(verdicts(await here.dryRun())).toEqual({ cert: IN_USE, csi: IN_USE, hook: IN_USE });
  expect(verdicts(await there.dryRun())).toEqual({ cert: PLANNED, csi: PLANNED, hook: PLANNED });
});

describe("a user that is an orphan too", () => {
  test("goes first, with its real Pods, and its Secret in the same run", async () => {
    const { namespace, secret, running, podsOf, dryRun } = await stage(cluster);
    await secret("a-tls", leaked());
    await running("web", mounting("a-tls"), leaked());
    const proxy = await cluster.proxy();

    expect(verdicts(await dryRun())).toEqual({ web: PLANNED, "a-tls": PLANNED });
    expect(verdicts(await proxy.kgc(`${SWEEP} -n ${namespace}`))).toEqual({ web: DELETED, "a-tls": DELETED });
    expect(
      proxy.requests.filter(({ method }) => method === "DELETE").map(({ path }) => path.split("/").at(-1)),
    ).toEqual(["web", "a-tls"]);
    await waitFor("its Pods to go", async () => (await podsOf("web")).length === 0);
  });

  test.each([SWEEP, "sweep --dry-run=server --min-age 0 -o json"])(
    "keeps the Secret if its own DELETE is denied: %s",
    async (command) => {
      const { namespace, secret, running, expectLeft } = await stage(cluster);
      await secret("tls", leaked());
      await running("web", mounting("tls"), leaked());
      const proxy = await cluster.proxy();
      proxy.on("DELETE /deployments/web", fault.answer(403));

      const result = await proxy.kgc(`${command} -n ${namespace}`);

      expect(verdicts(result)).toEqual({ web: "delete owner-absent blocked", tls: SKIPPED });
      expect(result.finding("tls")?.usedBy).toContainEqual(
        expect.objectContaining({ kind: "Deployment", name: "web" }),
      );
      await expectLeft("Secret", ["tls"]);
    },
  );

  test("keeps the Secret while a finalizer holds it", async () => {
    const { secret, pod, sweep, dryRun } = await stage(cluster);
    await secret("tls", leaked());
    await pod("web", mounting("tls"), { ...leaked(), finalizers: ["example.com/drain"] });

    expect(verdicts(await dryRun())).toEqual({ web: PLANNED, tls: IN_USE });
    expect(verdicts(await sweep())).toEqual({ web: "delete owner-absent terminating", tls: IN_USE });
  });

  test("counts as gone while it only waits for its kubelet", async () => {
    const { secret, pod, sweep } = await stage(cluster);
    await secret("tls", leaked());
    const node = await cluster.create(named("v1", "Node", uniqueName("node")));
    await pod("web", { ...mounting("tls"), nodeName: node.metadata.name }, leaked());

    expect(verdicts(await sweep("--kinds pods,secrets"))).toEqual({
      web: "delete owner-absent terminating",
      tls: DELETED,
    });
  });

  test("keeps the Secret where the scope leaves it out", async () => {
    const { secret, pod, sweep } = await stage(cluster);
    await secret("tls", leaked());
    await pod("web", mounting("tls"), leaked());

    expect(verdicts(await sweep("--kinds secrets"))).toEqual({ tls: IN_USE });
  });

  test("starts its grace period together with the Secret, and is reported together with it", async () => {
    const { secret, pod, sweep } = await stage(cluster);
    const label = uniqueName("of");
    await secret("tls", { labels: { [label]: "gone" } });
    await pod("web", mounting("tls"), { labels: { [label]: "gone" } });
    const config = {
      rules: [
        {
          id: "mine",
          dependents: { kinds: ["Secret", "Pod"] },
          owner: { kind: "ConfigMap", name: { label } },
        },
      ],
    };

    expect(verdicts(await sweep("", config))).toEqual({ web: REPORTED, tls: REPORTED });
    const { report } = await sweep("--enforce mine --grace 1h", config);
    expect(report.changes.map(({ action, outcome }) => `${action} ${outcome}`)).toEqual([
      "mark done",
      "mark done",
    ]);
  });
});

/** The scan lists only their metadata, so the first of these is the plan's search for users. */
const wholePodsIn =
  (namespace: string) =>
  ({ path, accept }) =>
    path.endsWith(`/namespaces/${namespace}/pods`) && !accept.includes("PartialObjectMetadata");

describe("after the scan", () => {
  test("a Pod that takes up the Secret saves it", async () => {
    const { namespace, secret, pod, expectLeft } = await stage(cluster);
    await secret("tls", leaked());
    await pod("other", {});
    const proxy = await cluster.proxy();
    proxy.on(
      wholePodsIn(namespace),
      fault.after(() => pod("late", mounting("tls"))),
      { times: 1 },
    );

    const result = await proxy.kgc(`${SWEEP} -n ${namespace}`);

    expect(verdicts(result)).toEqual({ tls: SKIPPED });
    expect(result.finding("tls")?.outcomeMessage).toContain(`Pod ${namespace}/late uses it`);
    await expectLeft("Secret", ["tls"]);
  });

  test("a Pod that leaves its orphaned owner saves the Secret", async () => {
    const { namespace, secret, configMap, pod } = await stage(cluster);
    await secret("tls", leaked());
    const web = await pod("web", mounting("tls"), ownedBy(await configMap("parent", leaked())));
    const proxy = await cluster.proxy();
    proxy.on(
      wholePodsIn(namespace),
      fault.after(() => cluster.patch(web, { metadata: { ownerReferences: null } })),
      { times: 1 },
    );

    expect(verdicts(await proxy.kgc(`${SWEEP} -n ${namespace}`))).toEqual({ parent: DELETED, tls: SKIPPED });
  });
});

describe("users that can't be listed", () => {
  test("hold the orphans that they could use if their listing fails", async () => {
    const { namespace, secret, pod, make } = await stage(cluster);
    await secret("tls", leaked());
    await make("coordination.k8s.io/v1", "Lease", "lock", leaked());
    await pod("web", {});
    const proxy = await cluster.proxy();
    proxy.on(wholePodsIn(namespace), fault.answer(500));

    const result = await proxy.kgc(`${SWEEP} -n ${namespace}`);

    expect(verdicts(result)).toEqual({ tls: held("cascade-unreadable"), lock: DELETED });
    expect(result.finding("tls")?.remedy).toContain("--exclude-kinds pods");
    expect(result.report.complete).toBe(false);
  });

  test("are a warning if they are withheld, but hold a claim", async () => {
    const { secret, claim, sweep } = await stage(cluster);
    await secret("tls", leaked());
    await claim("data", leaked());

    const result = await sweep("--exclude-kinds pods --allow-kinds pvc");

    expect(verdicts(result)).toEqual({ tls: DELETED, data: held("cascade-unreadable") });
    expect(result.finding("data")?.remedy).toBe("take pods out of --exclude-kinds");
    expect(result.report.warnings).toContainEqual(expect.stringContaining("Not checked for use: pods."));
    expect(result.report.complete).toBe(true);
  });

  test("are still seen in the one namespace of a role", async () => {
    const { namespace, secret } = await stage(cluster);
    await secret("cert", leaked());
    await gateways.create(
      { namespace, name: "edge" },
      { spec: { listeners: [{ tls: { certificateRefs: [{ name: "cert" }] } }] } },
    );
    const { kubeconfig } = await cluster.user([
      { apiGroups: ["*"], resources: ["*"], verbs: READ, namespace },
      { apiGroups: ["apps"], resources: ["deployments"], verbs: READ },
    ]);

    expect(verdicts(await cluster.kgc(`${DRY_RUN} -n ${namespace}`, { kubeconfig }))).toEqual({
      cert: IN_USE,
    });
  });

  test("are still seen in another swept namespace that has a role", async () => {
    const [shop, infra] = [await stage(cluster), await stage(cluster)];
    for (const name of ["cert", "unused"]) await shop.secret(name, leaked());
    const certificateRefs = [{ name: "cert", namespace: shop.namespace }];
    await gateways.create(
      { namespace: infra.namespace, name: "edge" },
      { spec: { listeners: [{ tls: { certificateRefs } }] } },
    );
    const { kubeconfig } = await cluster.user([
      ...[shop, infra].map(({ namespace }) => ({
        apiGroups: ["*"],
        resources: ["*"],
        verbs: READ,
        namespace,
      })),
      { apiGroups: ["apps"], resources: ["deployments"], verbs: READ },
    ]);

    const run = await cluster.kgc(`${DRY_RUN} -n ${shop.namespace} -n ${infra.namespace}`, { kubeconfig });

    expect(verdicts(run)).toEqual({ cert: IN_USE, unused: PLANNED });
  });
});

test("users are read only where there is an orphan that they could use, once for all of them", async () => {
  const [messy, clean] = [await stage(cluster), await stage(cluster)];
  for (const each of [messy, clean]) await each.pod("web", {});
  for (const name of ["a", "b", "c"]) await messy.configMap(name, leaked());
  await clean.make("coordination.k8s.io/v1", "Lease", "lock", leaked());
  const proxy = await cluster.proxy();

  await proxy.kgc(`${DRY_RUN} -n ${messy.namespace} -n ${clean.namespace}`);

  const whole = proxy.requests.filter(
    ({ path, accept }) => path.endsWith("/pods") && !accept.includes("PartialObjectMetadata"),
  );
  expect(whole.map(({ path }) => path)).toEqual([`/api/v1/namespaces/${messy.namespace}/pods`]);
});
