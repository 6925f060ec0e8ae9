// Writes dump.yaml, on which the demo runs where no control plane can be had.
import { writeFile } from "node:fs/promises";
import { format, resolveConfig } from "prettier";
import { stringify } from "yaml";
import { startControlPlane } from "../cluster/control-plane.ts";
import type { KubeObject } from "../cluster/objects.ts";
import { DUMP_FILE, scene, stage } from "./scene.ts";

const HEADER = "# Generated from cluster.yaml by: npm run script -- scripts/demo/save-dump.ts\n";
const NAMESPACES = scene().flatMap(({ kind, metadata }) => (kind === "Namespace" ? metadata.name : []));
const KINDS = new Map([
  ...scene().map(({ kind, apiVersion }) => [kind, apiVersion] as const),
  ["Pod", "v1"],
  ["PersistentVolumeClaim", "v1"],
  ["Service", "v1"],
]);

/** Every Namespace gets a copy of the throwaway CA. The API server's own Service shows that Services were dumped. */
const belongs = ({ kind, metadata }: KubeObject): boolean =>
  kind === "Service" ||
  (kind === "Namespace" && metadata.name === "default") ||
  (metadata.namespace === undefined
    ? scene().some((object) => object.kind === kind && object.metadata.name === metadata.name)
    : NAMESPACES.includes(metadata.namespace) && metadata.name !== "kube-root-ca.crt");

/** Only a claim's managedFields are read: they show that a StatefulSet made it. */
const trimmed = (object: KubeObject): object =>
  object.kind === "PersistentVolumeClaim"
    ? object
    : { ...object, metadata: { ...object.metadata, managedFields: undefined } };

const cluster = await startControlPlane({ controllerManager: true });
try {
  await stage(cluster);
  const lists = await Promise.all([...KINDS].map(([kind, apiVersion]) => cluster.list(apiVersion, kind)));
  const items = lists.flat().filter(belongs).map(trimmed);
  const text = HEADER + stringify({ apiVersion: "v1", kind: "List", items });
  await writeFile(DUMP_FILE, await format(text, { ...(await resolveConfig(DUMP_FILE)), parser: "yaml" }));
  console.log(`Wrote ${items.length} objects to ${DUMP_FILE}`);
} finally {
  await cluster.stop();
}
