import type { Policy } from "../model/policy.ts";
import type { ExceededLimit } from "../model/report.ts";
import { counted } from "../model/text.ts";
import { isEvent } from "../model/well-known.ts";
import type { Guard } from "./deletion.ts";

export interface Demand {
  readonly deletes: number;
  readonly cascade: number;
}

/** The demand is all that is due. A batch is filled within `--max-cascade`, so that limit then refuses no run. */
export function exceededLimits({ deletes, cascade }: Demand, policy: Policy): ExceededLimit[] {
  const isPaced = policy.batch !== Infinity;
  const exceeded = [
    { limit: "max-deletes" as const, allowed: policy.maxDeletes, needed: deletes },
    { limit: "max-cascade" as const, allowed: policy.maxCascade, needed: isPaced ? 0 : cascade },
  ].filter(({ allowed, needed }) => needed > allowed);
  const lifted = exceeded.map(({ limit, needed }) => `--${limit} ${needed}`).join(" ");
  const alarm = deletes > policy.maxDeletes ? `--max-deletes ${deletes} ` : "";
  const remedy = isPaced
    ? `--max-deletes counts all that is due, whatever --batch is. Review this backlog with --dry-run, and then work it off with "${lifted}".`
    : `To drain this backlog once, save it with "--dry-run -o json > plan.json", review it, ` +
      `and sweep with "--plan plan.json ${lifted}". To work it off over several runs, use "${alarm}--batch N".`;
  return exceeded.map((limit) => ({ ...limit, remedy }));
}

/** An orphan that no batch has room for is held, and stops no other. */
export const cascadeTooLarge: Guard = ({ policy: { batch, maxCascade }, surroundings }) => {
  if (batch === Infinity) return undefined;
  const { length } = surroundings.cascade.filter(({ object }) => !isEvent(object.kind));
  if (length <= maxCascade) return undefined;
  return {
    reason: "cascade-protected",
    message: `deleting it would take along ${counted(length, "object")}, which alone is over --max-cascade ${maxCascade}`,
    remedy: `--max-cascade ${length}`,
  };
};
