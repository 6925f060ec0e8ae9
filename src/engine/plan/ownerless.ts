import type { MissingOwners } from "../../decide/deletion.ts";
import { guardedGroups } from "../../decide/no-owner-guard.ts";
import type { OwnerGroup } from "../../decide/ownership.ts";
import { isRecord } from "../../model/object.ts";
import { isNameless, ownerKey, type Owner } from "../../model/owner.ts";
import { describe, objectKey, type RuleInput, type ScannedObject } from "../../model/scanned.ts";
import { isItemKind, type SourceName } from "../../model/source.ts";
import type { Candidate } from "../../proof/query.ts";
import { isWithheld } from "../../read/exclusion.ts";
import type { FoundOwner } from "../verify/found-owner.ts";
import { ownersByScan } from "../verify/needs-verification.ts";
import type { Verifier } from "../verify/verifier.ts";

const NONE: MissingOwners = { absent: 0, unreadable: 0 };
const SETTLED_AFTER_MS = 3_600_000;

/** For each of these rules that finds no settled owner in the whole cluster, what it finds instead. */
export async function ownerlessRules(
  groups: readonly OwnerGroup[],
  verifier: Verifier,
): Promise<Map<string, MissingOwners>> {
  const { job } = verifier.inventory;
  if (job.policy.allowNoOwners || job.needsNoPresentOwner === true) return new Map();
  const counts = guardedGroups(groups).map(async ({ status: { id } }) => {
    const missing = await verifier.round.once(ownerlessRules, id, () => countForEachSource(id, verifier));
    return [id, missing] as const;
  });
  return new Map(await Promise.all(counts));
}

/** One of a rule's places: a source, or the swept cluster. */
interface Within {
  readonly source: SourceName;
}

/** A settled owner in one place says nothing of another that has been emptied, or half restored. */
async function countForEachSource(ruleId: string, verifier: Verifier): Promise<MissingOwners> {
  let worst = await countEverywhere(ruleId, verifier);
  const { owners = [], claims = [] } = verifier.inventory.rules.get(ruleId)?.rule ?? {};
  const places = new Set([...owners, ...claims].flatMap(({ sources }) => sources));
  const sizeOf = ({ absent, unreadable }: MissingOwners): number => absent + unreadable;
  for (const source of worst === NONE && places.size > 1 ? places : []) {
    const missing = await countEverywhere(ruleId, verifier, { source });
    // A spoke that has no owners of its own is the usual case.
    const isSuspect = source !== undefined || (missing.unsettled ?? 0) > 0;
    if (isSuspect && sizeOf(missing) > sizeOf(worst)) worst = { ...missing, source };
  }
  return worst;
}

/**
 * It ignores the scope flags: a narrow sweep must neither trip this guard nor slip past it. So a narrow scan is
 * widened until it shows a settled owner, first in the kinds that the rule has dependents of.
 */
async function countEverywhere(ruleId: string, verifier: Verifier, within?: Within): Promise<MissingOwners> {
  const { reach, graph, rules } = verifier.inventory;
  let missing = await countUnlessOneSettled(ruleId, verifier, within);
  if (!reach.isNarrow || missing === NONE) return missing;
  const inputs = [...graph.objects()].flatMap(({ ruleInputs }) => ruleInputs);
  const likely = new Set(inputs.flatMap((input) => (input.ruleId === ruleId ? input.kind : [])));
  for (const kinds of [[...likely], rules.get(ruleId)?.kinds ?? []]) {
    await reach.widen(kinds);
    missing = await countUnlessOneSettled(ruleId, verifier, within);
    if (missing === NONE) break;
  }
  return missing;
}

/** `within` counts only the owners in that place, and passes over a dependent that an owner elsewhere holds. */
async function countUnlessOneSettled(
  ruleId: string,
  verifier: Verifier,
  within: Within | undefined,
): Promise<MissingOwners> {
  const { inventory } = verifier;
  const { concurrency, policy, source } = inventory.job;
  const unsettled = new Set<string>();
  const isCounted = (place: { readonly source?: string | undefined }): boolean =>
    within === undefined || place.source === within.source;
  const countedOf = (owners: readonly FoundOwner[]): readonly FoundOwner[] => {
    const isPresent = ({ verdict }: FoundOwner): boolean => verdict.state === "present";
    const here = owners.filter(({ id }) => isCounted(id));
    if (owners.some((owner) => !here.includes(owner) && isPresent(owner))) return here.filter(isPresent);
    return here;
  };
  // A restore makes owners that are new, and younger than what they left behind.
  const isSettled = (owner: Candidate, dependent: ScannedObject): boolean => {
    const isOld = source.clock.now() - owner.createdAt >= SETTLED_AFTER_MS;
    // An owner that carries the rule's label is its own dependent, which shows nothing of its age.
    const cameFirst = owner.uid !== dependent.uid && owner.createdAt <= dependent.createdAt;
    const isTimeless = isItemKind(owner.kind) && Number.isNaN(owner.createdAt);
    if (policy.minAgeMs === 0 || isOld || cameFirst || isTimeless) return true;
    unsettled.add(describe(owner));
    return false;
  };

  const unsure: [ScannedObject, RuleInput][] = [];
  for (const object of inventory.graph.objects()) {
    for (const input of object.ruleInputs) {
      const owners = input.ruleId === ruleId ? ownersByScan(object, input, inventory, true) : [];
      if (owners.some((owner) => owner !== undefined && isCounted(owner.kind) && isSettled(owner, object)))
        return NONE;
      if (owners.includes(undefined) && owners.every((owner) => owner === undefined || isCounted(owner.kind)))
        unsure.push([object, input]);
    }
  }
  const bound = inventory.rules.get(ruleId);
  const failures = inventory.coverage.failuresOf(bound?.kinds ?? []);
  // A lookup that fails is an error of the rule.
  const looksUp = bound?.rule.lookups.some(({ early }) => early) === true;
  const absent = new Set<string>();
  const releasing = new Set<string>();
  const unreadable = new Set<string>();
  const guessed = new Map<string, string>();
  for (let start = 0; start < unsure.length; start += concurrency) {
    const batch = unsure.slice(start, start + concurrency).map(async ([object, input]) => ({
      object,
      input,
      owners: countedOf(await verifier.ownersOf(object, input)),
    }));
    const keyed = (await Promise.all(batch)).flatMap(({ object, input, owners }) => {
      // An owner that is sought in two clusters is one owner.
      const keys = owners.map(({ id }) =>
        isNameless(id) ? objectKey(object) : ownerKey({ ...id, source: undefined }),
      );
      if (bound?.rule.source.oneOwner !== true)
        return owners.map((owner, index) => ({ ...owner, object, key: keys[index] ?? "" }));
      const key = jointKey(keys.join(), owners, input, guessed);
      // Beside a guess that is right, the others are no missing owners.
      const present = owners.filter(({ verdict }) => verdict.state === "present");
      return (present.length > 0 ? present : owners).map((owner) => ({ ...owner, object, key }));
    });
    for (const { key, verdict, live, rivals = [], object } of keyed) {
      // An owner that has released a dependent shows nothing: a misspelt `releasedIf` releases them all.
      const holds =
        verdict.state === "present" || (verdict.state === "absent" && verdict.proof === "owner-finalizing");
      if (holds && live.some((owner) => isSettled(owner, object))) return NONE;
      if (verdict.state === "absent" && live.length === 0) absent.add(key);
      if (verdict.state === "absent" && !holds) for (const owner of live) releasing.add(describe(owner));
      if (verdict.state !== "unknown") continue;
      // A doubt must not lift the guard, and a restore may be what made the look-alike.
      const isNewRival = rivals.length > 0 && !rivals.some((rival) => isSettled(rival, object));
      const isUnread = verdict.doubt === "owner-unreadable" || (verdict.doubt === "rule-error" && looksUp);
      if (isUnread || isNewRival) unreadable.add(key);
    }
  }
  const releasedAll = [...releasing].filter((owner) => !unsettled.has(owner));
  return {
    absent: absent.size + releasedAll.length,
    unreadable: [...unreadable].filter((key) => !absent.has(key)).length,
    unsettled: unsettled.size,
    failedListing: inventory.source.isLive ? failures.find((each) => !isWithheld(each))?.evidence : undefined,
  };
}

/**
 * Under `oneOwner`, the key of the first dependent with the same labels, if they spell a guess that both have.
 * `data-db-0` and `write-ahead-db-0` with `app=db` are of one set. The names alone would also join `data-shop-db-0`.
 */
function jointKey(
  own: string,
  owners: readonly Owner[],
  { body }: RuleInput,
  guessed: Map<string, string>,
): string {
  const labels = isRecord(body) && isRecord(body.metadata) ? body.metadata.labels : undefined;
  if (!isRecord(labels)) return own;
  const guesses = owners.flatMap(({ id }) =>
    id.name !== "" && Object.values(labels).includes(id.name) ? ownerKey(id) + JSON.stringify(labels) : [],
  );
  const key = guesses.map((guess) => guessed.get(guess)).find((known) => known !== undefined) ?? own;
  for (const guess of guesses) guessed.set(guess, key);
  return key;
}
