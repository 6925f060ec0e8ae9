import type { Kind } from "../model/kind.ts";
import { isDnsLabel, isPathSegment } from "../model/names.ts";
import { EXTERNAL_KIND } from "../model/scanned.ts";
import { ANY, exactly, fillsLabel, type Name } from "../proof/names.ts";
import type { Candidate, Claim } from "../proof/query.ts";
import { resourceOf } from "../rules/input.ts";
import { attempt, RuleError } from "../rules/rule-error.ts";
import type { ClaimSpec } from "../rules/rule.ts";
import { labelsRead, namespaceFrom } from "./label-names.ts";
import { nameTestOf } from "./locate.ts";

const NO_NAME = "its claim is neither a name nor a list of names";

export type ClaimReader = (claimant: Pick<Candidate, "kind" | "namespace" | "body">) => Claim[];

const readers = new WeakMap<ClaimSpec, Map<Kind | undefined, ClaimReader>>();

/** One function for each spec and kind of dependent, so that a listing's claims are indexed once. */
export function claimReader(spec: ClaimSpec, claimed?: Kind): ClaimReader {
  const ofSpec = readers.get(spec) ?? new Map<Kind | undefined, ClaimReader>();
  const isName = claimed === EXTERNAL_KIND ? isPathSegment : nameTestOf(claimed);
  const reader: ClaimReader = ofSpec.get(claimed) ?? ((claimant) => claimsOf(claimant, spec, isName));
  readers.set(spec, ofSpec.set(claimed, reader));
  return reader;
}

function claimsOf(
  { kind, namespace, body }: Parameters<ClaimReader>[0],
  spec: ClaimSpec,
  isName: (name: string) => boolean,
): Claim[] {
  const variables = { object: body, owner: body, resource: resourceOf(kind) };
  const own = exactly(namespace);
  const onEveryName = (doubt: string): Claim => ({ namespace: spec.namespace ? ANY : own, name: ANY, doubt });
  const names = attempt(() => namesIn(spec.names.evaluate(variables)));
  if (names instanceof RuleError) return [onEveryName(names.message)];

  const { labels, keys } = labelsRead([spec.names], variables);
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
    namespace: isLegal ? namespaceFrom(given, [spec.namespace], variables) : own,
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
