import { fieldAt, textAt } from "./details.ts";

/** For each kind of volume source, the fields that name its disk. */
const HANDLE_FIELDS: Readonly<Record<string, readonly string[]>> = {
  csi: ["volumeHandle"],
  awsElasticBlockStore: ["volumeID"],
  azureDisk: ["diskURI"],
  azureFile: ["shareName"],
  cephfs: ["path"],
  cinder: ["volumeID"],
  fc: ["wwids", "targetWWNs", "lun"],
  flocker: ["datasetName", "datasetUUID"],
  gcePersistentDisk: ["pdName"],
  glusterfs: ["path"],
  hostPath: ["path"],
  iscsi: ["iqn", "lun"],
  local: ["path"],
  nfs: ["server", "path"],
  photonPersistentDisk: ["pdID"],
  portworxVolume: ["volumeID"],
  quobyte: ["volume"],
  rbd: ["pool", "image"],
  scaleIO: ["volumeName"],
  storageos: ["volumeName"],
  vsphereVolume: ["volumePath"],
};

/** What the storage system calls a PersistentVolume's disk, such as `vol-0abc` or `nas:/exports/db`. */
export function volumeHandleOf(spec: unknown): string | undefined {
  for (const [source, fields] of Object.entries(HANDLE_FIELDS)) {
    const parts = fields
      .flatMap((field) => fieldAt(spec, source, field))
      .flatMap((part) => (typeof part === "number" ? String(part) : (textAt(part) ?? [])));
    if (parts.length > 0) return parts.join(source === "rbd" ? "/" : ":");
  }
  return undefined;
}
