import { UsageError } from "../model/errors.ts";
import { didYouMean } from "../model/nearest.ts";
import { BUILT_IN_RULES, OWNER_REFS } from "./built-in.ts";
import { canFinalize, FINALIZER_NEEDS } from "./compile.ts";
import type { Config } from "./config/load.ts";
import type { Place } from "./config/place.ts";
import type { Settings } from "./config/settings.ts";
import { isLaterPreset } from "./presets/first-release.ts";
import type { Action, Rule } from "./rule.ts";
import { refuseBlindLookups, seekingIn } from "./sources.ts";

const NAMING = ["enforce", "enable", "only"] as const;

/** A rule, once the flags and the config have had their say. */
export interface RuleStatus {
  readonly id: string;
  readonly description: string;
  readonly preset: string | undefined;
  /** Undefined for a built-in rule. */
  readonly rule: Rule | undefined;
  readonly action: Action;
  /** For a weaker proof: the rules that `--enforce PROOF:RULE` lets use it. */
  readonly enforcedFor?: readonly string[];
  /** `waiting`: it starts another program, and nobody asked for it. */
  readonly state: "on" | "disabled" | "waiting";
  /** False when `--only` leaves it out. It then protects, but finds and deletes nothing. */
  readonly selected: boolean;
  /** The switches that name it, by its id or its preset's name. */
  readonly namedBy: readonly { readonly key: (typeof NAMING)[number]; readonly name: string }[];
  readonly finalizes: boolean;
  /** How many rules must go before it, one after another. */
  readonly wave: number;
}

export type RuleSet = ReadonlyMap<string, RuleStatus>;
export type RuleSwitches = Pick<Settings, "enforce" | "enable" | "disable" | "only" | "finalize">;
type Entry = Pick<RuleStatus, "id" | "description" | "preset" | "rule" | "action">;

/** `user` is the rule that would delete on this one's proof. */
export function isEnforced(status: RuleStatus | undefined, user?: string): boolean {
  if (status?.state !== "on") return false;
  if (user !== undefined && status.enforcedFor?.includes(user) === true) return true;
  return status.selected && status.action === "delete";
}

export function isAskedFor({ namedBy }: RuleStatus): boolean {
  return namedBy.some(({ key }) => key !== "only");
}

/** An upgrade must not fail a pipeline, so a rule that it brought counts as advisory until it is asked for. */
export function isMuted(status: RuleStatus | undefined): boolean {
  return status !== undefined && isLaterPreset(status.rule) && !isAskedFor(status);
}

export function buildRuleSet(
  presets: readonly Rule[],
  own: readonly Rule[],
  switches: RuleSwitches,
  placeOf?: (key: keyof RuleSwitches, name: string) => Place | undefined,
  config?: Pick<Config, "sources" | "root">,
): RuleSet {
  const entries = gather(presets, own);
  if (config !== undefined) seekInSources(entries, config);
  for (const { rule } of entries.values()) if (rule?.sources.length) refuseBlindLookups(rule);
  const isForOneRule = (key: string, name: string): boolean => key === "enforce" && name.includes(":");
  const named = (key: keyof RuleSwitches): Set<Entry> =>
    new Set(
      (switches[key] ?? []).flatMap((name) =>
        isForOneRule(key, name) ? [] : select(entries, name, key, placeOf?.(key, name)),
      ),
    );
  const proofs = (switches.enforce ?? [])
    .filter((name) => isForOneRule("enforce", name))
    .map((name) => proofForOneRule(entries, name, placeOf?.("enforce", name)));
  const [enforced, enabled, disabled] = [named("enforce"), named("enable"), named("disable")];
  const [only, finalized] = [named("only"), named("finalize")];
  const waves = new Map<string, number>();
  const statuses = [...entries.values()].map((entry): RuleStatus => {
    const startsProgram = entry.rule?.origin === "preset" && entry.rule.adapter !== undefined;
    const isWaiting = startsProgram && !enabled.has(entry) && !enforced.has(entry);
    if (isWaiting && !disabled.has(entry) && (only.has(entry) || finalized.has(entry))) {
      throw new UsageError(`${entry.id} starts another program, so it also needs --enable or --enforce.`);
    }
    return {
      ...entry,
      action: enforced.has(entry) ? "delete" : entry.action,
      enforcedFor: proofs.flatMap(({ proof, users }) => (proof === entry.id ? users : [])),
      state: disabled.has(entry) ? "disabled" : isWaiting ? "waiting" : "on",
      selected: only.size === 0 || only.has(entry),
      namedBy: NAMING.flatMap((key) =>
        (switches[key] ?? [])
          .filter(
            (name) => [entry.id, entry.preset].includes(name) && (key !== "enforce" || enforced.has(entry)),
          )
          .map((name) => ({ key, name })),
      ),
      finalizes: finalized.has(entry) || entry.rule?.finalizer === true,
      wave: waveOf(entry, entries, waves),
    };
  });
  return new Map(statuses.map((status) => [status.id, status]));
}

/** A rule of the user's takes the place of the preset's rule with the same id. */
function gather(presets: readonly Rule[], own: readonly Rule[]): Map<string, Entry> {
  const entries = new Map<string, Entry>();
  for (const builtIn of BUILT_IN_RULES)
    entries.set(builtIn.id, { ...builtIn, preset: undefined, rule: undefined });
  const presetNames = new Set(presets.flatMap((rule) => (isLaterPreset(rule) ? [] : rule.id.split(".")[0])));
  // A config may be older than a preset of its rule's name. That name then means the rule alone.
  const nameOf = (preset: string | undefined): string | undefined =>
    own.some(({ id }) => id === preset) ? undefined : preset;
  for (const rule of [...presets, ...own]) {
    const { id, action } = rule;
    const earlier = entries.get(id);
    if (presetNames.has(id)) rule.place.at("id").refuse(`"${id}" is the name of a preset.`);
    if (earlier !== undefined && earlier.rule?.origin !== "preset") {
      rule.place
        .at("id")
        .refuse(`"${id}" is already the id of ${earlier.rule ? "another" : "a built-in"} rule.`);
    }
    const preset = rule.origin === "preset" ? nameOf(id.split(".")[0]) : earlier?.preset;
    entries.set(id, { id, action, preset, rule, description: rule.source.description ?? "" });
  }
  return entries;
}

/** A source's `presets` also covers a rule of the user's that has taken the place of a preset's. */
function seekInSources(
  entries: Map<string, Entry>,
  { sources, root }: Pick<Config, "sources" | "root">,
): void {
  for (const source of sources.values()) {
    if (source.type !== "cluster") continue;
    const place = root.at("sources", source.name, "presets");
    for (const entry of source.presets.flatMap((name) => select(entries, name, "enable", place))) {
      const { id, rule } = entries.get(entry.id) ?? entry;
      if (rule === undefined)
        return place.refuse(`${id} follows ownerReferences, which never leave a cluster.`);
      if (rule.adapter !== undefined)
        place.refuse(
          `${id} has external dependents, whose owners live in one place. Name that with owner.source.`,
        );
      entries.set(id, { ...entry, rule: seekingIn(rule, source) });
    }
  }
}

/** `replaced-owners:by-env`. */
function proofForOneRule(
  entries: ReadonlyMap<string, Entry>,
  name: string,
  place: Place | undefined,
): { proof: string; users: string[] } {
  const [proof, user] = [name.slice(0, name.indexOf(":")), name.slice(name.indexOf(":") + 1)];
  const weaker = BUILT_IN_RULES.map(({ id }) => id).filter((id) => id !== OWNER_REFS);
  if (!weaker.includes(proof)) {
    const cause = `${JSON.stringify(name)}: only ${weaker.join(", ")} can be enforced for one rule.`;
    throw new UsageError(place?.describe(cause) ?? `--enforce: ${cause}`);
  }
  return { proof, users: select(entries, user, "enforce", place).map(({ id }) => id) };
}

function select(
  entries: ReadonlyMap<string, Entry>,
  name: string,
  key: keyof RuleSwitches,
  place: Place | undefined,
): Entry[] {
  const refuse = (cause: string): never => {
    throw new UsageError(place?.describe(cause) ?? `--${key}: ${cause}`);
  };
  const all = [...entries.values()];
  const named = all.filter(({ id, preset }) => id === name || preset === name);
  const [first] = named;
  if (first === undefined) {
    const hint = didYouMean(
      name,
      all.flatMap(({ id, preset }) => [id, preset ?? id]),
    );
    return refuse(`no rule or preset is named ${JSON.stringify(name)}.${hint} See "kgc rules list".`);
  }
  const able = named.filter(({ action, rule }) =>
    key === "finalize" ? rule !== undefined && canFinalize(rule) : key !== "enforce" || action !== "advisory",
  );
  if (able.length > 0) return able;
  if (key === "finalize") return refuse(`${name}: ${FINALIZER_NEEDS}`);
  return refuse(
    `${name} is advisory, because its evidence is too weak to delete on. If you know better, ` +
      `copy "kgc rules show ${first.id}" into your config and set its action to delete.`,
  );
}

function waveOf(
  { id, rule }: Entry,
  entries: ReadonlyMap<string, Entry>,
  waves: Map<string, number>,
): number {
  const known = waves.get(id);
  if (rule === undefined || (known !== undefined && !Number.isNaN(known))) return known ?? 0;
  const place = rule.place.at("after");
  if (known !== undefined) place.refuse(`"${id}" would wait for itself.`);
  waves.set(id, NaN);
  const earlier = rule.after.map((name) => {
    const entry = entries.get(name);
    if (entry === undefined)
      return place.refuse(`no rule has the id "${name}".${didYouMean(name, entries.keys())}`);
    if (!entry.rule?.owners.length) place.refuse(`"${name}" has no owner key to compare by.`);
    return waveOf(entry, entries, waves) + 1;
  });
  const wave = Math.max(0, ...earlier);
  waves.set(id, wave);
  return wave;
}
