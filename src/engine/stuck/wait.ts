import type { ScannedObject } from "../../model/scanned.ts";

/** Where a chain of waits ends. */
export interface Cause {
  /** It follows "waits for". */
  readonly cause: string;
  /** The next step, as a sentence with no full stop. */
  readonly advice?: string | undefined;
  /** The object whose deletion ends the wait. */
  readonly culprit?: ScannedObject | undefined;
}

/** Objects that have to go first. */
export interface Blockers {
  readonly objects: readonly ScannedObject[];
  /** What each is to the one that waits, such as `its claim`. */
  readonly role?: string;
  readonly finalizer?: string;
  /** The next step where such an object is not being deleted. */
  readonly adviceIfLive: string;
}

export type Wait = Cause | Blockers;

export const CHECK_CONTROLLERS = "Check that kube-controller-manager is running, and read its log";

/** RFC 3339, as Kubernetes writes it. */
export function timestampOf(milliseconds: number): string {
  return new Date(milliseconds).toISOString().replace(".000Z", "Z");
}
