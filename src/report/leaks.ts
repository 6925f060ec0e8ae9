import type { Proof } from "../model/owner.ts";
import { REASONS } from "../model/reasons.ts";
import type { Finding, Report } from "../model/report.ts";
import { proofOf } from "./evidence.ts";
import { groupBy, shared } from "./grouping.ts";
import type { Section } from "./sections.ts";
import { andStorage, storageOf } from "./storage.ts";
import { capitalized, figure, isExternal, kindName, pluralOf, type Source, stateName } from "./wording.ts";

/** While one of these points at nothing, other clients' requests fail. */
const BREAKING = /^(APIService|(Validating|Mutating)WebhookConfiguration)$/;

/** The findings of one rule within a section. */
export interface Leak {
  /** What is wrong. It may hold text from a rule or from the cluster. */
  readonly what: string;
  /** Such as `2, 200 GiB`. */
  readonly amount: string;
  readonly rule: string;
  readonly isAdvisory: boolean;
  /** The largest first. */
  readonly findings: readonly Finding[];
}

/** What breaks things, then the largest storage, then what a sweep could delete. */
export function leaksOf({ findings }: Section, report: Report): Leak[] {
  const keyOf = ({ rule, decision, reason }: Finding): string =>
    decision === "unknown" ? `${reason} ${rule}` : rule;
  return [...groupBy(findings, keyOf).values()]
    .map((members) => ({
      what: whatIsWrong(members, report.source),
      amount: figure(members.length) + andStorage(members, report),
      rule: members[0].rule,
      isAdvisory: members.every(({ advisory }) => advisory),
      findings: members.toSorted((a, b) => (b.storageBytes ?? 0) - (a.storageBytes ?? 0)),
      breaks: members.some(({ object }) => BREAKING.test(object.kind)),
      bytes: storageOf(members, report),
    }))
    .sort(
      (a, b) =>
        Number(b.breaks) - Number(a.breaks) ||
        b.bytes - a.bytes ||
        Number(a.isAdvisory) - Number(b.isAdvisory),
    );
}

/** Such as `Claims of a deleted StatefulSet: 2, 200 GiB`. */
export function leakTitle({ what, amount }: Leak): string {
  return `${what}: ${amount}`;
}

/** A rule's description says that its finding is true, so an unknown is headed by its doubt. */
export function whatIsWrong(findings: readonly [Finding, ...Finding[]], source: Source): string {
  const [{ decision, reason, rule, ruleDescription }] = findings;
  if (decision === "unknown") return capitalized(REASONS[reason]);
  // This rule covers every kind, so the kinds at hand say more than its description.
  const described = rule === "owner-refs" ? "" : (ruleDescription ?? "").trim().replace(/\.$/, "");
  if (described === "") return fromOwners(findings, source);
  return capitalized(described) + (source === "dump" ? ", going by the dump" : "");
}

/** Such as `Secrets whose Preview is gone`. */
function fromOwners(findings: readonly Finding[], source: Source): string {
  const kind = shared(findings, ({ object }) => (isExternal(object) ? "External item" : object.kind));
  const objects = kind === "External item" ? `${kind}s` : pluralOf(kind ?? "Object");
  const absent = findings.flatMap(({ owners }) => owners.filter(({ state }) => state === "absent"));
  const owner = shared(absent, (each) => (kindName(each) === each.kind ? each.kind : "owner")) ?? "owner";
  const gone = source === "dump" ? stateName("absent", source) : "gone";
  const phrases: Partial<Record<Proof, string>> = {
    unclaimed: `that no ${owner} claims`,
    "owner-released": `that their ${owner} has let go of`,
    "owner-finalizing": `whose ${owner} is being deleted`,
    "owner-replaced": `whose ${owner} was replaced`,
  };
  const proofs = [...new Set(absent.map(proofOf))];
  const said = new Set(proofs.map((proof) => phrases[proof] ?? `whose ${owner} is ${gone}`));
  return `${objects} ${(said.size === 1 && [...said][0]) || `that have lost their ${owner}`}`;
}
