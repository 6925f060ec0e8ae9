import { claimReader } from "../../link/claims.ts";
import { stanceTowards } from "../../link/queries.ts";
import type { ClaimLink, Link, OwnerLink } from "../../link/rules.ts";
import type { Catalog } from "../../model/catalog.ts";
import type { Graph } from "../../model/graph.ts";
import type { Kind } from "../../model/kind.ts";
import { objectKey, type ScannedObject } from "../../model/scanned.ts";
import { valueAt, type KubeObject } from "../../model/object.ts";
import { textOf } from "../../proof/names.ts";
import type { Candidate } from "../../proof/query.ts";
import type { ClaimSpec, OwnerSpec, Rule } from "../../rules/rule.ts";
import { Shape } from "../../rules/shape.ts";
import { bodyOf } from "../../rules/input.ts";

/** What the rules want remembered of one kind of owner. */
interface Interest {
  reads: Shape | undefined;
  readonly labelled: OwnerSpec[];
  readonly claims: ClaimSpec[];
}

/** In a key, the namespace of a claim that holds in every one. */
const EVERYWHERE = "*";

/** The owners that the scan saw, indexed as the rules look for them. It can only show that one is present. */
export class ListedOwners {
  readonly #graph: Graph;
  readonly #interests = new Map<Kind, Interest>();
  readonly #bodies = new Map<string, unknown>();
  readonly #byLabels = new Map<OwnerSpec, Map<string, ScannedObject>>();
  readonly #claims = new Map<ClaimSpec, Map<string, ScannedObject>>();

  constructor(rules: readonly Rule[], catalog: Catalog, graph: Graph) {
    this.#graph = graph;
    for (const { owners, claim } of rules) {
      for (const spec of owners) {
        const interest = this.#interestIn(spec.kind.literal, catalog)?.interest;
        if (interest === undefined) continue;
        if (spec.reads !== undefined) (interest.reads ??= new Shape()).include(spec.reads);
        if (spec.labels === undefined) continue;
        interest.labelled.push(spec);
        this.#byLabels.set(spec, new Map());
      }
      const claimants = this.#interestIn(claim?.kind, catalog);
      if (claim === undefined || claimants === undefined) continue;
      claimants.interest.claims.push(claim);
      this.#claims.set(claim, new Map());
    }
  }

  /** What the rules read of this kind's objects as owners. */
  readsOf(kind: Kind): Shape[] {
    const interest = this.#interests.get(kind);
    return [interest, ...(interest?.claims ?? [])].flatMap((each) => each?.reads ?? []);
  }

  note(object: ScannedObject, manifest: KubeObject): void {
    const { kind } = object;
    const interest = this.#interests.get(kind);
    if (interest === undefined) return;
    if (interest.reads !== undefined)
      this.#bodies.set(objectKey(object), bodyOf(interest.reads, kind, manifest));
    for (const spec of interest.claims) {
      const claims = claimReader(spec)({
        kind,
        namespace: object.namespace,
        body: bodyOf(spec.reads, kind, manifest),
      });
      for (const { namespace, name } of claims.filter(({ doubt }) => doubt === undefined))
        keepOldest(this.#claims.get(spec), textOf(namespace) ?? EVERYWHERE, textOf(name) ?? "", object);
    }
    for (const spec of interest.labelled) {
      const values = labelValues(spec, manifest.metadata.labels);
      if (values !== undefined) keepOldest(this.#byLabels.get(spec), object.namespace ?? "", values, object);
    }
  }

  /** The listed owner, if the listing leaves no doubt that it still holds the dependent. */
  holderOf(link: Link, dependent: ScannedObject, orFinalizing = false): Candidate | undefined {
    if (link.type === "claim") return this.#claimantOf(link);
    if (link.type !== "named" && link.type !== "sought") return undefined;
    const owner = this.#ownerOf(link);
    if (owner === undefined || (link.id.uid ?? owner.uid) !== owner.uid) return undefined;
    const { is } = stanceTowards(dependent, link, owner);
    return is === "holding" || (orFinalizing && is === "owner-finalizing") ? owner : undefined;
  }

  /** Undefined also where the rule reads more of the owner than the scan kept. */
  #ownerOf({ spec, target }: OwnerLink): Candidate | undefined {
    const { kind, namespace, name = "", labels } = target;
    const object =
      labels === undefined
        ? this.#graph.find(kind, namespace, name)
        : this.#byLabels.get(spec)?.get(`${namespace ?? ""}/${labelValues(spec, labels) ?? ""}`);
    if (object === undefined || spec.reads === undefined) return object;
    const body = spec.kind.literal === undefined ? undefined : this.#bodies.get(objectKey(object));
    return body === undefined ? undefined : { ...object, body };
  }

  #claimantOf({ spec, dependent: { namespace, name } }: ClaimLink): Candidate | undefined {
    const claims = this.#claims.get(spec);
    if (namespace === undefined) return claims?.get(`/${name}`);
    return claims?.get(`${namespace}/${name}`) ?? claims?.get(`${EVERYWHERE}/${name}`);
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

function labelValues(spec: OwnerSpec, labels: KubeObject["metadata"]["labels"]): string | undefined {
  let joined = "";
  for (const key of spec.labels?.keys() ?? []) {
    const value = valueAt(labels, key);
    if (value === undefined) return undefined;
    joined += `${value},`;
  }
  return joined;
}
