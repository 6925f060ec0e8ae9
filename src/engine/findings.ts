import { scopeFlags } from "../decide/scope.ts";
import type { Keeper } from "../decide/deletion.ts";
import type { OwnerGroup } from "../decide/ownership.ts";
import { describe, idOf, objectKey, type ScannedObject } from "../model/scanned.ts";
import { ownerKey, reportOwner } from "../model/owner.ts";
import {
  OUTCOMES,
  type CascadeReport,
  type Change,
  type ClusterId,
  type Finding,
  type Gap,
  type Outcome,
  type OwnerReport,
  type Report,
  type Summary,
  type UserReport,
} from "../model/report.ts";
import { compareText } from "../model/text.ts";
import { NAMESPACE } from "../model/well-known.ts";
import type { PlannedPatch } from "./plan/patches.ts";
import { isGoing, type PlanEntry } from "./plan/entry.ts";
import { cascadeSize, compareObjects, type Plan } from "./plan/plan.ts";
import type { Inventory } from "./scan/inventory.ts";
import { orphanedBytes, storageOf, type Sizes } from "./storage.ts";

export type RunFacts = Pick<Report, "dryRun" | "durationSeconds" | "stopped" | "backup">;

export function reportOf(plan: Plan, { dryRun, durationSeconds, stopped, backup }: RunFacts): Report {
  const { inventory } = plan.planner;
  const { complete, source, cluster, gaps, warnings } = provenanceOf(inventory);
  return {
    schemaVersion: 1,
    dryRun,
    complete,
    source,
    cluster,
    startedAt: new Date(Number.isNaN(plan.startedAt) ? Date.now() : plan.startedAt).toISOString(),
    durationSeconds,
    scope: scopeFlags(inventory.job.policy.scope),
    summary: summaryOf(plan),
    limitsExceeded: plan.limitsExceeded,
    stopped,
    backup,
    findings: findingsOf(plan),
    stuck: plan.stuck,
    rules: plan.rules,
    changes: plan.patches.toSorted((a, b) => compareObjects(a.object, b.object)).map(changeOf),
    gaps,
    warnings,
  };
}

/** What every report and view says about where it came from, and what it could not see. */
export function provenanceOf(
  inventory: Inventory,
): Pick<Report, "complete" | "source" | "cluster" | "gaps" | "warnings"> {
  const { source } = inventory.job;
  const gaps = inventory.gaps.sort(
    (a: Gap, b: Gap) => compareText(a.what, b.what) || compareText(a.rule ?? "", b.rule ?? ""),
  );
  const warnings = [...source.warnings, ...inventory.warnings];
  return { complete: gaps.length === 0, source: source.type, cluster: clusterOf(inventory), gaps, warnings };
}

export function clusterOf({ job, catalog, graph }: Inventory): ClusterId {
  const kind = catalog.get(NAMESPACE);
  return { ...job.source.cluster, uid: kind && graph.find(kind, undefined, "kube-system")?.uid };
}

/** An object that is spared or held may still go with another, such as with its Namespace. */
function findingsOf({ entries, sizes }: Plan): Finding[] {
  const takers = new Map(
    entries
      .filter(isGoing)
      .flatMap(({ object, cascade }) => cascade.map(({ uid }) => [uid, object] as const)),
  );
  return entries.map((entry) => {
    const { outcome, message } = entry.result;
    const taker = isGoing(entry) || outcome === "gone" ? undefined : takers.get(entry.object.uid);
    if (taker === undefined) return findingOf(entry, sizes);
    const notes = [message, `it still goes with ${describe(taker)}`];
    return { ...findingOf(entry, sizes), outcomeMessage: notes.filter(Boolean).join("; ") };
  });
}

export function findingOf(entry: PlanEntry, sizes: Sizes): Finding {
  const { object, suspect, cascade, result } = entry;
  const usedBy = usersOf(object, entry.keepers);
  return {
    object: idOf(object),
    createdAt: Number.isNaN(object.createdAt)
      ? undefined
      : new Date(object.createdAt).toISOString().replace(".000Z", "Z"),
    rule: entry.status.id,
    ruleDescription: entry.status.description || undefined,
    advisory: suspect.advisory || undefined,
    owners: ownersOf(suspect.groups),
    decision: entry.decision,
    reason: entry.reason,
    message: entry.message,
    remedy: entry.remedy,
    cascade: cascade.length === 0 ? undefined : cascadeOf(entry),
    usedBy: usedBy.length === 0 ? undefined : usedBy,
    ...storageOf(entry, sizes),
    finalizers: object.finalizers.length === 0 ? undefined : object.finalizers,
    outcome: result.outcome,
    outcomeMessage: result.message,
  };
}

/** A released ownerReference and the rule that releases it name one owner. */
export function ownersOf(groups: readonly Pick<OwnerGroup, "owners">[]): OwnerReport[] {
  const distinct = new Map<string, OwnerReport>();
  for (const owner of groups.flatMap(({ owners }) => owners)) {
    const key = `${owner.id.rule} ${ownerKey(owner.id)} ${owner.liveUid ?? owner.id.uid ?? ""}`;
    if (!distinct.has(key)) distinct.set(key, reportOwner(owner));
  }
  return [...distinct.values()];
}

export function usersOf(object: ScannedObject, keepers: readonly Keeper[]): UserReport[] {
  return keepers
    .toSorted(
      (a, b) =>
        compareObjects(a.by, b.by) || compareObjects(a.of, b.of) || compareText(a.field ?? "", b.field ?? ""),
    )
    .flatMap(({ by, of, field }) =>
      field === undefined
        ? []
        : { ...idOf(by), field, uses: objectKey(of) === objectKey(object) ? undefined : idOf(of) },
    );
}

export function cascadeOf(along: Pick<PlanEntry, "cascade" | "volumes">): CascadeReport {
  const objects = along.cascade;
  const volumes = destroyedVolumes(along);
  const counts = new Map<string, number>();
  for (const { kind } of objects) counts.set(kind.kind, (counts.get(kind.kind) ?? 0) + 1);
  return {
    count: objects.length,
    kinds: Object.fromEntries([...counts].sort(([a], [b]) => compareText(a, b))),
    volumes: volumes.length === 0 ? undefined : volumes,
  };
}

function destroyedVolumes({ cascade, volumes }: Pick<PlanEntry, "cascade" | "volumes">): string[] {
  const going = new Set(volumes.length === 0 ? [] : cascade.map(({ uid }) => uid));
  return volumes
    .filter(({ uid }) => going.has(uid))
    .map(({ name }) => name)
    .sort(compareText);
}

export function changeOf({ action, object, rule, outcome, message }: PlannedPatch): Change {
  return { action, object: idOf(object), rule, outcome, message };
}

function summaryOf({ scanned, entries, sizes }: Plan): Summary {
  const decisions = { delete: 0, report: 0, protected: 0, unknown: 0 };
  const outcomes = Object.fromEntries(OUTCOMES.map((outcome) => [outcome, 0])) as Record<Outcome, number>;
  for (const { decision, result } of entries) {
    decisions[decision]++;
    outcomes[result.outcome]++;
  }
  const due = entries.filter(({ decision }) => decision === "delete");
  const volumes = new Set(due.flatMap(destroyedVolumes)).size;
  const storageBytes = orphanedBytes(entries, sizes);
  return { scanned, ...decisions, cascade: cascadeSize(due), volumes, storageBytes, outcomes };
}
