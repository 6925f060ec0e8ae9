import type { RuleReport } from "../../model/report.ts";
import { objectKey } from "../../model/scanned.ts";
import { counted, listed } from "../../model/text.ts";
import { append } from "../../proof/name-index.ts";
import { isExclusion } from "../../read/exclusion.ts";
import { NOTHING_OUTSIDE_A_DUMP } from "../../read/source.ts";
import { clustersOf, notInDump } from "../../rules/bind.ts";
import { isMuted, type RuleStatus } from "../../rules/rule-set.ts";
import type { Inventory } from "../scan/inventory.ts";
import type { Tally } from "../verify/tally.ts";

export function reportRules(tally: Tally, inventory: Inventory): RuleReport[] {
  return [...inventory.job.rules.values()].map((status) => {
    const why = whyOff(status, inventory);
    const counts = why === undefined ? tally.of(status.id) : { owned: 0, orphaned: 0, unknown: 0 };
    const countsAsAdvisory = (status.action !== "advisory" && isMuted(status)) || undefined;
    return { id: status.id, on: why === undefined, why, countsAsAdvisory, ...counts };
  });
}

/** A sweep that didn't look would pass for one that found nothing. Each preset gets one warning. */
export function warnOfRulesOff(inventory: Inventory): void {
  const { job, dormant, scope } = inventory;
  const families = new Map<string, RuleStatus[]>();
  for (const status of job.rules.values()) append(families, status.preset ?? status.id, status);
  for (const [family, members] of families) {
    const off = members.filter((status) => whyOff(status, inventory) !== undefined);
    const isWhole = off.length === members.length;
    const markedFor = ({ id }: RuleStatus): string[] =>
      dormant.markedFor(id).flatMap((object) => (scope.includes(object) ? objectKey(object) : []));
    const missed = off.filter((status) => flagsNaming(status, isWhole).length + markedFor(status).length > 0);
    if (missed.length === 0) continue;

    const isPreset =
      isWhole &&
      members.every(({ id, preset, namedBy }) => preset && namedBy.every(({ name }) => name !== id));
    const ids = isPreset ? [family] : missed.map(({ id }) => id);
    const isOne = ids.length === 1;
    const subject = `The ${isPreset ? "preset" : isOne ? "rule" : "rules"} ${listed(ids, "and")} ${isOne ? "is" : "are"} off`;
    const flags = [...new Set(missed.flatMap((status) => flagsNaming(status, isWhole)))];
    const marked = new Set(missed.flatMap(markedFor)).size;
    const despite = [
      flags.length > 0 &&
        `${listed(flags, "and")} ${flags.length === 1 ? "names" : "name"} ${isOne ? "it" : "them"}`,
      marked > 0 && `${counted(marked, "object carries", "objects carry")} ${isOne ? "its" : "their"} marks`,
    ].filter((each) => each !== false);
    const causes = [...new Set(missed.map((status) => whyOff(status, inventory)))].join("; ");
    inventory.warn(
      `${subject}, although ${listed(despite, "and")}: ${causes}.${marked > 0 ? adviceOn(ids, inventory) : ""}`,
    );
  }
}

function adviceOn(ids: readonly string[], { source }: Inventory): string {
  const advice = source.isLive
    ? "If that system was uninstalled, they may be its leftovers. If it runs elsewhere, name that cluster under sources in the config, or"
    : "To judge them, dump that kind too, or else";
  return ` ${advice} use --disable ${ids.join(",")}.`;
}

/** While a part of a preset runs, its name asks for none of its advisory rules, nor for one that a flag turns off. */
function flagsNaming({ id, namedBy, action, state, selected }: RuleStatus, isPresetOff: boolean): string[] {
  const isMeantByPreset = isPresetOff || (action !== "advisory" && state !== "disabled" && selected);
  return namedBy
    .filter(({ key, name }) => key !== "enable" && (name === id || isMeantByPreset))
    .map(({ key }) => `--${key}`);
}

function whyOff({ id, state, selected }: RuleStatus, inventory: Inventory): string | undefined {
  const { rules, catalog, coverage, source } = inventory;
  if (state === "disabled") return "--disable turns it off";
  if (!selected) return "--only, or the config's only, leaves it out";
  if (state === "waiting") return "it starts another program, and waits for --enable";
  const bound = rules.get(id);
  if (bound === undefined) return undefined;
  const { rule, active, kinds } = bound;
  const lacking = (spellings: readonly string[]): string =>
    source.isLive ? `the cluster serves no ${listed(spellings, "or")}` : notInDump(listed(spellings, "or"));
  if (!active) {
    const clusters = clustersOf(rule, catalog);
    const unmet = rule.requires.filter((kind) =>
      clusters.every((each) => each.resolve(kind).status === "unserved"),
    );
    const others = clusters.flatMap((each) => each.source ?? []);
    return lacking(unmet) + (others.length === 0 ? "" : `, and nor does the source ${listed(others, "or")}`);
  }
  if (rule.adapter !== undefined) return source.isLive ? undefined : NOTHING_OUTSIDE_A_DUMP;
  if (rule.kinds === "*") return undefined;
  if (kinds.length === 0) {
    const unusable = rule.kinds.filter((kind) => catalog.resolve(kind).status !== "unserved");
    return unusable.length === 0 ? lacking(rule.kinds) : `${listed(unusable, "and")} can't be swept here`;
  }
  const isExcluded = kinds.every((kind) => [coverage.failureOf(kind) ?? []].flat().some(isExclusion));
  return isExcluded ? "--exclude-kinds leaves out its dependents" : undefined;
}
