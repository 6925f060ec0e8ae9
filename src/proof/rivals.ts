import { unknown, type Verdict } from "../model/owner.ts";
import { describe } from "../model/scanned.ts";
import type { Candidate, Maybe, OwnerQuery } from "./query.ts";

/** The verdict, in words, on an owner that may be this other object. */
export function doubtBy(
  maybe: Maybe,
  object: Candidate,
  query: OwnerQuery,
  evidence: string,
): Extract<Verdict, { state: "unknown" }> {
  const other = describe(object);
  switch (maybe) {
    case "uid-elsewhere":
      return unknown("owner-elsewhere", evidence, `its UID is that of ${other}`);
    case "no-uid":
      return unknown("owner-unreadable", `${evidence}, with no UID`, `${other} has no UID to compare`);
    case "moved":
      return unknown(
        "owner-unresolvable",
        evidence,
        `its kind is gone, but it may have moved and be ${other}`,
      );
    case "unclear-claim":
      return unknown("rule-error", evidence, `${other}: ${object.claim?.doubt ?? ""}`);
    case "respelt":
      return unknown("owner-unresolvable", evidence, `it may be ${other}, in another spelling or cut short`);
    case "lookalike":
      return query.claimsOf === undefined
        ? unknown(
            "owner-unresolvable",
            evidence,
            `the name comes from a label, which may be ${other} changed or cut short to fit`,
          )
        : unknown(
            "rule-error",
            evidence,
            `a claim of ${other} may be this name, changed or cut short to fit a label`,
          );
  }
}
