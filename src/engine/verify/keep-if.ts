import type { KeepIf } from "../../decide/ownership.ts";
import { describeOwner } from "../../model/owner.ts";
import type { Expression, Variables } from "../../rules/cel/expression.ts";
import { attempt, RuleError } from "../../rules/rule-error.ts";
import type { Rule } from "../../rules/rule.ts";
import type { Inventory } from "../scan/inventory.ts";
import type { FoundOwner } from "./found-owner.ts";

/** Undefined where the rule's `keepIf` is surely false, or it has none. */
export async function askKeepIf(
  rule: Rule,
  variables: Variables,
  owners: readonly FoundOwner[],
  inventory: Inventory,
): Promise<KeepIf | undefined> {
  const { keepIf } = rule;
  if (keepIf === undefined) return undefined;
  const bodies = owners.flatMap(({ live }) => live.flatMap(({ body }) => (body === undefined ? [] : [body])));
  const now = new Date(inventory.job.source.clock.now());
  const resultsOf = (condition: Expression | undefined): unknown[] =>
    (bodies.length > 0 ? bodies : [null]).map((owner) =>
      attempt(() => condition?.evaluate({ ...variables, owner, now })),
    );
  const results = resultsOf(keepIf);
  if (results.includes(true)) {
    const clause = rule.keepReasons.find(({ condition }) => resultsOf(condition).includes(true));
    return { state: "holds", why: clause?.because };
  }
  const failure = results.find((result) => result instanceof RuleError);
  if (failure !== undefined) return { state: "failed", why: `keepIf: ${failure.message}` };
  const slip = await inventory.slips.in(
    rule,
    owners.flatMap(({ live }) => live.map(({ kind }) => kind)),
  );
  if (slip !== undefined) return { state: "failed", why: slip };
  // A null `owner` says that there is none, which is not known of one that was not read.
  const unseen = owners.find(
    ({ verdict, live, ambiguity }) =>
      verdict.state !== "absent" && (ambiguity ?? live[0]?.body === undefined),
  );
  if (unseen === undefined || !keepIf.reads.reads("owner")) return undefined;
  const cause = unseen.ambiguity === undefined ? "" : `: ${unseen.ambiguity}`;
  return {
    state: "failed",
    why: `keepIf reads the owner, and can't see ${describeOwner(unseen.id)}${cause}`,
  };
}
