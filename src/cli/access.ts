import type { Job, SweptCluster } from "../engine/job.ts";
import { createAdapterRunner } from "../external/adapter-runner.ts";
import { connect, type Connection } from "../kube/connect.ts";
import { NARROW, WIDE } from "../kube/http/width.ts";
import { Catalog } from "../model/catalog.ts";
import type { ClusterSource } from "../model/source.ts";
import type { ExternalWriter } from "../ports/external.ts";
import type { ClusterReader } from "../ports/reader.ts";
import type { JudgingFlags } from "./flags/groups.ts";
import { parsed, parseTimeout } from "./flags/values.ts";
import type { Invocation } from "./invocation.ts";
import { warningsOfManagedFields } from "./managed-fields.ts";
import type { Setup } from "./setup.ts";

/** More than the transport lets fly: an app's dependents all wait on one owner's read, and would leave it idle. */
const READS_STARTED = 4 * WIDE;

/** The job can only read. Whoever means to write asks for a writer here. */
export interface ClusterAccess {
  readonly job: Job;
  readonly writer: Connection["writer"];
  readonly externalWriter: ExternalWriter;
}

export async function withCluster<T>(
  invocation: Invocation,
  flags: JudgingFlags,
  setup: Setup,
  work: (access: ClusterAccess) => Promise<T>,
): Promise<T> {
  const { concurrency, qps } = setup.settings;
  const { env } = process;
  const signal = invocation.stopSignal();
  const common = {
    requestTimeoutMs: parsed("request-timeout", flags.requestTimeout, parseTimeout),
    userAgent: `kgc/${invocation.version}`,
    onWarning: (warning: string) => invocation.log.warn(warning),
    concurrency,
    qps,
    env,
    signal,
  };
  const { kubeconfig, as, asGroup: asGroups, asUid } = flags;
  const connection = await connect({ ...common, kubeconfig, context: flags.context, as, asGroups, asUid });
  const ofSources = new Map<string, Promise<Connection>>();
  /** `--as` names an identity of the swept cluster alone. */
  const connectTo = async ({ name, context, kubeconfig: own }: ClusterSource): Promise<ClusterReader> => {
    const opened = ofSources.get(name) ?? connect({ ...common, kubeconfig: own ?? kubeconfig, context });
    ofSources.set(name, opened);
    return (await opened).reader;
  };
  const adapters = createAdapterRunner({
    kubeconfig: () => connection.exportKubeconfig(),
    self: [process.execPath, ...process.argv.slice(1, 2)],
    concurrency: concurrency ?? NARROW,
    env,
    signal,
  });
  const { server, context, reader, clock, namespace: homeNamespace } = connection;
  const source: SweptCluster = {
    type: "cluster",
    cluster: { server, context },
    reader,
    clock,
    external: adapters.reader,
    connectTo,
    homeNamespace,
    warnings: [],
  };
  try {
    const job = await jobOf(invocation, setup, source, signal);
    return await work({
      job,
      writer: (mode, until) => connection.writer(mode, until),
      externalWriter: adapters.writer,
    });
  } finally {
    invocation.log.clearProgress();
    await adapters.close();
    connection.close();
    for (const opened of await Promise.allSettled(ofSources.values()))
      if (opened.status === "fulfilled") opened.value.close();
  }
}

/** For work that only reads, and so takes a dump as well as a cluster. */
export async function withJob<T>(
  invocation: Invocation,
  flags: JudgingFlags,
  setup: Setup,
  work: (job: Job) => Promise<T>,
): Promise<T> {
  const { from } = flags;
  if (from === undefined) return withCluster(invocation, flags, setup, ({ job }) => work(job));
  const { openDump } = await import("../snapshot/dump.ts");
  const { withoutManagedFields, ...dump } = await openDump(from, process.stdin);
  const cluster = { server: from, context: "" };
  const source: SweptCluster = { type: "dump", cluster, external: undefined, ...dump };
  try {
    const job = await jobOf(invocation, setup, source, new AbortController().signal);
    const warnings = [...job.source.warnings, ...(await warningsOfManagedFields(job, withoutManagedFields))];
    return await work({ ...job, source: { ...job.source, warnings } });
  } finally {
    invocation.log.clearProgress();
  }
}

async function jobOf(
  { log }: Invocation,
  setup: Setup,
  source: SweptCluster,
  signal: AbortSignal,
): Promise<Job> {
  const { rules, uses, policy, settings, warnings } = await withKinds(setup, source, signal);
  return {
    source: { ...source, warnings: [...source.warnings, ...warnings] },
    rules,
    uses,
    policy,
    concurrency: settings.concurrency ?? NARROW,
    readConcurrency: settings.concurrency ?? READS_STARTED,
    signal,
    onProgress: (progress) => log.progress(progress),
  };
}

async function withKinds(setup: Setup, { reader }: SweptCluster, signal: AbortSignal): Promise<Setup> {
  try {
    return setup.withKindsOf?.(new Catalog(await reader.discover())) ?? setup;
  } catch (error) {
    // A sweep that a signal stops still prints its report.
    if (signal.aborted) return setup;
    throw error;
  }
}
