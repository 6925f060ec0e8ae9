import { MOST_NAMESPACES_SCANNED_SINGLY } from "../read/reach.ts";
import type { Job } from "./job.ts";
import { warnOfBlindSpots } from "./plan/blind-spots.ts";
import { isPlanned, type PlanEntry } from "./plan/entry.ts";
import { hasWrites } from "./plan/patches.ts";
import { compareObjects, type Plan } from "./plan/plan.ts";

/** The plan that follows a yes. It judges only the namespaces that the shown one writes in, where those are few. */
export class SecondPlan {
  readonly #shown: Plan;
  /** Undefined where it judges all that the shown plan did. */
  readonly #namespaces: readonly string[] | undefined;

  constructor(shown: Plan) {
    this.#shown = shown;
    this.#namespaces = namespacesWrittenIn(shown);
  }

  get job(): Job {
    return { ...this.#shown.planner.inventory.job, judgesOnlyIn: this.#namespaces };
  }

  /** The shown plan has its warnings already, with the counts of the whole scope. Only a blind spot may be news. */
  dropWarnings({ planner: { inventory }, entries }: Plan): void {
    if (this.#namespaces === undefined) return;
    inventory.warnings.length = 0;
    warnOfBlindSpots(entries.filter(isPlanned), inventory);
  }

  /** For the report: the second plan, and what the shown one found in the other namespaces. */
  withTheRest(second: Plan): Plan {
    const shown = this.#shown;
    const namespaces = this.#namespaces;
    if (namespaces === undefined) return second;
    const isElsewhere = ({
      object,
    }: {
      readonly object: { readonly namespace?: string | undefined };
    }): boolean => object.namespace === undefined || !namespaces.includes(object.namespace);
    // An item may have owners in several namespaces, and is judged only where all of those are.
    const isUnjudged = ({ object }: PlanEntry): boolean =>
      isElsewhere({ object }) || !second.planner.inventory.scope.includesNamespaceOf(object);
    const { inventory } = shown.planner;
    for (const warning of second.planner.inventory.warnings) inventory.warn(warning);
    const known = inventory.gaps.map(({ what }) => `${what} in `);
    for (const gap of second.planner.inventory.gaps)
      if (!known.some((start) => gap.what.startsWith(start))) inventory.addGap(gap);
    const stuck = new Map(second.stuck.map((each) => [each.object.uid, each]));
    return {
      ...shown,
      entries: [...shown.entries.filter(isUnjudged), ...second.entries].sort((a, b) =>
        compareObjects(a.object, b.object),
      ),
      patches: [...shown.patches.filter(isElsewhere), ...second.patches],
      stuck: shown.stuck.flatMap((each) => (isElsewhere(each) ? each : (stuck.get(each.object.uid) ?? []))),
      sizes: second.sizes,
      limitsExceeded: second.limitsExceeded,
    };
  }
}

/** A cluster-scoped object or an item rests on every namespace, and one that is stuck may wait for these deletions. */
function namespacesWrittenIn({ entries, patches, stuck }: Plan): string[] | undefined {
  const objects = [...entries.filter(isPlanned), ...patches.filter(hasWrites)].map(({ object }) => object);
  const isWide =
    objects.some(({ namespace, external }) => namespace === undefined || external !== undefined) ||
    patches.some(({ rule }) => rule !== undefined) ||
    stuck.some(({ object }) => object.namespace === undefined);
  const namespaces = [...new Set(objects.flatMap(({ namespace }) => namespace ?? []))];
  return isWide || namespaces.length > MOST_NAMESPACES_SCANNED_SINGLY ? undefined : namespaces;
}
