import { describe, expect, onTestFinished, test } from "vitest";
import { danglingRef, fault, named, uniqueName, useCluster, waitFor } from "../../support/index.ts";
import {
  DELETED,
  doubted,
  DRY_RUN,
  held,
  KEEP,
  labelRule,
  orphaned,
  ownedBy,
  PLANNED,
  READ,
  scene,
  SKIPPED,
  SWEEP,
  verdicts,
} from "./fixtures.ts";

const cluster = useCluster();

describe("an object's own guards", () => {
  test("hold what is kept, terminating, or has one of the collector's finalizers, and exit with 0", async () => {
    const [at, sheltered] = [await scene(cluster), await scene(cluster, { annotations: KEEP.labels })];
    const orphan = (name: string, more: object = {}) => at.secret(name, { ...orphaned(), ...more });
    await orphan("label", KEEP);
    await orphan("empty-annotation", { annotations: { "kgc/keep": "" } });
    await orphan("capital-false", { labels: { "kgc/keep": "False" } });
    await orphan("false", { labels: { "kgc/keep": "false" } });
    await sheltered.secret("in-kept-namespace", orphaned());
    await cluster.delete(await orphan("dying", { finalizers: ["example.com/hold"] }));
    await orphan("orphaning", { finalizers: ["orphan", "example.com/hold"] });
    await orphan("foreground", { finalizers: ["foregroundDeletion"] });
    await orphan("finalized", { finalizers: ["example.com/hold"] });
    await at.claim("claim", orphaned());
    const proxy = await cluster.proxy();

    const result = await proxy.kgc(`${SWEEP} -n ${at.namespace},${sheltered.namespace}`);

    expect(verdicts(result)).toEqual({
      label: held("kept"),
      "empty-annotation": held("kept"),
      "capital-false": held("kept"),
      "in-kept-namespace": held("kept"),
      false: DELETED,
      dying: held("terminating"),
      orphaning: held("orphan-finalizer"),
      foreground: held("foreground-finalizer"),
      finalized: "delete owner-absent terminating",
      claim: held("protected-kind"),
    });
    expect(
      proxy
        .writes()
        .map(({ path }) => path.split("/").at(-1))
        .sort(),
    ).toEqual(["false", "finalized"]);
    expect(result.finding("dying")?.finalizers).toEqual(["example.com/hold"]);
    expect(result.exitCode).toBe(0);
  });

  test("--allow-kinds lifts only the kinds that it names, and -n only the namespace", async () => {
    const at = await scene(cluster);
    const metadata = { ...ownedBy(danglingRef("v1", "Namespace")), labels: at.labels };
    await at.claim("claim", metadata);
    await at.make("v1", "Node", "node", { ...metadata, namespace: undefined });
    const spec = {
      accessModes: ["ReadWriteOnce"],
      capacity: { storage: "1Mi" },
      hostPath: { path: "/unused" },
    };
    await at.make("v1", "PersistentVolume", "volume", { ...metadata, namespace: undefined }, { spec });
    await cluster.patch(at.self, { metadata });
    await cluster.patch((await cluster.crd("guards.example.com/v1", "Gadget")).definition, { metadata });
    for (const name of ["kube-system", "kube-public", "kube-node-lease"])
      await cluster.secret(name, name, metadata);

    expect(verdicts(await cluster.kgc(`${DRY_RUN} ${at.selected} --allow-kinds Node`))).toEqual({
      node: PLANNED,
      claim: held("protected-kind"),
      volume: held("protected-kind"),
      [at.namespace]: held("protected-kind"),
      "gadgets.guards.example.com": held("protected-kind"),
      "kube-system": held("protected-namespace"),
      "kube-public": held("protected-namespace"),
      "kube-node-lease": held("protected-namespace"),
    });
    expect(verdicts(await cluster.kgc(`${SWEEP} ${at.selected} -n kube-public`))).toEqual({
      "kube-public": DELETED,
    });
  });

  test("--min-age is five minutes, by the API server's clock", async () => {
    const at = await scene(cluster);
    const { metadata } = await at.secret("young", orphaned());
    const proxy = await cluster.proxy();
    const aged = async (minutes: number) => {
      const date = new Date(Date.parse(metadata.creationTimestamp) + minutes * 60_000).toUTCString();
      proxy.clear();
      proxy.on("GET", async ({ forward, reply }) => {
        const real = await forward();
        reply({ ...real, headers: { ...real.headers, date } });
      });
      return verdicts(await proxy.kgc(`sweep --yes -o json -n ${at.namespace}`));
    };

    expect(await aged(3)).toEqual({ young: held("too-young") });
    expect(await aged(6)).toEqual({ young: DELETED });
  });

  test("a rule that finds three owners absent and none present is held, however narrow the sweep", async () => {
    const [at, other] = [await scene(cluster), await scene(cluster)];
    await at.secret("a", { labels: { lonely: "a" } });
    await other.secret("b", { labels: { lonely: "b" } });
    await other.secret("b-too", { labels: { lonely: "b" } });
    const run = async (flags = "") =>
      verdicts(
        await cluster.kgc(`${DRY_RUN} -n ${at.namespace} ${flags}`, {
          config: { rules: [labelRule("lonely")] },
        }),
      );

    expect(await run()).toEqual({ a: PLANNED });
    await other.secret("c", { labels: { lonely: "c" } });
    expect(await run()).toEqual({ a: held("no-owner-present") });
    expect(await run("--allow-no-owners")).toEqual({ a: PLANNED });
    await other.configMap("c");
    await other.secret("d", { labels: { lonely: "d" } });
    expect(await run()).toEqual({ a: PLANNED });
  });
});

describe("the limits", () => {
  test("over --max-deletes nothing is deleted and the exit code is 4, and a dry run only notes it", async () => {
    const at = await scene(cluster);
    const metadata = orphaned();
    await Promise.all(Array.from({ length: 101 }, (_, index) => at.secret(`orphan-${index}`, metadata)));
    const proxy = await cluster.proxy();
    const limitsExceeded = [
      {
        limit: "max-deletes",
        allowed: 100,
        needed: 101,
        remedy: expect.stringContaining("--max-deletes 101"),
      },
    ];

    const refused = await proxy.kgc(`${SWEEP} -n ${at.namespace} --fail-on orphans`);
    expect(proxy.writes()).toEqual([]);
    expect([refused.exitCode, refused.report]).toMatchObject([4, { limitsExceeded }]);

    const noted = await cluster.kgc(`${DRY_RUN} -n ${at.namespace}`);
    expect([noted.exitCode, noted.report]).toMatchObject([0, { limitsExceeded }]);

    expect((await cluster.kgc(`${SWEEP} -n ${at.namespace} --max-deletes unlimited`)).exitCode).toBe(0);
    await at.expectLeft("Secret", []);
  });

  test("--max-cascade counts what goes along, Events aside, and 0 is zero", async () => {
    const at = await scene(cluster);
    const parent = await at.secret("parent", orphaned());
    await at.configMap("child", ownedBy(parent));
    await at.make("v1", "Event", "event", ownedBy(parent), { involvedObject: { namespace: at.namespace } });
    await at.secret("lone", orphaned());

    const refused = await cluster.kgc(`${SWEEP} -n ${at.namespace} --max-cascade 0`);
    expect([refused.exitCode, verdicts(refused)]).toEqual([4, { parent: SKIPPED, lone: SKIPPED }]);
    await at.expectLeft("Secret", ["lone", "parent"]);

    const within = await cluster.kgc(`${SWEEP} -n ${at.namespace} --max-cascade 1 --max-deletes 2`);
    expect([within.exitCode, verdicts(within)]).toEqual([0, { parent: DELETED, lone: DELETED }]);
  });
});

describe("a partial view", () => {
  test("with a broken aggregated API, the rest is swept and the report is incomplete", async () => {
    const at = await scene(cluster);
    const group = "broken.example.com";
    const service = await cluster.create({
      ...named("apiregistration.k8s.io/v1", "APIService", `v1.${group}`),
      spec: {
        group,
        version: "v1",
        groupPriorityMinimum: 100,
        versionPriority: 1,
        insecureSkipTLSVerify: true,
        service: { namespace: at.namespace, name: "missing" },
      },
    });
    const isListed = async () => JSON.stringify(await cluster.call("GET", "/apis")).includes(group);
    onTestFinished(async () => {
      await cluster.delete(service);
      await waitFor("the API to go", async () => !(await isListed()));
    });
    await waitFor(
      "the API to fail",
      async () => (await isListed()) && (await cluster.request("GET", `/apis/${group}/v1`)).status === 503,
    );
    await at.secret("of-the-broken-api", ownedBy(danglingRef(`${group}/v1`, "Widget")));
    await at.secret("orphan", orphaned());

    const result = await cluster.kgc(`${SWEEP} -n ${at.namespace} --enforce removed-kinds`);

    expect(verdicts(result)).toEqual({ orphan: DELETED, "of-the-broken-api": doubted("owner-unreadable") });
    expect([result.exitCode, result.report]).toMatchObject([
      0,
      { complete: false, gaps: [{ what: `${group}/v1` }] },
    ]);
    expect((await cluster.kgc(`${DRY_RUN} -n ${at.namespace} --fail-on incomplete`)).exitCode).toBe(3);
  });

  test("a role limited to one namespace sweeps it, and the report is incomplete", async () => {
    const at = await scene(cluster);
    const { namespace } = at;
    await at.secret("orphan", orphaned());
    await at.secret("of-an-old-version", ownedBy(danglingRef("apps/v1beta1", "Deployment")));
    await at.secret("of-a-cluster-object", ownedBy(danglingRef("v1", "Node")));
    const { token } = await cluster.user([
      { namespace, apiGroups: ["*"], resources: ["*"], verbs: [...READ, "delete"] },
    ]);
    const kubeconfig = cluster.writeKubeconfig({ user: { token }, context: { namespace } });
    const kept = {
      "of-an-old-version": doubted("owner-unreadable"),
      "of-a-cluster-object": doubted("owner-unreadable"),
    };

    const narrowed = await cluster.kgc(`${DRY_RUN} -n ${namespace}`, { kubeconfig });
    expect(verdicts(narrowed)).toEqual({ ...kept, orphan: PLANNED });
    expect(narrowed.report.gaps).toMatchObject([{ what: `deployments.apps outside ${namespace}` }]);

    const result = await cluster.kgc(SWEEP, { kubeconfig });
    expect(verdicts(result)).toEqual({ ...kept, orphan: DELETED });
    expect([result.exitCode, result.report.complete]).toEqual([0, false]);
    expect(result.report.gaps.map(({ what }) => what)).toContain(`secrets outside ${namespace}`);
  });

  test("a role that can list nothing exits with 1", async () => {
    const { kubeconfig } = await cluster.user([]);

    const result = await cluster.kgc(SWEEP, { kubeconfig });

    expect(result).toMatchObject({ exitCode: 1, stdout: "", stderr: expect.stringContaining("kgc rbac") });
  });
});

describe("--dry-run=server", () => {
  test("sends each DELETE as a dry run, and the object stays", async () => {
    const at = await scene(cluster);
    await at.secret("orphan", orphaned());
    const proxy = await cluster.proxy();

    const result = await proxy.kgc(`sweep --dry-run=server --min-age 0 -o json -n ${at.namespace}`);

    await at.expectLeft("Secret", ["orphan"]);
    expect(proxy.writes()).toMatchObject([{ method: "DELETE", body: { dryRun: ["All"] }, status: 200 }]);
    expect([result.exitCode, result.report.dryRun, verdicts(result)]).toEqual([0, true, { orphan: PLANNED }]);
  });

  test("sends none to an aggregated API, or to one that it can't tell from that", async () => {
    const namespace = await cluster.namespace();
    const tags = await cluster.crd("images.example.com/v1", "ImageTag");
    const tag = await tags.create({ namespace, name: "orphan", ...orphaned() });
    onTestFinished(() => cluster.delete(tag));
    const rehearse = async (registration?) => {
      const proxy = await cluster.proxy();
      if (registration) proxy.on("GET /apiservices/v1.images.example.com", registration);
      const result = await proxy.kgc(`sweep --dry-run=server --min-age 0 -o json -n ${namespace}`);
      expect(verdicts(result)).toEqual({ orphan: PLANNED });
      return [proxy.writes().length, result.finding(tag)?.outcomeMessage];
    };

    expect(await rehearse()).toEqual([1, undefined]);
    const aggregated = fault.rewrite(({ spec }) => void (spec.service = { namespace, name: "images" }));
    expect(await rehearse(aggregated)).toEqual([
      0,
      expect.stringContaining("is served by an aggregated API"),
    ]);
    expect(await rehearse(fault.answer(403))).toEqual([0, expect.stringContaining("can't be read")]);
  });

  test.each(["server", "none"])(
    "without the right to delete, =%s is blocked, and 1 wins over --fail-on's 3",
    async (mode) => {
      const at = await scene(cluster);
      await at.secret("orphan", orphaned());
      const { kubeconfig } = await cluster.user([{ apiGroups: ["*"], resources: ["*"], verbs: READ }]);

      const result = await cluster.kgc(`${SWEEP} --dry-run=${mode} -n ${at.namespace} --fail-on orphans`, {
        kubeconfig,
      });

      expect([result.exitCode, verdicts(result)]).toEqual([1, { orphan: "delete owner-absent blocked" }]);
    },
  );
});

describe("the prompt", () => {
  async function ask(namespace: string, answer: string, meanwhile?: () => Promise<unknown>) {
    const run = cluster.kgc(`sweep --min-age 0 -n ${namespace}`, { terminal: true });
    await run.waitForOutput("[y/N]");
    await meanwhile?.();
    run.child.stdin.write(`${answer}\n`);
    return run;
  }

  test.each(["n", ""])("shows the plan, and the answer %j deletes nothing", async (answer) => {
    const at = await scene(cluster);
    await at.secret("left-over", orphaned());

    const { exitCode, stdout } = await ask(at.namespace, answer);

    expect(stdout).toMatch(/left-over[^]*Delete 1 object in .*\[y\/N\]/);
    expect(exitCode).toBe(0);
    await at.expectLeft("Secret", ["left-over"]);
  });

  test("a yes deletes only what was shown, and is still due on the same grounds", async () => {
    const at = await scene(cluster);
    await at.secret("due", orphaned());
    await at.secret("owner-back", ownedBy(danglingRef("v1", "ConfigMap", "back")));
    const [edited, grown] = [await at.secret("edited", orphaned()), await at.secret("grown", orphaned())];
    const moved = await at.secret("moved", orphaned());

    const { exitCode } = await ask(at.namespace, "y", async () => {
      await at.configMap("back");
      await cluster.patch(edited, { stringData: { renewed: "now" } });
      await cluster.patch(moved, {
        metadata: { ownerReferences: [danglingRef("v1", "ConfigMap", "other")] },
      });
      await at.deployment("new-child", ownedBy(grown));
      await at.secret("never-shown", orphaned());
    });

    expect(exitCode).toBe(0);
    await at.expectLeft("Secret", ["grown", "moved", "never-shown", "owner-back"]);
  });

  test("with no terminal and no --yes, nothing is sent", async () => {
    const proxy = await cluster.proxy();

    const result = await proxy.kgc("sweep --min-age 0", { input: "y\n" });

    expect(result).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("--yes") });
    expect(proxy.requests).toEqual([]);
  });
});

describe("--fail-on", () => {
  test("orphans counts one however young, but none that is kept, advisory, unknown or deleted", async () => {
    const at = await scene(cluster);
    await at.secret("kept", { ...orphaned(), ...KEEP });
    await at.secret("golden", { labels: { keeping: "gone" } });
    await at.secret("advised", { labels: { advice: "gone" } });
    await at.secret("unknown", ownedBy(danglingRef("v1", "*v1.Widget")));
    await at.secret("young", orphaned());
    const config = {
      rules: [
        labelRule("keeping", { keepIf: "true" }),
        labelRule("advice", { id: "advice", action: "advisory" }),
      ],
    };
    const exitOf = async (command: string) =>
      (await cluster.kgc(`${command} -n ${at.namespace}`, { config })).exitCode;

    expect(await exitOf("sweep --yes --fail-on orphans")).toBe(3);
    expect(await exitOf(`${SWEEP} --fail-on orphans,incomplete`)).toBe(0);
    expect(await exitOf(`${DRY_RUN} --fail-on unknown`)).toBe(3);
  });

  test("orphans also holds when a rule of the user's could not be judged", async () => {
    const at = await scene(cluster);
    const key = uniqueName("blind");
    await at.secret("child", { labels: { [key]: "owner" } });
    const proxy = await cluster.proxy();
    proxy.on("GET /configmaps/owner", fault.answer(403));

    const result = await proxy.kgc(`${DRY_RUN} -n ${at.namespace} --fail-on orphans`, {
      config: { rules: [labelRule(key)] },
    });

    expect([result.exitCode, verdicts(result)]).toEqual([3, { child: doubted("owner-unreadable") }]);
  });
});
