import type { SavedPlan } from "../../../src/engine/approval.ts";
import { dryRun, sweep } from "../../../src/engine/sweep.ts";
import { RunError, UsageError } from "../../../src/model/errors.ts";
import type { Report } from "../../../src/model/report.ts";
import type { BackupStore } from "../../../src/ports/backup.ts";
import { connect, type Connection, type ConnectOptions } from "../memory/connect.ts";
import { HOUR } from "../memory/timeline.ts";
import type { Fault, Request } from "../memory/wire.ts";
import { LONGEST_LATENCY } from "../oracle/freshness.ts";
import type { Run } from "../oracle/run.ts";
import type { Settings } from "../oracle/settings.ts";
import type { Way } from "../oracle/uses.ts";
import type { Things } from "./things.ts";
import type { Turbulence } from "./turbulence.ts";

export type Outage = (request: Request) => Fault | undefined;

export interface Script {
  readonly mode: "sweep" | "ask" | "dry-run" | "server-dry-run";
  readonly settings: Settings;
  readonly turbulence?: Turbulence;
  /** A fault that meets the same requests throughout. */
  readonly outage?: Outage | undefined;
  readonly savedPlan?: Report | undefined;
  readonly backsUp?: boolean;
  /** How long it takes to save one deletion. */
  readonly backupMs?: number | undefined;
  /** A signal comes with this request. */
  readonly stopsAt?: number | undefined;
  /** Stands between the engine and the cluster, to plant a bug. */
  readonly tamper?: ((connection: Connection) => Connection) | undefined;
}

/** Runs the real engine once, and gathers what the oracle needs. */
export async function play({ cluster, random }: Things, script: Script): Promise<Run> {
  const { mode, settings, turbulence, outage, tamper = (connection) => connection } = script;
  const stopping = new AbortController();
  const { kinds } = cluster;
  let requests = 0;
  const connection = connect(cluster, {
    ...optionsOf(settings),
    concurrency: random.pick([1, 3, 8]),
    signal: stopping.signal,
    latency: () => 1 + random.below(LONGEST_LATENCY),
    intercept(request) {
      if (requests++ === script.stopsAt) stopping.abort();
      return outage?.(request) ?? turbulence?.intercept(request);
    },
  });
  const { job, writers, rehearser } = tamper(connection);

  let [approved, mayWrite] = [script.savedPlan, mode === "sweep" || mode === "ask"];
  async function confirm(shown: Report): Promise<boolean> {
    await cluster.clock.sleep(HOUR);
    for (let count = random.below(4); count > 0; count--) turbulence?.change();
    approved = shown;
    return (mayWrite = random.percent(85));
  }
  const saved = script.backsUp ? new Set<string>() : undefined;
  const savedAt = new Map<string, number[]>();
  const savedAlong = new Map<string, string[]>();
  const store: BackupStore = {
    location: "backup",
    async save({ object: { metadata }, cascade, missing }) {
      if (script.backupMs !== undefined) await cluster.clock.sleep(script.backupMs);
      if (random.percent(10)) throw new Error("the disk is full");
      saved?.add(`${metadata.uid}@${metadata.resourceVersion}`);
      savedAt.set(metadata.uid!, [...(savedAt.get(metadata.uid!) ?? []), cluster.clock.now()]);
      if (missing.length > 0) savedAlong.delete(metadata.uid!);
      else
        savedAlong.set(
          metadata.uid!,
          cascade.map((each) => each.metadata.uid!),
        );
    },
  };
  const savedPlan = script.savedPlan && planFrom(script.savedPlan);

  const running = mayWrite
    ? sweep(job, {
        writers,
        savedPlan,
        confirm: mode === "ask" ? confirm : undefined,
        openBackup: saved && (async () => store),
      })
    : dryRun(job, { rehearser: mode === "server-dry-run" ? rehearser : undefined });
  const report = await running.catch((error: unknown) => {
    if (error instanceof RunError || error instanceof UsageError) return undefined;
    throw error;
  });
  const isUndisturbed =
    turbulence?.hasStruck !== true &&
    outage === undefined &&
    !stopping.signal.aborted &&
    settings.excludedKinds.length === 0;
  return {
    settings,
    kinds,
    log: connection.log,
    report,
    isUndisturbed,
    wasSignalled: stopping.signal.aborted,
    mayWrite,
    approved,
    saved,
    savedAt,
    savedAlong,
  };
}

export function optionsOf(settings: Settings): ConnectOptions {
  return {
    ...settings,
    rules: settings.rules.map(({ source }) => source),
    uses: settings.uses.map(sourceOf),
  };
}

function sourceOf({ by, kind, names, namespace }: Way): object {
  const spelt = (each: Way["kind"]) => (each.group ? `${each.kind}.${each.group}` : each.kind);
  return {
    by: spelt(by),
    kind: spelt(kind),
    names: { field: names.replace("[]", "") },
    namespace: namespace && { field: namespace },
  };
}

function planFrom({ cluster, findings, changes }: Report): SavedPlan {
  const isPending = ({ outcome }: { outcome: string }) => outcome === "planned" || outcome === "waiting";
  const deletions = new Map(
    findings.filter(isPending).map(({ object, cascade }) => [object.uid, cascade ?? { count: 0 }]),
  );
  return { file: "plan.json", cluster, deletions, changes: changes.filter(isPending) };
}
