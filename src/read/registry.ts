import { Catalog } from "../model/catalog.ts";
import { messageOf } from "../model/errors.ts";
import { kindKey, type GroupKind } from "../model/kind.ts";
import { isRecord } from "../model/object.ts";
import { API_SERVICE, CRD } from "../model/well-known.ts";
import type { ClusterReader, GetQuery, GetResult } from "../ports/reader.ts";
import type { ListRead, Observation, RegistryRead } from "../proof/observation.ts";

/** The kinds that `check-registry` gets and lists. */
export const REGISTRIES = [CRD, API_SERVICE] as const;

type Outcome = Pick<Observation, "status" | "evidence">;

/** The reads of one round. */
interface Reads {
  readonly cache: { readonly options: { readonly source: ClusterReader } };
  get(query: GetQuery): Promise<GetResult>;
  list(read: ListRead): Promise<Outcome & { readonly all: readonly { readonly name: string }[] }>;
  once<T>(topic: object, key: string, ask: () => Promise<T>): Promise<T>;
}

/** Complete only if a kind that the scan's discovery lacked is really gone. */
export async function checkRegistry(read: RegistryRead, reads: Reads): Promise<Outcome> {
  const { kind, namesakes, isServedElsewhere = false } = read;
  const key = kindKey(kind);
  const catalog = await reads.once(Catalog, "", () => freshCatalog(reads));
  if (typeof catalog === "string") return { status: "failed", evidence: catalog };
  const outage =
    catalog.outage(kind.group) ?? (isServedElsewhere ? undefined : catalog.rivalOutage(kind.group));
  if (outage !== undefined)
    return { status: "failed", evidence: `the API ${outage.group} is unavailable: ${outage.why}` };
  if (catalog.resolve(key).status !== "unserved")
    return { status: "superseded", evidence: `${key} is served again` };
  if (isServedElsewhere) return { status: "complete", evidence: `discovery lacks ${key}` };
  const known = namesakes.map(kindKey);
  const moved = catalog.namesakes(kind).find((namesake) => !known.includes(kindKey(namesake)));
  if (moved !== undefined)
    return { status: "superseded", evidence: `${kindKey(moved)} is served since the scan` };
  const doubt =
    (await offering(CRD, kind, catalog, reads, (spec) => namesKind(spec, kind))) ??
    // An aggregated API may leave a kind out of discovery while it starts. One without a Service only stands for CRDs.
    (await offering(API_SERVICE, kind, catalog, reads, ({ service }) => service != null));
  if (doubt !== undefined) return { status: "failed", evidence: doubt };
  const evidence = `discovery lacks ${key}, and no CustomResourceDefinition or APIService offers it`;
  return { status: "complete", evidence };
}

async function freshCatalog(reads: Reads): Promise<Catalog | string> {
  try {
    return new Catalog(await reads.cache.options.source.discover());
  } catch (error) {
    return messageOf(error);
  }
}

/** A CRD that serves no version, or is not established yet, is missing from discovery and still has its objects. */
function namesKind({ names }: Record<string, unknown>, { kind }: GroupKind): boolean {
  const spellings = isRecord(names)
    ? [names.kind, names.plural, names.singular, names.shortNames].flat()
    : [kind];
  return spellings.some((name) => typeof name === "string" && name.toLowerCase() === kind.toLowerCase());
}

/** Both kinds of registration are named `SOMETHING.GROUP`. */
async function offering(
  registration: GroupKind,
  { group }: GroupKind,
  catalog: Catalog,
  reads: Reads,
  offers: (spec: Record<string, unknown>) => boolean,
): Promise<string | undefined> {
  const registry = catalog.get(registration);
  if (registry === undefined) return "the cluster's CustomResourceDefinitions and APIServices can't be read";
  const listing = await reads.once(registration, "", () =>
    reads.list({ verb: "list", freshness: "new", kind: registry, namespace: undefined }),
  );
  if (listing.status !== "complete") return listing.evidence;
  const served = new Set(catalog.kinds.map((kind) => `${kind.plural}.${kind.group}`));
  for (const { name } of listing.all) {
    // A CRD that discovery lacks may hold the kind under a new group.
    const isHidden = registration === CRD && !served.has(name);
    if (name.slice(name.indexOf(".") + 1) !== group && !isHidden) continue;
    const result = await reads.get({ kind: registry, name, detail: "full" });
    if (result.status === "failed") return result.evidence;
    if (result.status === "found" && (!isRecord(result.object.spec) || offers(result.object.spec))) {
      return `the kind is not served now, but the ${registry.kind} ${name} may still offer it`;
    }
  }
  return undefined;
}
