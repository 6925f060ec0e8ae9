import { objectKey } from "../model/scanned.ts";
import type { Observation, Read } from "./observation.ts";
import type { OwnerQuery } from "./query.ts";

/** One of the reads that a proof takes, and what came of it. */
export interface Answer {
  readonly read: Read;
  readonly observation: Observation | undefined;
}

/** Whom an absence is about, and how old its reads are. */
export interface Receipt {
  readonly dependent: string;
  readonly isLive: boolean;
  /** False where a source without a pin answered. */
  readonly isPinned: boolean;
  readonly directReadStartedAt: number;
  /** Infinity where it needed no recent read. */
  readonly recentReadsEndedAt: number;
  /** Infinity unless its direct read is a listing that other deletions may use too. */
  readonly sharedListingEndedAt: number;
}

export function receiptOf({ dependent }: OwnerQuery, answers: readonly Answer[]): Receipt {
  let isLive = true;
  let [directReadStartedAt, recentReadsEndedAt, sharedListingEndedAt] = [Infinity, Infinity, Infinity];
  for (const { read, observation } of answers) {
    const { startedAt = -Infinity, endedAt = -Infinity } = observation ?? {};
    isLive &&= observation?.isLive === true;
    if (read.freshness === "new") directReadStartedAt = Math.min(directReadStartedAt, startedAt);
    if (read.freshness === "recent") recentReadsEndedAt = Math.min(recentReadsEndedAt, endedAt);
    if (observation?.isShared === true) sharedListingEndedAt = Math.min(sharedListingEndedAt, endedAt);
  }
  return {
    dependent: objectKey(dependent),
    isLive,
    isPinned: answers.every(({ observation }) => observation?.pinToAdd === undefined),
    directReadStartedAt,
    recentReadsEndedAt,
    sharedListingEndedAt,
  };
}
