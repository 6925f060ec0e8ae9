import type { Proof } from "../model/owner.ts";
import type { Finding, OwnerReport } from "../model/report.ts";
import { groupBy } from "./grouping.ts";
import { eitherOf, figure, isBeside, kindName, ownerName, placeText, type Source, terse } from "./wording.ts";

// An owner's evidence in words. The raw request is for `explain` and JSON.

const MOST_PHRASES = 2;
const HELM_RECORD = /^owner=helm,(status=deployed,)?name=([^,]+)$/;
const REQUEST = /^GET \S+: /;
/** An answer that is no failure, and so not the cause of a doubt. */
const ANSWERED = /^(200 OK|404 NotFound$|seen in the scan|listed by |the adapter's reply)|the dump(: \d.*)?$/;

/** A held finding's `reason` is its guard, so only the evidence says how an owner was shown absent. */
const PROOFS: readonly [RegExp, Proof][] = [
  [/, none claims it$/, "unclaimed"],
  [/, none with that UID$/, "owner-misscoped"],
  [/, with the UID \S*$/, "owner-replaced"],
  [/, (and releasedIf is true|which is used in its place)$/, "owner-released"],
  [/, terminating and held by \S+$/, "owner-finalizing"],
  [/^discovery lacks /, "owner-kind-removed"],
];

export function proofOf({ evidence }: OwnerReport): Proof {
  return PROOFS.find(([pattern]) => pattern.test(evidence))?.[1] ?? "owner-absent";
}

/** Such as `Deployment cart was not found`. Candidates that differ only in kind, or only in name, are one phrase. */
export function evidenceText({ owners, object }: Finding, source: Source): string {
  const keyOf = (owner: OwnerReport): string =>
    JSON.stringify([owner.name && owner.kind, placeText(owner), owner.selector, owner.state, proofOf(owner)]);
  const phrases = [...groupBy(owners, keyOf).values()].map((alike) =>
    phraseOf(alike, isBeside(alike[0], object) ? "" : placeText(alike[0]), source),
  );
  const others = phrases.length - MOST_PHRASES;
  return (others > 1 ? [...phrases.slice(0, MOST_PHRASES), `and ${figure(others)} more`] : phrases).join(
    "; ",
  );
}

function phraseOf(alike: readonly [OwnerReport, ...OwnerReport[]], where: string, source: Source): string {
  const [owner] = alike;
  const names = [...new Set(alike.map(({ name }) => name))];
  const kinds = eitherOf([...new Set(alike.map(kindName))], "other kinds");
  const named = `${kinds} ${eitherOf(names, "other names")}${where}`;
  const matching = owner.selector === undefined ? "" : ` matching ${owner.selector}`;
  const who = owner.name === "" ? `a ${kinds}${where}${matching}` : named;
  if (owner.state !== "absent") return `${who} is ${owner.state}`;

  const dump = source === "dump" ? " in the dump" : "";
  switch (proofOf(owner)) {
    case "unclaimed":
      return `no ${kinds}${where}${dump} claims it`;
    case "owner-kind-removed":
      return `the kind ${kinds} is no longer served`;
    case "owner-replaced":
      return `${who} now has another UID`;
    case "owner-released":
      return `${who} ${owner.evidence.endsWith("in its place") ? "is used in its place" : "has let go of it"}`;
    case "owner-finalizing":
      return `${who} is being deleted`;
    case "owner-misscoped":
      return `${who} was not found in any namespace${dump}`;
    case "owner-absent": {
      if (owner.name !== "")
        return names.length === 1 ? `${named} was not found${dump}` : `no ${named} was found${dump}`;
      const [, isByStatus, release] = HELM_RECORD.exec(owner.selector ?? "") ?? [];
      if (release !== undefined)
        return `Helm release ${release}${where} ${isByStatus ? "is not deployed" : "has no record"}${dump}`;
      return `no ${kinds}${where}${dump} ${owner.selector === undefined ? "exists" : `matches ${owner.selector}`}`;
    }
  }
}

/** Why a finding is unknown: its message, and each other failure. The owner's name stands for its request. */
export function causesOf({ message, owners, object }: Finding): string[] {
  const about = /^(?!the rule ).*?: /s.exec(message)?.[0] ?? "";
  const said = terse(about + message.slice(about.length).replace(REQUEST, ""));
  const answerOf = ({ evidence }: OwnerReport): string =>
    terse(evidence.replace(REQUEST, "").replace(/^not asked: /, ""));
  const failed = owners.filter(
    (owner) =>
      owner.state === "unknown" && !ANSWERED.test(answerOf(owner)) && !said.includes(answerOf(owner)),
  );
  const others = [...groupBy(failed, answerOf)].map(
    ([answer, [owner]]) => `${ownerName(owner, object)}: ${answer}`,
  );
  const rest = others.length - MOST_PHRASES;
  return [said, ...others.slice(0, MOST_PHRASES), ...(rest > 0 ? [`and ${figure(rest)} more`] : [])];
}
