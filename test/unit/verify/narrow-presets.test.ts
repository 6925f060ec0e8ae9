import { describe, expect, test } from "vitest";
import { dryRun } from "../../../src/engine/sweep.ts";
import { explain } from "../../../src/engine/views/explain.ts";
import type { Kind } from "../../../src/model/kind.ts";
import type { ObjectMeta } from "../../../src/model/object.ts";
import { presetRules } from "../../../src/rules/presets/index.ts";
import {
  CLUSTER_ROLE,
  CONFIG_MAP,
  DEPLOYMENT,
  type Fields,
  MemoryCluster,
  NAMESPACE,
  PV,
  PVC,
  SECRET,
  SERVICE_ACCOUNT,
} from "../../simulation/memory/index.ts";
import { gistOf, widely } from "../../simulation/narrow/answers.ts";
import { inMetadata } from "../../simulation/tampering.ts";
import { jobOn, type Options } from "./fixtures.ts";

const HOME = "shop";
const PRESETS = presetRules();

const kindOf = (group: string, kind: string, namespaced = true): Kind => ({
  ...SECRET,
  group,
  kind,
  plural: `${kind.toLowerCase()}s`,
  namespaced,
});
const KUSTOMIZATION = kindOf("kustomize.toolkit.fluxcd.io", "Kustomization");
const HELM_RELEASE = kindOf("helm.toolkit.fluxcd.io", "HelmRelease");
const APPLICATION = kindOf("argoproj.io", "Application");
const ROLE_BINDING = kindOf("rbac.authorization.k8s.io", "RoleBinding");
const EXTERNAL_SECRET = kindOf("external-secrets.io", "ExternalSecret");
const HNC = kindOf("hnc.x-k8s.io", "HNCConfiguration", false);
const HIERARCHY = kindOf("hnc.x-k8s.io", "HierarchyConfiguration");
const STATEFUL_SET = kindOf("apps", "StatefulSet");
const DAEMON_SET = kindOf("apps", "DaemonSet");
const KINDS = [
  ...[KUSTOMIZATION, HELM_RELEASE, APPLICATION, ROLE_BINDING, EXTERNAL_SECRET],
  ...[HNC, HIERARCHY, STATEFUL_SET, DAEMON_SET],
];

/** Adds an object, in `HOME` unless it is named as `NAMESPACE/NAME`. */
type Add = (kind: Kind, address: string, fields?: Fields & Pick<ObjectMeta, "managedFields">) => void;

function flux(add: Add): void {
  const marks = (tool: string, name: string) => ({
    labels: {
      [`${tool}.toolkit.fluxcd.io/name`]: name,
      [`${tool}.toolkit.fluxcd.io/namespace`]: "flux-system",
    },
    managedFields: [{ manager: `${tool}-controller` }],
  });
  const applying = (name: string) => {
    const inventory = { entries: [{ id: `${HOME}_${name}__ConfigMap` }] };
    return { body: { status: { conditions: [{ type: "Ready", status: "True" }], inventory } } };
  };
  add(KUSTOMIZATION, "flux-system/apps", applying("applied"));
  add(KUSTOMIZATION, "platform/other", applying("moved"));
  for (const name of ["applied", "dropped", "moved"]) add(CONFIG_MAP, name, marks("kustomize", "apps"));
  add(CONFIG_MAP, "abandoned", marks("kustomize", "gone"));
  add(HELM_RELEASE, "flux-system/chart");
  add(SECRET, "installed", marks("helm", "chart"));
  add(SECRET, "uninstalled", marks("helm", "gone"));
}

function argoCd(add: Add): void {
  const resources = [{ kind: "ConfigMap", namespace: HOME, name: "claimed" }];
  add(APPLICATION, "argocd/store", { body: { status: { resources } } });
  add(APPLICATION, "team/tools");
  const apps = {
    synced: "store",
    qualified: "team_tools",
    claimed: "renamed",
    left: "gone",
    lost: "team_gone",
  };
  for (const [name, app] of Object.entries(apps)) {
    const annotations = { "argocd.argoproj.io/tracking-id": `${app}:/ConfigMap:${HOME}/${name}` };
    add(CONFIG_MAP, name, { annotations });
  }
}

function helm(add: Add): void {
  add(SECRET, "releases/web.v1", { labels: { owner: "helm", name: "web" } });
  add(CONFIG_MAP, "releases/old.v1", { labels: { owner: "helm", name: "old" } });
  add(DEPLOYMENT, "other/templated", { labels: { "app.kubernetes.io/instance": "templated" } });
  for (const release of ["web", "old", "gone"]) {
    const annotations = {
      "meta.helm.sh/release-name": release,
      "meta.helm.sh/release-namespace": "releases",
    };
    add(CONFIG_MAP, `of-${release}`, { labels: { "app.kubernetes.io/managed-by": "Helm" }, annotations });
  }
  for (const release of ["web", "old", "templated", "gone"]) {
    add(SECRET, `hook-of-${release}`, {
      labels: { "app.kubernetes.io/instance": release },
      annotations: { "helm.sh/hook": "pre-install" },
      managedFields: [{ manager: "helm" }],
    });
  }
}

function applySets(add: Add): void {
  for (const [id, kind] of Object.entries({ secret: SECRET, custom: APPLICATION, gone: undefined })) {
    if (kind) add(kind, `sets/${id}`, { labels: { "applyset.kubernetes.io/id": id } });
    add(CONFIG_MAP, `part-of-${id}`, { labels: { "applyset.kubernetes.io/part-of": id } });
  }
}

function rbac(add: Add): void {
  add(SERVICE_ACCOUNT, "ci/deployer");
  add(CLUSTER_ROLE, "edit");
  const bind = (name: string, account: string, role: string) => {
    const subjects = [{ kind: "ServiceAccount", namespace: "ci", name: account }];
    add(ROLE_BINDING, name, { body: { subjects, roleRef: { kind: "ClusterRole", name: role } } });
  };
  bind("sound", "deployer", "edit");
  bind("to-nobody", "gone", "edit");
  bind("of-nothing", "deployer", "gone");
}

function externalSecrets(add: Add): void {
  add(EXTERNAL_SECRET, "near");
  add(EXTERNAL_SECRET, "vault/copied");
  for (const name of ["near", "copied", "stale"]) {
    add(SECRET, name, {
      labels: { "reconcile.external-secrets.io/created-by": "hash" },
      managedFields: [{ manager: `externalsecrets.external-secrets.io/${name}` }],
    });
  }
}

function reflector(add: Add): void {
  const mirror = (address: string, source: string) => {
    const prefix = "reflector.v1.k8s.emberstack.com";
    const annotations = { [`${prefix}/reflects`]: `certs/${source}`, [`${prefix}/auto-reflects`]: "True" };
    add(SECRET, address, { annotations });
  };
  // Three sources are gone, and only a mirror in another namespace shows that the rule works.
  for (const name of ["one", "two", "three"]) mirror(name, name);
  add(SECRET, "certs/live");
  mirror("other/live", "live");
}

function hnc(add: Add): void {
  const resources = [{ resource: "secrets", mode: "Propagate" }];
  add(HNC, "config", { body: { status: { resources } } });
  const labels = { "hnc.x-k8s.io/included-namespace": "true", "root.tree.hnc.x-k8s.io/depth": "2" };
  add(NAMESPACE, HOME, { labels });
  add(SECRET, "parent/inherited");
  add(SECRET, "root/moved-up");
  for (const name of ["inherited", "moved-up", "sourceless"])
    add(SECRET, name, { labels: { "hnc.x-k8s.io/inherited-from": "parent" } });
}

function storage(add: Add): void {
  const fieldsV1 = { "f:spec": { "f:accessModes": {} } };
  const claim = (address: string, labels: Record<string, string>) =>
    add(PVC, address, {
      uid: address,
      labels,
      spec: { resources: { requests: { storage: "1Gi" } } },
      managedFields: [{ manager: "kube-controller-manager", fieldsV1 }],
    });
  const sized = { replicas: 1, volumeClaimTemplates: [{ metadata: { name: "data" } }] };
  add(STATEFUL_SET, "db", { spec: sized });
  for (const name of ["data-db-0", "data-db-1", "data-gone-0"]) claim(name, { app: "db" });
  const claimRef = { namespace: HOME, name: "data-gone-0", uid: "data-gone-0" };
  add(PV, "disk", { spec: { persistentVolumeReclaimPolicy: "Delete", claimRef } });
  add(SECRET, "releases/queue.v1", { labels: { owner: "helm", name: "queue", status: "deployed" } });
  claim("data-queue-0", { "app.kubernetes.io/instance": "queue" });
}

const SYSTEMS: [string, (add: Add) => void, string[]][] = [
  [
    "Flux",
    flux,
    [
      "abandoned: flux.kustomizations advisory",
      "dropped: flux.dropped advisory",
      "uninstalled: flux.helm-releases advisory",
    ],
  ],
  ["Argo CD", argoCd, ["left: argo-cd.applications advisory", "lost: argo-cd.applications advisory"]],
  ["Helm", helm, ["of-gone: helm.releases advisory", "hook-of-gone: helm.hooks advisory"]],
  ["ApplySets", applySets, ["part-of-gone: applyset.members advisory"]],
  ["RBAC", rbac, ["of-nothing: rbac.roles advisory", "to-nobody: rbac.bindings advisory"]],
  ["External Secrets", externalSecrets, ["stale: external-secrets.owned not-enforced"]],
  ["Reflector", reflector, ["one", "three", "two"].map((name) => `${name}: reflector.mirrors not-enforced`)],
  ["HNC", hnc, ["moved-up: hnc.copies keep-if", "sourceless: hnc.copies not-enforced"]],
  [
    "storage",
    storage,
    [
      "data-db-1: kubernetes.scaled-down-claims protected-kind",
      "data-gone-0: kubernetes.statefulset-claims protected-kind",
      "data-queue-0: kubernetes.statefulset-claims keep-if",
    ],
  ],
];

function clusterOf(install: (add: Add) => void) {
  const cluster = new MemoryCluster();
  cluster.serveWorkloads();
  const extras = new Map<string | undefined, Partial<ObjectMeta>>();
  install((kind, address, { managedFields, ...fields } = {}) => {
    const [name = "", namespace = HOME] = address.split("/").reverse();
    extras.set(cluster.add(kind, name, { namespace, ...fields }).uid, { managedFields, generation: 1 });
  });
  const jobWith = (options: Options) => {
    const connection = jobOn(cluster, {
      presets: PRESETS,
      scope: { namespaces: [HOME] },
      discovery: ({ kinds }) => ({ kinds: [...kinds, ...KINDS] }),
      ...options,
    });
    return inMetadata(({ uid }) => extras.get(uid) ?? {})(connection).job;
  };
  return { cluster, jobWith };
}

describe.each(SYSTEMS)("with the owners of %s in other namespaces", (_, install, expected) => {
  const { cluster, jobWith } = clusterOf(install);

  test("a narrow sweep finds the orphans, and only those", async () => {
    const { findings, warnings } = await dryRun(jobWith({}));
    expect(findings.map(({ object, rule, reason }) => `${object.name}: ${rule} ${reason}`)).toEqual(expected);
    expect(warnings).toEqual([]);
  });

  test.each<[string, Options]>([
    ["as they come", {}],
    [
      "enforced",
      {
        enforce: ["external-secrets.owned", "reflector", "hnc", "kubernetes.statefulset-claims"],
        allowedKinds: [PVC.kind],
      },
    ],
    ["without Secrets", { excludedKinds: [SECRET.kind] }],
  ])("a narrow sweep with the presets %s gives the report of a whole scan", async (__, options) => {
    expect(gistOf(await dryRun(jobWith(options)))).toEqual(gistOf(await dryRun(widely(jobWith(options)))));
  });

  test("a sweep of the cluster has the same findings in that namespace", async () => {
    const { findings } = await dryRun(jobWith({ scope: {} }));
    const narrow = await dryRun(jobWith({}));
    expect(gistOf(narrow.findings)).toEqual(
      gistOf(findings.filter(({ object }) => object.namespace === HOME)),
    );
  });

  test.each([[[]], [["Node"]]])(
    "explain gives the answer of a whole scan, under --kinds %j",
    async (kinds) => {
      const options = { scope: { namespaces: [HOME], kinds } };
      for (const { kind, name } of cluster.world.filter(({ namespace }) => namespace === HOME)) {
        const focus = { kind: kind.kind, name };
        expect(gistOf(await explain(jobWith(options), focus))).toEqual(
          gistOf(await explain(widely(jobWith(options)), focus)),
        );
      }
    },
  );
});
