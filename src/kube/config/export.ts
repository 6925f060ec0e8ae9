import { exportCluster, exportUser } from "@kubernetes/client-node/dist/config_types.js";
import { type Cluster, EXEC_EXTENSION, type Target } from "./target.ts";

/** A kubeconfig with this one cluster and identity, which works from any folder. It holds credentials. */
export function exportKubeconfig({ context: name, namespace, cluster, user, impersonation }: Target): string {
  const extensions =
    cluster.execConfig === undefined ? undefined : [{ name: EXEC_EXTENSION, extension: cluster.execConfig }];
  const userFields = {
    ...(exportUser({ ...user, name, authProvider: undefined }) as { user: object }).user,
    // kubectl refuses an OIDC provider that has only its id-token.
    token: user.token ?? user.authProvider?.config["id-token"],
    tokenFile: user.tokenFile,
    as: impersonation.user,
    "as-uid": impersonation.uid,
    "as-groups": impersonation.groups,
    "as-user-extra": impersonation.extra,
  };
  const config = {
    apiVersion: "v1",
    kind: "Config",
    "current-context": name,
    contexts: [{ name, context: { cluster: name, user: name, namespace } }],
    clusters: [{ name, cluster: { ...clusterFields(cluster), extensions } }],
    users: [{ name, user: userFields }],
  };
  return `${JSON.stringify(config, null, 2)}\n`;
}

/** A kubeconfig and an exec plugin's input spell a cluster the same way, and leave out what is false. */
export function clusterFields(cluster: Cluster): Record<string, unknown> {
  const proxyUrl = cluster.proxyUrl?.replace(/^socks5h:/, "socks5:");
  return {
    ...(exportCluster({ ...cluster, name: "", proxyUrl }) as { cluster: object }).cluster,
    "insecure-skip-tls-verify": cluster.skipTLSVerify || undefined,
    "disable-compression": cluster.disableCompression || undefined,
  };
}
