import type { Facts } from "../../decide/deletion.ts";
import { decideOnDoubt, decideOnOrphan, type RuleDecision } from "../../decide/decide.ts";
import { suspectOf, type OwnerGroup, type Ownership, type Suspect } from "../../decide/ownership.ts";
import type { ScannedObject } from "../../model/scanned.ts";
import type { Outcome } from "../../model/report.ts";
import { isEvent } from "../../model/well-known.ts";
import type { Inventory } from "../scan/inventory.ts";
import { Verifier } from "../verify/verifier.ts";
import { SurroundingsReader } from "./surroundings.ts";
import { ownerlessRules } from "./ownerless.ts";

export interface Result {
  readonly outcome: Outcome;
  readonly message?: string | undefined;
}

/** A finding, and what has become of it so far. */
export interface PlanEntry extends RuleDecision {
  readonly object: ScannedObject;
  suspect: Suspect;

  /** What goes along, Events aside. */
  cascade: readonly ScannedObject[];
  result: Result;
}

/** The one path from an object to a decision, for a sweep, for the check before a DELETE, and for `explain`. */
export class Planner {
  readonly inventory: Inventory;
  /** The plan's own. A deletion passes a new one. */
  readonly verifier: Verifier;
  readonly surroundings: SurroundingsReader;

  constructor(inventory: Inventory) {
    this.inventory = inventory;
    this.verifier = new Verifier(inventory, true);
    this.surroundings = new SurroundingsReader(inventory);
  }

  /** Undefined for a healthy object. */
  async decide(ownership: Ownership, surroundings?: Facts["surroundings"]): Promise<PlanEntry | undefined> {
    const { object } = ownership;
    const { rules } = this.inventory.job;
    const suspect = suspectOf(ownership, rules);
    if (suspect === undefined) return undefined;
    if (suspect.state !== "orphaned") {
      return { ...decideOnDoubt(suspect), object, suspect, cascade: [], result: { outcome: "none" } };
    }
    const facts = await this.factsAbout(object, suspect.advisory ? [] : suspect.groups, surroundings);
    const decided = decideOnOrphan(suspect, facts, rules);
    const outcome = decided.decision === "delete" ? "planned" : "none";
    return { ...decided, object, suspect, cascade: countedCascade(facts.surroundings), result: { outcome } };
  }

  async factsAbout(
    object: ScannedObject,
    groups: readonly OwnerGroup[],
    known?: Facts["surroundings"],
  ): Promise<Facts> {
    const { policy, source } = this.inventory.job;
    const ownerless = await ownerlessRules(groups, this.verifier);
    const surroundings = known ?? (await this.surroundings.around(object, this.verifier));
    return { policy, surroundings, ownerless, now: source.clock.now() };
  }
}

export function countedCascade({ cascade }: Facts["surroundings"]): ScannedObject[] {
  return cascade.map(({ object }) => object).filter(({ kind }) => !isEvent(kind));
}

export function isPlanned({ result }: PlanEntry): boolean {
  return result.outcome === "planned";
}
