import type { RuleDecision } from "../../decide/decide.ts";
import type { Keeper, Unseen } from "../../decide/deletion.ts";
import type { Suspect } from "../../decide/ownership.ts";
import type { CascadeReport, Outcome } from "../../model/report.ts";
import type { ScannedObject } from "../../model/scanned.ts";

export interface Result {
  readonly outcome: Outcome;
  readonly message?: string | undefined;
  /** Set where it waits because a read before its DELETE failed. */
  readonly isUnread?: boolean;
  /** Set where the check before its DELETE found an owner under a rule. */
  readonly isOwned?: boolean;
}

/** A finding, and what has become of it so far. */
export interface PlanEntry extends RuleDecision {
  /** A later sight replaces it, if it changes before its DELETE. */
  object: ScannedObject;
  suspect: Suspect;
  /** All that the guards and the backup cover, Events aside. */
  members: readonly ScannedObject[];
  /** Those members that really go along. */
  cascade: readonly ScannedObject[];
  /** The members that are volumes, and whose data goes with their claim. */
  volumes: readonly ScannedObject[];
  /** Those that stay. */
  keepers: readonly Keeper[];
  readonly unseenUsers: readonly Unseen[];
  /** Set where it has any keeper, since other deletions of the plan decide which of them stay. */
  readonly keeping?: Keeping | undefined;
  /** A keeper that is not on its way out holds it, which ends its grace period. */
  isWanted?: boolean;
  /** The deletions that take its other keepers away. */
  goesAfter?: readonly ScannedObject[];
  /** What a saved plan, or the plan that was shown, says goes along. */
  approved?: Approved | undefined;
  /** It is due, and waits for a later batch. */
  isLeftOut?: boolean;
  /** For one that joins a batch late: how far its cascade may grow. */
  maxMembers?: number;
  /** When it was first found to have changed since the plan, or last if it is storage, by the monotonic clock. */
  changedAt?: number;
  /** A request to delete it was neither confirmed nor refused, and so may yet take effect. */
  mayGoYet?: boolean;
  result: Result;
}

export interface Keeping {
  readonly keepers: readonly Keeper[];
  /** How far it would get with none of them. */
  readonly bestProgress: number;
  readonly decideWith: (staying: readonly Keeper[]) => RuleDecision;
}

export interface Approved extends Omit<CascadeReport, "kinds"> {
  readonly kinds?: CascadeReport["kinds"] | undefined;
  /** Version 0.1 counted no Endpoints, token Secrets or volumes. */
  readonly lacksAttached?: boolean;
}

export function isPlanned({ result }: PlanEntry): boolean {
  return result.outcome === "planned";
}

export function isGoing({ result }: PlanEntry): boolean {
  return ["planned", "deleted", "terminating"].includes(result.outcome);
}
