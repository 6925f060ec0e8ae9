import { locate, type LinkContext } from "../../link/locate.ts";
import { lookupQuery } from "../../link/queries.ts";
import { readsToSpellCheck } from "../../link/slips.ts";
import type { ScannedObject } from "../../model/scanned.ts";
import { prove, readsToProve } from "../../proof/prove.ts";
import type { Round } from "../../read/round.ts";
import { attempt, RuleError } from "../../rules/rule-error.ts";
import type { LookupSpec, Rule } from "../../rules/rule.ts";
import { noteUnseen } from "../scan/gaps.ts";
import type { Inventory } from "../scan/inventory.ts";

type Asker = LinkContext & {
  readonly dependent: ScannedObject;
  readonly rule: Rule;
  readonly inventory: Inventory;
};

/** What CEL sees as `lookups`. One that fails leaves the rule with no answer. */
export async function lookUp(
  specs: readonly LookupSpec[],
  from: Asker,
  round: Round,
): Promise<Record<string, unknown> | RuleError> {
  const entries = await Promise.all(
    specs.map(async (spec) => [spec.key, await lookUpEverywhere(spec, from, round)] as const),
  );
  for (const [key, value] of entries) {
    if (value instanceof RuleError) return new RuleError(`the lookup ${key} failed: ${value.message}`);
  }
  return Object.fromEntries(entries);
}

/** Under a source's `presets`, a lookup of the owners' kind is made in each cluster that may serve it. */
async function lookUpEverywhere(spec: LookupSpec, from: Asker, round: Round): Promise<unknown> {
  const all = spec.sources.map((source) => from.catalog.of(source));
  const unsure = all.find(({ isPinned }) => !isPinned);
  if (unsure !== undefined)
    return new RuleError(unsure.whyDown ?? `the source ${unsure.source ?? ""} has no pin`);
  const catalogs = all.filter(
    (each) => spec.sources.length === 1 || each.resolve(spec.kind.literal ?? "").status !== "unserved",
  );
  const results = await Promise.all(
    (catalogs.length > 0 ? catalogs : [from.catalog]).map((catalog) =>
      lookUpOne(spec, { ...from, catalog }, round),
    ),
  );
  const found = results.filter((result) => result !== null);
  if (found.length <= 1) return found[0] ?? null;
  const failure = found.find((result) => result instanceof RuleError);
  return failure ?? (spec.isListing ? found.flat() : new RuleError("several clusters have that object"));
}

/** A `keepIf` takes what a lookup finds for all there is, so a lookup has every doubt that an owner has. */
async function lookUpOne(spec: LookupSpec, from: Asker, round: Round): Promise<unknown> {
  const target = attempt(() =>
    spec.where?.evaluate(from.variables) === false ? undefined : locate(spec, from),
  );
  if (target === undefined || target instanceof RuleError) return target ?? null;
  if (target.status === "unserved") return new RuleError(target.resolution.why);
  const query = lookupQuery(spec, target, from.variables, from.dependent);
  const observations = await round.observeAll([
    ...readsToSpellCheck(from.rule, spec, query, from.catalog),
    ...readsToProve(query),
  ]);
  const failed = observations.find(({ status }) => status === "failed");
  if (failed !== undefined) return new RuleError(failed.evidence);
  const slip = await from.inventory.slips.in(from.rule, [target.kind]);
  if (slip !== undefined) return new RuleError(slip);
  const proved = prove(query, observations);
  noteUnseen(proved, from.rule, from.inventory);
  const { owners, ambiguity } = proved;
  if (ambiguity?.doubt === "owner-unreadable") return new RuleError(ambiguity.evidence);
  if (ambiguity !== undefined) return new RuleError(ambiguity.why ?? ambiguity.evidence);
  const bodies = owners.map(({ body }) => body);
  return spec.isListing ? bodies : (bodies[0] ?? null);
}
