import type { GroupKind } from "../../model/kind.ts";
import type { ScannedObject } from "../../model/scanned.ts";
import type { States } from "./states.ts";
import { CHECK_CONTROLLERS, timestampOf, type Cause } from "./wait.ts";

export const POD: GroupKind = { group: "", kind: "Pod" };
const NODE: GroupKind = { group: "", kind: "Node" };

/** Besides its finalizers, a Pod waits until its kubelet has stopped its containers. */
export async function kubeletWaits(pod: ScannedObject, states: States, now: number): Promise<Cause[]> {
  const { deletedAt = now, finalizers } = pod;
  if (deletedAt > now) return [{ cause: `the end of its grace period, at ${timestampOf(deletedAt)}` }];
  const { nodeName, isShutDown } = (await states.pods.of(pod)) ?? {};
  if (nodeName === undefined) return finalizers.length > 0 ? [] : [{ cause: "its kubelet" }];
  if (isShutDown && finalizers.length > 0) return [];
  const reference = { namespace: undefined, name: nodeName };
  const kubelet = `the kubelet of Node ${nodeName}`;
  const absence = states.absenceOf(NODE, reference);
  if (absence !== undefined) {
    const advice = `Kubernetes removes the Pods of a deleted Node. ${CHECK_CONTROLLERS}`;
    return [{ cause: `${kubelet}, which ${absence}`, advice }];
  }
  const node = states.find(NODE, reference);
  const ready = node && (await states.readiness.of(node));
  if (ready === undefined || ready.status === "True")
    return [{ cause: `${kubelet} to stop its containers`, advice: "Read that kubelet's log" }];
  const advice = "Bring that Node back, or delete it once its machine is surely off";
  return [{ cause: `${kubelet}, which is not ready`, advice, culprit: node }];
}
