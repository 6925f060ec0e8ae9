import { ScopeFilter } from "../../decide/scope.ts";
import { Catalog } from "../../model/catalog.ts";
import { Graph } from "../../model/graph.ts";
import type { Discovery, Kind } from "../../model/kind.ts";
import type { ScannedObject } from "../../model/scanned.ts";
import type { KubeObject } from "../../model/object.ts";
import type { Gap } from "../../model/report.ts";
import type { ClusterReader, Detail, ListResult } from "../../ports/reader.ts";
import { bindRules, isSweepable, type BoundRule } from "../../rules/bind.ts";
import type { Rule } from "../../rules/rule.ts";
import type { Shape } from "../../rules/shape.ts";
import type { Job } from "../job.ts";
import { Coverage } from "./coverage.ts";
import { excludedKinds, withoutKinds } from "./exclusion.ts";
import { Trimmer } from "./trimmer.ts";
import { ListedOwners } from "./listed-owners.ts";

/** All that one scan knows of a cluster. */
export class Inventory {
  readonly job: Job;
  readonly catalog: Catalog;
  readonly scope: ScopeFilter;
  readonly rules: ReadonlyMap<string, BoundRule>;
  /** The job's reader, which refuses the excluded kinds. */
  readonly reader: ClusterReader;
  readonly graph = new Graph();
  readonly coverage = new Coverage();
  readonly listedOwners: ListedOwners;
  readonly trimmer: Trimmer;
  readonly warnings: string[] = [];
  readonly #gaps = new Map<string, Gap>();
  readonly #rulesByKind = new Map<Kind, Rule[]>();

  constructor(job: Job, discovery: Discovery) {
    const { source, policy } = job;
    const catalog = new Catalog(discovery);
    const isDump = source.type === "dump";
    this.job = job;
    this.catalog = catalog;
    this.scope = new ScopeFilter(policy.scope, catalog);
    this.rules = bindRules(job.rules, catalog, isDump);
    this.reader = withoutKinds(source.reader, excludedKinds(policy.excludedKinds, catalog, isDump));
    this.trimmer = new Trimmer(policy.scope.selector);
    const active = this.activeRules();
    this.listedOwners = new ListedOwners(
      active.map(({ rule }) => rule),
      catalog,
      this.graph,
    );
    for (const { rule, kinds, gaps } of active) {
      for (const kind of kinds) this.#rulesByKind.set(kind, [...this.rulesOf(kind), rule]);
      for (const gap of gaps) this.addGap(gap);
    }
  }

  get gaps(): Gap[] {
    return [...this.#gaps.values()];
  }

  addGap(gap: Gap): void {
    const key = JSON.stringify([gap.what, gap.rule]);
    if (!this.#gaps.has(key)) this.#gaps.set(key, gap);
  }

  activeRules(): BoundRule[] {
    return [...this.rules.values()].filter(({ active }) => active);
  }

  sweepableKinds(): Kind[] {
    return this.catalog.kinds.filter(isSweepable);
  }

  rulesOf(kind: Kind): readonly Rule[] {
    return this.#rulesByKind.get(kind) ?? [];
  }

  detailOf(kind: Kind): Detail {
    return this.#readsOf(kind).some(({ needsFullObject }) => needsFullObject) ? "full" : "metadata";
  }

  /** Adds an object, read in its kind's `detailOf`, to the graph. Undefined if that is no news. */
  record(kind: Kind, manifest: KubeObject, rules = this.rulesOf(kind)): ScannedObject | undefined {
    const { uid, namespace, name, resourceVersion } = manifest.metadata;
    // Some aggregated APIs make up objects, which nothing can own.
    if (!uid) return undefined;
    const known = this.graph.known({ uid, name, namespace: kind.namespaced ? namespace : undefined });
    if (known?.kind === kind && known.resourceVersion === resourceVersion) return undefined;
    const object = this.trimmer.make(kind, manifest, uid, rules);
    this.graph.put(object);
    this.listedOwners.note(object, manifest);
    return object;
  }

  /** Lists a kind into the graph, and hands over what is new there. */
  list(
    kind: Kind,
    namespace: string | undefined,
    onObject?: (object: ScannedObject) => void,
  ): Promise<ListResult> {
    const rules = this.rulesOf(kind);
    const ignoresManagedFields = !this.#readsOf(kind).some((shape) =>
      shape.reads("metadata", "managedFields"),
    );
    const query = { kind, namespace, detail: this.detailOf(kind), ignoresManagedFields };
    return this.reader.list(query, (page) => {
      for (const manifest of page) {
        const object = this.record(kind, manifest, rules);
        if (object !== undefined) onObject?.(object);
      }
      if (onObject === undefined) this.job.onProgress?.({ step: "scanning", done: this.graph.size });
    });
  }

  #readsOf(kind: Kind): Shape[] {
    return [...this.rulesOf(kind).map(({ reads }) => reads), ...this.listedOwners.readsOf(kind)];
  }
}
