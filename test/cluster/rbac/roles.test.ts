import { beforeAll, expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { danglingRef, kgc, named, ownerRef, useCluster } from "../../support/index.ts";

const cluster = useCluster();
const GROUP = "preview.example.com";
let environments;

beforeAll(async () => {
  environments = await cluster.crd(`${GROUP}/v1`, "Environment");
  await cluster.crd(`${GROUP}/v1`, "Tenant", { scope: "Cluster" });
  await cluster.namespace("previews");
  await environments.create({ namespace: "previews", name: "live" });
});

const previewRule = (extra = {}) => ({
  id: "previews",
  action: "delete",
  dependents: { kinds: ["ConfigMap"], selector: "environment" },
  owner: { kind: `Environment.${GROUP}`, name: { label: "environment" }, namespace: "previews" },
  ...extra,
});

const documentsOf = (text) => parseAllDocuments(text).map((document) => document.toJS());

/** Each right as `PLACE VERB RESOURCE`. */
async function rights(flags, config?) {
  const { stdout, exitCode, stderr } = await cluster.kgc(`rbac ${flags}`, { config });
  expect(exitCode, stderr).toBe(0);
  return documentsOf(stdout).flatMap(({ metadata, rules }) =>
    rules.flatMap(({ resources, verbs }) =>
      verbs.flatMap((verb) => resources.map((each) => `${metadata.namespace ?? "*"} ${verb} ${each}`)),
    ),
  );
}

const writes = (all) => all.filter((right) => !/ (get|list) /.test(right));

/** Sweeps as a new account that has exactly the printed roles. */
async function sweepUnderRoles(namespace, flags, config?) {
  await cluster.create(named("v1", "ServiceAccount", "kgc", namespace));
  const roles = await cluster.kgc(`rbac ${flags} --service-account ${namespace}/kgc`, { config });
  await cluster.kubectl(["apply", "-f", "-"], roles.stdout);
  await cluster.rbacSettled();
  const { kubeconfig } = await cluster.actAs(namespace, "kgc");
  const result = await kgc(`sweep --yes --min-age 0 -o json ${flags}`, { kubeconfig, config });
  expect(result.exitCode, result.stderr).toBe(0);
  expect(result.report.gaps).toEqual([]);
  return Object.assign(result, { kubeconfig });
}

async function plant() {
  const namespace = await cluster.namespace();
  const orphan = await cluster.configMap(namespace, "orphan", { ownerReferences: [danglingRef()] });
  const leak = await cluster.configMap(namespace, "leak", { labels: { environment: "gone" } });
  const used = await cluster.configMap(namespace, "used", { labels: { environment: "live" } });
  const child = await cluster.configMap(namespace, "child", { ownerReferences: [ownerRef(used)] });
  const survivors = async () => {
    const left = await cluster.list("v1", "ConfigMap", { namespace });
    return left.map(({ metadata }) => metadata.name).sort();
  };
  return { namespace, orphan, leak, used, child, survivors };
}

test("a cluster-wide sweep under the printed roles deletes what it should, with no gap", async () => {
  const { namespace, survivors } = await plant();
  await sweepUnderRoles(namespace, "", { rules: [previewRule()] });
  expect(await survivors()).toEqual(["child", "used"]);
});

test("a sweep of one namespace needs only Roles, and has no gap", async () => {
  const { namespace, survivors } = await plant();
  const config = { rules: [previewRule()] };
  const all = await rights(`-n ${namespace}`, config);
  expect(all.filter((right) => !right.startsWith(`${namespace} `))).toEqual([
    "previews get environments",
    "previews list environments",
  ]);

  await sweepUnderRoles(namespace, `-n ${namespace}`, config);
  expect(await survivors()).toEqual(["child", "used"]);
});

test("the Role lets the guard see that its Namespace is kept", async () => {
  const { namespace, orphan, survivors } = await plant();
  await cluster.patch(named("v1", "Namespace", namespace), { metadata: { labels: { "kgc/keep": "true" } } });
  const result = await sweepUnderRoles(namespace, `-n ${namespace}`);
  expect(result.finding(orphan)?.reason).toBe("kept");
  expect(await survivors()).toHaveLength(4);
});

test("a sweep with no right to Secrets deletes the rest, with no gap", async () => {
  const { namespace, survivors } = await plant();
  const secret = await cluster.secret(namespace, "orphan", { ownerReferences: [danglingRef()] });
  const { kubeconfig } = await sweepUnderRoles(namespace, "--exclude-kinds secrets", {
    rules: [previewRule()],
  });

  expect(await survivors()).toEqual(["child", "used"]);
  expect(await cluster.exists(secret)).toBe(true);
  const unexcluded = await kgc("sweep --dry-run -o json", { kubeconfig });
  expect(unexcluded.report.gaps.map(({ what }) => what)).toContainEqual(expect.stringMatching(/^secrets/));
  await cluster.delete(secret);
});

test("the roles for --grace let a sweep mark, and those for --dry-run=server let it rehearse", async () => {
  const marking = await plant();
  await sweepUnderRoles(marking.namespace, `-n ${marking.namespace} --grace 1h`);
  expect((await cluster.get(marking.orphan)).metadata.annotations).toHaveProperty("kgc/orphaned-since");

  const { namespace, orphan } = await plant();
  const result = await sweepUnderRoles(namespace, `-n ${namespace} --dry-run=server`);
  expect(result.finding(orphan)?.outcome).toBe("planned");
});

test("a client dry run gets no write, and nothing gets a wildcard or a subresource", async () => {
  const all = await rights("--dry-run --grace 1h");
  expect(all).toContain("* list secrets");
  expect(writes(all)).toEqual([]);
  expect(all.map((right) => right.split(" ")[2]).filter((each) => /[*/]/.test(each))).toEqual([]);
});

test("grants delete only on kinds that an enforced rule can reach", async () => {
  const standard = writes(await rights(""));
  expect(standard).toContain("* delete secrets");
  expect(
    standard.filter((right) => /patch|namespaces| nodes|persistentvolume|customresourcedef/.test(right)),
  ).toEqual([]);
  expect(writes(await rights("--kinds pvc,ns,cm --allow-kinds pvc"))).toEqual([
    "* delete configmaps",
    "* delete persistentvolumeclaims",
  ]);
  expect(writes(await rights("--only previews", { rules: [previewRule()] }))).toEqual([
    "* delete configmaps",
  ]);
  const reporting = { rules: [previewRule({ action: "report" })] };
  expect(writes(await rights("--disable owner-refs", reporting))).toEqual([]);
});

test("grants patch on the owners that a rule finalizes", async () => {
  const dependents = { external: { command: ["exports"] } };
  const config = { rules: [previewRule({ dependents })] };
  expect(writes(await rights("--only previews", config))).toEqual([]);
  expect(writes(await rights("--only previews --finalize previews", config))).toEqual([
    "* patch environments",
  ]);
});

test("under -n, reaches beyond the namespace only as far as a rule reads", async () => {
  const rules = [
    previewRule({ owner: { kind: { cel: `'Tenant.${GROUP}'` }, name: { label: "tenant" } } }),
    previewRule({
      id: "claims",
      after: ["previews"],
      owner: { kind: "Service", name: "web" },
      claimedBy: { kind: "Deployment", names: { field: "metadata.name" }, namespace: "shop" },
    }),
  ];
  const beyond = (await rights("-n shop", { rules })).filter((right) => !right.startsWith("shop "));
  expect(beyond.sort()).toEqual([
    "* get tenants",
    "* list configmaps",
    "* list deployments",
    "* list tenants",
  ]);
});

test("says that listing Secrets means reading them, and warns of a kind that it can't place", async () => {
  const config = { rules: [previewRule({ dependents: { kinds: ["ConfigMapp"] } })] };
  const { stdout, stderr } = await cluster.kgc("rbac", { config });
  expect(stdout).toMatch(/^# .*right to read Secrets.*--exclude-kinds secrets/m);
  expect(stderr).toContain('the rule previews: the cluster serves no kind "ConfigMapp"');
});
