import { bindingGroups, stateOf, type Suspect } from "../../decide/ownership.ts";
import type { OwnerState, RuleReport } from "../../model/report.ts";
import { OWNER_REFS } from "../../rules/built-in.ts";
import type { Inventory } from "../scan/inventory.ts";
import { outlastsReferences } from "./needs-verification.ts";
import type { Verified } from "./verifier.ts";

export type Counts = { -readonly [State in "owned" | "orphaned" | "unknown"]: RuleReport[State] };

const BY_OWNERS = { present: "owned", absent: "orphaned", unknown: "unknown" } as const;
const BY_SUSPECT = { orphaned: "orphaned", unknown: "unknown", "owned-elsewhere": "owned" } as const;

/** How many dependents in scope each rule has, by what became of them. */
export class Tally {
  readonly #counts = new Map<string, Counts>();

  of(ruleId: string): Counts {
    let counts = this.#counts.get(ruleId);
    if (counts === undefined) this.#counts.set(ruleId, (counts = { owned: 0, orphaned: 0, unknown: 0 }));
    return counts;
  }

  /** A verified object. `suspect` is its finding, or the one that a warning stands in for. */
  add(ownership: Verified, suspect: Suspect | undefined, inventory: Inventory): void {
    const states = new Map<string, OwnerState>();
    const [references] =
      ownership.references.length === 0 ? [] : bindingGroups(ownership, inventory.job.rules);
    // A weaker proof's rule answers for the references that it finds dangling.
    if (references !== undefined)
      states.set(references.state === "present" ? OWNER_REFS : references.status.id, references.state);
    for (const id of ownership.satisfied) states.set(id, "present");
    for (const { status, owners } of ownership.rules) {
      const isHeard = references?.state !== "present" || outlastsReferences({ ruleId: status.id }, inventory);
      if (owners.length > 0 && isHeard) states.set(status.id, stateOf(owners));
    }
    for (const [id, state] of states) {
      // Owners that are all absent make no orphan where another rule's are alive or in doubt.
      const isInFinding =
        state === "absent" && suspect?.groups.some(({ status }) => status.id === id) === true;
      this.of(id)[isInFinding ? BY_SUSPECT[suspect.state] : BY_OWNERS[state]]++;
    }
  }
}
