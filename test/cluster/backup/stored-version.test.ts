import { expect, test } from "vitest";
import { readBackup } from "../../../src/backup/read.ts";
import { fault, ownerRef, tempDir, uniqueName, useCluster, waitFor } from "../../support/index.ts";
import { orphaned, ownerUids, restored, sweepAway, uidOf } from "./fixtures.ts";

const cluster = useCluster({ controllerManager: true });

const SPEC = { size: 1, legacy: "only in v1" };

/** An orphan of a kind that is stored in v1 and prefers v2, which has no `spec.legacy`. */
async function setUp(spec: object = SPEC) {
  const [namespace, group] = [await cluster.namespace(), `${uniqueName("stored")}.example.com`];
  const crd = await cluster.crd(`${group}/v1`, "Widget", { alsoServes: ["v2"] });
  const widget = await crd.create({ namespace, name: "old", ...orphaned() }, { spec });
  const properties = { spec: { type: "object", properties: { size: { type: "integer" } } } };
  const value = { type: "object", properties };
  await cluster.patch(crd.definition, [
    { op: "replace", path: "/spec/versions/1/schema/openAPIV3Schema", value },
  ]);
  const preferred = { ...widget, apiVersion: `${group}/v2` };
  await waitFor("v2's schema", async () => !("legacy" in (await cluster.get(preferred)).spec));
  return { namespace, group, crd, widget };
}

const savedIn = async (run) =>
  (await readBackup(run)).objects.map(({ version, object }) => [version, object.spec]);

test("a field that only the stored version has is saved and restored, by a role that can't read CRDs", async () => {
  const { namespace, group, crd, widget } = await setUp();
  const child = await crd.create(
    { namespace, name: "child", ownerReferences: [ownerRef(widget)] },
    { spec: SPEC },
  );
  await cluster.patch(child, { metadata: { managedFields: [{}] } });
  const verbs = ["get", "list", "delete", "create", "patch"];
  const { kubeconfig } = await cluster.user([
    { namespace, apiGroups: ["", group], resources: ["*"], verbs },
    { resources: ["namespaces"], verbs: ["get"] },
    { apiGroups: ["rbac.authorization.k8s.io"], resources: ["clusterroles"], verbs: ["get", "list"] },
  ]);
  const as = `--kubeconfig ${kubeconfig}`;
  const run = await sweepAway(cluster, `-n ${namespace} ${as}`, [widget, child]);

  // The child comes first, so that it is patched to be linked.
  await restored(cluster, `${run} widget/child ${as}`);
  await restored(cluster, `${run} ${as}`);

  for (const each of [widget, child]) expect((await cluster.get(each)).spec).toEqual(SPEC);
  expect(await ownerUids(cluster, child)).toEqual([await uidOf(cluster, widget)]);
});

test("it is saved from an object that was written before the storage version changed", async () => {
  const { namespace, crd, widget } = await setUp();
  await cluster.patch(crd.definition, [
    { op: "replace", path: "/spec/versions/0/storage", value: false },
    { op: "replace", path: "/spec/versions/1/storage", value: true },
  ]);
  expect(await savedIn(await sweepAway(cluster, `-n ${namespace}`, [widget]))).toEqual([["v1", SPEC]]);
});

test("an object that loses nothing is saved in the preferred version", async () => {
  const { namespace, widget } = await setUp({ size: 1 });
  expect(await savedIn(await sweepAway(cluster, `-n ${namespace}`, [widget]))).toEqual([["v2", { size: 1 }]]);
});

test("a grace mark doesn't erase the field", async () => {
  const { namespace, widget } = await setUp();

  await cluster.kgc(`sweep --yes --min-age 0 --grace 1h -n ${namespace}`);

  const { metadata, spec } = await cluster.get(widget);
  expect(metadata.annotations).toHaveProperty("kgc/orphaned-since");
  expect(spec).toEqual(SPEC);
});

test("an object whose stored version can't be read is not deleted", async () => {
  const { namespace, group, widget } = await setUp();
  const proxy = await cluster.proxy();
  proxy.on(`GET /apis/${group}/v1/namespaces/${namespace}/widgets/old`, fault.answer(503));

  const result = await proxy.kgc(`sweep --yes --min-age 0 -n ${namespace} -o json --backup-dir ${tempDir()}`);

  expect(result.finding(widget).outcomeMessage).toContain("can't be read for the backup");
  expect(proxy.writes()).toEqual([]);
});
