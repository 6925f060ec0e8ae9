/** The closed list of a finding's `reason` codes, each with the heading that reports give it. */
export const REASONS = {
  // decision: delete
  "owner-absent": "the owner is gone",
  "owner-replaced": "the owner's name now belongs to another object",
  "owner-kind-removed": "the owner's kind was removed from the cluster",
  "owner-misscoped": "the namespaced owner of a cluster-scoped object is gone",
  "owner-released": "the owner has let go of it",
  "owner-finalizing": "the owner is being deleted and waits for it",
  unclaimed: "nothing claims it",
  // decision: report
  "not-enforced": "the rule is not enforced",
  advisory: "the evidence is too weak to delete on",
  // decision: protected
  "owned-elsewhere": "another rule finds a live owner",
  kept: "marked kgc/keep",
  "keep-if": "the rule's keepIf holds",
  terminating: "already terminating",
  "orphan-finalizer": "holds the orphan finalizer",
  "foreground-finalizer": "holds the foregroundDeletion finalizer",
  "protected-kind": "a protected kind",
  "protected-namespace": "in a protected namespace",
  "too-young": "too young",
  "shared-uid": "shares its UID with another object",
  "no-owner-present": "the rule finds no settled owner",
  "cascade-protected": "something protected would go with it",
  "cascade-unreadable": "what would go with it can't be checked",
  "in-use": "in use",
  grace: "in its grace period",
  // decision: unknown
  "owner-unreadable": "the owner could not be read",
  "owner-unresolvable": "the reference to the owner can't be resolved",
  "owner-elsewhere": "the reference is wrong, and its UID is alive",
  "rule-error": "a rule could not be judged",
} as const;

export type Reason = keyof typeof REASONS;
