import type { Kind } from "../model/kind.ts";
import { isDnsLabel, isKindSpelling, isPathSegment } from "../model/names.ts";
import { EXTERNAL_KIND } from "../model/scanned.ts";
import { ANY, exactly, fillsLabel, type Name } from "../proof/names.ts";
import type { Candidate, Claim } from "../proof/query.ts";
import type { Variables } from "../rules/cel/expression.ts";
import { resourceOf } from "../rules/input.ts";
import { attempt, RuleError } from "../rules/rule-error.ts";
import type { ClaimSpec } from "../rules/rule.ts";
import { labelsRead, namespaceFrom } from "./label-names.ts";
import { nameTestOf } from "./locate.ts";

const NO_NAME = "its claim is neither a name nor a list of names";
const OTHER_KIND = "it claims this name, in what may be another kind";

/** `kind` is in lower case, with no group. Without it, the claim is on objects of any kind. */
export type KindClaim = Claim & { readonly kind?: string | undefined };

export type ClaimReader = (claimant: Pick<Candidate, "kind" | "namespace" | "body">) => KindClaim[];

const readers = new WeakMap<ClaimSpec, Map<Kind | undefined, ClaimReader>>();

/** One function for each spec and kind of dependent, so that a listing's claims are indexed once. */
export function claimReader(spec: ClaimSpec, claimed?: Kind): ClaimReader {
  const ofSpec = readers.get(spec) ?? new Map<Kind | undefined, ClaimReader>();
  const reader: ClaimReader = ofSpec.get(claimed) ?? ((claimant) => claimsOf(claimant, spec, claimed));
  readers.set(spec, ofSpec.set(claimed, reader));
  return reader;
}

function claimsOf(
  { kind, namespace, body }: Parameters<ClaimReader>[0],
  spec: ClaimSpec,
  claimed: Kind | undefined,
): KindClaim[] {
  const variables = { object: body, owner: body, resource: resourceOf(kind) };
  const own = exactly(namespace);
  const { each, dependentKind } = spec;
  const items = each === undefined ? [undefined] : attempt(() => each.evaluate(variables) ?? []);
  if (!Array.isArray(items))
    return [claimOnEveryName(spec, own, items instanceof RuleError ? items.message : "each gives no list")];
  // Searching the whole list for labels again with each element would take quadratic time.
  const { labels, keys } = labelsRead([each], variables);
  const ofItem = labels.length + keys.length > 0 ? spec : { ...spec, each: undefined };
  return items.flatMap((item: unknown) => {
    const spelling = dependentKind && attempt(() => dependentKind.evaluate({ ...variables, item }));
    // A kind that can't be read may be any. Its group is left aside, since one kind may be served in two.
    const kind =
      typeof spelling === "string" && isKindSpelling(spelling)
        ? spelling.toLowerCase().split(".")[0]
        : undefined;
    const isOfOtherKind = !!kind && claimed !== undefined && !mayBeSpelt(claimed, kind);
    if (isOfOtherKind && spec.trustsKind) return [];
    const claims = claimsIn({ ...variables, item }, ofItem, own, claimed);
    if (isOfOtherKind)
      return claims.filter(({ name }) => name.is !== "any").map((claim) => ({ ...claim, doubt: OTHER_KIND }));
    return kind ? claims.map((claim) => ({ ...claim, kind })) : claims;
  });
}

function mayBeSpelt({ kind, plural, aliases }: Kind, spelling: string): boolean {
  return [kind.toLowerCase(), plural, ...aliases].includes(spelling);
}

function claimOnEveryName(spec: ClaimSpec, own: Name, doubt: string): Claim {
  return { namespace: spec.namespace ? ANY : own, name: ANY, doubt };
}

function claimsIn(variables: Variables, spec: ClaimSpec, own: Name, claimed: Kind | undefined): Claim[] {
  const isName = claimed === EXTERNAL_KIND ? isPathSegment : nameTestOf(claimed);
  const onEveryName = (doubt: string): Claim => claimOnEveryName(spec, own, doubt);
  const names = attempt(() => {
    const given = spec.names.evaluate(variables);
    // The element is there, so it stands for a claim, perhaps by a selector.
    if (variables.item !== undefined && (given ?? "") === "")
      throw new RuleError("an element of each gives no name");
    return namesIn(given);
  });
  if (names instanceof RuleError) return [onEveryName(names.message)];

  const { labels, keys } = labelsRead([spec.names, spec.each], variables);
  const nameOf = (text: string): Name =>
    labels.length + keys.length > 0 || fillsLabel(text)
      ? {
          is: "mangled",
          text,
          labels: [...labels, ...keys.filter((key) => text.includes(key))],
          isFull: false,
        }
      : exactly(text);
  const given = spec.namespace && attempt(() => spec.namespace?.evaluate(variables));
  const isLegal = typeof given === "string" && isDnsLabel(given);
  const claims: Claim[] = names.map((text) => ({
    namespace: isLegal ? namespaceFrom(given, [spec.namespace, spec.each], variables) : own,
    name: nameOf(text),
  }));
  if (spec.namespace !== undefined && !isLegal) {
    const doubt = "its claim gives no legal namespace";
    for (const text of names) claims.push({ namespace: ANY, name: nameOf(text), doubt });
  }
  // `db, tls` is a list that was not split, or not trimmed, also where a name may look like that.
  if (names.some((name) => !isName(name) || /[\s,]/.test(name))) claims.push(onEveryName(NO_NAME));
  if (labels.some((label) => fillsLabel(label) && !names.includes(label)))
    claims.push(onEveryName("its claim is made from a label that is full, and may have been cut short"));
  return claims;
}

function namesIn(value: unknown): string[] {
  const names = [value].flat().filter((name) => name != null && name !== "");
  // `shop/db` claims something, and no object has that name.
  if (names.every((name): name is string => typeof name === "string" && isPathSegment(name))) return names;
  throw new RuleError(NO_NAME);
}
