import { parseDuration } from "../model/duration.ts";
import type { AdapterCommand } from "../model/external.ts";
import { parseSelector } from "../model/selector.ts";
import { compileClaim, compileLookup, compileOwner } from "./compile-links.ts";
import { CompileScope, parseLabelKey } from "./compile-scope.ts";
import type { Place } from "./config/place.ts";
import { listOf, type RuleSource } from "./config/schema.ts";
import { parseAllowedKind, parseKindSpelling } from "./config/settings.ts";
import type { Rule } from "./rule.ts";
import { Shape } from "./shape.ts";

/** It also has to be legal as the name of the finalizer `kgc/ID`. */
const RULE_ID = /^[a-z0-9]([\w.-]{0,61}[a-z0-9])?$/i;
const DEFAULT_ADAPTER_TIMEOUT_MS = 30_000;

export function compileRule(source: RuleSource, place: Place, origin: Rule["origin"]): Rule {
  checkCombinations(source, place);
  const { dependents } = source;
  const atDependents = place.at("dependents");
  const lookups = Object.keys(source.lookups ?? {});
  const objectType = dependents.external === undefined ? "kubernetes" : "external";
  const selecting = new CompileScope(["object", "resource", "lookups"], lookups, objectType);
  const keeping = new CompileScope(["object", "resource", "lookups", "owner"], lookups, objectType);
  const looking = new CompileScope(["object", "resource"], [], objectType);

  const where = selecting.condition(atDependents.at("where"), dependents.where);
  const keepIf = keeping.condition(place.at("keepIf"), source.keepIf);
  const linking = new Shape().include(selecting.reads);
  const owners = listOf(source.owner).map((owner, index) =>
    compileOwner(owner, place.at("owner", ...(Array.isArray(source.owner) ? [index] : [])), {
      lookups,
      objectType,
      linking,
      keepIf,
    }),
  );
  const all = new Shape().include(linking).include(keeping.reads);
  const rule = {
    id: source.id,
    origin,
    source,
    place,
    action: source.action ?? "report",
    requires: place.at("requires").check(() => listOf(source.requires).map(parseKindSpelling)),
    kinds: atDependents.at("kinds").check(() => compileKinds(listOf(dependents.kinds))),
    adapter: compileAdapter(dependents.external, atDependents.at("external")),
    selector: atDependents.optional("selector", dependents.selector, parseSelector),
    hasAnnotation: atDependents.optional("hasAnnotation", dependents.hasAnnotation, parseLabelKey),
    where,
    owners,
    claim: source.claimedBy && compileClaim(source.claimedBy, place.at("claimedBy")),
    lookups: Object.entries(source.lookups ?? {}).map((entry) =>
      compileLookup(entry, place.at("lookups", entry[0]), { scope: looking, linking, all }),
    ),
    keepIf,
    after: listOf(source.after),
    finalizer: source.finalizer ?? false,
    minAgeMs: place.optional("minAge", source.minAge, (text) => parseDuration(String(text))),
    allowedKinds: place.at("allowKinds").check(() => listOf(source.allowKinds).map(parseAllowedKind)),
    allowNoOwners: source.allowNoOwners ?? false,
    allowInUse: source.allowInUse ?? false,
    reads: all.include(looking.reads).field("object"),
  };
  if (rule.finalizer && !canFinalize(rule)) place.at("finalizer").refuse(FINALIZER_NEEDS);
  if (rule.adapter !== undefined) refuseWhatItemsLack(rule, place);
  return rule;
}

const ITEM_FIELDS = ["id", "createdAt", "labels", "apiVersion", "kind", "metadata"];
const ITEM_METADATA = ["name", "uid", "resourceVersion", "creationTimestamp", "labels"];

/** It would always read as unset: a `keepIf` would keep nothing, and a finalizer would find no items to wait for. */
function refuseWhatItemsLack({ reads, hasAnnotation }: Rule, place: Place): void {
  const metadata = [
    ...(reads.fields.get("metadata")?.fields.keys() ?? []),
    ...(hasAnnotation ? ["annotations"] : []),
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
  "a finalizer needs external dependents, and one owner with a literal kind and a name.";

export function canFinalize({ adapter, owners, claim }: Rule): boolean {
  const [owner, second] = owners;
  if (adapter === undefined || claim !== undefined || owner === undefined || second !== undefined)
    return false;
  return owner.kind.literal !== undefined && owner.name !== undefined && !owner.anyNamespace && !owner.each;
}

function checkCombinations({ id, dependents, owner, claimedBy, after }: RuleSource, place: Place): void {
  if (!RULE_ID.test(id))
    place.at("id").refuse("an id is up to 63 letters, digits, dots, dashes and underscores.");
  if ((dependents.kinds === undefined) === (dependents.external === undefined)) {
    place.at("dependents").refuse("it needs either kinds or external.");
  }
  if (owner === undefined && claimedBy === undefined) place.refuse("a rule needs owner or claimedBy.");
  if (claimedBy !== undefined && dependents.selector === undefined) {
    place
      .at("claimedBy")
      .refuse("it needs a dependents.selector, or every unclaimed object would be an orphan.");
  }
  if (after !== undefined && owner === undefined)
    place.at("after").refuse("it needs an owner to compare by.");
}

function compileKinds(spellings: readonly string[]): Rule["kinds"] {
  const named = spellings.filter((spelling) => spelling !== "*").map(parseKindSpelling);
  return named.length < spellings.length ? "*" : named;
}

function compileAdapter(
  source: RuleSource["dependents"]["external"],
  place: Place,
): AdapterCommand | undefined {
  if (source === undefined) return undefined;
  const [program = "", ...args] = source.command;
  if (program === "") place.at("command").refuse("its first word, the program, is empty.");
  const timeoutMs = place.optional("timeout", source.timeout, (text) => parseDuration(String(text)));
  if (timeoutMs === 0) place.at("timeout").refuse("it must be more than 0.");
  return { command: [program, ...args], timeoutMs: timeoutMs ?? DEFAULT_ADAPTER_TIMEOUT_MS };
}
