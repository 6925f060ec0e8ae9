import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { parse } from "yaml";
import type { ControlPlane } from "../cluster/control-plane.ts";
import type { KubeObject, OwnerReference } from "../cluster/objects.ts";
import { waitFor } from "../cluster/wait.ts";

const beside = (name: string): string => fileURLToPath(new URL(name, import.meta.url));

export const CONFIG_FILE = beside("kgc.yaml");
export const DUMP_FILE = beside("dump.yaml");

export const scene = (): KubeObject[] => parse(readFileSync(beside("cluster.yaml"), "utf8"));

export const isUninstalled = ({ metadata }: KubeObject): boolean =>
  metadata.labels?.["demo/uninstalled"] !== undefined;

/** With no controller manager, the StatefulSet makes no claims and nothing can be waited for. */
export async function stage(cluster: ControlPlane, hasControllers = true): Promise<void> {
  await plant(cluster);
  if (hasControllers) await settle(cluster);
  for (const object of scene().filter(isUninstalled)) await cluster.delete(object);
  if (hasControllers) await settleDeletions(cluster);
}

async function plant(cluster: ControlPlane): Promise<void> {
  await cluster.crd("example.com/v1", "Preview");
  const uids = new Map<string, string>();
  for (const object of scene()) {
    for (const reference of (object.metadata.ownerReferences ?? []) as OwnerReference[]) {
      const owner = `${reference.kind}/${reference.name}`;
      reference.uid = uids.get(owner) ?? randomUUID();
      uids.set(owner, reference.uid);
    }
    const { kind, metadata } = await cluster.create(object);
    uids.set(`${kind}/${metadata.name}`, metadata.uid);
  }
}

/** Waits for the controller manager to finish with the workloads. A sweep skips what changes under it. */
async function settle(cluster: ControlPlane): Promise<void> {
  for (const workload of scene().filter(({ spec }) => spec?.replicas > 0)) {
    await waitFor(`the Pods of ${workload.metadata.name}`, async () => {
      const { metadata, spec, status } = await cluster.get(workload);
      return status.replicas === spec.replicas && status.observedGeneration === metadata.generation;
    });
  }
  await waitFor("the claims to bind", async () => {
    const claims = await cluster.list("v1", "PersistentVolumeClaim");
    return claims.every(({ status }) => status.phase === "Bound");
  });
}

/** After a sweep, the controller manager takes a moment to let the claims go. */
export async function settleVolumes(cluster: ControlPlane): Promise<void> {
  await waitFor("the volumes to be released", async () => {
    const volumes = await cluster.list("v1", "PersistentVolume");
    return volumes.every(({ status }) => status.phase === "Released");
  });
}

async function settleDeletions(cluster: ControlPlane): Promise<void> {
  await waitFor("the database's Pods to go", async () => {
    const made = [
      ...(await cluster.list("v1", "Pod")),
      ...(await cluster.list("apps/v1", "ControllerRevision")),
    ];
    return made.every(({ metadata }) => metadata.labels?.app !== "db");
  });
  await waitFor("the Namespace to be stuck", async () => {
    const namespaces = await cluster.list("v1", "Namespace");
    return namespaces.filter(isUninstalled).every(({ status }) => status.conditions !== undefined);
  });
}
