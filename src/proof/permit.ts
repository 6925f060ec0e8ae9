import type { AdapterCommand } from "../model/external.ts";
import type { Address } from "../model/object.ts";
import type { Verdict } from "../model/owner.ts";
import { describe, identityOf, objectKey, type ScannedObject } from "../model/scanned.ts";
import { Absence } from "./prove.ts";

/** A DELETE leaves at most this long after the reads of its guards, and of other names for its owners, ended. */
export const GUARDS_LIFETIME_MS = 10_000;
/** A DELETE leaves at most this long after the end of a listing that it shares with other deletions. */
export const SHARED_LISTING_LIFETIME_MS = 1000;
/** A DELETE that a login, a queue or a slow handshake holds up for longer needs a new proof. */
const PERMIT_LIFETIME_MS = 5000;

/** The object that was judged. An item's id is its `name`. */
export interface Deletable extends Address {
  readonly uid: string;
  readonly resourceVersion: string;
  readonly adapter: AdapterCommand | undefined;
}

/** All times are by the monotonic clock. */
export interface Grounds {
  readonly object: ScannedObject;
  /** One for each owner that the object has. */
  readonly verdicts: readonly Verdict[];
  /** When the reads ended that its guards passed on. */
  readonly guardsReadAt: number;
  /** When the slow work ended. No owner's direct read may have started before. */
  readonly readyAt: number;
  /** The earliest end of a shared listing that it rests on. A lookup's is in no verdict. */
  readonly sharedListingEndedAt?: number;
  readonly now: () => number;
}

const KEY = Symbol("only grant makes a permit");

/** Leave to send one deletion of one object. The writers take nothing else. */
export class Permit {
  #target: Deletable | undefined;
  readonly #timeLeft: () => number;

  private constructor(key: typeof KEY, target: Deletable, timeLeft: () => number) {
    if (key !== KEY) throw new Error("only grant makes a permit");
    this.#target = target;
    this.#timeLeft = timeLeft;
  }

  /** Undefined where the reads have grown too old. Any other lack is a bug, and throws. */
  static grant(grounds: Grounds): Permit | undefined {
    const { object, verdicts, guardsReadAt, readyAt, now } = grounds;
    const refuse = (why: string): never => {
      throw new Error(`refused to delete ${describe(object)}: ${why}`);
    };
    if (verdicts.length === 0) refuse("it has no owner");
    let readAt = guardsReadAt;
    let sharedAt = grounds.sharedListingEndedAt ?? Infinity;
    for (const verdict of new Set(verdicts)) {
      const receipt = Absence.redeem(verdict) ?? refuse("an owner has no unused proof of absence");
      if (receipt.dependent !== objectKey(identityOf(object)))
        refuse("an absence is about another object's owner");
      if (!receipt.isLive) refuse("it was judged on a dump");
      if (!receipt.isPinned) refuse("an owner's source has no pin");
      if (!(receipt.directReadStartedAt >= readyAt)) refuse("an owner was not read again for this deletion");
      readAt = Math.min(readAt, receipt.recentReadsEndedAt);
      sharedAt = Math.min(sharedAt, receipt.sharedListingEndedAt);
    }
    const expiresAt = Math.min(
      readAt + GUARDS_LIFETIME_MS,
      sharedAt + SHARED_LISTING_LIFETIME_MS,
      now() + PERMIT_LIFETIME_MS,
    );
    if (!(now() < expiresAt)) return undefined;
    const { kind, namespace, name, uid, resourceVersion, external } = object;
    const target = { kind, namespace, name, uid, resourceVersion, adapter: external?.adapter };
    return new Permit(KEY, target, () => expiresAt - now());
  }

  /** For a writer, just before it sends. The deletion must leave within `timeLeftMs`, or not at all. */
  static spend(permit: Permit): Deletable & { readonly timeLeftMs: number } {
    const target = #target in permit ? permit.#target : undefined;
    if (target === undefined) throw new Error("refused to delete: the permit is a copy, or is spent");
    permit.#target = undefined;
    return { ...target, timeLeftMs: permit.#timeLeft() };
  }
}
