import { type Kind, kindKey } from "../model/kind.ts";
import type { Outcome } from "./http/messages.ts";
import { failedToConvert, isTransient } from "./http/retry.ts";

/** All that shows of a conversion webhook behind a firewall that drops its packets. */
export function timedOut(outcome: Outcome): boolean {
  return outcome.code === undefined ? outcome.cause === "timeout" : outcome.code === 504;
}

/** Asking another version is quicker than waiting for a conversion webhook to come back. */
export function isWorthRepeating(outcome: Outcome): boolean {
  return isTransient(outcome) && !failedToConvert(outcome);
}

/**
 * The version to ask for each kind. While a conversion webhook is down, only the stored version
 * answers, and discovery doesn't say which one that is.
 */
export class Versions {
  private readonly lastAnswered = new Map<string, string>();
  private readonly unconvertible = new Set<string>();
  private readonly slowToDelete = new Set<string>();

  /** Every served version: the one that last stood in for another, then `wanted`, then the rest. */
  toRead(kind: Kind, wanted = kind.versions[0]): string[] {
    return [...new Set([this.standIn(kind) ?? wanted, wanted, ...kind.versions])];
  }

  /**
   * For a PATCH or a backup, which lose the fields that their version lacks. Each version but the first
   * is for after a failed conversion only, when the one that answers is the stored one.
   */
  toKeepFields(kind: Kind, wanted = kind.versions[0]): string[] {
    if (this.unconvertible.has(kindKey(kind))) return this.toRead(kind, wanted);
    return [...new Set([wanted, ...kind.versions])];
  }

  /** A DELETE needs more cause than a read to move: a webhook with `matchPolicy: Exact` may guard one version alone. */
  toDelete(kind: Kind): string {
    const key = kindKey(kind);
    const mustMove = this.unconvertible.has(key) || this.slowToDelete.has(key);
    return (mustMove ? this.standIn(kind) : undefined) ?? kind.versions[0];
  }

  /** `version` gave what another version had failed to. */
  answered(kind: Kind, version: string): void {
    this.lastAnswered.set(kindKey(kind), version);
  }

  observe(kind: Kind, outcome: Outcome): void {
    if (failedToConvert(outcome)) this.unconvertible.add(kindKey(kind));
  }

  observeDelete(kind: Kind, outcome: Outcome): void {
    this.observe(kind, outcome);
    if (timedOut(outcome)) this.slowToDelete.add(kindKey(kind));
  }

  private standIn(kind: Kind): string | undefined {
    const version = this.lastAnswered.get(kindKey(kind));
    return kind.versions.find((served) => served === version);
  }
}
