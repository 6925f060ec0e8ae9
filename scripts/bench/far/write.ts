import type { AdminApi } from "../../cluster/api.ts";
import type { KubeObject } from "../../cluster/objects.ts";

const APPLY = { "content-type": "application/apply-patch+yaml" };
const MERGE = { "content-type": "application/merge-patch+json" };

/** Writes an object and its status under their writers' names, since `managedFields` is most of a listing. */
export async function writeAs(
  api: AdminApi,
  manager: string,
  { status, ...object }: KubeObject,
  statusManager = manager,
): Promise<KubeObject> {
  const path = await api.pathOf(object as KubeObject);
  const collection = path.slice(0, path.lastIndexOf("/"));
  const written =
    manager === "kustomize-controller"
      ? await api.call("PATCH", `${path}?fieldManager=${manager}`, object, APPLY)
      : await api.call("POST", `${collection}?fieldManager=${manager}`, object);
  if (status === undefined) return written;
  return api.call("PATCH", `${path}/status?fieldManager=${statusManager}`, { status }, MERGE);
}
