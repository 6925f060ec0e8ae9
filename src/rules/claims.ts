import { kindKey, type Kind } from "../model/kind.ts";
import { isDnsLabel, isPathSegment } from "../model/names.ts";
import { EXTERNAL_KIND } from "../model/scanned.ts";
import { qualifiedName } from "../model/object.ts";
import { cutsOf, fullLabelsRead } from "./full-label.ts";
import { nameTestOf } from "./locate.ts";
import { attempt, RuleError } from "./rule-error.ts";
import type { ClaimSpec } from "./rule.ts";
import { resourceOf } from "./input.ts";

export interface Claimant {
  readonly namespace: string | undefined;
  readonly name: string;
  readonly uid: string | undefined;
}

type Claimed = Pick<Claimant, "namespace" | "name">;

const ANY = "*";
const NO_NAME = "its claim is neither a name nor a list of names";

/** Who claims which names, built once from a listing of the claimants. */
export class ClaimIndex {
  readonly #spec: ClaimSpec;
  readonly #kind: Kind;
  readonly #isName: (name: string) => boolean;
  readonly #claims = new Map<string, Claimant>();
  /** Claims that could not be read, by what they might have claimed. */
  readonly #doubts = new Map<string, string>();

  /** `claimed` is the dependents' kind, which says what a name looks like. */
  constructor(spec: ClaimSpec, kind: Kind, claimed?: Kind) {
    this.#spec = spec;
    this.#kind = kind;
    this.#isName = claimed === EXTERNAL_KIND ? isPathSegment : nameTestOf(claimed);
  }

  add(claimant: Claimant, body: unknown): void {
    const spec = this.#spec;
    const variables = { object: body, owner: body, resource: resourceOf(this.#kind) };
    const doubt = (namespace: string, name: string, why: string): void => {
      this.#doubts.set(`${namespace}/${name}`, `${kindKey(this.#kind)} ${qualifiedName(claimant)}: ${why}`);
    };
    const own = claimant.namespace ?? ANY;
    const names = attempt(() => namesIn(spec.names.evaluate(variables)));
    const doubtAll = (why: string): void => {
      for (const namespace of [spec.namespace === undefined ? own : ANY, ""]) doubt(namespace, ANY, why);
    };
    if (names instanceof RuleError) {
      doubtAll(names.message);
      return;
    }
    // `db, tls` is a list that was not split, or not trimmed, also where a name may look like that.
    if (names.some((name) => !this.#isName(name) || /[\s,]/.test(name))) doubtAll(NO_NAME);
    const full = fullLabelsRead(spec.names, variables);
    if (full.some((label) => !names.includes(label)))
      doubtAll("its claim is made from a label that is full, and may have been cut short");
    const given = spec.namespace && attempt(() => spec.namespace?.evaluate(variables));
    const isLegal = typeof given === "string" && isDnsLabel(given);
    for (const name of names) {
      this.#claims.set(`${isLegal ? given : own}/${name}`, claimant).set(`/${name}`, claimant);
      if (spec.namespace !== undefined && !isLegal) doubt(ANY, name, "its claim gives no legal namespace");
    }
  }

  claimantOf({ namespace, name }: Claimed): Claimant | undefined {
    if (namespace === undefined) return this.#claims.get(`/${name}`);
    return this.#claims.get(`${namespace}/${name}`) ?? this.#claims.get(`${ANY}/${name}`);
  }

  /** Why "nothing claims it" can't be said. */
  doubtAbout({ namespace, name }: Claimed): string | undefined {
    if (cutsOf(name).some((cut) => this.claimantOf({ namespace, name: cut }) !== undefined))
      return "a claim that fills a label may be this name, cut short";
    const keys =
      namespace === undefined ? [`/${ANY}`] : [`${namespace}/${ANY}`, `${ANY}/${ANY}`, `${ANY}/${name}`];
    return keys.map((key) => this.#doubts.get(key)).find((why) => why !== undefined);
  }
}

function namesIn(value: unknown): string[] {
  const names = [value].flat().filter((name) => name != null && name !== "");
  // `shop/db` claims something, and no object has that name.
  if (names.every((name): name is string => typeof name === "string" && isPathSegment(name))) return names;
  throw new RuleError(NO_NAME);
}
