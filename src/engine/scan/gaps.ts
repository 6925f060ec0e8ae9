import { whyUnresolvable } from "../../link/queries.ts";
import type { UnservedLink } from "../../link/rules.ts";
import { kindKey, resourceName, type Kind } from "../../model/kind.ts";
import type { Gap } from "../../model/report.ts";
import { counted } from "../../model/text.ts";
import type { ReadFailure } from "../../ports/reader.ts";
import type { Proved } from "../../proof/prove.ts";
import { isExclusion } from "../../read/exclusion.ts";
import { kindGap, type BoundRule } from "../../rules/bind.ts";
import { isLaterPreset } from "../../rules/presets/first-release.ts";
import type { Rule } from "../../rules/rule.ts";
import type { Inventory } from "./inventory.ts";

export function noteGaps(inventory: Inventory, kinds: readonly Kind[]): void {
  const { coverage } = inventory;
  const isNarrowed = inventory.scope.namespaces.length > 0;
  for (const kind of kinds) {
    const failure = coverage.failureOf(kind);
    if (failure !== undefined && isExclusion(failure)) continue;
    const tried = coverage.namespacesOf(kind);
    const listed = tried.filter((namespace) => coverage.failureOf(kind, namespace) === undefined);
    if (failure !== undefined && (!isNarrowed || (!kind.namespaced && !failure.forbidden))) {
      inventory.addGap(
        listingGap(inventory, kind, failure, listed.length === 0 ? "" : ` outside ${listed.join(", ")}`),
      );
      continue;
    }
    for (const namespace of tried) {
      const inScope = coverage.failureOf(kind, namespace);
      if (inScope !== undefined) inventory.addGap(listingGap(inventory, kind, inScope, ` in ${namespace}`));
    }
  }
}

/** After the plan, since its questions are what widens a narrow scan. */
export function warnOfUnseenElsewhere(inventory: Inventory): void {
  const { coverage, source, job } = inventory;
  if (!source.isLive || job.policy.scope.namespaces.length === 0) return;
  const unseen = coverage.kindsWithFailures().filter((kind) => {
    const failure = coverage.failureOf(kind);
    return failure !== undefined && !isExclusion(failure) && (kind.namespaced || failure.forbidden);
  });
  if (unseen.length === 0) return;
  inventory.warnings.push(
    `${counted(unseen.length, "kind")} could not be listed outside the namespaces named. Owners there were asked for one by one.`,
  );
}

export function listingGap(inventory: Inventory, kind: Kind, failure: ReadFailure, where: string): Gap {
  const blinded = inventory
    .activeRules()
    .find(({ rule, status, kinds }) => rule.origin === "config" && status.selected && kinds.includes(kind));
  const remedy = failure.forbidden ? remedyOf(inventory) : undefined;
  return { what: resourceName(kind) + where, why: failure.why, rule: blinded?.rule.id, remedy };
}

export function remedyOf({ job }: Inventory): string {
  const flags = job.policy.scope.namespaces.map((name) => ` -n ${name}`).join("");
  return `"kgc rbac${flags}" prints the roles that this needs, and --exclude-kinds does without a kind`;
}

/** A source that is down has a gap of its own. */
export function noteUnserved(
  link: UnservedLink,
  { rule, active, status }: BoundRule,
  inventory: Inventory,
): void {
  const isDown = inventory.catalog.of(link.id.source).whyDown !== undefined;
  if (!active || !status.selected || isLaterPreset(rule) || isDown) return;
  const why = whyUnresolvable(link, inventory.linker);
  if (why !== undefined) inventory.addGap(kindGap(rule.id, link.target.spelling, why));
}

/** Says which listings a proof had to do without, also where `-n` would have kept quiet about them. */
export function noteUnseen({ verdict, unseen }: Proved, rule: Rule | undefined, inventory: Inventory): void {
  for (const read of unseen) {
    if (read.verb !== "list" || read.freshness === "new") continue;
    const { kind } = read;
    if (verdict.state === "absent") {
      inventory.warn(
        `${resourceName(kind)} can't be listed, so a ${kindKey(kind)} counts as gone on its 404 alone. A label that holds a changed or shortened name of a live one would go unnoticed.`,
      );
    }
    const failure =
      read.freshness === "scan" && verdict.state === "unknown" && inventory.coverage.failureOf(kind);
    const where = inventory.coverage.namespacesOf(kind);
    if (failure && !isLaterPreset(rule))
      inventory.addGap(
        listingGap(inventory, kind, failure, where.length > 0 ? ` outside ${where.join(", ")}` : ""),
      );
  }
}
