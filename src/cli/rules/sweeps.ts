import { findingOf, provenanceOf } from "../../engine/findings.ts";
import type { Job } from "../../engine/job.ts";
import { isPlanned, type PlanEntry } from "../../engine/plan/entry.ts";
import { makePlan, type Plan } from "../../engine/plan/plan.ts";
import { Removal } from "../../engine/plan/removal.ts";
import { explainIn } from "../../engine/views/explain.ts";
import type { ObjectId, RuleReport } from "../../model/report.ts";
import type { Check, RuleTest } from "../../model/rule-test.ts";
import { idOf, objectKey, type ScannedObject } from "../../model/scanned.ts";
import { refuse, type Manifest } from "../../snapshot/manifests.ts";

export interface Swept extends RuleTest {
  /** What each rule made of the whole manifests. */
  readonly rules: readonly RuleReport[];
}

/**
 * Plans sweep after sweep, each on what the last would leave, until one deletes nothing. So `delete` covers what waits
 * under `after`, and `keep` fails for an object whose owner goes. A finalizer is taken to finish between two sweeps.
 */
export async function sweepUntilQuiet(
  applied: readonly Manifest[],
  jobOn: (objects: readonly Manifest[]) => Job,
): Promise<Swept> {
  const checks = new Map<Manifest, Check>();
  const alsoDeleted: ObjectId[] = [];
  let left = applied;
  let first: Omit<Swept, "checks" | "alsoDeleted"> | undefined;
  for (let sweep = 1; ; sweep++) {
    const plan = await makePlan(jobOn(left));
    const { inventory } = plan.planner;
    const { gaps, warnings } = provenanceOf(inventory);
    first ??= { gaps, warnings, rules: plan.rules };
    const entries = new Map(plan.entries.map((entry) => [objectKey(entry.object), entry]));
    const deleted = new Set(plan.entries.filter(isPlanned).map(({ object }) => objectKey(object)));
    const removal = new Removal(inventory, "likely", (object) => deleted.has(objectKey(object)));
    const staying: Manifest[] = [];
    for (const manifest of left) {
      const object = scannedAs(manifest, plan);
      const cause = object && removal.causesOf(object)?.[0];
      if (cause === undefined) staying.push(manifest);
      else if (object !== undefined && manifest.expected === undefined) alsoDeleted.push(idOf(object));
      if (object === undefined || (cause === undefined && deleted.size > 0)) continue;
      const check = await checkOf(manifest, { plan, entries, sweep, object, cause });
      if (check !== undefined) checks.set(manifest, check);
    }
    if (deleted.size === 0)
      return { ...first, checks: applied.flatMap((each) => checks.get(each) ?? []), alsoDeleted };
    if (staying.length === left.length)
      throw new Error("a sweep of the manifests removed none of its deletions");
    left = staying;
  }
}

function scannedAs({ object, place, expected }: Manifest, { planner }: Plan): ScannedObject | undefined {
  const { uid = "", namespace, name } = object.metadata;
  const scanned = planner.inventory.graph.known({ uid, namespace, name });
  if (scanned === undefined && expected !== undefined)
    refuse(
      place,
      "can't be checked: a sweep never reads its kind, or the config's excludeKinds leaves it out",
    );
  return scanned;
}

interface Fate {
  readonly plan: Plan;
  readonly entries: ReadonlyMap<string, PlanEntry>;
  readonly sweep: number;
  readonly object: ScannedObject;
  /** The deletion that removes it: its own, or that of an object above it. */
  readonly cause: ScannedObject | undefined;
}

async function checkOf({ place, expected }: Manifest, fate: Fate): Promise<Check | undefined> {
  if (expected === undefined) return undefined;
  const { plan, entries, sweep, object, cause } = fate;
  const judged = cause ?? object;
  const entry = entries.get(objectKey(judged));
  const actual = cause === undefined ? "keep" : "delete";
  return {
    object: idOf(object),
    place,
    expected,
    actual,
    sweep: cause && sweep,
    goesWith: objectKey(judged) === objectKey(object) ? undefined : idOf(judged),
    finding: entry && findingOf(entry, plan.sizes),
    explanation: actual !== expected || entry === undefined ? await explainIn(plan, judged) : undefined,
  };
}
