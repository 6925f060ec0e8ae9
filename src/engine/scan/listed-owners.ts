import { claimReader } from "../../link/claims.ts";
import { labelsAt, stanceTowards } from "../../link/queries.ts";
import type { Target } from "../../link/locate.ts";
import type { ClaimLink, Link, OwnerLink } from "../../link/rules.ts";
import type { Catalog } from "../../model/catalog.ts";
import type { Graph } from "../../model/graph.ts";
import { kindKey, type Kind } from "../../model/kind.ts";
import { objectKey, type ScannedObject } from "../../model/scanned.ts";
import { valueAt, type KubeObject } from "../../model/object.ts";
import { parseSelector } from "../../model/selector.ts";
import type { SourceName } from "../../model/source.ts";
import { textOf } from "../../proof/names.ts";
import type { Candidate } from "../../proof/query.ts";
import type { ClaimSpec, OwnerSpec, Rule } from "../../rules/rule.ts";
import { Shape } from "../../rules/shape.ts";
import { bodyOf } from "../../rules/input.ts";
import { LabelSets } from "./label-sets.ts";

/** What the rules want remembered of one kind of owner. */
interface Interest {
  reads: Shape | undefined;
  readonly labelled: LabelIndex[];
  readonly claims: ClaimSpec[];
  /** Set where a dependent's own selector may name it. */
  labelSets?: LabelSets<ScannedObject>;
}

/** The owners that have all the labels of one spec, by their values. */
interface LabelIndex {
  readonly spec: OwnerSpec;
  readonly keys: readonly string[];
  readonly owners: Map<string, ScannedObject>;
}

/** In a key, the namespace of a claim that holds in every one. */
const EVERYWHERE = "*";

/** The owners that the scan saw, indexed as the rules look for them. It can only show that one is present. */
export class ListedOwners {
  readonly #graph: Graph;
  readonly #source: SourceName;
  readonly #ofSource: (source: string) => ListedOwners | undefined;
  readonly #interests = new Map<Kind, Interest>();
  readonly #bodies = new Map<string, unknown>();
  readonly #byLabels = new Map<OwnerSpec, LabelIndex>();
  /** For owners that are sought by labels, under `anyKind` or a kind that the rule computes. Any object may be one. */
  readonly #ofAnyKind: LabelIndex[] = [];
  readonly #byTemplate = new Map<OwnerSpec, LabelSets<Candidate>>();
  readonly #claims = new Map<ClaimSpec, Map<string, ScannedObject>>();

  /** It holds those of the catalog's own place. `ofSource` leads to those of the config's sources. */
  constructor(
    rules: readonly Rule[],
    catalog: Catalog,
    graph: Graph,
    ofSource: (source: string) => ListedOwners | undefined = () => undefined,
  ) {
    const isHere = ({ sources }: OwnerSpec | ClaimSpec): boolean => sources.includes(catalog.source);
    this.#graph = graph;
    this.#source = catalog.source;
    this.#ofSource = ofSource;
    for (const { owners, claims } of rules) {
      for (const spec of owners.filter(isHere)) {
        if (
          (spec.anyKind || spec.kind.literal === undefined) &&
          spec.labels !== undefined &&
          spec.labelsAt === undefined
        )
          this.#ofAnyKind.push(labelIndex(spec));
        const interest = this.#interestIn(spec.kind.literal, catalog)?.interest;
        if (interest === undefined || spec.labelsAt !== undefined) continue;
        if (spec.labelSelector !== undefined) interest.labelSets ??= new LabelSets();
        if (spec.reads !== undefined) (interest.reads ??= new Shape()).include(spec.reads);
        if (spec.labels === undefined) continue;
        const index = labelIndex(spec);
        interest.labelled.push(index);
        this.#byLabels.set(spec, index);
      }
      for (const claim of claims.filter(isHere)) {
        this.#interestIn(claim.kind, catalog)?.interest.claims.push(claim);
        this.#claims.set(claim, new Map());
      }
    }
  }

  /** The kinds that the rules spell out. */
  get kinds(): Kind[] {
    return [...this.#interests.keys()];
  }

  /** What the rules read of this kind's objects as owners. */
  readsOf(kind: Kind): Shape[] {
    const interest = this.#interests.get(kind);
    return [interest, ...(interest?.claims ?? [])].flatMap((each) => each?.reads ?? []);
  }

  note(object: ScannedObject, manifest: KubeObject): void {
    const { kind } = object;
    for (const { spec, keys, owners } of this.#ofAnyKind) {
      const values = labelValues(keys, manifest.metadata.labels);
      if (values !== undefined)
        keepOldest(owners, object.namespace ?? "", values + (spec.anyKind ? "" : kindKey(kind)), object);
    }
    const interest = this.#interests.get(kind);
    if (interest === undefined) return;
    if (interest.reads !== undefined)
      this.#bodies.set(objectKey(object), bodyOf(interest.reads, kind, manifest));
    interest.labelSets?.add(object, manifest.metadata.labels);
    for (const spec of interest.claims) {
      const claims = claimReader(spec)({
        kind,
        namespace: object.namespace,
        body: bodyOf(spec.reads, kind, manifest),
      });
      for (const claim of claims.filter(({ doubt }) => doubt === undefined)) {
        const key = claimKey(textOf(claim.name) ?? "", claim.kind);
        keepOldest(this.#claims.get(spec), textOf(claim.namespace) ?? EVERYWHERE, key, object);
      }
    }
    for (const { keys, owners } of interest.labelled) {
      const values = labelValues(keys, manifest.metadata.labels);
      if (values !== undefined) keepOldest(owners, object.namespace ?? "", values, object);
    }
  }

  /** For an owner with `labelsAt`, which the scan doesn't read whole. */
  noteTemplate(spec: OwnerSpec, owner: Candidate): void {
    const sets = this.#byTemplate.get(spec) ?? new LabelSets();
    this.#byTemplate.set(spec, sets);
    sets.add({ ...owner, body: undefined }, spec.labelsAt && labelsAt(spec.labelsAt, owner.body));
  }

  /**
   * A rule that finds only released dependents has nothing to ask of an owner that the scan didn't list.
   * A link to the dependent itself only adds a condition to the others, and is nothing without them.
   */
  worthAsking({ finds }: Rule, links: Link[]): Link[] {
    if (finds !== "released") return links;
    const listed = links.filter(
      (link): link is OwnerLink => link.type === "named" && this.#placeOf(link)?.lists(link) === true,
    );
    return listed.every(({ isSelf }) => isSelf)
      ? []
      : [...listed, ...links.filter(({ type }) => type === "claim")];
  }

  lists({ target, id }: OwnerLink): boolean {
    return this.#graph.find(target.kind, id.namespace, id.name) !== undefined;
  }

  /** The listed owner, if the listing leaves no doubt that it still holds the dependent. */
  holderOf(link: Link, dependent: ScannedObject, orFinalizing = false): Candidate | undefined {
    if (link.id.source !== this.#source) return this.#placeOf(link)?.holderOf(link, dependent);
    if (link.type === "claim") return this.#claimantOf(link);
    if (link.type !== "named" && link.type !== "sought") return undefined;
    const owner = this.#ownerOf(link);
    if (owner === undefined || (link.id.uid ?? owner.uid) !== owner.uid) return undefined;
    const { is } = stanceTowards(dependent, link, owner);
    return is === "holding" || (orFinalizing && is === "owner-finalizing") ? owner : undefined;
  }

  #placeOf({ id: { source } }: Link): ListedOwners | undefined {
    return source === this.#source ? this : source === undefined ? undefined : this.#ofSource(source);
  }

  /** Undefined also where the rule reads more of the owner than the scan kept. */
  #ownerOf({ id, spec, target }: OwnerLink): Candidate | undefined {
    if (spec.labelsAt !== undefined)
      return this.#byTemplate
        .get(spec)
        ?.find(target.namespace, target.selector ?? parseSelector(id.selector ?? ""));
    const object = this.#find(spec, target);
    if (object === undefined || spec.reads === undefined) return object;
    const body = spec.kind.literal === undefined ? undefined : this.#bodies.get(objectKey(object));
    return body === undefined ? undefined : { ...object, body };
  }

  #find(
    spec: OwnerSpec,
    { kind, namespace, name = "", labels, selector }: Target,
  ): ScannedObject | undefined {
    if (selector !== undefined) return this.#interests.get(kind)?.labelSets?.find(namespace, selector);
    if (labels === undefined) return this.#graph.find(kind, namespace, name);
    const key = `${namespace ?? ""}/${labelValues(labelKeysOf(spec), labels) ?? ""}`;
    return (
      this.#byLabels.get(spec)?.owners.get(key) ??
      this.#ofAnyKind
        .find((index) => index.spec === spec)
        ?.owners.get(key + (spec.anyKind ? "" : kindKey(kind)))
    );
  }

  #claimantOf({ spec, dependent: { kind, namespace, name } }: ClaimLink): Candidate | undefined {
    const claims = this.#claims.get(spec);
    const key = claimKey(name, spec.dependentKind && kind.kind.toLowerCase());
    if (namespace === undefined) return claims?.get(`/${key}`);
    return claims?.get(`${namespace}/${key}`) ?? claims?.get(`${EVERYWHERE}/${key}`);
  }

  #interestIn(
    spelling: string | undefined,
    catalog: Catalog,
  ): { kind: Kind; interest: Interest } | undefined {
    const resolution = spelling === undefined ? undefined : catalog.resolve(spelling);
    if (resolution?.status !== "served") return undefined;
    const { kind } = resolution;
    const interest = this.#interests.get(kind) ?? { reads: undefined, labelled: [], claims: [] };
    this.#interests.set(kind, interest);
    return { kind, interest };
  }
}

function claimKey(name: string, kind: string | undefined): string {
  return kind === undefined ? name : `${name}/${kind}`;
}

/** The oldest is the likeliest to be a settled owner. */
function keepOldest(
  index: Map<string, ScannedObject> | undefined,
  namespace: string,
  key: string,
  owner: ScannedObject,
): void {
  for (const place of [`${namespace}/${key}`, `/${key}`]) {
    if (!((index?.get(place)?.createdAt ?? Infinity) < owner.createdAt)) index?.set(place, owner);
  }
}

function labelIndex(spec: OwnerSpec): LabelIndex {
  return { spec, keys: labelKeysOf(spec), owners: new Map() };
}

function labelKeysOf({ labels }: OwnerSpec): string[] {
  return [...(labels?.keys() ?? [])];
}

function labelValues(keys: readonly string[], labels: KubeObject["metadata"]["labels"]): string | undefined {
  let joined = "";
  for (const key of keys) {
    const value = valueAt(labels, key);
    if (value === undefined) return undefined;
    joined += `${value},`;
  }
  return joined;
}
