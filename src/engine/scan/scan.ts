import pMap from "p-map";
import { RunError } from "../../model/errors.ts";
import { joinApiVersion, resourceName, type GroupKind, type Kind } from "../../model/kind.ts";
import { matchesAnyGlob } from "../../model/namespace-glob.ts";
import { EXTERNAL_KIND } from "../../model/scanned.ts";
import { isKind, NAMESPACE } from "../../model/well-known.ts";
import { isExclusion } from "../../read/exclusion.ts";
import { scanReads } from "../../read/plan.ts";
import type { Job } from "../job.ts";
import { referredKind } from "../verify/needs-verification.ts";
import { noteGaps, remedyOf } from "./gaps.ts";
import { Inventory } from "./inventory.ts";
import { openSources } from "./open-sources.ts";
import { listOwnersElsewhere } from "./owners-elsewhere.ts";
import { listTemplates } from "./templates.ts";

/** Runs after discovery, and throws where a scan would be wasted. */
export type Precondition = (inventory: Inventory) => Promise<void>;

/** Discovers every kind and lists it, as far as its `Reach`. Throws a RunError if nothing at all can be read. */
export async function scan(job: Job, check?: Precondition): Promise<Inventory> {
  const discovery = await job.source.reader.discover();
  const inventory = new Inventory(job, discovery, await openSources(job));
  await check?.(inventory);
  const { reach, coverage } = inventory;
  for (const { group, version, why } of inventory.catalog.unavailable) {
    inventory.addGap({ what: joinApiVersion(group, version), why });
  }
  for (const gap of job.source.gaps ?? []) inventory.addGap(gap);
  const kinds = scanReads(inventory.catalog).map(({ kind }) => kind);
  const listings = kinds.flatMap((kind) => reach.placesOf(kind).map((place) => ({ kind, place })));
  await pMap(listings, ({ kind, place }) => listKind(inventory, kind, place), {
    concurrency: job.readConcurrency ?? job.concurrency,
  });
  await Promise.all([...inventory.sources.values()].map((source) => source.listOwners()));
  if (job.signal.aborted) return inventory;

  const failure = listings
    .flatMap(({ kind, place }) => coverage.failureOf(kind, place) ?? [])
    .find((each) => !isExclusion(each));
  // A dump has its own gaps, and a warning for the lists that its collector never made.
  const { isLive } = inventory.source;
  if (isLive && !coverage.hasAnySuccess && failure !== undefined) {
    const narrow =
      job.policy.scope.namespaces.length === 0 ? " With a role in one namespace, name it with -n." : "";
    const hint = failure.forbidden ? `${narrow} ${remedyOf(inventory)}.` : "";
    throw new RunError(`cannot list any kind: ${failure.why}.${hint}`);
  }
  if (reach.isNarrow) await lookBeyond(inventory);
  await listTemplates(inventory);
  if (isLive) noteGaps(inventory, kinds);
  warnOfMissingNamespaces(inventory);
  warnOfUnlistedKinds(inventory);
  warnOfMissingPins(inventory);
  inventory.scope.checkOwnerKinds(() => referredKinds(inventory));
  return inventory;
}

/** Reads what other namespaces have to say about the objects of a narrow scan. */
async function lookBeyond(inventory: Inventory): Promise<void> {
  const { graph, slips, scope, reach } = inventory;
  await listOwnersElsewhere(
    [...graph.objects()].filter((object) => scope.includes(object)),
    inventory,
  );
  const inUse = new Set(
    [...graph.objects()].flatMap(({ ruleInputs }) => ruleInputs.map(({ ruleId }) => ruleId)),
  );
  await slips.seekEverywhere(({ id, adapter }) => adapter !== undefined || inUse.has(id));
  if (scope.strayOwnerKind(() => referredKinds(inventory)) !== undefined) await reach.widenAll();
}

function referredKinds({ graph }: Inventory): GroupKind[] {
  return [...graph.objects()].flatMap(({ references }) => references).map(referredKind);
}

async function listKind(inventory: Inventory, kind: Kind, place: string | undefined): Promise<void> {
  const { policy, source } = inventory.job;
  const result = await inventory.list(kind, place);
  const isExcluded = result.status === "failed" && isExclusion(result);
  inventory.coverage.record(kind, isExcluded ? undefined : place, result);
  if (result.status === "complete" || !kind.namespaced || isExcluded || place !== undefined) return;
  for (const namespace of result.completeIn ?? []) {
    const evidence = `${resourceName(kind)} of ${namespace} in the dump`;
    inventory.coverage.record(kind, namespace, { status: "complete", evidence });
  }
  const named = policy.scope.namespaces;
  const home = result.forbidden ? [source.homeNamespace ?? []].flat() : [];
  for (const namespace of named.length > 0 ? named : home) {
    inventory.coverage.record(kind, namespace, await inventory.list(kind, namespace));
  }
}

/** A mistyped `-n` would look like a clean namespace, and a mistyped exclusion would protect nothing. */
function warnOfMissingNamespaces(inventory: Inventory): void {
  const { namespaces, excludedNamespaces } = inventory.job.policy.scope;
  const kind = inventory.catalog.kinds.find((each) => isKind(each, NAMESPACE));
  if (kind === undefined || inventory.coverage.resultFor(kind)?.status !== "complete") return;
  for (const glob of [...namespaces, ...excludedNamespaces]) {
    const existing = inventory.graph.ofResource(resourceName(kind));
    if (!existing.some(({ name }) => matchesAnyGlob([glob], name)))
      inventory.warnings.push(`There is no namespace "${glob}".`);
  }
}

function warnOfMissingPins({ catalog, graph, sources, warnings }: Inventory): void {
  const kind = sources.size > 0 ? catalog.get(NAMESPACE) : undefined;
  const own = kind && graph.find(kind, undefined, "kube-system");
  warnings.push(...[...sources.values()].flatMap((source) => source.warningOfPin(own?.uid) ?? []));
}

/** Such a kind would look clean. */
function warnOfUnlistedKinds({ scope, coverage, reach, warnings }: Inventory): void {
  for (const kind of scope.kinds.filter((each) => each !== EXTERNAL_KIND)) {
    const result = coverage.resultFor(kind, reach.placesOf(kind)[0]);
    if (result === undefined) warnings.push(`--kinds names ${resourceName(kind)}, which kgc never sweeps.`);
    else if (result.status === "failed" && isExclusion(result))
      warnings.push(`--kinds names ${resourceName(kind)}, which --exclude-kinds leaves out.`);
  }
}
