import { joinApiVersion } from "../model/kind.ts";
import { bindRules } from "../rules/bind.ts";
import type { Sweep } from "./needs.ts";

/** What whoever reviews the roles should know. */
export function notesOn({ catalog, rules, policy, excluded }: Sweep): string[] {
  const notes = ["They name the kinds that the cluster serves today. Print them again after adding a CRD."];
  if (!excluded.has("Secret")) {
    notes.push(
      "Listing Secrets' metadata needs the right to read Secrets. --exclude-kinds secrets does without.",
    );
  }
  if (policy.scope.namespaces.length > 0) {
    notes.push(
      "An owner outside these namespaces stays unknown, unless a rule of yours, or an enforced or enabled one, names it.",
      "A user outside them, such as a webhook or a volume, is not seen, unless the config's uses name its kind.",
    );
  }
  for (const { active, rule } of bindRules(rules, catalog, false).values()) {
    if (active && rule.adapter !== undefined)
      notes.push(`The adapter of ${rule.id} runs with the same identity. Add the rights that it needs.`);
  }
  return notes;
}

/** Why the roles may fall short. */
export function shortfallsOf({ catalog, rules }: Sweep): string[] {
  const down = catalog.unavailable.map(
    ({ group, version, why }) => `${joinApiVersion(group, version)} is left out: ${why}`,
  );
  const unresolved = [...bindRules(rules, catalog, false).values()].flatMap(({ rule, gaps }) =>
    gaps.map(({ why }) => `the rule ${rule.id}: ${why}`),
  );
  return [...down, ...unresolved];
}
