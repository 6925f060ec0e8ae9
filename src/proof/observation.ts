import { kindKey, type GroupKind, type Kind } from "../model/kind.ts";
import { inSource } from "../model/source.ts";
import type { Candidate, Fields, OwnerQuery } from "./query.ts";

/** One thing to read, as data. */
export type Read = GetRead | ListRead | EveryKindRead | RegistryRead | DefinitionRead;

interface Need {
  /** `new`: made after this deletion's slow work. `recent`: shared for a few seconds. `scan`: as old as the scan. */
  readonly freshness: "new" | "recent" | "scan";
  /** What may befall the read without holding the deletion. `failure` includes `withheld`, and holds only beside a 404. */
  readonly tolerates?: "withheld" | "failure" | undefined;
}

export interface GetRead extends Need {
  readonly verb: "get";
  readonly kind: Kind;
  readonly namespace: string | undefined;
  readonly name: string;
  readonly version?: string | undefined;
  readonly fields?: Fields | undefined;
}

export interface ListRead extends Need {
  readonly verb: "list";
  readonly kind: Kind;
  /** Undefined for the whole cluster. */
  readonly namespace: string | undefined;
  readonly name?: string | undefined;
  readonly selector?: string | undefined;
  readonly fields?: Fields | undefined;
}

/** Every kind that can be listed in the scan's reach, those that can't be deleted too. It is searched by UID. */
export interface EveryKindRead extends Need {
  readonly verb: "list-every-kind";
  /** The kind that the link names, which is listed in every namespace even by a narrow scan. */
  readonly named?: Kind | undefined;
}

/** Discovery, the CRDs and the APIServices. It is complete only if none of them offers the kind. */
export interface RegistryRead extends Need {
  readonly verb: "check-registry";
  readonly kind: GroupKind;
  readonly namesakes: readonly Kind[];
  /** Discovery alone will do. */
  readonly isServedElsewhere?: boolean | undefined;
}

/** The CRD behind a kind. It is complete unless that is being deleted, which deletes every object of the kind. */
export interface DefinitionRead extends Need {
  readonly verb: "check-definition";
  readonly kind: Kind;
}

/** What came of a read. A read with no observation was never made, which is not the same as empty. */
export interface Observation {
  /** The `keyOf` the read that it answers. */
  readonly key: string;
  /** `withheld`: the operator keeps it from kgc, by RBAC or `--exclude-kinds`. `superseded`: discovery has changed. */
  readonly status: "complete" | "withheld" | "failed" | "superseded";
  /** The request and its answer. */
  readonly evidence: string;
  /** The cause alone, unless it is complete. */
  readonly why?: string | undefined;
  /** False for a dump. */
  readonly isLive: boolean;
  /** Set for a source that has no pin: what to add to the config. */
  readonly pinToAdd?: string | undefined;
  /** By the monotonic clock. Minus infinity for what the scan saw. */
  readonly startedAt: number;
  readonly endedAt: number;
  /** A `new` listing that other deletions may use too. */
  readonly isShared?: boolean | undefined;
  /** What it found, less only objects that `matches` would refuse. */
  readonly candidatesFor: (query: OwnerQuery) => readonly Candidate[];
}

/** Equal for two reads of one region, at one freshness. */
export function keyOf(read: Read): string {
  const { verb, freshness } = read;
  if (verb === "list-every-kind") return read.named ? `${verb} ${kindKey(read.named)}` : verb;
  const kind = kindKey(read.kind) + inSource(read.kind.source);
  if (verb === "check-registry" && read.isServedElsewhere === true) return `check-discovery ${kind}`;
  if (verb === "check-registry" || verb === "check-definition") return `${verb} ${kind}`;
  const narrowing = verb === "get" ? read.version : read.selector;
  return JSON.stringify([verb, freshness, kind, read.namespace, read.name, narrowing]);
}
