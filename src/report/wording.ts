import { formatDuration } from "../model/duration.ts";
import { apiVersionOf } from "../model/kind.ts";
import type {
  CascadeReport,
  Change,
  ClusterId,
  ExceededLimit,
  Finding,
  ObjectId,
  OwnerReport,
  OwnerState,
  Report,
} from "../model/report.ts";
import { EXTERNAL_KIND } from "../model/scanned.ts";
import { compareText, counted } from "../model/text.ts";
import { groupBy, tally } from "./grouping.ts";

// The phrases that the formats share. They are raw text, which each format escapes in its own way.

interface Named {
  readonly kind: string;
  readonly name: string;
  readonly namespace?: string | undefined;
  readonly source?: string | undefined;
}

export type Source = Report["source"];

export function figure(count: number): string {
  return counted(count, "", "").trimEnd();
}

export function capitalized(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function isExternal({ kind, apiVersion }: ObjectId): boolean {
  return kind === EXTERNAL_KIND.kind && apiVersion === apiVersionOf(EXTERNAL_KIND);
}

/** An owner's kind. One from a command has none. */
export function kindName({ kind, source }: Named): string {
  return source !== undefined && kind === EXTERNAL_KIND.kind ? "item" : kind;
}

/** Such as ` in shop`, or ` in hub:argocd` and ` in branches` for a source. Empty for the swept cluster's own scope. */
export function placeText({ namespace, source }: Pick<Named, "namespace" | "source">): string {
  const place = [source, namespace].filter(Boolean).join(":");
  return place && ` in ${place}`;
}

/** As `kgc explain` takes it. */
export function shortName(object: Named): string {
  const kind = kindName(object);
  return object.name === "" ? `any ${kind}` : `${kind}${kind === object.kind ? "/" : " "}${object.name}`;
}

export function fullName(object: Named): string {
  return shortName(object) + placeText(object);
}

/** Whether the owner's place goes without saying. */
export function isBeside(owner: Named, dependent: Named | undefined): boolean {
  return owner.namespace === dependent?.namespace && owner.source === dependent?.source;
}

/** The namespace is left out where it is the dependent's own. */
export function ownerName(owner: OwnerReport, dependent?: Named): string {
  const name = isBeside(owner, dependent) ? shortName(owner) : fullName(owner);
  return owner.selector ? `${name} matching ${owner.selector}` : name;
}

export function stateName(state: OwnerState, source: Source): string {
  return state === "absent" && source === "dump" ? "absent from the dump" : state;
}

export function sourceName({ source, cluster }: { source: Source; cluster: ClusterId }): string {
  if (source === "dump") return `the dump ${cluster.server === "-" ? "on standard input" : cluster.server}`;
  return cluster.context === "" ? cluster.server : `${cluster.context} (${cluster.server})`;
}

export function reportTitle(report: Report): string {
  return `${report.dryRun ? "Dry run" : "Sweep"} of ${sourceName(report)}`;
}

/** Such as `Pods`, `Ingresses`, `NetworkPolicies` or `Endpoints`. */
export function pluralOf(kind: string): string {
  if (!/^[A-Z][A-Za-z0-9]*$/.test(kind) || /[^su]s$|^External$/.test(kind)) return kind;
  if (/[^aeiou]y$/.test(kind)) return `${kind.slice(0, -1)}ies`;
  return /(s|x|ch|sh)$/.test(kind) ? `${kind}es` : `${kind}s`;
}

export function kindCount(kind: string, count: number): string {
  return counted(count, kind, pluralOf(kind));
}

/** The commonest kind first. */
export function cascadeKinds(cascade: CascadeReport | undefined): string[] {
  if (cascade === undefined || cascade.count === 0) return [];
  const kinds = Object.entries(cascade.kinds).sort(([a, m], [b, n]) => n - m || compareText(a, b));
  return kinds.length > 0
    ? kinds.map(([kind, count]) => kindCount(kind, count))
    : [counted(cascade.count, "object")];
}

/** Such as `3 Pods, 1 Secret`. Empty if nothing goes along. */
export function cascadeText(cascade: CascadeReport | undefined): string {
  return cascadeKinds(cascade).join(", ");
}

export function ageText({ createdAt }: Finding, { startedAt }: Report): string {
  return elapsedText(createdAt ?? "", startedAt);
}

/** In its largest unit. Empty if a time is not known. */
export function elapsedText(from: string, to: string): string {
  const age = Date.parse(to) - Date.parse(from);
  return Number.isNaN(age) ? "" : (/^\d+[dhms]/.exec(formatDuration(age - (age % 1000)))?.[0] ?? "");
}

export function limitText({ limit, allowed, needed }: ExceededLimit): string {
  const what =
    limit === "max-deletes"
      ? `${counted(needed, "object is", "objects are")} due for deletion`
      : `${counted(needed, "object")} would go along with those deleted`;
  return `${what}, and --${limit} allows ${figure(allowed)}.`;
}

export const CHANGE_NAMES: Readonly<Record<Change["action"], string>> = {
  mark: "Start the grace period",
  unmark: "Clear the grace mark",
  "add-finalizer": "Add kgc's finalizer",
  "remove-finalizer": "Remove kgc's finalizer",
};

/** The first few, and how many others there are. */
export function someOf(items: readonly string[], limit: number): string {
  if (items.length <= limit + 1) return items.join(", ");
  return `${items.slice(0, limit).join(", ")} and ${figure(items.length - limit)} more`;
}

/** Such as `Secret or ConfigMap`, or `Pod (or 7 other kinds)`. */
export function eitherOf(items: readonly string[], others: string): string {
  if (items.length <= 2) return items.join(" or ");
  return `${items[0] ?? ""} (or ${figure(items.length - 1)} ${others})`;
}

/** Such as `40 Secrets, 2 Jobs; in shop (30), ml (12)`: the shape of a list that is too long to read. */
export function breakdownText(findings: readonly Pick<Finding, "object">[]): string {
  const kinds = tally(findings, ({ object }) => object.kind).map(([kind, count]) => kindCount(kind, count));
  const namespaces = tally(findings, ({ object }) => object.namespace ?? "").flatMap(([name, count]) =>
    name === "" ? [] : `${name} (${figure(count)})`,
  );
  return someOf(kinds, 4) + (namespaces.length > 0 ? `; in ${someOf(namespaces, 3)}` : "");
}

/** Such as `any Secret or ConfigMap matching app=web`, for owners that differ only in kind. */
function joinAlternatives(owners: readonly OwnerReport[]): OwnerReport[] {
  const keyOf = (owner: OwnerReport): string =>
    JSON.stringify([owner.name && owner.kind, owner.name, placeText(owner), owner.selector, owner.state]);
  return [...groupBy(owners, keyOf).values()].map((alike) => ({
    ...alike[0],
    kind: eitherOf([...new Set(alike.map(({ kind }) => kind))], "other kinds"),
  }));
}

/** Each owner's state is named only where the finding's reason doesn't imply it. */
export function ownersText({ owners, object }: Finding): string {
  const mixed = owners.some(({ state }) => state !== owners[0]?.state);
  const names = joinAlternatives(owners).map(
    (owner) => ownerName(owner, object) + (mixed || owner.state === "present" ? ` (${owner.state})` : ""),
  );
  return someOf([...new Set(names)], 1);
}

export function ownerSentence(owner: OwnerReport, source: Source): string {
  if (owner.name !== "") return `${ownerName(owner)} is ${stateName(owner.state, source)}`;
  const where = kindName(owner) + placeText(owner);
  if (owner.state === "unknown") return `Which ${where} owns it, if any, is unknown`;
  const does = owner.selector ? `matches ${owner.selector}` : "claims it";
  if (owner.state === "present") return `Some ${where} ${does}`;
  return `No ${where} ${does}${source === "dump" ? " in the dump" : ""}`;
}

/** RBAC's refusal names the resource twice. */
export function terse(text: string): string {
  return text.replace(/(?<=403 Forbidden: )\S+(?: "[^"]*")? is forbidden: (?=User ")/g, "");
}

/** For prose and labels whose length nothing else bounds. */
export function clipped(text: string, limit: number): string {
  return text.length <= limit ? text : `${text.slice(0, limit).replace(/[\ud800-\udbff]$/, "")}…`;
}
