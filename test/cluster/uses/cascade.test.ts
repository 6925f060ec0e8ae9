import { describe, expect, test } from "vitest";
import { fault, tempFile, uniqueName, useCluster, waitFor } from "../../support/index.ts";
import { DELETED, held, KEEP, ownedBy, PLANNED, READ, SKIPPED, SWEEP, verdicts } from "../sweep/fixtures.ts";
import { claiming, leaked, mounting, stage } from "./stage.ts";

const cluster = useCluster({ controllerManager: true });
const PROTECTED = held("cascade-protected");
const CLAIMS = "--allow-kinds pvc";
const hasGone = /^delete owner-absent (deleted|terminating)$/;

async function handWritten({ service, make }, name, metadata = {}) {
  await service(name, leaked());
  const subsets = [{ addresses: [{ ip: "192.0.2.7" }], ports: [{ port: 80 }] }];
  const labels = { "endpointslice.kubernetes.io/skip-mirror": "true" };
  return make("v1", "Endpoints", name, { labels, ...metadata }, { subsets });
}

async function withToken({ make }, name, metadata = {}) {
  await make("v1", "ServiceAccount", name, leaked());
  const annotations = { "kubernetes.io/service-account.name": name };
  return make(
    "v1",
    "Secret",
    `${name}-token`,
    { annotations, ...metadata },
    { type: "kubernetes.io/service-account-token" },
  );
}

describe("a claim", () => {
  test("that a Pod mounts is held, and never starts terminating", async () => {
    const { bound, pod, sweep } = await stage(cluster);
    const { claim } = await bound("data", "Retain", leaked());
    await pod("db", claiming("data"));

    expect(verdicts(await sweep(CLAIMS))).toEqual({ data: held("in-use") });
    expect((await cluster.get(claim)).metadata.deletionTimestamp).toBeUndefined();
  });

  test("is held by a kept volume that it would destroy, and shows an unmarked one as lost data", async () => {
    const { bound, dryRun, sweep } = await stage(cluster);
    await bound("kept", "Delete", leaked(), KEEP);
    await bound("retained", "Retain", leaked(), KEEP);
    const { volumeName } = await bound("doomed", "Delete", leaked());

    const plan = await dryRun(CLAIMS);

    expect(verdicts(plan)).toEqual({ kept: PROTECTED, retained: PLANNED, doomed: PLANNED });
    expect(plan.finding("retained")?.cascade).toBeUndefined();
    expect(plan.finding("doomed")?.cascade).toEqual({
      count: 1,
      kinds: { PersistentVolume: 1 },
      volumes: [volumeName],
    });
    expect(plan.report.summary).toMatchObject({ cascade: 1, volumes: 1 });
    expect(verdicts(await sweep(CLAIMS))).toEqual({
      kept: PROTECTED,
      retained: expect.stringMatching(hasGone),
      doomed: expect.stringMatching(hasGone),
    });
  });

  test("under another orphan, or in a Namespace, holds that for its kept volume", async () => {
    const label = uniqueName("preview");
    const { namespace, bound, configMap, sweep } = await stage(cluster, { labels: { [label]: "gone" } });
    await bound("data", "Delete", ownedBy(await configMap("parent", leaked())), KEEP);
    const rule = {
      id: "previews",
      action: "delete",
      dependents: { kinds: "Namespace" },
      owner: { kind: "Node", name: { label } },
    };

    expect(verdicts(await sweep(CLAIMS))).toEqual({ parent: PROTECTED });
    const result = await cluster.kgc(`${SWEEP} --only previews --allow-kinds ns,pvc`, {
      config: { rules: [rule] },
    });
    expect(verdicts(result)).toEqual({ [namespace]: PROTECTED });
  });

  test("is spared where its kept volume turns to Delete after the scan", async () => {
    const { namespace, bound } = await stage(cluster);
    const { volume } = await bound("data", "Retain", leaked(), KEEP);
    const proxy = await cluster.proxy();
    const flip = () => cluster.patch(volume, { spec: { persistentVolumeReclaimPolicy: "Delete" } });
    proxy.on("GET /persistentvolumes", fault.after(flip), { skip: 1, times: 1 });

    expect(verdicts(await proxy.kgc(`${SWEEP} -n ${namespace} ${CLAIMS}`))).toEqual({ data: SKIPPED });
  });

  test("whose volume the role can't read is held, with what to grant, while all else goes", async () => {
    const { namespace, bound, claim, secret } = await stage(cluster);
    await bound("data", "Delete", leaked());
    await claim("unbound", leaked());
    await secret("tls", leaked());
    // What version 0.1 printed for `kgc rbac -n NAMESPACE --allow-kinds pvc` is within these.
    const { kubeconfig, username } = await cluster.user([
      { apiGroups: ["*"], resources: ["*"], verbs: [...READ, "delete"], namespace },
      { apiGroups: ["apps"], resources: ["deployments"], verbs: READ },
    ]);
    const sweep = () => cluster.kgc(`${SWEEP} -n ${namespace} ${CLAIMS}`, { kubeconfig });

    const result = await sweep();

    expect(verdicts(result)).toEqual({
      data: held("cascade-unreadable"),
      unbound: held("cascade-unreadable"),
      tls: DELETED,
    });
    expect(result.finding("data")?.remedy).toContain("grant get and list on persistentvolumes");
    expect(result.report.gaps).toEqual([]);
    await cluster.grant(username, [{ resources: ["persistentvolumes"], verbs: READ }]);
    expect(verdicts(await sweep())).toEqual({
      data: expect.stringMatching(hasGone),
      unbound: expect.stringMatching(hasGone),
    });
  });

  test("has the read of its volume in the roles that kgc rbac prints", async () => {
    const roles = async (flags) => (await cluster.kgc(`rbac -n default ${flags}`)).stdout;
    expect(await roles(CLAIMS)).toMatch(/- persistentvolumes\n/);
    expect(await roles("")).not.toMatch(/- persistentvolumes\n/);
  });
});

test("a Service's Endpoints and an account's tokens are guarded and counted, and really go", async () => {
  const staged = await stage(cluster);
  const { sweep, pod, gone } = staged;
  const going = [await handWritten(staged, "legacy"), await withToken(staged, "robot")];
  await handWritten(staged, "pinned", KEEP);
  await withToken(staged, "admin", KEEP);
  await withToken(staged, "ci");
  await pod("runner", mounting("ci-token"));

  const result = await sweep();

  expect(verdicts(result)).toEqual({
    legacy: DELETED,
    robot: DELETED,
    pinned: PROTECTED,
    admin: PROTECTED,
    ci: held("in-use"),
  });
  expect(["legacy", "robot"].map((name) => result.finding(name)?.cascade?.kinds)).toEqual([
    { Endpoints: 1 },
    { Secret: 1 },
  ]);
  for (const object of going) await gone(object);
});

describe("a descendant that another rule gives an owner", () => {
  const ruleFor = (label, action = "report") => ({
    id: "claims",
    action,
    dependents: { kinds: "Secret" },
    owner: { kind: "ConfigMap", name: { annotation: label }, namespace: { annotation: `${label}-in` } },
  });
  const owned = (label, { metadata }) => ({
    annotations: { [label]: metadata.name, [`${label}-in`]: metadata.namespace },
  });

  test("holds the deletion while that owner stays, unless the rule is advisory", async () => {
    const { secret, configMap, dryRun } = await stage(cluster);
    const label = uniqueName("of");
    await secret("child", {
      ...ownedBy(await configMap("parent", leaked())),
      ...owned(label, await configMap("live")),
    });

    const result = await dryRun("--allow-in-use", { rules: [ruleFor(label)] });

    expect(verdicts(result)).toEqual({ parent: PROTECTED });
    expect(result.finding("parent")?.message).toMatch(
      /whose owner ConfigMap .*live is present under the rule claims/,
    );
    expect(verdicts(await dryRun("", { rules: [ruleFor(label, "advisory")] }))).toEqual({ parent: PLANNED });
  });

  test("doesn't if that owner goes too, in its cascade or before it", async () => {
    const { secret, configMap, sweep } = await stage(cluster);
    const label = uniqueName("of");
    const parent = await configMap("a-parent", leaked());
    await secret("own", { ...ownedBy(parent), ...owned(label, parent) });
    await secret("shared", { ...ownedBy(parent), ...owned(label, await configMap("other", leaked())) });

    expect(verdicts(await sweep("", { rules: [ruleFor(label)] }))).toEqual({
      "a-parent": DELETED,
      other: DELETED,
    });
  });

  test("doesn't as mere contents: a preview Namespace goes with a live source's mirror, and with what it uses", async () => {
    const label = uniqueName("preview");
    const source = await (await stage(cluster)).secret("wildcard");
    const { namespace, secret, running, self, gone } = await stage(cluster, { labels: { [label]: "gone" } });
    const reflector = "reflector.v1.k8s.emberstack.com";
    await secret("wildcard", {
      annotations: {
        [`${reflector}/reflects`]: `${source.metadata.namespace}/wildcard`,
        [`${reflector}/auto-reflects`]: "True",
      },
    });
    await running("web", mounting("wildcard"));
    const rule = {
      id: "previews",
      action: "delete",
      dependents: { kinds: "Namespace" },
      owner: { kind: "Node", name: { label } },
    };

    const result = await cluster.kgc(`${SWEEP} --only previews --allow-kinds ns`, {
      config: { rules: [rule] },
    });

    expect(verdicts(result)).toEqual({ [namespace]: "delete owner-absent terminating" });
    await gone(self);
  });
});

test("the count is what Kubernetes then removes", async () => {
  const { configMap, secret, sweep, expectLeft } = await stage(cluster);
  const [first, second, live] = [
    await configMap("first", leaked()),
    await configMap("second", leaked()),
    await configMap("live"),
  ];
  await secret("under-survivor", ownedBy(await secret("survivor", ownedBy(first, live))));
  await secret("unresolvable", ownedBy(first, ...leaked().ownerReferences));
  const ring = await secret("ring-a", ownedBy(first));
  await cluster.patch(ring, { metadata: ownedBy(first, await secret("ring-b", ownedBy(ring))) });
  const going = [await secret("sole", ownedBy(first)), await secret("joint", ownedBy(first, second))];

  const { report } = await sweep();

  expect(report.findings.map(({ cascade }) => cascade?.count)).toEqual([2, 1]);
  expect(report.summary.cascade).toBe(2);
  for (const object of going) await waitFor("the collector", async () => !(await cluster.exists(object)));
  await waitFor(
    "the dead reference to go",
    async () => (await cluster.get(ring)).metadata.ownerReferences.length === 1,
  );
  await expectLeft("Secret", ["ring-a", "ring-b", "survivor", "under-survivor", "unresolvable"]);
});

test("a user with a second, live owner doesn't go along, and so holds its sibling", async () => {
  const { configMap, secret, pod, sweep } = await stage(cluster);
  const parent = await configMap("parent", leaked());
  await secret("tls", ownedBy(parent));
  await pod("web", mounting("tls"), ownedBy(parent, await configMap("live")));

  expect(verdicts(await sweep())).toEqual({ parent: held("in-use") });
});

describe("a saved plan", () => {
  const planOf = (report) => `--plan ${tempFile("plan.json", JSON.stringify(report))}`;

  test("skips a deletion whose cascade is of the same size, but of other kinds", async () => {
    const { configMap, secret, pod, dryRun, sweep } = await stage(cluster);
    const parent = await secret("parent", leaked());
    const child = await configMap("child", ownedBy(parent));
    const { report } = await dryRun();
    await cluster.delete(child);
    await pod("web", {}, ownedBy(parent));

    expect(verdicts(await sweep(planOf(report)))).toEqual({ parent: SKIPPED });
  });

  test("skips a claim whose volume has turned to Delete", async () => {
    const { bound, dryRun, sweep } = await stage(cluster);
    const { volume } = await bound("data", "Retain", leaked());
    const { report } = await dryRun(CLAIMS);
    await cluster.patch(volume, { spec: { persistentVolumeReclaimPolicy: "Delete" } });

    expect(verdicts(await sweep(`${CLAIMS} ${planOf(report)}`))).toEqual({ data: SKIPPED });
  });

  test("keeps what a user that was struck from it uses", async () => {
    const { secret, pod, dryRun } = await stage(cluster);
    await secret("tls", leaked());
    await pod("web", mounting("tls"), leaked());
    const { report } = await dryRun();
    const findings = report.findings.filter(({ object }) => object.name !== "web");

    expect(verdicts(await dryRun(planOf({ ...report, findings })))).toEqual({
      web: SKIPPED,
      tls: held("in-use"),
    });
  });

  test("says that an orphan which was struck from it still goes with another", async () => {
    const { make, service, dryRun } = await stage(cluster);
    await service("db", leaked());
    await make("v1", "Endpoints", "db", leaked());
    const { report } = await dryRun();
    const findings = report.findings.filter(({ object }) => object.kind !== "Endpoints");

    const narrowed = await dryRun(planOf({ ...report, findings }));

    expect(narrowed.report.findings.map(({ outcomeMessage }) => outcomeMessage)).toEqual([
      expect.stringMatching(/^it is not in the plan; it still goes with Service .*db$/),
      undefined,
    ]);
  });

  test("of version 0.1 still applies, although it counts no Endpoints, tokens or volumes", async () => {
    const staged = await stage(cluster);
    await handWritten(staged, "legacy");
    await withToken(staged, "robot");
    await staged.bound("data", "Delete", leaked());
    const grown = await staged.service("grown", leaked());
    const { report } = await staged.dryRun(CLAIMS);
    await staged.configMap("new", ownedBy(grown));
    const released = {
      ...report,
      summary: { ...report.summary, cascade: 0, volumes: undefined },
      findings: report.findings.map((finding) => ({ ...finding, cascade: undefined })),
    };

    expect(verdicts(await staged.sweep(`${CLAIMS} ${planOf(released)}`))).toEqual({
      legacy: DELETED,
      robot: DELETED,
      data: expect.stringMatching(hasGone),
      grown: SKIPPED,
    });
  });
});
