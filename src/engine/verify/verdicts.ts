import { kindKey, type GroupKind } from "../../model/kind.ts";
import { describe, type ScannedObject } from "../../model/scanned.ts";
import { unknown, type Verdict } from "../../model/owner.ts";
import type { GetResult, ReadFailure } from "../../ports/reader.ts";
import type { Inventory } from "../scan/inventory.ts";

export function unreadable({ evidence, why }: ReadFailure): Verdict {
  return unknown("owner-unreadable", evidence, why);
}

export function replaced({ object, evidence }: Extract<GetResult, { status: "found" }>): Verdict {
  const { uid } = object.metadata;
  if (!uid) return unknown("owner-unreadable", `${evidence}, with no UID`);
  return { state: "absent", proof: "owner-replaced", evidence: `${evidence}, with the UID ${uid}` };
}

/** A link whose UID is alive under another name, kind or namespace is wrong, not dangling. */
export function aliveElsewhere(uid: string, inventory: Inventory): Verdict | undefined {
  const bearer = inventory.graph.get(uid);
  if (bearer === undefined) return undefined;
  return unknown(
    "owner-elsewhere",
    listedEvidence(bearer, inventory),
    `its UID is that of ${describe(bearer)}`,
  );
}

/** A link to an unserved kind may only have the wrong group, and then its UID is alive in a kind of that name. */
export function unlistedNamesake(home: GroupKind, { catalog, coverage }: Inventory): Verdict | undefined {
  const namesake = catalog.candidates(home.kind).find((kind) => coverage.failureOf(kind));
  const unseen = namesake === undefined ? catalog.rivalOutage(home.group)?.group : kindKey(namesake);
  if (unseen === undefined) return undefined;
  const why = `${kindKey(home)} is not served, and without a cluster-wide listing of ${unseen} the UID may be alive there`;
  return unknown("owner-unreadable", why);
}

export function listedEvidence(
  { kind, namespace }: Pick<ScannedObject, "kind" | "namespace">,
  { coverage }: Inventory,
): string {
  const listing = coverage.resultFor(kind, namespace);
  return listing?.status === "complete" ? `listed by ${listing.evidence}` : "seen in the scan";
}

/** An absence that rests on a built-in rule. Disabling that rule leaves the owner unknown. */
export function underRule(
  verdict: Verdict,
  rule: string,
  { job }: Inventory,
  mustBeEnforced: boolean,
): Verdict {
  if (verdict.state !== "absent") return verdict;
  if (job.rules.get(rule)?.state === "on") return mustBeEnforced ? { ...verdict, needs: rule } : verdict;
  return unknown(
    "owner-unresolvable",
    verdict.evidence,
    `only the rule ${rule} can judge it, and that is disabled`,
  );
}
