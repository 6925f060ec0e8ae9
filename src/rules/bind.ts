import type { Catalog } from "../model/catalog.ts";
import { kindKey, type Kind } from "../model/kind.ts";
import type { Gap } from "../model/report.ts";
import type { SourceName } from "../model/source.ts";
import { isEvent } from "../model/well-known.ts";
import { isLaterPreset } from "./presets/first-release.ts";
import { versionProblem } from "./versions.ts";
import type { RuleSet, RuleStatus } from "./rule-set.ts";
import type { Rule } from "./rule.ts";

/** A rule, as it applies to one cluster. */
export interface BoundRule {
  readonly status: RuleStatus;
  readonly rule: Rule;
  /** False for a rule that is disabled, or whose system is not in this cluster. */
  readonly active: boolean;
  /** Whether its `keepIf` and its present owners keep objects. That outlasts the kinds that it requires. */
  readonly keeps: boolean;
  /** The kinds of its dependents. */
  readonly kinds: readonly Kind[];
  /** Those of them that it may mean but can't judge, and why. It still keeps their objects from other rules. */
  readonly unjudged: ReadonlyMap<Kind, string>;
  /** Why none of its dependents may be called an orphan. */
  readonly problem: string | undefined;
  readonly gaps: readonly Gap[];
}

/** Events are served under two groups, listing ComponentStatuses makes the server dial out, and metrics have no UID. */
export function isListable(kind: Kind): boolean {
  if (kindKey(kind) === "ComponentStatus" || (isEvent(kind) && kind.group !== "")) return false;
  return kind.verbs.includes("list") && !/(^|\.)metrics\.k8s\.io$/.test(kind.group);
}

export function isSweepable(kind: Kind): boolean {
  return isListable(kind) && kind.verbs.includes("delete");
}

/** `isPartial`: the catalog is a dump's, so a kind that it lacks is no mistake in the rule. */
export function bindRules(rules: RuleSet, catalog: Catalog, isPartial: boolean): Map<string, BoundRule> {
  const bound = new Map<string, BoundRule>();
  for (const status of rules.values()) {
    if (status.rule !== undefined) bound.set(status.id, bind(status, status.rule, catalog, isPartial));
  }
  return bound;
}

export function kindGap(ruleId: string, spelling: string, why: string): Gap {
  return { what: `the kind ${spelling}`, why, rule: ruleId };
}

function bind(status: RuleStatus, rule: Rule, catalog: Catalog, isPartial: boolean): BoundRule {
  const clusters = clustersOf(rule, catalog);
  const isInstalled = rule.requires.every((spelling) =>
    clusters.some(
      (each) => each.resolve(spelling).status !== "unserved" || doubtAbout(spelling, each) !== undefined,
    ),
  );
  const active = status.state === "on" && isInstalled;
  const isChosen = rule.origin === "config" ? status.action !== "advisory" : status.action === "delete";
  const keeps = active || (status.state === "on" && isChosen);
  const kinds = new Set<Kind>();
  const unjudged = new Map<Kind, string>();
  const gaps: Gap[] = [];
  let problem: string | undefined;
  const note = (spelling: string, why: string, isMistake: boolean): void => {
    gaps.push(kindGap(rule.id, spelling, why));
    if (isMistake) problem ??= why;
  };

  // A rule that may be off deletes nothing, and one that may be on still keeps.
  for (const spelling of rule.requires) {
    if (clusters.some((each) => each.resolve(spelling).status === "served")) continue;
    for (const each of clusters) {
      const why = doubtAbout(spelling, each);
      // A source that is down has a gap of its own.
      if (each.whyDown !== undefined)
        problem ??= `the source ${each.source ?? ""} can't be asked: ${each.whyDown}`;
      else if (why !== undefined) note(spelling, why, true);
    }
  }
  for (const kind of rule.kinds === "*" ? catalog.kinds.filter(isSweepable) : []) {
    const why = versionProblem({ kind }, rule.reads, catalog);
    if (why === undefined) kinds.add(kind);
    else unjudged.set(kind, why);
  }
  for (const spelling of rule.kinds === "*" ? [] : rule.kinds) {
    const resolution = catalog.resolveSurely(spelling);
    if (resolution.status === "served") {
      const why = isSweepable(resolution.kind)
        ? versionProblem(resolution, rule.reads, catalog)
        : `${kindKey(resolution.kind)} is not a kind that kgc sweeps`;
      if (why === undefined) kinds.add(resolution.kind);
      else {
        if (isSweepable(resolution.kind)) unjudged.set(resolution.kind, why);
        note(spelling, why, true);
      }
      continue;
    }
    for (const kind of catalog.candidates(spelling).filter(isSweepable)) unjudged.set(kind, resolution.why);
    if (resolution.status !== "unserved") {
      note(spelling, resolution.why, resolution.status === "ambiguous");
    } else if (rule.origin === "config") {
      note(spelling, isPartial ? notInDump(spelling) : resolution.why, !isPartial);
    }
  }
  // A preset's missing owner kind matters only once a dependent names it.
  for (const { spelling, sources } of rule.origin === "config" ? kindsRead(rule) : []) {
    const homes = sources.map((source) => catalog.of(source));
    const lacks = homes.map((each) => each.resolve(spelling)).filter((each) => each.status !== "served");
    if (lacks.length < homes.length || homes.some(({ whyDown }) => whyDown !== undefined)) continue;
    for (const { why } of lacks) note(spelling, isPartial ? notInDump(spelling) : why, false);
  }
  for (const kind of kinds) unjudged.delete(kind);
  const shown = active && status.selected && !isLaterPreset(rule) ? gaps : [];
  return {
    status,
    rule,
    active,
    keeps,
    kinds: [...kinds, ...unjudged.keys()],
    unjudged,
    problem,
    gaps: shown,
  };
}

/** The swept cluster and the rule's own sources. Any of them meets its `requires`. */
export function clustersOf({ sources }: Rule, catalog: Catalog): Catalog[] {
  return [catalog, ...sources.filter(({ type }) => type === "cluster").map(({ name }) => catalog.of(name))];
}

/** Why it can't be told whether a required kind is served. */
function doubtAbout(spelling: string, catalog: Catalog): string | undefined {
  const resolution = catalog.resolve(spelling);
  if (resolution.status === "unavailable") return resolution.why;
  if (resolution.status !== "unserved") return undefined;
  const required = `the required kind ${JSON.stringify(spelling)}`;
  const short = catalog.resolve(spelling.toLowerCase());
  if (short.status === "served")
    return `${required} is not served, but may be short for ${kindKey(short.kind)}. Write it with its group.`;
  const outage = spelling.includes(".") ? undefined : catalog.unavailable[0];
  return outage && `${required} may be of ${outage.group}, which is unavailable. Write it with its group.`;
}

export function notInDump(spelling: string): string {
  return `the dump holds no ${spelling}`;
}

function kindsRead({
  owners,
  lookups,
  claims,
}: Rule): { spelling: string; sources: readonly SourceName[] }[] {
  const locators = [...owners.filter((owner) => !owner.acceptsRemovedKind), ...lookups];
  return [...locators, ...claims].flatMap(({ kind, sources }) => {
    const spelling = typeof kind === "string" ? kind : kind.literal;
    return spelling === undefined ? [] : { spelling, sources };
  });
}
