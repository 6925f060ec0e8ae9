import { parseDuration } from "../model/duration.ts";
import { parseSelector } from "../model/selector.ts";
import { PROTECTED_NAMESPACES } from "../model/well-known.ts";
import { compileClaim, compileLookup, compileOwner } from "./compile-links.ts";
import { CompileScope, parseLabelKey } from "./compile-scope.ts";
import type { Place } from "./config/place.ts";
import { listOf } from "./config/list-of.ts";
import type { RuleSource } from "./config/schema.ts";
import { parseAllowedKind, parseKindSpelling } from "./config/settings.ts";
import { successorSpec } from "./generations.ts";
import type { Rule } from "./rule.ts";
import { Shape } from "./shape.ts";
import { compileAdapter, type Sources } from "./sources.ts";

/** It also has to be legal as the name of the finalizer `kgc/ID`. */
const RULE_ID = /^[a-z0-9]([\w.-]{0,61}[a-z0-9])?$/i;

export function compileRule(
  source: RuleSource,
  place: Place,
  origin: Rule["origin"],
  sources: Sources = new Map(),
): Rule {
  checkCombinations(source, place);
  checkKeysOfAdvice(source, place);
  const { dependents } = source;
  const atDependents = place.at("dependents");
  const lookups = Object.keys(source.lookups ?? {});
  const objectType = dependents.external === undefined ? "kubernetes" : "external";
  const selecting = new CompileScope(["object", "resource", "lookups"], lookups, objectType);
  const keeping = new CompileScope(["object", "resource", "lookups", "owner", "now"], lookups, objectType);
  const looking = new CompileScope(["object", "resource"], [], objectType);

  const where = selecting.condition(atDependents.at("where"), dependents.where);
  const clauses = Array.isArray(source.keepIf) ? source.keepIf : [];
  const keepReasons = clauses.map(({ cel, because }, index) => ({
    condition: keeping.condition(place.at("keepIf", index, "cel"), cel),
    because,
  }));
  // A clause may end in a comment.
  const anyClause = clauses.map(({ cel }) => `(${cel}\n)`).join(" || ");
  const keepIf = keeping.condition(
    place.at("keepIf"),
    Array.isArray(source.keepIf) ? anyClause : source.keepIf,
  );
  const linking = new Shape().include(selecting.reads);
  const owners = listOf(source.owner).map((owner, index) =>
    compileOwner(owner, place.at("owner", ...(Array.isArray(source.owner) ? [index] : [])), {
      lookups,
      objectType,
      linking,
      keepIf,
      sources,
    }),
  );
  if (source.generations !== undefined) owners.push(successorSpec(place.at("generations")));
  const all = new Shape().include(linking).include(keeping.reads);
  const rule = {
    id: source.id,
    origin,
    source,
    place,
    action: source.action ?? "report",
    finds: source.generations === undefined ? (source.finds ?? "orphans") : "released",
    requires: place.at("requires").check(() => listOf(source.requires).map(parseKindSpelling)),
    kinds: atDependents.at("kinds").check(() => compileKinds(listOf(dependents.kinds))),
    sources: [...sources.values()].filter(({ name }) =>
      [...listOf(source.owner), ...listOf(source.claimedBy)].some((link) => link.source === name),
    ),
    adapter: dependents.external && compileAdapter(dependents.external, atDependents.at("external")),
    selector: atDependents.optional("selector", dependents.selector, parseSelector),
    hasAnnotation: atDependents.optional("hasAnnotation", dependents.hasAnnotation, parseLabelKey),
    hasOwnerReferences: dependents.hasOwnerReferences,
    where,
    owners,
    claims: listOf(source.claimedBy).map((claim, index) =>
      compileClaim(claim, place.at("claimedBy", ...(Array.isArray(source.claimedBy) ? [index] : [])), {
        sources,
        isAdvisory: source.action === "advisory",
      }),
    ),
    generations: source.generations,
    lookups: Object.entries(source.lookups ?? {}).map((entry) =>
      compileLookup(entry, place.at("lookups", entry[0]), { scope: looking, linking, all }),
    ),
    keepIf,
    keepReasons,
    after: listOf(source.after),
    finalizer: source.finalizer ?? false,
    minAgeMs: place.optional("minAge", source.minAge, (text) => parseDuration(String(text))),
    graceMs: place.optional("grace", source.grace, (text) => parseDuration(String(text))) ?? 0,
    allowedNamespaces: listOf(source.allowNamespaces),
    allowedKinds: place.at("allowKinds").check(() => listOf(source.allowKinds).map(parseAllowedKind)),
    allowNoOwners: source.allowNoOwners ?? false,
    allowInUse: source.allowInUse ?? false,
    reads: all.include(looking.reads).field("object"),
  };
  if (rule.finalizer && !canFinalize(rule)) place.at("finalizer").refuse(FINALIZER_NEEDS);
  if (rule.adapter !== undefined) refuseWhatItemsLack(rule, place);
  for (const {
    reads,
    sources: [home = ""],
  } of owners)
    if (reads !== undefined && sources.get(home)?.type === "command") refuseWhatItemsLack({ reads }, place);
  return rule;
}

const ITEM_FIELDS = ["id", "createdAt", "labels", "apiVersion", "kind", "metadata"];
const ITEM_METADATA = ["name", "uid", "resourceVersion", "creationTimestamp", "labels"];

/** It would always read as unset: a `keepIf` would keep nothing, and a finalizer would find no items to wait for. */
function refuseWhatItemsLack(
  {
    reads,
    hasAnnotation,
    hasOwnerReferences,
  }: Partial<Pick<Rule, "hasAnnotation" | "hasOwnerReferences">> & Pick<Rule, "reads">,
  place: Place,
): void {
  const metadata = [
    ...(reads.fields.get("metadata")?.fields.keys() ?? []),
    ...(hasAnnotation ? ["annotations"] : []),
    ...(hasOwnerReferences === undefined ? [] : ["ownerReferences"]),
  ];
  const lacking =
    [...reads.fields.keys()].find((field) => !ITEM_FIELDS.includes(field)) ??
    metadata.find((field) => !ITEM_METADATA.includes(field));
  if (lacking !== undefined)
    place.refuse(
      `it reads ${JSON.stringify(lacking)} of an external item, which has only id, createdAt and labels.`,
    );
}

export const FINALIZER_NEEDS =
  "a finalizer needs external dependents, and one owner with a literal kind and a name, in the swept cluster.";

export function canFinalize({ adapter, owners, claims, sources }: Rule): boolean {
  // kgc never writes to a source.
  if (sources.length > 0) return false;
  const [owner, second] = owners;
  if (adapter === undefined || claims.length > 0 || owner === undefined || second !== undefined) return false;
  return owner.kind.literal !== undefined && owner.name !== undefined && !owner.anyNamespace && !owner.each;
}

function checkCombinations(source: RuleSource, place: Place): void {
  const { id, dependents, owner, claimedBy, after } = source;
  if (!RULE_ID.test(id))
    place.at("id").refuse("an id is up to 63 letters, digits, dots, dashes and underscores.");
  if ((dependents.kinds === undefined) === (dependents.external === undefined)) {
    place.at("dependents").refuse("it needs either kinds or external.");
  }
  if (source.generations === undefined) {
    if (owner === undefined && claimedBy === undefined) place.refuse("a rule needs owner or claimedBy.");
  } else if ((owner ?? claimedBy ?? source.finds ?? dependents.external) !== undefined) {
    place.at("generations").refuse("it can't stand beside owner, claimedBy, finds or external dependents.");
  }
  const narrowing = dependents.selector ?? dependents.hasAnnotation ?? dependents.where;
  if (claimedBy !== undefined && narrowing === undefined) {
    place
      .at("claimedBy")
      .refuse(
        "it needs a dependents.selector, hasAnnotation or where, or every unclaimed object would be an orphan.",
      );
  }
  for (const name of listOf(source.allowNamespaces).filter((each) => !PROTECTED_NAMESPACES.includes(each))) {
    place
      .at("allowNamespaces")
      .refuse(`${JSON.stringify(name)} is not protected. Only ${PROTECTED_NAMESPACES.join(", ")} are.`);
  }
  if (after !== undefined && owner === undefined)
    place.at("after").refuse("it needs an owner to compare by.");
}

/** These narrow the search for an owner in ways that no direct read confirms, so nothing is deleted on them. */
function checkKeysOfAdvice({ action, finds, owner, generations }: RuleSource, place: Place): void {
  const owners = listOf(owner);
  if (finds === "released" && (owners.length === 0 || owners.some((each) => !each.releasedIf)))
    place.at("finds").refuse("released needs a releasedIf for each owner, and at least one owner.");
  if (action === "advisory") return;
  if (generations !== undefined)
    place.at("generations").refuse("it is only for an advisory rule, since no list of uses is complete.");
  if (finds === "released") place.at("finds").refuse("released is only for an advisory rule.");
  for (const key of ["labelsAt", "anyKind"] as const)
    if (owners.some((each) => each[key] !== undefined))
      place.at("owner").refuse(`${key} is only for an advisory rule.`);
}

function compileKinds(spellings: readonly string[]): Rule["kinds"] {
  const named = spellings.filter((spelling) => spelling !== "*").map(parseKindSpelling);
  return named.length < spellings.length ? "*" : named;
}
