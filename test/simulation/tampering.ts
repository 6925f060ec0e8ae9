import type { Kind } from "../../src/model/kind.ts";
import type { Job, SweptCluster } from "../../src/engine/job.ts";
import type { KubeObject, ObjectMeta } from "../../src/model/object.ts";
import type { Policy } from "../../src/model/policy.ts";
import type { ClusterReader } from "../../src/ports/reader.ts";
import type { ClusterWriter } from "../../src/ports/writer.ts";
import { Permit } from "../../src/proof/permit.ts";
import type { RuleStatus } from "../../src/rules/rule-set.ts";
import { permitFor } from "../support/permits.ts";
import type { Connection } from "./memory/index.ts";
import type { PlotName } from "./scenario/plots/index.ts";

export type Bug = (connection: Connection) => Connection;

export const inJob =
  (change: (job: Job) => Partial<Job>): Bug =>
  (connection) => ({ ...connection, job: { ...connection.job, ...change(connection.job) } });
export const inSource = (change: (source: SweptCluster) => Partial<SweptCluster>): Bug =>
  inJob(({ source }) => ({ source: { ...source, ...change(source) } }));
export const inReader = (change: (reader: ClusterReader) => Partial<ClusterReader>): Bug =>
  inSource(({ reader }) => ({ reader: { ...reader, ...change(reader) } }));
export const inPolicy = (change: Partial<Policy>): Bug =>
  inJob(({ policy }) => ({ policy: { ...policy, ...change } }));
export const inRules = (change: (status: RuleStatus) => Partial<RuleStatus>): Bug =>
  inJob(({ rules }) => ({
    rules: new Map([...rules].map(([id, status]) => [id, { ...status, ...change(status) }])),
  }));
type Send = (orphan: ReturnType<typeof Permit.spend>) => ReturnType<ClusterWriter["delete"]>;
/** These bugs are in the writer, past the permit. */
export const inDelete =
  (change: (send: Send) => Send): Bug =>
  ({ writers, ...rest }) => {
    const send = change((orphan) => writers.cluster.delete(permitFor(orphan)));
    const cluster = { ...writers.cluster, delete: (permit: Permit) => send(Permit.spend(permit)) };
    return { ...rest, writers: { ...writers, cluster } };
  };

/** Changes what every read answers. An object that `edit` drops is absent. */
export function inObjects(edit: (object: KubeObject, kind: Kind) => KubeObject | undefined): Bug {
  return inReader((reader) => ({
    list: (query, onPage) =>
      reader.list(query, (page) => onPage(page.flatMap((object) => edit(object, query.kind) ?? []))),
    async get(query) {
      const result = await reader.get(query);
      if (result.status !== "found") return result;
      const object = edit(result.object, query.kind);
      return object ? { ...result, object } : { status: "absent", evidence: "" };
    },
  }));
}

export const inMetadata = (change: (metadata: ObjectMeta) => Partial<ObjectMeta>): Bug =>
  inObjects((object) => ({ ...object, metadata: { ...object.metadata, ...change(object.metadata) } }));

/** A bug between the engine and the cluster, what the oracle must say of it, and the plot that shows it. */
export type PlantedBug = readonly [Bug, RegExp, PlotName?];
