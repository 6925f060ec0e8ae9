import pMap from "p-map";
import type { Slips } from "../../link/slips.ts";
import { Graph } from "../../model/graph.ts";
import { resourceName, type Kind } from "../../model/kind.ts";
import type { KubeObject } from "../../model/object.ts";
import type { Gap } from "../../model/report.ts";
import { isItemKind } from "../../model/source.ts";
import type { ReadFailure } from "../../ports/reader.ts";
import { ReadCache } from "../../read/cache.ts";
import { Coverage } from "../../read/coverage.ts";
import { excludedKinds, isExclusion, withoutKinds } from "../../read/exclusion.ts";
import { Reach } from "../../read/reach.ts";
import { readFailure, type Source } from "../../read/source.ts";
import { isListable, type BoundRule } from "../../rules/bind.ts";
import type { Job } from "../job.ts";
import { ListedOwners } from "./listed-owners.ts";
import type { OpenSource } from "./open-sources.ts";
import { Trimmer } from "./trimmer.ts";

/** The owners that one scan saw in one of the config's sources. They are never dependents, so they have a graph of their own. */
export class SourceScan {
  readonly listedOwners: ListedOwners;
  readonly graph = new Graph();
  readonly coverage = new Coverage();
  /** Undefined for a cluster that can't be asked. No query leads there, since it has no kinds. */
  readonly cache: ReadCache | undefined;
  readonly #opened: OpenSource;
  readonly #rules: readonly BoundRule[];
  readonly #slips: Slips;
  readonly #trimmer = new Trimmer(undefined);

  constructor(opened: OpenSource, keeping: readonly BoundRule[], slips: Slips, job: Job) {
    const { spec, catalog, reader, pin, pinToAdd } = opened;
    const { graph, coverage } = this;
    const { kinds } = catalog;
    const { concurrency } = job;
    this.#opened = opened;
    this.#rules = keeping.filter(({ rule }) => rule.sources.includes(spec));
    this.#slips = slips;
    this.listedOwners = new ListedOwners(
      this.#rules.map(({ rule }) => rule),
      catalog,
      graph,
    );
    if (reader === undefined) return;
    const excluded = excludedKinds(job.policy.excludedKinds, catalog, true);
    const source = { ...withoutKinds(reader, excluded), isLive: reader.isLive };
    const list = (kind: Kind): ReturnType<Source["list"]> => this.#list(kind, source);
    const reach = new Reach({ namespaces: undefined, kinds, graph, coverage, concurrency, list });
    const onObject = (kind: Kind, object: KubeObject): void => slips.note(kind, object);
    const { clock } = job.source;
    this.cache = new ReadCache({
      source,
      clock,
      concurrency,
      kinds,
      graph,
      coverage,
      reach,
      onObject,
      pin,
      pinToAdd,
    });
  }

  /** Lists the kinds that the rules spell out, so that a healthy dependent costs no request. */
  async listOwners(): Promise<void> {
    if (this.cache === undefined) return;
    const { source, concurrency } = this.cache.options;
    const list = async (kind: Kind): Promise<void> =>
      this.coverage.record(kind, undefined, await this.#list(kind, source));
    await pMap(this.listedOwners.kinds.filter(isListable), list, { concurrency });
  }

  /** Asked for each report, since the pin may fail in mid-run. */
  get gaps(): Gap[] {
    const { spec, catalog, pin } = this.#opened;
    const down = catalog.whyDown ?? pin?.failure;
    const failures = this.coverage.kindsWithFailures().flatMap((kind) => {
      const failure = this.coverage.failureOf(kind);
      return failure === undefined || isExclusion(failure) ? [] : gapOf(kind, failure);
    });
    const gaps = down === undefined ? failures : [{ what: `the source ${spec.name}`, why: down }];
    const own = this.#rules.filter(({ rule, status }) => rule.origin === "config" && status.selected);
    return gaps.map((gap) => ({ ...gap, rule: own[0]?.rule.id }));
  }

  /** `sweptUid` is that of the swept cluster's kube-system. */
  warningOfPin(sweptUid: string | undefined): string | undefined {
    const { spec, pinToAdd, reader } = this.#opened;
    if (pinToAdd === undefined || reader?.isLive !== true) return undefined;
    const lead = `The source ${spec.name} has no pin, so nothing is deleted on its word.`;
    const isSwept = sweptUid !== undefined && pinToAdd.includes(sweptUid);
    return `${lead} ${isSwept ? "It is the swept cluster itself. If that is meant" : "If it is the right one"}, ${pinToAdd}.`;
  }

  async #list(kind: Kind, source: Source): ReturnType<Source["list"]> {
    const { pin } = this.#opened;
    const detail = this.listedOwners.readsOf(kind).some(({ needsFullObject }) => needsFullObject)
      ? "full"
      : "metadata";
    const list = (): ReturnType<Source["list"]> =>
      source.list({ kind, detail }, (page) => page.forEach((manifest) => this.#record(kind, manifest)));
    const result = await (pin?.around(list) ?? list());
    return typeof result === "string" ? readFailure(result) : result;
  }

  #record(kind: Kind, manifest: KubeObject): void {
    const { uid, labels = {} } = manifest.metadata;
    this.#slips.note(kind, manifest);
    if (!uid) {
      this.coverage.noteMissingUid(kind);
      return;
    }
    const object = { ...this.#trimmer.make(kind, manifest, uid, []), ...(isItemKind(kind) && { labels }) };
    this.graph.put(object);
    this.listedOwners.note(object, manifest);
  }
}

function gapOf(kind: Kind, { why, forbidden }: ReadFailure): Gap {
  const what = `${isItemKind(kind) ? "the items" : resourceName(kind)} of the source ${kind.source ?? ""}`;
  return { what, why, remedy: forbidden ? `"kgc rbac" prints the role that the source needs` : undefined };
}
