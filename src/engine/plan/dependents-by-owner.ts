import { kindKey } from "../../model/kind.ts";
import type { ScannedObject } from "../../model/scanned.ts";
import { ownerKey, type Owner, type OwnerId } from "../../model/owner.ts";
import { stemOf } from "../../rules/full-label.ts";

const ANY_KIND = "";

interface Placed {
  readonly object: ScannedObject;
  readonly owner: OwnerId;
  /** The scan saw its owner alive. */
  readonly isOwned: boolean;
}

/** Kind, namespace, name and selector. Null where a link doesn't say, so that any value may be meant. */
type Traits = readonly (string | null)[];

/** A rule's dependents by their owners, which another rule may name in another way. */
export class DependentsByOwner {
  /** Those whose link could not be worked out. */
  readonly unplaced: ScannedObject[] = [];
  readonly #placed: Placed[] = [];
  /** One for each way of naming an owner that was asked about. */
  readonly #indexes = new Map<string, Map<string, Placed[]>>();

  add(object: ScannedObject, owner: OwnerId, isOwned: boolean): void {
    this.#placed.push({ object, owner, isOwned });
  }

  /** A kind that is not served may be another one misspelt, and nothing tells its scope. */
  addOfUnservedKind(object: ScannedObject, owner: OwnerId): void {
    this.add(object, { ...owner, kind: ANY_KIND, namespace: undefined }, false);
  }

  /** The first that passes, of those that are or may be this owner's. */
  find({ id, liveUid }: Owner, passes: (object: ScannedObject) => boolean): ScannedObject | undefined {
    const index = this.#indexFor(id);
    const own = ownerKey(id);
    const patterns = traitsOf(id, id).reduce<Traits[]>(
      (starts, trait) =>
        starts.flatMap((start) => [...new Set([trait, null])].map((next) => [...start, next])),
      [[]],
    );
    // An owner that is alive is not one that is gone, however alike their names.
    const keys = patterns.flatMap((traits) => [
      keyOf(traits, false),
      ...(liveUid === undefined ? [] : [keyOf(traits, true)]),
    ]);
    for (const key of [own, ...keys]) {
      const sibling = index.get(key)?.find(({ object }) => passes(object));
      if (sibling !== undefined) return sibling.object;
    }
    return undefined;
  }

  #indexFor(asker: OwnerId): Map<string, Placed[]> {
    const way = JSON.stringify([asker.namespace === undefined, asker.name === "", labelKeysOf(asker)]);
    let index = this.#indexes.get(way);
    if (index !== undefined) return index;
    this.#indexes.set(way, (index = new Map<string, Placed[]>()));
    for (const placed of this.#placed) {
      const { owner, isOwned } = placed;
      for (const key of [ownerKey(owner), keyOf(traitsOf(owner, asker), isOwned)]) {
        const bucket = index.get(key) ?? [];
        index.set(key, bucket);
        bucket.push(placed);
      }
    }
    return index;
  }
}

/** Only what both links say can tell two owners apart. */
function traitsOf(id: OwnerId, asker: OwnerId): Traits {
  return [
    id.kind === ANY_KIND ? null : kindKey({ group: id.group ?? "", kind: id.kind }),
    asker.namespace === undefined ? null : (id.namespace ?? null),
    asker.name === "" || id.name === "" ? null : stemOf(id.name),
    labelKeysOf(asker) === labelKeysOf(id) ? (id.selector ?? null) : null,
  ];
}

function labelKeysOf({ selector = "" }: OwnerId): string {
  return selector.replace(/=[^,]*/g, "");
}

function keyOf(traits: Traits, isOwned: boolean): string {
  return JSON.stringify([traits, isOwned]);
}
