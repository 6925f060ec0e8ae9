import { createHash } from "node:crypto";
import { beforeAll, expect, test } from "vitest";
import { fault, kgc, named, ownerRef, useCluster } from "../../support/index.ts";
import { mirrorOf } from "./fixtures/ecosystem.ts";
import { installExternalSecrets } from "./fixtures/external-secrets.ts";
import { SWEEP, verdicts } from "./fixtures/shared.ts";

const cluster = useCluster({ controllerManager: true });
const ENFORCED = `${SWEEP} --enforce external-secrets`;
let operator: Awaited<ReturnType<typeof installExternalSecrets>>;

beforeAll(async () => {
  operator = await installExternalSecrets(cluster);
  // A rule that finds no settled owner at all deletes nothing.
  const namespace = await cluster.namespace();
  await operator.externalSecret(namespace, "settled");
  await operator.written(namespace, "settled");
});

/** The operator hashes a name that would make its field manager longer than 63 characters. */
const writerOf = (name: string) =>
  name.length > 27 ? `sha3/${createHash("sha3-224").update(name).digest("hex")}` : name;

/** A live ExternalSecret, and in another namespace all of its Secret but the ownerReference. */
async function wholeCopy(name: string, target?: string) {
  const [home, namespace] = [await cluster.namespace(), await cluster.namespace()];
  const owner = await operator.externalSecret(
    home,
    name,
    target === undefined ? undefined : { name: target },
  );
  const original = await operator.written(
    home,
    target ?? name,
    { ownerReferences: [ownerRef(owner)] },
    writerOf(name),
  );
  const { labels, managedFields } = original.metadata;
  const copy = await cluster.create({
    ...original,
    metadata: { namespace, name: target ?? name, labels, managedFields },
  });
  expect(copy.metadata.managedFields.map(({ manager }) => manager)).toContain(managedFields[0].manager);
  return { namespace, owner, original, copy };
}

/** Sweeps one namespace under the roles that `kgc rbac` prints for `granted`. */
async function sweepUnderRoles(namespace: string, granted: string) {
  await cluster.create(named("v1", "ServiceAccount", "kgc", namespace));
  const roles = await cluster.kgc(`rbac -n ${namespace} ${granted} --service-account ${namespace}/kgc`);
  await cluster.kubectl(["apply", "-f", "-"], roles.stdout);
  await cluster.rbacSettled();
  const { kubeconfig } = await cluster.actAs(namespace, "kgc");
  return kgc(`${ENFORCED} --enforce reflector -n ${namespace}`, { kubeconfig });
}

test.each([
  ["its own name", "short", undefined],
  ["another name", "writer", "target"],
  ["another name, with the longest name that is spelt out", "a".repeat(27), "spelt"],
  ["another name, with the shortest name that is hashed", "b".repeat(28), "hashed"],
  ["its own name, which is hashed", "c".repeat(100), undefined],
])("a whole copy stays as long as an ExternalSecret that targets %s", async (_, name, target) => {
  const { namespace, owner, copy } = await wholeCopy(name, target);

  expect(verdicts(await cluster.kgc(`${ENFORCED} -n ${namespace}`))).toEqual({});
  expect(await cluster.exists(copy)).toBe(true);

  await cluster.delete(owner);
  expect((await cluster.kgc(`${ENFORCED} -n ${namespace}`)).finding(copy)?.outcome).toBe("deleted");
});

test("explain names the ExternalSecret that keeps a copy", async () => {
  const { namespace, owner } = await wholeCopy("explained");

  const { stdout } = await cluster.kgc(`explain secret/explained -n ${namespace} -o json`);

  expect(JSON.parse(stdout).verdict).toContain(`${owner.metadata.namespace}/explained is present`);
});

test("an ExternalSecret elsewhere saves nothing by its name alone, or by its target alone", async () => {
  const [namespace, other] = [await cluster.namespace(), await cluster.namespace()];
  await operator.written(namespace, "same-writer");
  await operator.externalSecret(other, "same-writer", { name: "unrelated" });
  await operator.written(namespace, "same-target");
  await operator.externalSecret(other, "a-stranger-with-a-name-that-is-hashed", { name: "same-target" });

  expect(verdicts(await cluster.kgc(`${ENFORCED} -n ${namespace}`))).toEqual({
    "Secret/same-writer": "delete unclaimed",
    "Secret/same-target": "delete unclaimed",
  });
});

test("a copy stays for an ExternalSecret that comes back after the plan", async () => {
  const { namespace, owner, copy } = await wholeCopy("late");
  await cluster.delete(owner);
  const proxy = await cluster.proxy();
  const everywhere = /^GET \S*\/v1\/externalsecrets\b/;
  await proxy.kgc(`${ENFORCED} --dry-run -n ${namespace}`);
  const skip = proxy.sent(everywhere).length - 1;
  proxy.on(
    everywhere,
    fault.after(() => operator.externalSecret(owner.metadata.namespace, "late")),
    { skip, times: 1 },
  );

  const result = await proxy.kgc(`${ENFORCED} -n ${namespace}`);

  expect(result.finding(copy)?.outcome).toBe("skipped");
  expect(await cluster.exists(copy)).toBe(true);
});

test("the printed roles for one namespace tell a copy from an orphan", async () => {
  const { namespace } = await wholeCopy("granted");
  await operator.written(namespace, "lost");

  const result = await sweepUnderRoles(namespace, "--enforce external-secrets");

  expect(verdicts(result)).toEqual({ "Secret/lost": "delete unclaimed" });
  expect(result.report.gaps).toEqual([]);
});

test("a role that can't list across namespaces keeps what may be a copy, and sweeps the rest", async () => {
  const { namespace, copy } = await wholeCopy("withheld");
  const live = await operator.externalSecret(namespace, "healthy");
  await operator.written(namespace, "healthy", { ownerReferences: [ownerRef(live)] });
  const parent = await cluster.configMap(namespace, "parent", mirrorOf(`${namespace}/gone`));
  await operator.written(namespace, "child", { ownerReferences: [ownerRef(parent)] });

  const result = await sweepUnderRoles(namespace, "");

  expect(verdicts(result)).toEqual({
    "Secret/withheld": "unknown rule-error",
    "ConfigMap/parent": "delete owner-absent",
  });
  expect(result.finding(copy)?.message).toMatch(/externalsecrets.*403/);
  expect([result.exitCode, result.report.gaps, await cluster.exists(parent)]).toEqual([0, [], false]);
});
