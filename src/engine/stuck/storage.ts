import { qualifiedName } from "../../model/object.ts";
import type { ScannedObject } from "../../model/scanned.ts";
import { CLAIM } from "../../model/well-known.ts";
import { append } from "../../proof/name-index.ts";
import type { Listed } from "../details.ts";
import { POD } from "./pod.ts";
import type { PodState, States } from "./states.ts";
import { CHECK_CONTROLLERS, type Wait } from "./wait.ts";

export const CLAIM_PROTECTION = "kubernetes.io/pvc-protection";
export const VOLUME_PROTECTION = "kubernetes.io/pv-protection";

const usersByListing = new WeakMap<Listed<PodState>, Map<string, ScannedObject[]>>();

/** Any Pod on a Node holds its claims, even one that has finished. */
export async function claimWait(claim: ScannedObject, states: States): Promise<Wait> {
  const finalizer = CLAIM_PROTECTION;
  const kind = states.inventory.catalog.get(POD);
  const listing = kind && (await states.pods.around(kind, claim.namespace));
  const objects = listing && usersIn(listing, states).get(qualifiedName(claim));
  if (objects !== undefined) {
    const adviceIfLive = "The claim goes once no Pod uses it, not even a finished one";
    return { objects, role: "its user", finalizer, adviceIfLive };
  }
  if (listing === undefined || listing.failure !== undefined)
    return { cause: `any Pod that uses it (${finalizer}), and kgc can't see the Pods` };
  return {
    cause: `Kubernetes to lift ${finalizer}, though kgc sees no Pod on a Node that uses it`,
    advice: CHECK_CONTROLLERS,
  };
}

export async function volumeWait(volume: ScannedObject, states: States): Promise<Wait> {
  const finalizer = VOLUME_PROTECTION;
  const { byUid, failure } = await states.claimRefs.around(volume.kind, undefined);
  if (failure !== undefined) return { cause: `any claim that is bound to it (${finalizer})` };
  const reference = byUid.get(volume.uid);
  const claim = reference && states.find(CLAIM, reference);
  if (claim !== undefined && (reference?.uid ?? claim.uid) === claim.uid) {
    const adviceIfLive = "The volume goes once its claim is deleted";
    return { objects: [claim], role: "its claim", finalizer, adviceIfLive };
  }
  if (reference !== undefined && claim === undefined) {
    const isGone = states.inventory.source.isLive && states.absenceOf(CLAIM, reference) !== undefined;
    if (!isGone)
      return { cause: `its claim ${qualifiedName(reference)} (${finalizer}), which kgc can't see` };
  }
  return {
    cause: `Kubernetes to lift ${finalizer}, though no claim is bound to it`,
    advice: CHECK_CONTROLLERS,
  };
}

/** By a claim's qualified name. */
function usersIn(listing: Listed<PodState>, { inventory }: States): Map<string, ScannedObject[]> {
  let users = usersByListing.get(listing);
  if (users !== undefined) return users;
  usersByListing.set(listing, (users = new Map<string, ScannedObject[]>()));
  for (const [uid, { nodeName, claims }] of listing.byUid) {
    const pod = inventory.graph.get(uid);
    if (pod === undefined || nodeName === undefined) continue;
    for (const name of new Set(claims)) append(users, qualifiedName({ namespace: pod.namespace, name }), pod);
  }
  return users;
}
