import { parseConfig } from "../../../src/rules/config/load.ts";
import type { RuleSource } from "../../../src/rules/config/schema.ts";
import type { Rule } from "../../../src/rules/rule.ts";
import { byApp } from "./fixtures.ts";

export const asPresets = (...rules: RuleSource[]): Rule[] =>
  parseConfig(JSON.stringify({ version: 1, rules }), "preset.yaml", "preset").rules.slice();

/** A rule that only reports: a Secret's label `set` names a ConfigMap. */
export const bySet = (keys: Partial<RuleSource> = {}, owner: object = {}): RuleSource =>
  byApp(
    { id: "kubernetes.sets", action: "report", ...keys },
    { kind: "ConfigMap", name: { label: "set" }, ...owner },
  );
