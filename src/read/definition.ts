import { Catalog } from "../model/catalog.ts";
import { messageOf } from "../model/errors.ts";
import { kindKey, resourceName, type Kind } from "../model/kind.ts";
import { CRD, isKind } from "../model/well-known.ts";
import type { Observation } from "../proof/observation.ts";
import type { CacheOptions } from "./cache.ts";

type Outcome = Pick<Observation, "status" | "evidence">;

const VERBS_WHILE_TERMINATING = "delete,deletecollection,get,list,watch";

/** `superseded` if the kind's CRD is being deleted, or was since the scan. It needs no right to read CRDs. */
export async function checkDefinition(kind: Kind, options: CacheOptions): Promise<Outcome> {
  const { source, kinds, coverage, graph } = options;
  const name = resourceName(kind);
  const registry = kinds.find((each) => isKind(each, CRD));
  if (registry === undefined || coverage.resultFor(registry)?.status !== "complete")
    return checkDiscovery(kind, options);
  const result = await source.get({ kind: registry, name, detail: "metadata" });
  if (result.status === "failed") return checkDiscovery(kind, options);
  const now = result.status === "found" ? result.object.metadata : undefined;
  const scanned = graph.find(registry, undefined, name);
  const isReplaced = scanned !== undefined && scanned.uid !== now?.uid;
  return isReplaced || now?.deletionTimestamp != null
    ? uninstalled(kind)
    : { status: "complete", evidence: result.evidence };
}

/** While a CRD terminates, discovery drops `create`, `update` and `patch` from its kind's verbs. */
async function checkDiscovery(kind: Kind, { source }: CacheOptions): Promise<Outcome> {
  let catalog: Catalog;
  try {
    catalog = new Catalog(await source.discover());
  } catch (error) {
    return { status: "failed", evidence: messageOf(error) };
  }
  const verbs = catalog.get(kind)?.verbs;
  if (verbs === undefined)
    return { status: "failed", evidence: `discovery no longer offers ${kindKey(kind)}` };
  return verbs.toSorted().join() === VERBS_WHILE_TERMINATING
    ? uninstalled(kind)
    : { status: "complete", evidence: `discovery offers ${kindKey(kind)}` };
}

function uninstalled(kind: Kind): Outcome {
  const evidence = `the CRD ${resourceName(kind)} is being deleted, and takes every ${kind.kind} with it`;
  return { status: "superseded", evidence };
}
