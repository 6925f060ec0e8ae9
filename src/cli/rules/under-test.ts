import { UsageError } from "../../model/errors.ts";
import type { RuleReport } from "../../model/report.ts";
import { listed } from "../../model/text.ts";
import type { RuleSet, RuleStatus } from "../../rules/rule-set.ts";

/** The rules that a test takes as enforced: the config's own and those that are named, or else every preset's. */
export class RulesUnderTest {
  readonly statuses: readonly RuleStatus[];
  /** All rules, as the armed sweep has them, less their grace periods and finalizers. */
  readonly armed: RuleSet;
  /** Empty where the presets stand in. */
  readonly #chosen: readonly RuleStatus[];

  /** Throws a UsageError if manifests can test none of those chosen, since every `keep` would then hold. */
  constructor(rules: RuleSet) {
    const all = [...rules.values()];
    const isRunning = ({ state, selected }: RuleStatus): boolean => state === "on" && selected;
    const chosen = all.filter(
      ({ rule, namedBy }) => rule?.origin === "config" || namedBy.some(({ key }) => key !== "enable"),
    );
    this.#chosen = chosen.filter(isRunning);
    this.statuses = chosen.length > 0 ? this.#chosen : all.filter((each) => each.rule && isRunning(each));
    this.armed = new Map(all.map((status) => [status.id, armed(status, this.statuses.includes(status))]));
    if (this.#chosen.length > 0 && this.#chosen.every(whyUntestable))
      throw new UsageError(`there is no rule to test. ${this.#untestable().join(" ")}`);
  }

  /** What a pass does not cover. `reports` are those of the first sweep. */
  warnings(reports: readonly RuleReport[]): string[] {
    const idle = this.#chosen
      .filter((status) => whyUntestable(status) === undefined)
      .filter(
        ({ id }) => !reports.some((each) => each.id === id && each.owned + each.orphaned + each.unknown > 0),
      )
      .map(({ id }) => id);
    const ofIdle = `No object here is a dependent of ${listed(idle, "or")}.`;
    if (this.#chosen.length === 0)
      return ["The presets were tested, since no rule is named. For a rule of yours, add --config FILE."];
    return [...this.#untestable(), ...(idle.length === 0 ? [] : [ofIdle])];
  }

  #untestable(): string[] {
    // A preset's name asks for its advisory rules only where it has no others.
    const isAside = ({ action, preset, rule }: RuleStatus): boolean =>
      action === "advisory" &&
      rule?.origin === "preset" &&
      this.#chosen.some((other) => other.preset === preset && other.action !== "advisory");
    const idsByCause = new Map<string, string[]>();
    for (const status of this.#chosen) {
      const why = isAside(status) ? undefined : whyUntestable(status);
      if (why !== undefined) idsByCause.set(why, [...(idsByCause.get(why) ?? []), status.id]);
    }
    return [...idsByCause].map(([why, ids]) => `${listed(ids, "and")} can't be tested: ${why}.`);
  }
}

export const WITHOUT_SOURCE =
  "To test such a rule, leave the source out of a copy of the config, and write its owners as manifests";

function whyUntestable({ action, rule }: RuleStatus): string | undefined {
  if (action === "advisory")
    return 'an advisory rule never deletes. To test what it finds, copy it into a config with "action: report" ("kgc rules show" prints it)';
  if (rule?.adapter !== undefined) return "manifests can't stand for the items of an adapter";
  return rule?.sources.length ? `manifests can't stand for a source. ${WITHOUT_SOURCE}` : undefined;
}

function armed(status: RuleStatus, isUnderTest: boolean): RuleStatus {
  const { action, rule } = status;
  return {
    ...status,
    action: isUnderTest && action === "report" ? "delete" : action,
    rule: rule && { ...rule, graceMs: 0 },
    finalizes: false,
  };
}
