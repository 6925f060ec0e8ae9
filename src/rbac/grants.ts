import { kindKey, type Kind } from "../model/kind.ts";

export const VERBS = ["get", "list", "create", "patch", "delete"] as const;
export type Verb = (typeof VERBS)[number];

/** Where a right holds: a namespace, or everywhere. */
export const CLUSTER = "";

/** The verbs needed on each kind in each place. */
export class Grants {
  readonly #excluded: ReadonlySet<string>;
  readonly #places = new Map<string, Map<Kind, Set<Verb>>>();

  constructor(excluded: ReadonlySet<string>) {
    this.#excluded = excluded;
  }

  add(verbs: readonly Verb[], kinds: readonly Kind[], places: readonly string[]): void {
    this.addDespiteExclusion(
      verbs,
      kinds.filter((each) => !this.#excluded.has(kindKey(each))),
      places,
    );
  }

  addDespiteExclusion(verbs: readonly Verb[], kinds: readonly Kind[], places: readonly string[]): void {
    for (const kind of kinds) {
      for (const place of places) {
        const granted = this.#places.get(place) ?? new Map<Kind, Set<Verb>>();
        this.#places.set(place, granted.set(kind, new Set([...(granted.get(kind) ?? []), ...verbs])));
      }
    }
  }

  /** The cluster first. A namespace doesn't repeat what is granted everywhere. */
  byPlace(): [place: string, verbs: Map<Kind, Verb[]>][] {
    const everywhere = this.#places.get(CLUSTER);
    return [...this.#places.keys()].sort().flatMap((place) => {
      const needed = [...(this.#places.get(place) ?? [])]
        .map(([kind, verbs]): [Kind, Verb[]] => [
          kind,
          VERBS.filter((verb) => verbs.has(verb) && (place === CLUSTER || !everywhere?.get(kind)?.has(verb))),
        ])
        .filter(([, verbs]) => verbs.length > 0);
      return needed.length === 0 ? [] : [[place, new Map(needed)]];
    });
  }
}
