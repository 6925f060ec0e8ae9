import { isNamedByFullLabel, MAY_BE_CUT_SHORT } from "../../rules/full-label.ts";
import { locate, selectorText, type LinkContext } from "../../rules/locate.ts";
import { attempt, RuleError } from "../../rules/rule-error.ts";
import type { LookupSpec } from "../../rules/rule.ts";
import { bodyOf } from "../../rules/input.ts";
import type { DirectReads } from "./direct-reads.ts";

/** What CEL sees as `lookups`. One that fails leaves the rule with no answer. */
export async function lookUp(
  specs: readonly LookupSpec[],
  from: LinkContext,
  reads: DirectReads,
): Promise<Record<string, unknown> | RuleError> {
  const entries = await Promise.all(
    specs.map(async (spec) => [spec.key, await lookUpOne(spec, from, reads)] as const),
  );
  for (const [key, value] of entries) {
    if (value instanceof RuleError) return new RuleError(`the lookup ${key} failed: ${value.message}`);
  }
  return Object.fromEntries(entries);
}

async function lookUpOne(spec: LookupSpec, from: LinkContext, reads: DirectReads): Promise<unknown> {
  const target = attempt(() => locate(spec, from));
  if (target === undefined || target instanceof RuleError) return target ?? null;
  if (target.status === "unserved") return new RuleError(target.resolution.why);
  const { kind, namespace, name, labels } = target;
  const doubt = (): RuleError | undefined =>
    isNamedByFullLabel(name, spec, from.variables) ? new RuleError(MAY_BE_CUT_SHORT) : undefined;
  if (spec.isListing || name === undefined) {
    const terms = [spec.selector?.text, labels && selectorText(labels)].filter((term) => term !== undefined);
    const labelSelector = terms.length === 0 ? undefined : terms.join(",");
    const listing = await reads.list({ kind, namespace, name, labelSelector }, spec.reads);
    if (listing.status === "failed") return new RuleError(listing.evidence);
    if (listing.objects.size === 0) return doubt() ?? [];
    return [...listing.objects.values()].map(({ body }) => body);
  }
  const result = await reads.get({
    kind,
    namespace,
    name,
    detail: spec.reads.needsFullObject ? "full" : "metadata",
  });
  if (result.status === "failed") return new RuleError(result.evidence);
  return result.status === "found" ? bodyOf(spec.reads, kind, result.object) : (doubt() ?? null);
}
