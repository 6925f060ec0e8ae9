import { randomUUID } from "node:crypto";
import pMap from "p-map";
import type { KubeObject } from "../../model/object.ts";
import type { Finding, Report } from "../../model/report.ts";
import { counted, printable } from "../../model/text.ts";
import { EVENT } from "../../model/well-known.ts";
import type { ClusterWriter, CreateResult } from "../../ports/writer.ts";
import { deedsOf, deedText } from "../../report/deeds.ts";
import { clipped } from "../../report/wording.ts";
import type { ClusterAccess } from "../access.ts";
import type { Log } from "../terminal/log.ts";

/** Kubernetes keeps the Events of cluster-scoped objects here. */
const DEFAULT = "default";
const MOST_CHARACTERS = 1000;
/** With no Event accepted for this long, the rest are given up. */
const PATIENCE_MS = 10_000;

const OPENINGS = {
  OrphanDeleted: "Deleted",
  OrphanMarked: "Marked for deletion after the grace period:",
};
type EventReason = keyof typeof OPENINGS;

/** After the sweep, so that no Event delays a DELETE, and after a signal too. A failure is only a warning. */
export async function recordEvents(report: Report, { job, writer }: ClusterAccess, log: Log): Promise<void> {
  const { deleted, marked } = deedsOf(report);
  const deeds = [
    ...deleted.map((finding) => ["OrphanDeleted", finding] as const),
    ...marked.map((finding) => ["OrphanMarked", finding] as const),
  ];
  const givingUp = new AbortController();
  const { signal } = givingUp;
  const patience = setTimeout(() => givingUp.abort(), PATIENCE_MS);
  const recorder = writer("real", signal);
  const time = new Date(job.source.clock.now() || Date.now()).toISOString();
  let recorded = 0;
  let cause: string | undefined;
  const recordOne = async ([reason, finding]: (typeof deeds)[number]): Promise<void> => {
    const result = await record(recorder, reason, finding, time);
    if ("message" in result) cause ??= result.message;
    else {
      recorded++;
      patience.refresh();
    }
  };
  await pMap(deeds, recordOne, { concurrency: job.concurrency, signal }).catch((error: unknown) => {
    if (!signal.aborted) throw error;
  });
  clearTimeout(patience);
  if (recorded === deeds.length) return;
  const why = cause ?? `the API server accepted none for ${PATIENCE_MS / 1000} s`;
  const remedy = why.startsWith("403") ? '. "kgc rbac --events" prints the right that they need' : "";
  log.warn(`cannot record ${counted(deeds.length - recorded, "Event")}: ${why}${remedy}`);
}

/** A namespace that is terminating or gone takes no Event, so that one goes to `default`. */
async function record(
  writer: ClusterWriter,
  reason: EventReason,
  finding: Finding,
  time: string,
): Promise<CreateResult> {
  const create = (namespace: string | undefined): Promise<CreateResult> => {
    const event = eventOf(reason, finding, namespace, time);
    return writer.create({ kind: EVENT, namespace: namespace ?? DEFAULT, name: event.metadata.name }, event);
  };
  const { namespace } = finding.object;
  const result = await create(namespace);
  const isClosed = "message" in result && /^404 |because it is being terminated/.test(result.message);
  return isClosed && namespace !== undefined ? create(undefined) : result;
}

function eventOf(
  reason: EventReason,
  finding: Finding,
  namespace: string | undefined,
  time: string,
): KubeObject {
  return {
    apiVersion: "v1",
    kind: "Event",
    // Not the object's name, which may be too long, or hold what an Event's name can't.
    metadata: { name: `kgc.${randomUUID()}` },
    // The API server wants this namespace to be the Event's own, or none in `default`.
    involvedObject: { ...finding.object, name: printable(finding.object.name), namespace },
    type: "Normal",
    reason,
    message: clipped(printable(`${OPENINGS[reason]} ${deedText(finding)}`), MOST_CHARACTERS),
    source: { component: "kgc" },
    reportingComponent: "kgc",
    firstTimestamp: time,
    lastTimestamp: time,
    count: 1,
  };
}
