import { describe, expect, test } from "vitest";
import type { KubeObject } from "../../../scripts/cluster/objects.ts";
import { fault, named, tempDir, uniqueName, useCluster, waitFor } from "../../support/index.ts";
import { lacks } from "../../support/programs.ts";
import { DRY_RUN, SWEEP, verdicts } from "./fixtures/shared.ts";
import { chartOf, CLAIM_SPEC, GIB, podTemplate, statefulSet, storageOf } from "./fixtures/storage.ts";

const cluster = useCluster({ controllerManager: true });
const { claim, createSet, deleteSet, handMade, helmIn, leak, reserve, untilGone, untilPhase, untilPods } =
  storageOf(cluster);

const RULE = "kubernetes.statefulset-claims";
const ARMED = `--enforce ${RULE} --allow-kinds pvc --allow-no-owners`;
const INSTANCE = "app.kubernetes.io/instance";
const MANAGED_BY = "app.kubernetes.io/managed-by";
const DELETE = "delete owner-absent";
const KEEP_IF = "protected keep-if";

const byName = (result: Parameters<typeof verdicts>[0]) =>
  Object.fromEntries(Object.entries(verdicts(result)).map(([key, verdict]) => [key.split("/")[1], verdict]));

/** What the rule would do with every guard lifted that a flag can lift, but for `in-use`. */
const fates = async (namespace: string, flags = "") =>
  byName(await cluster.kgc(`${DRY_RUN} ${ARMED} --only ${RULE} -n ${namespace} ${flags}`));

describe("a deleted set's claims", () => {
  test("are reported with their size, and go only under both --enforce and --allow-kinds pvc", async () => {
    const namespace = await cluster.namespace();
    await leak(namespace, "db", { replicas: 2 });
    const sweep = (flags: string) => cluster.kgc(`${SWEEP} -n ${namespace} --allow-no-owners ${flags}`);

    for (const flags of ["", `--enforce ${RULE}`, "--enforce kubernetes", "--allow-kinds pvc"]) {
      const found = { rule: RULE, outcome: "none", storageBytes: GIB };
      expect((await sweep(flags)).report.findings).toMatchObject([found, found]);
    }
    expect(await cluster.list("v1", "PersistentVolumeClaim", { namespace })).toHaveLength(2);

    expect(byName(await sweep(ARMED))).toEqual({ "data-db-0": DELETE, "data-db-1": DELETE });
    await untilGone(claim(namespace, "data-db-1"));
  });

  test("stay while a set lives under any split of the name, in their own namespace", async () => {
    const [namespace, other] = await Promise.all([cluster.namespace(), cluster.namespace()]);
    await leak(namespace, "shop-db", { templates: ["write-ahead"] });
    await createSet(other, "shop-db", { replicas: 0 });

    for (const name of ["ahead-shop-db", "shop-db", "db"]) {
      const set = await createSet(namespace, name, { replicas: 0, templates: [] });
      expect(await fates(namespace), name).toEqual({});
      await deleteSet(set);
    }
    await createSet(namespace, "shop", { replicas: 0 });
    expect(await fates(namespace)).toEqual({ "write-ahead-shop-db-0": DELETE });
  });

  test("are found although a split of the name is no legal name", async () => {
    const namespace = await cluster.namespace();
    await leak(namespace, "shop--db");
    expect(await fates(namespace)).toEqual({ "data-shop--db-0": DELETE });
  });

  test("are found on k3s, whose controllers write under its own name", async () => {
    const namespace = await cluster.namespace();
    await cluster.call("POST", `/api/v1/namespaces/${namespace}/persistentvolumeclaims?fieldManager=k3s`, {
      metadata: { name: "data-db-0", labels: { app: "db" } },
      spec: CLAIM_SPEC,
    });
    expect(await fates(namespace)).toEqual({ "data-db-0": DELETE });
  });

  test("stay if the set is made again between the plan and the DELETE", async () => {
    const namespace = await cluster.namespace();
    await leak(namespace, "db");
    const proxy = await cluster.proxy();
    const remake = fault.after(() => createSet(namespace, "db", { replicas: 0 }));
    proxy.on("GET /statefulsets/db", remake, { times: 1 });

    const result = await proxy.kgc(`${SWEEP} ${ARMED} -n ${namespace}`);

    expect(result.finding("data-db-0")?.outcome).toBe("skipped");
    expect(proxy.writes()).toEqual([]);
  });

  test("stay while the Pods of an orphaning delete use them, or a paused Deployment that took one over", async () => {
    const namespace = await cluster.namespace();
    const spec = { persistentVolumeClaimRetentionPolicy: { whenDeleted: "Delete" } };
    for (const set of [await createSet(namespace, "db"), await createSet(namespace, "cache", { spec })]) {
      await cluster.delete(set, { propagationPolicy: "Orphan" });
      await untilGone(set);
    }
    await leak(namespace, "old");
    const volumes = [{ name: "data", persistentVolumeClaim: { claimName: "data-old-0" } }];
    const labels = { app: "new" };
    await cluster.create({
      ...named("apps/v1", "Deployment", "new", namespace),
      spec: { replicas: 0, selector: { matchLabels: labels }, template: podTemplate(labels, { volumes }) },
    });

    const IN_USE = "protected in-use";
    expect(await fates(namespace)).toEqual({
      "data-db-0": IN_USE,
      "data-cache-0": IN_USE,
      "data-old-0": IN_USE,
    });
  });

  test("are left to Kubernetes under whenDeleted: Delete", async () => {
    const namespace = await cluster.namespace();
    const spec = { persistentVolumeClaimRetentionPolicy: { whenDeleted: "Delete" } };
    const set = await createSet(namespace, "db", { spec });
    const owned = claim(namespace, "data-db-0");
    await waitFor("a reference", async () => (await cluster.get(owned)).metadata.ownerReferences);
    expect(await fates(namespace)).toEqual({});
    await deleteSet(set);
    await untilGone(owned);
  });

  test("are reported and kept if another operator made the set, a manifest declares them, or a mark says so", async () => {
    const namespace = await cluster.namespace();
    await Promise.all([
      leak(namespace, "operated", { labels: { [MANAGED_BY]: "postgres-operator" } }),
      leak(namespace, "charted", { labels: { [MANAGED_BY]: "Helm" } }),
      leak(namespace, "marked", { claimAnnotations: { "helm.sh/resource-policy": "keep" } }),
      leak(namespace, "unpruned", { labels: { "kustomize.toolkit.fluxcd.io/prune": "disabled" } }),
      leak(namespace, "kafka", { labels: { [MANAGED_BY]: "strimzi-cluster-operator" } }),
      leak(namespace, "kept", { claimAnnotations: { "kgc/keep": "true" } }),
      leak(namespace, "applied", { replicas: 2 }),
    ]);
    const manifest = (name: string) => JSON.stringify({ ...claim(namespace, name), spec: CLAIM_SPEC });
    await cluster.kubectl(["apply", "-f", "-"], manifest("data-applied-0"));
    await cluster.kubectl(["apply", "--server-side", "-f", "-"], manifest("data-applied-1"));

    expect(await fates(namespace)).toEqual({
      "data-operated-0": KEEP_IF,
      "data-charted-0": DELETE,
      "data-marked-0": KEEP_IF,
      "data-unpruned-0": KEEP_IF,
      "data-kept-0": "protected kept",
      "data-applied-0": KEEP_IF,
      "data-applied-1": KEEP_IF,
    });
  });
});

test("the rule's keepIf holds no Namespace that another rule deletes", async () => {
  const labels = { preview: "gone" };
  const namespace = await cluster.namespace(undefined, { labels });
  await createSet(namespace, "db", { labels: { [MANAGED_BY]: "postgres-operator" } });
  const previews = {
    id: "previews",
    action: "delete",
    dependents: { kinds: ["Namespace"], selector: "preview" },
    owner: { kind: "ConfigMap", namespace: "default", name: { label: "preview" } },
  };
  const config = { rules: [previews] };
  const result = await cluster.kgc(`${DRY_RUN} --allow-kinds ns,pvc --kinds ns`, { config });
  expect(byName(result)).toEqual({ [namespace]: DELETE });
});

describe("a claim that no set made is no finding", () => {
  test("when it is made by hand and named like a set's: unbound, bound, or adopted by a set that is gone", async () => {
    const namespace = await cluster.namespace();
    await handMade(namespace, "data-db-0");
    await handMade(namespace, "data-adopter-0");
    await leak(namespace, "adopter", { replicas: 2 });
    await reserve(namespace, "data-db-1");
    const bound = await untilPhase(await handMade(namespace, "data-db-1"), "Bound");

    expect(bound.metadata.managedFields).toContainEqual(
      expect.objectContaining({ manager: "kube-controller-manager" }),
    );
    expect(await fates(namespace)).toEqual({ "data-adopter-1": DELETE });
  });

  test("when it is a Pod's ephemeral claim, and one that an orphaning delete left is kept", async () => {
    const namespace = await cluster.namespace();
    await waitFor("its account", () => cluster.exists(named("v1", "ServiceAccount", "default", namespace)));
    const podWith = async (name: string, labels?: object) => {
      const volumeClaimTemplate = { metadata: { labels }, spec: CLAIM_SPEC };
      const { spec } = podTemplate(
        {},
        { volumes: [{ name: "scratch-0", ephemeral: { volumeClaimTemplate } }] },
      );
      const pod = await cluster.create({ ...named("v1", "Pod", name, namespace), spec });
      await waitFor("its claim", () => cluster.exists(claim(namespace, `${name}-scratch-0`)));
      return pod;
    };
    await podWith("live", { app: "live" });
    const pod = await podWith("gone");
    await cluster.delete(pod, { propagationPolicy: "Orphan" });
    await untilGone(pod);

    expect((await cluster.get(claim(namespace, "gone-scratch-0"))).metadata.ownerReferences).toBeUndefined();
    expect(await fates(namespace)).toEqual({ "gone-scratch-0": KEEP_IF });
  });
});

describe.skipIf(lacks("helm"))("under Helm", () => {
  async function install({
    label = INSTANCE,
    driver = "secret",
    value = "{{ .Release.Name }}",
    home = "",
    release = `${uniqueName("shop")}.eu`,
  } = {}) {
    const namespace = await cluster.namespace();
    const chart = chartOf(statefulSet(namespace, "db", { labels: { [label]: value } }));
    const helm = helmIn(home || namespace, driver);
    await helm("install", release, chart);
    await untilPods(namespace, "db", 1);
    async function removeSet(command: "upgrade" | "uninstall", ...flags: string[]): Promise<void> {
      await helm(command, release, ...(command === "upgrade" ? [chart, "--set", "off=true"] : flags));
      await untilPods(namespace, "db", 0);
    }
    return { namespace, removeSet };
  }

  test.each([
    { label: INSTANCE, driver: "secret" },
    { label: "release", driver: "configmap" },
  ])(
    "a live release owns the claims of a set that is off, and its history keeps them: $label, $driver",
    async (options) => {
      const { namespace, removeSet } = await install(options);
      await removeSet("upgrade");
      expect(await fates(namespace)).toEqual({});
      await removeSet("uninstall", "--keep-history");
      expect(await fates(namespace)).toEqual({ "data-db-0": KEEP_IF });
      await removeSet("uninstall");
      expect(await fates(namespace)).toEqual({ "data-db-0": DELETE });
    },
  );

  test("a release whose records are in another namespace, as under Flux, keeps them", async () => {
    const { namespace, removeSet } = await install({ home: await cluster.namespace() });
    await removeSet("upgrade");
    expect(await fates(namespace)).toEqual({ "data-db-0": KEEP_IF });
    await removeSet("uninstall");
    expect(await fates(namespace)).toEqual({ "data-db-0": DELETE });
  });

  test("a namesake release elsewhere keeps them only while it has no such set of its own, and says so", async () => {
    const release = uniqueName("shop");
    const [staging, production] = await Promise.all([install({ release }), install({ release })]);
    await staging.removeSet("uninstall");
    expect(await fates(staging.namespace)).toEqual({ "data-db-0": DELETE });
    expect(await fates(production.namespace)).toEqual({});

    await production.removeSet("upgrade");
    expect(
      (await cluster.kgc(`${DRY_RUN} ${ARMED} -n ${staging.namespace}`)).finding("data-db-0"),
    ).toMatchObject({
      reason: "keep-if",
      message: expect.stringContaining("its Helm release may still have a record"),
    });
  });

  test("a release's set beside its records is not taken for another whose name ends alike", async () => {
    const release = uniqueName("shop");
    await install({ release });
    const elsewhere = await cluster.namespace();
    await leak(elsewhere, "analytics-db", { labels: { [INSTANCE]: release } });
    expect(await fates(elsewhere)).toEqual({ "data-analytics-db-0": KEEP_IF });
  });

  test("a label that may be a mangled form of a live release keeps them, and one of a series doesn't", async () => {
    const { namespace, removeSet } = await install({ value: "{{ .Release.Name | replace `.` `-` }}" });
    await removeSet("upgrade");
    const dashed: string = (await cluster.get(claim(namespace, "data-db-0"))).metadata.labels[INSTANCE];
    await Promise.all([
      leak(namespace, "upper", { labels: { release: dashed.toUpperCase().replaceAll("-", "_") } }),
      leak(namespace, "cut", { labels: { [INSTANCE]: dashed.slice(0, -3) } }),
      leak(namespace, "second", { labels: { [INSTANCE]: "db", release: dashed } }),
      leak(namespace, "empty", { labels: { [INSTANCE]: "" } }),
      leak(namespace, "next", { labels: { [INSTANCE]: `${dashed}-2` } }),
    ]);

    expect(await fates(namespace)).toEqual({
      "data-db-0": KEEP_IF,
      "data-upper-0": KEEP_IF,
      "data-cut-0": KEEP_IF,
      "data-second-0": KEEP_IF,
      "data-empty-0": "unknown rule-error",
      "data-next-0": DELETE,
    });
  });

  test("no record is read whole, and a claim that names a release is unknown where records can't be listed", async () => {
    const { namespace, removeSet } = await install();
    await removeSet("uninstall");
    expect((await cluster.kgc(`sweep --dry-run -n ${namespace}`)).stdout).toMatch(
      /Helm release \S+ is not deployed/,
    );
    await leak(namespace, "plain");
    const proxy = await cluster.proxy();
    const run = (flags = "") => proxy.kgc(`${DRY_RUN} ${ARMED} --only ${RULE} -n ${namespace} ${flags}`);

    expect(byName(await run())).toEqual({ "data-db-0": DELETE, "data-plain-0": DELETE });
    expect(proxy.sent(/^GET \/api\/v1\/secrets\?.*owner/)).toHaveLength(1);
    for (const { headers } of proxy.sent("/secrets"))
      expect(headers.accept).toContain("PartialObjectMetadata");

    const blind = { "data-db-0": expect.stringMatching(/^unknown /), "data-plain-0": DELETE };
    expect(byName(await run("--exclude-kinds secrets"))).toEqual(blind);
    proxy.on("GET /api/v1/secrets", fault.answer(403));
    expect(byName(await run())).toEqual(blind);
    const firstRun = await proxy.kgc(`${DRY_RUN} -n ${namespace} --fail-on unknown`);
    expect(firstRun.finding("data-db-0")).toMatchObject({ decision: "unknown", storageBytes: GIB });
    expect(firstRun.exitCode).toBe(0);
  });
});

describe("under the Prometheus operator", () => {
  const NAME = "operator.prometheus.io/name";
  const OPERATED = [
    ["v1", "Prometheus", "prometheus", "prometheus-main-shard-1", { [NAME]: "main", prometheus: "main" }],
    ["v1alpha1", "PrometheusAgent", "prometheus-agent", "prom-agent-main", { [NAME]: "main" }],
    ["v1", "Alertmanager", "alertmanager", "alertmanager-main", { alertmanager: "main" }],
    ["v1", "ThanosRuler", "thanos-ruler", "thanos-ruler-main", { "thanos-ruler": "main" }],
  ] as const;

  test("each kind of resource owns its own claims until it or its CRD is gone", async () => {
    const namespace = await cluster.namespace();
    const leaks = OPERATED.map(([, , app, set, own]) => {
      const labels = {
        [MANAGED_BY]: "prometheus-operator",
        "app.kubernetes.io/name": app,
        [INSTANCE]: "main",
      };
      return leak(namespace, set, { labels: { ...labels, ...own } });
    });
    await Promise.all([
      ...leaks,
      leak(namespace, "own", { labels: { alertmanager: "main", [NAME]: "main" } }),
    ]);
    const expected = (kinds: readonly (typeof OPERATED)[number][], verdict: string) => ({
      ...Object.fromEntries(kinds.map(([, , , set]) => [`data-${set}-0`, verdict])),
      "data-own-0": DELETE,
    });

    const { report } = await cluster.kgc(`${DRY_RUN} ${ARMED} -n ${namespace}`);
    expect(byName({ report })).toEqual(expected(OPERATED, "delete owner-kind-removed"));
    expect(report.gaps).toEqual([]);

    const resources: KubeObject[] = [];
    for (const [version, kind] of OPERATED) {
      const crd = await cluster.crd(`monitoring.coreos.com/${version}`, kind);
      resources.push(await crd.create({ namespace, name: "main" }, { spec: {} }));
    }
    expect(await fates(namespace)).toEqual(expected([], DELETE));
    for (const [index, resource] of resources.entries()) {
      await cluster.delete(resource);
      expect(await fates(namespace)).toEqual(expected(OPERATED.slice(0, index + 1), DELETE));
    }
  });
});

describe("the day of grace", () => {
  const SINCE = "kgc/orphaned-since";

  async function leaked() {
    const namespace = await cluster.namespace();
    await leak(namespace, "db");
    const data = claim(namespace, "data-db-0");
    return {
      namespace,
      data,
      sweep: async (flags = "--min-age 1ms") =>
        byName(await cluster.kgc(`sweep --yes -o json ${ARMED} -n ${namespace} ${flags}`))["data-db-0"],
      mark: async () => (await cluster.get(data)).metadata.annotations?.[SINCE],
      backdate: (hours: number) =>
        cluster.patch(data, {
          metadata: { annotations: { [SINCE]: new Date(Date.now() - hours * 3_600_000).toISOString() } },
        }),
    };
  }

  test("is not shortened by --grace, and is lengthened by it", async () => {
    const { data, sweep, mark, backdate } = await leaked();
    expect(await sweep("")).toBe("protected too-young");
    expect(await mark()).toBeUndefined();
    expect(await sweep()).toBe("protected grace");
    expect(await mark()).toBeDefined();

    await backdate(23);
    expect(await sweep("--min-age 1ms --grace 1h")).toBe("protected grace");
    await backdate(25);
    expect(await sweep("--min-age 1ms --grace 2d")).toBe("protected grace");
    expect(await sweep("--min-age 0 --grace 2d")).toBe("protected grace");
    expect(await sweep()).toBe(DELETE);
    await untilGone(data);
  });

  test("starts again after the set came back", async () => {
    const { namespace, sweep, mark, backdate } = await leaked();
    await sweep();
    await backdate(25);
    const set = await createSet(namespace, "db");
    expect(await sweep()).toBeUndefined();
    expect(await mark()).toBeUndefined();
    await deleteSet(set);
    expect(await sweep()).toBe("protected grace");
  });

  test("starts anew for a claim that a backup tool restores before its set", async () => {
    const { data, sweep, backdate } = await leaked();
    await sweep();
    const { metadata, spec } = await backdate(25);
    await cluster.delete(data);
    await untilGone(data);

    const { name, namespace, labels, annotations, managedFields } = metadata;
    await cluster.create({ ...data, metadata: { name, namespace, labels, annotations }, spec });
    expect(await sweep()).toBeUndefined();
    // Velero patches the managers back.
    await cluster.patch(data, { metadata: { managedFields } });
    expect(await sweep()).toBe("protected grace");
  });
});

describe("a claim's volume", () => {
  async function leakedWith(policy: string) {
    const namespace = await cluster.namespace();
    const volume = await reserve(namespace, "data-db-0", policy);
    await leak(namespace, "db");
    return { namespace, volume, data: await untilPhase(claim(namespace, "data-db-0"), "Bound") };
  }

  test("is named as destroyed under Delete, and holds the claim if it is kept", async () => {
    const { namespace, volume, data } = await leakedWith("Delete");
    const result = await cluster.kgc(`${DRY_RUN} ${ARMED} -n ${namespace}`);
    expect(result.finding(data)).toMatchObject({
      decision: "delete",
      storageBytes: 2 * GIB,
      cascade: { volumes: [volume.metadata.name] },
    });

    await cluster.patch(volume, { metadata: { annotations: { "kgc/keep": "true" } } });
    expect(await fates(namespace)).toEqual({ "data-db-0": "protected cascade-protected" });
  });

  test("stays under Retain, and a restore binds the claim to it again and keeps it", async () => {
    const { namespace, volume, data } = await leakedWith("Retain");
    const { report } = await cluster.kgc(`${SWEEP} ${ARMED} -n ${namespace} --backup-dir ${tempDir()}`);
    expect(report.summary).toMatchObject({ delete: 1, volumes: 0 });
    await untilGone(data);
    await untilPhase(volume, "Released");

    expect(await cluster.kgc(`restore ${report.backup} --yes`)).toMatchObject({ exitCode: 0 });

    expect(await untilPhase(data, "Bound")).toMatchObject({
      metadata: { annotations: { "kgc/keep": "true" } },
      spec: { volumeName: volume.metadata.name },
    });
    expect(Object.values(await fates(namespace))).not.toContain(DELETE);
  });
});
