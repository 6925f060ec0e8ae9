import { existsSync } from "node:fs";
import { cp, mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import pMap from "p-map";
import type { ControlPlaneOptions } from "../cluster/backend.ts";
import type { Json } from "../cluster/connection.ts";
import { type ControlPlane, startControlPlane } from "../cluster/control-plane.ts";
import { withFolder } from "./folder.ts";
import {
  dependentMetadata,
  FAMILY_SIZE,
  filler,
  goneOwner,
  isOrphan,
  type Link,
  namespaceName,
  NAMESPACES,
  type Owner,
  ownerName,
} from "./objects.ts";

const LOADERS = 16;

export interface Fixture {
  /** Names the folder that keeps it. */
  readonly name: string;
  readonly apiServerFlags?: string[];
  load(cluster: ControlPlane): Promise<void>;
}

/** Where etcd's data for the fixture is kept. It is loaded the first time. */
async function keptData(home: string, { name, apiServerFlags, load }: Fixture): Promise<string> {
  const folder = join(home, name);
  const [dataDir, loadedMark] = [join(folder, "etcd"), join(folder, "loaded")];
  if (!existsSync(loadedMark)) {
    console.error(`Loading ${name} into ${folder}, once...`);
    await rm(folder, { recursive: true, force: true });
    await mkdir(folder, { recursive: true });
    await withCluster({ dataDir, apiServerFlags }, load);
    await writeFile(loadedMark, "");
  }
  return dataDir;
}

/** Starts a control plane on the kept data: one that has just loaded it answers differently. */
export async function withFixture<T>(
  home: string,
  fixture: Fixture,
  work: (cluster: ControlPlane) => Promise<T>,
): Promise<T> {
  return withCluster(
    { dataDir: await keptData(home, fixture), apiServerFlags: fixture.apiServerFlags },
    work,
  );
}

/** The same on a copy of the data, for work that writes. */
export async function withCopyOf<T>(
  home: string,
  fixture: Fixture,
  work: (cluster: ControlPlane) => Promise<T>,
): Promise<T> {
  const kept = await keptData(home, fixture);
  return withFolder(async (dataDir) => {
    await cp(kept, dataDir, { recursive: true });
    return withCluster({ dataDir, apiServerFlags: fixture.apiServerFlags }, work);
  });
}

export async function withCluster<T>(
  options: ControlPlaneOptions,
  work: (cluster: ControlPlane) => Promise<T>,
): Promise<T> {
  const cluster = await startControlPlane(options);
  try {
    return await work(cluster);
  } finally {
    await cluster.stop();
  }
}

/** Objects of 1 KB: one in ten a ConfigMap, the rest Secrets that it owns, one in a thousand an orphan. */
export function families(count: number, link: Link): Fixture {
  return {
    name: `${count}-by-${link}`,
    async load(cluster) {
      await createNamespaces(cluster);
      await eachOf(count / FAMILY_SIZE, async (family) => {
        const namespace = namespaceName(family % NAMESPACES);
        const first = family * FAMILY_SIZE;
        const owner = await createOwner(cluster, namespace, first);
        for (let number = first + 1; number < first + FAMILY_SIZE; number++) {
          const metadata = dependentMetadata(number, isOrphan(number) ? goneOwner(number) : owner, link);
          await createSecret(cluster, namespace, metadata, { value: filler(1000) });
        }
      });
    },
  };
}

/** Secrets of 500 KB, each with an annotation of 200 KB and managedFields for a thousand keys. */
export function heavySecrets(count: number): Fixture {
  return {
    name: `${count}-heavy`,
    // Filling its cache with them can keep the server from getting ready for minutes.
    apiServerFlags: ["--watch-cache=false"],
    async load(cluster) {
      const namespace = await cluster.namespace(namespaceName(0));
      const owner = await createOwner(cluster, namespace, 0);
      await eachOf(count, (number) => {
        const keys = Array.from({ length: 1000 }, (_, key) => [`a-rather-long-key-${key}`, filler(500)]);
        const annotations = { "kubectl.kubernetes.io/last-applied-configuration": filler(200_000) };
        const metadata = { ...dependentMetadata(number, owner, "label"), annotations };
        return createSecret(cluster, namespace, metadata, Object.fromEntries(keys));
      });
    },
  };
}

export async function createNamespaces(cluster: ControlPlane): Promise<void> {
  await eachOf(NAMESPACES, (index) => cluster.namespace(namespaceName(index)));
}

/** Orphans that each name an owner of their own. */
export function createOrphans(cluster: ControlPlane, count: number): Promise<Json[]> {
  return eachOf(count, async (number) => {
    const metadata = dependentMetadata(number, goneOwner(number), "reference");
    const namespace = namespaceName(number % NAMESPACES);
    const created = await createSecret(cluster, namespace, metadata, { value: filler(1000) });
    return { ...created.metadata, managedFields: undefined };
  });
}

function eachOf<T>(count: number, create: (number: number) => Promise<T>): Promise<T[]> {
  return pMap(Array(count).keys(), create, { concurrency: LOADERS });
}

async function createOwner(cluster: ControlPlane, namespace: string, number: number): Promise<Owner> {
  const name = ownerName(number);
  const created: Json = await cluster.configMap(
    namespace,
    name,
    { labels: { app: "bench" } },
    { value: filler(1000) },
  );
  return { name, uid: created.metadata.uid };
}

function createSecret(cluster: ControlPlane, namespace: string, metadata: Json, data: object): Promise<Json> {
  return cluster.create({ apiVersion: "v1", kind: "Secret", metadata: { ...metadata, namespace }, data });
}
