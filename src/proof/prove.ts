import { kindKey, type Kind } from "../model/kind.ts";
import { unknown, type Proof, type Verdict } from "../model/owner.ts";
import { isItemKind } from "../model/source.ts";
import { textOf } from "./names.ts";
import { keyOf, type DefinitionRead, type Observation, type Read } from "./observation.ts";
import { kindsMeant, matches, type Candidate, type OwnerQuery, type Stance } from "./query.ts";
import { receiptOf, type Answer, type Receipt } from "./receipt.ts";
import { doubtBy } from "./rivals.ts";

const RECENT_LISTING = { verb: "list", freshness: "recent" } as const;
const MAY_BE_CUT_SHORT = "the name comes from a label that is full, so it may be a longer one cut short";

/** All that must be read to show a query's owner absent. The direct read comes last, nearest to the DELETE. */
export function readsToProve(query: OwnerQuery): Read[] {
  const direct = directRead(query);
  if (direct === undefined) return [...searchesByUid(query), ...searchesByName(query)];
  const { kind, isOfItem } = query;
  const definition = isOfItem === true && kind.is === "served" ? definitionReads(kind.kind) : [];
  return [...definition, ...searchesByUid(query), ...searchesByName(query), direct];
}

/** Uninstalling an operator deletes all its objects, and nobody meant their data by that. A CRD's group has a dot. */
export function definitionReads(kind: Kind): DefinitionRead[] {
  return kind.group.includes(".") ? [{ verb: "check-definition", freshness: "recent", kind }] : [];
}

/** The read that asks for the owner itself. */
function directRead({ kind, namespace, name, selector, fields, uid, doubt }: OwnerQuery): Read | undefined {
  if (kind.is === "unknown" || doubt?.isUnaskable === true) return undefined;
  const freshness = "new";
  if (kind.is === "removed") return { ...kind, verb: "check-registry", freshness };
  const place = textOf(namespace);
  const hasAddress = name.is !== "any" && (namespace.is !== "any" || !kind.kind.namespaced);
  if (hasAddress && selector === undefined)
    return {
      verb: "get",
      freshness,
      kind: kind.kind,
      namespace: place,
      name: name.text,
      version: kind.version,
      fields,
    };
  // A UID may be alive under another name, so that listing isn't narrowed to one.
  const sought = uid === undefined ? textOf(name) : undefined;
  return { verb: "list", freshness, kind: kind.kind, namespace: place, name: sought, selector, fields };
}

/** A link whose UID is alive under another name, kind or namespace is wrong, not dangling. */
function searchesByUid({ kind, uid, isReference }: OwnerQuery): Read[] {
  if (uid === undefined) return [];
  const everywhere = (each: Kind): Read => ({
    verb: "list",
    freshness: "scan",
    kind: each,
    namespace: undefined,
  });
  // Only the owners' kinds are read in a source.
  if (kind.is !== "unknown" && kind.kind.source !== undefined) return kindsMeant({ kind }).map(everywhere);
  const likely =
    kind.is === "removed" ? kind.namesakes : kind.is === "served" && kind.isRetired ? [kind.kind] : [];
  return [
    // Kubernetes goes by a reference's 404 alone. Any other proof rests on this search.
    {
      verb: "list-every-kind",
      freshness: "scan",
      named: kind.is === "served" ? kind.kind : undefined,
      tolerates: isReference && kind.is === "served" && !kind.isRetired ? "failure" : "withheld",
    },
    ...likely.map(everywhere),
  ];
}

/** The owner may be alive in another group, or under the name that a label or a slug was made from. */
function searchesByName({ kind, namespace, name }: OwnerQuery): Read[] {
  const within = namespace.is === "exact" ? namespace.text : undefined;
  if (kind.is === "removed")
    return kind.namesakes.map((each) => ({
      ...RECENT_LISTING,
      kind: each,
      namespace: each.namespaced ? within : undefined,
    }));
  if (kind.is === "served" && isItemKind(kind.kind) && name.is === "exact")
    return [{ ...RECENT_LISTING, kind: kind.kind, namespace: undefined }];
  if (kind.is === "unknown" || (name.is !== "mangled" && namespace.is !== "mangled")) return [];
  const tolerates = name.is === "mangled" && name.isFull ? undefined : "withheld";
  // A namespace that may be cut is searched by itself too, since the wider listing may be withheld.
  const places = new Set([textOf(namespace), within]);
  return [...places].map((place) => ({ ...RECENT_LISTING, kind: kind.kind, namespace: place, tolerates }));
}

export interface Proved {
  readonly verdict: Verdict;
  /** The live objects that the link names, whether or not they still hold the dependent. */
  readonly owners: readonly Candidate[];
  /** Why the link may mean an object that is not among `owners`. Never set beside an absence. */
  readonly ambiguity: Extract<Verdict, { state: "unknown" }> | undefined;
  /** The other objects that it may mean. */
  readonly rivals: readonly Candidate[];
  /** The reads that were withheld or failed. */
  readonly unseen: readonly Read[];
  /** The rule that the proof rests on, or would if that were on. */
  readonly basis?: string | undefined;
  /** The object that has the owner's name, and another UID. */
  readonly replacement?: Candidate | undefined;
}

/** The only maker of an absence. Each step ends the search unless its doubt is ruled out. */
export function prove(query: OwnerQuery, observations: readonly Observation[]): Proved {
  const answers = readsToProve(query).map((read): Answer => {
    const key = keyOf(read);
    return { read, observation: observations.find((each) => each.key === key) };
  });
  const direct = answers.find(({ read }) => read.freshness === "new");
  const observation = direct?.observation?.status === "complete" ? direct.observation : undefined;
  const found = observation?.candidatesFor(query) ?? [];
  const owners = found.filter((each) => matches(query, each) === "yes");
  const ambiguity = ambiguityOf(query, answers, direct, found);
  const seen =
    ambiguity === undefined ? [] : answers.flatMap((each) => each.observation?.candidatesFor(query) ?? []);
  const rivals = seen.filter((each) => !["yes", "no"].includes(matches(query, each)));
  const unseen = answers.filter((each) => each.observation?.status !== "complete").map(({ read }) => read);
  const conclude = (verdict: Verdict, basis?: string): Proved => ({
    verdict,
    owners,
    ambiguity,
    rivals,
    unseen,
    basis,
    replacement: direct?.read.verb === "get" && owners.length === 0 ? found[0] : undefined,
  });

  // 1. An owner that exists and holds the dependent is present, whatever else is in doubt.
  const stances = owners.map((owner): Stance => query.stanceOf?.(owner) ?? { is: "holding" });
  if (observation !== undefined && stances.some(({ is }) => is === "holding"))
    return conclude({ state: "present", evidence: observation.evidence });

  // 2. Another object may be the owner, or a read that would show one is missing.
  if (ambiguity !== undefined) return conclude(ambiguity);

  // 3. The link itself is in doubt.
  const { doubt } = query;
  if (doubt !== undefined || direct === undefined || observation === undefined) {
    const why = doubt?.why ?? "the link names no kind";
    const evidence = observation?.evidence ?? `not asked: ${why}`;
    return conclude(unknown(doubt?.reason ?? "owner-unresolvable", evidence, why));
  }
  for (const stance of stances)
    if (stance.is === "unclear") return conclude(unknown("rule-error", observation.evidence, stance.why));

  // 4. A weaker proof counts only while its own rule is on.
  const [proof, remark] = proofOf(query, direct.read, found, stances);
  const evidence = observation.evidence + remark;
  const basis = query.bases[proof];
  if (basis?.isOn === false) {
    const why = `only the rule ${basis.rule} can judge it, and that is disabled or off`;
    return conclude(unknown("owner-unresolvable", evidence, why), basis.rule);
  }

  const needs = basis?.mustBeEnforced === true ? basis.rule : undefined;
  const kept = proof === "owner-finalizing" && owners.some((owner) => owner.kept);
  const { pinToAdd } = observation;
  const absence = new Absence(KEY, { proof, evidence, needs, kept, pinToAdd }, receiptOf(query, answers));
  return conclude(absence, basis?.rule);
}

function ambiguityOf(
  query: OwnerQuery,
  answers: readonly Answer[],
  direct: Answer | undefined,
  found: readonly Candidate[],
): Proved["ambiguity"] {
  const isFound = (object: Candidate): boolean =>
    found.some(
      ({ uid, namespace, name }) =>
        uid === object.uid && namespace === object.namespace && name === object.name,
    );
  const unread = direct && shortfallOf(direct);
  for (const answer of answers) {
    // A listing that failed may still have shown some objects.
    for (const object of answer.observation?.candidatesFor(query) ?? []) {
      const match = matches(query, object);
      const evidence = answer.observation?.evidence ?? "";
      if (match === "no" || (answer === direct ? match === "yes" : isFound(object))) continue;
      if (match !== "yes") return doubtBy(match, object, query, evidence);
      return unread ?? unknown("owner-unreadable", evidence, "it was listed a moment before its direct read");
    }
  }
  if (unread !== undefined) return unread;

  // A full label may be any cut and any hash, so only an owner of that very name settles it.
  const evidence = direct?.observation?.evidence;
  const hasThatName = found.some(({ name }) => name === textOf(query.name));
  if (evidence !== undefined && query.name.is === "mangled" && query.name.isFull && !hasThatName)
    return unknown("owner-unresolvable", evidence, MAY_BE_CUT_SHORT);

  const isPlain404 = direct?.read.verb === "get" && found.length === 0;
  for (const answer of answers) {
    const { read, observation } = answer;
    const shortfall = shortfallOf(answer, isPlain404);
    if (shortfall !== undefined) return shortfall;
    if (read.verb !== "list" || read.freshness !== "recent" || observation?.status !== "complete") continue;
    const listed = observation.candidatesFor(query);
    const isListed = (owner: Candidate): boolean =>
      listed.some(({ namespace, name }) => namespace === owner.namespace && name === owner.name);
    if (!found.filter(({ name }) => name === textOf(query.name)).every(isListed))
      return unknown(
        "owner-unreadable",
        observation.evidence,
        "the listing lacks it, so it may lack a longer name",
      );
  }
  return undefined;
}

/** Undefined for a read that is complete, or whose fate is tolerated. */
function shortfallOf({ read, observation }: Answer, isPlain404 = false): Proved["ambiguity"] {
  if (observation === undefined) return unknown("owner-unreadable", `never read: ${keyOf(read)}`);
  const { status, evidence, why = evidence } = observation;
  const isTolerated =
    status === "withheld" ? read.tolerates !== undefined : read.tolerates === "failure" && isPlain404;
  if (status === "complete" || isTolerated) return undefined;
  if (status === "superseded") return unknown("owner-unresolvable", evidence);
  if (read.freshness === "new") return unknown("owner-unreadable", evidence, why);
  if (read.verb === "check-definition")
    return unknown("owner-unreadable", evidence, `its kind may be in the middle of an uninstall: ${why}`);
  const what =
    read.verb === "list-every-kind" ? "every kind" : isItemKind(read.kind) ? "the items" : kindKey(read.kind);
  const lack =
    read.freshness === "scan"
      ? `without a cluster-wide listing of ${what} its UID may be alive elsewhere`
      : `without a listing of ${what} it may be alive under another name or group`;
  return unknown("owner-unreadable", evidence, `${lack}: ${why}`);
}

function proofOf(
  query: OwnerQuery,
  { verb }: Read,
  [namesake]: readonly Candidate[],
  [stance]: readonly Stance[],
): [Proof, remark: string] {
  if (stance?.is === "owner-released" || stance?.is === "owner-finalizing")
    return [stance.is, stance.evidence];
  if (verb === "check-registry") return ["owner-kind-removed", ""];
  if (query.claimsOf !== undefined) return ["unclaimed", ", none claims it"];
  if (verb === "list" && query.uid !== undefined) return ["owner-misscoped", ", none with that UID"];
  return verb === "get" && namesake !== undefined
    ? ["owner-replaced", `, with the UID ${namesake.uid ?? ""}`]
    : ["owner-absent", ""];
}

const KEY = Symbol("only prove makes an absence");
type Absent = Extract<Verdict, { state: "absent" }>;

/** A copy of one reads the same in a report, but has no receipt, and so earns no permit. */
export class Absence implements Absent {
  readonly state = "absent";
  readonly proof: Proof;
  readonly evidence: string;
  readonly needs: string | undefined;
  readonly kept: boolean | undefined;
  readonly pinToAdd: string | undefined;
  #receipt: Receipt | undefined;

  constructor(key: typeof KEY, absent: Omit<Absent, "state">, receipt: Receipt) {
    if (key !== KEY) throw new Error("only prove makes an absence");
    this.proof = absent.proof;
    this.evidence = absent.evidence;
    this.needs = absent.needs;
    this.kept = absent.kept;
    this.pinToAdd = absent.pinToAdd;
    this.#receipt = receipt;
  }

  /** Undefined for any other verdict, and for an absence that has been redeemed before. */
  static redeem(verdict: Verdict): Receipt | undefined {
    if (!(#receipt in verdict)) return undefined;
    const receipt = verdict.#receipt;
    verdict.#receipt = undefined;
    return receipt;
  }
}
