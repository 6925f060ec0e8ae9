import type { Owner } from "../../model/owner.ts";
import type { Candidate } from "../../proof/query.ts";
import type { Inventory } from "../scan/inventory.ts";

/** An owner, with the live objects that its link names. */
export interface FoundOwner extends Owner {
  readonly live: readonly Candidate[];
  /** Why the link may mean another object than those. */
  readonly ambiguity?: string | undefined;
  readonly rivals?: readonly Candidate[];
  readonly replacement?: Candidate | undefined;
}

/** A dump knows the scope of a built-in kind of which it holds nothing. */
export function isClusterScoped({ group = "", kind }: Owner["id"], { job }: Inventory): boolean {
  return job.source.reader.isNamespaced?.({ group, kind }) === false;
}
