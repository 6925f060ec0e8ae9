import { dirname, resolve } from "node:path";
import { parseDuration } from "../model/duration.ts";
import type { AdapterCommand } from "../model/external.ts";
import { kindKey } from "../model/kind.ts";
import { isDnsLabel, looksLikeKubeconfig } from "../model/names.ts";
import { didYouMean } from "../model/nearest.ts";
import { ITEM_KIND, type ClusterSource, type OwnerSource, type SourceName } from "../model/source.ts";
import { listOf } from "./config/list-of.ts";
import type { Place } from "./config/place.ts";
import type { ClaimSource, OwnerSource as WrittenOwner, RuleSource, WrittenSource } from "./config/schema.ts";
import type { ClaimSpec, LookupSpec, OwnerSpec, Rule } from "./rule.ts";

export type Sources = ReadonlyMap<string, OwnerSource>;

const DEFAULT_ADAPTER_TIMEOUT_MS = 30_000;
const CLUSTER_KEYS = ["context", "kubeconfig", "uid", "presets"] as const;
const COMMAND_KEYS = ["anchor", "timeout"] as const;
const KEYS_OF_OBJECTS = [
  "kind",
  "namespace",
  "anyNamespace",
  "uid",
  "ifKindRemoved",
  "anyKind",
  "labelsAt",
] as const;

/** `file` is the config, beside which a relative `kubeconfig` is sought. */
export function compileSources(written: Record<string, WrittenSource>, place: Place, file: string): Sources {
  const sources = new Map(
    Object.entries(written).map(([name, source]) => [
      name,
      compileSource(name, source, place.at(name), file),
    ]),
  );
  refuseSharedTokens(sources, place);
  return sources;
}

/** The shipped adapter for a forge that a source runs, and its `--api`. */
function forgeOf(source: OwnerSource): { forge: string; api: string } | undefined {
  const [program, subcommand, forge = "", ...args] = source.type === "command" ? source.adapter.command : [];
  if (program !== "kgc" || subcommand !== "adapter" || !["github", "gitlab"].includes(forge))
    return undefined;
  const api =
    /--api[= ](\S+)/.exec(args.join(" "))?.[1] ??
    (forge === "github" ? "https://api.github.com" : "https://gitlab.com");
  return { forge, api: URL.canParse(api) ? new URL(api).origin : api };
}

/** An adapter has one variable for its token, so two servers would each get the other's. */
function refuseSharedTokens(sources: Sources, place: Place): void {
  const firsts = new Map<string, { name: string; api: string }>();
  for (const source of sources.values()) {
    const { forge, api } = forgeOf(source) ?? {};
    if (forge === undefined || api === undefined) continue;
    const first = firsts.get(forge) ?? { name: source.name, api };
    firsts.set(forge, first);
    if (first.api !== api)
      place
        .at(source.name, "command")
        .refuse(
          `its server is not that of ${first.name}, and both would be sent ${forge.toUpperCase()}_TOKEN. Give each a config of its own.`,
        );
  }
}

function compileSource(name: string, source: WrittenSource, place: Place, file: string): OwnerSource {
  const { command, context, kubeconfig, timeout } = source;
  if (!isDnsLabel(name)) place.refuse("a source's name is up to 63 lower-case letters, digits and dashes.");
  if ((command ?? context ?? kubeconfig) === undefined)
    place.refuse("it needs a command, or a cluster's context or kubeconfig.");
  const stray = (command === undefined ? COMMAND_KEYS : CLUSTER_KEYS).find(
    (key) => source[key] !== undefined,
  );
  if (stray !== undefined) {
    const other =
      command === undefined ? "a command. A cluster's pin is uid" : "a cluster. A command's pin is anchor";
    place.at(stray).refuse(`it is only for ${other}.`);
  }
  if (command !== undefined)
    return {
      type: "command",
      name,
      adapter: compileAdapter({ command, timeout }, place),
      pin: source.anchor,
    };
  if (kubeconfig !== undefined && looksLikeKubeconfig(kubeconfig))
    place.at("kubeconfig").refuse("it takes a path, but holds what looks like a file's content.");
  const path = kubeconfig && resolve(dirname(file), kubeconfig);
  return {
    type: "cluster",
    name,
    context,
    kubeconfig: path,
    pin: source.uid,
    presets: listOf(source.presets),
  };
}

export function compileAdapter(
  source: NonNullable<RuleSource["dependents"]["external"]>,
  place: Place,
): AdapterCommand {
  const [program = "", ...args] = source.command;
  if (program === "") place.at("command").refuse("its first word, the program, is empty.");
  const timeoutMs = place.optional("timeout", source.timeout, (text) => parseDuration(String(text)));
  if (timeoutMs === 0) place.at("timeout").refuse("it must be more than 0.");
  return { command: [program, ...args], timeoutMs: timeoutMs ?? DEFAULT_ADAPTER_TIMEOUT_MS };
}

/** The source that a link names, if any. */
export function sourceNamed(
  { source: name }: WrittenOwner | ClaimSource,
  place: Place,
  sources: Sources,
): OwnerSource | undefined {
  if (name === undefined) return undefined;
  const hint = didYouMean(name, sources.keys()) || " Define it under the top-level key sources.";
  return sources.get(name) ?? place.at("source").refuse(`no source is named ${JSON.stringify(name)}.${hint}`);
}

/** The owner's kind, which an item of a command doesn't spell. */
export function kindOfOwner(
  owner: WrittenOwner,
  source: OwnerSource | undefined,
  place: Place,
): NonNullable<WrittenOwner["kind"]> {
  if (source?.type !== "command") return owner.kind ?? place.at("kind").refuse("this key is required.");
  const stray = KEYS_OF_OBJECTS.find((key) => owner[key] !== undefined);
  if (stray !== undefined)
    place.at(stray).refuse(`${source.name} is a command, whose owners are found by name or labels alone.`);
  const { forge } = forgeOf(source) ?? {};
  if (owner.labels && forge !== undefined)
    place.at("labels").refuse(`${forge} takes only name, since only its get proves a request closed.`);
  return kindKey(ITEM_KIND);
}

/** A lookup reads the swept cluster, which may serve the owners' kind too, and would then answer that there are none. */
export function refuseBlindLookups(rule: Rule): void {
  for (const lookup of rule.lookups) {
    const [source] = linksLike(lookup, rule)
      .flatMap(({ sources }) => sources)
      .filter((each) => !lookup.sources.includes(each));
    if (source === undefined) continue;
    rule.place
      .at("lookups", lookup.key)
      .refuse(
        `it reads the swept cluster, and this kind's owners live in ${source}. Add ${rule.id} to that source's presets, to look in both.`,
      );
  }
}

/** The rule as `presets` asks for it: it seeks its owners in this cluster, and in the swept one. */
export function seekingIn(rule: Rule, source: ClusterSource): Rule {
  const spread = <Spec extends { readonly sources: readonly SourceName[] }>(spec: Spec): Spec =>
    rule.sources.some(({ type, name }) => type === "command" && spec.sources.includes(name))
      ? spec
      : { ...spec, sources: [...new Set([undefined, ...spec.sources, source.name])] };
  return {
    ...rule,
    sources: [...new Set([...rule.sources, source])],
    owners: rule.owners.map((owner) => (isAboutItself(owner, rule) ? owner : spread(owner))),
    claims: rule.claims.map(spread),
    // A lookup among the owners would miss those that live there.
    lookups: rule.lookups.map((lookup) => (linksLike(lookup, rule).length > 0 ? spread(lookup) : lookup)),
  };
}

/** An advisory rule's link to the dependent itself. In a source it would take the right to read every kind. */
function isAboutItself({ kind, name, namespace, anyNamespace }: OwnerSpec, { action }: Rule): boolean {
  const isOwnKind = kind.reads.reads("resource", "kind") && !kind.reads.reads("object");
  const isOwnName = name?.path?.steps.join(".") === "metadata.name";
  return action === "advisory" && isOwnKind && isOwnName && namespace === undefined && !anyNamespace;
}

/** The links that spell the lookup's kind, also in their CEL, in any of kubectl's ways but a short name. */
function linksLike({ kind }: LookupSpec, { owners, claims }: Rule): (OwnerSpec | ClaimSpec)[] {
  const partsOf = (spelling = ""): [stem: string, group: string] => {
    const [name = "", ...group] = spelling.toLowerCase().split(".");
    return [name.replace(/[eisy]+$/, ""), group.join(".").replace(/^v\d\w*(\.|$)/, "")];
  };
  const [stem, group] = partsOf(kind.literal);
  const isAlike = ([otherStem, otherGroup]: [string, string]): boolean =>
    stem !== "" && stem === otherStem && (group === otherGroup || group === "" || otherGroup === "");
  return [...owners, ...claims].filter(({ kind: other }) => {
    const spellings =
      typeof other === "string"
        ? [other]
        : [other.literal, ...(other.source?.match(/(?<=["'])[A-Za-z][\w.-]*(?=["'])/g) ?? [])];
    return spellings.map(partsOf).some(isAlike);
  });
}
