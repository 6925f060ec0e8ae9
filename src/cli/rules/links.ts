import { isBinding } from "../../decide/ownership.ts";
import type { Job } from "../../engine/job.ts";
import { scan } from "../../engine/scan/scan.ts";
import { Verifier } from "../../engine/verify/verifier.ts";
import { UsageError } from "../../model/errors.ts";
import { describe } from "../../model/scanned.ts";
import type { NamedKind } from "../../snapshot/manifests-kinds.ts";
import { WITHOUT_SOURCE } from "./under-test.ts";

/**
 * The owners' kinds that are still not served, such as those that a rule computes.
 * Throws a UsageError for an owner in a source: it would be unknown, and hold whatever is expected to stay.
 */
export async function unservedOwnerKinds(job: Job): Promise<NamedKind[]> {
  const inventory = await scan(job);
  const verifier = new Verifier(inventory, true);
  const named = new Map<string, NamedKind>();
  for (const object of [...inventory.graph.objects()]) {
    for (const input of object.ruleInputs) {
      const bound = verifier.ruleOf(input);
      if (!isBinding(bound)) continue;
      for (const link of await verifier.linksOf(object, input)) {
        const { source, rule, namespace } = link.id;
        if (source !== undefined)
          throw new UsageError(
            `the rule ${rule} seeks an owner of ${describe(object)} in the source ${source}, which manifests can't stand for. ${WITHOUT_SOURCE}. To test the others, use --disable ${rule}.`,
          );
        if (link.type !== "unserved") continue;
        const { spelling } = link.target;
        const namespaced = namespace !== undefined && named.get(spelling)?.namespaced !== false;
        named.set(spelling, { spelling, namespaced, isSure: bound.rule.origin === "preset" });
      }
    }
  }
  return [...named.values()];
}
