import { KubeConfig } from "@kubernetes/client-node/dist/config.js";
import { readFile } from "node:fs/promises";
import type { RequestOptions } from "node:https";
import { decodeText } from "../../model/decode.ts";
import { base64, errorCode } from "../config/fields.ts";
import { type Cluster, type Target, type User, usesTls } from "../config/target.ts";
import type { Credential, CredentialSource } from "./credentials.ts";
import type { PluginOptions } from "./exec-plugin.ts";

const TOKEN_FILE_LIFETIME_MS = 60_000;

export function credentialSource({ cluster, user }: Target, options: PluginOptions): CredentialSource {
  const { exec, tokenFile } = user;
  if (!usesTls(cluster)) return { renewal: "none", load: () => Promise.resolve({ tls: {} }) };
  if (tokenFile !== undefined) return fromTokenFile(cluster, user, tokenFile);
  if (exec === undefined) return { renewal: "none", load: () => credentialOf(cluster, user) };
  const load = async (): Promise<Credential> => {
    const { runPlugin } = await import("./exec-plugin.ts");
    const { lifetimeMs, ...issued } = await runPlugin(exec, cluster, options);
    return { ...(await credentialOf(cluster, issued)), lifetimeMs };
  };
  return { renewal: "costly", load };
}

/** The library makes the TLS options and the header. Its agent keeps no connection, so `Route` has its own. */
async function credentialOf(cluster: Cluster, user: User): Promise<Credential> {
  const config = new KubeConfig();
  config.loadFromClusterAndUser({ ...cluster, name: "", proxyUrl: undefined }, { ...user, name: "" });
  const options: RequestOptions & { headers: { Authorization?: string } } = { headers: {} };
  await config.applyToHTTPSOptions(options).catch((error: unknown) => {
    // An id-token that doesn't decode is as good as none, and the decoder's error would quote it.
    if (user.authProvider === undefined) throw error;
  });
  const { headers, auth, ca, cert, key, servername, rejectUnauthorized } = options;
  const authorization = auth ? `Basic ${base64(auth)}` : headers.Authorization;
  if (user.authProvider !== undefined && authorization === undefined) {
    throw new Error(`the kubeconfig's OIDC id-token is missing or expired. "kubectl version" renews it`);
  }
  if (/[^ -~]/.test(authorization ?? "")) {
    throw new Error("the token holds a character that no HTTP header can carry");
  }
  return { authorization, tls: { ca, cert, key, servername, rejectUnauthorized } };
}

/** The kubelet replaces a projected token before it expires. The last good one bridges a failed read. */
function fromTokenFile(cluster: Cluster, user: User, file: string): CredentialSource {
  let { token } = user;
  const load = async (): Promise<Credential> => {
    let problem = "it is empty";
    try {
      token = decodeText(await readFile(file), file).trim() || token;
    } catch (error) {
      problem = errorCode(error);
    }
    if (!token) throw new Error(`cannot read a token from ${file}: ${problem}`);
    return { ...(await credentialOf(cluster, { ...user, token })), lifetimeMs: TOKEN_FILE_LIFETIME_MS };
  };
  return { renewal: "cheap", load };
}
