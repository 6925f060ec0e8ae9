import { kindKey } from "./kind.ts";
import { qualifiedName } from "./object.ts";
import type { Reason } from "./reasons.ts";
import type { OwnerReport } from "./report.ts";
import { inSource, isItemKind } from "./source.ts";

/** Who an owner is said to be, and by which rule. */
export type OwnerId = Omit<OwnerReport, "state" | "evidence">;

/** How an owner was shown absent. Each is also the reason that a deletion gives. */
export type Proof = Extract<
  Reason,
  | "owner-absent"
  | "owner-replaced"
  | "owner-kind-removed"
  | "owner-misscoped"
  | "owner-released"
  | "owner-finalizing"
  | "unclaimed"
>;

export type Doubt = Extract<
  Reason,
  "owner-unreadable" | "owner-unresolvable" | "owner-elsewhere" | "rule-error"
>;

/** Only proof/prove.ts makes an absent one. */
export type Verdict =
  | { readonly state: "present"; readonly evidence: string }
  | { readonly state: "unknown"; readonly evidence: string; readonly doubt: Doubt; readonly why?: string }
  | {
      readonly state: "absent";
      readonly evidence: string;
      readonly proof: Proof;
      /** A weaker proof counts only if this very rule is enforced. */
      readonly needs?: string | undefined;
      /** A finalizing owner that is marked `kgc/keep`. */
      readonly kept?: boolean | undefined;
      /** Set where its source has no pin, so that it is reported and counts for nothing: what to add to the config. */
      readonly pinToAdd?: string | undefined;
    };

export interface Owner {
  /** The live objects that it may be, where it is unknown. */
  readonly rivals?: readonly unknown[];
  readonly id: OwnerId;
  readonly verdict: Verdict;
  /** The UID of the live object that the link was found to mean. */
  readonly liveUid?: string | undefined;
  /** A read failed that was not withheld. */
  readonly didFail?: boolean;
}

export function unknown(
  doubt: Doubt,
  evidence: string,
  why?: string,
): Extract<Verdict, { state: "unknown" }> {
  return { state: "unknown", doubt, evidence, ...(why === undefined ? {} : { why }) };
}

/** Equal for two links that name the same owner. */
export function ownerKey({ group, kind, namespace, name, selector, source }: OwnerId): string {
  // Grace marks hold a digest of this, so an owner in the swept cluster keeps its five parts.
  return JSON.stringify([
    group ?? "",
    kind,
    namespace ?? "",
    name,
    selector ?? "",
    ...(source ? [source] : []),
  ]);
}

/** Whether the verdict lets anything go. */
export function isGone(verdict: Verdict): boolean {
  return verdict.state === "absent" && verdict.pinToAdd === undefined;
}

/** Why a source has not said whether this owner lives, if so. */
export function silenceOf({ id, verdict }: Owner): string | undefined {
  if (id.source === undefined || verdict.state === "present" || isGone(verdict)) return undefined;
  return verdict.state === "unknown"
    ? (verdict.why ?? verdict.evidence)
    : `the source ${id.source} has no pin`;
}

/** Two links that name nobody, as claims do, don't name the same owner. */
export function isNameless({ name, selector }: OwnerId): boolean {
  return name === "" && selector === undefined;
}

export function describeOwner(id: OwnerId): string {
  const kind = id.source && isItemKind(id) ? "item" : kindKey({ group: id.group ?? "", kind: id.kind });
  if (id.name !== "") return `${kind} ${qualifiedName(id)}${inSource(id.source)}`;
  const labelled = id.selector === undefined ? "" : ` labelled ${id.selector}`;
  return `${kind}${labelled}${id.namespace === undefined ? "" : ` in ${id.namespace}`}${inSource(id.source)}`;
}

export function reportOwner({ id, verdict }: Owner): OwnerReport {
  return { ...id, state: verdict.state, evidence: verdict.evidence };
}
