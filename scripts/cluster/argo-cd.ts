import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import type { Defer } from "./backend.ts";
import type { ControlPlane } from "./control-plane.ts";
import { startDaemon } from "./daemon.ts";
import { hasOnlyLoopback } from "./network-namespace.ts";
import { named } from "./objects.ts";
import { freePort } from "./ports.ts";
import { canInstall, findProgram, install, tool } from "./programs.ts";

export const ARGO_API = "argoproj.io/v1alpha1";
export const ARGO_NAMESPACE = "argocd";

// Pinned, and never taken from the PATH: the servers' flags and the default way of tracking differ by release.
const ARGO_PACKAGE = "argocd-cli=3.4.3";
const REDIS = "redis-server";

export const canGetArgoCd = (): boolean =>
  canInstall([ARGO_PACKAGE]) && (findProgram(REDIS) !== undefined || canInstall([REDIS]));

/** Installs them if need be, so the first call needs a network. */
export async function argoCdPrograms(): Promise<{ argocd: string; redis: string }> {
  return { argocd: join(await install([ARGO_PACKAGE]), "argocd"), redis: await tool(REDIS) };
}

async function configure(plane: ControlPlane): Promise<void> {
  await Promise.all(["Application", "ApplicationSet", "AppProject"].map((kind) => plane.crd(ARGO_API, kind)));
  await plane.namespace(ARGO_NAMESPACE);
  const labels = { "app.kubernetes.io/part-of": "argocd" };
  await plane.configMap(ARGO_NAMESPACE, "argocd-cm", { labels });
  await plane.secret(ARGO_NAMESPACE, "argocd-secret", { labels }, { "server.secretkey": "for-tests" });
  await plane.create({
    ...named(ARGO_API, "AppProject", "default", ARGO_NAMESPACE),
    spec: {
      sourceRepos: ["*"],
      sourceNamespaces: ["*"],
      destinations: [{ server: "*", namespace: "*" }],
      clusterResourceWhitelist: [{ group: "*", kind: "*" }],
    },
  });
}

/** Runs Argo CD's repo server and application controller, with their Redis, against a control plane. */
export async function startArgoCd(plane: ControlPlane, defer: Defer): Promise<void> {
  if (!hasOnlyLoopback()) {
    throw new Error(
      "Argo CD's controller serves its metrics on every address, so run it in a network namespace that has only lo",
    );
  }
  const { argocd, redis } = await argoCdPrograms();
  await configure(plane);

  async function start(name: string, program: string, args: string[], whenReady: RegExp): Promise<void> {
    const folder = join(plane.folder, name);
    await mkdir(folder);
    const daemon = startDaemon(program, args, folder, {
      HOME: folder,
      TMPDIR: folder,
      KUBECONFIG: plane.kubeconfig,
      ARGOCD_BINARY_NAME: name,
      ARGOCD_FAKE_IN_CLUSTER: "true",
      ARGOCD_GPG_ENABLED: "false",
    });
    defer(() => daemon.stop());
    await daemon.ready(async () => whenReady.test(daemon.log()));
  }

  const redisPort = await freePort();
  const redisArgs = ["--bind", "127.0.0.1", "--port", `${redisPort}`, "--save", "", "--dir", plane.folder];
  await start(REDIS, redis, redisArgs, /Ready to accept connections/);

  const cache = `--redis=127.0.0.1:${redisPort}`;
  const repoServerArgs = [cache, "--address=127.0.0.1", "--metrics-address=127.0.0.1", "--disable-tls"];
  await start("argocd-repo-server", argocd, repoServerArgs, /is listening on/);

  const controllerArgs = [
    cache,
    // The default port, which is free in a new network namespace.
    "--repo-server=127.0.0.1:8081",
    "--repo-server-plaintext",
    `--kubeconfig=${plane.kubeconfig}`,
    `--namespace=${ARGO_NAMESPACE}`,
    "--application-namespaces=*",
    // A sync that waits for a hook may move on only at the next comparison, by default in two to three minutes.
    "--app-resync=3",
    "--app-resync-jitter=0",
  ];
  await start("argocd-application-controller", argocd, controllerArgs, /appResyncPeriod/);
}
