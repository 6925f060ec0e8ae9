import type { Reason } from "./reasons.ts";

export type OwnerState = "present" | "absent" | "unknown";
export type Decision = "delete" | "report" | "protected" | "unknown";

export const OUTCOMES = [
  "none",
  "planned",
  "deleted",
  "terminating",
  "gone",
  "skipped",
  "waiting",
  "blocked",
  "failed",
] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** An item outside the cluster has the kind `External`, its id as `name`, and its owner's namespace. */
export interface ObjectId {
  readonly apiVersion: string;
  readonly kind: string;
  readonly namespace?: string | undefined;
  readonly name: string;
  readonly uid: string;
}

export interface OwnerReport {
  readonly kind: string;
  readonly group?: string | undefined;
  readonly namespace?: string | undefined;
  /** Empty where the link records no name: a claim, or an owner found by `selector`. */
  readonly name: string;
  readonly selector?: string | undefined;
  readonly uid?: string | undefined;
  /** Set for an owner in one of the config's `sources`. One from a command has the kind `External`. */
  readonly source?: string | undefined;
  /** The rule that names this owner. */
  readonly rule: string;
  readonly state: OwnerState;
  /** The request that showed the state, and its answer. */
  readonly evidence: string;
}

/** What Kubernetes removes along with an object, Events aside. */
export interface CascadeReport {
  readonly count: number;
  readonly kinds: Readonly<Record<string, number>>;
  /** The PersistentVolumes whose data their reclaim policy destroys. No backup brings that back. */
  readonly volumes?: readonly string[] | undefined;
}

/** An object that stays, and that uses an orphan or something in its cascade. */
export interface UserReport extends ObjectId {
  /** The user's field that names it, such as `spec.volumes[*].secret.secretName`. */
  readonly field: string;
  /** Set where what it uses is not the orphan itself, but goes along with it. */
  readonly uses?: ObjectId | undefined;
}

export interface Finding {
  readonly object: ObjectId;
  readonly createdAt?: string | undefined;
  readonly rule: string;
  /** What that rule finds, in its author's words. */
  readonly ruleDescription?: string | undefined;
  /** Set when only advisory rules doubt the object. */
  readonly advisory?: true | undefined;
  readonly owners: readonly OwnerReport[];
  readonly decision: Decision;
  readonly reason: Reason;
  /** The reason in this object's own terms. */
  readonly message: string;
  /** What would change the decision, such as `--allow-kinds Namespace`. For an advisory finding, the next step. */
  readonly remedy?: string | undefined;
  readonly cascade?: CascadeReport | undefined;
  readonly usedBy?: readonly UserReport[] | undefined;
  /** The capacity of the claims and volumes in it and its cascade. */
  readonly storageBytes?: number | undefined;
  /** For a PersistentVolume: its disk's id in the storage system. */
  readonly volumeHandle?: string | undefined;
  readonly finalizers?: readonly string[] | undefined;
  readonly outcome: Outcome;
  /** Why it was skipped, waits, was blocked or failed, or which finalizers hold it. */
  readonly outcomeMessage?: string | undefined;
  /** Set when the report that `--baseline` names has it too. */
  readonly inBaseline?: true | undefined;
}

/** An object that has been terminating for longer than `--min-age`. */
export interface StuckReport {
  readonly object: ObjectId;
  readonly since: string;
  readonly finalizers: readonly string[];
  /** What it waits for, followed down to the cause. */
  readonly message: string;
  readonly inBaseline?: true | undefined;
}

/** Whether a rule was looked at, and what it made of its dependents. */
export interface RuleReport {
  readonly id: string;
  readonly on: boolean;
  /** Why it was not on. */
  readonly why?: string | undefined;
  /** Set for a rule of `kubernetes` that can delete, until `--enforce` or `--enable` names it. */
  readonly countsAsAdvisory?: true | undefined;
  readonly owned: number;
  readonly orphaned: number;
  readonly unknown: number;
}

/** Something that kgc could not see. */
export interface Gap {
  readonly what: string;
  readonly why: string;
  /** Set when this is why a rule could not be judged. */
  readonly rule?: string | undefined;
  readonly remedy?: string | undefined;
}

export interface ExceededLimit {
  readonly limit: "max-deletes" | "max-cascade";
  readonly allowed: number;
  readonly needed: number;
  /** How to review the backlog and drain it once. */
  readonly remedy: string;
}

/** A write other than a deletion: a grace mark, or kgc's finalizer on an owner. */
export interface Change {
  readonly action: "mark" | "unmark" | "add-finalizer" | "remove-finalizer";
  readonly object: ObjectId;
  readonly rule?: string | undefined;
  readonly outcome: "planned" | "done" | "skipped" | "waiting" | "blocked" | "failed";
  readonly message?: string | undefined;
}

export interface ClusterId {
  /** The API server's URL, or the path of a dump. */
  readonly server: string;
  readonly context: string;
  /** The UID of kube-system, where it can be read. Unlike the URL, it tells any two clusters apart. */
  readonly uid?: string | undefined;
}

export interface Summary extends Readonly<Record<Decision, number>> {
  readonly scanned: number;
  /** How many objects go along with those whose decision is `delete`. */
  readonly cascade: number;
  /** How many of those are volumes whose data is destroyed. */
  readonly volumes: number;
  /** What the orphans hold, whatever their decision, with each disk counted once. */
  readonly storageBytes: number;
  readonly outcomes: Readonly<Record<Outcome, number>>;
}

export interface Report {
  readonly schemaVersion: 1;
  readonly dryRun: boolean;
  readonly complete: boolean;
  readonly source: "cluster" | "dump";
  readonly cluster: ClusterId;
  /** By the API server's clock. */
  readonly startedAt: string;
  readonly durationSeconds: number;
  /** The flags that narrowed the sweep, as they are typed. Empty for the whole cluster. */
  readonly scope: readonly string[];
  readonly summary: Summary;
  /** A dry run only notes these. Any other run deleted nothing because of them. */
  readonly limitsExceeded: readonly ExceededLimit[];
  /** Set when the run ended before its plan did. */
  readonly stopped?: "signal" | "declined" | undefined;
  /** The folder of this run's backup, and the command that puts it back. */
  readonly backup?: string | undefined;
  readonly restoreCommand?: string | undefined;
  readonly findings: readonly Finding[];
  readonly stuck: readonly StuckReport[];
  readonly rules: readonly RuleReport[];
  readonly changes: readonly Change[];
  readonly gaps: readonly Gap[];
  /** What a reader should know that is neither a finding nor a gap. */
  readonly warnings: readonly string[];
}
