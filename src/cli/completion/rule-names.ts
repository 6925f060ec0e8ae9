import { stat } from "node:fs/promises";
import { counted } from "../../model/text.ts";
import { canFinalize } from "../../rules/compile.ts";
import { MAX_CONFIG_BYTES } from "../../rules/config/document.ts";
import { presetRules } from "../../rules/presets/index.ts";
import { buildRuleSet, type RuleSet, type RuleStatus, type RuleSwitches } from "../../rules/rule-set.ts";
import { readInputFile } from "../input-file.ts";

/** A flag's name, or for an argument whether it names `one` rule or `any` number. */
export type RuleUse = keyof RuleSwitches | "one" | "any";

/** The ids and presets' names that this use accepts. */
export async function ruleNames(
  use: RuleUse,
  configFile: string | undefined,
): Promise<{ word: string; description: string }[]> {
  const rules = [...(await rulesOf(configFile)).values()].filter((status) => suits(use, status));
  const presets = [...new Set(rules.flatMap(({ preset }) => preset ?? []))]
    .map((word) => ({ word, size: rules.filter(({ preset }) => preset === word).length }))
    .filter(({ size }) => use !== "one" || size === 1);
  return [
    ...presets.map(({ word, size }) => ({ word, description: `preset, ${counted(size, "rule")}` })),
    ...rules.map(({ id, description }) => ({ word: id, description })),
  ];
}

function suits(use: RuleUse, { action, rule }: RuleStatus): boolean {
  if (use === "finalize") return rule !== undefined && canFinalize(rule);
  return use !== "enforce" || action !== "advisory";
}

/** A prompt has no room for a config's errors, so a broken one leaves the shipped rules. */
async function rulesOf(configFile: string | undefined): Promise<RuleSet> {
  const presets = presetRules();
  try {
    // Reading a pipe or a terminal would hang the prompt.
    if (configFile !== undefined && (await stat(configFile)).isFile()) {
      const { parseConfig } = await import("../../rules/config/load.ts");
      const config = parseConfig(await readInputFile(configFile, "config", MAX_CONFIG_BYTES), configFile);
      return buildRuleSet(presets, config.rules, {});
    }
  } catch {
    // The command itself will name the fault.
  }
  return buildRuleSet(presets, [], {});
}
