import pMap from "p-map";
import { bindingGroups, isBinding, isRemark } from "../../decide/ownership.ts";
import { objectKey, type Named, type ScannedObject } from "../../model/scanned.ts";
import { isNameless, ownerKey, type Owner } from "../../model/owner.ts";
import { inSource } from "../../model/source.ts";
import type { GraphEdge, GraphNode, GraphUse, OwnershipGraph } from "../../model/views.ts";
import { provenanceOf } from "../findings.ts";
import { standsAlone } from "../../rules/rule.ts";
import type { Job } from "../job.ts";
import type { Planner } from "../plan/planner.ts";
import { compareObjects, makePlan } from "../plan/plan.ts";
import { findFocus, mustExist, type Focus } from "./focus.ts";
import { ownerNamespaces } from "./owner-scope.ts";
import { unlessStopped } from "./stop.ts";

/** Every dependent in scope with its owners, or one object with all that is above and below it. */
export function ownershipGraph(job: Job, focus: Focus | undefined): Promise<OwnershipGraph> {
  return unlessStopped(job, graphOf(job, focus));
}

async function graphOf(job: Job, focus: Focus | undefined): Promise<OwnershipGraph> {
  const { planner, entries } = await makePlan(
    { ...job, scansEveryNamespace: true },
    focus && mustExist(focus),
  );
  const { inventory } = planner;
  const centre = focus && findFocus(focus, inventory);
  const keyOf = (object: Named): string =>
    object.uid === "" || inventory.graph.sharerOf(object) ? objectKey(object) : object.uid;
  const decisions = new Map(entries.map(({ object, decision }) => [keyOf(object), decision]));
  const nodes = new Map<string, GraphNode>();
  const add = (object: Named): void => {
    const { kind, namespace, name } = object;
    const id = keyOf(object);
    nodes.set(id, { id, kind: kind.kind, namespace, name, state: "present", decision: decisions.get(id) });
  };
  const dependents = [...inventory.graph.objects()]
    .filter(
      (object) =>
        (object.references.length > 0 ||
          object.ruleInputs.some(
            ({ isShared, ruleId }) => !(isShared && standsAlone(job.rules.get(ruleId)?.rule)),
          ) ||
          decisions.has(keyOf(object))) &&
        (centre !== undefined || inventory.scope.includes(object)),
    )
    .sort(compareObjects);
  const owned = await pMap(
    dependents,
    async (object) => ({ object, owners: await ownersOf(object, planner) }),
    {
      concurrency: job.concurrency,
    },
  );

  const namespaceOf = ownerNamespaces(
    owned.flatMap(({ owners }) => owners.map(({ id }) => id)),
    inventory,
  );
  const edges = new Map<string, GraphEdge>();
  for (const { object, owners } of owned) {
    if (centre === undefined && !inventory.scope.includesOwners(owners.map(({ id }) => id))) continue;
    const dependent = keyOf(object);
    for (const { id, verdict, liveUid } of owners) {
      const { state } = verdict;
      const graph = id.source === undefined ? inventory.graph : inventory.sources.get(id.source)?.graph;
      const listed = liveUid === undefined ? undefined : graph?.get(liveUid, id.name);
      const live = id.source === undefined ? listed : undefined;
      const namespace = listed?.namespace ?? namespaceOf(id);
      const owner =
        (live && keyOf(live)) ??
        (liveUid && liveUid + inSource(id.source)) ??
        `${state} ${ownerKey({ ...id, namespace })}${isNameless(id) ? dependent : ""}`;
      if (live !== undefined) add(live);
      else if (!nodes.has(owner)) {
        nodes.set(owner, {
          id: owner,
          kind: id.kind,
          namespace,
          name: listed?.name ?? id.name,
          selector: id.selector,
          source: id.source,
          state: liveUid ? "present" : state,
        });
      }
      add(object);
      edges.set(`${owner} ${dependent} ${id.rule}`, { owner, dependent, rule: id.rule, state });
    }
  }
  if (centre !== undefined) add(centre);
  const shown = centre && relativesOf(keyOf(centre), [...edges.values()]);
  const keepers =
    centre === undefined
      ? entries.flatMap((entry) => entry.keepers)
      : (entries.find(({ object, suspect }) => object === centre && suspect.state === "orphaned")?.keepers ??
        (await planner.surroundings.around(centre, planner.verifier)).keepers);
  const uses = new Map<string, GraphUse>();
  for (const { by, of, field } of keepers.toSorted(
    (a, b) => compareObjects(a.of, b.of) || compareObjects(a.by, b.by),
  )) {
    if (field === undefined) continue;
    for (const object of [by, of]) {
      add(object);
      shown?.add(keyOf(object));
    }
    uses.set(`${keyOf(by)} ${keyOf(of)} ${field}`, { user: keyOf(by), used: keyOf(of), field });
  }
  return {
    schemaVersion: 1,
    ...provenanceOf(inventory),
    focus: centre && keyOf(centre),
    nodes: [...nodes.values()].filter(({ id }) => shown?.has(id) ?? true),
    edges: [...edges.values()].filter(
      ({ owner, dependent }) => shown === undefined || (shown.has(owner) && shown.has(dependent)),
    ),
    uses: [...uses.values()],
  };
}

async function ownersOf(object: ScannedObject, { verifier, inventory }: Planner): Promise<Owner[]> {
  const ownership = await verifier.verify(object);
  const binding = bindingGroups(ownership, inventory.job.rules);
  // Controllers copy labels to what they own, so an advisory rule's link from there would be noise.
  const isReferenced = binding.some(({ isReferences, state }) => isReferences && state === "present");
  const advisory = ownership.rules.filter(
    (rule) => !isBinding(rule) && (!isReferenced || standsAlone(rule.status.rule)),
  );
  return [...binding, ...advisory].flatMap(({ status, owners }) => {
    if (isRemark({ status, owners })) return [];
    // Beside a guess that is right, the others are no owners.
    const present = owners.filter(({ verdict }) => verdict.state === "present");
    return status.rule?.source.oneOwner === true && present.length > 0 ? present : owners;
  });
}

function relativesOf(start: string, edges: readonly GraphEdge[]): Set<string> {
  const reach = (from: "owner" | "dependent", to: "owner" | "dependent"): Set<string> => {
    const next = new Map<string, string[]>();
    for (const edge of edges) {
      const known = next.get(edge[from]);
      if (known === undefined) next.set(edge[from], [edge[to]]);
      else known.push(edge[to]);
    }
    const reached = new Set([start]);
    for (const id of reached) for (const other of next.get(id) ?? []) reached.add(other);
    return reached;
  };
  const below = reach("owner", "dependent");
  // A second owner is why a dependent would outlive this one.
  const coOwners = edges.filter(({ dependent }) => below.has(dependent)).map(({ owner }) => owner);
  return new Set([...reach("dependent", "owner"), ...below, ...coOwners]);
}
