import { named, uniqueName } from "../../support/index.ts";

export const SWEEP = "sweep --yes --min-age 0 -o json";
export const DRY_RUN = "sweep --dry-run --min-age 0 -o json";

export const pinOf = async (cluster) =>
  (await cluster.get(named("v1", "Namespace", "kube-system"))).metadata.uid;

/** No controller runs here, so a deleted Namespace stays terminating. */
export const isDeleted = async (cluster, namespace) =>
  (await cluster.get(namespace)).metadata.deletionTimestamp !== undefined;

/** Previews under a key of their own, so that one test's rule sees no other's. */
export function previewsIn(cluster, map: "label" | "annotation") {
  const key = `${uniqueName("preview")}.example.com/of`;
  return {
    key,
    add: (value) =>
      cluster.create({
        apiVersion: "v1",
        kind: "Namespace",
        metadata: { name: uniqueName("preview"), [`${map}s`]: { [key]: String(value) } },
      }),
    config: (source, more = {}) => ({
      only: ["previews"],
      sources: { store: source },
      rules: [
        {
          id: "previews",
          action: "delete",
          dependents: { kinds: ["Namespace"], [map === "label" ? "selector" : "hasAnnotation"]: key },
          owner: { source: "store", name: { [map]: key } },
          allowKinds: ["Namespace"],
          ...more,
        },
      ],
    }),
  };
}
