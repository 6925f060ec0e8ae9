import { stateOf, type Ownership, type KeepIf, type RuleOwners } from "../../decide/ownership.ts";
import type { ScannedObject, RuleInput } from "../../model/scanned.ts";
import { describeOwner, unknown, type Owner } from "../../model/owner.ts";
import type { BoundRule } from "../../rules/bind.ts";
import { brokenLink, linksOf, contextOf, type Link } from "../../rules/links.ts";
import { attempt, RuleError } from "../../rules/rule-error.ts";
import type { LookupSpec } from "../../rules/rule.ts";
import type { Inventory } from "../scan/inventory.ts";
import { DirectReads } from "./direct-reads.ts";
import { verifyLink } from "./links.ts";
import { lookUp } from "./lookups.ts";
import type { OwnerInHand } from "./owners.ts";
import { verifyReference } from "./references.ts";

/** Finds the state of an object's owners. A new verifier has read nothing yet. */
export class Verifier {
  readonly inventory: Inventory;
  readonly reads: DirectReads;

  constructor(inventory: Inventory) {
    this.inventory = inventory;
    this.reads = new DirectReads(inventory.reader);
  }

  /** `keepIf` and its lookups matter only to an orphan, unless `always` asks for them. */
  async verify(object: ScannedObject, always = false): Promise<Ownership> {
    const [ruled, references] = await Promise.all([
      Promise.all(
        object.ruleInputs.map(async (input) => ({ input, owners: await this.ownersOf(object, input) })),
      ),
      this.#references(object),
    ]);
    const dependencies = ruled.filter(({ owners }) => owners.length > 0);
    const mayBeOrphan = [references, ...dependencies.map(({ owners }) => owners)].some(
      (owners) => stateOf(owners) === "absent",
    );
    const rules = dependencies.map(async ({ input, owners }): Promise<RuleOwners> => {
      const keepIf = always || mayBeOrphan ? await this.keepIfOf(object, input, owners) : undefined;
      return { status: this.ruleOf(input).status, owners, keepIf };
    });
    return { object, references, rules: await Promise.all(rules) };
  }

  /** Makes the rules' lookups now, so that the owners can be the last thing read. */
  async lookAhead(object: ScannedObject): Promise<void> {
    await Promise.all(
      object.ruleInputs.map((input) => this.#lookUp(object, input, this.ruleOf(input).rule.lookups)),
    );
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
    return linksOf(rule, object.name, contextOf(object, input, this.inventory.catalog, lookups));
  }

  /** Empty where the object is no dependent of that rule. */
  async ownersOf(object: ScannedObject, input: RuleInput, mustRead = false): Promise<OwnerInHand[]> {
    const links = await this.linksOf(object, input);
    const owners = await Promise.all(
      links.map((link) => verifyLink(link, object, this.inventory, this.reads, mustRead)),
    );
    const { problem } = this.ruleOf(input);
    if (problem === undefined) return owners;
    return owners.map((owner) =>
      owner.verdict.state === "absent"
        ? { ...owner, verdict: unknown("rule-error", owner.verdict.evidence, problem) }
        : owner,
    );
  }

  async keepIfOf(
    object: ScannedObject,
    input: RuleInput,
    owners: readonly OwnerInHand[],
  ): Promise<KeepIf | undefined> {
    const { rule, unjudged } = this.ruleOf(input);
    const { keepIf } = rule;
    const doubt = unjudged.get(input.kind);
    if (doubt !== undefined) return keepIf && { state: "failed", why: doubt };
    const lookups = await this.#lookUp(object, input, rule.lookups);
    if (lookups instanceof RuleError) return { state: "failed", why: lookups.message };
    if (keepIf === undefined) return undefined;
    const { variables } = contextOf(object, input, this.inventory.catalog, lookups);
    const bodies = owners.flatMap((owner) => owner.bodies ?? []).filter((body) => body !== undefined);
    const results = (bodies.length > 0 ? bodies : [null]).map((owner) =>
      attempt(() => keepIf.evaluate({ ...variables, owner })),
    );
    if (results.includes(true)) return { state: "holds" };
    const failure = results.find((result) => result instanceof RuleError);
    if (failure !== undefined) return { state: "failed", why: `keepIf: ${failure.message}` };
    // A null `owner` says that there is none, which is not known of one that was not read.
    const unseen = owners.find(
      (owner) => owner.verdict.state !== "absent" && owner.bodies?.[0] === undefined,
    );
    if (unseen === undefined || !keepIf.reads.reads("owner")) return undefined;
    return { state: "failed", why: `keepIf reads the owner, and can't see ${describeOwner(unseen.id)}` };
  }

  ruleOf({ ruleId }: RuleInput): BoundRule {
    const bound = this.inventory.rules.get(ruleId);
    if (bound === undefined) throw new Error(`no rule has the id ${ruleId}`);
    return bound;
  }

  #references(object: ScannedObject): Promise<Owner[]> {
    return Promise.all(
      object.references.map((reference) => verifyReference(object, reference, this.inventory, this.reads)),
    );
  }

  #lookUp(object: ScannedObject, input: RuleInput, specs: readonly LookupSpec[]): ReturnType<typeof lookUp> {
    return lookUp(specs, contextOf(object, input, this.inventory.catalog, undefined), this.reads);
  }
}
