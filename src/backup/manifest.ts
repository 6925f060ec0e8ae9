import { finalizerOf, GRACE_MARKS, KEEP } from "../model/marks.ts";
import type { KubeObject } from "../model/object.ts";
import { RESTORED_FROM, UNLINKED } from "./annotations.ts";
import type { Links } from "./owners.ts";
import { removeFields, type Saved } from "./saved.ts";

const SERVER_FIELDS = [
  "uid",
  "resourceVersion",
  "creationTimestamp",
  "deletionGracePeriodSeconds",
  "generation",
  "managedFields",
  "selfLink",
];
/** These stand for a deletion or a Job that is over, and nothing would take them off again. */
const SPENT_FINALIZERS = ["orphan", "foregroundDeletion", "batch.kubernetes.io/job-tracking"];

/** A copy of the saved object that can be created, and that no sweep deletes again. */
export function manifestOf(saved: Saved, { references, unlinked }: Links): KubeObject {
  const object = structuredClone(saved.object);
  const metadata = {
    ...object.metadata,
    // Not a label: operators copy labels into selectors, which may be immutable.
    annotations: {
      ...object.metadata.annotations,
      [KEEP]: "true",
      [RESTORED_FROM]: saved.uid,
      [UNLINKED]: saved.uid,
    },
    ownerReferences: references,
    finalizers: (object.metadata.finalizers ?? []).filter(
      (name) => !name.startsWith(finalizerOf("")) && !SPENT_FINALIZERS.includes(name),
    ),
  };
  removeFields(metadata, ...SERVER_FIELDS);
  removeFields(metadata.annotations, ...GRACE_MARKS);
  if (!unlinked.some(({ mayReturn }) => mayReturn)) removeFields(metadata.annotations, UNLINKED);
  // In a custom resource with no status subresource, status is content. With one, the server drops it.
  if (!saved.group.includes(".")) removeFields(object, "status");
  return { ...object, metadata };
}
