import { beforeAll, describe, expect, test } from "vitest";
import { named, ownerRef, useCluster } from "../../support/index.ts";
import {
  account,
  fluxLabels,
  installEcosystem,
  issuedFor,
  mirrorOf,
  olmLabels,
} from "./fixtures/ecosystem.ts";
import { MANAGED } from "./fixtures/external-secrets.ts";
import { inheritedFrom } from "./fixtures/hnc.ts";
import { binding, DRY_RUN, RBAC, secretWrittenBy, SWEEP, verdicts } from "./fixtures/shared.ts";

const cluster = useCluster();
const ADVISED = "report advisory";
let kinds: Awaited<ReturnType<typeof installEcosystem>>;

beforeAll(async () => {
  kinds = await installEcosystem(cluster);
});

const findings = async (flags: string) => verdicts(await cluster.kgc(`${DRY_RUN} ${flags}`));
const clusterRole = (metadata: object) =>
  cluster.create({ apiVersion: `${RBAC}/v1`, kind: "ClusterRole", metadata });

/** The objects to which controllers copy the labels of `parent`. */
async function copyLabels(parent: Awaited<ReturnType<typeof cluster.get>>) {
  const { namespace, labels } = parent.metadata;
  await cluster.create({
    apiVersion: "v1",
    kind: "Endpoints",
    metadata: { namespace, name: "copy", labels },
  });
  await cluster.secret(namespace, "child", { labels, ownerReferences: [ownerRef(parent)] });
  await cluster.secret(namespace, "generated", { labels: { ...labels, ...MANAGED } });
  await cluster.secret(namespace, "propagated", { labels: { ...labels, ...inheritedFrom("parent").labels } });
}

describe("flux", () => {
  test("finds the objects of a Kustomization that is gone, but not copies or those that opted out", async () => {
    const [namespace, system] = [await cluster.namespace(), await cluster.namespace()];
    await kinds.kustomizations.create({ namespace: system, name: "live" });
    await kinds.kustomizations.create({ namespace, name: "gone" });
    await cluster.configMap(namespace, "live", { labels: fluxLabels("kustomize", system, "live") });
    const labels = fluxLabels("kustomize", system, "gone");
    await copyLabels(await cluster.configMap(namespace, "lost", { labels }));
    for (const [key, value] of Object.entries({ prune: "disabled", reconcile: "disabled", ssa: "Ignore" })) {
      const optOut = { [`kustomize.toolkit.fluxcd.io/${key}`]: value };
      await cluster.configMap(namespace, `${key}-label`, { labels: { ...labels, ...optOut } });
      await cluster.configMap(namespace, `${key}-annotation`, { labels, annotations: optOut });
    }

    expect(await findings(`-n ${namespace}`)).toEqual({ "ConfigMap/lost": ADVISED });
  });

  test("finds the objects of a HelmRelease that is gone, but not what an uninstall leaves", async () => {
    const namespace = await cluster.namespace();
    await kinds.helmReleases.create({ namespace, name: "live" });
    await cluster.configMap(namespace, "live", { labels: fluxLabels("helm", namespace, "live") });
    const labels = fluxLabels("helm", namespace, "gone");
    await copyLabels(await cluster.configMap(namespace, "lost", { labels }));
    await cluster.configMap(namespace, "kept", {
      labels,
      annotations: { "helm.sh/resource-policy": "keep" },
    });
    await cluster.configMap(namespace, "hook", { labels, annotations: { "helm.sh/hook": "pre-install" } });
    await cluster.patch(kinds.certificates.definition, { metadata: { labels } });

    expect(await findings("--only flux.helm-releases")).toEqual({ "ConfigMap/lost": ADVISED });
  });
});

describe("cert-manager", () => {
  test("finds the Secrets that cert-manager left, but not copies of a live one", async () => {
    const [namespace, elsewhere] = [await cluster.namespace(), await cluster.namespace()];
    const issue = (name: string, certificate: string) =>
      secretWrittenBy(cluster, "cert-manager-certificates-issuing", {
        namespace,
        name,
        ...issuedFor(certificate),
      });
    await kinds.certificates.create({ namespace, name: "web" }, { spec: { secretName: "live" } });
    await kinds.certificates.create(
      { namespace: elsewhere, name: "wildcard" },
      { spec: { secretName: "tls" } },
    );
    await issue("live", "web");
    await issue("superseded", "web");
    await issue("namesake", "wildcard");
    await cluster.secret(namespace, "restored", issuedFor("gone"));
    await cluster.secret(namespace, "copied", issuedFor("wildcard"));
    await cluster.secret(
      namespace,
      "mirrored",
      issuedFor("gone", mirrorOf("certs/tls", "False").annotations),
    );
    await cluster.secret(namespace, "pushed", { ...issuedFor("gone"), labels: MANAGED });

    expect(await findings(`-n ${namespace}`)).toEqual({
      "Secret/superseded": ADVISED,
      "Secret/namesake": ADVISED,
      "Secret/restored": ADVISED,
    });
  });
});

describe("olm", () => {
  test("finds the objects of a ClusterServiceVersion or an OperatorGroup that is gone", async () => {
    const namespace = await cluster.namespace();
    await kinds.versions.create({ namespace, name: "live" });
    await kinds.operatorGroups.create({ namespace, name: "live" });
    for (const kind of ["ClusterServiceVersion", "OperatorGroup", "Unheard"]) {
      for (const name of ["live", "gone"])
        await clusterRole({ name: `${name}-${kind}`, labels: olmLabels(kind, namespace, name) });
    }
    const labels = olmLabels("ClusterServiceVersion", namespace, "gone");
    await copyLabels(await cluster.configMap(namespace, "lost", { labels }));

    expect(await findings("--only olm")).toEqual({
      "ClusterRole/gone-ClusterServiceVersion": ADVISED,
      "ClusterRole/gone-OperatorGroup": ADVISED,
      "ConfigMap/lost": ADVISED,
    });
  });
});

describe("rbac", () => {
  test("finds a binding only if its subjects are all absent ServiceAccounts", async () => {
    const namespace = await cluster.namespace();
    await cluster.create(named("v1", "ServiceAccount", "live", namespace));
    const gone = account("gone", namespace);
    const subjectsOf = {
      lost: [gone, account("also-gone")],
      namesake: [account("live", "default")],
      local: [account("live")],
      "one-left": [gone, account("live", namespace)],
      user: [gone, { kind: "User", name: "alice" }],
      group: [gone, { kind: "Group", name: "admins" }],
      empty: [],
    };
    for (const [name, subjects] of Object.entries(subjectsOf))
      await cluster.create(binding({ namespace, name }, subjects));
    await cluster.create(binding({ name: "lost" }, [gone]));
    await cluster.create(binding({ name: "system:controller:extra" }, [gone]));
    await cluster.create(
      binding({ name: "add-on", labels: { "addonmanager.kubernetes.io/mode": "Reconcile" } }, [gone]),
    );

    expect(await findings("--only rbac")).toEqual({
      "RoleBinding/lost": ADVISED,
      "RoleBinding/namesake": ADVISED,
      "ClusterRoleBinding/lost": ADVISED,
    });
  });
});

describe("reflector", () => {
  test("deletes an automatic mirror whose source is gone, and no mirror that a user made", async () => {
    const [namespace, source] = [await cluster.namespace(), await cluster.namespace()];
    await cluster.secret(source, "tls");
    await cluster.secret(namespace, "tls", mirrorOf(`${source}/tls`));
    await cluster.configMap(namespace, "tls", mirrorOf(`${source}/tls`));
    await cluster.secret(namespace, "lost", mirrorOf(`${source}/lost`));
    await cluster.secret(namespace, "manual", mirrorOf(`${source}/lost`, "False"));
    await cluster.secret(namespace, "garbled", mirrorOf("lost"));
    const annotations = { "reflector.v1.k8s.emberstack.com/reflects": `${source}/lost` };
    await cluster.secret(namespace, "not-filled-yet", { annotations });

    const result = await cluster.kgc(`${SWEEP} --enforce reflector -n ${namespace}`);

    expect(verdicts(result)).toEqual({
      "ConfigMap/tls": "delete owner-absent",
      "Secret/lost": "delete owner-absent",
    });
    expect(result.report.summary.outcomes.deleted).toBe(2);
  });

  test("keeps the copy of a mirror that External Secrets wrote, and deletes the mirror beside it", async () => {
    const namespace = await cluster.namespace();
    const write = (manager: string, name: string) =>
      secretWrittenBy(cluster, manager, { namespace, name, ...mirrorOf(`elsewhere/${name}`) });
    // PushSecret names no manager, so the server takes the name of its program.
    const copies = [
      await write("external-secrets", "pushed"),
      await write("externalsecrets.external-secrets.io/db", "db"),
    ];
    const mirror = await write("unknown", "mirror");

    const result = await cluster.kgc(`${SWEEP} --enforce reflector -n ${namespace}`);

    expect(verdicts(result)).toEqual({
      "Secret/db": "protected keep-if",
      "Secret/mirror": "delete owner-absent",
      "Secret/pushed": "protected keep-if",
    });
    expect(await cluster.exists(mirror)).toBe(false);
    for (const copy of copies) expect(await cluster.exists(copy)).toBe(true);
  });

  test("a live source keeps a mirror that External Secrets wrote from other rules", async () => {
    const [source, namespace] = [await cluster.namespace(), await cluster.namespace()];
    await cluster.secret(source, "db");
    const gone = await cluster.configMap(namespace, "gone");
    await cluster.delete(gone);
    const metadata = {
      namespace,
      name: "db",
      ownerReferences: [ownerRef(gone)],
      ...mirrorOf(`${source}/db`),
    };
    await secretWrittenBy(cluster, "external-secrets", metadata);

    const result = await cluster.kgc(`${SWEEP} -n ${namespace}`);

    expect(verdicts(result)).toEqual({ "Secret/db": "protected owned-elsewhere" });
  });
});
