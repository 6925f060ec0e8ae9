// What a run asked of the server, by the proxy's record.
import type { Json } from "../../cluster/connection.ts";
import { waitFor } from "../../cluster/wait.ts";
import { amount } from "../figures.ts";
import { type KgcOptions, type Run, runKgc } from "../measure.ts";
import type { FarCluster } from "./cluster.ts";
import type { Passage } from "./proxy.ts";

export interface FarRun extends Run {
  readonly passages: readonly Passage[];
}

export async function recorded<T>(
  far: FarCluster,
  run: () => Promise<T>,
): Promise<T & Pick<FarRun, "passages">> {
  const passages: Passage[] = [];
  const stop = far.listen((passage) => passages.push(passage));
  try {
    const result = await run();
    // A program may exit with requests in flight.
    await waitFor("the proxy to fall idle", far.isIdle);
    return { ...result, passages };
  } finally {
    stop();
  }
}

export function runFar(
  far: FarCluster,
  args: string,
  { kubeconfig = far.kubeconfig, env, ...options }: KgcOptions & { readonly kubeconfig?: string },
): Promise<FarRun> {
  return recorded(far, () => runKgc({ kubeconfig }, args, env, options));
}

export const bytesOf = (passages: readonly Passage[]): number =>
  passages.reduce((sum, { bytes }) => sum + bytes, 0);

export const kilobytes = (bytes: number): string => amount(Math.round(bytes / 1000), "KB");

export const cost = (passages: readonly Passage[]): string =>
  `${amount(passages.length, "requests")}, ${kilobytes(bytesOf(passages))}`;

/** The paths that list a namespaced kind in all namespaces. */
export async function clusterWidePaths({ direct }: FarCluster): Promise<Set<string>> {
  const { groups } = await direct.call("GET", "/apis");
  const roots: string[] = groups.flatMap(({ versions }: Json) =>
    versions.map(({ groupVersion }: Json) => `/apis/${groupVersion}`),
  );
  const paths = new Set<string>();
  for (const root of ["/api/v1", ...roots]) {
    for (const { name, namespaced, verbs } of (await direct.call("GET", root)).resources)
      if (namespaced && verbs.includes("list")) paths.add(`${root}/${name}`);
  }
  return paths;
}

export const pathOnly = ({ path }: Pick<Passage, "path">): string => path.split("?")[0] as string;
