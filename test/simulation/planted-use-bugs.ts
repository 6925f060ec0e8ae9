import type { Kind } from "../../src/model/kind.ts";
import type { KubeObject } from "../../src/model/object.ts";
import { DEPLOYMENT, ENDPOINTS, POD, PV, SECRET } from "./memory/index.ts";
import {
  type Bug,
  inDelete,
  inJob,
  inMetadata,
  inObjects,
  inPolicy,
  inReader,
  type PlantedBug,
} from "./tampering.ts";

const inKind = (wanted: Kind, change: (object: KubeObject) => object): Bug =>
  inObjects((object, kind) => (kind === wanted ? { ...object, ...change(object) } : object));

const inSpec = (kind: Kind, fields: object): Bug =>
  inKind(kind, ({ spec }) => ({ spec: { ...(spec as object), ...fields } }));

/** Every whole read gives an object as the first did. */
function stale(wanted: Kind): Bug {
  return (connection) => {
    const first = new Map<string, KubeObject>();
    return inObjects((object, kind) => {
      if (kind !== wanted || object.spec === undefined) return object;
      const { uid = "" } = object.metadata;
      if (!first.has(uid)) first.set(uid, object);
      return first.get(uid);
    })(connection);
  };
}

const takesForEmpty = (wanted: Kind): Bug =>
  inReader((reader) => ({
    async list(query, onPage) {
      const result = await reader.list(query, onPage);
      return query.kind === wanted ? { status: "complete", evidence: "" } : result;
    },
    async get(query) {
      const result = await reader.get(query);
      return query.kind === wanted && result.status === "failed"
        ? { status: "absent", evidence: "" }
        : result;
    },
  }));

const stopsAfterDeployment = inDelete((send) => {
  let hasStopped = false;
  return async (orphan) => {
    if (hasStopped && orphan.kind === SECRET) return { status: "blocked", message: "" };
    hasStopped ||= orphan.kind === DEPLOYMENT;
    return send(orphan);
  };
});

const callsDeniedDone = inDelete((send) => async (orphan) => {
  const result = await send(orphan);
  return result.status === "blocked" ? { status: "deleted" } : result;
});

const firstOwnerOnly = inMetadata(({ ownerReferences }) => ({
  ownerReferences: ownerReferences?.slice(0, 1),
}));

export const PLANTED_USE_BUGS: Record<string, PlantedBug> = {
  "lifts the guard in-use": [inPolicy({ allowInUse: true }), /stays, and uses it/, "used-orphans"],
  "ignores --allow-in-use": [inPolicy({ allowInUse: false }), /never deleted|another sweep/, "used-orphans"],
  "ignores the config's uses": [inJob(() => ({ uses: [] })), /Bundle b\/\S+ stays, and uses/, "used-orphans"],
  "takes every Pod for finished": [
    inKind(POD, () => ({ status: { phase: "Succeeded" } })),
    /but Pod \S+ stays, and uses/,
    "used-orphans",
  ],
  "takes no Pod for finished": [
    inKind(POD, () => ({ status: {} })),
    /as a user of of-finished-pod, which is not so/,
    "used-orphans",
  ],
  "overlooks a Service's Endpoints": [
    inObjects((object, kind) => (kind === ENDPOINTS ? undefined : object)),
    /takes along the protected Endpoints/,
    "used-orphans",
  ],
  "overlooks an account's token": [
    inMetadata(({ name }) => (name.endsWith("-token") ? { annotations: {} } : {})),
    /with-used-token, but Pod \S+ stays, and uses Secret/,
    "used-orphans",
  ],
  "saves no Endpoints": [
    inObjects((object, kind) => (kind === ENDPOINTS && object.spec !== undefined ? undefined : object)),
    /Endpoints \S+, which was not saved/,
    "used-orphans",
  ],
  "overlooks a user's finalizer": [
    inMetadata(({ name }) => (name.startsWith("app-") ? { finalizers: [] } : {})),
    /beside-finalizer, but .* stays/,
    "orphaned-users",
  ],
  "overlooks a user's second owner": [firstOwnerOnly, /beside-second-owner, but .* stays/, "orphaned-users"],
  "goes on after a user's DELETE is denied": [
    callsDeniedDone,
    /beside-denied, but .* stays/,
    "orphaned-users",
  ],
  "leaves a Deployment's Secret for the next sweep": [
    stopsAfterDeployment,
    /for another sweep/,
    "orphaned-users",
  ],
  "does less than its dry run said": [stopsAfterDeployment, /its dry run planned/, "orphaned-users"],
  "marks a Deployment without its Secret": [
    ({ writers, ...rest }) => {
      const patch: typeof writers.cluster.patch = async (target, operations) =>
        target.kind === SECRET
          ? { status: "blocked", message: "" }
          : writers.cluster.patch(target, operations);
      return { ...rest, writers: { ...writers, cluster: { ...writers.cluster, patch } } };
    },
    /did not mark Secret/,
    "orphaned-users",
  ],
  "overlooks the user of a cycle": [
    inObjects((object) => (object.metadata.name === "outsider" ? undefined : object)),
    /deleted Bundle a\/used-\d, but Bundle a\/used-\d stays/,
    "use-cycles",
  ],
  "takes every volume for retained": [
    inSpec(PV, { persistentVolumeReclaimPolicy: "Retain" }),
    /takes along the protected PersistentVolume /,
    "volumes",
  ],
  "takes no volume for retained": [
    inSpec(PV, { persistentVolumeReclaimPolicy: "Delete" }),
    /never deleted PersistentVolumeClaim a\/claim-kept-retained/,
    "volumes",
  ],
  "trusts its first read of a Pod": [stale(POD), /before-edited-user, but Pod/, "user-races"],
  "trusts its first read of a volume": [stale(PV), /before-reclaimed, but it takes along/, "user-races"],
  "takes unlisted Pods for none": [takesForEmpty(POD), /no new listing of pods/, "unlisted-users"],
  "takes withheld Pods for no users of a claim": [
    takesForEmpty(POD),
    /forbidden-claim, but/,
    "unlisted-users",
  ],
  "takes an unreadable volume for none": [takesForEmpty(PV), /volume of .* not read again/, "unlisted-users"],
  "overlooks a child's other owner": [
    inMetadata(({ name }) => (name === "child-of-live" ? { labels: {} } : {})),
    /child-of-live, whose owner .* stays/,
    "shared-children",
  ],
  "counts a child that stays": [firstOwnerOnly, /miscounted .* above-referenced/, "shared-children"],
};
