import { beforeAll } from "vitest";
import { itemStore } from "../../fixtures/adapters/item-store.ts";
import { type Cluster, named } from "../../support/index.ts";
import type { RunResult } from "../../support/kgc.ts";

export const TENANT_OWNER = {
  kind: "Tenant.example.com",
  name: { label: "tenant" },
  namespace: { label: "namespace" },
};

/** An enforced rule whose items belong to Tenants. */
export function exportsRule(command: readonly string[], more: object = {}) {
  const dependents = { external: { command, timeout: "2m" } };
  return { id: "exports", action: "delete", dependents, owner: TENANT_OWNER, ...more };
}

/** Each finding as `decision reason outcome`, by name. */
export const verdicts = ({ report }: RunResult) =>
  Object.fromEntries(
    report.findings.map(({ object, decision, reason, outcome }) => [
      object.name,
      `${decision} ${reason} ${outcome}`,
    ]),
  );

/** Each change as `action outcome`, by name. */
export const changes = ({ report }: RunResult) =>
  Object.fromEntries(
    report.changes.map(({ object, action, outcome }) => [object.name, `${action} ${outcome}`]),
  );

export const DELETED = "delete owner-absent deleted";

/** Installs the Tenant kind. The result gives a test a namespace with the Tenant `live`, and a store with its item. */
export function useTenants(cluster: Cluster) {
  beforeAll(() => cluster.crd("example.com/v1", "Tenant"));
  return async (ruleKeys: object = {}, adapter: Parameters<typeof itemStore>[0] = {}) => {
    const namespace = await cluster.namespace();
    const store = await itemStore(adapter);
    const tenant = (name: string, metadata: object = {}) => {
      const object = named("example.com/v1", "Tenant", name, namespace);
      return cluster.create({ ...object, metadata: { ...object.metadata, ...metadata } });
    };
    const live = await tenant("live");
    // An owner that is younger than all its items looks restored.
    store.add("live-1", namespace, "live", { createdAt: live.metadata.creationTimestamp });
    const config = { rules: [exportsRule(store.command, ruleKeys)] };
    const sweep = (flags = "", { kgc }: Pick<Cluster, "kgc"> = cluster) =>
      kgc(`sweep --yes -o json -n ${namespace} ${flags}`, { config });
    return { namespace, store, tenant, live, config, sweep };
  };
}
