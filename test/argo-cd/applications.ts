import { execa } from "execa";
import { pathToFileURL } from "node:url";
import { stringify } from "yaml";
import { ARGO_API, ARGO_NAMESPACE } from "../../scripts/cluster/argo-cd.ts";
import type { Json } from "../../scripts/cluster/connection.ts";
import { type KubeObject, named } from "../../scripts/cluster/objects.ts";
import { type Cluster, tempDir, tempFile, waitFor } from "../support/index.ts";

/** The URL of a new git repository that holds these manifests. */
export async function repositoryOf(manifests: readonly KubeObject[]): Promise<string> {
  const folder = tempDir();
  tempFile("manifests.yaml", manifests.map((manifest) => stringify(manifest)).join("---\n"), folder);
  const git = execa({ cwd: folder, extendEnv: false, env: { PATH: process.env.PATH, HOME: folder } });
  await git`git init --quiet`;
  await git`git add .`;
  await git`git -c user.name=test -c user.email=test@example.com commit --quiet --message manifests`;
  return pathToFileURL(folder).href;
}

export function applicationApi(cluster: Cluster) {
  async function waitForStatus(
    app: KubeObject,
    what: string,
    check: (status: Json) => boolean,
  ): Promise<void> {
    let status: Json;
    await waitFor(`${app.metadata.name} ${what}`, async () => {
      ({ status } = await cluster.get(app));
      return check(status ?? {});
    }).catch((error: Error) => {
      throw new Error(`${error.message}. Its status is ${JSON.stringify(status)}`, { cause: error });
    });
  }

  return {
    /** Resolves once Argo CD has compared it with its repository. It syncs nothing. */
    async create(name: string, repoURL: string, destination: string, home = ARGO_NAMESPACE) {
      const app = await cluster.create({
        ...named(ARGO_API, "Application", name, home),
        spec: {
          project: "default",
          source: { repoURL, path: ".", targetRevision: "HEAD" },
          destination: { server: "https://kubernetes.default.svc", namespace: destination },
        },
      });
      await waitForStatus(app, "to list its resources", ({ resources }) => resources?.length > 0);
      return app;
    },

    async sync(app: KubeObject): Promise<void> {
      await cluster.patch(app, { operation: { sync: {}, retry: { limit: 5 } } });
      await waitForStatus(
        app,
        "to be synced",
        ({ operationState, sync }) => operationState?.phase === "Succeeded" && sync?.status === "Synced",
      );
    },

    /** As `argocd app delete` does it: the finalizer asks the controller for the cascade. */
    async delete(app: KubeObject, { cascade }: { cascade: boolean }): Promise<void> {
      const finalizers = ["resources-finalizer.argocd.argoproj.io"];
      if (cascade) await cluster.patch(app, { metadata: { finalizers } });
      await cluster.delete(app);
      await waitFor(`${app.metadata.name} to be gone`, async () => !(await cluster.exists(app)));
    },
  };
}
