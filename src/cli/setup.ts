import type { Catalog } from "../model/catalog.ts";
import { parseDuration } from "../model/duration.ts";
import { UsageError } from "../model/errors.ts";
import { parseKindOrGroup } from "../model/group-pattern.ts";
import { parseNamespaceGlob } from "../model/namespace-glob.ts";
import { DEFAULT_POLICY, type Policy } from "../model/policy.ts";
import { parseSelector } from "../model/selector.ts";
import { MAX_CONFIG_BYTES } from "../rules/config/document.ts";
import type { Config } from "../rules/config/load.ts";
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
import {
  choose,
  coversKind,
  coversName,
  coversRules,
  type Covers,
  type ScopeKey,
} from "./flags/narrowing.ts";
import { parseConcurrency, parsed, parseLimit, parseRate } from "./flags/values.ts";
import { keepPagesYoung } from "./heap.ts";
import { readInputFile } from "./input-file.ts";

export interface SettingFlags extends JudgingFlags {
  readonly failOn?: string[];
  readonly backupDir?: string;
  readonly backupRetention?: string;
  readonly events?: true;
}

/** The flags and the config, checked and merged. */
export interface Setup {
  readonly configFile: string | undefined;
  readonly settings: Settings;
  readonly rules: RuleSet;
  /** The config's own. */
  readonly uses: readonly Use[];
  readonly policy: Policy;
  readonly warnings: readonly string[];
  /** Set while both the config and a flag name kinds, which only a cluster's catalog can compare. */
  readonly withKindsOf?: ((catalog: Catalog) => Setup) | undefined;
}

export async function loadSetup(flags: SettingFlags): Promise<Setup> {
  keepPagesYoung();
  const given = settingsOf(flags);
  const configFile = flags.config ?? process.env.KGC_CONFIG;
  const config = await loadConfig(configFile);
  const configured = { ...config?.settings, ...(flags.allNamespaces && { namespace: undefined }) };
  const merged = mergeSettings(configured, given);
  const presets = presetRules();
  const rulesUnder = (switches: Settings): RuleSet =>
    buildRuleSet(
      presets,
      config?.rules ?? [],
      switches,
      (key, name) => (config?.settings[key]?.includes(name) ? config.root.at(key) : undefined),
      config,
    );
  // This also refuses a wrong name in the config that `--only` would narrow away.
  const known = rulesUnder(merged);

  const setupFor = (catalog: Catalog | undefined): Setup => {
    const warnings: string[] = [];
    const chosen = (key: ScopeKey, covers: Covers): readonly string[] | undefined => {
      const choice = choose(key, configured[key], given[key], covers);
      warnings.push(...choice.warnings);
      return choice.values;
    };
    const kinds = (key: ScopeKey): readonly string[] | undefined =>
      catalog === undefined ? (given[key] ?? configured[key]) : chosen(key, coversKind(catalog));
    const settings = {
      ...merged,
      namespace: chosen("namespace", coversName),
      kinds: kinds("kinds"),
      ownerKinds: kinds("ownerKinds"),
      only: chosen("only", coversRules(known)),
    };
    const policy = policyOf(settings, given);
    return { configFile, settings, rules: rulesUnder(settings), uses: config?.uses ?? [], policy, warnings };
  };
  const needsCatalog = (configured.kinds && given.kinds) ?? (configured.ownerKinds && given.ownerKinds);
  return { ...setupFor(undefined), withKindsOf: needsCatalog && setupFor };
}

/** For a command that takes no config, and judges nothing. */
export function bareSetup(flags: SettingFlags): Setup {
  const settings = settingsOf(flags);
  return {
    configFile: undefined,
    settings,
    rules: buildRuleSet([], [], {}),
    uses: [],
    policy: policyOf(settings, settings),
    warnings: [],
  };
}

async function loadConfig(file: string | undefined): Promise<Config | undefined> {
  if (file === undefined) return undefined;
  // Going on without it would drop the config's protections.
  if (file === "") throw new UsageError("KGC_CONFIG is set, but empty. Name a file, or unset it.");
  // Its schema takes long to load.
  const { parseConfig } = await import("../rules/config/load.ts");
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
    excludeNamespace: each("exclude-namespace", flags.excludeNamespace, parseNamespaceGlob),
    selector: parsed("selector", flags.selector?.join(","), parseSelector),
    kinds: each("kinds", flags.kinds, parseKindSpelling),
    ownerKinds: each("owner-kinds", flags.ownerKinds, parseKindSpelling),
    excludeKinds: each("exclude-kinds", flags.excludeKinds, parseKindOrGroup),
    minAge: parsed("min-age", flags.minAge, parseDuration),
    grace: parsed("grace", flags.grace, parseDuration),
    maxDeletes: parsed("max-deletes", flags.maxDeletes, parseLimit),
    maxCascade: parsed("max-cascade", flags.maxCascade, parseLimit),
    batch: parsed("batch", flags.batch, parseLimit),
    allowKinds: each("allow-kinds", flags.allowKinds, parseAllowedKind),
    allowNoOwners: flags.allowNoOwners,
    allowInUse: flags.allowInUse,
    failOn: each("fail-on", flags.failOn, parseFailCondition),
    backupDir: flags.backupDir,
    backupRetention: parsed("backup-retention", flags.backupRetention, parseDuration),
    events: flags.events,
    concurrency: parsed("concurrency", flags.concurrency, parseConcurrency),
    qps: parsed("qps", flags.qps, parseRate),
  };
}

function policyOf(settings: Settings, given: Settings): Policy {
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
    minAgeFloorMs: given.minAge ?? DEFAULT_POLICY.minAgeFloorMs,
    graceMs: settings.grace ?? DEFAULT_POLICY.graceMs,
    maxDeletes: settings.maxDeletes ?? DEFAULT_POLICY.maxDeletes,
    maxCascade: settings.maxCascade ?? DEFAULT_POLICY.maxCascade,
    batch: settings.batch ?? DEFAULT_POLICY.batch,
    allowedKinds: settings.allowKinds ?? [],
    allowNoOwners: settings.allowNoOwners ?? false,
    allowInUse: settings.allowInUse ?? false,
  };
}
