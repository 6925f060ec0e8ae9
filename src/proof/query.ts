import type { GroupKind, Kind } from "../model/kind.ts";
import type { Labels } from "../model/object.ts";
import type { Doubt, Proof } from "../model/owner.ts";
import type { Identity } from "../model/scanned.ts";
import { isKind } from "../model/well-known.ts";
import { meansItem } from "./items.ts";
import type { Named } from "./name-index.ts";
import { mayBeSame, means, type Name } from "./names.ts";

/** The set of objects that a link may mean. References, rules' owners, claims and lookups all become one. */
export interface OwnerQuery extends Named {
  readonly dependent: Identity;
  readonly kind: OwnerKind;
  readonly uid?: string | undefined;
  /** An ownerReference, which Kubernetes' own collector follows too unless its version is retired. */
  readonly isReference?: boolean;
  /** The dependent is outside the cluster, where no backup reaches. */
  readonly isOfItem?: boolean;
  /** A label selector, which the server applies. */
  readonly selector?: string | undefined;
  /** The same as a map, where the rule gives one. A command's items are matched by it. */
  readonly labels?: Labels | undefined;
  /** In place of `selector`, for labels that the server can't select by. */
  readonly isSelected?: ((object: Candidate) => boolean) | undefined;
  /** Set where the owner is whatever claims the dependent. It gives one object's claims. */
  readonly claimsOf?: ((claimant: Candidate) => readonly Claim[]) | undefined;
  /** What the rule reads of an owner that it finds. */
  readonly fields?: Fields | undefined;
  /** Left out, an owner that exists holds its dependent. */
  readonly stanceOf?: ((owner: Candidate) => Stance) | undefined;
  readonly doubt?: LinkDoubt | undefined;
  /** The rule that each proof rests on, where there is one. */
  readonly bases: Readonly<Partial<Record<Proof, Basis>>>;
}

export type OwnerKind =
  | {
      readonly is: "served";
      readonly kind: Kind;
      readonly version?: string | undefined;
      /** Kubernetes' collector doesn't follow the link, so a wrong namespace in it would have gone unnoticed. */
      readonly isRetired?: boolean;
    }
  /** Discovery lacked it. `namesakes` are the kinds of that name in other groups. */
  | {
      readonly is: "removed";
      readonly kind: GroupKind;
      readonly namesakes: readonly Kind[];
      /** Another of the rule's clusters serves it, so this one need never have. */
      readonly isServedElsewhere?: boolean;
    }
  | { readonly is: "unknown" };

/** Why the link itself is not believed. Its owner can still be present, but never absent. */
export interface LinkDoubt {
  readonly reason: Doubt;
  readonly why: string;
  /** The link can't be asked as it is written. */
  readonly isUnaskable?: boolean;
}

export interface Basis {
  readonly rule: string;
  readonly isOn: boolean;
  readonly mustBeEnforced: boolean;
}

export type Stance =
  | { readonly is: "holding" }
  | { readonly is: "owner-released" | "owner-finalizing"; readonly evidence: string }
  | { readonly is: "unclear"; readonly why: string };

/** The parts of an object that a rule reads. */
export interface Fields {
  readonly needsFullObject: boolean;
  reads(...path: readonly string[]): boolean;
  project(value: unknown): unknown;
}

export interface Claim extends Named {
  /** Set for a claim that could not be read. Its names are then all that it may have claimed. */
  readonly doubt?: string | undefined;
}

/** An object that a read found. */
export interface Candidate {
  readonly kind: Kind;
  readonly namespace: string | undefined;
  readonly name: string;
  /** Some aggregated APIs give none. */
  readonly uid: string | undefined;
  readonly createdAt: number;
  readonly terminating: boolean;
  readonly finalizers: readonly string[];
  readonly kept: boolean;
  /** Set for an item of a command. */
  readonly labels?: Labels | undefined;
  /** Its `fields`. */
  readonly body?: unknown;
  /** A claimant is one candidate for each of its claims. */
  readonly claim?: Claim;
}

/** Why an object may be the owner. */
export type Maybe = "uid-elsewhere" | "no-uid" | "lookalike" | "respelt" | "moved" | "unclear-claim";

/** The one answer to "may this link mean that object?". */
export function matches(query: OwnerQuery, object: Candidate): "yes" | Maybe | "no" {
  if (query.claimsOf !== undefined) return matchesClaim(object.claim, query.dependent);
  if (object.labels !== undefined) {
    const meant = meansItem(query, { name: object.name, labels: object.labels });
    return meant === "maybe" ? "respelt" : meant;
  }
  const { kind, uid } = query;
  const fit = fitOf(query, object);
  const isOfKind = kind.is === "served" && isKind(kind.kind, object.kind);
  if (uid !== undefined && uid === object.uid) return isOfKind && fit === "yes" ? "yes" : "uid-elsewhere";
  if (kind.is !== "served") return fit === "no" ? "no" : "moved";
  if (!isOfKind || query.isSelected?.(object) === false) return "no";
  if (fit === "maybe") return "lookalike";
  if (uid === undefined) return fit;
  // With no namespace to go by, the UID is all that tells the owner from the rest of its kind.
  const isByUidAlone = query.namespace.is === "any" && object.namespace !== undefined;
  return object.uid === undefined && (fit === "yes" || isByUidAlone) ? "no-uid" : "no";
}

/** Whether two links may mean one owner. Only what both of them say can tell two owners apart. */
export function mayOverlap(a: OwnerQuery, b: OwnerQuery): boolean {
  if (!mayBeSame(a.name, b.name)) return false;
  if (a.kind.is !== "served" || b.kind.is !== "served") return true;
  if (!isKind(a.kind.kind, b.kind.kind) || !mayBeSame(a.namespace, b.namespace)) return false;
  return a.selector === b.selector || labelKeysOf(a) !== labelKeysOf(b);
}

/** The served kinds that the owner may be of. */
export function kindsMeant({ kind }: Pick<OwnerQuery, "kind">): readonly Kind[] {
  return kind.is === "served" ? [kind.kind] : kind.is === "removed" ? kind.namesakes : [];
}

export function labelKeysOf({ selector = "" }: OwnerQuery): string {
  return selector.replace(/=[^,]*/g, "");
}

function matchesClaim(claim: Claim | undefined, dependent: Identity): "yes" | Maybe | "no" {
  const fit = claim === undefined ? "no" : fitOf(claim, dependent);
  if (fit === "no") return "no";
  if (claim?.doubt !== undefined) return "unclear-claim";
  return fit === "yes" ? "yes" : "lookalike";
}

function fitOf(
  { namespace, name }: { readonly namespace: Name; readonly name: Name },
  object: Pick<Identity, "namespace" | "name">,
): "yes" | "maybe" | "no" {
  const inReach = object.namespace === undefined ? "yes" : means(namespace, object.namespace);
  const named = inReach === "no" ? "no" : means(name, object.name);
  return named === "yes" ? inReach : named;
}
