import { kindKey } from "../model/kind.ts";
import { isRecord, valueAt } from "../model/object.ts";
import { principalsOf } from "./companions.ts";
import { fieldAt, type Saved } from "./saved.ts";

const POD_CONTROLLER =
  /^(apps\/v1 (ReplicaSet|StatefulSet|DaemonSet)|batch\/v1 Job|v1 ReplicationController)$/;
const SLICE_CONTROLLER = /^endpointslice(mirroring)?-controller\.k8s\.io$/;
const NEW_SNAPSHOT = "it would take a new snapshot under the old name";

/** The objects of this restore that are better not created again, each with why. */
export function reasonsToSkip(chosen: readonly Saved[]): Map<Saved, string> {
  const uids = new Set(chosen.map(({ uid }) => uid));
  const principals = principalsOf(chosen);
  const reasons = new Map<Saved, string>();
  const controlled = new Map<string, Saved[]>();
  for (const saved of chosen) {
    const principal = principals.get(saved);
    const reason = reasonToSkip(saved, uids, principal);
    if (reason !== undefined) reasons.set(saved, reason);
    const controller = saved.owners.find((owner) => fieldAt(owner, "controller") === true);
    for (const { uid } of [controller ?? [], principal ?? []].flat()) {
      if (controlled.get(uid)?.push(saved) === undefined) controlled.set(uid, [saved]);
    }
  }
  // An ephemeral claim with no owner would keep the next Pod of that name from starting.
  const fallen = new Set([...reasons.keys()].filter((saved) => kindKey(saved) === "Pod"));
  for (const parent of fallen) {
    for (const child of controlled.get(parent.uid) ?? []) {
      if (!fallen.has(child))
        reasons.set(child, `it belongs to ${parent.kind}/${parent.name}, which is skipped`);
      fallen.add(child);
    }
  }
  return reasons;
}

function reasonToSkip(
  saved: Saved,
  chosen: ReadonlySet<string>,
  principal: Saved | undefined,
): string | undefined {
  const { metadata, spec, status } = saved.object;
  if (metadata.deletionTimestamp !== undefined) return "it was already being deleted";
  const owners = saved.owners.filter(({ uid }) => chosen.has(uid));
  switch (kindKey(saved)) {
    case "Event":
    case "Event.events.k8s.io":
      return "an Event is about the past";
    case "Pod": {
      const phase = fieldAt(status, "phase");
      if (phase === "Succeeded" || phase === "Failed") return "it had finished, and would run again";
      if (valueAt(metadata.annotations, "kubernetes.io/config.mirror") !== undefined) {
        return "only its kubelet can make it";
      }
      // The controller starts its own at once, and would then delete some as surplus.
      const controller = owners.find(
        (owner) =>
          fieldAt(owner, "controller") === true && POD_CONTROLLER.test(`${owner.apiVersion} ${owner.kind}`),
      );
      return controller && `its ${controller.kind} makes new Pods`;
    }
    case "Endpoints":
      // The old addresses may be other Pods' by now.
      return principal && selectsPods(principal) ? "Kubernetes makes a new one" : undefined;
    case "EndpointSlice.discovery.k8s.io": {
      const manager = valueAt(metadata.labels, "endpointslice.kubernetes.io/managed-by") ?? "";
      return owners.length > 0 && SLICE_CONTROLLER.test(manager) ? "Kubernetes makes a new one" : undefined;
    }
    case "PersistentVolume":
      return fieldAt(spec, "persistentVolumeReclaimPolicy") === "Delete" &&
        fieldAt(spec, "claimRef", "uid") != null
        ? "its disk goes with it, by the reclaim policy Delete. If the disk is still there, change that to Retain in the backup"
        : undefined;
    case "VolumeSnapshot.snapshot.storage.k8s.io":
    case "VolumeGroupSnapshot.groupsnapshot.storage.k8s.io": {
      const field = `bound${saved.kind}ContentName`;
      const content = fieldAt(status, field) ?? fieldAt(spec, "source", `v${saved.kind.slice(1)}ContentName`);
      return typeof content === "string"
        ? `${NEW_SNAPSHOT}, or stay unbound. If the ${saved.kind}Content ${content} was retained, import the old one from that`
        : NEW_SNAPSHOT;
    }
    case "VolumeSnapshotContent.snapshot.storage.k8s.io":
    case "VolumeGroupSnapshotContent.groupsnapshot.storage.k8s.io":
      return (fieldAt(spec, "source", "volumeHandle") ?? fieldAt(spec, "source", "volumeHandles")) ===
        undefined
        ? undefined
        : NEW_SNAPSHOT;
    default:
      return undefined;
  }
}

function selectsPods({ object: { spec } }: Saved): boolean {
  const selector = fieldAt(spec, "selector");
  return fieldAt(spec, "type") !== "ExternalName" && isRecord(selector) && Object.keys(selector).length > 0;
}
