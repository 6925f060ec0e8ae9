import { parseDuration } from "../model/duration.ts";
import { UsageError } from "../model/errors.ts";
import { DEFAULT_POLICY, type Policy } from "../model/policy.ts";
import { parseSelector } from "../model/selector.ts";
import { MAX_CONFIG_BYTES } from "../rules/config/document.ts";
import { parseConfig, type Config } from "../rules/config/load.ts";
import {
  mergeSettings,
  parseAllowedKind,
  parseFailCondition,
  parseKindSpelling,
  parseNamespace,
  type Settings,
} from "../rules/config/settings.ts";
import { presetRules } from "../rules/presets/index.ts";
import { buildRuleSet, type RuleSet } from "../rules/rule-set.ts";
import type { Use } from "../rules/uses/use.ts";
import type { JudgingFlags } from "./flags/groups.ts";
import { parseConcurrency, parsed, parseLimit, parseRate } from "./flags/values.ts";
import { readInputFile } from "./input-file.ts";

export interface SettingFlags extends JudgingFlags {
  readonly failOn?: string[];
  readonly backupDir?: string;
  readonly backupRetention?: string;
}

/** The flags and the config, checked and merged. */
export interface Setup {
  readonly configFile: string | undefined;
  readonly settings: Settings;
  readonly rules: RuleSet;
  /** The config's own. */
  readonly uses: readonly Use[];
  readonly policy: Policy;
}

export async function loadSetup(flags: SettingFlags): Promise<Setup> {
  const given = settingsOf(flags);
  const configFile = flags.config ?? process.env.KGC_CONFIG;
  const config = await loadConfig(configFile);
  const merged = mergeSettings(config?.settings ?? {}, given);
  const settings = flags.allNamespaces ? { ...merged, namespace: undefined } : merged;
  const rules = buildRuleSet(presetRules(), config?.rules ?? [], settings, (key, name) =>
    config?.settings[key]?.includes(name) ? config.root.at(key) : undefined,
  );
  return { configFile, settings, rules, uses: config?.uses ?? [], policy: policyOf(settings) };
}

/** For a command that takes no config, and judges nothing. */
export function bareSetup(flags: SettingFlags): Setup {
  const settings = settingsOf(flags);
  return {
    configFile: undefined,
    settings,
    rules: buildRuleSet([], [], {}),
    uses: [],
    policy: policyOf(settings),
  };
}

async function loadConfig(file: string | undefined): Promise<Config | undefined> {
  if (file === undefined) return undefined;
  // Going on without it would drop the config's protections.
  if (file === "") throw new UsageError("KGC_CONFIG is set, but empty. Name a file, or unset it.");
  return parseConfig(await readInputFile(file, "config", MAX_CONFIG_BYTES), file);
}

function settingsOf(flags: SettingFlags): Settings {
  const each = <T>(flag: string, words: string[] | undefined, parse: (word: string) => T): T[] | undefined =>
    parsed(flag, words, (all) => [...new Set(all.map(parse))]);
  return {
    enforce: flags.enforce,
    enable: flags.enable,
    disable: flags.disable,
    only: flags.only,
    finalize: flags.finalize,
    namespace: each("namespace", flags.namespace, parseNamespace),
    excludeNamespace: each("exclude-namespace", flags.excludeNamespace, parseNamespace),
    selector: parsed("selector", flags.selector?.join(","), parseSelector),
    kinds: each("kinds", flags.kinds, parseKindSpelling),
    ownerKinds: each("owner-kinds", flags.ownerKinds, parseKindSpelling),
    excludeKinds: each("exclude-kinds", flags.excludeKinds, parseKindSpelling),
    minAge: parsed("min-age", flags.minAge, parseDuration),
    grace: parsed("grace", flags.grace, parseDuration),
    maxDeletes: parsed("max-deletes", flags.maxDeletes, parseLimit),
    maxCascade: parsed("max-cascade", flags.maxCascade, parseLimit),
    allowKinds: each("allow-kinds", flags.allowKinds, parseAllowedKind),
    allowNoOwners: flags.allowNoOwners,
    allowInUse: flags.allowInUse,
    failOn: each("fail-on", flags.failOn, parseFailCondition),
    backupDir: flags.backupDir,
    backupRetention: parsed("backup-retention", flags.backupRetention, parseDuration),
    concurrency: parsed("concurrency", flags.concurrency, parseConcurrency),
    qps: parsed("qps", flags.qps, parseRate),
  };
}

function policyOf(settings: Settings): Policy {
  return {
    scope: {
      namespaces: settings.namespace ?? [],
      excludedNamespaces: settings.excludeNamespace ?? [],
      selector: settings.selector,
      kinds: settings.kinds ?? [],
      ownerKinds: settings.ownerKinds ?? [],
    },
    excludedKinds: settings.excludeKinds ?? [],
    minAgeMs: settings.minAge ?? DEFAULT_POLICY.minAgeMs,
    graceMs: settings.grace ?? DEFAULT_POLICY.graceMs,
    maxDeletes: settings.maxDeletes ?? DEFAULT_POLICY.maxDeletes,
    maxCascade: settings.maxCascade ?? DEFAULT_POLICY.maxCascade,
    allowedKinds: settings.allowKinds ?? [],
    allowNoOwners: settings.allowNoOwners ?? false,
    allowInUse: settings.allowInUse ?? false,
  };
}
