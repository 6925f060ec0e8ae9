import { resolveReference } from "../../link/references.ts";
import { kindKey, type Kind } from "../../model/kind.ts";
import { describe, type ScannedObject } from "../../model/scanned.ts";
import { isEvent } from "../../model/well-known.ts";
import { textOf } from "../../proof/names.ts";
import { isWithheld } from "../../read/exclusion.ts";
import type { BoundRule } from "../../rules/bind.ts";
import type { Rule } from "../../rules/rule.ts";
import type { Inventory } from "../scan/inventory.ts";
import type { Verifier } from "../verify/verifier.ts";
import { DependentsByOwner, type Asker } from "./dependents-by-owner.ts";
import { placeDependents } from "./dependents.ts";

const POD = { group: "", kind: "Pod" };

/** The kinds that run Pods, each with the kind that its Pods name as their owner. */
const POD_OWNERS = new Map([
  ["CronJob.batch", "Job.batch"],
  ["Deployment.apps", "ReplicaSet.apps"],
  ...["Job.batch", "ReplicaSet.apps", "StatefulSet.apps", "DaemonSet.apps", "ReplicationController"].map(
    (kind) => [kind, kind] as const,
  ),
]);

/** What the scan saw of a rule's cascades. */
interface Cascades {
  /** The dependents, and the remnants whose own labels name their owner. */
  readonly byOwner: DependentsByOwner;
  /** What is left of an object that is gone, and that may have been one of the dependents. */
  readonly remnants: ReadonlySet<string>;
  /** The remnants that name no owner. */
  readonly unnamed: readonly ScannedObject[];
}

type Place = Pick<ScannedObject, "kind" | "namespace">;

/**
 * Why an orphan waits for the cascade of an earlier rule's dependents, if it must. A Background deletion
 * removes a Job at once, and its Pod may run on for its whole grace period.
 */
export async function remnantOf(
  earlier: BoundRule,
  asker: Asker,
  verifier: Verifier,
): Promise<string | undefined> {
  const { rule } = earlier;
  if (rule.adapter !== undefined) return undefined;
  const { inventory } = verifier;
  const { value: cascades } = await inventory.cache.share(`cascades of ${rule.id}`, Infinity, () =>
    cascadesOf(earlier, verifier),
  );
  const named = cascades.byOwner.of(asker).map(({ object }) => inventory.graph.known(object) ?? object);
  const unnamed = cascades.unnamed.filter((object) => isNear(object, asker));
  // Two remnants that are dependents of the later rule would wait for each other, unless one is terminating.
  const waitsInTurn = ({ uid, terminating, ruleInputs }: ScannedObject): boolean =>
    !terminating &&
    [uid, asker.object.uid].every((each) => cascades.remnants.has(each)) &&
    ruleInputs.some(isOf(asker.rule));
  const counts = (object: ScannedObject): boolean => object.uid !== asker.object.uid && !waitsInTurn(object);
  for (const [roots, certainty] of [
    [named, "goes"],
    [unnamed, "may have to go"],
  ] as const) {
    const left = await leftOf(roots.filter(counts), cascades, asker, verifier);
    if (typeof left === "string")
      return `it goes after the cascades of ${rule.id}, which can't be listed: ${left}`;
    if (left === undefined) continue;
    const origin = roots === named ? "a dependent" : "an object that may have been a dependent";
    return `it ${certainty} after ${describe(left)}, which is still there and goes with ${origin} of ${rule.id}`;
  }
  return undefined;
}

/** An object that goes with these roots, by new listings of the places that the scan showed. A string says why that can't be told. */
async function leftOf(
  roots: readonly ScannedObject[],
  { remnants }: Cascades,
  asker: Asker,
  verifier: Verifier,
): Promise<ScannedObject | string | undefined> {
  const { graph, catalog } = verifier.inventory;
  const members = [...roots.filter(({ uid }) => remnants.has(uid)), ...graph.descendants(roots)].filter(
    ({ kind }) => !isEvent(kind),
  );
  const going = new Set([...roots, ...members].map(({ uid }) => uid));
  const listed = new Map(members.map((member) => [member.uid, member]));
  const goesAlong = ({ uid, references, terminating }: ScannedObject): boolean => {
    const member = listed.get(uid);
    if (member === undefined && !references.some((owner) => going.has(owner.uid))) return false;
    // `--cascade=orphan` takes the references off, and another owner keeps a child too.
    const isLetGo = references.length === 0 && (member?.references.length ?? 0) > 0;
    const isShared = references.some((owner) => !going.has(owner.uid) && graph.get(owner.uid) !== undefined);
    return terminating || !(isLetGo || isShared);
  };
  // A workload may have started its first Pod since the scan.
  const pods = catalog.get(POD);
  const workloads = [...roots, ...members].filter(({ kind }) => POD_OWNERS.has(kindKey(kind)));
  const podPlaces = pods === undefined ? [] : workloads.map(({ namespace }) => ({ kind: pods, namespace }));
  for (const place of distinct([...members, ...podPlaces])) {
    const objects = await verifier.round.once(leftOf, keyOf(place), () =>
      listIn(place, [], verifier.inventory),
    );
    if (typeof objects === "string") return objects;
    const left = objects.find((object) => goesAlong(object) && asker.remains(object));
    if (left !== undefined) return left;
    for (const pod of place.kind === pods ? objects : []) {
      if (asker.remains(pod) && (await mayBeOfNewMiddle(pod, workloads, going, verifier))) return pod;
    }
  }
  return undefined;
}

/** A Deployment's ReplicaSet or a CronJob's Job may be newer than the scan, and gone again by now. */
async function mayBeOfNewMiddle(
  { namespace, references }: ScannedObject,
  workloads: readonly ScannedObject[],
  going: ReadonlySet<string>,
  { inventory: { catalog, graph, source }, round }: Verifier,
): Promise<boolean> {
  const isGoing = ({ uid }: { readonly uid: string }): boolean => going.has(uid);
  const isMiddle = (key: string): boolean =>
    workloads.some(
      (each) =>
        each.namespace === namespace &&
        kindKey(each.kind) !== key &&
        POD_OWNERS.get(kindKey(each.kind)) === key,
    );
  for (const reference of source.isLive ? references : []) {
    const kind = resolveReference(reference, catalog)?.served;
    if (kind === undefined || isGoing(reference) || !isMiddle(kindKey(kind))) continue;
    // Another deletion's reads may have added it to the graph since `going` was made.
    const known = graph.get(reference.uid);
    if (known?.references.some(isGoing) === true) return true;
    if (known !== undefined) continue;
    const read = await round.get({ kind, namespace, name: reference.name, detail: "metadata" });
    const owner = read.status === "found" ? read.object.metadata : undefined;
    if (owner?.uid !== reference.uid || owner.ownerReferences?.some(isGoing) === true) return true;
  }
  return false;
}

async function cascadesOf({ rule, kinds }: BoundRule, verifier: Verifier): Promise<Cascades> {
  const { inventory } = verifier;
  const { graph } = inventory;
  const keys = kinds.map(kindKey);
  const parents = new Set([...keys, ...keys.flatMap((key) => POD_OWNERS.get(key) ?? [])]);
  const dependents: ScannedObject[] = [];
  const remnants: ScannedObject[] = [];
  for (const object of graph.objects()) {
    if (object.ruleInputs.some(isOf(rule.id))) {
      if (POD_OWNERS.has(kindKey(object.kind)) || graph.children(object).length > 0) dependents.push(object);
    } else if (isRemnant(object, parents, inventory)) remnants.push(object);
  }
  const uids = new Set(remnants.map(({ uid }) => uid));
  const labelled: ScannedObject[] = [];
  for (const place of isNamedByMetadata(rule) ? distinct(remnants) : []) {
    const objects = await listIn(place, [rule], inventory);
    if (typeof objects !== "string") labelled.push(...objects.filter(({ uid }) => uids.has(uid)));
  }
  const named = (await placeDependents(labelled, rule, verifier)).filter(({ isStray }) => !isStray);
  const isNamed = new Set(named.map(({ object }) => object.uid));
  return {
    byOwner: new DependentsByOwner([...(await placeDependents(dependents, rule, verifier)), ...named]),
    remnants: uids,
    unnamed: remnants.filter(({ uid }) => !isNamed.has(uid)),
  };
}

/** Its owners are gone, and one was of these kinds. Kubernetes never collects by a reference to a retired version. */
function isRemnant(object: ScannedObject, kinds: ReadonlySet<string>, inventory: Inventory): boolean {
  const { references, namespace, terminating } = object;
  const { graph, catalog, coverage } = inventory;
  if (references.some(({ uid }) => graph.get(uid) !== undefined)) return false;
  return references.some((reference) => {
    const { served, ownVersion } = resolveReference(reference, catalog) ?? {};
    if (served === undefined || !kinds.has(kindKey(served))) return false;
    const isSeenGone = coverage.resultFor(served, namespace)?.status === "complete";
    return terminating || (isSeenGone && ownVersion !== undefined && namespace !== undefined);
  });
}

/** A Pod's labels come from its template. Its name and its fields say nothing of its Job's. */
function isNamedByMetadata({ owners, claims }: Rule): boolean {
  return (
    claims.length === 0 &&
    owners.every(({ kind, name, namespace, labels, labelSelector, each }) =>
      [kind, name, namespace, each, labelSelector, ...(labels?.values() ?? [])].every(
        (value) => value === undefined || value.literal !== undefined || value.entry !== undefined,
      ),
    )
  );
}

/** Without this limit, one Pod on a lost node would hold every later dependent in the cluster. */
function isNear({ namespace }: ScannedObject, { object, queries }: Asker): boolean {
  if (namespace === undefined || object.namespace === undefined) return true;
  return namespace === object.namespace || queries.some((query) => textOf(query.namespace) === namespace);
}

/** A kind that is withheld is a blind spot, which holds nothing. */
async function listIn(
  { kind, namespace }: Place,
  rules: readonly Rule[],
  { source, trimmer }: Inventory,
): Promise<ScannedObject[] | string> {
  const objects: ScannedObject[] = [];
  const query = { kind, namespace, detail: "metadata", ignoresManagedFields: true } as const;
  const result = await source.list(query, (page) => {
    for (const each of page) objects.push(trimmer.make(kind, each, each.metadata.uid ?? "", rules));
  });
  return result.status === "failed" && source.isLive && !isWithheld(result) ? result.evidence : objects;
}

function distinct(places: readonly Place[]): Place[] {
  return [...new Map(places.map((place) => [keyOf(place), place])).values()];
}

function keyOf({ kind, namespace = "" }: { kind: Kind; namespace: string | undefined }): string {
  return `${kindKey(kind)}/${namespace}`;
}

function isOf(rule: string): (input: { readonly ruleId: string }) => boolean {
  return ({ ruleId }) => ruleId === rule;
}
