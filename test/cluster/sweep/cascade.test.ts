import { describe, expect, test } from "vitest";
import { fault, ownerRef, uniqueName, useCluster } from "../../support/index.ts";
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
  SWEEP,
  verdicts,
} from "./fixtures.ts";

const cluster = useCluster();
const PROTECTED = held("cascade-protected");
const UNREADABLE = held("cascade-unreadable");

describe("the scope flags choose dependents only", () => {
  test("-n, -l and --kinds never make an owner look absent, nor hide a claim or a kept object", async () => {
    const [at, elsewhere] = [await scene(cluster), await scene(cluster)];
    const { labels } = at;
    await at.secret("of-another-kind", { ...ownedBy(await at.configMap("unlabelled")), labels });
    await at.secret("of-a-cluster-object", {
      ...ownedBy(await elsewhere.clusterRole(uniqueName("role"))),
      labels,
    });
    await at.secret("wrongly-referred", { ...ownedBy(await elsewhere.configMap("far")), labels });
    await at.secret("by-label", { labels: { ...labels, across: "far" } });
    const above = (name: string) => at.secret(name, { ...orphaned(), labels });
    await at.claim("data", ownedBy(await at.deployment("between", ownedBy(await above("above-a-claim")))));
    await at.configMap("precious", { ...ownedBy(await above("above-a-kept-object")), ...KEEP });
    await above("orphan");
    await at.secret("unselected", orphaned());
    const spared = [
      await at.configMap("other-kind", { ...orphaned(), labels }),
      await elsewhere.secret("other-namespace", { ...orphaned(), labels }),
    ];
    const owner = { kind: "ConfigMap", name: { label: "across" }, namespace: elsewhere.namespace };

    const result = await cluster.kgc(`${SWEEP} -n ${at.namespace} ${at.selected} --kinds secrets`, {
      config: { rules: [labelRule("across", { owner })] },
    });

    expect(verdicts(result)).toEqual({
      orphan: DELETED,
      "above-a-claim": PROTECTED,
      "above-a-kept-object": PROTECTED,
      "wrongly-referred": doubted("owner-elsewhere"),
    });
    await at.expectLeft("Secret", [
      "above-a-claim",
      "above-a-kept-object",
      "by-label",
      "of-a-cluster-object",
      "of-another-kind",
      "unselected",
      "wrongly-referred",
    ]);
    for (const object of spared) expect(await cluster.exists(object)).toBe(true);
    expect(result.finding("wrongly-referred")?.message).toContain(`ConfigMap ${elsewhere.namespace}/far`);
    expect(result.finding("above-a-claim")).toMatchObject({
      remedy: "--allow-kinds PersistentVolumeClaim",
      cascade: { count: 2, kinds: { Deployment: 1, PersistentVolumeClaim: 1 } },
    });
  });

  test("a sweep is cluster-wide whatever the context says, -n repeats, and --exclude-namespace hides", async () => {
    const [a, b] = [await scene(cluster), await scene(cluster)];
    const metadata = { ...orphaned(), labels: a.labels };
    await a.secret("a", metadata);
    await b.secret("b", metadata);
    const wide = (await a.clusterRole(uniqueName("wide"), orphaned())).metadata.name;
    const kubeconfig = cluster.writeKubeconfig({ context: { namespace: a.namespace } });
    const found = async (flags: string, config?: object) =>
      Object.keys(
        verdicts(await cluster.kgc(`${DRY_RUN} ${a.selected} ${flags}`, { kubeconfig, config })),
      ).sort();

    expect(await found("")).toEqual(["a", "b", wide]);
    expect(await found(`-n ${a.namespace} -n ${b.namespace}`)).toEqual(["a", "b"]);
    expect(await found(`-A --exclude-namespace ${a.namespace}`, { namespace: [a.namespace] })).toEqual([
      "b",
      wide,
    ]);
  });

  test("--owner-kinds picks dependents by an owner's kind, and their other owners still count", async () => {
    const at = await scene(cluster);
    const deployment = await at.deployment("web");
    await cluster.delete(deployment);
    await at.secret("of-a-deployment", ownedBy(deployment));
    await at.secret("also-of-a-live-one", ownedBy(deployment, await at.configMap("live")));
    await at.secret("of-a-config-map", orphaned());

    const result = await cluster.kgc(`${SWEEP} -n ${at.namespace} --owner-kinds deploy`);

    expect(verdicts(result)).toEqual({ "of-a-deployment": DELETED });
    await at.expectLeft("Secret", ["also-of-a-live-one", "of-a-config-map"]);
  });
});

describe("the cascade", () => {
  test("is held for a claim or a kept object, whatever other owners those have", async () => {
    const at = await scene(cluster);
    const live = await at.configMap("live");
    await at.claim("data", ownedBy(live, await at.secret("claim", orphaned())));
    await at.configMap("marked", { ...ownedBy(live, await at.secret("keep", orphaned())), ...KEEP });
    await at.secret("golden", {
      ...ownedBy(await at.secret("keep-if", orphaned())),
      labels: { gold: "live" },
    });
    await at.secret("odd", {
      ...ownedBy(await at.secret("keep-if-fails", orphaned())),
      labels: { gold: "live" },
    });
    const parent = await at.secret("cycle", orphaned());
    const first = await at.configMap("first", ownedBy(parent));
    await cluster.patch(first, { metadata: ownedBy(parent, await at.configMap("second", ownedBy(first))) });
    const config = {
      rules: [
        labelRule("gold", {
          keepIf: "object.metadata.name == 'golden' || object.metadata.labels.unset == ''",
        }),
      ],
    };
    const stays = { keep: PROTECTED, "keep-if": PROTECTED, "keep-if-fails": UNREADABLE };

    const strict = await cluster.kgc(`${SWEEP} -n ${at.namespace} --only owner-refs`, { config });
    expect(verdicts(strict)).toEqual({ ...stays, claim: PROTECTED, cycle: DELETED });
    // The two own one another, so Kubernetes removes neither.
    expect(strict.finding("cycle")?.cascade).toBeUndefined();

    const allowed = await cluster.kgc(`${DRY_RUN} -n ${at.namespace} --kinds secret --allow-kinds pvc`, {
      config,
    });
    expect(verdicts(allowed)).toEqual({ ...stays, claim: PLANNED });
  });

  test("of a cluster-scoped object reaches into every namespace, and that of a Namespace or a CRD into its contents", async () => {
    const [at, kept, excluded, full] = [
      await scene(cluster),
      await scene(cluster, KEEP),
      await scene(cluster),
      await scene(cluster),
    ];
    const metadata = {
      ...orphaned(),
      labels: at.labels,
      ownerReferences: [{ ...ownerRef(await cluster.get(at.self)), name: "gone", uid: "gone" }],
    };
    const homes = {
      "into-system": "kube-system",
      "into-kept": kept.namespace,
      "into-excluded": excluded.namespace,
      "into-plain": at.namespace,
    };
    for (const [name, namespace] of Object.entries(homes))
      await cluster.configMap(namespace, name, ownedBy(await at.clusterRole(name, metadata)));
    await full.claim("data");
    await cluster.patch(full.self, { metadata });
    const crd = await cluster.crd("cascade.example.com/v1", "Gadget");
    await crd.create({ name: "precious", namespace: at.namespace, ...KEEP });
    await cluster.patch(crd.definition, { metadata });

    const result = await cluster.kgc(
      `${SWEEP} ${at.selected} --exclude-namespace ${excluded.namespace} --allow-kinds ns,crd`,
    );

    expect(verdicts(result)).toEqual({
      "into-system": PROTECTED,
      "into-kept": PROTECTED,
      "into-excluded": PROTECTED,
      "into-plain": DELETED,
      [full.namespace]: PROTECTED,
      [crd.definition.metadata.name]: PROTECTED,
    });
  });

  test("is followed through an owner that a stale listing left out", async () => {
    const at = await scene(cluster);
    await at.claim(
      "data",
      ownedBy(await at.configMap("hidden", ownedBy(await at.secret("top", orphaned())))),
    );
    const proxy = await cluster.proxy();
    proxy.on("GET /configmaps", fault.hide("hidden"));

    expect(verdicts(await proxy.kgc(`${SWEEP} -n ${at.namespace}`))).toEqual({ top: PROTECTED });
  });

  test("can't be checked where discovery leaves claims out", async () => {
    const at = await scene(cluster);
    await at.claim("data", ownedBy(await at.secret("top", orphaned())));
    const proxy = await cluster.proxy();
    const dropClaims = (body: { items?: { versions: object[] }[] }) => {
      for (const version of [body, ...(body.items?.[0]?.versions ?? [])] as { resources?: object[] }[])
        version.resources &&= version.resources.filter(
          (each) => !JSON.stringify(each).includes("persistentvolumeclaims"),
        );
    };
    proxy.on(/^GET \/api(\/v1)?(\?|$)/, fault.rewrite(dropClaims));

    expect(verdicts(await proxy.kgc(`${SWEEP} -n ${at.namespace}`))).toEqual({ top: UNREADABLE });
  });
});

describe("a narrow role", () => {
  async function sweepAs(reads: readonly string[], getsDeployments = false) {
    const at = await scene(cluster);
    const { namespace } = at;
    await at.secret("lone", orphaned());
    await at.claim(
      "data",
      ownedBy(await at.deployment("one", ownedBy(await at.secret("above-a-claim", orphaned())))),
    );
    const misspelt = ownerRef(
      await at.deployment("two", ownedBy(await at.secret("above-a-kept-object", orphaned()))),
      { kind: "deployment" },
    );
    await at.configMap("precious", { ...ownedBy(misspelt), ...KEEP });
    const { kubeconfig } = await cluster.user([
      { namespace, resources: ["secrets", "configmaps"], verbs: [...READ, "delete"] },
      { namespace, resources: reads, verbs: READ },
      ...(getsDeployments
        ? [{ namespace, apiGroups: ["apps"], resources: ["deployments"], verbs: ["get"] }]
        : []),
    ]);
    return cluster.kgc(`${SWEEP} -n ${namespace} --kinds secrets`, { kubeconfig });
  }

  test.each([
    ["list claims", ["namespaces"], "PersistentVolumeClaim"],
    ["read the Namespace", ["persistentvolumeclaims"], "the Namespace"],
    ["follow a claim's owners", ["namespaces", "persistentvolumeclaims"], "chain of owners"],
  ])("that can't %s deletes nothing there", async (_, reads, said) => {
    const result = await sweepAs(reads);

    expect(verdicts(result)).toEqual({
      lone: UNREADABLE,
      "above-a-claim": UNREADABLE,
      "above-a-kept-object": UNREADABLE,
    });
    expect(result.finding("lone")?.message).toContain(said);
  });

  test("follows owners by GET where it can't list them, and other unlisted kinds hold nothing", async () => {
    const result = await sweepAs(["namespaces", "persistentvolumeclaims"], true);

    expect(verdicts(result)).toEqual({
      lone: DELETED,
      "above-a-claim": PROTECTED,
      "above-a-kept-object": PROTECTED,
    });
    expect(result.report.complete).toBe(false);
  });
});

describe("--exclude-kinds", () => {
  test("never requests the kind, leaves no gap, and makes an owner of that kind unknown", async () => {
    const at = await scene(cluster);
    const secret = await at.secret("gone", orphaned());
    await cluster.delete(secret);
    await at.secret("unseen", orphaned());
    await at.configMap("of-a-secret", ownedBy(secret));
    await at.configMap("orphan", orphaned());
    const proxy = await cluster.proxy();

    const result = await proxy.kgc(`${SWEEP} -n ${at.namespace} --exclude-kinds secrets --kinds cm,secrets`);

    expect(proxy.sent(/secrets/)).toEqual([]);
    expect(verdicts(result)).toEqual({ orphan: DELETED, "of-a-secret": doubted("owner-unreadable") });
    expect(result.report).toMatchObject({
      complete: true,
      gaps: [],
      warnings: [
        expect.stringContaining("--kinds names secrets"),
        expect.stringContaining("Not seen: secrets"),
      ],
    });
  });

  test("of a protected kind holds what could reach one", async () => {
    const at = await scene(cluster);
    await at.secret("orphan", orphaned());

    const result = await cluster.kgc(`${SWEEP} -n ${at.namespace} --exclude-kinds pvc`);

    expect(verdicts(result)).toEqual({ orphan: UNREADABLE });
    expect(result.finding("orphan")?.remedy).toContain("--exclude-kinds");
  });
});
