import type * as Library from "@kubernetes/client-node";

/** `server` holds no credentials. Its path is a prefix to every request, as on Rancher. */
export interface Cluster extends Omit<Library.Cluster, "name" | "caFile"> {
  readonly disableCompression?: boolean;
  /** The cluster's settings for an exec plugin. */
  readonly execConfig?: unknown;
}

/** It has at most one way to log in, besides a certificate. */
export interface User extends Omit<Library.User, "name" | "certFile" | "keyFile" | "impersonateUser"> {
  readonly exec?: ExecPlugin;
  readonly authProvider?: { readonly name: "oidc"; readonly config: { readonly "id-token": unknown } };
  /** `token` stands in while the file can't be read. */
  readonly tokenFile?: string;
}

export interface ExecPlugin {
  readonly apiVersion: string;
  readonly command: string;
  readonly args: readonly string[];
  readonly env: readonly { readonly name: string; readonly value: string }[];
  readonly interactiveMode: "Never" | "IfAvailable" | "Always";
  readonly provideClusterInfo: boolean;
  readonly installHint?: string | undefined;
}

export interface Impersonation {
  readonly user?: string | undefined;
  readonly uid?: string | undefined;
  readonly groups: readonly string[];
  readonly extra: Readonly<Record<string, readonly string[]>>;
}

/** One cluster and one identity, with nothing left to look up. */
export interface Target {
  readonly context: string;
  readonly namespace: string | undefined;
  readonly cluster: Cluster;
  readonly user: User;
  readonly impersonation: Impersonation;
}

export const EXEC_EXTENSION = "client.authentication.k8s.io/exec";

export function usesTls({ server }: Cluster): boolean {
  return server.startsWith("https:");
}

/** A URL's host as a socket takes it: an IPv6 address has no brackets. */
export function hostOf(url: URL): string {
  return url.hostname.replace(/^\[|\]$/g, "");
}
