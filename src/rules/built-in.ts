import type { Action } from "./rule.ts";

export const OWNER_REFS = "owner-refs";
export const REPLACED_OWNERS = "replaced-owners";
export const REMOVED_KINDS = "removed-kinds";
export const MISSCOPED_OWNERS = "misscoped-owners";

export interface BuiltInRule {
  readonly id: string;
  readonly action: Action;
  readonly description: string;
}

/** One rule for each way in which an ownerReference can be shown to dangle. */
export const BUILT_IN_RULES: readonly BuiltInRule[] = [
  { id: OWNER_REFS, action: "delete", description: "Objects whose ownerReferences are all absent" },
  {
    id: REPLACED_OWNERS,
    action: "report",
    description: "Objects whose owner's name now has another UID, as all owners do after a restore",
  },
  { id: REMOVED_KINDS, action: "report", description: "Objects whose owner's kind is gone from the cluster" },
  {
    id: MISSCOPED_OWNERS,
    action: "report",
    description: "Cluster-scoped objects whose namespaced owner is gone",
  },
];
