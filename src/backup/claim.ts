import { isRecord, qualifiedName, type Address, type KubeObject } from "../model/object.ts";
import { shellWord } from "../model/text.ts";
import type { PatchOperation } from "../ports/writer.ts";
import type { Adjustment, Adjusted, Context } from "./adjustment.ts";
import { fieldAt, removeFields, type Saved } from "./saved.ts";

const VOLUME = { group: "", kind: "PersistentVolume" };
const STORAGE_CLASS = { group: "storage.k8s.io", kind: "StorageClass" };

export function reclaimPolicyOf(volume: KubeObject): unknown {
  return fieldAt(volume, "spec", "persistentVolumeReclaimPolicy");
}

/** Whether a live volume has lost its claim, and only waits for its disk to be deleted. */
export function isBeingReclaimed(volume: KubeObject): boolean {
  const phase = fieldAt(volume, "status", "phase");
  return reclaimPolicyOf(volume) === "Delete" && (phase === "Released" || phase === "Failed");
}

/** A claim gets its old volume where the disk has outlived it, and else asks for a new one. */
export const claim: Adjustment = async (manifest, saved, context) => {
  removeFields(
    manifest.metadata.annotations,
    "pv.kubernetes.io/bind-completed",
    "pv.kubernetes.io/bound-by-controller",
    "volume.kubernetes.io/selected-node",
  );
  const name = fieldAt(manifest, "spec", "volumeName");
  if (typeof name !== "string" || name === "") return [];
  const { target, outlook } = context;
  const kind = target.catalog.get(VOLUME);
  const found = kind && (await target.get({ kind, name }, "full"));
  const plan = outlook.planFor(VOLUME, name);
  const anew = async (why: string): Promise<string[]> => [
    `its volume ${why}, and the data does not come back`,
    await askAnew(manifest, saved, context),
  ];
  if (kind === undefined || found?.status !== "found") {
    if (plan === "restore") return [`it binds to the restored volume ${name}`];
    if (plan === "skip" || found?.status === "absent") return anew("is gone");
    return [
      `it stays Pending if its volume ${name}, which can't be read, is gone or Released. If it is gone, create the claim without spec.volumeName. If it is Released, run:`,
      commandToFree(name, saved.uid),
    ];
  }
  const volume = found.object;
  const holder = fieldAt(volume, "spec", "claimRef");
  const isDoomed = reclaimPolicyOf(volume) === "Delete" && fieldAt(holder, "uid") === saved.uid;
  if (isDoomed || isBeingReclaimed(volume) || volume.metadata.deletionTimestamp !== undefined) {
    return anew(`${name} is being deleted`);
  }
  return rebind(saved, { kind, name }, volume, context);
};

/** A volume binds to no new claim while it has the UID of an old one. Without that, the name still reserves it. */
async function rebind(
  saved: Saved,
  address: Address,
  volume: KubeObject,
  context: Context,
): Promise<Adjusted> {
  const { name } = address;
  const holder = fieldAt(volume, "spec", "claimRef");
  if (isRecord(holder) && (holder.name !== saved.name || holder.namespace !== saved.namespace)) {
    const other = qualifiedName({ namespace: String(holder.namespace), name: String(holder.name) });
    return {
      refusal: `its volume ${name} now belongs to the claim ${other}. For a new, empty one, remove spec.volumeName in the backup`,
    };
  }
  if (reclaimPolicyOf(volume) === "Recycle")
    return [`its volume ${name} is wiped, and the data does not come back`];
  const bindsAgain = [`it binds to its volume ${name} again`];
  const uid = fieldAt(holder, "uid");
  if (uid === undefined) return bindsAgain;
  if (uid !== saved.uid)
    return [
      `a later claim of its name has had the volume ${name}. To bind it, run:`,
      commandToFree(name, uid),
    ];
  const result = await context.writer?.patch(address, freeing(uid));
  if (result === undefined || result.status === "patched") return bindsAgain;
  if (result.status === "blocked") {
    return [
      `it stays Pending, since kgc may not patch its volume ${name}. To bind it, run:`,
      commandToFree(name, uid),
    ];
  }
  return {
    refusal: `its volume ${name} could not be freed for it: ${"message" in result ? result.message : "it is gone"}`,
  };
}

function freeing(claimUid: unknown): PatchOperation[] {
  return [
    { op: "test", path: "/spec/claimRef/uid", value: claimUid },
    { op: "test", path: "/spec/persistentVolumeReclaimPolicy", value: "Retain" },
    { op: "remove", path: "/spec/claimRef/uid" },
  ];
}

/** The server takes any text for a claim's `volumeName`. */
function commandToFree(volume: string, claimUid: unknown): string {
  return `kubectl patch ${shellWord(`pv/${volume}`)} --type json -p ${shellWord(JSON.stringify(freeing(claimUid)))}`;
}

/** Takes off what would keep the claim Pending for good, and says what it gets. */
async function askAnew({ spec }: KubeObject, { namespace }: Saved, { outlook }: Context): Promise<string> {
  removeFields(spec, "volumeName");
  const source = fieldAt(spec, "dataSourceRef") ?? fieldAt(spec, "dataSource");
  let content = "a new, empty volume";
  if (isRecord(source)) {
    const kind = {
      group: typeof source.apiGroup === "string" ? source.apiGroup : "",
      kind: String(source.kind),
    };
    const home = typeof source.namespace === "string" ? source.namespace : namespace;
    const shown = `${kind.kind}/${String(source.name)}`;
    const isGone = await outlook.isGone(kind, String(source.name), home);
    if (isGone) removeFields(spec, "dataSource", "dataSourceRef");
    content = isGone ? `${content}, since its source ${shown} is gone` : `a new volume, filled from ${shown}`;
  }
  const storageClass = fieldAt(spec, "storageClassName");
  const hasClass =
    typeof storageClass === "string" &&
    storageClass !== "" &&
    !(await outlook.isGone(STORAGE_CLASS, storageClass));
  return hasClass && fieldAt(spec, "selector") === undefined
    ? `it asks its StorageClass for ${content}`
    : "no StorageClass may make a new volume for it: if it stays Pending, create one that fits";
}
