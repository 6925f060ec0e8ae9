import type { ConfirmedOrphan, ItemAddress, ObjectVersion } from "../../model/confirmed.ts";
import type { ExternalItem } from "../../model/external.ts";
import type { ScannedObject } from "../../model/scanned.ts";
import { valueAt } from "../../model/object.ts";
import { countedCascade, type Planner, type PlanEntry, type Result } from "../plan/planner.ts";
import { reasonToWait } from "../plan/ordering.ts";
import { Verifier } from "../verify/verifier.ts";
import type { Refresher } from "./refresher.ts";

export type Confirmation =
  | { readonly object: ConfirmedOrphan; readonly entry: PlanEntry }
  | { readonly item: ConfirmedOrphan<ItemAddress>; readonly entry: PlanEntry };

export interface Checks {
  readonly planner: Planner;
  readonly refresher: Refresher;
  /** What a server dry run pretends to have removed. */
  readonly isGoing: (object: ScannedObject) => boolean;
  /** Slow work on the cascade as it is now, such as a backup. A result stops the deletion. */
  readonly prepare: (planned: PlanEntry, cascade: readonly ScannedObject[]) => Promise<Result | undefined>;
}

/**
 * Judges a planned deletion again, on new reads. The owners are read last, so that as little
 * time as possible lies between their absence and the DELETE.
 */
export async function recheck(planned: PlanEntry, checks: Checks): Promise<Confirmation | Result> {
  const { planner, refresher, isGoing, prepare } = checks;
  const { object } = planned;
  const early = new Verifier(planner.inventory);

  await refresher.refresh(object);
  const surroundings = await planner.surroundings.around(object, early);
  const wait = await reasonToWait(object, planned.suspect.groups, early, isGoing);
  if (wait !== undefined) return { outcome: "waiting", message: wait };
  const refusal =
    (await prepare(planned, countedCascade(surroundings))) ?? (await recheckItem(object, planner));
  if (refusal !== undefined) return refusal;

  // The cascade may share an owner or a lookup with it, and that answer is older than the slow work.
  const verifier = new Verifier(planner.inventory);
  await verifier.lookAhead(object);
  const ownership = await verifier.verify(object);
  const entry = await planner.decide(ownership, surroundings);
  if (entry?.decision !== "delete") {
    const owners = [...ownership.references, ...ownership.rules.flatMap((rule) => rule.owners)];
    const back = owners.find(({ verdict }) => verdict.state === "present")?.verdict.evidence;
    const why =
      entry?.message ?? (back === undefined ? "it is no dependent now" : `its owner is present: ${back}`);
    return { outcome: "skipped", message: `no longer due: ${why}` };
  }
  if (object.external !== undefined) {
    const item: ItemAddress = { adapter: object.external.adapter, id: object.name };
    return { item: item as ConfirmedOrphan<ItemAddress>, entry };
  }
  const { kind, namespace, name, uid, resourceVersion } = object;
  const version: ObjectVersion = { kind, namespace, name, uid, resourceVersion };
  return { object: version as ConfirmedOrphan, entry };
}

/** An adapter takes no preconditions, so its `get` stands in for them. */
async function recheckItem({ external }: ScannedObject, { inventory }: Planner): Promise<Result | undefined> {
  if (external === undefined) return undefined;
  const { adapter, item } = external;
  const result = await inventory.job.source.external?.get({ adapter, id: item.id });
  if (result === undefined || result.status === "failed")
    return { outcome: "failed", message: result?.message };
  if (result.status === "absent") return { outcome: "gone" };
  return isSameItem(result.item, item)
    ? undefined
    : { outcome: "skipped", message: "it changed since it was listed" };
}

function isSameItem(a: ExternalItem, b: ExternalItem): boolean {
  const keys = [...Object.keys(a.labels), ...Object.keys(b.labels)];
  return (
    a.id === b.id &&
    a.createdAt === b.createdAt &&
    keys.every((key) => valueAt(a.labels, key) === valueAt(b.labels, key))
  );
}
