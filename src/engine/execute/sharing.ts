import { isBinding } from "../../decide/ownership.ts";
import { RECENT_MS } from "../../read/cache.ts";
import { SharedListings, type ShareListing } from "../../read/shared-listings.ts";
import type { Locator, Rule } from "../../rules/rule.ts";
import type { PlanEntry } from "../plan/entry.ts";
import type { Inventory } from "../scan/inventory.ts";
import { Verifier } from "../verify/verifier.ts";
import { isRenewed } from "./renewal.ts";

/** The reads that the deletions of one stage share. None starts before the earlier stages have ended. */
export class StageReads {
  readonly listings: SharedListings;
  /** For the owners and lookups of a cascade's members. */
  readonly forCascades: ShareListing;
  readonly #inventory: Inventory;
  #ordering: { readonly verifier: Verifier; readonly madeAt: number } | undefined;

  constructor(inventory: Inventory) {
    this.#inventory = inventory;
    this.listings = new SharedListings(inventory.job.source.clock);
    this.forCascades = this.listings.fromNow();
  }

  /** For `after`, whose listings are shared for as long as a guard's. None of its reads is older than `ageMs`. */
  forOrdering(): { readonly verifier: Verifier; readonly ageMs: number } {
    const now = this.#inventory.job.source.clock.monotonic();
    if (this.#ordering === undefined || now - this.#ordering.madeAt >= RECENT_MS)
      this.#ordering = { verifier: new Verifier(this.#inventory), madeAt: now };
    return { verifier: this.#ordering.verifier, ageMs: now - this.#ordering.madeAt };
  }
}

/** Whether an owner or a lookup of it has no name to ask for, so that a wave may save it a listing. */
export function gainsByWave({ object, suspect }: PlanEntry, { rules }: Inventory): boolean {
  // An object that keeps changing would change again while it waits.
  if (isRenewed(object)) return false;
  const isMisscoped = suspect.groups.some(({ owners }) =>
    owners.some(({ verdict }) => verdict.state === "absent" && verdict.proof === "owner-misscoped"),
  );
  return (
    isMisscoped ||
    object.ruleInputs.some(({ ruleId }) => {
      const bound = rules.get(ruleId);
      return bound !== undefined && isBinding(bound) && lists(bound.rule);
    })
  );
}

function lists({ claims, owners, lookups }: Rule): boolean {
  const hasNoAddress = ({ name, anyNamespace }: Locator): boolean => name === undefined || anyNamespace;
  return claims.length > 0 || owners.some(hasNoAddress) || lookups.some(({ isListing }) => isListing);
}
