import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { useCluster } from "../../support/index.ts";
import { DELETED, held, SWEEP, verdicts } from "../sweep/fixtures.ts";
import { leaked, mounting, stage } from "../uses/stage.ts";

const cluster = useCluster({ controllerManager: true });

/** Orphans of each fate, and the account that has the released roles and nothing else. */
async function underRoles(file, orphaned) {
  const { namespace, secret, pod, bound } = await stage(cluster);
  await secret("unused", orphaned);
  await secret("mounted", orphaned);
  await pod("web", mounting("mounted"));
  await bound("data", "Delete", orphaned);
  const roles = readFileSync(new URL(`../../fixtures/released-roles/${file}`, import.meta.url), "utf8");
  await cluster.create({ apiVersion: "v1", kind: "ServiceAccount", metadata: { name: "kgc", namespace } });
  await cluster.kubectl(
    ["apply", "-f", "-"],
    roles.replace(/namespace: (shop|ops)$/gm, `namespace: ${namespace}`),
  );
  await cluster.rbacSettled();
  return { namespace, ...(await cluster.actAs(namespace, "kgc")) };
}

test("the released ClusterRole still sweeps, claims included", async () => {
  const { kubeconfig } = await underRoles("cluster.yaml", leaked());

  const result = await cluster.kgc(`${SWEEP} --allow-kinds pvc`, { kubeconfig });

  expect(verdicts(result)).toEqual({
    unused: DELETED,
    mounted: held("in-use"),
    data: expect.stringMatching(/^delete owner-absent (deleted|terminating)$/),
  });
  expect(result.report.gaps).toEqual([]);
  expect(result.exitCode).toBe(0);
});

test("the released Role still sweeps, but for a claim, whose remedy says what to grant", async () => {
  const { kubeconfig, namespace } = await underRoles("namespace.yaml", { annotations: { preview: "gone" } });
  // A retired version needs a cluster-wide listing, which this Role never had.
  const rule = {
    id: "previews",
    action: "delete",
    dependents: { kinds: ["Secret", "PersistentVolumeClaim"] },
    owner: { kind: "ConfigMap", name: { annotation: "preview" } },
  };

  const result = await cluster.kgc(`${SWEEP} -n ${namespace} --allow-kinds pvc`, {
    kubeconfig,
    config: { rules: [rule] },
  });

  expect(verdicts(result)).toEqual({
    unused: DELETED,
    mounted: held("in-use"),
    data: held("cascade-unreadable"),
  });
  expect(result.finding("data")?.remedy).toContain("grant get and list on persistentvolumes");
  expect(result.report.gaps).toEqual([]);
  expect(result.exitCode).toBe(0);
});
