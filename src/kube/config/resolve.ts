import { UsageError } from "../../model/errors.ts";
import { printable } from "../../model/text.ts";
import { readCluster } from "./cluster.ts";
import { Fields } from "./fields.ts";
import { type Kubeconfig, loadKubeconfig, type Section } from "./files.ts";
import { readImpersonation, readUser } from "./identity.ts";
import { inClusterTarget } from "./in-cluster.ts";
import { proxyFromEnvironment } from "./proxy.ts";
import { type Impersonation, type Target, usesTls } from "./target.ts";

export interface TargetOptions {
  readonly kubeconfig?: string | undefined;
  readonly context?: string | undefined;
  readonly as?: string | undefined;
  readonly asGroups?: readonly string[] | undefined;
  readonly asUid?: string | undefined;
  readonly env: NodeJS.ProcessEnv;
}

/** Decides which cluster to talk to and as whom, or throws a UsageError. It sends nothing. */
export function resolveTarget(options: TargetOptions): Target {
  refuseEmptyFlags(options);
  const config = loadKubeconfig(options.kubeconfig, options.env);
  const name = options.context ?? config.currentContext;
  const target = name === undefined ? withoutContext(config, options) : fromContext(config, name);
  const { cluster } = target;
  const proxyUrl = cluster.proxyUrl ?? proxyFromEnvironment(new URL(cluster.server), options.env)?.href;
  return {
    ...target,
    cluster: { ...cluster, proxyUrl },
    impersonation: override(target.impersonation, options),
  };
}

/** An unset shell variable must not select the default cluster, or an identity with more rights. */
function refuseEmptyFlags({ kubeconfig, context, as, asUid, asGroups }: TargetOptions): void {
  const flags = {
    kubeconfig,
    context,
    as,
    "as-uid": asUid,
    "as-group": asGroups?.find((group) => !group.trim()),
  };
  for (const [flag, value] of Object.entries(flags)) {
    if (value?.trim() === "") throw new UsageError(`--${flag} is empty. Give it a value, or leave it out.`);
  }
}

function withoutContext(config: Kubeconfig, { kubeconfig, env }: TargetOptions): Target {
  if (config.context.size > 0) {
    throw new UsageError(
      `the kubeconfig has no current context. Pass --context. ${choices(config, "context")}`,
    );
  }
  // kubectl would fall back to the Pod's own cluster here, which turns a mistyped path into the wrong sweep.
  const isFileNamed = kubeconfig !== undefined || Boolean(env.KUBECONFIG);
  const target = isFileNamed ? undefined : inClusterTarget(env);
  if (target !== undefined) return target;
  const where = config.files.length > 0 ? ` in ${config.files.join(", ")}` : "";
  throw new UsageError(
    `no cluster is configured: found no kubeconfig with a context${where}. Pass --kubeconfig FILE or set KUBECONFIG.`,
  );
}

function fromContext(config: Kubeconfig, name: string): Target {
  const context = find(config, "context", name);
  const [clusterName, userName] = [context.text("cluster"), context.text("user")];
  if (clusterName === undefined) throw context.error(`"cluster" is missing.`);
  const cluster = readCluster(find(config, "cluster", clusterName));
  const user = userName === undefined ? new Fields({}, context.file, "") : find(config, "user", userName);
  return {
    context: name,
    namespace: context.text("namespace"),
    cluster,
    // Like kubectl, kgc sends no credentials to a server that is reached without TLS.
    user: usesTls(cluster) ? readUser(user) : {},
    impersonation: readImpersonation(user),
  };
}

function find(config: Kubeconfig, section: Section, name: string): Fields {
  const entry = config[section].get(name);
  if (entry !== undefined) return entry;
  const where = config.files.join(", ") || "any kubeconfig";
  throw new UsageError(`${section} "${printable(name)}" is not in ${where}. ${choices(config, section)}`);
}

function choices(config: Kubeconfig, section: Section): string {
  const names = [...config[section].keys()];
  if (names.length === 0) return `No ${section} is defined.`;
  return printable(`The ${section}s are: ${names.slice(0, 20).join(", ")}${names.length > 20 ? ", …" : "."}`);
}

function override(configured: Impersonation, { as, asUid, asGroups }: TargetOptions): Impersonation {
  const user = as ?? configured.user;
  const uid = asUid ?? configured.uid;
  const groups = asGroups?.length ? asGroups : configured.groups;
  const details = [uid ?? [], groups, Object.values(configured.extra)].flat(2);
  if (user === undefined && details.length > 0) {
    throw new UsageError("impersonating a group, a UID or extra fields needs a user too. Pass --as.");
  }
  if ([user ?? "", ...details].some((value) => /\p{Cc}/u.test(value))) {
    throw new UsageError("a user, group or UID to impersonate holds a control character. Remove it.");
  }
  return { user, uid, groups, extra: configured.extra };
}
