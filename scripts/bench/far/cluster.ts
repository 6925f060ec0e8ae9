import { type Connection, writeKubeconfig } from "../../cluster/connection.ts";
import type { ControlPlane } from "../../cluster/control-plane.ts";
import { type Fixture, withCopyOf } from "../fixtures.ts";
import type { FarSize } from "./apps.ts";
import { crdsServed } from "./crds.ts";
import { loadFar } from "./load.ts";
import { type Passage, startFarProxy } from "./proxy.ts";

export const DELAY_MS = 60;

export interface FarCluster {
  /** With no proxy between. */
  readonly direct: ControlPlane;
  readonly proxy: Omit<Connection, "token">;
  /** The admin's, through the proxy. */
  readonly kubeconfig: string;
  /** Makes a user who may do anything in this namespace, and nothing elsewhere. Returns its kubeconfig. */
  userOf(namespace: string): Promise<string>;
  /** Calls `listener` as each reply ends, until the returned function is called. */
  listen(listener: (passage: Passage) => void): () => void;
  /** Whether the listeners have had every request so far. */
  isIdle(): boolean;
}

export async function withProxy<T>(
  direct: ControlPlane,
  work: (far: FarCluster) => Promise<T>,
  delayMs = DELAY_MS,
): Promise<T> {
  const listeners = new Set<(passage: Passage) => void>();
  const proxy = await startFarProxy(direct, delayMs, (passage) => listeners.forEach((tell) => tell(passage)));
  const kubeconfigFor = ({ token }: { token: string }, context = {}): string =>
    writeKubeconfig(direct.folder, { ...proxy, token }, { context });
  const far: FarCluster = {
    direct,
    proxy: { server: proxy.server, ca: proxy.ca },
    kubeconfig: kubeconfigFor(direct),
    async userOf(namespace) {
      const user = await direct.user([{ namespace, apiGroups: ["*"], resources: ["*"], verbs: ["*"] }]);
      return kubeconfigFor(user, { namespace });
    },
    isIdle: proxy.isIdle,
    listen(listener) {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
  };
  return work(far).finally(proxy.stop);
}

/** Runs `work` on a copy of the kept fixture, so it may delete. */
export function withFarCluster<T>(
  home: string,
  size: FarSize,
  work: (far: FarCluster) => Promise<T>,
  delayMs = DELAY_MS,
): Promise<T> {
  const fixture: Fixture = {
    name: `far-${size.crds}-crds-${size.apps}-apps-${size.goneEvery}`,
    load: (cluster) => loadFar(cluster, size),
  };
  return withCopyOf(home, fixture, async (direct) => {
    await crdsServed(direct, size.crds);
    return withProxy(direct, work, delayMs);
  });
}
