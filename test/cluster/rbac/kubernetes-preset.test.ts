import { expect, test } from "vitest";
import { kgc, named, uniqueName, useCluster } from "../../support/index.ts";
import { nodeLease } from "../presets/fixtures/kubernetes.ts";
import { storageOf } from "../presets/fixtures/storage.ts";

const cluster = useCluster({ controllerManager: true });
const storage = storageOf(cluster);
const ENFORCED = "--enforce kubernetes --allow-kinds pvc";

/** A new account with exactly the roles that `kgc rbac` prints for these flags. */
async function accountFor(flags: string) {
  const name = uniqueName("kgc");
  await cluster.create(named("v1", "ServiceAccount", name, "default"));
  const { stdout: roles } = await cluster.kgc(`rbac ${flags} --service-account default/${name}`);
  await cluster.kubectl(["apply", "-f", "-"], roles);
  await cluster.rbacSettled();
  const { kubeconfig } = await cluster.actAs("default", name);
  const sweep = async (more = "") => {
    const result = await kgc(`sweep --yes -o json ${flags} ${more}`, { kubeconfig });
    expect(result.exitCode, result.stderr).toBe(0);
    expect(result.report.gaps).toEqual([]);
    return result;
  };
  return { roles, sweep };
}

async function leakedClaim() {
  const namespace = await cluster.namespace();
  await storage.reserve(namespace, "data-db-0", "Delete");
  await storage.leak(namespace, "db");
  return { namespace, claim: await storage.untilPhase(storage.claim(namespace, "data-db-0"), "Bound") };
}

test.each(["cluster", "namespace"])(
  "the roles for one %s let a sweep mark a deleted set's claim for the rule's grace, and delete it",
  async (reach) => {
    const { namespace, claim } = await leakedClaim();
    const { sweep } = await accountFor(`${ENFORCED} ${reach === "namespace" ? `-n ${namespace}` : ""}`);

    const marked = await sweep("--min-age 1s");
    expect(marked.report.changes).toMatchObject([{ action: "mark", outcome: "done" }]);
    expect(marked.report.warnings.filter((warning) => warning.includes("kubernetes."))).toEqual([]);

    await sweep("--min-age 0");
    await storage.untilGone(claim);
  },
);

test.each(["", "-n kube-node-lease"])(
  "the roles under %j let a sweep delete a Node's Lease",
  async (scope) => {
    const lease = await cluster.create(nodeLease(uniqueName("node")));
    const { sweep } = await accountFor(`--enforce kubernetes ${scope}`);

    expect((await sweep("--min-age 0")).finding(lease)?.outcome).toBe("deleted");
  },
);

test("the roles for one namespace hold no right for the rule about APIServices", async () => {
  const { roles } = await accountFor("--enforce kubernetes.api-services -n default");
  expect(roles).not.toContain("ClusterRole");
});

test("a binding's ClusterRole that a Role can't read is a warning, and its advice lifts it", async () => {
  const namespace = await cluster.namespace();
  await cluster.kubectl([
    "create",
    "rolebinding",
    "view",
    "-n",
    namespace,
    "--clusterrole=view",
    "--user=ann",
  ]);

  const { report } = await (
    await accountFor(`-n ${namespace}`)
  ).sweep("--fail-on unknown,incomplete,orphans");
  const advice = /can't judge.*"kgc rbac (.*)" prints/.exec(report.warnings.join("\n"))?.[1];
  expect(advice).toBe(`-n ${namespace} --enable rbac.bindings,rbac.roles`);

  const lifted = await (await accountFor(advice ?? "")).sweep();
  expect(lifted.report.rules).toContainEqual(expect.objectContaining({ id: "rbac.roles", unknown: 0 }));
  expect(lifted.report.warnings.join()).not.toContain("can't judge");
});
