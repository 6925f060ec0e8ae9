import type { GroupKind, Kind } from "../model/kind.ts";
import type { Named, ScannedObject } from "../model/scanned.ts";
import type { Policy } from "../model/policy.ts";
import type { Reason } from "../model/reasons.ts";
import type { RuleStatus } from "../rules/rule-set.ts";
import type { OwnerGroup, KeepIf } from "./ownership.ts";

export type NamespaceState =
  | { readonly name: string; readonly state: "open" | "kept" }
  | { readonly name: string; readonly state: "unreadable"; readonly why: string };

/** An object that a deletion could take along. */
export interface Member {
  readonly object: ScannedObject;
  readonly namespaces: readonly NamespaceState[];
  readonly keepIf?: (KeepIf & { readonly rule: string }) | undefined;
  readonly sharer?: ScannedObject | undefined;
  /** A volume that goes with its claim. */
  readonly isReclaimed?: boolean;
  /** Why a rule can't tell whether it has a live owner. */
  readonly ownerDoubt?: string | undefined;
}

/** A live object that wants the orphan or a member to stay: a user, or a member's owner under a rule. */
export interface Keeper {
  readonly by: Named;
  readonly of: ScannedObject;
  /** Set for a user. */
  readonly field?: string;
  /** Set for an owner. */
  readonly rule?: string;
  /** Why that is only possible. */
  readonly doubt?: string | undefined;
}

/** A kind that matters to `object`, which is the orphan or a member, and that could not be read. */
export interface Unseen {
  readonly what: string;
  readonly why: string;
  readonly object: ScannedObject;
  /** False for a blind spot, which is only a warning. */
  readonly holds: boolean;
  readonly remedy?: string | undefined;
}

/** An object with an owner that could not be read, which may thus descend from anything near it. */
export interface BrokenChain {
  readonly why: string;
  /** The object and all that descends from it. */
  readonly members: readonly Member[];
  /** A claim or a volume among them that is in use, or may be. */
  readonly usedStorage?: ScannedObject | undefined;
  /** A claim among them whose volume can't be read. */
  readonly unseenStorage?: ScannedObject | undefined;
}

/** What the guards need to know about an object, beyond the object itself. */
export interface Surroundings {
  readonly namespaces: readonly NamespaceState[];
  readonly cascade: readonly Member[];
  /** The protected kinds that the deletion could reach, or the kind of a CRD in it, that can't be read. */
  readonly unreadable: readonly {
    readonly kind: GroupKind;
    readonly why: string;
    readonly remedy?: string;
  }[];
  /** Any kind that it could reach, and whose listing failed without being withheld. */
  readonly failedListings?: readonly { readonly kind: Kind; readonly why: string }[];
  /** Those that stay. */
  readonly keepers: readonly Keeper[];
  readonly unseenUsers: readonly Unseen[];
  readonly unseenVolumes: readonly Unseen[];
  readonly brokenChains: readonly BrokenChain[];
  /** An object of another name that has the same UID. */
  readonly sharer?: ScannedObject | undefined;
}

export interface MissingOwners {
  readonly absent: number;
  readonly unreadable: number;
  /** Present, but as new as a restored owner. */
  readonly unsettled?: number;
  /** The evidence of a listing of the rule's dependents that failed, and so left these counts short. */
  readonly failedListing?: string | undefined;
  /** Set where these are the counts of one source, and the rule has a settled owner elsewhere. */
  readonly source?: string | undefined;
}

export interface Facts {
  readonly policy: Policy;
  /** By the API server's clock. */
  readonly now: number;
  readonly surroundings: Surroundings;
  /** For each rule that finds no settled owner in the whole cluster, what it finds instead. */
  readonly ownerless: ReadonlyMap<string, MissingOwners>;
}

/** One rule's bid to delete one object. */
export interface Deletion extends Facts {
  readonly object: ScannedObject;
  readonly status: RuleStatus;
  readonly groups: readonly OwnerGroup[];
}

export interface Hold {
  readonly reason: Reason;
  readonly message: string;
  readonly remedy?: string | undefined;
}

export type Guard = (deletion: Deletion) => Hold | undefined;
