import type { AdapterCommand } from "../model/external.ts";
import type { Policy } from "../model/policy.ts";
import type { Selector } from "../model/selector.ts";
import type { OwnerSource, SourceName } from "../model/source.ts";
import type { Expression } from "./cel/expression.ts";
import type { Place } from "./config/place.ts";
import type { RuleSource } from "./config/schema.ts";
import type { FieldPath } from "./field-path.ts";
import type { Shape } from "./shape.ts";
import type { Value } from "./value.ts";

export type Action = "delete" | "report" | "advisory";

/** Where to look for an object, in terms of a dependent. */
export interface Locator {
  /** More than one under a source's `presets`. */
  readonly sources: readonly SourceName[];
  readonly kind: Value;
  readonly name: Value | undefined;
  readonly labels: ReadonlyMap<string, Value> | undefined;
  /** In place of `labels`: a whole selector that the dependent gives. */
  readonly labelSelector: Value | undefined;
  readonly namespace: Value | undefined;
  readonly anyNamespace: boolean;
}

export interface OwnerSpec extends Locator {
  /** Where the owner has the labels that are sought, if not in its metadata. */
  readonly labelsAt: FieldPath | undefined;
  /** The scan takes an object of any kind that has the labels for the owner. */
  readonly anyKind: boolean;
  readonly uid: Value | undefined;
  readonly each: Value | undefined;
  readonly releasedIf: Expression | undefined;
  /** Ends the evidence of a release. */
  readonly releaseRemark: string;
  readonly acceptsRemovedKind: boolean;
  /** What `releasedIf` and the rule's `keepIf` read of the owner, if anything. */
  readonly reads: Shape | undefined;
}

export interface ClaimSpec {
  readonly sources: readonly SourceName[];
  readonly kind: string;
  readonly names: Value;
  readonly namespace: Value | undefined;
  readonly dependentKind: Value | undefined;
  /** False for a rule that may delete, where a claim of the same name in another kind is a doubt. */
  readonly trustsKind: boolean;
  readonly each: Value | undefined;
  /** What they read of the claimant. */
  readonly reads: Shape;
}

export interface LookupSpec extends Locator {
  readonly key: string;
  readonly selector: Selector | undefined;
  readonly where: Expression | undefined;
  readonly isListing: boolean;
  /** What the rule reads of each object found. */
  readonly reads: Shape;
  /** Needed to tell who the owners are. Any other lookup is made only for an orphan. */
  readonly early: boolean;
}

/** A rule of the user's or of a preset, checked and compiled. It knows nothing of any cluster. */
export interface Rule {
  readonly id: string;
  readonly origin: "preset" | "config";
  readonly source: RuleSource;
  readonly place: Place;
  readonly action: Action;
  /** `missing-targets`: what the links name is no owner. `released`: an owner that is gone is no link. */
  readonly finds: "orphans" | "missing-targets" | "released";
  readonly requires: readonly string[];
  /** Those in which its links seek owners. */
  readonly sources: readonly OwnerSource[];
  /** Empty for an external rule. */
  readonly kinds: readonly string[] | "*";
  readonly adapter: AdapterCommand | undefined;
  readonly selector: Selector | undefined;
  readonly hasAnnotation: string | undefined;
  readonly hasOwnerReferences: boolean | undefined;
  readonly where: Expression | undefined;
  readonly owners: readonly OwnerSpec[];
  readonly claims: readonly ClaimSpec[];
  /** Set where its one owner is the generation that is used in the dependent's place. */
  readonly generations: RuleSource["generations"];
  readonly lookups: readonly LookupSpec[];
  readonly keepIf: Expression | undefined;
  /** Where `keepIf` is a list: its parts. */
  readonly keepReasons: readonly { readonly condition: Expression | undefined; readonly because: string }[];
  readonly after: readonly string[];
  readonly finalizer: boolean;
  readonly minAgeMs: number | undefined;
  readonly graceMs: number;
  readonly allowedKinds: readonly string[];
  readonly allowedNamespaces: readonly string[];
  readonly allowNoOwners: boolean;
  readonly allowInUse: boolean;
  /** What the rule reads of a dependent. */
  readonly reads: Shape;
}

/** Whether its findings show whoever else owns the object, and its present owners are nobody else's concern. */
export function standsAlone(rule: Rule | undefined): boolean {
  return rule !== undefined && rule.finds !== "orphans";
}

/** The longer of `--grace` and the rule's own. `--min-age 0` waives a preset's. */
export function graceOf(rule: Rule | undefined, { graceMs, minAgeMs }: Policy): number {
  return rule === undefined || (rule.origin === "preset" && minAgeMs === 0)
    ? graceMs
    : Math.max(graceMs, rule.graceMs);
}
