import type { Finding, ObjectId } from "../../../src/model/report.ts";
import type { World } from "../memory/cluster.ts";
import { isCompanion } from "../memory/companions.ts";
import { EVENT, PV } from "../memory/kinds.ts";
import type { Thing } from "../memory/thing.ts";
import { cascadeOf, mayDescend } from "./cascade.ts";
import { goneWith } from "./fate.ts";
import { servingOf } from "./links.ts";
import { demand, type Run } from "./run.ts";
import { uses } from "./uses.ts";

const isThe = ({ uid, name }: ObjectId, thing: Thing): boolean => thing.uid === uid && thing.name === name;

/** Throws a Violation if a finding names a user that is none, or miscounts what goes along. */
export function checkCounts({ log, report, settings, isUndisturbed }: Run): void {
  if (report === undefined) return;
  const worlds = [...new Set(log.map(({ world }) => world))];
  const everything = [...new Set(worlds.flat())];
  const versionsOf = (id: ObjectId) => everything.filter((thing) => isThe(id, thing));
  const due = report.findings.filter(({ decision }) => decision === "delete");

  for (const { object, reason, usedBy = [] } of report.findings) {
    demand(reason !== "in-use" || usedBy.length > 0, () => `it named no user of ${object.name}`);
    for (const user of usedBy) {
      const used = versionsOf(user.uses ?? object);
      const isTrue = versionsOf(user).some((each) => used.some((one) => uses(each, one, settings)));
      demand(
        isTrue,
        () => `it reported ${user.kind} ${user.name} as a user of ${object.name}, which is not so`,
      );
    }
  }
  for (const finding of isUndisturbed ? due : []) {
    const { object, cascade } = finding;
    demand(
      object.kind === "External" || worlds.some((world) => isCountedRightly(finding, due, world)),
      () => `it miscounted what goes with ${object.kind} ${object.name}: ${JSON.stringify(cascade ?? {})}`,
    );
  }
}

/** A child of two deletions may count for either. */
function isCountedRightly({ object, cascade }: Finding, due: readonly Finding[], all: World): boolean {
  const world = all.filter(({ kind }) => servingOf(kind, all) === "served");
  const root = world.find((thing) => isThe(object, thing));
  if (root === undefined) return false;
  const roots = world.filter((thing) => due.some((each) => isThe(each.object, thing)));
  const counts = (thing: Thing) => thing !== root && thing.kind !== EVENT;
  const least = goneWith([root], world, { certainty: "at least" }).filter(counts);
  const covered = cascadeOf([root], world, mayDescend).filter(counts);
  const most = covered.length === 0 ? [] : goneWith(roots, world, { certainty: "at most" });
  const { count = 0, kinds = {}, volumes = [] } = cascade ?? {};
  return (
    count >= least.length &&
    count <= covered.filter((thing) => most.includes(thing)).length &&
    count === Object.values(kinds).reduce((sum, each) => sum + each, 0) &&
    least.every((thing) => !isDestroyed(thing, [root, ...least]) || volumes.includes(thing.name)) &&
    volumes.every((name) => covered.some((thing) => thing.kind === PV && thing.name === name))
  );
}

const isDestroyed = (thing: Thing, going: readonly Thing[]): boolean =>
  thing.kind === PV && going.some((claim) => isCompanion(thing, claim));
