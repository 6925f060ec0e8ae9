import { parseDuration } from "../../model/duration.ts";
import { UsageError } from "../../model/errors.ts";
import { kindKey } from "../../model/kind.ts";
import { parseKindOrGroup } from "../../model/group-pattern.ts";
import { parseNamespaceGlob } from "../../model/namespace-glob.ts";
import { isDnsLabel, isKindSpelling } from "../../model/names.ts";
import { didYouMean } from "../../model/nearest.ts";
import { parseSelector, withExclusionsOf, type Selector } from "../../model/selector.ts";
import { findProtectedKind, PROTECTED_KINDS } from "../../model/well-known.ts";
import type { Place } from "./place.ts";
import { listOf } from "./list-of.ts";
import type { ConfigSource } from "./schema.ts";

export const FAIL_CONDITIONS = ["orphans", "unknown", "incomplete", "advisory", "stuck"] as const;
export type FailCondition = (typeof FAIL_CONDITIONS)[number];

/** What can be set both by a flag and by its key in the config. */
export interface Settings {
  readonly enforce?: readonly string[] | undefined;
  readonly enable?: readonly string[] | undefined;
  readonly disable?: readonly string[] | undefined;
  readonly only?: readonly string[] | undefined;
  readonly finalize?: readonly string[] | undefined;
  readonly namespace?: readonly string[] | undefined;
  readonly excludeNamespace?: readonly string[] | undefined;
  readonly selector?: Selector | undefined;
  readonly kinds?: readonly string[] | undefined;
  readonly ownerKinds?: readonly string[] | undefined;
  readonly excludeKinds?: readonly string[] | undefined;
  readonly minAge?: number | undefined;
  readonly grace?: number | undefined;
  readonly maxDeletes?: number | undefined;
  readonly maxCascade?: number | undefined;
  readonly batch?: number | undefined;
  readonly allowKinds?: readonly string[] | undefined;
  readonly allowNoOwners?: boolean | undefined;
  readonly allowInUse?: boolean | undefined;
  readonly failOn?: readonly FailCondition[] | undefined;
  readonly backupDir?: string | undefined;
  readonly backupRetention?: number | undefined;
  readonly events?: boolean | undefined;
  readonly notify?: URL | undefined;
  readonly concurrency?: number | undefined;
  readonly qps?: number | undefined;
}

export function parseNamespace(name: string): string {
  if (!isDnsLabel(name)) throw new UsageError(`${JSON.stringify(name)} is not a namespace's name.`);
  return name;
}

export function parseKindSpelling(spelling: string): string {
  if (!isKindSpelling(spelling)) {
    throw new UsageError(
      `${JSON.stringify(spelling)} is not a kind. Write it like secrets or Deployment.apps.`,
    );
  }
  return spelling;
}

export function parseAllowedKind(spelling: string): string {
  const kind = findProtectedKind(spelling);
  if (kind !== undefined) return kindKey(kind);
  const kinds = PROTECTED_KINDS.map((each) => each.kind).join(", ");
  throw new UsageError(`${JSON.stringify(spelling)} is not a protected kind. Those are ${kinds}.`);
}

export function parseFailCondition(word: string): FailCondition {
  const condition = FAIL_CONDITIONS.find((each) => each === word);
  if (condition !== undefined) return condition;
  const choices = FAIL_CONDITIONS.join(", ");
  throw new UsageError(`${JSON.stringify(word)} is none of ${choices}.${didYouMean(word, FAIL_CONDITIONS)}`);
}

/** The URL is a credential, so no refusal quotes it. */
export function parseNotifyUrl(text: string): URL {
  if (!/^https?:\/\/[^\s/]\S*$/i.test(text.trim()) || !URL.canParse(text.trim()))
    throw new UsageError("it is not one URL that begins with https:// or http://.");
  return new URL(text.trim());
}

export function settingsOf(source: ConfigSource, root: Place): Settings {
  type KeyOf<T> = { [K in keyof ConfigSource]-?: T extends ConfigSource[K] ? K : never }[keyof ConfigSource];
  const list = <T>(
    key: Exclude<KeyOf<string[]>, "rules" | "uses">,
    parse: (word: string) => T,
  ): T[] | undefined =>
    root.optional(key, source[key], (words) =>
      listOf(words).map((word, index) =>
        root.at(key, ...(Array.isArray(words) ? [index] : [])).check(() => parse(word)),
      ),
    );
  const duration = (key: "minAge" | "grace" | "backupRetention"): number | undefined =>
    root.optional(key, source[key], (text) => parseDuration(String(text)));
  const limit = (count: number | "unlimited" | undefined): number | undefined =>
    count === "unlimited" ? Infinity : count;
  return {
    enforce: list("enforce", String),
    enable: list("enable", String),
    disable: list("disable", String),
    only: list("only", String),
    finalize: list("finalize", String),
    namespace: list("namespace", parseNamespace),
    excludeNamespace: list("excludeNamespace", parseNamespaceGlob),
    selector: root.optional("selector", source.selector, parseSelector),
    kinds: list("kinds", parseKindSpelling),
    ownerKinds: list("ownerKinds", parseKindSpelling),
    excludeKinds: list("excludeKinds", parseKindOrGroup),
    minAge: duration("minAge"),
    grace: duration("grace"),
    maxDeletes: limit(source.maxDeletes),
    maxCascade: limit(source.maxCascade),
    batch: limit(source.batch),
    allowKinds: list("allowKinds", parseAllowedKind),
    allowNoOwners: source.allowNoOwners,
    allowInUse: source.allowInUse,
    failOn: list("failOn", parseFailCondition),
    backupDir: source.backupDir,
    backupRetention: duration("backupRetention"),
    events: source.events,
    notify: root.optional("notify", source.notify, parseNotifyUrl),
    concurrency: source.concurrency,
    qps: source.qps,
  };
}

/** A flag wins over its key, but lists merge, and a selector keeps the config's exclusions. */
export function mergeSettings(config: Settings, flags: Settings): Settings {
  const merged: Record<string, unknown> = { ...config };
  for (const [key, flag] of Object.entries(flags) as [string, unknown][]) {
    const before = merged[key];
    if (Array.isArray(before) && Array.isArray(flag)) merged[key] = [...new Set([before, flag].flat())];
    else if (flag !== undefined) merged[key] = flag;
  }
  if (config.selector && flags.selector) merged.selector = withExclusionsOf(config.selector, flags.selector);
  return merged;
}
