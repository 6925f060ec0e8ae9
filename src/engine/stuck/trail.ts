import { kindKey } from "../../model/kind.ts";
import { describe, objectKey, type ScannedObject } from "../../model/scanned.ts";
import { compareText, counted } from "../../model/text.ts";
import type { Blockers, Cause, Wait } from "./wait.ts";
import { RELAYING_FINALIZERS, type Waits } from "./waits.ts";

/** These bound one message and the work for it, whatever the size of a Namespace or the length of a chain. */
const MAX_CAUSES = 3;
const MAX_STEPS = 8;
const MAX_BLOCKERS = 12;
const MAX_VISITS = 50;

/** One way down from a stuck object. */
interface Trail {
  readonly text: string;
  /** Trails with the same end say nothing new. */
  readonly end: string;
  readonly advice?: string | undefined;
}

/** Blockers, cut down to those worth following. */
interface Sample extends Blockers {
  readonly total: number;
}

/** The objects that one message has come through. */
interface Walk {
  readonly path: readonly string[];
  readonly visited: Set<string>;
}

/** Follows waits from object to object, down to their causes. */
export class Trails {
  readonly #waits: Waits;
  readonly #deleted: ReadonlySet<string>;
  readonly #known = new Map<string, readonly (Cause | Sample)[]>();

  /** `deleted` has the keys of the objects that this run removed. */
  constructor(waits: Waits, deleted: ReadonlySet<string>) {
    this.#waits = waits;
    this.#deleted = deleted;
  }

  /** Undefined if this run removed all that it waited for. */
  async messageFor(object: ScannedObject): Promise<string | undefined> {
    const trails = distinct(await this.#from(object, { path: [], visited: new Set() }));
    if (trails.length === 0) return undefined;
    const shown = trails.slice(0, MAX_CAUSES);
    const causes = [...shown.map(({ text }) => text), ...(trails.length > shown.length ? ["more"] : [])];
    const advice = new Set(shown.flatMap((trail) => trail.advice ?? []));
    return [`it waits for ${causes.join("; and for ")}`, ...advice].join(". ");
  }

  async #from(object: ScannedObject, { path, visited }: Walk): Promise<Trail[]> {
    const key = objectKey(object);
    visited.add(key);
    const waits = this.#known.get(key) ?? (await this.#waits.of(object)).flatMap((wait) => this.#left(wait));
    this.#known.set(key, waits);
    const trails: Trail[] = [];
    for (const wait of waits) {
      if ("cause" in wait) trails.push({ text: wait.cause, end: wait.cause, advice: wait.advice });
      else trails.push(...(await this.#through(wait, { path: [...path, key], visited })));
    }
    return trails;
  }

  async #through(sample: Sample, walk: Walk): Promise<Trail[]> {
    const { objects, role, finalizer, total } = sample;
    const notes = [finalizer ?? [], total > 1 ? `one of ${counted(total, "object")}` : []].flat();
    const trails: Trail[] = [];
    for (const object of objects) {
      // The count is said once.
      const said = trails.length === 0 ? notes : [];
      const name = [role ?? [], describe(object), said.length > 0 ? `(${said.join(", ")})` : []]
        .flat()
        .join(" ");
      const below = distinct(await this.#below(object, sample, walk));
      trails.push(...below.map((trail) => ({ ...trail, text: `${name}, which ${trail.text}` })));
    }
    if (trails.length > 0 || total === objects.length) return trails;
    return [{ text: `as many as ${counted(total - objects.length, "object")}`, end: "unvisited" }];
  }

  /** Each text follows "which". */
  async #below(object: ScannedObject, { adviceIfLive }: Blockers, walk: Walk): Promise<Trail[]> {
    const key = objectKey(object);
    if (!object.terminating)
      return [{ text: "is not being deleted", end: adviceIfLive, advice: adviceIfLive }];
    if (walk.path.includes(key)) {
      const advice = "No object in a cycle can go first, so one of them has to let go of the next";
      return [{ text: "closes a cycle", end: "cycle", advice }];
    }
    if (walk.visited.has(key)) return [];
    if (walk.path.length >= MAX_STEPS || walk.visited.size >= MAX_VISITS)
      return [{ text: "waits in turn", end: "unvisited", advice: `"kgc explain" follows it from there` }];
    const trails = await this.#from(object, walk);
    return trails.map((trail) => ({ ...trail, text: `waits for ${trail.text}` }));
  }

  #left(wait: Wait): Cause | Sample | [] {
    const stays = (object: ScannedObject): boolean => !this.#deleted.has(objectKey(object));
    if ("cause" in wait) return wait.culprit === undefined || stays(wait.culprit) ? wait : [];
    const objects = wait.objects.filter(stays);
    return { ...wait, objects: mostTelling(objects), total: objects.length };
  }
}

function distinct(trails: readonly Trail[]): Trail[] {
  const byEnd = new Map<string, Trail>();
  for (const trail of trails) if (!byEnd.has(trail.end)) byEnd.set(trail.end, trail);
  return [...byEnd.values()];
}

/** One of each sort comes first, so that a thousand alike don't hide the one with another cause. */
function mostTelling(objects: readonly ScannedObject[]): ScannedObject[] {
  const seen = new Map<string, number>();
  return objects
    .map((object) => ({ object, name: describe(object) }))
    .sort((a, b) => distanceOf(a.object) - distanceOf(b.object) || compareText(a.name, b.name))
    .map(({ object }) => {
      const sort = [kindKey(object.kind), object.terminating, ...object.finalizers].join(" ");
      const turn = seen.get(sort) ?? 0;
      seen.set(sort, turn + 1);
      return { object, turn };
    })
    .sort((a, b) => a.turn - b.turn)
    .slice(0, MAX_BLOCKERS)
    .map(({ object }) => object);
}

/** How far an object is from a cause. The nearest gives the shortest message. */
function distanceOf({ terminating, finalizers }: ScannedObject): number {
  if (!terminating) return 2;
  return finalizers.some((finalizer) => RELAYING_FINALIZERS.includes(finalizer)) ? 1 : 0;
}
