import pMap from "p-map";
import { finalizerOf, KEEP } from "../model/marks.ts";
import type { Change, ClusterId, Gap } from "../model/report.ts";
import type { ScannedObject } from "../model/scanned.ts";
import { NAMESPACE } from "../model/well-known.ts";
import type { ClusterWriter } from "../ports/writer.ts";
import { applyPatch } from "./execute/patch.ts";
import { STOPPED } from "./execute/delete.ts";
import { changeOf, provenanceOf } from "./findings.ts";
import type { Job } from "./job.ts";
import { asOwner, type PlannedPatch } from "./plan/patches.ts";
import { compareObjects } from "./plan/plan.ts";
import type { Inventory } from "./scan/inventory.ts";
import { scan } from "./scan/scan.ts";

export interface Release {
  readonly cluster: ClusterId;
  readonly gaps: readonly Gap[];
  readonly planned: readonly Change[];
  /** How many of them are terminating, and so go as soon as nothing else holds them. */
  readonly terminating: number;
  /** The other rules whose finalizers the scan came across. */
  readonly otherRules: readonly string[];
  apply(writer: ClusterWriter): Promise<Change[]>;
}

/** Finds every object that holds one of these rules' finalizers. The rules themselves need not exist any more. */
export async function planRelease(job: Job, rules: readonly string[]): Promise<Release> {
  const inventory = await scan(job);
  if (job.signal.aborted)
    inventory.addGap({ what: "the rest of the cluster", why: "a signal stopped the scan" });
  const { cluster, gaps } = provenanceOf(inventory);
  const held = [...inventory.graph.objects()]
    .filter((object) => object.finalizers.length > 0 && inventory.scope.includesNamespaceOf(asOwner(object)))
    .sort(compareObjects);
  const prefix = finalizerOf("");
  const others = held
    .flatMap(({ finalizers }) => finalizers.filter((name) => name.startsWith(prefix)))
    .map((name) => name.slice(prefix.length))
    .filter((rule) => !rules.includes(rule));
  const patches = held.flatMap((object) =>
    rules
      .filter((rule) => object.finalizers.includes(finalizerOf(rule)))
      .map((rule): PlannedPatch => ({
        action: "remove-finalizer",
        object,
        rule,
        outcome: "planned",
        message: passingKeep(object, inventory),
      })),
  );
  const apply = async (patch: PlannedPatch, writer: ClusterWriter): Promise<Change> => {
    if (job.signal.aborted) return { ...changeOf(patch), outcome: "skipped", message: STOPPED.message };
    return changeOf({
      ...patch,
      ...(await applyPatch(patch, { reader: inventory.source, writer, now: NaN })),
    });
  };
  return {
    cluster,
    gaps,
    planned: patches.map(changeOf),
    terminating: patches.filter(({ object }) => object.terminating).length,
    otherRules: [...new Set(others)].sort(),
    apply: (writer) => pMap(patches, (patch) => apply(patch, writer), { concurrency: job.concurrency }),
  };
}

/** This command calls no adapter, so it can't hand a keep on to the items. */
function passingKeep(owner: ScannedObject, { catalog, graph }: Inventory): string | undefined {
  const kind = catalog.get(NAMESPACE);
  const home = kind && graph.find(kind, undefined, owner.namespace ?? "");
  const bearer = owner.kept ? "it" : home?.kept === true ? "its Namespace" : undefined;
  return (
    bearer && `${KEEP} on ${bearer} keeps its items only until that is gone, unless they have the label too`
  );
}
