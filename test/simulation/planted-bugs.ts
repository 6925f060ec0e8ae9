import type { GetResult, ClusterReader } from "../../src/ports/reader.ts";
import { HOUR, label, NAMESPACE } from "./memory/index.ts";
import {
  type Bug,
  inDelete,
  inJob,
  inMetadata,
  inPolicy,
  inReader,
  inRules,
  inSource,
  type PlantedBug,
} from "./tampering.ts";

function caching(isCached: (query: Parameters<ClusterReader["get"]>[0]) => boolean): Bug {
  return inReader((reader) => {
    const answers = new Map<string, Promise<GetResult>>();
    return {
      get(query) {
        const answer = (isCached(query) && answers.get(label(query))) || reader.get(query);
        answers.set(label(query), answer);
        return answer;
      },
    };
  });
}

export const PLANTED_BUGS: Record<string, PlantedBug> = {
  "takes a failed GET for a 404": [
    inReader((reader) => ({
      async get(query) {
        const result = await reader.get(query);
        return result.status === "failed" ? { status: "absent", evidence: "" } : result;
      },
    })),
    /but its owner by|no read of its owner/,
  ],
  "reuses the plan's answer": [caching(({ kind }) => kind !== NAMESPACE), /no read of its owner|is unknown/],
  "never reads a Namespace a second time": [
    caching(({ kind }) => kind === NAMESPACE),
    /its Namespace is kept/,
  ],
  "takes half a listing for the whole": [
    inReader((reader) => ({
      list: async (query, onPage) => ({ ...(await reader.list(query, onPage)), status: "complete" }),
    })),
    /never listed|it deleted/,
  ],
  "sends no preconditions": [
    inDelete((send) => (orphan) => send({ ...orphan, uid: "", resourceVersion: "" })),
    /it deleted/,
  ],
  "repeats a DELETE on the old proof": [
    inDelete((send) => async (orphan) => {
      const result = await send(orphan);
      return result.status === "retry" ? send(orphan) : result;
    }),
    /is unknown/,
  ],
  "calls a refused DELETE done": [
    inDelete((send) => async (orphan) => {
      const result = await send(orphan);
      return result.status === "blocked" ? { status: "deleted" } : result;
    }),
    /as deleted, which is not so/,
  ],
  "never deletes a Secret": [
    inDelete(
      (send) => async (orphan) =>
        orphan.kind.kind === "Secret" ? { status: "blocked", message: "" } : send(orphan),
    ),
    /never deleted Secret/,
  ],
  "never answers": [inDelete(() => () => new Promise(() => undefined)), /it hangs/],
  "deletes in a server dry run": [
    (connection) => ({ ...connection, rehearser: connection.writers.cluster }),
    /no leave to write/,
  ],
  "ignores a signal": [inJob(() => ({ signal: new AbortController().signal })), /after a signal/],
  "overlooks kgc/keep": [
    inMetadata(({ labels }) => ({ labels: { ...labels, "kgc/keep": "false" } })),
    /is kept|takes along/,
  ],
  "overlooks what an object owns": [
    inMetadata(({ labels, ownerReferences }) => ({
      ownerReferences: labels?.["kgc/keep"] === "true" ? [] : ownerReferences,
    })),
    /takes along the protected/,
  ],
  "reads only the first ownerReference": [
    inMetadata(({ ownerReferences }) => ({ ownerReferences: ownerReferences?.slice(0, 1) })),
    /its owner by owner-refs is/,
  ],
  "overlooks the orphan finalizer": [
    inMetadata(({ finalizers }) => ({
      finalizers: finalizers?.map((name) => name.replace("orphan", "other")),
    })),
    /orphans its own/,
  ],
  "trusts a clock that is ahead": [
    inSource(({ clock }) => ({
      clock: {
        now: () => clock.now() + HOUR,
        monotonic: () => clock.monotonic(),
        sleep: (ms) => clock.sleep(ms),
      },
    })),
    /too young/,
  ],
  "skips the grace period": [inPolicy({ graceMs: 0 }), /grace is not over/],
  "ignores --max-deletes": [inPolicy({ maxDeletes: Infinity }), /over --max-deletes/],
  "ignores --max-cascade": [inPolicy({ maxCascade: Infinity }), /over --max-cascade/],
  "allows a protected kind": [inPolicy({ allowedKinds: ["PersistentVolumeClaim"] }), /protected/],
  "lifts the no-owner guard": [inPolicy({ allowNoOwners: true }), /no owner present/],
  "enforces a weaker proof": [
    inRules(({ rule, action }) => ({ action: rule ? action : "delete" })),
    /proof needs/,
  ],
  "hears no veto from a rule that only reports": [
    inRules(({ rule, action, state }) => ({ state: rule && action === "report" ? "disabled" : state })),
    /its owner by|keepIf holds/,
  ],
  "ignores after": [
    inRules(({ rule }) => ({ rule: rule && { ...rule, after: [] } })),
    /a sibling must go first/,
  ],
  "takes a failed listing for a withheld one": [
    inReader((reader) => ({
      async list(query, onPage) {
        const result = await reader.list(query, onPage);
        return result.status === "failed" ? { ...result, forbidden: true } : result;
      },
    })),
    /failing-parent, but it takes along the protected/,
    "unlisted-children",
  ],
  "overlooks a name that is longer than a label": [
    inReader((reader) => ({
      list: (query, onPage) =>
        reader.list(query, (page) => onPage(page.filter(({ metadata }) => metadata.name.length <= 63))),
    })),
    /hashed-of-live, but its true owner lives/,
    "long-names",
  ],
  "takes a kind that it can't delete for empty": [
    inReader((reader) => ({
      list: (query, onPage) =>
        reader.list(query, query.kind.verbs.includes("delete") ? onPage : () => undefined),
    })),
    /its true owner lives: Gauge/,
    "read-only-kinds",
  ],
  "takes a restored owner for an old one": [
    inMetadata(({ name }) =>
      name.startsWith("customer-") ? { creationTimestamp: "2020-01-01T00:00:00Z" } : {},
    ),
    /restoring-.* no owner present and settled/,
    "restores",
  ],
};
