import { finalizerOf } from "../../model/marks.ts";
import { objectKey, type ScannedObject } from "../../model/scanned.ts";
import { shellWord } from "../../model/text.ts";
import { CLAIM, CRD, isKind, isNamespaceKind, VOLUME } from "../../model/well-known.ts";
import type { PlanEntry } from "../plan/entry.ts";
import type { PlannedPatch } from "../plan/patches.ts";
import type { Inventory } from "../scan/inventory.ts";
import { namespaceWaits } from "./namespace.ts";
import { kubeletWaits, POD } from "./pod.ts";
import { States } from "./states.ts";
import { CLAIM_PROTECTION, claimWait, VOLUME_PROTECTION, volumeWait } from "./storage.ts";
import { CHECK_CONTROLLERS, type Cause, type Wait } from "./wait.ts";

/** What a run has decided, and done so far. */
export interface Run {
  readonly inventory: Inventory;
  /** By the API server's clock. */
  readonly startedAt: number;
  readonly entries: readonly PlanEntry[];
  readonly patches: readonly PlannedPatch[];
}

const OWN_PREFIX = finalizerOf("");
const NAMESPACE_CLEANUP = "kubernetes";
const CRD_CLEANUP = "customresourcecleanup.apiextensions.k8s.io";
const FOREGROUND = "foregroundDeletion";

/** The finalizers that stand for other objects, and so are never the cause themselves. */
export const RELAYING_FINALIZERS = [CLAIM_PROTECTION, VOLUME_PROTECTION, CRD_CLEANUP, FOREGROUND];

/** Who lifts a well-known finalizer, by the start of its name. */
const KNOWN_CONTROLLERS = [
  ["batch.kubernetes.io/job-tracking", "Kubernetes' Job controller to count it"],
  ["service.kubernetes.io/load-balancer-cleanup", "the cloud's controller to delete its load balancer"],
  ["kubernetes.io/pv-controller", "Kubernetes' volume controller to delete its disk"],
  ["external-provisioner.volume.kubernetes.io/finalizer", "its CSI driver to delete its disk"],
  ["external-attacher/", "its CSI driver to detach the disk"],
] as const;

/** The listings of the plan also serve after its writes, when a new one would no longer show what was deleted. */
const statesByScan = new WeakMap<Inventory, States>();

/** What each terminating object waits for directly. */
export class Waits {
  readonly #run: Run;
  readonly #states: States;
  readonly #releases: ReadonlyMap<string, PlannedPatch>;

  constructor(run: Run) {
    this.#run = run;
    this.#states = statesByScan.get(run.inventory) ?? new States(run.inventory);
    statesByScan.set(run.inventory, this.#states);
    const releases = run.patches.filter(({ action }) => action === "remove-finalizer");
    this.#releases = new Map(releases.map((patch) => [releaseKey(patch.object, patch.rule), patch]));
  }

  /** With those in a Namespace's `spec`, and less those that this run took off. */
  async finalizersOf(object: ScannedObject): Promise<string[]> {
    const state = isNamespaceKind(object.kind) ? await this.#states.namespaces.of(object) : undefined;
    const all = new Set([...object.finalizers, ...(state?.finalizers ?? [])]);
    return [...all].filter((finalizer) => this.#releaseOf(object, finalizer)?.outcome !== "done");
  }

  /** Empty if this run took its last finalizer off. */
  async of(object: ScannedObject): Promise<Wait[]> {
    const states = this.#states;
    const finalizers = await this.finalizersOf(object);
    const waits: Wait[] = isKind(object.kind, POD)
      ? await kubeletWaits(object, states, this.#run.startedAt)
      : [];
    // Where its spec can't be read, a Namespace has the usual finalizer.
    if (isNamespaceKind(object.kind) && (await states.namespaces.of(object)) === undefined)
      finalizers.push(NAMESPACE_CLEANUP);
    for (const finalizer of finalizers) waits.push(...(await this.#behind(finalizer, object)));
    if (waits.length > 0 || object.finalizers.length > 0) return waits;
    return [{ cause: "its API server, though it has no finalizer" }];
  }

  async #behind(finalizer: string, object: ScannedObject): Promise<Wait[]> {
    const { kind } = object;
    const states = this.#states;
    if (finalizer === NAMESPACE_CLEANUP && isNamespaceKind(kind)) return namespaceWaits(object, states);
    if (finalizer === CLAIM_PROTECTION && isKind(kind, CLAIM)) return [await claimWait(object, states)];
    if (finalizer === VOLUME_PROTECTION && isKind(kind, VOLUME)) return [await volumeWait(object, states)];
    if (finalizer === CRD_CLEANUP && isKind(kind, CRD)) return [definitionWait(object, states)];
    if (finalizer === FOREGROUND) return [await dependentsWait(object, states)];
    if (finalizer.startsWith(OWN_PREFIX))
      return [itemsWait(object, finalizer, this.#releaseOf(object, finalizer))];
    return [controllerWait(finalizer)];
  }

  #releaseOf(object: ScannedObject, finalizer: string): PlannedPatch | undefined {
    if (!finalizer.startsWith(OWN_PREFIX)) return undefined;
    return this.#releases.get(releaseKey(object, finalizer.slice(OWN_PREFIX.length)));
  }
}

function releaseKey(object: ScannedObject, rule = ""): string {
  return `${objectKey(object)} ${rule}`;
}

function definitionWait({ name }: ScannedObject, { inventory }: States): Wait {
  const objects = inventory.graph.ofResource(name);
  const advice = "The CRD's Terminating condition says why its objects stay";
  if (objects.length > 0) return { objects, role: "its object", adviceIfLive: advice };
  return { cause: `the API server to delete its objects (${CRD_CLEANUP}), though kgc sees none`, advice };
}

/** Only a reference with `blockOwnerDeletion` holds the owner. Where that can't be read, any may. */
async function dependentsWait(owner: ScannedObject, states: States): Promise<Wait> {
  const objects: ScannedObject[] = [];
  for (const child of states.inventory.graph.children(owner, "contents")) {
    if (!child.references.some(({ uid }) => uid === owner.uid)) continue;
    const { byUid, failure } = await states.blockedOwners.around(child.kind, child.namespace);
    if (failure !== undefined || byUid.get(child.uid)?.includes(owner.uid)) objects.push(child);
  }
  const advice = CHECK_CONTROLLERS;
  if (objects.length > 0)
    return { objects, role: "its dependent", finalizer: FOREGROUND, adviceIfLive: advice };
  return {
    cause: `Kubernetes' garbage collector (${FOREGROUND}), though kgc sees no dependent that blocks it`,
    advice,
  };
}

function itemsWait(
  { namespace }: ScannedObject,
  finalizer: string,
  release: PlannedPatch | undefined,
): Cause {
  const rule = finalizer.slice(OWN_PREFIX.length);
  const items = `kgc to reclaim its items under the rule ${rule} (${finalizer})`;
  if (release?.outcome === "planned")
    return { cause: items, advice: "A real sweep does that, and releases it" };
  const why = release === undefined ? "this sweep doesn't do that" : release.message;
  const command = ["kgc release", shellWord(rule), ...(namespace ? ["-n", shellWord(namespace)] : [])].join(
    " ",
  );
  return {
    cause: why === undefined ? items : `${items}: ${why}`,
    advice: `"${command}" ends the wait of all that rule's owners${namespace ? " there" : ""}, and leaves their items behind`,
  };
}

/** Taking such a finalizer off would skip the cleanup that it stands for, so the advice is to mend its controller. */
function controllerWait(finalizer: string): Cause {
  if (finalizer === "orphan")
    return {
      cause: "Kubernetes' garbage collector to detach its dependents (orphan)",
      advice: CHECK_CONTROLLERS,
    };
  const known = KNOWN_CONTROLLERS.find(([start]) => finalizer.startsWith(start))?.[1];
  return {
    cause: known ? `${known} (${finalizer})` : `the controller of its finalizer ${finalizer}`,
    advice: "Check that the finalizer's controller is installed and running, and read its log",
  };
}
