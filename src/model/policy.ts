import type { Selector } from "./selector.ts";

/** Which dependents a sweep is about. It never narrows where owners are sought, or what a guard checks. */
export interface Scope {
  readonly namespaces: readonly string[];
  /** Names and globs. */
  readonly excludedNamespaces: readonly string[];
  readonly selector: Selector | undefined;
  readonly kinds: readonly string[];
  readonly ownerKinds: readonly string[];
}

export interface Policy {
  readonly scope: Scope;
  /** Kinds that are never requested. */
  readonly excludedKinds: readonly string[];
  /** For a rule that has no `minAge` of its own. */
  readonly minAgeMs: number;
  /** Under every rule's `minAge`. Only the command line sets it. */
  readonly minAgeFloorMs: number;
  /** Zero is off. */
  readonly graceMs: number;
  readonly maxDeletes: number;
  readonly maxCascade: number;
  /** The most deletions that a run makes, of all that are due. Infinity is off. */
  readonly batch: number;
  /** Keys of protected kinds. */
  readonly allowedKinds: readonly string[];
  readonly allowNoOwners: boolean;
  readonly allowInUse: boolean;
}

/** Ends the cause of a read that was never sent. */
export const EXCLUDED = "excluded by --exclude-kinds";

/** Starts the message of a deletion that `--batch` puts off. */
export const LATER_BATCH = "it is left for a later batch";

/** In the message of a deletion that was sent, and neither confirmed nor refused. */
export const UNCONFIRMED = "may have taken effect";

export const DEFAULT_POLICY: Policy = {
  scope: { namespaces: [], excludedNamespaces: [], selector: undefined, kinds: [], ownerKinds: [] },
  excludedKinds: [],
  minAgeMs: 5 * 60_000,
  minAgeFloorMs: 0,
  graceMs: 0,
  maxDeletes: 100,
  maxCascade: 1000,
  batch: Infinity,
  allowedKinds: [],
  allowNoOwners: false,
  allowInUse: false,
};
