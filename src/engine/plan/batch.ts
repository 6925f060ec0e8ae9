import { LATER_BATCH } from "../../model/policy.ts";
import { describe, objectKey, type ScannedObject } from "../../model/scanned.ts";
import { counted } from "../../model/text.ts";
import { findStuck } from "../stuck/stuck.ts";
import { recountCascades } from "./departures.ts";
import { isPlanned, type PlanEntry } from "./entry.ts";
import { waitOf } from "./ordering.ts";
import { describeWait } from "./owner-items.ts";
import type { PlannedPatch } from "./patches.ts";
import type { Plan } from "./plan.ts";
import { stagesOf, type Cycle } from "./stages.ts";

interface Place {
  readonly cycle: Cycle;
  readonly stage: number;
}

/** Under `--batch`, leaves all but the batch `waiting`, in place. Undefined without that setting. */
export async function takeBatch(plan: Plan): Promise<Batch | undefined> {
  if (plan.planner.inventory.job.policy.batch === Infinity) return undefined;
  const batch = new Batch(plan);
  await batch.fill([]);
  // The cause of a stuck owner says whether this sweep releases it.
  if (plan.stuck.length > 0 && plan.patches.some(({ items, outcome }) => items && outcome === "waiting"))
    Object.assign(plan, { stuck: await findStuck({ ...plan, inventory: plan.planner.inventory }) });
  return batch;
}

/** Chooses among the due deletions. It only ever puts some off: each is judged again before its DELETE. */
export class Batch {
  readonly #plan: Plan;
  /** The due deletions that have had no turn, oldest first. */
  #queue: readonly PlanEntry[];
  readonly #places = new Map<string, Place>();
  readonly #predecessors = new Map<Cycle, Cycle[]>();
  /** The finalizers that come off if all that is due goes, each with its message. */
  readonly #releases: ReadonlyMap<PlannedPatch, string | undefined>;

  constructor(plan: Plan) {
    this.#plan = plan;
    this.#queue = plan.entries.filter(isPlanned).sort((a, b) => byAge(a.object, b.object));
    for (const [stage, cycles] of stagesOf(this.#queue).entries())
      for (const cycle of cycles)
        for (const { object } of cycle) this.#places.set(objectKey(object), { cycle, stage });
    const releases = plan.patches.filter(({ outcome, items }) => outcome === "planned" && items);
    this.#releases = new Map(releases.map((patch) => [patch, patch.message]));
  }

  /** Plans the next deletions, in the room that the `spent` ones leave, and returns them. */
  async fill(spent: readonly PlanEntry[]): Promise<PlanEntry[]> {
    const { entries, planner } = this.#plan;
    const { batch, maxCascade } = planner.inventory.job.policy;
    const room = new Room(batch, maxCascade);
    room.take(spent);
    const open = new Set(this.#queue);
    const taken = new Set<PlanEntry>();
    const passedOver = new Map<PlanEntry, string>();
    /** What a cycle goes after takes the cycle's turn, and keeps it even if the cycle then has no room. */
    const offer = async (cycle: Cycle): Promise<void> => {
      if (cycle.some((entry) => !open.delete(entry))) return;
      const earlier = await this.#predecessorsOf(cycle);
      for (const other of earlier) if (!room.isFull) await offer(other);
      const missing = earlier.flat().find((entry) => !taken.has(entry));
      const why =
        missing === undefined
          ? room.refusalOf(cycle)
          : `${LATER_BATCH}, since it goes after ${describe(missing.object)}`;
      if (why === undefined) room.take(cycle);
      for (const entry of cycle) {
        if (why === undefined) taken.add(entry);
        else passedOver.set(entry, why);
      }
    };
    for (const entry of this.#queue) {
      if (room.isFull) break;
      await offer(this.#placeOf(entry.object)?.cycle ?? [entry]);
    }
    for (const entry of this.#queue) {
      entry.isLeftOut = !taken.has(entry);
      const message = passedOver.get(entry) ?? fullBatch(batch);
      entry.result = entry.isLeftOut ? { outcome: "waiting", message } : { outcome: "planned" };
    }
    this.#queue = this.#queue.filter((entry) => !taken.has(entry));
    if (spent.length > 0) room.share(taken);
    recountCascades(entries, planner.inventory);
    this.#settleReleases();
    return [...taken];
  }

  #placeOf(object: ScannedObject): Place | undefined {
    return this.#places.get(objectKey(object));
  }

  /** The due deletions that take its keepers away, and those that it follows under `after`. */
  async #predecessorsOf(cycle: Cycle): Promise<Cycle[]> {
    const known = this.#predecessors.get(cycle);
    if (known !== undefined) return known;
    const places = new Set<Place | undefined>();
    for (const { object, suspect, goesAfter = [] } of cycle) {
      for (const other of goesAfter) places.add(this.#placeOf(other));
      const stage = this.#placeOf(object)?.stage ?? 0;
      await waitOf(object, suspect.groups, this.#plan.planner.verifier, (other) => {
        const place = this.#placeOf(other);
        if (place === undefined || place.stage >= stage) return false;
        places.add(place);
        return true;
      });
    }
    const cycles = new Set(
      [...places].flatMap((place) => (place && place.cycle !== cycle ? [place.cycle] : [])),
    );
    this.#predecessors.set(cycle, [...cycles]);
    return [...cycles];
  }

  /** An owner's finalizer stays on while one of its items is left out. */
  #settleReleases(): void {
    const leftOut = new Map(
      this.#plan.entries.filter(({ isLeftOut }) => isLeftOut).map((entry) => [entry.object.uid, entry]),
    );
    for (const [patch, message] of this.#releases) {
      const { items } = patch;
      const [left] = items?.holding.flatMap(({ uid }) => leftOut.get(uid) ?? []) ?? [];
      if (items === undefined || left === undefined) {
        Object.assign(patch, { outcome: "planned", message, keepsMeanwhile: false });
        continue;
      }
      patch.outcome = "waiting";
      patch.message = describeWait(`${describe(left.object)} waits for a later batch`, items, false);
      patch.keepsMeanwhile = items.offersKeep && items.kept.length > 0;
    }
  }
}

/** What is left of `--batch` and `--max-cascade`. It counts as `demandOf` does, one cycle at a time. */
class Room {
  readonly #batch: number;
  readonly #maxCascade: number;
  readonly #deleted = new Set<string>();
  readonly #along = new Set<string>();
  #deletes = 0;

  constructor(batch: number, maxCascade: number) {
    this.#batch = batch;
    this.#maxCascade = maxCascade;
  }

  get isFull(): boolean {
    return this.#deletes >= this.#batch;
  }

  refusalOf(cycle: Cycle): string | undefined {
    const own = new Set(cycle.map(({ object }) => object.uid));
    const along = new Set(
      cycle.flatMap(({ members }) => members.map(({ uid }) => uid)).filter((uid) => !own.has(uid)),
    );
    const together = `it is one of ${cycle.length} orphans that use one another, and so go together`;
    if (cycle.length > this.#batch) return `${together}. That takes --batch ${cycle.length}`;
    if (along.size > this.#maxCascade) return `${together}. That takes --max-cascade ${along.size}`;
    if (this.#deletes + cycle.length > this.#batch) return fullBatch(this.#batch);
    const added = [...along].filter((uid) => !this.#along.has(uid) && !this.#deleted.has(uid));
    return this.#along.size + added.length > this.#maxCascade
      ? `${LATER_BATCH}, since what goes with it would take this one past --max-cascade ${this.#maxCascade}`
      : undefined;
  }

  take(entries: readonly PlanEntry[]): void {
    this.#deletes += entries.length;
    for (const { object, members } of entries) {
      this.#deleted.add(object.uid);
      this.#along.delete(object.uid);
      for (const { uid } of members) if (!this.#deleted.has(uid)) this.#along.add(uid);
    }
  }

  /** Divides what is left of `--max-cascade` among these, for cascades that grow before their DELETE. */
  share(entries: ReadonlySet<PlanEntry>): void {
    const spare = Math.floor(Math.max(0, this.#maxCascade - this.#along.size) / entries.size);
    for (const entry of entries) entry.maxMembers = entry.members.length + spare;
  }
}

function fullBatch(batch: number): string {
  return `${LATER_BATCH}: --batch allows ${counted(batch, "deletion")} a run, oldest first`;
}

/** An item with no time comes last. */
function byAge(a: ScannedObject, b: ScannedObject): number {
  const timeOf = ({ createdAt }: ScannedObject): number =>
    Number.isNaN(createdAt) ? Number.MAX_SAFE_INTEGER : createdAt;
  return timeOf(a) - timeOf(b);
}
