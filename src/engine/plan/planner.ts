import type { Facts, Keeper, Surroundings } from "../../decide/deletion.ts";
import { decideOnDoubt, decideOnOrphan, progressOf, type RuleDecision } from "../../decide/decide.ts";
import { suspectOf, type OwnerGroup, type Ownership } from "../../decide/ownership.ts";
import { objectKey, type ScannedObject } from "../../model/scanned.ts";
import { isEvent } from "../../model/well-known.ts";
import type { Inventory } from "../scan/inventory.ts";
import { Verifier } from "../verify/verifier.ts";
import type { PlanEntry } from "./entry.ts";
import { Removal } from "./removal.ts";
import { SurroundingsReader } from "./surroundings.ts";
import { ownerlessRules } from "./ownerless.ts";

export { isPlanned, type PlanEntry, type Result } from "./entry.ts";

const NOTHING_ALONG = { members: [], cascade: [], volumes: [], keepers: [], unseenUsers: [] };

/** The one path from an object to a decision, for a sweep, for the check before a DELETE, and for `explain`. */
export class Planner {
  readonly inventory: Inventory;
  /** The plan's own. A deletion passes a new one. */
  readonly verifier: Verifier;
  readonly surroundings: SurroundingsReader;

  readonly #leaving = new Set<string>();

  constructor(inventory: Inventory) {
    this.inventory = inventory;
    this.verifier = new Verifier(inventory, true);
    this.surroundings = new SurroundingsReader(inventory);
  }

  /** Undefined for a healthy object. `stays` is false for a keeper that another deletion takes away first. */
  async decide(
    ownership: Ownership,
    surroundings?: Surroundings,
    stays: (keeper: Keeper) => boolean = (keeper) => !this.#isLeaving(keeper, ownership.object),
  ): Promise<PlanEntry | undefined> {
    const { object } = ownership;
    const { rules } = this.inventory.job;
    const suspect = suspectOf(ownership, rules);
    if (suspect === undefined) return undefined;
    if (suspect.state !== "orphaned") {
      return { ...decideOnDoubt(suspect), object, suspect, ...NOTHING_ALONG, result: { outcome: "none" } };
    }
    const known =
      surroundings ??
      (suspect.advisory ? await this.surroundings.aroundAdvisory(object, this.verifier) : undefined);
    const facts = await this.factsAbout(object, suspect.advisory ? [] : suspect.groups, known);
    const { policy, ownerless, now, surroundings: whole } = facts;
    const decideWith = (keepers: readonly Keeper[]): RuleDecision => {
      const surroundings = whole.keepers.length === 0 ? whole : { ...whole, keepers };
      return decideOnOrphan(suspect, { policy, surroundings, ownerless, now }, rules);
    };
    const { keepers: all, unseenUsers } = whole;
    const keepers = all.filter(stays);
    const decided = decideWith(keepers);
    const { members, cascade, volumes } = this.along(object, whole);
    // Spelled out, since V8 gives each object that adds keys to a spread a slow shape of its own.
    return {
      decision: decided.decision,
      reason: decided.reason,
      message: decided.message,
      remedy: decided.remedy,
      status: decided.status,
      object,
      suspect,
      members,
      cascade,
      volumes,
      keepers,
      unseenUsers,
      keeping:
        all.length === 0 ? undefined : { keepers: all, bestProgress: progressOf(decideWith([])), decideWith },
      result: { outcome: decided.decision === "delete" ? "planned" : "none" },
    };
  }

  /** Remembers whose keepers the plan takes away, for the check before a grace mark, and what it will read. */
  expect(entries: readonly PlanEntry[]): void {
    this.surroundings.expect(entries);
    for (const { object, keeping, keepers } of entries) {
      const staying = new Set(keepers);
      for (const keeper of keeping?.keepers ?? [])
        if (!staying.has(keeper)) this.#leaving.add(`${objectKey(keeper.by)} ${objectKey(object)}`);
    }
  }

  along(root: ScannedObject, surroundings: Surroundings): Pick<PlanEntry, "members" | "cascade" | "volumes"> {
    const members = membersOf(surroundings);
    if (members.length === 0) return { members, cascade: members, volumes: members };
    const removal = new Removal(this.inventory, "likely", (object) => objectKey(object) === objectKey(root));
    return {
      members,
      cascade: members.filter((member) => removal.takes(member)),
      volumes: surroundings.cascade.filter(({ isReclaimed }) => isReclaimed).map(({ object }) => object),
    };
  }

  #isLeaving({ by }: Keeper, object: ScannedObject): boolean {
    return this.#leaving.has(`${objectKey(by)} ${objectKey(object)}`);
  }

  async factsAbout(
    object: ScannedObject,
    groups: readonly OwnerGroup[],
    known?: Surroundings,
  ): Promise<Facts> {
    const { policy, source } = this.inventory.job;
    const ownerless = await ownerlessRules(groups, this.verifier);
    const surroundings = known ?? (await this.surroundings.around(object, this.verifier));
    return { policy, surroundings, ownerless, now: source.clock.now() };
  }
}

export function membersOf({ cascade }: Surroundings): ScannedObject[] {
  return cascade.map(({ object }) => object).filter(({ kind }) => !isEvent(kind));
}
