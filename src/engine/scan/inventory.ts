import { ScopeFilter } from "../../decide/scope.ts";
import type { Linker } from "../../link/linker.ts";
import { Slips } from "../../link/slips.ts";
import { Uses } from "../../link/uses.ts";
import { reclaimedWith } from "../../model/attachments.ts";
import { Catalog } from "../../model/catalog.ts";
import type { AdapterCommand } from "../../model/external.ts";
import { Graph } from "../../model/graph.ts";
import type { Discovery, Kind } from "../../model/kind.ts";
import type { ScannedObject } from "../../model/scanned.ts";
import { isRecord, type KubeObject } from "../../model/object.ts";
import type { Gap } from "../../model/report.ts";
import { isKind, VOLUME } from "../../model/well-known.ts";
import type { Detail, ListQuery, ListResult } from "../../ports/reader.ts";
import { ReadCache } from "../../read/cache.ts";
import { Coverage } from "../../read/coverage.ts";
import { excludedKinds, withoutKinds } from "../../read/exclusion.ts";
import { MOST_NAMESPACES_SCANNED_SINGLY, Reach } from "../../read/reach.ts";
import { adapterSource, type Source } from "../../read/source.ts";
import { bindRules, type BoundRule } from "../../rules/bind.ts";
import type { Rule } from "../../rules/rule.ts";
import type { Shape } from "../../rules/shape.ts";
import type { Job } from "../job.ts";
import { DormantPresets } from "./dormant-presets.ts";
import { ListedOwners } from "./listed-owners.ts";
import type { OpenSource } from "./open-sources.ts";
import { SourceScan } from "./source-scan.ts";
import { Trimmer } from "./trimmer.ts";

/** All that one scan knows of a cluster. */
export class Inventory {
  readonly job: Job;
  readonly catalog: Catalog;
  readonly scope: ScopeFilter;
  readonly rules: ReadonlyMap<string, BoundRule>;
  /** The swept cluster or its dump, less the excluded kinds. */
  readonly source: Source;
  readonly linker: Linker;
  readonly cache: ReadCache;
  readonly slips: Slips;
  readonly graph = new Graph();
  readonly coverage = new Coverage();
  readonly reach: Reach;
  readonly listedOwners: ListedOwners;
  readonly trimmer: Trimmer;
  readonly dormant: DormantPresets;
  /** The config's, by name. */
  readonly sources = new Map<string, SourceScan>();
  readonly warnings: string[] = [];
  readonly #gaps = new Map<string, Gap>();
  readonly #rulesByKind = new Map<Kind, Rule[]>();

  #uses: Uses | undefined;

  constructor(job: Job, discovery: Discovery, opened: readonly OpenSource[] = []) {
    const { source, policy } = job;
    const catalog = new Catalog(discovery, { sources: opened.map((each) => each.catalog) });
    const namespaces = [...new Set(job.judgesOnlyIn ?? policy.scope.namespaces)];
    const isDump = source.type === "dump";
    const concurrency = job.readConcurrency ?? job.concurrency;
    this.job = job;
    this.catalog = catalog;
    this.scope = new ScopeFilter({ ...policy.scope, namespaces }, catalog);
    this.rules = bindRules(job.rules, catalog, isDump);
    const reader = withoutKinds(source.reader, excludedKinds(policy.excludedKinds, catalog, isDump));
    this.source = { ...reader, isLive: !isDump };
    this.linker = { catalog, rules: job.rules, isPartial: isDump };
    this.trimmer = new Trimmer(policy.scope.selector);
    this.dormant = new DormantPresets(this.rules.values());
    const keeping = this.keepingRules();
    this.listedOwners = new ListedOwners(
      keeping.map(({ rule }) => rule),
      catalog,
      this.graph,
      (name) => this.sources.get(name)?.listedOwners,
    );
    this.reach = new Reach({
      namespaces: mayNarrow(job, namespaces) ? namespaces : undefined,
      kinds: catalog.kinds,
      graph: this.graph,
      coverage: this.coverage,
      concurrency,
      list: (kind, onNews) => this.list(kind, undefined, onNews),
    });
    this.slips = new Slips(keeping, catalog, {
      widen: (kinds) => this.reach.widen(kinds),
      allowNoOwners: policy.allowNoOwners,
      schemaOf: async (kind) => this.cacheOf(kind)?.options.source.schema?.(kind),
      warn: (warning) => this.warn(warning),
    });
    this.cache = new ReadCache({
      source: this.source,
      clock: source.clock,
      concurrency,
      kinds: catalog.kinds,
      graph: this.graph,
      coverage: this.coverage,
      reach: this.reach,
      onObject: (kind, object) => this.slips.note(kind, object),
      cacheOf: (name) => this.sources.get(name)?.cache,
    });
    for (const each of opened)
      this.sources.set(each.spec.name, new SourceScan(each, keeping, this.slips, job));
    for (const { rule, kinds, gaps } of keeping) {
      for (const kind of kinds) this.#rulesByKind.set(kind, [...this.rulesOf(kind), rule]);
      for (const gap of gaps) this.addGap(gap);
    }
  }

  get uses(): Uses {
    return (this.#uses ??= new Uses(this.job.uses ?? [], this.catalog));
  }

  get gaps(): Gap[] {
    const ofSources = [...this.sources.values()].flatMap(({ gaps }) => gaps);
    return [...new Map([...this.#gaps, ...ofSources.map((gap) => [keyOfGap(gap), gap] as const)]).values()];
  }

  addGap(gap: Gap): void {
    const key = keyOfGap(gap);
    if (!this.#gaps.has(key)) this.#gaps.set(key, gap);
  }

  warn(warning: string): void {
    if (!this.warnings.includes(warning)) this.warnings.push(warning);
  }

  activeRules(): BoundRule[] {
    return [...this.rules.values()].filter(({ active }) => active);
  }

  /** The active rules, and those that are off but still keep. */
  keepingRules(): BoundRule[] {
    return [...this.rules.values()].filter(({ keeps }) => keeps);
  }

  /** The cache of the place that serves the kind. */
  cacheOf({ source }: Kind): ReadCache | undefined {
    return source === undefined ? this.cache : this.sources.get(source)?.cache;
  }

  sourceOf(adapter: AdapterCommand): Source {
    return adapterSource(adapter, this.job.source.external);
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
    this.slips.note(kind, manifest);
    // Some aggregated APIs make up objects, which nothing can own.
    if (!uid) {
      this.coverage.noteMissingUid(kind);
      return undefined;
    }
    if (isRecord(manifest.spec) && isKind(kind, VOLUME))
      this.graph.noteVolume(uid, reclaimedWith(manifest.spec));
    const known = this.graph.known({ uid, name, namespace: kind.namespaced ? namespace : undefined });
    // A dump never changes, and its objects may lack a resourceVersion.
    if (known?.kind === kind && (!this.source.isLive || known.resourceVersion === resourceVersion))
      return undefined;
    const object = this.trimmer.make(kind, manifest, uid, rules);
    this.graph.put(object);
    this.listedOwners.note(object, manifest);
    this.dormant.note(object, manifest);
    return object;
  }

  /** Lists a kind into the graph, and hands over what is new there. */
  list(
    kind: Kind,
    namespace: string | undefined,
    onObject?: (object: ScannedObject) => void,
    only?: Pick<ListQuery, "name" | "labelSelector">,
  ): Promise<ListResult> {
    const rules = this.rulesOf(kind);
    const ignoresManagedFields = !this.#readsOf(kind).some((shape) =>
      shape.reads("metadata", "managedFields"),
    );
    const ignoresFieldSets = this.#readsOf(kind).every(readsOnlyManagers);
    const query = { kind, namespace, detail: this.detailOf(kind), ignoresManagedFields, ignoresFieldSets };
    return this.source.list({ ...query, ...only }, (page) => {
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

function keyOfGap({ what, rule }: Gap): string {
  return JSON.stringify([what, rule]);
}

/** A dump is in memory already. */
function mayNarrow({ source, scansEveryNamespace }: Job, namespaces: readonly string[]): boolean {
  const isFew = namespaces.length > 0 && namespaces.length <= MOST_NAMESPACES_SCANNED_SINGLY;
  return isFew && source.type === "cluster" && scansEveryNamespace !== true;
}

/** Whether it reads no more of `managedFields` than each entry's `manager`. */
function readsOnlyManagers(object: Shape): boolean {
  if (!object.reads("metadata", "managedFields")) return true;
  const metadata = object.fields.get("metadata");
  const list = metadata?.fields.get("managedFields");
  const entry = list?.elements;
  const isNarrow = [object, metadata, entry].every((shape) => shape?.whole === false && !shape.elements);
  return (
    isNarrow && list?.whole === false && [...(entry?.fields.keys() ?? [])].every((key) => key === "manager")
  );
}
