import type { Catalog } from "../../model/catalog.ts";
import type { Graph } from "../../model/graph.ts";
import type { Kind } from "../../model/kind.ts";
import { objectKey, type ScannedObject } from "../../model/scanned.ts";
import { valueAt, type KubeObject } from "../../model/object.ts";
import { ClaimIndex } from "../../rules/claims.ts";
import type { ClaimLink, OwnerLink } from "../../rules/links.ts";
import type { ClaimSpec, OwnerSpec, Rule } from "../../rules/rule.ts";
import { Shape } from "../../rules/shape.ts";
import { bodyOf } from "../../rules/input.ts";

/** What the rules want remembered of one kind of owner. */
interface Interest {
  reads: Shape | undefined;
  readonly labelled: OwnerSpec[];
  readonly claims: ClaimSpec[];
}

/** The owners that the scan saw, indexed as the rules look for them. It can only show that one is present. */
export class ListedOwners {
  readonly #graph: Graph;
  readonly #interests = new Map<Kind, Interest>();
  readonly #bodies = new Map<string, unknown>();
  readonly #byLabels = new Map<OwnerSpec, Map<string, ScannedObject>>();
  readonly #claims = new Map<ClaimSpec, ClaimIndex>();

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
      this.#claims.set(claim, new ClaimIndex(claim, claimants.kind));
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
    for (const claim of interest.claims)
      this.#claims.get(claim)?.add(object, bodyOf(claim.reads, kind, manifest));
    for (const spec of interest.labelled) {
      const values = labelValues(spec, manifest.metadata.labels);
      if (values === undefined) continue;
      this.#byLabels
        .get(spec)
        ?.set(`${object.namespace ?? ""}/${values}`, object)
        .set(`/${values}`, object);
    }
  }

  /** Undefined also where the rule reads more of the owner than the scan kept. */
  ownerOf({ spec, target }: OwnerLink): { object: ScannedObject; body: unknown } | undefined {
    const { kind, namespace, name = "", labels } = target;
    const object =
      labels === undefined
        ? this.#graph.find(kind, namespace, name)
        : this.#byLabels.get(spec)?.get(`${namespace ?? ""}/${labelValues(spec, labels) ?? ""}`);
    if (object === undefined || spec.reads === undefined) return object && { object, body: undefined };
    const body = spec.kind.literal === undefined ? undefined : this.#bodies.get(objectKey(object));
    return body === undefined ? undefined : { object, body };
  }

  claimantOf({ spec, dependent }: ClaimLink): ReturnType<ClaimIndex["claimantOf"]> {
    return this.#claims.get(spec)?.claimantOf(dependent);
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

function labelValues(spec: OwnerSpec, labels: KubeObject["metadata"]["labels"]): string | undefined {
  let joined = "";
  for (const key of spec.labels?.keys() ?? []) {
    const value = valueAt(labels, key);
    if (value === undefined) return undefined;
    joined += `${value},`;
  }
  return joined;
}
