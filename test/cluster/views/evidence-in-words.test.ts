import { expect, test } from "vitest";
import { danglingRef, fault, useCluster } from "../../support/index.ts";

const cluster = useCluster();

const config = `
version: 1
rules:
  - id: released
    dependents: { kinds: [Secret], selector: by }
    owner: { kind: ConfigMap, name: { label: by }, releasedIf: "true" }
  - id: unclaimed
    dependents: { kinds: [Secret], selector: claimable }
    claimedBy: { kind: ConfigMap, names: { field: data.secret } }
`;

test("the table says in words each way in which an owner was shown absent, behind a guard too", async () => {
  const namespace = await cluster.namespace();
  const at = (name, more = {}) => ({ namespace, name, ...more });
  await cluster.create({ apiVersion: "v1", kind: "ConfigMap", metadata: at("live") });
  const owned = (apiVersion, kind, name) => ({ ownerReferences: [danglingRef(apiVersion, kind, name)] });
  await cluster.secret(namespace, "a", owned("v1", "ConfigMap", "gone"));
  await cluster.secret(namespace, "b", owned("v1", "ConfigMap", "live"));
  await cluster.secret(namespace, "c", owned("example.com/v1", "Redis", "cache"));
  await cluster.secret(namespace, "d", { labels: { by: "live" } });
  await cluster.secret(namespace, "e", { labels: { claimable: "true" } });
  await cluster.create({
    apiVersion: "rbac.authorization.k8s.io/v1",
    kind: "ClusterRole",
    metadata: { name: "f", ...owned("v1", "ConfigMap", "far") },
  });

  const { stdout } = await cluster.kgc("sweep --dry-run", { config });

  for (const row of [
    /Secret\/a .*ConfigMap gone was not found\n/,
    /Secret\/b .*ConfigMap live now has another UID\n/,
    /Secret\/c .*the kind Redis is no longer served\n/,
    /Secret\/d .*ConfigMap live has let go of it\n/,
    /Secret\/e .*no ConfigMap claims it\n/,
    /ClusterRole\/f .*ConfigMap far was not found in any namespace\n/,
  ])
    expect(stdout).toMatch(row);
  expect(stdout).toContain("Held (protected): too young");
  expect(stdout).not.toContain("GET /");
});

test("an unknown names the right that is missing, without the request", async () => {
  const namespace = await cluster.namespace();
  await cluster.secret(namespace, "child", { ownerReferences: [danglingRef("v1", "ConfigMap", "owner")] });
  const proxy = await cluster.proxy();
  const message = 'User "ci" cannot get resource "configmaps"';
  proxy.on("GET /configmaps/owner", fault.answer(403, { kind: "Status", reason: "Forbidden", message }));

  const { stdout } = await proxy.kgc(`sweep --dry-run -n ${namespace}`);

  expect(stdout).toContain(`· ConfigMap ${namespace}/owner: 403 Forbidden: ${message}\n`);
});
