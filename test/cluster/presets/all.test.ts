import { beforeAll, expect, test } from "vitest";
import { parse } from "yaml";
import { presetRules } from "../../../src/rules/presets/index.ts";
import type { KubeObject } from "../../../scripts/cluster/objects.ts";
import { ownerRef, useCluster } from "../../support/index.ts";
import {
  account,
  appliedByFlux,
  appliedFor,
  hookOf,
  primaryResource,
  reconciled,
  fluxLabels,
  installEcosystem,
  issuedFor,
  mirrorOf,
  ofRelease,
  olmLabels,
  tracked,
} from "./fixtures/ecosystem.ts";
import { installEno, synthesis } from "./fixtures/eno.ts";
import { installExternalSecrets, MANAGED } from "./fixtures/external-secrets.ts";
import { inheritedFrom, installHnc } from "./fixtures/hnc.ts";
import { binding, DRY_RUN, RBAC, SWEEP } from "./fixtures/shared.ts";
import { installSveltos } from "./fixtures/sveltos.ts";

const cluster = useCluster();
// The leaks of Kubernetes and kustomize take their real controllers, and have files of their own.
const rules = presetRules().filter(({ id, adapter }) => !adapter && !/^(kubernetes|kustomize)\./.test(id));
const ENFORCE = "--enforce eno,sveltos,hnc,external-secrets,reflector";
/** One leak for each rule, by the rule's id. */
let leaks: Record<string, KubeObject>;

beforeAll(async () => {
  const [eno, sveltos, hnc, operator, ecosystem] = await Promise.all([
    installEno(cluster),
    installSveltos(cluster),
    installHnc(cluster),
    installExternalSecrets(cluster),
    installEcosystem(cluster),
  ]);
  const parent = await hnc.namespace();
  const namespace = await hnc.namespace(parent);
  const composition = await eno.composition({ namespace, name: "shop" }, { currentSynthesis: synthesis() });
  const lost = { type: "Sveltos", namespace, name: "prod" } as const;
  const configMap = (name: string, metadata: object) => cluster.configMap(namespace, name, metadata);
  const renamed = await operator.externalSecret(namespace, "renamed", { name: "new-name" });
  await ecosystem.kustomizations.create({ namespace: parent, name: "apps" }, reconciled([]));
  leaks = {
    "applyset.members": await configMap("member", { labels: { "applyset.kubernetes.io/part-of": "gone" } }),
    "external-secrets.renamed": await operator.written(namespace, "renamed", {
      ownerReferences: [ownerRef(renamed, { controller: true })],
    }),
    "flux.dropped": await appliedByFlux(cluster, {
      apiVersion: "v1",
      kind: "ConfigMap",
      metadata: { namespace, name: "dropped", labels: fluxLabels("kustomize", parent, "apps") },
    }),
    "helm.hooks": await configMap("hook", hookOf("gone")),
    "operator-sdk.primary": await configMap("operand", primaryResource("Secret", `${parent}/gone`)),
    "rancher.owners": await configMap("applied", appliedFor("/v1, Kind=Secret", parent, "gone")),
    "rbac.roles": await cluster.create(binding({ name: "no-role" }, [], { name: "gone" })),
    "argo-cd.applications": await configMap("argo", tracked(`gone:/ConfigMap:${namespace}/argo`)),
    "cert-manager.secrets": await cluster.secret(namespace, "tls", issuedFor("gone")),
    "eno.slices": await eno.slice(composition, "slice"),
    "external-secrets.owned": await operator.written(namespace, "owned"),
    "external-secrets.unowned": await operator.written(namespace, "unowned", { labels: MANAGED }),
    "flux.kustomizations": await configMap("flux", { labels: fluxLabels("kustomize", parent, "gone") }),
    "flux.helm-releases": await configMap("flux-helm", { labels: fluxLabels("helm", parent, "gone") }),
    "helm.releases": await configMap("helm", ofRelease(parent, "gone")),
    "hnc.copies": await configMap("copy", inheritedFrom(parent)),
    "olm.owners": await configMap("olm", { labels: olmLabels("ClusterServiceVersion", parent, "gone") }),
    "rbac.bindings": await cluster.create(binding({ name: "binding" }, [account("gone", parent)])),
    "reflector.mirrors": await configMap("mirror", mirrorOf(`${parent}/mirror`)),
    "sveltos.profiles": await sveltos.profile(lost, "profile"),
    "sveltos.config": await sveltos.secret(lost, "config"),
    "sveltos.reports": await sveltos.report(lost, "report"),
  };
});

test("without --enforce each rule reports its leak with the evidence, and nothing is written", async () => {
  const proxy = await cluster.proxy();

  const result = await proxy.kgc(SWEEP);

  expect(result.report.findings.map(({ rule }) => rule).sort()).toEqual(rules.map(({ id }) => id).sort());
  for (const { id, action } of rules) {
    const finding = result.finding(leaks[id]!);
    const reason = action === "advisory" ? "advisory" : "not-enforced";
    expect(finding).toMatchObject({ rule: id, decision: "report", reason });
    expect(finding?.owners.at(-1)?.evidence, id).toContain("GET /api");
    if (action !== "advisory") expect(finding?.remedy, id).toContain("--enforce");
  }
  // Cluster API isn't installed here, and Sveltos doesn't need it.
  expect(result.report.gaps).toEqual([]);
  expect(proxy.writes()).toEqual([]);
});

test("with no permission to read the owners, a leak is unknown or in a note, which names the permission", async () => {
  const read = { verbs: ["get", "list"] };
  const listOnly = { verbs: ["list"] };
  const user = await cluster.user([
    { ...listOnly, resources: ["configmaps", "secrets"], namespace: leaks["hnc.copies"]!.metadata.namespace },
    { ...listOnly, resources: ["secrets"], namespace: "projectsveltos" },
    { ...read, apiGroups: [RBAC], resources: ["clusterrolebindings"] },
    { ...read, apiGroups: ["hnc.x-k8s.io", "config.projectsveltos.io", "apps"], resources: ["*"] },
    { ...read, apiGroups: ["*"], resources: ["namespaces", "resourceslices", "eventreports"] },
  ]);
  const owners = {
    eno: "compositions",
    "external-secrets": "externalsecrets",
    hnc: "configmaps",
    reflector: "configmaps",
    sveltos: "sveltosclusters",
  };
  const scopes = ["", `-n ${leaks["hnc.copies"]!.metadata.namespace} -n projectsveltos`];
  const results = await Promise.all(
    scopes.map((scope) => cluster.kgc(`${SWEEP} ${ENFORCE} ${scope}`, { kubeconfig: user.kubeconfig })),
  );

  const notes = results
    .flatMap(({ report }) => report.warnings)
    .filter((text) => text.includes("can't judge"));
  for (const { id, action } of rules) {
    const finding = results.map((result) => result.finding(leaks[id]!)).find(Boolean);
    // Its Secret has an ownerReference, which is in the same doubt.
    if (action === "advisory" && id !== "external-secrets.renamed") {
      expect.soft(finding, id).toBeUndefined();
      // It asks nothing of a Kustomization that the scan didn't list.
      if (id === "flux.dropped") continue;
      expect
        .soft(
          notes.find((text) => text.includes(id)),
          id,
        )
        .toMatch(/cannot (get|list)/);
      continue;
    }
    const plural = owners[id.split(".")[0] as keyof typeof owners];
    expect.soft(finding?.decision, id).toBe("unknown");
    expect.soft(finding?.message, id).toMatch(new RegExp(`cannot (get|list) (resource )?"?${plural}`));
  }
});

test("an enforced preset is under the same guards as any rule", async () => {
  const young = await cluster.kgc(`sweep --yes -o json ${ENFORCE}`);
  const limited = await cluster.kgc(`${SWEEP} ${ENFORCE} --max-deletes 1`);

  expect(young.report.summary.delete).toBe(0);
  expect(young.finding(leaks["eno.slices"]!)?.reason).toBe("too-young");
  expect(limited.exitCode).toBe(4);
  for (const leak of Object.values(leaks)) expect(await cluster.exists(leak)).toBe(true);
});

test("a wholly advisory preset can't be enforced, but a user's copy of its rule can", async () => {
  const refused = await cluster.kgc(`${SWEEP} --enforce helm`);
  const shown = await cluster.kgc("rules show helm.releases");
  const config = { rules: [{ ...parse(shown.stdout), action: "delete" }] };
  const copied = await cluster.kgc(DRY_RUN, { config });

  expect(refused).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("advisory") });
  expect(copied.finding(leaks["helm.releases"]!)?.decision).toBe("delete");
});

// Last, because it deletes the leaks.
test("with --enforce every leak goes but the advisory ones", async () => {
  const result = await cluster.kgc(`${SWEEP} ${ENFORCE}`);

  expect(result.exitCode).toBe(0);
  for (const { id, action } of rules)
    expect(await cluster.exists(leaks[id]!), id).toBe(action === "advisory");
});
