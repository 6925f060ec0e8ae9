import { existsSync, readFileSync } from "node:fs";
import { isIPv6 } from "node:net";
import { resolve } from "node:path";
import { UsageError } from "../../model/errors.ts";
import { base64, errorCode } from "./fields.ts";
import type { Target } from "./target.ts";

/** Stands for a context's name, where there is no kubeconfig. */
export const IN_CLUSTER = "in-cluster";

const SERVICE_ACCOUNT_DIR = "/var/run/secrets/kubernetes.io/serviceaccount";

/** The Pod's own cluster and service account, or undefined outside a Pod. */
export function inClusterTarget(env: NodeJS.ProcessEnv): Target | undefined {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = env;
  if (!host || !port) return undefined;
  const server = `https://${isIPv6(host) ? `[${host}]` : host}:${port}`;
  if (!URL.canParse(server)) {
    throw new UsageError("KUBERNETES_SERVICE_HOST and KUBERNETES_SERVICE_PORT are no host and port.");
  }
  const mounted = (name: string): string => resolve(env.KGC_SERVICE_ACCOUNT_DIR || SERVICE_ACCOUNT_DIR, name);
  read(mounted("token"));
  return {
    context: IN_CLUSTER,
    namespace: (existsSync(mounted("namespace")) && read(mounted("namespace")).trim()) || undefined,
    cluster: {
      server: new URL(server).origin,
      caData: base64(read(mounted("ca.crt"))),
      skipTLSVerify: false,
    },
    user: { tokenFile: mounted("token") },
    impersonation: { groups: [], extra: {} },
  };
}

function read(file: string): string {
  try {
    return readFileSync(file, "utf8");
  } catch (error) {
    throw new UsageError(
      `there is no kubeconfig, and the Pod's service account can't be read: ${file} (${errorCode(error)}). ` +
        "Set automountServiceAccountToken: true, or pass --kubeconfig.",
    );
  }
}
