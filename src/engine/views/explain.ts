import type { Deletion } from "../../decide/deletion.ts";
import { GUARDS } from "../../decide/decide.ts";
import { bindingGroups, isRemark, suspectOf } from "../../decide/ownership.ts";
import { idOf, objectKey, type ScannedObject } from "../../model/scanned.ts";
import type { Explanation, GuardReport } from "../../model/views.ts";
import { OWNER_REFS } from "../../rules/built-in.ts";
import { cascadeOf, findingOf, ownersOf, provenanceOf, usersOf } from "../findings.ts";
import type { Job } from "../job.ts";
import { takeBatch } from "../plan/batch.ts";
import { compareObjects, makePlan, type Plan } from "../plan/plan.ts";
import { listOwnersElsewhere } from "../scan/owners-elsewhere.ts";
import { stuckReportOf } from "../stuck/stuck.ts";
import { findFocus, mustExist, type Focus } from "./focus.ts";
import { changesNeeded, verdictOf, type Situation } from "./reasoning.ts";
import { unlessStopped } from "./stop.ts";

/** It makes the plan of a sweep with the same flags, so its verdict is the sweep's own. */
export function explain(job: Job, focus: Focus): Promise<Explanation> {
  return unlessStopped(job, explanationOf(job, focus));
}

async function explanationOf(job: Job, focus: Focus): Promise<Explanation> {
  const plan = await makePlan(job, mustExist(focus));
  return explainIn(plan, findFocus(focus, plan.planner.inventory));
}

export async function explainIn(plan: Plan, object: ScannedObject): Promise<Explanation> {
  const { planner, entries, limitsExceeded, sizes, unjudged } = plan;
  const { job } = planner.inventory;
  // What a cluster-scoped object owns may be in any namespace.
  if (object.namespace === undefined) await planner.inventory.reach.widenAll();
  await takeBatch(plan);
  // The scan sought owners only for the objects in scope.
  if (planner.inventory.reach.isNarrow && !planner.inventory.scope.includes(object))
    await listOwnersElsewhere([object], planner.inventory);
  const isIt = (each: { readonly object: ScannedObject }): boolean =>
    objectKey(each.object) === objectKey(object);
  const found = entries.find(isIt);
  const ownership = await planner.verifier.verify(object, true);
  // A sweep has only a warning for it, but the doubt is the same.
  const heard = { ...ownership, rules: ownership.rules.filter((rule) => !isRemark(rule)) };
  const entry = found ?? (unjudged.some(isIt) ? await planner.decide(heard) : undefined);
  const groups = entry?.suspect.advisory ? entry.suspect.groups : bindingGroups(ownership, job.rules);
  const status = entry?.status ?? groups[0]?.status ?? job.rules.get(OWNER_REFS);
  if (status === undefined) throw new Error(`no rule has the id ${OWNER_REFS}`);
  const facts = await planner.factsAbout(object, groups);
  const isJudged = entry?.suspect.state === "orphaned";
  const keepers = isJudged ? entry.keepers : facts.surroundings.keepers;
  const surroundings = { ...facts.surroundings, keepers };
  const deletion: Deletion = { ...facts, surroundings, object, status, groups };
  const guards = Object.entries(GUARDS).map(([guard, ask]): GuardReport => {
    const hold = ask(deletion);
    return { guard, holds: hold !== undefined, message: hold?.message, remedy: hold?.remedy };
  });
  const advisories = ownership.rules.filter((rule) => !groups.some((group) => group.status === rule.status));
  const along = isJudged ? entry : planner.along(object, surroundings);
  const isOutOfScope = entry === undefined && suspectOf(heard, job.rules) !== undefined;
  const stuck = await stuckReportOf(object, { ...plan, inventory: planner.inventory });
  const situation: Situation = {
    job,
    entry,
    groups,
    advisories,
    guards,
    limitsExceeded,
    isOutOfScope,
    isStuck: stuck !== undefined,
  };
  return {
    schemaVersion: 1,
    ...provenanceOf(planner.inventory),
    object: idOf(object),
    finding: found && findingOf(found, sizes),
    verdict: verdictOf(situation),
    owners: ownersOf([...groups, ...advisories]),
    guards,
    cascade: { ...cascadeOf(along), objects: along.cascade.toSorted(compareObjects).map(idOf) },
    usedBy: usersOf(object, keepers),
    stuck,
    wouldChange: changesNeeded(situation),
  };
}
