import type { Job } from "../../../src/engine/job.ts";
import { dryRun, sweep, type SweepOptions } from "../../../src/engine/sweep.ts";
import type { Discovery, Kind } from "../../../src/model/kind.ts";
import type { Report } from "../../../src/model/report.ts";
import type { BackupStore } from "../../../src/ports/backup.ts";
import type { ClusterReader } from "../../../src/ports/reader.ts";
import type { RuleSource } from "../../../src/rules/config/schema.ts";
import {
  CONFIG_MAP,
  connect,
  type ConnectOptions,
  dangling,
  type Exchange,
  type Fields,
  label,
  MemoryCluster,
  NODE,
  referenceTo,
  type Request,
  SECRET,
  type Thing,
} from "../../simulation/memory/index.ts";

export interface Options extends ConnectOptions, Pick<SweepOptions, "savedPlan" | "onResult"> {
  /** A dump is only ever judged. */
  readonly mode?: "sweep" | "dry-run" | "server-dry-run" | "dump";
  /** Kinds that may be read one by one, but not listed. */
  readonly unlisted?: readonly Kind[];
  /** Kinds that may be listed, but not read one by one. */
  readonly ungettable?: readonly Kind[];
  /** Changes what discovery says. The scan's is the first. */
  readonly discovery?: (truth: Discovery, isFirst: boolean) => Partial<Discovery>;
  readonly reader?: (real: ClusterReader) => Partial<ClusterReader>;
  /** Called as the first request after the scan arrives. */
  readonly afterScan?: () => void;
  /** The context's, where the scan falls back after a 403. */
  readonly homeNamespace?: string;
  readonly afterPlan?: () => void;
  readonly backup?: BackupStore;
  readonly onProgress?: Job["onProgress"];
}

export function jobOn(cluster: MemoryCluster, options: Options) {
  const { job: plain, ...rest } = connect(cluster, { ...options, intercept: interceptor(options) });
  const type = options.mode === "dump" ? "dump" : "cluster";
  const job: Job = {
    ...plain,
    onProgress: options.onProgress,
    source: { ...plain.source, type, reader: readerOf(plain, options), homeNamespace: options.homeNamespace },
  };
  return { job, ...rest };
}

/** Runs the real engine on a cluster in memory. */
export async function run(cluster: MemoryCluster, options: Options = {}) {
  const { mode = "sweep", afterPlan, backup, savedPlan, onResult } = options;
  const { job, writers, rehearser, log } = jobOn(cluster, options);
  const openBackup = async () => {
    afterPlan?.();
    return backup as BackupStore;
  };
  const report = await (mode === "sweep"
    ? sweep(job, { writers, openBackup, savedPlan, onResult })
    : dryRun(job, { rehearser: mode === "server-dry-run" ? rehearser : undefined }));
  return resultOf(report, log);
}

function resultOf(report: Report, log: readonly Exchange[]) {
  const finding = ({ uid, name }: Thing) =>
    report.findings.find(({ object }) =>
      object.kind === "External" ? object.name === name : object.uid === uid,
    );
  return {
    report,
    log,
    finding,
    /** Such as `deleted: owner-absent` or `protected: kept`. A deletion that the server saw outranks the report. */
    fate(thing: Thing): string {
      const found = finding(thing);
      const wasDeleted = log.some(
        ({ verb, effect }) => verb === "delete" && effect?.before.uid === thing.uid,
      );
      if (wasDeleted) return `deleted: ${found?.reason}`;
      if (found === undefined) return "no finding";
      return found.decision === "delete" ? found.outcome : `${found.decision}: ${found.reason}`;
    },
    /** Such as `get Secret default/db` or `list Secret default/`. */
    requests: log.map(({ verb, kind, namespace, name = "" }) =>
      kind === undefined ? verb : `${verb} ${label({ kind, namespace, name })}`.trim(),
    ),
  };
}

function interceptor({
  unlisted = [],
  ungettable = [],
  afterScan,
  intercept,
}: Options): Options["intercept"] {
  const scanned = new Set<Kind | undefined>();
  let isScanning = true;
  return (request: Request) => {
    const { verb, kind } = request;
    if (isScanning && (verb === "get" || scanned.has(kind))) {
      isScanning = false;
      afterScan?.();
    }
    scanned.add(kind);
    const refused = verb === "list" ? unlisted : verb === "get" ? ungettable : [];
    return refused.some((each) => each === kind) ? "forbidden" : intercept?.(request);
  };
}

function readerOf({ source: { reader } }: Job, options: Options): ClusterReader {
  let discoveries = 0;
  const discover = async () => {
    const truth = await reader.discover();
    return { ...truth, ...options.discovery?.(truth, discoveries++ === 0) };
  };
  return { ...reader, discover, ...options.reader?.(reader) };
}

/** A discovery in which this kind's group is down. */
export const outageOf =
  ({ group }: Kind) =>
  ({ kinds }: Discovery): Discovery => ({
    kinds: kinds.filter((kind) => kind.group !== group),
    unavailable: [{ group, version: "v1", why: "503 ServiceUnavailable" }],
  });

/** A discovery that says nothing of this kind. */
export const without =
  (hidden: Kind) =>
  ({ kinds }: Discovery) => ({ kinds: kinds.filter((kind) => kind !== hidden) });

/** A discovery that also has this kind, after some other change. */
export const adding =
  (kind: Kind, change = (truth: Discovery) => truth) =>
  (truth: Discovery): Discovery => {
    const changed = change(truth);
    return { ...changed, kinds: [...changed.kinds, kind] };
  };

/** Serves each object of `kind` under a second kind too, as OpenShift serves a Namespace as a Project. */
export function withTwin(kind: Kind): Options {
  const twin = { ...kind, group: "twin.example.com", kind: "Twin", plural: "twins" };
  return {
    discovery: ({ kinds }) => ({ kinds: [...kinds, twin] }),
    reader: (real) => ({
      list: (query, onPage) => real.list(query.kind === twin ? { ...query, kind } : query, onPage),
    }),
  };
}

export function clusterWith(...customKinds: Kind[]): MemoryCluster {
  const cluster = new MemoryCluster();
  for (const kind of customKinds) cluster.install(kind);
  return cluster;
}

export const KEPT: Fields = { labels: { "kgc/keep": "true" } };
export const ORPHANED: Fields = { owners: [dangling(CONFIG_MAP, "gone")] };
/** Orphans a cluster-scoped object too. */
export const OF_NO_NODE: Fields = { owners: [dangling(NODE, "gone")] };
export const ownedBy = (...owners: Thing[]): Fields => ({ owners: owners.map(referenceTo) });

/** An enforced rule: a Secret's label `app` names a Deployment. */
export const byApp = (keys: Partial<RuleSource> = {}, owner: object = {}): RuleSource => ({
  id: "by-app",
  action: "delete",
  dependents: { kinds: [SECRET.kind] },
  owner: { kind: "Deployment.apps", name: { label: "app" }, ...owner },
  ...keys,
});
export const OF_WEB: Fields = { labels: { app: "web" } };

/** An enforced rule: an item's label `app` names a Deployment. */
export const exportsByApp = (keys: Partial<RuleSource> = {}): RuleSource =>
  byApp(
    { id: "exports", dependents: { external: { command: ["exports"] } }, ...keys },
    { namespace: "default" },
  );
