import { isBinding, stateOf, type KeepIf, type Ownership, type RuleOwners } from "../../decide/ownership.ts";
import { ruleQuery, vetoQuery } from "../../link/queries.ts";
import { listedOwnerOf, referenceQuery, resolveReference } from "../../link/references.ts";
import { brokenLink, contextOf, linksOf, type Link } from "../../link/rules.ts";
import { readsToSpellCheck } from "../../link/slips.ts";
import type { OwnerReference } from "../../model/object.ts";
import { isGone, unknown, type Owner } from "../../model/owner.ts";
import type { RuleInput, ScannedObject } from "../../model/scanned.ts";
import type { Read } from "../../proof/observation.ts";
import { prove, readsToProve, type Proved } from "../../proof/prove.ts";
import { kindsMeant, type Candidate, type LinkDoubt, type OwnerQuery } from "../../proof/query.ts";
import { Round } from "../../read/round.ts";
import type { ShareListing } from "../../read/shared-listings.ts";
import { isSweepable, type BoundRule } from "../../rules/bind.ts";
import { OWNER_REFS } from "../../rules/built-in.ts";
import { RuleError } from "../../rules/rule-error.ts";
import { standsAlone, type LookupSpec, type Rule } from "../../rules/rule.ts";
import { noteUnseen, noteUnserved } from "../scan/gaps.ts";
import type { Inventory } from "../scan/inventory.ts";
import { isClusterScoped, type FoundOwner } from "./found-owner.ts";
import { askKeepIf } from "./keep-if.ts";
import { lookUp } from "./lookups.ts";

export interface Verified extends Ownership {
  /** The rules that are left out of `rules` because their target is present. */
  readonly satisfied: readonly string[];
}

/** Takes each link of an object through the line: query, read, prove. A new verifier has read nothing yet. */
export class Verifier {
  readonly inventory: Inventory;
  readonly round: Round;
  readonly #isPlan: boolean;

  constructor(inventory: Inventory, isPlan = false, share?: ShareListing) {
    this.inventory = inventory;
    this.#isPlan = isPlan;
    this.round = new Round(inventory.cache, isPlan, share);
  }

  /** `keepIf` and its lookups matter only to an orphan, unless `always` asks for them. */
  async verify(object: ScannedObject, always = false): Promise<Verified> {
    const [ruled, references] = await Promise.all([
      Promise.all(
        this.#inputsOf(object).map(async (input) => ({ input, owners: await this.ownersOf(object, input) })),
      ),
      Promise.all(object.references.map((reference) => this.#verifyReference(object, reference))),
    ]);
    const dependencies = ruled.filter(
      // A Role that a binding names is not its owner, and is worth a word only when it is missing.
      ({ input, owners }) => owners.length > 0 && !(this.#isAside(input) && stateOf(owners) === "present"),
    );
    const mayBeOrphan = [references, ...dependencies.map(({ owners }) => owners)].some(
      (owners) => stateOf(owners) === "absent",
    );
    const said = dependencies.map(async ({ input, owners }): Promise<RuleOwners | []> => {
      const keepIf = always || mayBeOrphan ? await this.keepIfOf(object, input, owners) : undefined;
      const { status, active } = this.ruleOf(input);
      if (active) return { status, owners, keepIf };
      // A rule that is off proves no absence, and keeps whatever it would keep if it were on.
      const keeping = owners.filter(({ verdict }) => !isGone(verdict));
      return keepIf === undefined && keeping.length === 0 ? [] : { status, owners: keeping, keepIf };
    });
    const rules = (await Promise.all(said)).flat();
    return {
      object,
      references,
      satisfied: ruled
        .filter((each) => each.owners.length > 0 && !dependencies.includes(each))
        .map(({ input }) => input.ruleId),
      rules: mayBeOrphan ? [...rules, ...(await this.misspeltRules(object, rules))] : rules,
    };
  }

  /** Makes every other read now, so that the owners' direct reads can be the last, and of those the GETs. */
  async lookAhead(object: ScannedObject): Promise<void> {
    // The reads of a single reference are in that order already.
    if (object.references.length === 1 && this.#inputsOf(object).length === 0) return;
    const queries = object.references.map((reference) =>
      referenceQuery(object, reference, this.inventory.linker),
    );
    await Promise.all(
      this.#inputsOf(object).map(async (input) => {
        const { rule, active } = this.ruleOf(input);
        await this.#lookUp(object, input, rule.lookups);
        for (const link of await this.linksOf(object, input))
          queries.push((active ? ruleQuery : vetoQuery)(link, object, this.inventory.linker));
      }),
    );
    await this.round.observeAllButGets(queries.flatMap(readsToProve));
  }

  async linksOf(object: ScannedObject, input: RuleInput): Promise<Link[]> {
    const { rule, unjudged } = this.ruleOf(input);
    const doubt = unjudged.get(input.kind);
    if (doubt !== undefined) return [brokenLink(rule, doubt)];
    const lookups = await this.#lookUp(
      object,
      input,
      rule.lookups.filter(({ early }) => early),
    );
    if (lookups instanceof RuleError) return [brokenLink(rule, lookups.message)];
    const links = linksOf(rule, object.name, contextOf(object, input, this.inventory.catalog, lookups));
    return this.inventory.listedOwners.worthAsking(rule, links);
  }

  /** Empty where the object is no dependent of that rule. `mustRead`: what the scan saw of an owner is too old. */
  async ownersOf(object: ScannedObject, input: RuleInput, mustRead = false): Promise<FoundOwner[]> {
    const links = await this.linksOf(object, input);
    const bound = this.ruleOf(input);
    const { listedOwners } = this.inventory;
    // One listed target settles it, and the others would each cost a request.
    const settling = this.#isAside(input) && links.find((link) => listedOwners.holderOf(link, object));
    const asked = settling ? [settling] : links;
    const found = await Promise.all(asked.map((link) => this.#verifyLink(object, link, bound, mustRead)));
    // Neither is an owner to report: an advisory rule's link to the dependent itself, and a kind of another cluster's.
    const isCondition = (link: Link | undefined): boolean =>
      link?.type === "unserved"
        ? link.isServedElsewhere === true
        : this.#isAside(input) && asked.length > 1 && link?.type === "named" && link.isSelf;
    const owners = found.filter(({ verdict }, at) => !isGone(verdict) || !isCondition(asked[at]));
    return bound.rule.finds === "released"
      ? owners.filter(({ verdict, live }) => verdict.state !== "absent" || live.length > 0)
      : owners;
  }

  async keepIfOf(
    object: ScannedObject,
    input: RuleInput,
    owners: readonly FoundOwner[],
  ): Promise<KeepIf | undefined> {
    const { rule, unjudged } = this.ruleOf(input);
    const { keepIf } = rule;
    const doubt = unjudged.get(input.kind);
    if (doubt !== undefined) return keepIf && { state: "failed", why: doubt };
    const lookups = await this.#lookUp(object, input, rule.lookups);
    if (lookups instanceof RuleError) return { state: "failed", why: lookups.message };
    const { variables } = contextOf(object, input, this.inventory.catalog, lookups);
    return askKeepIf(rule, variables, owners, this.inventory);
  }

  /** A rule that names no owner for the object may only be misspelt. */
  async misspeltRules(object: ScannedObject, heard: readonly RuleOwners[]): Promise<RuleOwners[]> {
    const { slips } = this.inventory;
    const ids = new Set([
      ...object.ruleInputs.map(({ ruleId }) => ruleId),
      ...slips.rulesMissing(object.uid).map(({ id }) => id),
    ]);
    const silent = [...ids]
      .map((ruleId) => this.ruleOf({ ruleId }))
      .filter((bound) => isBinding(bound) && !heard.some(({ status }) => status === bound.status));
    const said = silent.map(async ({ rule, status }): Promise<RuleOwners | []> => {
      const why = await slips.missedBy(rule, object.uid);
      if (why === undefined) return [];
      return {
        status,
        owners: [{ id: brokenLink(rule, why).id, verdict: unknown("rule-error", `not asked: ${why}`, why) }],
      };
    });
    return (await Promise.all(said)).flat();
  }

  ruleOf({ ruleId }: Pick<RuleInput, "ruleId">): BoundRule {
    const bound = this.inventory.rules.get(ruleId);
    if (bound === undefined) throw new Error(`no rule has the id ${ruleId}`);
    return bound;
  }

  /** A deletion reads nothing for a rule that is aside. */
  #inputsOf({ ruleInputs }: ScannedObject): readonly RuleInput[] {
    return this.#isPlan ? ruleInputs : ruleInputs.filter((input) => !this.#isAside(input));
  }

  /** An advisory rule that stands alone has no bearing on any other. */
  #isAside(input: RuleInput): boolean {
    const bound = this.ruleOf(input);
    return standsAlone(bound.rule) && !isBinding(bound);
  }

  async #verifyReference(dependent: ScannedObject, reference: OwnerReference): Promise<Owner> {
    const { catalog, graph, linker } = this.inventory;
    const { kind, name, uid } = reference;
    const resolved = resolveReference(reference, catalog);
    const isNamespaced =
      resolved?.served?.namespaced ??
      (resolved && this.inventory.job.source.reader.isNamespaced?.(resolved.home));
    const namespace = isNamespaced === false ? undefined : dependent.namespace;
    const id = { kind, group: resolved?.home.group, namespace, name, uid, rule: OWNER_REFS };
    const listed = listedOwnerOf(dependent, reference, graph);
    // An object of a read-only kind joins the graph only when a chain is followed, so relying on it would be a race.
    if (listed !== undefined && (isSweepable(listed.kind) || !this.inventory.source.isLive))
      return this.#listed({ ...id, namespace: listed.namespace }, listed);
    const query = referenceQuery(dependent, reference, linker);
    const {
      verdict,
      rivals,
      basis = OWNER_REFS,
    } = await this.#prove(query, undefined, () => Promise.resolve(undefined));
    return {
      id: basis === OWNER_REFS ? id : { ...id, rule: basis },
      verdict,
      rivals,
      liveUid: verdict.state === "present" ? uid : undefined,
    };
  }

  async #verifyLink(
    dependent: ScannedObject,
    link: Link,
    bound: BoundRule,
    mustRead: boolean,
  ): Promise<FoundOwner> {
    const { listedOwners, linker, slips } = this.inventory;
    // A claim records no name, so its owner takes that of the claimant.
    const idOf = (owner: Candidate | undefined): Owner["id"] =>
      link.type === "unserved" && isClusterScoped(link.id, this.inventory)
        ? { ...link.id, namespace: undefined }
        : link.type === "claim" && owner !== undefined
          ? { ...link.id, namespace: owner.namespace, name: owner.name }
          : link.id;
    const listed = mustRead ? undefined : listedOwners.holderOf(link, dependent);
    if (listed !== undefined) return this.#listed(idOf(listed), listed);

    if (link.type === "unserved") noteUnserved(link, bound, this.inventory);
    const query = (bound.active ? ruleQuery : vetoQuery)(link, dependent, linker);
    const spec = link.type === "unserved" ? link.owner?.spec : link.type === "broken" ? undefined : link.spec;
    const checks = spec === undefined ? [] : readsToSpellCheck(bound.rule, spec, query, linker.catalog);
    const unchecked = await this.#spellCheck(checks);
    const { verdict, owners, ambiguity, rivals, replacement, didFail } = await this.#prove(
      query,
      bound.rule,
      async () => {
        const why = bound.problem ?? (await slips.in(bound.rule, kindsMeant(query)));
        return why === undefined ? unchecked : { reason: "rule-error", why };
      },
    );
    const [first] = owners;
    return {
      id: idOf(first),
      verdict,
      liveUid: first?.uid,
      // A claimant is read for its claims alone, so to a `keepIf` the rest of it would look unset.
      live: link.type === "claim" ? owners.map((owner) => ({ ...owner, body: undefined })) : owners,
      rivals,
      replacement,
      didFail: didFail || unchecked !== undefined,
      ambiguity: ambiguity && (ambiguity.why ?? ambiguity.evidence),
    };
  }

  /** `doubtInRule` is asked after the reads, which may be what shows a slip. */
  async #prove(
    query: OwnerQuery,
    rule: Rule | undefined,
    doubtInRule: () => Promise<LinkDoubt | undefined>,
  ): Promise<Proved & { didFail: boolean }> {
    const observations = await this.round.observeAll(readsToProve(query));
    const doubt = query.doubt ?? (await doubtInRule());
    const proved = prove(doubt === query.doubt ? query : { ...query, doubt }, observations);
    noteUnseen(proved, rule, this.inventory);
    return { ...proved, didFail: observations.some(({ status }) => status === "failed") };
  }

  async #spellCheck(reads: readonly Read[]): Promise<LinkDoubt | undefined> {
    const failed = (await this.round.observeAll(reads)).find(({ status }) => status === "failed");
    return (
      failed && {
        reason: "owner-unreadable",
        why: `without a listing of its kind, a slip in the rule would not show: ${failed.evidence}`,
      }
    );
  }

  #listed(id: Owner["id"], owner: Candidate): FoundOwner {
    const listing = this.inventory
      .cacheOf(owner.kind)
      ?.options.coverage.resultFor(owner.kind, owner.namespace);
    const evidence = listing?.status === "complete" ? `listed by ${listing.evidence}` : "seen in the scan";
    return { id, verdict: { state: "present", evidence }, liveUid: owner.uid, live: [owner] };
  }

  #lookUp(object: ScannedObject, input: RuleInput, specs: readonly LookupSpec[]): ReturnType<typeof lookUp> {
    const from = contextOf(object, input, this.inventory.catalog, undefined);
    return lookUp(
      specs,
      { ...from, dependent: object, rule: this.ruleOf(input).rule, inventory: this.inventory },
      this.round,
    );
  }
}
