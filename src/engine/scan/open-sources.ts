import { Catalog } from "../../model/catalog.ts";
import { messageOf, RunError } from "../../model/errors.ts";
import type { OwnerSource } from "../../model/source.ts";
import { clusterSource, commandSource, type SourceReader } from "../../read/owner-source.ts";
import { Pin } from "../../read/pin.ts";
import { NOTHING_OUTSIDE_A_DUMP } from "../../read/source.ts";
import type { RuleSet } from "../../rules/rule-set.ts";
import type { Job } from "../job.ts";

/** One of the config's sources, as a scan finds it. */
export interface OpenSource {
  readonly spec: OwnerSource;
  readonly catalog: Catalog;
  /** Undefined for a cluster that can't be asked. Its catalog says why. */
  readonly reader: SourceReader | undefined;
  readonly pin: Pin | undefined;
  /** Without a pin: what to add to the config. */
  readonly pinToAdd: string | undefined;
}

/** A rule that `--only` leaves out still keeps what its owners hold. */
export function sourcesInUse(rules: RuleSet): OwnerSource[] {
  const on = [...rules.values()].filter(({ state }) => state === "on");
  return [...new Set(on.flatMap(({ rule }) => rule?.sources ?? []))];
}

/** Never rejects: a source that is down stops no other rule. */
export function openSources(job: Job): Promise<OpenSource[]> {
  return Promise.all(sourcesInUse(job.rules).map((spec) => open(spec, job)));
}

export async function readerOf(spec: OwnerSource, { source }: Job): Promise<SourceReader> {
  if (spec.type === "command") return commandSource(spec, source.external);
  if (source.connectTo === undefined) throw new RunError(NOTHING_OUTSIDE_A_DUMP);
  return clusterSource(spec, await source.connectTo(spec));
}

async function open(spec: OwnerSource, job: Job): Promise<OpenSource> {
  const { name, pin: pinned } = spec;
  try {
    const reader = await readerOf(spec, job);
    const pin = pinned === undefined ? undefined : new Pin(() => reader.checkPin(pinned), job.source.clock);
    // A command's one kind is no answer of its own. A cluster's discovery says which owners it can't have.
    const discovery = await (spec.type === "cluster" && pin
      ? pin.around(() => reader.discover())
      : reader.discover());
    if (typeof discovery === "string") throw new RunError(discovery);
    const catalog = new Catalog(discovery, { source: name, isPinned: pin !== undefined });
    const pinToAdd = pin ? undefined : `add "${await reader.suggestPin()}" under sources.${name}`;
    return { spec, catalog, reader, pin, pinToAdd };
  } catch (error) {
    const catalog = Catalog.ofSourceDown(name, messageOf(error).replace(/\.$/, ""));
    return { spec, catalog, reader: undefined, pin: undefined, pinToAdd: undefined };
  }
}
