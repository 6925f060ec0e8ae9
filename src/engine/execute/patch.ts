import { finalizerOf, GRACE_MARKS, ORPHANED_FROM, ORPHANED_SINCE, ORPHANED_UID } from "../../model/marks.ts";
import type { ScannedObject } from "../../model/scanned.ts";
import { valueAt, type ObjectMeta } from "../../model/object.ts";
import type { ClusterReader } from "../../ports/reader.ts";
import type { ClusterWriter, PatchOperation } from "../../ports/writer.ts";
import type { PlannedPatch } from "../plan/patches.ts";

export const MAX_ATTEMPTS = 5;
export const OUTDATED = "it changed since it was judged";
const FINALIZERS = "/metadata/finalizers";
const ANNOTATIONS = "/metadata/annotations";

export type Ending = Pick<PlannedPatch, "outcome" | "message">;
/** An empty list means that it is already so, and a string why it must not be. */
type Edit = (metadata: ObjectMeta) => PatchOperation[] | string;

/** Applies a patch to the object as it is now. Each patch tests what it relies on, so others' writes survive. */
export async function applyPatch(
  { action, object, rule = "", orphanedFrom = "" }: PlannedPatch,
  { reader, writer, now }: { reader: ClusterReader; writer: ClusterWriter; now: number },
): Promise<Ending> {
  const edit = {
    mark: mark(object, orphanedFrom, now),
    unmark,
    "add-finalizer": addFinalizer(finalizerOf(rule)),
    "remove-finalizer": removeFinalizer(finalizerOf(rule)),
  }[action];
  const address = { kind: object.kind, namespace: object.namespace, name: object.name };
  let failure: Ending | undefined;
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    const current = await reader.get({ ...address, detail: "metadata" });
    if (current.status === "failed")
      return failure ?? { outcome: current.forbidden ? "blocked" : "failed", message: current.why };
    if (current.status === "absent" || current.object.metadata.uid !== object.uid)
      return { outcome: "skipped", message: "it is gone" };
    const operations = edit(current.object.metadata);
    if (typeof operations === "string") return { outcome: "skipped", message: operations };
    if (operations.length === 0) return { outcome: "done" };
    if (failure !== undefined) return failure;
    const result = await writer.patch(address, [
      { op: "test", path: "/metadata/uid", value: object.uid },
      ...operations,
    ]);
    if (result.status === "patched") return { outcome: "done" };
    if (result.status === "gone") return { outcome: "skipped", message: "it is gone" };
    if (result.status === "blocked") return { outcome: "blocked", message: result.message };
    // One more read tells whether it took effect after all, or is not wanted any more.
    if (result.status === "failed") failure = { outcome: "failed", message: result.message };
  }
  return failure ?? { outcome: "skipped", message: "it keeps changing" };
}

function mark({ uid, resourceVersion }: ScannedObject, orphanedFrom: string, now: number): Edit {
  return (metadata) => {
    if (Number.isNaN(now)) return "the API server did not tell the time";
    const marks = {
      [ORPHANED_SINCE]: new Date(now).toISOString().replace(/\.\d+Z$/, "Z"),
      [ORPHANED_UID]: uid,
      [ORPHANED_FROM]: orphanedFrom,
    };
    if (Object.entries(marks).every(([key, value]) => valueAt(metadata.annotations, key) === value))
      return [];
    // It may have been adopted since, and a mark would then shorten its next grace period.
    if (metadata.resourceVersion !== resourceVersion) return OUTDATED;
    if (metadata.annotations == null)
      return [unchanged(metadata), { op: "add", path: ANNOTATIONS, value: marks }];
    return [
      unchanged(metadata),
      ...Object.entries(marks).map(([key, value]) => ({
        op: "add" as const,
        path: annotationPath(key),
        value,
      })),
    ];
  };
}

const unmark: Edit = ({ annotations }) =>
  GRACE_MARKS.filter((key) => valueAt(annotations, key) !== undefined).map((key) => ({
    op: "remove",
    path: annotationPath(key),
  }));

function addFinalizer(name: string): Edit {
  return (metadata) => {
    const { finalizers, deletionTimestamp } = metadata;
    if (finalizers?.includes(name)) return [];
    if (deletionTimestamp != null) return "it is already being deleted";
    const guard: PatchOperation = finalizers?.length
      ? { op: "test", path: FINALIZERS, value: finalizers }
      : unchanged(metadata);
    return [guard, { op: "add", path: FINALIZERS, value: [...(finalizers ?? []), name] }];
  };
}

function removeFinalizer(name: string): Edit {
  return ({ finalizers = [] }) =>
    finalizers
      .flatMap((each, index) => (each === name ? `${FINALIZERS}/${index}` : []))
      .reverse()
      .flatMap((path): PatchOperation[] => [
        { op: "test", path, value: name },
        { op: "remove", path },
      ]);
}

function unchanged({ resourceVersion }: ObjectMeta): PatchOperation {
  return { op: "test", path: "/metadata/resourceVersion", value: resourceVersion };
}

function annotationPath(key: string): string {
  return `${ANNOTATIONS}/${key.replaceAll("/", "~1")}`;
}
