import type { Kind } from "../model/kind.ts";
import { isKept } from "../model/marks.ts";
import type { KubeObject } from "../model/object.ts";
import { isItemKind } from "../model/source.ts";
import { aliasesOf, asLabel, bareOf } from "../proof/items.ts";
import { append, NameIndex, type Named } from "../proof/name-index.ts";
import { exactly } from "../proof/names.ts";
import { kindsMeant, type Candidate, type Fields, type OwnerQuery } from "../proof/query.ts";
import { bodyOf } from "../rules/input.ts";

type Entry = Named & { readonly candidate: Candidate };

export function candidateOf(kind: Kind, object: KubeObject, fields: Fields | undefined): Candidate {
  const { metadata } = object;
  return {
    kind,
    namespace: (kind.namespaced && metadata.namespace) || undefined,
    name: metadata.name,
    uid: metadata.uid || undefined,
    createdAt: Date.parse(metadata.creationTimestamp ?? ""),
    terminating: metadata.deletionTimestamp != null,
    finalizers: metadata.finalizers ?? [],
    kept: isKept(metadata),
    ...(isItemKind(kind) && { labels: metadata.labels ?? {} }),
    body: fields && bodyOf(fields, kind, object),
  };
}

/** The objects of one listing, indexed on first use, so that many queries can share it. */
export class Candidates {
  readonly #all: readonly Candidate[];
  #byUid: Map<string | undefined, Candidate[]> | undefined;
  readonly #byName = new Map<OwnerQuery["claimsOf"], NameIndex<Entry>>();

  constructor(all: readonly Candidate[]) {
    this.#all = all;
  }

  /** A superset of those that the query may mean. */
  near(query: OwnerQuery): readonly Candidate[] {
    const { claimsOf, dependent, name, uid } = query;
    // A GET finds one object at most, which is not worth an index.
    if (claimsOf === undefined && (name.is === "any" || this.#all.length <= 1)) return this.#all;
    const sought = claimsOf === undefined ? query : placeOf(dependent);
    const isItem = kindsMeant(query).some(isItemKind);
    const texts = isItem && name.is !== "any" ? [name.text.normalize(), bareOf(name.text)] : [];
    const aliases = texts.map((text) => ({ ...sought, name: asLabel(text) }));
    const named = [sought, ...aliases]
      .flatMap((each) => this.#indexFor(claimsOf).near(each))
      .map(({ candidate }) => candidate);
    return uid === undefined
      ? named
      : [...new Set([...this.bearing(uid), ...named, ...this.bearing(undefined)])];
  }

  bearing(uid: string | undefined): readonly Candidate[] {
    if (this.#byUid === undefined) {
      this.#byUid = new Map();
      for (const candidate of this.#all) append(this.#byUid, candidate.uid, candidate);
    }
    return this.#byUid.get(uid) ?? [];
  }

  #indexFor(claimsOf: OwnerQuery["claimsOf"]): NameIndex<Entry> {
    const entriesOf = (candidate: Candidate): Entry[] =>
      claimsOf === undefined
        ? namesOf(candidate).map((name) => ({
            ...placeOf({ namespace: candidate.namespace, name }),
            candidate,
          }))
        : claimsOf(candidate).map((claim) => ({ ...claim, candidate: { ...candidate, claim } }));
    const index = this.#byName.get(claimsOf) ?? new NameIndex(this.#all.flatMap(entriesOf));
    this.#byName.set(claimsOf, index);
    return index;
  }
}

function namesOf({ name, labels }: Candidate): string[] {
  return labels === undefined ? [name] : [...new Set([name, ...aliasesOf({ name, labels })])];
}

export function placeOf({ namespace, name }: Pick<Candidate, "namespace" | "name">): Named {
  return { namespace: exactly(namespace), name: exactly(name) };
}
